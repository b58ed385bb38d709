#include "fusion/brightness_math.h"
#include "fusion/measure.h"
#include "fusion/measure_math.h"

enum {
    BAND_ROWS = 8
};

typedef enum step {
    PACK_COLOR,
    CONVERT,
    FILTER,
    HALVE,
    SURFACE,
    REGISTER_COLOR,
    SMOOTH_BRIGHTNESS,
    HALVE_BRIGHTNESS,
} step;

typedef struct job {
    measure_pass pass;
    step step;
    const pinhole *camera;
} job;

static void measure_band(void *argument, int band)
{
    const job *work = argument;
    const frame_maps maps = work->pass.maps; /* a copy, which stores to the maps cannot alias */
    const int level = work->pass.level;
    const int width = work->camera->width;
    const int end = min_int(BAND_ROWS * (band + 1), work->camera->height);

    for (int y = BAND_ROWS * band; y < end; y++) {
        switch (work->step) {
        case PACK_COLOR:
            for (int x = 0; x < width; x++)
                pack_color(&maps, x, y);
            break;
        case CONVERT:
            for (int x = 0; x < width; x += LANES)
                convert_depth(&maps, x, y);
            break;
        case FILTER:
            for (int x = 0; x < width; x += LANES)
                filter_depth(&maps, x, y);
            break;
        case HALVE:
            for (int x = 0; x < width; x += LANES)
                halve_depth(&maps, level, x, y);
            break;
        case SURFACE:
            for (int x = 0; x < width; x += LANES)
                measure_surface(&maps, level, x, y);
            break;
        case REGISTER_COLOR:
            for (int x = 0; x < width; x += LANES)
                register_color(&maps, x, y);
            break;
        case SMOOTH_BRIGHTNESS:
            for (int x = 0; x < width; x += LANES)
                smooth_brightness(&maps, x, y);
            break;
        case HALVE_BRIGHTNESS:
            for (int x = 0; x < width; x += LANES)
                halve_brightness(&maps, level, x, y);
            break;
        }
    }
}

static void run(vw_pool *pool, const frame_maps *maps, step which, int level)
{
    job work = {
        .pass = {*maps, level},
        .step = which,
        .camera = which == PACK_COLOR ? &maps->color_camera : &maps->levels[level].camera,
    };
    vw_pool_run(pool, groups_of(work.camera->height, BAND_ROWS), measure_band, &work);
}

void VW_SIMD_NAME(vw_measure_cpu)(vw_pool *pool, const frame_maps *maps)
{
    if (maps->format->has_color)
        run(pool, maps, PACK_COLOR, 0);
    run(pool, maps, CONVERT, 0);
    for (int level = 0; level < LEVELS; level++) {
        run(pool, maps, level == 0 ? FILTER : HALVE, level);
        run(pool, maps, SURFACE, level);
    }
    if (!maps->format->has_color || !maps->registered)
        return;
    run(pool, maps, REGISTER_COLOR, maps->detail);
    for (int level = maps->detail; level < LEVELS; level++)
        run(pool, maps, level == maps->detail ? SMOOTH_BRIGHTNESS : HALVE_BRIGHTNESS, level);
}
