# Run as a script: writes the files that kernels need into OUTPUT, as src/device/embedded.h declares
# them. LISTS sets FILES, a list of paths below ROOT, and PROGRAMS, whose items are
# "OLDEST NEWEST FAST_MATH FILE [DEFINE...]".

include(${LISTS})
set(arrays "")
set(names "")
set(texts "")
set(count 0)
foreach(file IN LISTS FILES)
  file(READ ${ROOT}/${file} bytes HEX)
  string(REGEX REPLACE "(..)" "0x\\1," bytes "${bytes}")
  string(APPEND arrays "static const unsigned char text_${count}[] = {${bytes}0};\n")
  string(APPEND names "    \"${file}\",\n")
  string(APPEND texts "    (const char *)text_${count},\n")
  math(EXPR count "${count} + 1")
endforeach()
string(SHA256 digest "${names}${arrays}")

set(programs "")
foreach(program IN LISTS PROGRAMS)
  string(REPLACE " " ";" words "${program}")
  list(POP_FRONT words oldest newest fast)
  list(JOIN words " " name)
  list(POP_FRONT words file)
  list(FIND FILES ${file} text)
  list(TRANSFORM words REPLACE ".+" "\"\\0\", ")
  list(JOIN words "" defines)
  string(APPEND programs "    {\"${name}\", (const char *)text_${text},\n"
                         "     (const char *const[]){${defines}0}, ${oldest}, ${newest}, ${fast}},\n")
endforeach()

file(WRITE ${OUTPUT} "/* Written by cmake/Embed.cmake. */
#include \"device/embedded.h\"

${arrays}
const int vw_embedded_count = ${count};
const char *const vw_embedded_names[] = {\n${names}    0};
const char *const vw_embedded_texts[] = {\n${texts}    0};
const char vw_embedded_digest[] = \"${digest}\";
const vw_embedded_program vw_embedded_programs[] = {\n${programs}    {0}};
")
