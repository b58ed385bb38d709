#include "core/mesh.h"

#include "core/status.h"

#include <stdlib.h>

/* Room for at least one, so that null always means failure. */
static void *allocate_triples(size_t count, size_t element_size)
{
    return reallocarray(NULL, count ? count : 1, 3 * element_size);
}

vw_status vw_mesh_create(size_t vertex_count, size_t triangle_count, bool colored, vw_mesh **mesh)
{
    vw_mesh *made = *mesh = malloc(sizeof *made);
    if (!made)
        return VW_OUT_OF_MEMORY();
    *made = (vw_mesh){
        .vertex_count = vertex_count,
        .triangle_count = triangle_count,
        .positions = allocate_triples(vertex_count, sizeof *made->positions),
        .normals = allocate_triples(vertex_count, sizeof *made->normals),
        .colors = colored ? allocate_triples(vertex_count, sizeof *made->colors) : NULL,
        .triangles = allocate_triples(triangle_count, sizeof *made->triangles),
    };
    if (!made->positions || !made->normals || (colored && !made->colors) || !made->triangles) {
        vw_mesh_destroy(mesh);
        return VW_FAIL(VW_ERROR_MEMORY, "out of host memory for a mesh of %zu vertices",
                       vertex_count);
    }
    return VW_OK;
}

void vw_mesh_destroy(vw_mesh **mesh)
{
    if (!mesh || !*mesh)
        return;
    free((*mesh)->positions);
    free((*mesh)->normals);
    free((*mesh)->colors);
    free((*mesh)->triangles);
    free(*mesh);
    *mesh = NULL;
}

vw_status vw_mesh_check(const vw_mesh *mesh)
{
    if ((mesh->vertex_count && !mesh->positions) || (mesh->triangle_count && !mesh->triangles))
        return VW_FAIL(VW_ERROR_ARGUMENT, "the mesh's positions or triangles are null");
    for (size_t i = 0; i < 3 * mesh->triangle_count; i++)
        if (mesh->triangles[i] >= mesh->vertex_count)
            return VW_FAIL(VW_ERROR_ARGUMENT, "triangle %zu uses vertex %u of a mesh that has %zu",
                           i / 3, mesh->triangles[i], mesh->vertex_count);
    return VW_OK;
}
