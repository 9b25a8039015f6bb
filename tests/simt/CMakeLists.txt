find_package(Boost CONFIG REQUIRED COMPONENTS context)

set(kernel_sources
  ${PROJECT_SOURCE_DIR}/kernels/product_kernels.cu ${PROJECT_SOURCE_DIR}/kernels/window_kernels.cu
  ${PROJECT_SOURCE_DIR}/kernels/resident_kernel.cu ${PROJECT_SOURCE_DIR}/kernels/stage_kernels.cu)
set(probe_sources ../kernels/probes.cu)
set_source_files_properties(${kernel_sources} ${probe_sources} PROPERTIES LANGUAGE CXX)

add_library(gcn_emulator OBJECT
  collectives.cpp devices.cpp memory.cpp products.cpp profiler.cpp scheduler.cpp
  sparse_algorithms.cpp streams.cpp ${kernel_sources})
set_target_properties(gcn_emulator PROPERTIES CXX_VISIBILITY_PRESET default)
target_include_directories(gcn_emulator BEFORE PRIVATE twin)
target_link_libraries(gcn_emulator PUBLIC Boost::context PRIVATE gcn_host)
target_compile_options(gcn_emulator PRIVATE -O1 -fno-strict-aliasing -fno-semantic-interposition)

# libgcn_cuda with emulated GPUs. It has the real one's file name, so any program runs on it with
# LD_LIBRARY_PATH set to its folder.
gcn_add_library(gcn_cuda_emulated CODE gcn_host gcn_cuda_backend gcn_emulator)
set_target_properties(gcn_cuda_emulated PROPERTIES
  OUTPUT_NAME gcn_cuda LIBRARY_OUTPUT_DIRECTORY ${CMAKE_LIBRARY_OUTPUT_DIRECTORY}/emulated)

# The readers by file, since their target would bring the real library along.
gcn_add_test(gcn_emulated_tests PREFIX emulated.
  SOURCES cuda_backend_test.cpp emulator_test.cpp fragment_layout_test.cpp strictness_test.cpp
          ../kernels/instructions_test.cpp ${probe_sources} ../support/devices.cpp
  LIBRARIES gcn_backend_suite gcn_test_support gcn_cuda_emulated $<TARGET_FILE:gcn_cuda_io>)
add_dependencies(gcn_emulated_tests gcn_cuda_io)
target_include_directories(gcn_emulated_tests BEFORE PRIVATE twin)
target_compile_definitions(gcn_emulated_tests PRIVATE GCN_EMULATED=true)

# CUTLASS's headers include the toolkit's. Without either, their test is skipped.
set(GCN_CUTLASS_DIR "" CACHE PATH "CUTLASS's include folder, to check the emulator against")
if(gcn_has_cuda AND EXISTS "${GCN_CUTLASS_DIR}/cute")
  set(cutlass_includes ${GCN_CUTLASS_DIR} ${GCN_THRUST_DIR} ${CUDAToolkit_INCLUDE_DIRS})
  list(TRANSFORM cutlass_includes PREPEND -isystem)
  set_source_files_properties(fragment_layout_test.cpp PROPERTIES
    COMPILE_DEFINITIONS GCN_HAS_CUTLASS COMPILE_OPTIONS "${cutlass_includes}")
endif()

# With a toolkit's headers, the library's own calls to CUDA run too, on stubs of NVIDIA's libraries.
if(gcn_has_cuda)
  add_subdirectory(stubs)
else()
  target_sources(gcn_emulator PRIVATE runtime.cpp vendor.cpp)
endif()

# The sanitizers have no room for a fiber for each thread of a whole card.
if(NOT GCN_SANITIZE)
  target_sources(gcn_emulated_tests PRIVATE real_cards_test.cpp)
endif()

# gcn_bench's GPU-only modes, on the emulated GPU.
function(add_emulated_bench name expected)
  add_test(NAME emulated.gcn_bench.${name} COMMAND gcn_bench --device cuda ${ARGN})
  set_tests_properties(emulated.gcn_bench.${name} PROPERTIES PASS_REGULAR_EXPRESSION "${expected}"
    ENVIRONMENT_MODIFICATION LD_LIBRARY_PATH=path_list_prepend:$<TARGET_FILE_DIR:gcn_cuda_emulated>)
endfunction()

add_emulated_bench(baseline "times the baseline" --graph-scale 0.05 --epochs 2 --baseline)
add_emulated_bench(check_failure "FAILED.*checks failed" --check --memory-limit 1K)
# These would take minutes under the sanitizers, where every stage has its own test.
if(NOT GCN_SANITIZE)
  add_emulated_bench(check "All [0-9]+ checks passed" --check)
  add_emulated_bench(h100 "emulated H100.*times the baseline" --device cuda:7 --epochs 2 --baseline)
  # This one has its buffers packed together, as a real run has.
  set_tests_properties(emulated.gcn_bench.h100 PROPERTIES ENVIRONMENT GCN_SEPARATE_ALLOCATIONS=0)
endif()
add_emulated_bench(operations "GB/s" --graph-scale 0.05 --ops --widths 8)
