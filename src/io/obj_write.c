/* Meshes to Wavefront OBJ. Colours follow each position, as MeshLab, Blender and Open3D read them.
 */
#include "io/mesh_codec.h"

vw_status vw_obj_encode(const vw_mesh *mesh, vw_output *output)
{
    for (size_t i = 0; i < 3 * mesh->vertex_count; i += 3) {
        const float *at = mesh->positions + i;
        vw_output_print(output, "v %.9g %.9g %.9g", at[0], at[1], at[2]); /* all of a float */
        if (mesh->colors)
            vw_output_print(output, " %.4f %.4f %.4f", mesh->colors[i] / 255.0,
                            mesh->colors[i + 1] / 255.0, mesh->colors[i + 2] / 255.0);
        vw_output_print(output, "\n");
    }
    for (size_t i = 0; mesh->normals && i < 3 * mesh->vertex_count; i += 3)
        vw_output_print(output, "vn %.5f %.5f %.5f\n", mesh->normals[i], mesh->normals[i + 1],
                        mesh->normals[i + 2]);
    for (size_t i = 0; i < 3 * mesh->triangle_count; i += 3) {
        const size_t a = (size_t)mesh->triangles[i] + 1;
        const size_t b = (size_t)mesh->triangles[i + 1] + 1;
        const size_t c = (size_t)mesh->triangles[i + 2] + 1;
        if (mesh->normals)
            vw_output_print(output, "f %zu//%zu %zu//%zu %zu//%zu\n", a, a, b, b, c, c);
        else
            vw_output_print(output, "f %zu %zu %zu\n", a, b, c);
    }
    return VW_OK;
}
