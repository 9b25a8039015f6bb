# gcn_add_library(NAME CODE object_library... DEPENDENCIES library...) makes a library of the package.
# DEPENDENCIES are those of the code that a user of an installed static library has to link too.
function(gcn_add_library name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "CODE;DEPENDENCIES")
  if(GCN_STATIC)
    add_library(${name} STATIC)
    target_link_libraries(${name} PRIVATE ${arg_DEPENDENCIES})
  else()
    add_library(${name} SHARED)
    set(exports ${CMAKE_CURRENT_FUNCTION_LIST_DIR}/exports.map)
    target_link_options(${name} PRIVATE LINKER:--version-script=${exports})
    # Before 1.0, any minor version may change the binary interface.
    set_target_properties(${name} PROPERTIES
      VERSION ${PROJECT_VERSION} SOVERSION ${PROJECT_VERSION_MAJOR}.${PROJECT_VERSION_MINOR}
      LINK_DEPENDS ${exports})
  endif()
  foreach(code IN LISTS arg_CODE)
    target_link_libraries(${name} PRIVATE $<BUILD_INTERFACE:${code}>)
  endforeach()
endfunction()
