find_package(CLI11 2.1 REQUIRED)
find_package(nlohmann_json 3.9 REQUIRED)

# What gcn and gcn_bench share. It leaves linking the library to the program, so that tests can
# put it on the emulated GPU.
add_library(gcn_cli STATIC
  console.cpp experiment.cpp inputs.cpp json_object.cpp option_table.cpp outcome_output.cpp
  program.cpp settings.cpp statistics.cpp sweep.cpp tuning_file.cpp usage_checks.cpp)
target_include_directories(gcn_cli PUBLIC ${PROJECT_SOURCE_DIR}/include)
target_link_libraries(gcn_cli PUBLIC fmt::fmt PRIVATE CLI11::CLI11 nlohmann_json::nlohmann_json)
# The front ends do no heavy work, and optimising them would take most of the build's time.
target_compile_options(gcn_cli PRIVATE -O0)
set_source_files_properties(program.cpp PROPERTIES
  COMPILE_DEFINITIONS GCN_VERSION="${PROJECT_VERSION}")

add_executable(gcn
  inspect_command.cpp interruption.cpp main.cpp predict_command.cpp pyg_model.cpp
  result_folder.cpp train_command.cpp)
target_link_libraries(gcn PRIVATE gcn_cli gcn::io)
target_compile_options(gcn PRIVATE -O0)

# Apart, these small files spend most of their time on the same standard headers.
set_target_properties(gcn_cli gcn PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0)
