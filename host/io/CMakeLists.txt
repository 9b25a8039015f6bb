find_package(CURL REQUIRED)
find_package(LibArchive REQUIRED)
find_package(nlohmann_json 3 REQUIRED)
find_package(OpenSSL REQUIRED COMPONENTS Crypto)
find_package(ZLIB REQUIRED)
set(dependencies
  CURL::libcurl fmt::fmt LibArchive::LibArchive OpenMP::OpenMP_CXX OpenSSL::Crypto ZLIB::ZLIB)

# The readers' tests link it too, for what the library does not export.
add_library(gcn_io_code OBJECT)
target_link_libraries(gcn_io_code PUBLIC gcn_cuda PRIVATE ${dependencies} nlohmann_json::nlohmann_json)

gcn_add_library(gcn_cuda_io CODE gcn_io_code DEPENDENCIES ${dependencies})
add_library(gcn::io ALIAS gcn_cuda_io)
set_target_properties(gcn_cuda_io PROPERTIES EXPORT_NAME io)
target_link_libraries(gcn_cuda_io PUBLIC gcn_cuda)

# Each group compiles as one unit: apart, these small files spend most of their time on the same
# standard headers.
set_target_properties(gcn_io_code PROPERTIES UNITY_BUILD ON UNITY_BUILD_MODE GROUP)
function(gcn_add_readers group)
  target_sources(gcn_io_code PRIVATE ${ARGN})
  set_source_files_properties(${ARGN} PROPERTIES UNITY_GROUP ${group})
endfunction()

gcn_add_readers(tables
  stream/text.cpp table/preamble.cpp table/records.cpp table/table.cpp table/words.cpp
  formats/edge_list.cpp formats/node_table.cpp formats/split_table.cpp
  flat_table.cpp ids.cpp origin.cpp parts.cpp reading.cpp)
gcn_add_readers(joining
  join/id_checks.cpp join/join.cpp join/roster.cpp join/samples.cpp join/supports.cpp)
gcn_add_readers(graph_sets
  formats/graph_files.cpp formats/node_numbers.cpp formats/ogb.cpp formats/tu.cpp categories.cpp)
gcn_add_readers(formats
  formats/gml.cpp formats/json.cpp formats/matrix_market.cpp formats/npy.cpp formats/npz.cpp
  formats/pickle.cpp formats/planetoid.cpp
  array.cpp features.cpp targets.cpp)
gcn_add_readers(loading
  stream/file.cpp stream/gzip_check.cpp formats/linqs.cpp
  catalogue.cpp download.cpp edge_groups.cpp finish.cpp generate.cpp inspect.cpp layout.cpp load.cpp
  published.cpp separate_files.cpp)

add_subdirectory(output)
