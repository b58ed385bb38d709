#include "fusion/raycast.h"

enum {
    BLOCKS_PER_TASK = 512,
    PACKET_WIDTH = 4,
    PACKET_HEIGHT = LANES / PACKET_WIDTH,
    /* A whole number of packets at every width. Rays differ in cost, so threads end together only
     * if each has many strips. */
    STRIP_ROWS = 4,
    STRIP_COLUMNS = 64,
};

static void bound_blocks(void *argument, int task)
{
    const raycast_pass *pass = argument;
    const int end = min_int(BLOCKS_PER_TASK * (task + 1), pass->view->blocks);
    for (int first = BLOCKS_PER_TASK * task; first < end; first += LANES)
        bound_rays(pass, first);
}

static void cast_strip(void *argument, int strip)
{
    const raycast_pass pass = *(raycast_pass *)argument; /* stores cannot alias a copy */
    const pinhole *camera = &pass.target.camera;
    const int across = groups_of(camera->width, STRIP_COLUMNS);
    const int left = strip % across * STRIP_COLUMNS;
    const int top = strip / across * STRIP_ROWS;
    const int right = min_int(left + STRIP_COLUMNS, camera->width);
    const int bottom = min_int(top + STRIP_ROWS, camera->height);
    for (int x = left; x < right; x += PACKET_WIDTH)
        for (int y = top; y < bottom; y += PACKET_HEIGHT)
            cast_rays(&pass, x, y);
}

void VW_SIMD_NAME(vw_cast_rays_cpu)(vw_pool *pool, const raycast_pass *pass)
{
    if (!is_usable(pass->view, &pass->grid))
        return;
    vw_pool_run(pool, groups_of(pass->view->blocks, BLOCKS_PER_TASK), bound_blocks, (void *)pass);
    const pinhole *camera = &pass->target.camera;
    const int strips =
        groups_of(camera->width, STRIP_COLUMNS) * groups_of(camera->height, STRIP_ROWS);
    vw_pool_run(pool, strips, cast_strip, (void *)pass);
}

static void shade_row(void *argument, int y)
{
    const shade_pass *pass = argument;
    for (int x = 0; x < pass->cast.target.camera.width; x += LANES)
        shade_pixels(pass, x, y);
}

void VW_SIMD_NAME(vw_shade_cpu)(vw_pool *pool, const shade_pass *pass)
{
    vw_pool_run(pool, pass->cast.target.camera.height, shade_row, (void *)pass);
}
