# The libraries that we link, as the target voxweld_dependencies.

find_package(Threads REQUIRED)
add_library(voxweld_dependencies INTERFACE)

# Programs hold these, so that they run on other distributions too: libjpeg's soname differs among
# them, and many lack jansson. A shared object cannot, as archives are not position-independent.
set(held jpeg jansson)
if(SKBUILD)
  list(APPEND held png zstd z)
endif()

set(names png jpeg jansson zstd z)
set(headers png.h jpeglib.h jansson.h zstd.h zlib.h)
foreach(name header IN ZIP_LISTS names headers)
  find_path(VOXWELD_${name}_HEADERS ${header} REQUIRED)
  find_library(VOXWELD_${name}_LIBRARY ${name} REQUIRED)
  target_include_directories(voxweld_dependencies SYSTEM INTERFACE ${VOXWELD_${name}_HEADERS})
  set(shared ${VOXWELD_${name}_LIBRARY})
  set(for_programs ${shared})
  if(name IN_LIST held)
    find_library(VOXWELD_${name}_ARCHIVE NAMES lib${name}.a ${name})
    set(for_programs ${VOXWELD_${name}_ARCHIVE})
  endif()
  list(APPEND VOXWELD_PROGRAM_LIBRARIES ${for_programs})
  list(APPEND VOXWELD_SHARED_LIBRARIES ${shared})
endforeach()

if(SKBUILD)
  # The extension is linked against the copies that the wheel carries.
  find_package(Python 3.10 REQUIRED COMPONENTS Interpreter)
  execute_process(
    COMMAND ${Python_EXECUTABLE} ${PROJECT_SOURCE_DIR}/python/carry_libraries.py
            ${PROJECT_BINARY_DIR}/carried ${VOXWELD_SHARED_LIBRARIES}
    OUTPUT_VARIABLE VOXWELD_SHARED_LIBRARIES
    OUTPUT_STRIP_TRAILING_WHITESPACE COMMAND_ERROR_IS_FATAL ANY)
endif()

set(is_program $<STREQUAL:$<TARGET_PROPERTY:TYPE>,EXECUTABLE>)
list(TRANSFORM VOXWELD_PROGRAM_LIBRARIES REPLACE ".+" "$<${is_program}:\\0>")
list(TRANSFORM VOXWELD_SHARED_LIBRARIES REPLACE ".+" "$<$<NOT:${is_program}>:\\0>")
target_link_libraries(
  voxweld_dependencies INTERFACE ${VOXWELD_PROGRAM_LIBRARIES} ${VOXWELD_SHARED_LIBRARIES}
                                 Threads::Threads ${CMAKE_DL_LIBS} m)
