cmake_minimum_required(VERSION 3.21)
project(voxweld VERSION 0.1.0 LANGUAGES C)

option(VOXWELD_CUDA "Use NVIDIA GPUs where there are any; this needs no CUDA toolkit" ON)
option(VOXWELD_WERROR "Treat warnings as errors" OFF)
option(VOXWELD_TESTS "Build the tests, which need cmocka, and the benchmarks" OFF)
set(VOXWELD_SANITIZE "" CACHE STRING "Sanitizers to build with, such as address,undefined")

if(NOT VOXWELD_CUDA)
  message(STATUS "Building without CUDA (VOXWELD_CUDA=OFF): the same API, for the CPU only")
endif()

if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "" FORCE)
endif()
set(CMAKE_C_STANDARD 11)
set(CMAKE_C_STANDARD_REQUIRED ON)
set(CMAKE_C_EXTENSIONS OFF)
set(CMAKE_C_VISIBILITY_PRESET hidden)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)

add_compile_definitions(_GNU_SOURCE)
add_compile_options(-Wall -Wextra -Wshadow -Wstrict-prototypes -Wmissing-prototypes -Wvla
                    -Wformat=2 $<$<BOOL:${VOXWELD_WERROR}>:-Werror>)
if(VOXWELD_SANITIZE)
  add_compile_options(-fsanitize=${VOXWELD_SANITIZE} -fno-sanitize-recover=all
                      -fno-omit-frame-pointer)
  add_link_options(-fsanitize=${VOXWELD_SANITIZE})
endif()

include(cmake/Library.cmake)
foreach(part core device grid fusion sparse warp fit io sim)
  add_subdirectory(src/${part})
endforeach()
voxweld_embed_kernels()
add_subdirectory(cli)
add_subdirectory(examples)

if(VOXWELD_TESTS)
  enable_testing()
  add_subdirectory(tests)
  add_subdirectory(bench)
endif()
