# libvoxweld-view. It links against no OpenGL, and opens it at run time.
file(GLOB shaders CONFIGURE_DEPENDS shaders/*.glsl)
set(script ${PROJECT_SOURCE_DIR}/cmake/EmbedShaders.cmake)
add_custom_command(
  OUTPUT shaders.c
  COMMAND ${CMAKE_COMMAND} -DROOT=${CMAKE_CURRENT_SOURCE_DIR}/shaders -DOUTPUT=shaders.c -P ${script}
  DEPENDS ${shaders} ${script}
  COMMENT "Embedding the shaders"
  VERBATIM)

add_library(voxweld_view STATIC ${CMAKE_CURRENT_BINARY_DIR}/shaders.c)
voxweld_configure(voxweld_view)
set_target_properties(voxweld_view PROPERTIES OUTPUT_NAME voxweld-view
                                              ARCHIVE_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
target_link_libraries(voxweld_view PUBLIC voxweld_static)
target_sources(
  voxweld_view
  PRIVATE # Contexts, and sharing
          cuda_graphics.c headless.c mapping.c opengl.c pixels.c shared.c sharing.c window.c
          # Layers
          drawing.c layer.c palette.c player.c survey.c table.c table_steps.c
          # Drawing
          captions.c layer_draw.c outline.c polyline.c renderer.c rig.c shader.c
          # The viewer
          controls.c frames.c scene.c viewer.c
          # Watching a scan
          snapshot.c snapshot_draw.c watch.c watch_scan.c)
voxweld_kernel_variants(table_steps.c)
voxweld_kernel_sources(table_steps.h)
