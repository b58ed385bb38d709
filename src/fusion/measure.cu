/* A thread for each pixel. */
#include "fusion/brightness_math.h"
#include "fusion/measure_math.h"

#define PIXEL_KERNEL VW_KERNEL(PIXEL_GROUP_WIDTH *PIXEL_GROUP_HEIGHT)

/* False for a thread beyond the image. */
VW_INLINE bool find_pixel(const pinhole *camera, int *x, int *y)
{
    *x = blockIdx.x * PIXEL_GROUP_WIDTH + threadIdx.x;
    *y = blockIdx.y * PIXEL_GROUP_HEIGHT + threadIdx.y;
    return *x < camera->width && *y < camera->height;
}

PIXEL_KERNEL measure_color(VW_ARGUMENT measure_pass pass)
{
    int x, y;
    if (find_pixel(&pass.maps.color_camera, &x, &y) && pass.maps.format->has_color)
        pack_color(&pass.maps, x, y);
}

PIXEL_KERNEL measure_convert(VW_ARGUMENT measure_pass pass)
{
    int x, y;
    if (find_pixel(&pass.maps.levels[0].camera, &x, &y))
        convert_depth(&pass.maps, x, y);
}

PIXEL_KERNEL measure_filter(VW_ARGUMENT measure_pass pass)
{
    int x, y;
    if (find_pixel(&pass.maps.levels[0].camera, &x, &y))
        filter_depth(&pass.maps, x, y);
}

PIXEL_KERNEL measure_halve(VW_ARGUMENT measure_pass pass)
{
    int x, y;
    if (find_pixel(&pass.maps.levels[pass.level].camera, &x, &y))
        halve_depth(&pass.maps, pass.level, x, y);
}

/* All levels in one launch: the grid's z is the level. */
PIXEL_KERNEL measure_surfaces(VW_ARGUMENT measure_pass pass)
{
    const int level = blockIdx.z;
    int x, y;
    if (find_pixel(&pass.maps.levels[level].camera, &x, &y))
        measure_surface(&pass.maps, level, x, y);
}

PIXEL_KERNEL brightness_register(VW_ARGUMENT measure_pass pass)
{
    int x, y;
    if (find_pixel(&pass.maps.levels[pass.level].camera, &x, &y) && pass.maps.format->has_color)
        register_color(&pass.maps, x, y);
}

PIXEL_KERNEL brightness_smooth(VW_ARGUMENT measure_pass pass)
{
    int x, y;
    if (find_pixel(&pass.maps.levels[pass.level].camera, &x, &y) && pass.maps.format->has_color)
        smooth_brightness(&pass.maps, x, y);
}

PIXEL_KERNEL brightness_halve(VW_ARGUMENT measure_pass pass)
{
    int x, y;
    if (find_pixel(&pass.maps.levels[pass.level].camera, &x, &y) && pass.maps.format->has_color)
        halve_brightness(&pass.maps, pass.level, x, y);
}
