/* What joins a fused volume to sparse tensors and to warps. The volume stays on its device.
 * docs/joining.md is the guide. */
#ifndef VOXWELD_BRIDGE_H
#define VOXWELD_BRIDGE_H

#include <voxweld/fit.h>
#include <voxweld/map.h>
#include <voxweld/volume.h>

/* Where each feature of a voxel starts. All are means over the mesh's vertices in that voxel. */
enum {
    VW_CHANNEL_DISTANCE = 0, /* metres from the surface out to the voxel's centre */
    VW_CHANNEL_WEIGHT = 1,   /* frames that saw it */
    VW_CHANNEL_NORMAL = 2,   /* x, y and z; shorter than one where the surface turns */
    VW_CHANNEL_COLOR = 5,    /* red, green and blue, from 0 to 1; mid grey where none was fused */
    VW_SURFACE_CHANNELS = 8,
};

/* Makes a sparse tensor of the surface, in a manager of three dimensions on any device. Its sites
 * are the voxels, of `voxel_size` metres, that hold a vertex of vw_volume_mesh() at `min_weight`.
 * A size of zero is the volume's own.
 *
 * `map` leads from those vertices to the new set, which is its output. Summing over its transpose
 * takes results from the voxels back to the mesh. `features` becomes float32
 * [rows, VW_SURFACE_CHANNELS]; free its data with vw_free() on the manager's context. */
VW_API vw_status vw_volume_to_sparse(vw_volume *volume, vw_coord_manager *manager,
                                     double voxel_size, int min_weight, vw_map **map,
                                     vw_tensor *features);

/* Finds the deformation that lays a mesh, or a cloud with no triangles, on the volume's surface:
 * two scans of a thing that has bent. They must be in one frame already. Normals, if it has any,
 * keep it from settling on the back of a surface.
 *
 * The context is on the volume's device. There is no affine stage, and the options for rasters,
 * landmarks and series have no effect. If much of the mesh ends far from the surface, the log has a
 * warning. */
VW_API vw_status vw_register_mesh(vw_context *context, const vw_mesh *mesh, vw_volume *volume,
                                  const vw_fit_options *options, vw_deformation **deformation);

#endif
