add_library(test_io_fixtures STATIC fixtures.c)
target_link_libraries(test_io_fixtures PUBLIC test_support)

foreach(name image mesh_input mesh_output nifti points raster series series_plot source text
             trajectory)
  voxweld_test(${name})
  target_link_libraries(test_io_${name} PRIVATE test_io_fixtures)
endforeach()
voxweld_test(pipe)
set_tests_properties(io/pipe PROPERTIES LABELS threads)
voxweld_test(vwarp)
target_link_libraries(test_io_vwarp PRIVATE fit_fixtures)
