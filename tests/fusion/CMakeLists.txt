add_library(fusion_scene STATIC film.c scene.c)
target_link_libraries(fusion_scene PUBLIC test_support)

foreach(name color cube_table full_size fusion integrate loops measure merge mesh pose_graph query
             raycast relocalise room saved scale track)
  voxweld_test(${name})
  target_link_libraries(test_fusion_${name} PRIVATE fusion_scene)
endforeach()
set_tests_properties(fusion/full_size fusion/room PROPERTIES LABELS slow)
