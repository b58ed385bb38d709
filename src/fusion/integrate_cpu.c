#include "fusion/integrate.h"

enum {
    SELECTED_PER_TASK = 1024,
    UPDATED_PER_TASK = 16,
};

/* A task takes its place in the list once, or threads would queue for the count. */
static void select_blocks(void *argument, int task)
{
    const integrate_pass *pass = argument;
    const int end = min_int(SELECTED_PER_TASK * (task + 1), pass->view->blocks);
    int32_t selected[SELECTED_PER_TASK];
    int count = 0;
    for (int first = SELECTED_PER_TASK * task; first < end; first += LANES)
        for (unsigned left = vmask_bits(select_visible(pass, first)); left; left &= left - 1)
            selected[count++] = first + lowest_bit(left);
    memcpy(pass->grid.visible + fetch_add(&pass->view->visible_count, count), selected,
           count * sizeof *selected);
}

/* Projecting, reading the depth and updating each wait for the one before. As three loops over the
 * block, many voxels wait at once. Returns whether any voxel is inside. */
VW_INLINE bool update_voxels(const integrate_pass *pass, const block_in_view *block)
{
    voxels_in_view seen[BLOCK_VOXELS / LANES];
    float depths[BLOCK_VOXELS];
    for (int first = 0; first < BLOCK_VOXELS; first += LANES) {
        __builtin_prefetch(pass->grid.voxels + BLOCK_VOXELS * block->index + first, 1);
        seen[first / LANES] = view_voxels(pass, block, first);
    }
    for (int first = 0; first < BLOCK_VOXELS; first += LANES)
        vstore(depths + first, vgather(pass->maps.raw_depth, seen[first / LANES].pixel));
    vint signs = vint_set(0);
    for (int first = 0; first < BLOCK_VOXELS; first += LANES)
        signs |= integrate_voxels(pass, block, first, &seen[first / LANES], vload(depths + first));
    return vany(signs < 0);
}

static void update_blocks(void *argument, int task)
{
    const integrate_pass pass = *(integrate_pass *)argument; /* stores cannot alias a copy */
    const voxel_grid *grid = &pass.grid;
    const int end = min_int(UPDATED_PER_TASK * (task + 1), pass.view->visible_count);
    for (int i = UPDATED_PER_TASK * task; i < end; i++) {
        const block_in_view block = view_block(&pass, grid->visible[i]);
        if (block.index >= pass.view->old_blocks)
            for (int corner = 0; corner < CELL_CORNERS; corner++)
                link_block(grid, pass.view->old_blocks, block.index, corner);

        /* Headers share cache lines, which a needless store would take from other threads. */
        const bool has_inside = update_voxels(&pass, &block);
        if (has_inside != block.header.has_inside)
            grid->headers[block.index].has_inside = has_inside;
    }
}

void VW_SIMD_NAME(vw_integrate_cpu)(vw_pool *pool, const integrate_pass *pass)
{
    const viewpoint *view = pass->view;
    if (!is_usable(view, &pass->grid))
        return;
    vw_pool_run(pool, groups_of(view->blocks, SELECTED_PER_TASK), select_blocks, (void *)pass);
    vw_pool_run(pool, groups_of(view->visible_count, UPDATED_PER_TASK), update_blocks,
                (void *)pass);
}
