foreach(name register_mesh to_sparse)
  voxweld_test(${name})
  target_link_libraries(test_bridge_${name} PRIVATE fusion_scene)
endforeach()
