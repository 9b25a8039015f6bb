find_package(nlohmann_json 3.9 REQUIRED)

# As with the readers, each group compiles as one unit.
function(gcn_add_writers group)
  target_sources(gcn_io_code PRIVATE ${ARGN})
  set_source_files_properties(${ARGN} TARGET_DIRECTORY gcn_io_code PROPERTIES UNITY_GROUP ${group})
endfunction()

gcn_add_writers(results
  advice.cpp csv_writer.cpp example_rows.cpp fingerprint.cpp layer_tensors.cpp model_file.cpp
  npz_writer.cpp output_file.cpp pyg_weights.cpp tables.cpp)
gcn_add_writers(report
  report/charts.cpp report/class_cards.cpp report/html.cpp report/link_cards.cpp
  report/picture_cards.cpp report/placement.cpp report/report.cpp report/summary_cards.cpp)

# Optimising the JSON library further would only slow the build.
target_sources(gcn_io_code PRIVATE model_metadata.cpp safetensors.cpp)
set_source_files_properties(model_metadata.cpp safetensors.cpp
  TARGET_DIRECTORY gcn_io_code PROPERTIES COMPILE_OPTIONS -O1)
target_link_libraries(gcn_io_code PRIVATE nlohmann_json::nlohmann_json)
