# consumer/ is a project of its own, which scripts/test_package.sh builds.
foreach(library gcn_cuda gcn_cuda_io)
  add_test(NAME exports.${library} COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/check_exports.sh
                                           $<TARGET_FILE:${library}> ${PROJECT_SOURCE_DIR}/include)
endforeach()
add_test(NAME architectures
         COMMAND ${CMAKE_COMMAND} -P ${CMAKE_CURRENT_SOURCE_DIR}/architectures_test.cmake)
