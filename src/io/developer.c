#include "io/developer.h"

#include "core/elements.h"
#include "core/path.h"

#include <stdlib.h>

enum {
    NO_DISPARITY = 2047,       /* the greatest of 11 bits */
    FURTHEST_DISPARITY = 1052, /* at 10 m */
};

static uint16_t swapped_if(bool is_swapped, uint16_t reading)
{
    return is_swapped ? __builtin_bswap16(reading) : reading;
}

static int64_t roughness(const uint16_t *readings, int64_t count, bool is_swapped)
{
    int64_t sum = 0;
    for (int64_t i = 1; i < count; i++)
        if (readings[i] && readings[i - 1])
            sum +=
                abs(swapped_if(is_swapped, readings[i]) - swapped_if(is_swapped, readings[i - 1]));
    return sum;
}

/* A Kinect has no reading in the image's last columns, so a frame always has a share of those. */
static bool looks_like_disparity(const uint16_t *readings, int64_t count, bool is_swapped)
{
    int64_t missing = 0;
    for (int64_t i = 0; i < count; i++) {
        const int reading = swapped_if(is_swapped, readings[i]);
        const int beyond_range = 1100;
        if (reading == 0 || (reading > beyond_range && reading != NO_DISPARITY))
            return false;
        missing += reading == NO_DISPARITY;
    }
    return missing > count / 100;
}

void vw_developer_examine(vw_developer *developer, const vw_image *depth, const char *path)
{
    if (depth->pixels.dtype != VW_UINT16)
        return;
    const uint16_t *readings = depth->pixels.data;
    const int64_t count = vw_tensor_elements(&depth->pixels);
    /* PGM is big-endian, but programs that dump their memory into one do not know. */
    developer->swaps_bytes = vw_path_ends_in(path, ".pgm") && 4 * roughness(readings, count, true) <
                                                                  roughness(readings, count, false);
    if (developer->swaps_bytes)
        vw_log(VW_LOG_NOTICE,
               "%s is far smoother with its bytes swapped; assuming little-endian PGM", path);
    if (!developer->has_disparity &&
        looks_like_disparity(readings, count, developer->swaps_bytes)) {
        developer->has_disparity = true;
        vw_log(VW_LOG_NOTICE,
               "%s has 11 bits, and 2047 for no reading; assuming a Kinect's raw disparity", path);
    }
}

vw_status vw_developer_prepare(vw_developer *developer, const vw_source_info *info)
{
    vw_lens lens = {.camera = info->depth_camera};
    memcpy(lens.distortion, info->depth_distortion, sizeof lens.distortion);
    VW_TRY(vw_lens_map(&lens, &developer->depth_map));
    lens.camera = info->color_camera;
    memcpy(lens.distortion, info->color_distortion, sizeof lens.distortion);
    return vw_lens_map(&lens, &developer->color_map);
}

void vw_developer_release(vw_developer *developer)
{
    free(developer->depth_map);
    free(developer->color_map);
}

/* The fit that is in common use for a Kinect v1: one over the depth is linear in the disparity. */
static uint16_t millimetres_at(uint16_t disparity)
{
    if (disparity == 0 || disparity > FURTHEST_DISPARITY)
        return 0;
    return (uint16_t)(1000 / (3.3309495161f - 0.0030711016f * (float)disparity) + 0.5f);
}

typedef void undistort_fn(const vw_lens_point *map, const vw_tensor *from, const vw_tensor *to);

static vw_status undistort(undistort_fn *function, const vw_lens_point *map, vw_image *image,
                           vw_image *spare)
{
    if (!map)
        return VW_OK;
    const vw_image distorted = *image;
    const vw_tensor *from = &distorted.pixels;
    VW_TRY(vw_image_reserve_as(spare, from->dtype, (int)from->shape[1], (int)from->shape[0],
                               from->rank == 2 ? 1 : 3));
    function(map, from, &spare->pixels);
    *image = *spare;
    *spare = distorted;
    return VW_OK;
}

vw_status vw_develop_depth(const vw_developer *developer, vw_image *depth, vw_image *spare)
{
    const size_t count = (size_t)vw_tensor_elements(&depth->pixels);
    uint16_t *readings = depth->pixels.data;
    if (developer->has_disparity && depth->pixels.dtype != VW_UINT16)
        return VW_FAIL(VW_ERROR_FORMAT, "a Kinect's raw disparity must be stored as uint16");
    if (developer->swaps_bytes)
        vw_swap_bytes(readings, count, vw_dtype_size(depth->pixels.dtype));
    for (size_t i = 0; i < count && developer->has_disparity; i++)
        readings[i] = millimetres_at(readings[i]);
    return undistort(vw_undistort_depth, developer->depth_map, depth, spare);
}

vw_status vw_develop_color(const vw_developer *developer, vw_image *color, vw_image *spare)
{
    return undistort(vw_undistort_color, developer->color_map, color, spare);
}
