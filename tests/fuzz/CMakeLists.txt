# Every build compiles the targets, and the preset `fuzz` links them with libFuzzer.
add_library(fuzz_targets OBJECT targets.c)
voxweld_configure(fuzz_targets)
target_link_libraries(fuzz_targets PUBLIC voxweld_static)
if(VOXWELD_SANITIZE MATCHES fuzzer-no-link)
  add_executable(fuzz)
  target_link_libraries(fuzz PRIVATE fuzz_targets)
  target_link_options(fuzz PRIVATE -fsanitize=fuzzer)
endif()
