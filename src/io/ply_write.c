/* Meshes to binary little-endian PLY. */
#include "io/mesh_codec.h"

#include <string.h>

/* Copies three 32-bit values of any type, and returns the byte after them. */
static uint8_t *put_triple(uint8_t *to, const void *values)
{
    uint32_t words[3];
    memcpy(words, values, sizeof words);
    for (int i = 0; i < 3; i++)
        for (int shift = 0; shift < 32; shift += 8)
            *to++ = (uint8_t)(words[i] >> shift);
    return to;
}

static void write_header(vw_output *output, const vw_mesh *mesh)
{
    vw_output_print(output,
                    "ply\n"
                    "format binary_little_endian 1.0\n"
                    "element vertex %zu\n"
                    "property float x\nproperty float y\nproperty float z\n",
                    mesh->vertex_count);
    if (mesh->normals)
        vw_output_print(output, "property float nx\nproperty float ny\nproperty float nz\n");
    if (mesh->colors)
        vw_output_print(output, "property uchar red\nproperty uchar green\nproperty uchar blue\n");
    vw_output_print(output,
                    "element face %zu\n"
                    "property list uchar int vertex_indices\n"
                    "end_header\n",
                    mesh->triangle_count);
}

vw_status vw_ply_encode(const vw_mesh *mesh, vw_output *output)
{
    if (mesh->vertex_count > INT32_MAX)
        return VW_FAIL(VW_ERROR_ARGUMENT, "%zu vertices are too many for PLY", mesh->vertex_count);
    write_header(output, mesh);

    uint8_t record[6 * sizeof(float) + 3];
    for (size_t i = 0; i < mesh->vertex_count; i++) {
        uint8_t *end = put_triple(record, &mesh->positions[3 * i]);
        if (mesh->normals)
            end = put_triple(end, &mesh->normals[3 * i]);
        if (mesh->colors)
            end = mempcpy(end, &mesh->colors[3 * i], 3);
        vw_output_write(output, record, (size_t)(end - record));
    }
    record[0] = 3;
    for (size_t i = 0; i < mesh->triangle_count; i++) {
        const uint8_t *end = put_triple(record + 1, &mesh->triangles[3 * i]);
        vw_output_write(output, record, (size_t)(end - record));
    }
    return VW_OK;
}
