file(GLOB shaders CONFIGURE_DEPENDS shaders/*.glsl)
set(script ${PROJECT_SOURCE_DIR}/cmake/EmbedShaders.cmake)
add_custom_command(
  OUTPUT shaders.c
  COMMAND ${CMAKE_COMMAND} -DROOT=${CMAKE_CURRENT_SOURCE_DIR}/shaders -DOUTPUT=shaders.c -P ${script}
  DEPENDS ${shaders} ${script}
  COMMENT "Embedding the shaders"
  VERBATIM)

add_custom_target(voxweld_shaders DEPENDS shaders.c)
add_dependencies(voxweld_static voxweld_shaders)
voxweld_sources(${CMAKE_CURRENT_BINARY_DIR}/shaders.c)

# Contexts, and sharing
voxweld_sources(cuda_graphics.c headless.c mapping.c opengl.c pixels.c shared.c sharing.c window.c)
# Layers
voxweld_sources(drawing.c layer.c palette.c player.c survey.c table.c table_steps.c)
# Drawing
voxweld_sources(captions.c layer_draw.c outline.c polyline.c renderer.c rig.c shader.c)
# The viewer
voxweld_sources(controls.c frames.c scene.c viewer.c)
# Watching a scan
voxweld_sources(snapshot.c snapshot_draw.c watch.c watch_scan.c)
voxweld_kernel_variants(table_steps.c)
voxweld_kernel_sources(table_steps.h)
