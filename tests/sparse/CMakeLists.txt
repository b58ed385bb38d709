add_library(sparse_fixtures STATIC checks.c reference.c sampled.c scenes.c)
target_link_libraries(sparse_fixtures PUBLIC test_support)

foreach(name batch_norm cases clouds conv coords dense edges huge manager operations refusals
             repeatable)
  voxweld_test(${name})
  target_link_libraries(test_sparse_${name} PRIVATE sparse_fixtures)
endforeach()

target_include_directories(test_sparse_cases SYSTEM PRIVATE ${JANSSON_INCLUDE_DIR})
target_link_libraries(test_sparse_cases PRIVATE ${JANSSON_LIBRARY})
target_sources(test_sparse_clouds PRIVATE ${PROJECT_SOURCE_DIR}/bench/clouds.c)
target_include_directories(test_sparse_clouds PRIVATE ${PROJECT_SOURCE_DIR})

set_tests_properties(sparse/cases sparse/clouds PROPERTIES LABELS data
                     SKIP_REGULAR_EXPRESSION "PASSED  . 0 test")
set_tests_properties(sparse/huge PROPERTIES LABELS slow
                     SKIP_REGULAR_EXPRESSION "PASSED  . 0 test")
