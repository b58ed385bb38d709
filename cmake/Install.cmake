# The shared library, and what `cmake --install` puts in place.

include(CMakePackageConfigHelpers)
include(GNUInstallDirs)

# It is the archive over again, so nothing is compiled twice.
file(CONFIGURE OUTPUT nothing.c CONTENT "typedef int nothing;\n")
add_library(voxweld SHARED ${PROJECT_BINARY_DIR}/nothing.c)
add_library(voxweld::voxweld ALIAS voxweld)
set_target_properties(voxweld PROPERTIES VERSION ${PROJECT_VERSION}
                                         SOVERSION ${PROJECT_VERSION_MAJOR})
target_include_directories(voxweld PUBLIC $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>)
target_link_libraries(voxweld PRIVATE -Wl,--whole-archive voxweld_static -Wl,--no-whole-archive)
target_link_options(voxweld PRIVATE LINKER:-Bsymbolic-functions
                    LINKER:--version-script=${CMAKE_CURRENT_LIST_DIR}/exports.map)

if(SKBUILD)
  return() # python/CMakeLists.txt fills the wheel
endif()

install(TARGETS voxweld EXPORT voxweld INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
install(TARGETS voxweld_cli)
install(DIRECTORY include/voxweld TYPE INCLUDE)
install(FILES LICENSE README.md TYPE DOC)
install(DIRECTORY docs examples TYPE DOC PATTERN __pycache__ EXCLUDE)

set(package ${CMAKE_INSTALL_LIBDIR}/cmake/voxweld)
install(EXPORT voxweld NAMESPACE voxweld:: FILE voxweldConfig.cmake DESTINATION ${package})
write_basic_package_version_file(voxweldConfigVersion.cmake COMPATIBILITY AnyNewerVersion)
install(FILES ${PROJECT_BINARY_DIR}/voxweldConfigVersion.cmake DESTINATION ${package})

# Its paths start from its own place, so that it is right under any `--prefix`.
file(RELATIVE_PATH headers ${CMAKE_INSTALL_FULL_LIBDIR} ${CMAKE_INSTALL_FULL_INCLUDEDIR})
configure_file(cmake/voxweld.pc.in voxweld.pc @ONLY)
install(FILES ${PROJECT_BINARY_DIR}/voxweld.pc DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig)
