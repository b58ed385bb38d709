# The archive comes first, so that the command also runs on machines that lack jansson.
find_library(JANSSON_LIBRARY NAMES libjansson.a jansson REQUIRED)
find_path(JANSSON_INCLUDE_DIR jansson.h REQUIRED)

add_executable(
  voxweld_cli
  align.c console.c context.c devices.c doctor.c files.c flags.c fuse.c
  fuse_advice.c fuse_flags.c fuse_frames.c fuse_report.c json.c main.c precompile.c register.c
  simulate.c view.c view_load.c warp.c)
set_target_properties(voxweld_cli PROPERTIES OUTPUT_NAME voxweld
                                             RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
target_include_directories(voxweld_cli SYSTEM PRIVATE ${JANSSON_INCLUDE_DIR})
target_link_libraries(voxweld_cli PRIVATE voxweld_view ${JANSSON_LIBRARY})
