add_library(warp_fixtures STATIC calls.c jobs.c reference.c views.c)
target_link_libraries(warp_fixtures PUBLIC test_support)

foreach(name cases edges flows huge refusals repeatable resample slopes space)
  voxweld_test(${name})
  target_link_libraries(test_warp_${name} PRIVATE warp_fixtures)
endforeach()

set_tests_properties(warp/cases PROPERTIES LABELS data SKIP_REGULAR_EXPRESSION "PASSED  . 0 test")
set_tests_properties(warp/huge PROPERTIES LABELS slow)
