#include "fusion/block_window.h"
#include "fusion/raycast.h"

enum {
    BLOCKS_PER_TASK = 512,
    PACKET_WIDTH = 4,
    PACKET_HEIGHT = LANES / PACKET_WIDTH,
    /* A whole number of packets at every width. Rays differ in cost, so threads end together only
     * if each has many strips. */
    STRIP_ROWS = 4,
    STRIP_COLUMNS = 64,
    STRIP_PACKETS = STRIP_ROWS * STRIP_COLUMNS / LANES,
};

typedef struct job {
    raycast_pass pass;
    block_window window;
} job;

static void survey_blocks(void *argument, int task)
{
    const job *work = argument;
    const raycast_pass *pass = &work->pass;
    const int end = min_int(BLOCKS_PER_TASK * (task + 1), pass->view->blocks);
    for (int first = BLOCKS_PER_TASK * task; first < end; first += LANES) {
        const block_lanes blocks = load_blocks(&pass->grid, pass->view, first);
        fill_window(&work->window, pass->view, &blocks);
        bound_rays(pass, blocks);
    }
}

/* Each step of a ray waits for a voxel that is seldom in the cache. So the packets take their steps
 * in turn, and the voxels of all are on their way at once. Returns how many packets march on. */
VW_INLINE int step_together(const job *work, rays **packets, int count)
{
    const raycast_pass *pass = &work->pass;
    for (int i = 0; i < count; i++)
        seek_in_window(&work->window, &packets[i]->cursor, next_voxels(packets[i]),
                       packets[i]->marching);
    vint samples[STRIP_PACKETS];
    for (int i = 0; i < count; i++) {
        samples[i] = locate_samples(pass, packets[i]);
        for (int lane = 0; lane < LANES; lane++)
            __builtin_prefetch(pass->grid.voxels + samples[i][lane]);
    }
    int kept = 0;
    for (int i = 0; i < count; i++) {
        rays *packet = packets[i];
        advance(pass, packet, vgather_int(pass->grid.voxels, samples[i]));
        if (!vany(packet->marching))
            refine(pass, packet);
        packets[kept] = packet;
        kept += vany(packet->marching);
    }
    return kept;
}

static void cast_strip(void *argument, int strip)
{
    const job work = *(job *)argument; /* stores cannot alias a copy */
    const pinhole *camera = &work.pass.target.camera;
    const int across = groups_of(camera->width, STRIP_COLUMNS);
    const int left = strip % across * STRIP_COLUMNS;
    const int top = strip / across * STRIP_ROWS;
    const int right = min_int(left + STRIP_COLUMNS, camera->width);
    const int bottom = min_int(top + STRIP_ROWS, camera->height);

    rays packets[STRIP_PACKETS];
    rays *marching[STRIP_PACKETS];
    int count = 0;
    for (int x = left; x < right; x += PACKET_WIDTH) {
        for (int y = top; y < bottom; y += PACKET_HEIGHT, count++) {
            packets[count] = start_rays(&work.pass, x, y);
            marching[count] = &packets[count];
        }
    }
    for (int active = count; active > 0;)
        active = step_together(&work, marching, active);
    for (int i = 0; i < count; i++)
        store_surfels(&work.pass, &packets[i]);
}

void VW_SIMD_NAME(vw_cast_rays_cpu)(vw_pool *pool, const raycast_pass *pass)
{
    if (!is_usable(pass->view, &pass->grid))
        return;
    job work = {*pass, place_window(&pass->grid, pass->view, pass->window)};
    vw_pool_run(pool, WINDOW_SIDE, clear_window_plane, pass->window);
    vw_pool_run(pool, groups_of(pass->view->blocks, BLOCKS_PER_TASK), survey_blocks, &work);
    const pinhole *camera = &pass->target.camera;
    const int strips =
        groups_of(camera->width, STRIP_COLUMNS) * groups_of(camera->height, STRIP_ROWS);
    vw_pool_run(pool, strips, cast_strip, &work);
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
