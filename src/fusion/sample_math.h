/* Reading the volume at any point, in grid coordinates. */
#ifndef VW_FUSION_SAMPLE_MATH_H
#define VW_FUSION_SAMPLE_MATH_H

#include "fusion/voxel_grid.h"

/* Each lane's latest block. Rays stay in one for several samples, and neighbours share theirs. */
typedef struct block_cursor {
    vint3 position; /* from the anchor */
    vint index;
} block_cursor;

VW_INLINE block_cursor no_block(void)
{
    const vint nowhere = vint_set(1 << BLOCK_KEY_BITS);
    const block_cursor cursor = {{nowhere, nowhere, nowhere}, vint_set(0)};
    return cursor;
}

VW_INLINE vmask is_at(vint3 position, vint x, vint y, vint z)
{
    return (position.x == x) & (position.y == y) & (position.z == z);
}

VW_INLINE vint3 block_of(vint3 voxel)
{
    const vint3 block = {voxel.x >> BLOCK_SHIFT, voxel.y >> BLOCK_SHIFT, voxel.z >> BLOCK_SHIFT};
    return block;
}

/* The caller sets the index. */
VW_INLINE void move_cursor(block_cursor *cursor, vint3 block, vmask moving)
{
    cursor->position.x = vselect_int(moving, block.x, cursor->position.x);
    cursor->position.y = vselect_int(moving, block.y, cursor->position.y);
    cursor->position.z = vselect_int(moving, block.z, cursor->position.z);
}

/* Moves the wanted lanes to the blocks of their voxels, with one look-up for each block. */
VW_INLINE void seek(const voxel_grid *grid, const viewpoint *view, block_cursor *cursor,
                    vint3 voxel, vmask wanted)
{
    const vint3 block = block_of(voxel);
    vmask pending = wanted & vnot(is_at(cursor->position, block.x, block.y, block.z));
    move_cursor(cursor, block, pending);

    while (vany(pending)) {
        const int lane = vfirst(pending);
        const int x = vint_lane(block.x, lane);
        const int y = vint_lane(block.y, lane);
        const int z = vint_lane(block.z, lane);
        const int index = block_table_find(&grid->table, view->anchor[0] + x, view->anchor[1] + y,
                                           view->anchor[2] + z);
        const vmask served = pending & is_at(block, vint_set(x), vint_set(y), vint_set(z));
        cursor->index = vselect_int(served, vint_set(index), cursor->index);
        pending = pending & vnot(served);
    }
}

/* The eight voxels around a point. */
typedef struct cell {
    vint corners[CELL_CORNERS]; /* indices into the voxel arrays */
    vfloat3 fraction;           /* of the way from corner 0 to corner 7 */
} cell;

/* `low` is the voxel of corner 0. */
VW_INLINE cell cell_at(const voxel_grid *grid, const viewpoint *view, block_cursor *cursor,
                       vint3 low, vfloat3 fraction, vmask wanted)
{
    seek(grid, view, cursor, low, wanted);

    /* As a corner's number: the axes along which the cell reaches into the next block. */
    const int last = BLOCK_SIDE - 1;
    const vint reaches = vkeep_int((low.x & last) == last, vint_set(1)) |
                         vkeep_int((low.y & last) == last, vint_set(2)) |
                         vkeep_int((low.z & last) == last, vint_set(4));
    cell around;
    VW_UNROLL
    for (int corner = 0; corner < CELL_CORNERS; corner++) {
        const vint block =
            corner == 0
                ? cursor->index
                : vgather_int(grid->neighbours, CELL_CORNERS * cursor->index + (reaches & corner));
        around.corners[corner] =
            BLOCK_VOXELS * block +
            index_in_block(low.x + (corner & 1), low.y + (corner >> 1 & 1), low.z + (corner >> 2));
    }
    around.fraction = fraction;
    return around;
}

VW_INLINE cell find_cell(const voxel_grid *grid, const viewpoint *view, block_cursor *cursor,
                         vfloat3 point, vmask wanted)
{
    point = vkeep3(wanted, point);
    const vint3 low = {vfloor(point.x), vfloor(point.y), vfloor(point.z)};
    const vfloat3 corner = vfloat3_make(vto_float(low.x), vto_float(low.y), vto_float(low.z));
    return cell_at(grid, view, cursor, low, vsubtract3(point, corner), wanted);
}

typedef struct field_sample {
    vmask seen; /* all eight corners */
    vfloat distance;
    vfloat3 gradient; /* for each voxel */
} field_sample;

/* The trilinear interpolant and its exact gradient. */
VW_INLINE field_sample sample_distance(const voxel_grid *grid, const cell *around)
{
    field_sample sample;
    sample.seen = vint_set(0) == 0;
    vfloat value[4]; /* along the four edges that run in x */
    vfloat slope_x[4];
    VW_UNROLL
    for (int edge = 0; edge < 4; edge++) {
        const vint from = vgather_int(grid->voxels, around->corners[2 * edge]);
        const vint to = vgather_int(grid->voxels, around->corners[2 * edge + 1]);
        sample.seen = sample.seen & (from != 0) & (to != 0);
        slope_x[edge] = voxel_distance(to) - voxel_distance(from);
        value[edge] = voxel_distance(from) + slope_x[edge] * around->fraction.x;
    }
    const vfloat y = around->fraction.y;
    const vfloat z = around->fraction.z;
    const vfloat lower = vlerp(value[0], value[1], y);
    const vfloat upper = vlerp(value[2], value[3], y);
    sample.distance = vlerp(lower, upper, z);
    sample.gradient.x =
        vlerp(vlerp(slope_x[0], slope_x[1], y), vlerp(slope_x[2], slope_x[3], y), z);
    sample.gradient.y = vlerp(value[1] - value[0], value[3] - value[2], z);
    sample.gradient.z = upper - lower;
    return sample;
}

/* Red, green and blue from 0 to 255, trilinear over the corners that have a colour. */
VW_INLINE vfloat3 sample_color(const voxel_grid *grid, const cell *around)
{
    const float grey[3] = {NO_COLOR_GREY, NO_COLOR_GREY, NO_COLOR_GREY};
    if (!grid->red_green)
        return vfloat3_set(grey);
    const vfloat3 f = around->fraction;
    vfloat3 sum = vfloat3_make(vfloat_set(0), vfloat_set(0), vfloat_set(0));
    vfloat total = vfloat_set(0);
    VW_UNROLL
    for (int corner = 0; corner < CELL_CORNERS; corner++) {
        const vint red_green = vgather_int(grid->red_green, around->corners[corner]);
        const vint blue_count = vgather_int(grid->blue_count, around->corners[corner]);
        const vfloat share = (corner & 1 ? f.x : 1.0f - f.x) * (corner & 2 ? f.y : 1.0f - f.y) *
                             (corner & 4 ? f.z : 1.0f - f.z);
        const vfloat weight = vkeep(low_half(blue_count) != 0, share);
        const vfloat3 color =
            vfloat3_make(vto_float(high_half(red_green)), vto_float(low_half(red_green)),
                         vto_float(high_half(blue_count)));
        sum = vadd3(sum, vscale3(color, weight));
        total += weight;
    }
    return vselect3(total > 0.0f, vscale3(sum, 1.0f / (total * (float)COLOR_ONE)),
                    vfloat3_set(grey));
}

#endif
