#include "fusion/shade_math.h"

/* A thread for each block that the grid has room for. */
VW_KERNEL(BOUND_THREADS) raycast_bound(VW_ARGUMENT raycast_pass pass)
{
    const int block = blockIdx.x * BOUND_THREADS + threadIdx.x;
    if (is_usable(pass.view, &pass.grid))
        bound_rays(&pass, load_blocks(&pass.grid, pass.view, block));
}

/* A thread for each ray. */
VW_KERNEL(RAY_GROUP_WIDTH *RAY_GROUP_HEIGHT) raycast_cast(VW_ARGUMENT raycast_pass pass)
{
    const int x = blockIdx.x * RAY_GROUP_WIDTH + threadIdx.x;
    const int y = blockIdx.y * RAY_GROUP_HEIGHT + threadIdx.y;
    const pinhole *camera = &pass.target.camera;
    if (x >= camera->width || y >= camera->height || !is_usable(pass.view, &pass.grid))
        return;
    rays ray = start_rays(&pass, x, y);
    for (;;) {
        while (ray.marching)
            advance(&pass, &ray, pass.grid.voxels[locate_samples(&pass, &ray)]);
        if (!ray.entered)
            break;
        refine(&pass, &ray);
    }
    store_surfels(&pass, &ray);
}

/* A thread for each pixel. */
VW_KERNEL(SHADE_THREADS) raycast_shade(VW_ARGUMENT shade_pass pass)
{
    const pinhole *camera = &pass.cast.target.camera;
    const int pixel = blockIdx.x * SHADE_THREADS + threadIdx.x;
    if (pixel < camera->width * camera->height)
        shade_pixels(&pass, pixel % camera->width, pixel / camera->width);
}
