# Doubles of NVIDIA's libraries, under their names. A test that links the driver and NVML has them
# loaded before the library asks for them; the command is pointed at this folder.
function(fake_library target name version)
  add_library(${target} SHARED ${ARGN})
  voxweld_configure(${target})
  target_include_directories(${target} PRIVATE ..)
  set_target_properties(${target} PROPERTIES OUTPUT_NAME ${name} SUFFIX .so.${version})
endfunction()

fake_library(fake_driver cuda 1 driver_devices.c driver_graphics.c driver_kernels.c driver_memory.c
             driver_streams.c)
fake_library(fake_nvml nvidia-ml 1 nvml.c)
foreach(major 12 13)
  fake_library(fake_nvrtc_${major} nvrtc ${major} nvrtc.c)
  target_compile_definitions(fake_nvrtc_${major} PRIVATE FAKE_MAJOR=${major})
  set_target_properties(fake_nvrtc_${major} PROPERTIES LIBRARY_OUTPUT_DIRECTORY nvrtc) # off the path
endforeach()

add_library(test_fake_support STATIC layers.c support.c)
target_link_libraries(test_fake_support PUBLIC test_support -Wl,--no-as-needed fake_driver fake_nvml)
# An old-style run path wins over LD_LIBRARY_PATH, which in containers holds the real driver.
target_link_options(test_fake_support PUBLIC LINKER:--disable-new-dtags)
target_compile_definitions(test_fake_support PUBLIC FAKE_FOLDER="${CMAKE_CURRENT_BINARY_DIR}")
add_dependencies(test_fake_support fake_nvrtc_12 fake_nvrtc_13)

foreach(name code discovery faults memory selection threads variants)
  voxweld_test(${name})
  target_link_libraries(test_fake_${name} PRIVATE test_fake_support)
endforeach()
target_link_options(test_fake_faults PRIVATE LINKER:--wrap=malloc,--wrap=calloc)
set_tests_properties(fake/threads PROPERTIES LABELS threads)

find_file(VOXWELD_MESA_VENDOR_FILE 50_mesa.json PATHS /usr/share/glvnd/egl_vendor.d)
if(VOXWELD_MESA_VENDOR_FILE)
  voxweld_test(sharing ../view/fixtures.c)
  target_link_libraries(test_fake_sharing PRIVATE test_fake_support)
  target_compile_definitions(test_fake_sharing PRIVATE MESA_VENDOR_FILE="${VOXWELD_MESA_VENDOR_FILE}")
endif()

# Something else of the driver's name on that path, which must not be loaded.
fake_library(fake_decoy cuda 1 nvml.c)
set_target_properties(fake_decoy PROPERTIES LIBRARY_OUTPUT_DIRECTORY decoy)
add_dependencies(test_fake_discovery fake_decoy)
set_tests_properties(fake/discovery PROPERTIES ENVIRONMENT
                     "LD_LIBRARY_PATH=${CMAKE_CURRENT_BINARY_DIR}/decoy:$ENV{LD_LIBRARY_PATH}")
