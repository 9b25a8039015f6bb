set(real ${PROJECT_SOURCE_DIR}/host/cuda)
target_sources(gcn_emulator PRIVATE
  calls.cpp cudart.cpp ${real}/library_search.cpp ${real}/runtime.cpp ${real}/vendor.cpp)
target_link_libraries(gcn_emulator PRIVATE CUDA::toolkit PUBLIC ${CMAKE_DL_LIBS})

target_sources(gcn_emulated_tests PRIVATE
  library_search_test.cpp runtime_test.cpp ../../support/scratch.cpp)
target_include_directories(gcn_emulated_tests SYSTEM PRIVATE ${CUDAToolkit_INCLUDE_DIRS})

# The emulated library finds these beside itself, before it looks for the real ones.
function(add_stub_library name header macro)
  find_file(gcn_${name}_header ${header} HINTS ${CUDAToolkit_INCLUDE_DIRS} REQUIRED)
  file(STRINGS ${gcn_${name}_header} definition REGEX "^#define ${macro} ")
  string(REGEX MATCH "[0-9]+" version "${definition}")
  add_library(gcn_${name}_stub SHARED ${name}.cpp)
  target_link_libraries(gcn_${name}_stub PRIVATE gcn_cuda_emulated CUDA::toolkit)
  target_include_directories(gcn_${name}_stub PRIVATE ${PROJECT_SOURCE_DIR}/include)
  set_target_properties(gcn_${name}_stub PROPERTIES
    OUTPUT_NAME ${name} SOVERSION ${version} CXX_VISIBILITY_PRESET default
    LIBRARY_OUTPUT_DIRECTORY ${CMAKE_LIBRARY_OUTPUT_DIRECTORY}/emulated)
  add_dependencies(gcn_emulated_tests gcn_${name}_stub)
endfunction()

add_stub_library(cusparse cusparse.h CUSPARSE_VER_MAJOR)
add_stub_library(cublas cublas_api.h CUBLAS_VER_MAJOR)
