add_library(test_command STATIC command.c)
target_compile_definitions(test_command PRIVATE VOXWELD_COMMAND="$<TARGET_FILE:voxweld_cli>")
target_link_libraries(test_command PUBLIC test_io_fixtures)
add_dependencies(test_command voxweld_cli)

foreach(name fit fit_data fuse fuse_data fuse_loop simulate usage)
  voxweld_test(${name})
  target_link_libraries(test_cli_${name} PRIVATE test_command)
endforeach()
target_link_libraries(test_cli_fit PRIVATE fit_fixtures)
set_tests_properties(cli/fit_data cli/fuse_data
                     PROPERTIES LABELS data SKIP_REGULAR_EXPRESSION "PASSED  . 0 test")
set_tests_properties(cli/fuse_data PROPERTIES COST 100) # the longest start first
if(VOXWELD_CUDA)
  voxweld_test(devices)
  target_link_libraries(test_cli_devices PRIVATE test_command test_fake_support)
endif()
