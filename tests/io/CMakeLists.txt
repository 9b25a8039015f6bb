find_package(LibArchive REQUIRED)

gcn_add_test(io_tests
  SOURCES ../support/scratch.cpp reader_test.cpp samples.cpp
          archive_test.cpp array_test.cpp download_test.cpp generate_test.cpp graph_format_test.cpp
          inspect_test.cpp join_test.cpp label_test.cpp layout_test.cpp mutation_test.cpp
          real_data_test.cpp split_test.cpp table_test.cpp
          graph_set_test.cpp sample_table_test.cpp support_test.cpp
  LIBRARIES gcn_io_code LibArchive::LibArchive OpenMP::OpenMP_CXX)
# GoogleTest's headers take longer to compile than any of these files.
set_target_properties(io_tests PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 10)
