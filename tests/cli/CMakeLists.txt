set(sources
  command.cpp ../support/scratch.cpp
  bench_test.cpp compare_test.cpp model_file_test.cpp output_file_test.cpp pyg_test.cpp
  results_test.cpp resume_test.cpp tasks_test.cpp train_test.cpp tuning_test.cpp)
# Whole training runs on real data take minutes under the sanitizers.
if(NOT GCN_SANITIZE)
  list(APPEND sources real_data_test.cpp)
endif()

gcn_add_test(cli_tests SOURCES ${sources} LIBRARIES gcn_bench_lib gcn::io)
target_compile_definitions(cli_tests PRIVATE
  GCN_PROGRAM_DIR="$<TARGET_FILE_DIR:gcn>" GCN_CLI_FIXTURES="${CMAKE_CURRENT_SOURCE_DIR}/data"
  GCN_EMULATED_LIBRARY_DIR="$<TARGET_FILE_DIR:gcn_cuda_emulated>")
add_dependencies(cli_tests gcn gcn_bench gcn_cuda_emulated)
