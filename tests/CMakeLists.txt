find_package(cmocka CONFIG REQUIRED)

add_library(test_support STATIC support/devices.c support/fixture.c support/matrix.c support/npy.c
                                support/tensors.c support/test.c)
target_include_directories(test_support PUBLIC . ${PROJECT_SOURCE_DIR}/src)
target_link_libraries(test_support PUBLIC voxweld_static ${CMOCKA_LIBRARIES})

# voxweld_test(name [more sources]) builds test_<name>.c as the test <folder>/<name>.
function(voxweld_test name)
  get_filename_component(folder ${CMAKE_CURRENT_SOURCE_DIR} NAME)
  add_executable(test_${folder}_${name} test_${name}.c ${ARGN})
  target_link_libraries(test_${folder}_${name} PRIVATE test_support)
  add_test(NAME ${folder}/${name} COMMAND test_${folder}_${name})
endfunction()

if(VOXWELD_CUDA)
  add_subdirectory(fake)
endif()
foreach(part core device grid fusion sparse warp fit bridge io view sim cli fuzz)
  add_subdirectory(${part})
endforeach()
