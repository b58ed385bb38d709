#ifndef VW_CLI_MESH_H
#define VW_CLI_MESH_H

#include <voxweld/mesh.h>

/* Replaces the mesh, unless `min_triangles` is zero or nothing would be left. Prints any error. */
bool cli_remove_small_pieces(vw_mesh **mesh, int min_triangles);

#endif
