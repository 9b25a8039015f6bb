# The install rules and the CPack archive. Installed files name each other by relative paths only, so
# the tree can move. The components are gcn_runtime, gcn_commands and gcn_development.

include(CMakePackageConfigHelpers)
include(GNUInstallDirs)

set(gcn_config_dir ${CMAKE_INSTALL_LIBDIR}/cmake/gcn_cuda)
set(gcn_generated ${PROJECT_BINARY_DIR}/package)

# One search path serves the build and the install. To make room for a second, CMake would pad it with
# empty entries, by which a program loads libraries from whatever folder it is run in.
function(gcn_search_in target)
  set_property(TARGET ${target} APPEND PROPERTY INSTALL_RPATH ${ARGN})
  set_target_properties(${target} PROPERTIES
    BUILD_WITH_INSTALL_RPATH ON INSTALL_RPATH_USE_LINK_PATH ON)
endfunction()

# PACKAGES and FLAGS are what pkg-config adds for a static library.
function(gcn_install_library name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "DESCRIPTION;REQUIRES;PACKAGES;FLAGS" "")
  gcn_search_in(${name} $ORIGIN)
  install(TARGETS ${name} EXPORT ${name}-targets
          LIBRARY COMPONENT gcn_runtime NAMELINK_COMPONENT gcn_development
          ARCHIVE COMPONENT gcn_development
          INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
  install(EXPORT ${name}-targets NAMESPACE gcn:: DESTINATION ${gcn_config_dir}
          COMPONENT gcn_development)

  if(NOT GCN_STATIC)
    unset(arg_PACKAGES)
    unset(arg_FLAGS)
  endif()
  file(RELATIVE_PATH headers ${CMAKE_INSTALL_FULL_LIBDIR} ${CMAKE_INSTALL_FULL_INCLUDEDIR})
  configure_file(${CMAKE_CURRENT_FUNCTION_LIST_DIR}/library.pc.in ${gcn_generated}/${name}.pc @ONLY)
  install(FILES ${gcn_generated}/${name}.pc DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig
          COMPONENT gcn_development)
endfunction()

list(JOIN OpenMP_CXX_LIB_NAMES " -l" gcn_openmp_libraries)
if(gcn_has_cuda)
  cmake_path(GET CUDA_cudart_static_LIBRARY PARENT_PATH gcn_cudart_dir)
  set(gcn_cudart_flags "-L${gcn_cudart_dir} -lcudart_static -ldl -lrt")
endif()
gcn_install_library(gcn_cuda DESCRIPTION "${PROJECT_DESCRIPTION}"
  PACKAGES "fmt libhwy-contrib libhwy" FLAGS "-l${gcn_openmp_libraries} ${gcn_cudart_flags}")
if(GCN_BUILD_IO)
  gcn_install_library(gcn_cuda_io DESCRIPTION "Readers and writers for gcn_cuda"
    REQUIRES "gcn_cuda = ${PROJECT_VERSION}" PACKAGES "libarchive libcrypto libcurl zlib")
endif()

if(GCN_BUILD_COMMANDS)
  file(RELATIVE_PATH gcn_libraries ${CMAKE_INSTALL_FULL_BINDIR} ${CMAKE_INSTALL_FULL_LIBDIR})
  foreach(program gcn gcn_bench)
    gcn_search_in(${program} $ORIGIN/${gcn_libraries} $ORIGIN/../lib)
  endforeach()
  install(TARGETS gcn gcn_bench COMPONENT gcn_commands)
endif()

configure_package_config_file(${CMAKE_CURRENT_LIST_DIR}/gcn_cuda-config.cmake.in
  ${gcn_generated}/gcn_cuda-config.cmake INSTALL_DESTINATION ${gcn_config_dir} NO_SET_AND_CHECK_MACRO)
write_basic_package_version_file(${gcn_generated}/gcn_cuda-config-version.cmake
  COMPATIBILITY SameMajorVersion)
install(FILES ${gcn_generated}/gcn_cuda-config.cmake ${gcn_generated}/gcn_cuda-config-version.cmake
        DESTINATION ${gcn_config_dir} COMPONENT gcn_development)
install(DIRECTORY ${PROJECT_SOURCE_DIR}/include/gcn TYPE INCLUDE COMPONENT gcn_development)
install(FILES ${PROJECT_SOURCE_DIR}/LICENSE DESTINATION ${CMAKE_INSTALL_DATAROOTDIR}/doc/gcn_cuda
        COMPONENT gcn_runtime)

if(PROJECT_IS_TOP_LEVEL)
  set(CPACK_SYSTEM_NAME linux-${CMAKE_SYSTEM_PROCESSOR}-cpu)
  if(gcn_has_cuda)
    set(CPACK_SYSTEM_NAME linux-${CMAKE_SYSTEM_PROCESSOR}-cuda${CUDAToolkit_VERSION_MAJOR})
  endif()
  set(CPACK_GENERATOR TGZ)
  set(CPACK_STRIP_FILES ON)
  set(CPACK_SOURCE_GENERATOR TGZ)
  set(CPACK_SOURCE_IGNORE_FILES "^${PROJECT_SOURCE_DIR}/(build[^/]*|stage|[.]git|[.]venv)(/|$)")
  set(CPACK_VERBATIM_VARIABLES ON)
  include(CPack)
endif()
