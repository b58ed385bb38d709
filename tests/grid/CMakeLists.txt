foreach(name block_table coord_table scan sort)
  voxweld_test(${name})
endforeach()
