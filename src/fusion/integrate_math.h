/* Integrating a frame into the blocks that it sees. */
#ifndef VW_FUSION_INTEGRATE_MATH_H
#define VW_FUSION_INTEGRATE_MATH_H

#include "fusion/frame_maps.h"
#include "fusion/voxel_grid.h"

typedef struct integrate_pass {
    voxel_grid grid;
    viewpoint *view;
    frame_maps maps;
} integrate_pass;

enum {
    SELECT_THREADS = 128,
    INTEGRATE_THREADS = 128,
};

/* Those of LANES blocks that the frame may change. All in view are updated, not just those at the
 * readings, so that what has moved away is carved out. */
VW_INLINE vmask select_visible(const integrate_pass *pass, int first)
{
    const voxel_grid *grid = &pass->grid;
    const viewpoint *view = pass->view;
    const block_lanes blocks = load_blocks(grid, view, first);
    const vmask in_view = is_block_in_view(grid, view, &pass->maps.levels[0].camera,
                                           block_origin(view, blocks.position),
                                           pass->maps.max_depth + grid->truncation);
    /* A new block is listed in any case, because integration is also what links it. */
    return blocks.in_use & (in_view | (blocks.index >= view->old_blocks));
}

/* Joins a new block to its neighbours at one corner's offset, in both directions. */
VW_INLINE void link_block(const voxel_grid *grid, int old_blocks, int block, int corner)
{
    const block_header *at = &grid->headers[block];
    const int dx = corner & 1;
    const int dy = corner >> 1 & 1;
    const int dz = corner >> 2;
    const int ahead = block_table_find(&grid->table, at->x + dx, at->y + dy, at->z + dz);
    const int behind = block_table_find(&grid->table, at->x - dx, at->y - dy, at->z - dz);
    grid->neighbours[CELL_CORNERS * block + corner] = ahead;
    if (behind != 0 && behind < old_blocks) /* a new one finds us by itself */
        grid->neighbours[CELL_CORNERS * behind + corner] = block;
}

VW_INLINE vmask is_kept(const voxel_grid *grid, const block_header *block, vint3 local)
{
    const vint x = local.x + BLOCK_SIDE * block->x;
    const vint y = local.y + BLOCK_SIDE * block->y;
    const vint z = local.z + BLOCK_SIDE * block->z;
    return (x >= grid->lowest[0]) & (x <= grid->highest[0]) & (y >= grid->lowest[1]) &
           (y <= grid->highest[1]) & (z >= grid->lowest[2]) & (z <= grid->highest[2]);
}

/* What is the same for all the voxels of a block. */
typedef struct block_in_view {
    int index;
    block_header header;
    motion to_camera; /* from a voxel's position in the block */
    frame_format format;
} block_in_view;

/* The share of a reading that counts `weight` times, in a running average of `count` frames. */
VW_INLINE vfloat new_share(const voxel_grid *grid, vint count, int weight)
{
    return (float)weight / vmin(vto_float(count + weight), vfloat_set(grid->max_weight));
}

/* Besides evening out the field, the slant makes a grazing view count for less in where the average
 * crosses zero. */
VW_INLINE vfloat slant_at(const frame_maps *maps, projection at)
{
    const level_maps *level = &maps->levels[COARSEST];
    /* Halving drops a last odd row or column. */
    const vint x = vmin_int(at.x >> COARSEST, level->camera.width - 1);
    const vint y = vmin_int(at.y >> COARSEST, level->camera.height - 1);
    return vgather(maps->slant, y * level->stride + x);
}

VW_INLINE vint blend_channel(vint old, vint pixel, int channel, vfloat share)
{
    const vint seen = (pixel >> 8 * channel & 0xff) * COLOR_ONE;
    return vround(vlerp(vto_float(old), vto_float(seen), share));
}

VW_INLINE void integrate_color(const integrate_pass *pass, const frame_format *format, int voxel,
                               vfloat3 point, vmask wanted)
{
    const frame_maps *maps = &pass->maps;
    const voxel_grid *grid = &pass->grid;
    const projection at = project(&maps->color_camera, move_point(&maps->depth_to_color, point));
    const vint pixel = vgather_int(maps->color, at.y * maps->color_camera.width + at.x);
    const vmask update = wanted & at.in_view & (pixel != format->missing_color);

    const vint red_green = vload_int(grid->red_green + voxel);
    const vint blue_count = vload_int(grid->blue_count + voxel);
    const vint count = low_half(blue_count);
    const vfloat share = new_share(grid, count, format->weight);
    const vint red = blend_channel(high_half(red_green), pixel, 0, share);
    const vint green = blend_channel(low_half(red_green), pixel, 1, share);
    const vint blue = blend_channel(high_half(blue_count), pixel, 2, share);
    vstore_int(grid->red_green + voxel, vselect_int(update, join_halves(red, green), red_green));
    vstore_int(grid->blue_count + voxel,
               vselect_int(update, join_halves(blue, vmin_int(count + format->weight, MAX_COUNT)),
                           blue_count));
}

VW_INLINE block_in_view view_block(const integrate_pass *pass, int index)
{
    const viewpoint *view = pass->view;
    block_in_view block;
    block.index = index;
    block.header = pass->grid.headers[index];
    block.format = *pass->maps.format;
    block.to_camera = view->to_camera;
    const int position[3] = {block.header.x, block.header.y, block.header.z};
    for (int axis = 0; axis < 3; axis++) {
        const float origin = (float)((position[axis] - view->anchor[axis]) * BLOCK_SIDE);
        for (int row = 0; row < 3; row++)
            block.to_camera.offset[row] += block.to_camera.linear[row][axis] * origin;
    }
    return block;
}

/* The positions in their block of LANES voxels from `first` onwards. */
VW_INLINE vint3 local_voxels(int first)
{
    const vint in_block = vint_count_from(first);
    const vint3 local = {in_block & (BLOCK_SIDE - 1), in_block >> BLOCK_SHIFT & (BLOCK_SIDE - 1),
                         in_block >> 2 * BLOCK_SHIFT};
    return local;
}

/* Where those voxels are for the camera. */
typedef struct voxels_in_view {
    vfloat3 point;
    projection at;
    vint pixel; /* in the map of depths */
} voxels_in_view;

VW_INLINE voxels_in_view view_voxels(const integrate_pass *pass, const block_in_view *block,
                                     int first)
{
    const level_maps *level = &pass->maps.levels[0];
    const vint3 local = local_voxels(first);
    voxels_in_view seen;
    seen.point = move_point(&block->to_camera, vfloat3_make(vto_float(local.x), vto_float(local.y),
                                                            vto_float(local.z)));
    seen.at = project(&level->camera, seen.point);
    seen.pixel = seen.at.y * level->stride + seen.at.x;
    return seen;
}

/* Updates them with the depth at their pixels, and returns them. */
VW_INLINE vint integrate_voxels(const integrate_pass *pass, const block_in_view *block, int first,
                                const voxels_in_view *seen, vfloat depth)
{
    const voxel_grid *grid = &pass->grid;
    const int voxel = BLOCK_VOXELS * block->index + first;
    const vint old = vload_int(grid->voxels + voxel);
    const vfloat distance = (depth - seen->point.z) * (1.0f / grid->truncation);

    vmask update = seen->at.in_view & (depth > 0.0f) & (distance > -1.0f);
    if (grid->bounded)
        update = update & is_kept(grid, &block->header, local_voxels(first));
    if (LANES > 1 && !vany(update)) /* a GPU's threads would only diverge */
        return old;

    const int weight = block->format.weight;
    const vint count = low_half(old);
    const vfloat reading =
        vclamp(distance * slant_at(&pass->maps, seen->at), -1, 1) * (float)FULL_DISTANCE;
    const vint mean = vround(vlerp(voxel_distance(old), reading, new_share(grid, count, weight)));
    const vint updated =
        vselect_int(update, join_halves(mean, vmin_int(count + weight, MAX_COUNT)), old);
    vstore_int(grid->voxels + voxel, updated);

    /* A voxel far in front of the surface would take the colour of what lies behind it. */
    const vmask near_surface = update & (distance < 1.0f);
    if (block->format.has_color && vany(near_surface))
        integrate_color(pass, &block->format, voxel, seen->point, near_surface);
    return updated;
}

#endif
