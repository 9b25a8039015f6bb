# The examples are built with the tests, and each is run as one.
foreach(name cancer_subtypes karate links molecules text train)
  add_executable(example_${name} ${name}.cpp)
  target_link_libraries(example_${name} PRIVATE gcn::gcn_cuda gcn::io)
endforeach()

add_test(NAME example_train COMMAND example_train)
set_tests_properties(example_train PROPERTIES PASS_REGULAR_EXPRESSION "accuracy 0\\.[789]")

# The command after `expected` runs in a folder of the public data.
function(add_example_test name folder expected)
  add_test(NAME example_${name} COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/in_data_folder.sh ${folder} ${ARGN})
  set_tests_properties(example_${name} PROPERTIES PASS_REGULAR_EXPRESSION "${expected}"
                       SKIP_RETURN_CODE 77 ENVIRONMENT OMP_WAIT_POLICY=passive)
endfunction()

add_example_test(karate karate "accuracy (0\\.9|1 )" $<TARGET_FILE:example_karate>
                 karate.edgelist karate.labels)

# These take minutes under the sanitizers.
if(NOT GCN_SANITIZE)
  add_example_test(cancer_subtypes tcga_brca "GCN:[^\n]*mean accuracy 0\\.(8[2-9]|9)"
                   $<TARGET_FILE:example_cancer_subtypes> ppi_edges.csv expression.csv.gz labels.csv)
  add_example_test(links cora "AUC 0\\.(88[5-9]|89|9)" $<TARGET_FILE:example_links> .)
  add_example_test(molecules ogb/ogbg_molesol "RMSE (0\\.|1\\.0[0-7])"
                   $<TARGET_FILE:example_molecules> .)
  add_example_test(text r8 "15362 nodes, 3454070 entries. test accuracy 0\\.9(6[3-9]|[7-9])"
                   sh -c "gzip -dc R8.clean.txt.gz | \"$0\" R8.txt" $<TARGET_FILE:example_text>)
endif()
