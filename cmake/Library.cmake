# The library, voxweld_static, and the functions with which the folders of src/ fill it.

function(voxweld_configure target)
  target_include_directories(${target} PUBLIC ${PROJECT_SOURCE_DIR}/include
                                       PRIVATE ${PROJECT_SOURCE_DIR}/src)
  target_compile_options(${target} PRIVATE -fno-math-errno)
endfunction()

add_library(voxweld_static STATIC)
voxweld_configure(voxweld_static)
set_target_properties(voxweld_static PROPERTIES OUTPUT_NAME voxweld)
target_compile_definitions(voxweld_static PRIVATE VW_VERSION_STRING="${PROJECT_VERSION}"
                                                  VW_WITH_CUDA=$<BOOL:${VOXWELD_CUDA}>)
target_link_libraries(voxweld_static PUBLIC voxweld_dependencies)

function(voxweld_sources)
  target_sources(voxweld_static PRIVATE ${ARGN})
endfunction()

# Sources that are compiled once for each instruction set; see src/core/simd.h.
set(VOXWELD_SIMD_LEVELS portable)
if(CMAKE_SYSTEM_PROCESSOR MATCHES "x86_64|AMD64")
  list(APPEND VOXWELD_SIMD_LEVELS avx2 avx512)
  set(VOXWELD_FLAGS_avx2 -mavx2 -mfma -ffp-contract=fast)
  set(VOXWELD_FLAGS_avx512 ${VOXWELD_FLAGS_avx2} -mavx512f -mavx512dq -mavx512bw -mavx512vl)
endif()
function(voxweld_add_objects target level)
  add_library(${target} OBJECT)
  voxweld_configure(${target})
  target_compile_options(${target} PRIVATE ${VOXWELD_FLAGS_${level}})
  if(VOXWELD_SANITIZE MATCHES fuzzer AND NOT target STREQUAL voxweld_portable)
    # The fuzzers run none of the others, which would take most of their build.
    target_compile_options(${target} PRIVATE -O0 -g0 -fno-sanitize=all)
  elseif(VOXWELD_SANITIZE AND ARGN MATCHES REAL)
    # Instrumented at -O2, their unrolled loops take half a minute a file.
    target_compile_options(${target} PRIVATE -O1)
  endif()
  target_compile_definitions(${target} PRIVATE VW_SIMD_SUFFIX=${level} ${ARGN})
  target_sources(voxweld_static PRIVATE $<TARGET_OBJECTS:${target}>)
endfunction()
foreach(level IN LISTS VOXWELD_SIMD_LEVELS)
  voxweld_add_objects(voxweld_${level} ${level})
  foreach(real float double)
    voxweld_add_objects(voxweld_${real}_${level} ${level} REAL=${real} VW_REAL_TEXT="${real}")
  endforeach()
endforeach()

function(voxweld_simd_sources)
  foreach(level IN LISTS VOXWELD_SIMD_LEVELS)
    target_sources(voxweld_${level} PRIVATE ${ARGN})
  endforeach()
endfunction()

# Sources that are compiled for each instruction set, and with REAL as each of float and double.
function(voxweld_real_sources)
  foreach(level IN LISTS VOXWELD_SIMD_LEVELS)
    target_sources(voxweld_float_${level} PRIVATE ${ARGN})
    target_sources(voxweld_double_${level} PRIVATE ${ARGN})
  endforeach()
endfunction()

# voxweld_kernel_variants(file [OLDEST 80] [NEWEST 90] [NAME=A,B...]): a file that NVRTC compiles at
# run time, for those architectures, with each combination of the defines' values. A folder that
# sets VOXWELD_FAST_MATH trades the last bits of its float arithmetic for speed.
function(voxweld_kernel_variants file)
  cmake_parse_arguments(PARSE_ARGV 1 given "" "OLDEST;NEWEST" "")
  list(APPEND given_OLDEST 0)
  list(APPEND given_NEWEST 9999)
  list(GET given_OLDEST 0 oldest)
  list(GET given_NEWEST 0 newest)
  get_filename_component(folder ${CMAKE_CURRENT_SOURCE_DIR} NAME)
  set(fast false)
  if(VOXWELD_FAST_MATH)
    set(fast true)
  endif()
  set(programs "${oldest} ${newest} ${fast} ${folder}/${file}")
  foreach(define IN LISTS given_UNPARSED_ARGUMENTS)
    string(REGEX MATCHALL "[^=,]+" values ${define})
    list(POP_FRONT values name)
    set(longer "")
    foreach(value IN LISTS values)
      list(TRANSFORM programs APPEND " ${name}=${value}" OUTPUT_VARIABLE with_value)
      list(APPEND longer ${with_value})
    endforeach()
    set(programs ${longer})
  endforeach()
  set_property(GLOBAL APPEND PROPERTY VOXWELD_KERNEL_PROGRAMS ${programs})
  set_property(GLOBAL APPEND PROPERTY VOXWELD_KERNEL_FILES ${folder}/${file})
endfunction()

# Files that NVRTC compiles as they are, and the headers that any such file includes.
function(voxweld_kernel_sources)
  get_filename_component(folder ${CMAKE_CURRENT_SOURCE_DIR} NAME)
  foreach(file IN LISTS ARGN)
    if(file MATCHES "\\.h$")
      set_property(GLOBAL APPEND PROPERTY VOXWELD_KERNEL_FILES ${folder}/${file})
    else()
      voxweld_kernel_variants(${file})
    endif()
  endforeach()
endfunction()

# Call once, after the last of those two.
function(voxweld_embed_kernels)
  set(files "")
  set(programs "")
  if(VOXWELD_CUDA)
    get_property(files GLOBAL PROPERTY VOXWELD_KERNEL_FILES)
    get_property(programs GLOBAL PROPERTY VOXWELD_KERNEL_PROGRAMS)
  endif()
  list(REMOVE_DUPLICATES files)
  set(lists ${PROJECT_BINARY_DIR}/embedded.cmake)
  file(CONFIGURE OUTPUT ${lists} CONTENT "set(FILES \"${files}\")\nset(PROGRAMS \"${programs}\")\n")
  list(TRANSFORM files PREPEND ${PROJECT_SOURCE_DIR}/src/)
  set(script ${PROJECT_SOURCE_DIR}/cmake/Embed.cmake)
  set(output ${PROJECT_BINARY_DIR}/embedded.c)
  add_custom_command(
    OUTPUT ${output}
    COMMAND ${CMAKE_COMMAND} -DROOT=${PROJECT_SOURCE_DIR}/src -DLISTS=${lists} -DOUTPUT=${output}
            -P ${script}
    DEPENDS ${files} ${lists} ${script}
    COMMENT "Embedding the kernels"
    VERBATIM)
  target_sources(voxweld_static PRIVATE ${output})
endfunction()
