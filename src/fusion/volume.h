/* The volume's storage, and how it grows. */
#ifndef VW_FUSION_VOLUME_H
#define VW_FUSION_VOLUME_H

#include <voxweld/fusion.h>

#include "device/buffers.h"
#include "fusion/raycast.h"

enum {
    MAX_BLOCKS = INT32_MAX / BLOCK_VOXELS /* voxels have 32-bit indices */
};

/* Frame numbers serve as times, so they must be exact as doubles. */
#define MAX_FRAMES ((int64_t)1 << 53)

/* What vw_volume_raycast() keeps between calls. */
typedef struct vw_picture {
    vw_raycaster caster;
    viewpoint *view; /* on the device */
    vw_raycast images;
} vw_picture;

/* Starts as all zeros, and can be released after a failed creation. */
struct vw_volume {
    vw_context *context;
    voxel_grid grid;
    int blocks; /* in use, block 0 included */
    int max_blocks;
    bool has_color; /* whether there is room for it */
    bool saw_color;
    int64_t frames; /* with depth, fused so far */
    vw_volume_info info;
    vw_picture picture;

    /* For saving it. */
    vw_fusion_options options;
    const vw_fusion *fusion; /* that owns it, and knows where it was seen from; or else null, */
    vw_pose *views;          /* and then these say so */
    size_t view_count;
};

/* The options have been checked. */
vw_status vw_volume_init(vw_context *context, const vw_fusion_options *options, bool has_color,
                         vw_volume *volume);

void vw_volume_release(vw_volume *volume);

/* Makes room for so many blocks, block 0 included, in a volume that is empty. */
vw_status vw_volume_reserve(vw_volume *volume, size_t blocks);

/* After a frame's blocks did not fit: forgets them, and makes more room. Addresses in the grid
 * change. On VW_ERROR_MEMORY the volume is whole and as large as before. */
vw_status vw_volume_grow(vw_volume *volume);

/* Forgets all that was fused, and keeps the storage. */
vw_status vw_volume_clear(vw_volume *volume);

/* Counts a frame that was fused and left `blocks` in use. */
void vw_volume_count_frame(vw_volume *volume, int blocks, bool with_depth, bool with_color);

/* Gives the nearest true rigid motion, if the grid reaches that far from the origin. */
vw_status vw_volume_check_pose(const vw_volume *volume, const vw_pose *pose, const char *name,
                               vw_pose *repaired);

/* What vw_volume_mesh() gives, but with its arrays on the device, and taken from `buffers`. */
vw_status vw_volume_surface(vw_volume *volume, int min_weight, vw_buffers *buffers, vw_mesh *mesh);

/* An unplaced viewpoint with the volume's counts. */
viewpoint vw_volume_viewpoint(const vw_volume *volume);

void vw_picture_destroy(vw_context *context, vw_picture *picture);

#endif
