# The extension module, and what else a wheel holds. pyproject.toml drives this.
find_package(Python 3.10 REQUIRED COMPONENTS Interpreter Development.Module)
execute_process(COMMAND ${Python_EXECUTABLE} -m nanobind --cmake_dir
  OUTPUT_VARIABLE nanobind_ROOT OUTPUT_STRIP_TRAILING_WHITESPACE COMMAND_ERROR_IS_FATAL ANY)
find_package(nanobind CONFIG REQUIRED)
# Our warnings are not for nanobind's own sources.
set_directory_properties(PROPERTIES COMPILE_OPTIONS "")

nanobind_add_module(gcn_python NB_SUPPRESS_WARNINGS
  bindings/data.cpp bindings/module.cpp bindings/operations.cpp bindings/options.cpp
  bindings/training.cpp)
target_link_libraries(gcn_python PRIVATE gcn::gcn_cuda gcn::io fmt::fmt)
target_compile_options(gcn_python PRIVATE ${gcn_warnings})
target_compile_definitions(gcn_python PRIVATE GCN_VERSION="${PROJECT_VERSION}")
# Apart, these small files spend most of their time on the same headers.
set_target_properties(gcn_python PROPERTIES
  OUTPUT_NAME _core UNITY_BUILD ON INSTALL_RPATH $ORIGIN/lib)

if(SKBUILD)
  set_property(TARGET gcn gcn_bench gcn_cuda_io APPEND PROPERTY INSTALL_RPATH $ORIGIN/../lib)
  install(TARGETS gcn_python DESTINATION gcn_cuda COMPONENT python)
  install(TARGETS gcn gcn_bench gcn_cuda gcn_cuda_io
    RUNTIME DESTINATION gcn_cuda/bin COMPONENT python
    LIBRARY DESTINATION gcn_cuda/lib COMPONENT python)
endif()
