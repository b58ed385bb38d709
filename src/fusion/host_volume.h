/* A volume's blocks in host memory, on their way to or from a file. */
#ifndef VW_FUSION_HOST_VOLUME_H
#define VW_FUSION_HOST_VOLUME_H

#include "core/archive.h"
#include "fusion/volume.h"

/* The words of a voxel; see voxel_grid.h. */
enum {
    DISTANCE_COUNT,
    RED_GREEN,
    BLUE_COUNT,
    MAX_LAYERS,
};

typedef struct vw_placed_block {
    int position[3];
    int index;
} vw_placed_block;

/* Starts as all zeros. Release it after a failure too. */
typedef struct vw_host_volume {
    int64_t frames;
    bool has_color;
    size_t count;                /* of blocks, without block 0 */
    vw_placed_block *blocks;     /* [count], by z, then y, then x */
    int32_t *layers[MAX_LAYERS]; /* [count + 1][BLOCK_VOXELS], by index */
} vw_host_volume;

/* By position, for qsort(). */
int vw_compare_blocks(const void *left, const void *right);

/* Makes room, all zeros, for `count` blocks. */
vw_status vw_host_volume_reserve(vw_host_volume *copy);

void vw_host_volume_release(vw_host_volume *copy);

vw_status vw_host_volume_take(const vw_volume *volume, vw_host_volume *copy);

/* Replaces what the volume holds. That has room for colour if the copy has any. Addresses in
 * its grid change if it must grow. */
vw_status vw_host_volume_restore(const vw_host_volume *copy, vw_volume *volume);

vw_status vw_host_volume_archive(vw_archive *archive, vw_host_volume *copy);

#endif
