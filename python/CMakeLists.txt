# The extension holds the whole library, whose functions the package calls through ctypes.
find_package(Python 3.10 REQUIRED COMPONENTS Interpreter Development.Module)

Python_add_library(voxweld_python MODULE native/callbacks.c native/dlpack.c native/module.c)
set_target_properties(voxweld_python PROPERTIES OUTPUT_NAME _native SUFFIX .abi3.so
                                                LIBRARY_OUTPUT_DIRECTORY voxweld)
target_link_libraries(voxweld_python PRIVATE -Wl,--whole-archive voxweld_static
                                             -Wl,--no-whole-archive)
target_link_options(voxweld_python PRIVATE
                    LINKER:--version-script=${PROJECT_SOURCE_DIR}/cmake/exports.map)

if(SKBUILD)
  install(DIRECTORY ${PROJECT_BINARY_DIR}/carried DESTINATION voxweld)
  install(DIRECTORY ../include DESTINATION voxweld) # to which the docstrings refer
  # An old-style run path also serves the carried libraries' needs of each other.
  target_link_options(voxweld_python PRIVATE LINKER:--disable-new-dtags)
  set_target_properties(voxweld_python PROPERTIES INSTALL_RPATH $ORIGIN/carried)
  install(TARGETS voxweld_python DESTINATION voxweld)
  install(TARGETS voxweld_cli DESTINATION ${SKBUILD_SCRIPTS_DIR})
else()
  # With links to the sources beside the extension, this folder will do as PYTHONPATH.
  file(GLOB sources CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} voxweld/*)
  list(REMOVE_ITEM sources voxweld/__pycache__)
  file(MAKE_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR}/voxweld)
  foreach(source IN LISTS sources)
    file(CREATE_LINK ${CMAKE_CURRENT_SOURCE_DIR}/${source} ${CMAKE_CURRENT_BINARY_DIR}/${source}
         SYMBOLIC)
  endforeach()
endif()
