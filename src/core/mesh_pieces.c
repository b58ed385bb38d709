/* A mesh's connected pieces, found by union and find over its vertices. */
#include "core/mesh.h"
#include "core/status.h"

#include <stdlib.h>
#include <string.h>

typedef struct vertex_record {
    uint32_t parent;    /* itself, for the one that stands for a piece */
    uint32_t new_index; /* if it is kept */
    size_t triangles;   /* of the piece that it stands for */
} vertex_record;

static uint32_t find_piece(vertex_record *records, uint32_t vertex)
{
    while (records[vertex].parent != vertex) {
        records[vertex].parent = records[records[vertex].parent].parent;
        vertex = records[vertex].parent;
    }
    return vertex;
}

static void measure_pieces(const vw_mesh *mesh, vertex_record *records)
{
    for (size_t i = 0; i < mesh->vertex_count; i++)
        records[i].parent = (uint32_t)i;
    for (size_t i = 0; i < 3 * mesh->triangle_count; i++) {
        const uint32_t a = find_piece(records, mesh->triangles[i]);
        const uint32_t b = find_piece(records, mesh->triangles[i - i % 3]);
        records[a > b ? a : b].parent = a > b ? b : a;
    }
    for (size_t i = 0; i < mesh->triangle_count; i++)
        records[find_piece(records, mesh->triangles[3 * i])].triangles++;
}

static bool is_kept(vertex_record *records, size_t vertex, size_t min_triangles)
{
    const size_t triangles = records[find_piece(records, (uint32_t)vertex)].triangles;
    return triangles > 0 && triangles >= min_triangles;
}

static void copy_kept(const vw_mesh *mesh, vertex_record *records, size_t min_triangles,
                      const vw_mesh *to)
{
    for (size_t i = 0; i < mesh->vertex_count; i++) {
        if (!is_kept(records, i, min_triangles))
            continue;
        const size_t at = 3 * (size_t)records[i].new_index;
        memcpy(to->positions + at, mesh->positions + 3 * i, sizeof(float[3]));
        if (mesh->normals)
            memcpy(to->normals + at, mesh->normals + 3 * i, sizeof(float[3]));
        if (mesh->colors)
            memcpy(to->colors + at, mesh->colors + 3 * i, 3);
    }
    uint32_t *corner = to->triangles;
    for (size_t i = 0; i < 3 * mesh->triangle_count; i++)
        if (is_kept(records, mesh->triangles[i], min_triangles))
            *corner++ = records[mesh->triangles[i]].new_index;
}

vw_status vw_mesh_without_small_pieces(const vw_mesh *mesh, size_t min_triangles, vw_mesh **cleaned)
{
    VW_REQUIRE(cleaned);
    VW_REQUIRE(mesh);
    *cleaned = NULL;
    VW_TRY(vw_mesh_check(mesh));
    if (mesh->vertex_count > 0 && mesh->triangle_count == 0)
        return VW_FAIL(VW_ERROR_ARGUMENT, "a point cloud has no triangles to join it into pieces");
    vertex_record *records = calloc(mesh->vertex_count + 1, sizeof *records);
    if (!records)
        return VW_OUT_OF_MEMORY();
    measure_pieces(mesh, records);
    size_t vertices = 0;
    size_t triangles = 0;
    for (size_t i = 0; i < mesh->vertex_count; i++) {
        records[i].new_index = (uint32_t)vertices;
        vertices += is_kept(records, i, min_triangles);
        triangles += is_kept(records, i, min_triangles) ? records[i].triangles : 0;
    }
    const vw_status status = vw_mesh_create(vertices, triangles, mesh->colors != NULL, cleaned);
    if (status == VW_OK)
        copy_kept(mesh, records, min_triangles, *cleaned);
    if (status == VW_OK && !mesh->normals) {
        free((*cleaned)->normals);
        (*cleaned)->normals = NULL;
    }
    free(records);
    return status;
}
