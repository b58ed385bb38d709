#include "fusion/integrate_math.h"

/* A thread for each block that the grid has room for. */
VW_KERNEL(SELECT_THREADS) integrate_select(VW_ARGUMENT integrate_pass pass)
{
    const int block = blockIdx.x * SELECT_THREADS + threadIdx.x;
    if (is_usable(pass.view, &pass.grid) && select_visible(&pass, block))
        pass.grid.visible[fetch_increment(&pass.view->visible_count)] = block;
}

/* Thread blocks take the visible blocks in turn. */
VW_KERNEL(INTEGRATE_THREADS) integrate_blocks(VW_ARGUMENT integrate_pass pass)
{
    const voxel_grid *grid = &pass.grid;
    const int visible_count = pass.view->visible_count;
    const int old_blocks = pass.view->old_blocks;

    for (int i = blockIdx.x; i < visible_count; i += gridDim.x) {
        const block_in_view block = view_block(&pass, grid->visible[i]);
        if (block.index >= old_blocks && threadIdx.x < CELL_CORNERS)
            link_block(grid, old_blocks, block.index, threadIdx.x);

        int signs = 0;
        VW_UNROLL
        for (int first = 0; first < BLOCK_VOXELS; first += INTEGRATE_THREADS) {
            const int voxel = first + threadIdx.x;
            const voxels_in_view seen = view_voxels(&pass, &block, voxel);
            signs |= integrate_voxels(&pass, &block, voxel, &seen, pass.maps.raw_depth[seen.pixel]);
        }
        const bool has_inside = __syncthreads_or(signs < 0);
        if (threadIdx.x == 0)
            grid->headers[block.index].has_inside = has_inside;
    }
}
