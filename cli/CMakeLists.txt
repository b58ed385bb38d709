add_executable(
  voxweld_cli
  align.c console.c context.c devices.c doctor.c files.c flags.c fuse.c fuse_advice.c
  fuse_checkpoint.c fuse_flags.c fuse_frames.c fuse_report.c fuse_results.c info.c json.c main.c
  mesh.c precompile.c register.c signals.c simulate.c source_flags.c view.c view_load.c warp.c)
set_target_properties(voxweld_cli PROPERTIES OUTPUT_NAME voxweld
                                             RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
target_link_libraries(voxweld_cli PRIVATE voxweld_static)
