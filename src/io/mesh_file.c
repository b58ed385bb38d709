/* Writing a mesh in the format that its name asks for. */
#include "core/mesh.h"
#include "core/path.h"
#include "io/mesh_codec.h"

#include <voxweld/io.h>

static vw_mesh_encode_fn *encoder_for(const char *path)
{
    return vw_path_ends_in(path, ".ply")   ? vw_ply_encode
           : vw_path_ends_in(path, ".obj") ? vw_obj_encode
           : vw_path_ends_in(path, ".glb") ? vw_glb_encode
                                           : NULL;
}

vw_status vw_mesh_check_name(const char *path)
{
    VW_REQUIRE(path);
    if (!encoder_for(path))
        return VW_FAIL(VW_ERROR_ARGUMENT,
                       "cannot write %s: a mesh's name ends in .ply, .obj or .glb", path);
    return VW_OK;
}

vw_status vw_mesh_write(const char *path, const vw_mesh *mesh)
{
    VW_REQUIRE(path);
    VW_REQUIRE(mesh);
    VW_TRY(vw_mesh_check_name(path));
    VW_TRY(vw_mesh_check(mesh));
    vw_output *output;
    VW_TRY(vw_output_open(path, &output));
    const vw_status status = encoder_for(path)(mesh, output);
    if (status == VW_OK)
        return vw_output_commit(&output);
    vw_output_discard(&output);
    return VW_FAIL(status, "cannot write %s: %s", path, vw_last_error());
}
