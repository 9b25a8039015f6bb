# Like gcn_cli, it leaves linking the library to the program.
add_library(gcn_bench_lib STATIC
  bench.cpp check.cpp check_cases.cpp comparison.cpp measure.cpp operations.cpp profile.cpp
  training.cpp tune.cpp workload.cpp)
target_link_libraries(gcn_bench_lib PUBLIC gcn_cli)
target_compile_options(gcn_bench_lib PRIVATE -O1)
target_compile_definitions(gcn_bench_lib PRIVATE GCN_VERSION="${PROJECT_VERSION}")
set_target_properties(gcn_bench_lib PROPERTIES UNITY_BUILD ON)

add_executable(gcn_bench main.cpp)
target_link_libraries(gcn_bench PRIVATE gcn_bench_lib gcn::io)
