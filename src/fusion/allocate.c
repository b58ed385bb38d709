#include "fusion/allocate.h"

#include "core/status.h"
#include "device/builtin.h"

/* The coarsest level whose pixels span under half a block, even at the greatest depth. */
static int choose_level(const voxel_grid *grid, const frame_maps *maps)
{
    int level = LEVELS - 1;
    while (level > 0 && pixel_span(&maps->levels[level].camera) * maps->max_depth >
                            SAMPLE_SPACING * grid->voxel_size)
        level--;
    return level;
}

vw_status vw_allocate_blocks(vw_context *context, const voxel_grid *grid, const frame_maps *maps,
                             viewpoint *view)
{
    const allocate_pass pass = {
        .grid = *grid,
        .view = view,
        .level = maps->levels[choose_level(grid, maps)],
        .reach = groups_of((int)lround(grid->truncation / grid->voxel_size), SAMPLE_SPACING),
    };
    if (!vw_on_gpu(context)) {
        VW_SIMD_PICK(vw_allocate_blocks_cpu, context->simd)(context->pool, &pass);
        return VW_OK;
    }
    const pinhole *camera = &pass.level.camera;
    const vw_builtin kernel = {
        .program = VW_ALLOCATE_KERNELS,
        .name = "allocate_blocks",
        .groups = {groups_of(camera->width * camera->height, ALLOCATE_THREADS), 2 * pass.reach + 1},
        .threads = {ALLOCATE_THREADS},
    };
    return vw_builtin_launch(context, &kernel, &pass);
}

vw_status vw_rebuild_table(vw_context *context, const voxel_grid *grid, int blocks)
{
    VW_TRY(vw_fill(context, grid->table.slots, 0, sizeof(block_slot) << grid->table.bits));
    if (!vw_on_gpu(context)) {
        for (int block = 1; block < blocks; block++)
            reinsert_block(grid, block);
        return VW_OK;
    }
    const rebuild_pass pass = {*grid, blocks};
    const vw_builtin kernel = {
        .program = VW_ALLOCATE_KERNELS,
        .name = "rebuild_table",
        .groups = {groups_of(blocks, ALLOCATE_THREADS)},
        .threads = {ALLOCATE_THREADS},
    };
    return vw_builtin_launch(context, &kernel, &pass);
}
