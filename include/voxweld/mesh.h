/* Triangle meshes in host memory. */
#ifndef VOXWELD_MESH_H
#define VOXWELD_MESH_H

#include <voxweld/core.h>

typedef struct vw_mesh {
    size_t vertex_count;
    size_t triangle_count;
    float *positions; /* [vertex_count][3], metres */
    float *normals;   /* [vertex_count][3], unit length, out of the solid; null if there are none */
    uint8_t *colors;  /* [vertex_count][3], RGB; null if there is no colour */
    uint32_t *triangles; /* [triangle_count][3], counter-clockwise seen from outside */
} vw_mesh;

/* Makes a copy without the connected pieces that have under `min_triangles`, and without the
 * vertices that no triangle uses. The rest keep their order. */
VW_API vw_status vw_mesh_without_small_pieces(const vw_mesh *mesh, size_t min_triangles,
                                              vw_mesh **cleaned);

/* Frees a mesh that the library made. */
VW_API void vw_mesh_destroy(vw_mesh **mesh);

#endif
