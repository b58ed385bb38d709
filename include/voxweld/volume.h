/* The volume: a truncated signed distance field in hashed blocks of 8x8x8 voxels, which grows
 * with the surface seen. Voxel (i, j, k) is centred at (i + 0.5, j + 0.5, k + 0.5) * voxel_size.
 * A vw_fusion builds one; see fusion.h. */
#ifndef VOXWELD_VOLUME_H
#define VOXWELD_VOLUME_H

#include <voxweld/context.h>
#include <voxweld/geometry.h>
#include <voxweld/mesh.h>
#include <voxweld/tensor.h>

typedef struct vw_volume vw_volume;

/* Saves it, with the places it was seen from, as docs/formats.md describes. Settle its fusion
 * first. A write that fails leaves an earlier file as it was. */
VW_API vw_status vw_volume_write(const char *path, const vw_volume *volume);

/* Reads such a file, or the volume of a checkpoint, on any device. */
VW_API vw_status vw_volume_read(vw_context *context, const char *path, vw_volume **volume);

/* Makes one volume of several in the same world, which may be on any devices. Each voxel is the
 * mean of theirs, weighted by the frames that saw them. They must have one voxel size and one
 * truncation. */
VW_API vw_status vw_volume_merge(vw_context *context, vw_volume *const *volumes, int count,
                                 vw_volume **merged);

/* For a volume that was loaded or merged. A fusion's stays until the fusion is destroyed. */
VW_API void vw_volume_destroy(vw_volume **volume);

typedef struct vw_volume_info {
    double voxel_size; /* metres */
    double truncation; /* metres */
    int64_t blocks;    /* in use */
    size_t bytes;      /* reserved on the device for blocks and their table */
} vw_volume_info;

/* Owned by the volume, and kept up to date by it. */
VW_API const vw_volume_info *vw_volume_get_info(const vw_volume *volume);

/* What a camera sees of the surface: dense images on the volume's device, zero in every channel
 * where a ray meets nothing. */
typedef struct vw_raycast {
    vw_tensor depth;    /* float32 [height, width], metres along the camera's z */
    vw_tensor vertices; /* float32 [height, width, 3], in the world */
    vw_tensor normals;  /* float32 [height, width, 3], in the world, unit length */
    vw_tensor color;    /* uint8 [height, width, 3], RGB; mid grey where none was fused */
} vw_raycast;

/* Casts a ray through each pixel of `camera` at `pose`, as far as `max_depth` metres, and finds
 * the first front face by trilinear sampling. The images are complete when the call returns. The
 * volume owns them until its next raycast. */
VW_API vw_status vw_volume_raycast(vw_volume *volume, const vw_camera *camera, const vw_pose *pose,
                                   double max_depth, const vw_raycast **images);

/* The same, into the caller's images, and queued on the current stream with no wait. */
VW_API vw_status vw_volume_raycast_into(vw_volume *volume, const vw_camera *camera,
                                        const vw_pose *pose, double max_depth,
                                        const vw_raycast *images);

/* Reads the field at any points: float32 or float64 [N, 3], in metres, on the host or the volume's
 * device. Each result is densely packed float32 on that device, or null if it is not wanted. The
 * work is queued on the current stream, and reads points on the host as vw_copy() does.
 *
 * distances  [N], metres: trilinear, positive outside, and at most the truncation distance. It is
 *            NaN unless all eight voxels round the point have been seen.
 * gradients  [N, 3], of that distance; zero where it is NaN
 * weights    [N], the frames that saw the nearest voxel
 * colors     [N, 3], RGB from 0 to 1; mid grey where none was fused */
VW_API vw_status vw_volume_query(vw_volume *volume, const vw_tensor *points,
                                 const vw_tensor *distances, const vw_tensor *gradients,
                                 const vw_tensor *weights, const vw_tensor *colors);

/* Marching cubes over the voxels seen in at least `min_weight` frames. Zero picks the default:
 * three, or fewer while under six frames have been fused. Vertices are shared and their order
 * depends on the voxels alone. The caller destroys the mesh, which may be empty. */
VW_API vw_status vw_volume_mesh(vw_volume *volume, int min_weight, vw_mesh **mesh);

#endif
