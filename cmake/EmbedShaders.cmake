# Run as a script: writes each NAME.glsl of the folder ROOT into OUTPUT, as vw_glsl_NAME.

file(GLOB files ${ROOT}/*.glsl)
set(text "/* Written by cmake/EmbedShaders.cmake. */\n")
foreach(file IN LISTS files)
  get_filename_component(name ${file} NAME_WE)
  file(READ ${file} bytes HEX)
  string(REGEX REPLACE "(..)" "0x\\1," bytes "${bytes}")
  string(APPEND text "const char vw_glsl_${name}[] = {${bytes}0};\n")
endforeach()
file(WRITE ${OUTPUT} "${text}")
