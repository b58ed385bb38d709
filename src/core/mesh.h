#ifndef VW_CORE_MESH_H
#define VW_CORE_MESH_H

#include <voxweld/mesh.h>

/* A mesh with room for its arrays, which are not initialised. */
vw_status vw_mesh_create(size_t vertex_count, size_t triangle_count, bool colored, vw_mesh **mesh);

/* Refuses a caller's mesh whose triangles name vertices that it does not have. */
vw_status vw_mesh_check(const vw_mesh *mesh);

#endif
