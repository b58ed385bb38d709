/* A dense copy of the block table for the space ahead of a camera. On the CPU a packet of rays
 * reads it with one gather, where the table takes a probe and two unpredictable branches for each
 * block. */
#ifndef VW_FUSION_BLOCK_WINDOW_H
#define VW_FUSION_BLOCK_WINDOW_H

#include "fusion/sample_math.h"

enum {
    WINDOW_SIDE = 64, /* blocks; at 1 cm it holds all that a Kinect sees */
    WINDOW_LEAD = 24, /* from the camera to its middle */
    WINDOW_BYTES = sizeof(int32_t[WINDOW_SIDE][WINDOW_SIDE][WINDOW_SIDE]),
};

typedef struct block_window {
    int32_t *indices; /* [z][y][x], zero where there is no block */
    int lowest[3];    /* from the anchor */
} block_window;

VW_INLINE block_window place_window(const voxel_grid *grid, const viewpoint *view, int32_t *memory)
{
    block_window window = {.indices = memory};
    for (int axis = 0; axis < 3; axis++) {
        const double forward = view->to_grid.linear[axis][2] * grid->voxel_size;
        window.lowest[axis] = (int)(forward * WINDOW_LEAD) - WINDOW_SIDE / 2;
    }
    return window;
}

/* A task for each of WINDOW_SIDE planes. */
static inline void clear_window_plane(void *indices, int z)
{
    memset((int32_t *)indices + z * WINDOW_SIDE * WINDOW_SIDE, 0, WINDOW_BYTES / WINDOW_SIDE);
}

typedef struct window_slots {
    vmask inside;
    vint at; /* zero where not */
} window_slots;

VW_INLINE window_slots slots_of(const block_window *window, vint3 block)
{
    const vint x = block.x - window->lowest[0];
    const vint y = block.y - window->lowest[1];
    const vint z = block.z - window->lowest[2];
    const vmask inside = ((x | y | z) & -WINDOW_SIDE) == 0;
    const vint row = vkeep_int(inside, z) * WINDOW_SIDE + vkeep_int(inside, y);
    return (window_slots){inside, row * WINDOW_SIDE + vkeep_int(inside, x)};
}

/* Enters those of LANES blocks that lie in it. */
VW_INLINE void fill_window(const block_window *window, const viewpoint *view,
                           const block_lanes *blocks)
{
    const vint3 from_anchor = {blocks->position.x - view->anchor[0],
                               blocks->position.y - view->anchor[1],
                               blocks->position.z - view->anchor[2]};
    const window_slots slots = slots_of(window, from_anchor);
    for (unsigned left = vmask_bits(slots.inside & blocks->in_use); left; left &= left - 1)
        window->indices[slots.at[lowest_bit(left)]] = blocks->index[lowest_bit(left)];
}

/* Does the work of seek() for the lanes whose voxels lie in it, and leaves the others. */
VW_INLINE void seek_in_window(const block_window *window, block_cursor *cursor, vint3 voxel,
                              vmask wanted)
{
    const vint3 block = block_of(voxel);
    const window_slots slots = slots_of(window, block);
    const vmask served = wanted & slots.inside;
    move_cursor(cursor, block, served);
    cursor->index = vselect_int(served, vgather_int(window->indices, slots.at), cursor->index);
}

#endif
