add_library(fit_fixtures STATIC scenes.c)
target_link_libraries(fit_fixtures PUBLIC test_support)

foreach(name align deformation landmarks objective register)
  voxweld_test(${name})
  target_link_libraries(test_fit_${name} PRIVATE fit_fixtures)
endforeach()
set_tests_properties(fit/register PROPERTIES COST 100) # the longest start first
