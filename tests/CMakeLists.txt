find_package(GTest REQUIRED)
include(GoogleTest)

# gcn_add_test(NAME SOURCES ... LIBRARIES ...) builds a GoogleTest program and registers its tests.
function(gcn_add_test name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "PREFIX" "SOURCES;LIBRARIES")
  add_executable(${name} ${arg_SOURCES})
  target_link_libraries(${name} PRIVATE ${arg_LIBRARIES} gcn_test_settings GTest::gmock_main)
  gtest_discover_tests(${name} TEST_PREFIX "${arg_PREFIX}" NO_PRETTY_VALUES
                       DISCOVERY_MODE PRE_TEST DISCOVERY_TIMEOUT 60
                       # Tests run side by side, so idle threads must not spin.
                       PROPERTIES ENVIRONMENT OMP_WAIT_POLICY=passive)
endfunction()

add_library(gcn_test_settings INTERFACE)
target_link_libraries(gcn_test_settings INTERFACE GTest::gmock fmt::fmt)
target_include_directories(gcn_test_settings INTERFACE ${PROJECT_SOURCE_DIR}/include)
# Optimising test bodies costs more time than it saves.
target_compile_options(gcn_test_settings INTERFACE $<$<COMPILE_LANGUAGE:CXX>:-O0>)

add_library(gcn_test_support OBJECT
  oracle/algebra.cpp oracle/network.cpp oracle/pass.cpp oracle/tape.cpp support/problems.cpp)
target_include_directories(gcn_test_support PRIVATE ${PROJECT_SOURCE_DIR}/include)

# One suite for every backend, compiled once and linked with each library.
add_library(gcn_backend_suite OBJECT
  backends/fused_layer_test.cpp backends/gradients_test.cpp backends/models_test.cpp
  support/oracle_check.cpp backends/reference_test.cpp
  backends/edge_values_test.cpp backends/large_kernels_test.cpp backends/spmm_test.cpp backends/trainer_test.cpp)
target_link_libraries(gcn_backend_suite PRIVATE gcn_test_settings)

gcn_add_test(gcn_tests
  SOURCES host/examples_test.cpp host/input_test.cpp host/threads_test.cpp support/devices.cpp
  LIBRARIES gcn_backend_suite gcn_test_support gcn::io)
target_compile_definitions(gcn_tests PRIVATE GCN_EMULATED=false)
if(gcn_has_cuda)
  target_sources(gcn_tests PRIVATE kernels/instructions_test.cpp kernels/probes.cu)
endif()

# These call what the library does not export.
gcn_add_test(gcn_planner_tests
  SOURCES host/instruction_sets_test.cpp host/planner_test.cpp support/oracle_check.cpp
  LIBRARIES gcn_test_support gcn_host gcn_cuda_backend gcn_emulator)
if(gcn_has_cuda)
  gcn_add_test(gcn_thrust_tests
    SOURCES host/thrust_test.cpp $<TARGET_OBJECTS:gcn_cuda>
    LIBRARIES gcn_test_support gcn_host gcn_cuda_backend CUDA::cudart_static)
endif()

add_subdirectory(simt)
add_subdirectory(io)
add_subdirectory(cli)
add_subdirectory(caller)
add_subdirectory(package)
