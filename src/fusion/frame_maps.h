/* The maps measured from one frame, for host and device. */
#ifndef VW_FUSION_FRAME_MAPS_H
#define VW_FUSION_FRAME_MAPS_H

#include "fusion/camera_math.h"

enum {
    LEVELS = 3,
    COARSEST = LEVELS - 1,
    /* Zeros around each plane, so that stencils and whole SIMD registers need no bounds check. */
    MAP_BORDER = 2,
    ROW_ALIGNMENT = 16,
};

/* One level of the pyramid. Pixel (x, y) of channel c is at [c * plane + y * stride + x]. */
typedef struct level_maps {
    pinhole camera;
    int stride, plane;
    float *vertices; /* three channels; the third is the filtered depth */
    float *normals;  /* three channels */
    uint8_t *valid;
    float *brightness; /* smoothed, up to 255; zero where unknown. Only from the detail level on. */
} level_maps;

enum {
    ALL_COLORS_COUNT = -1
};

/* What may change from one frame to the next. It lives in device memory. */
typedef struct frame_format {
    int depth_is_float;
    int has_color;
    int missing_color; /* a pixel that stands for none, or ALL_COLORS_COUNT */
    int weight;        /* the number of frames that this one counts as; at most max_weight */
} frame_format;

typedef struct frame_maps {
    const frame_format *format;
    const void *input_depth;    /* dense; uint16 or float */
    const uint8_t *input_color; /* dense RGB */
    float metres_per_unit, min_depth, max_depth;

    float *raw_depth; /* metres, zero where missing; laid out like level 0 */
    level_maps levels[LEVELS];
    /* Metres from the surface for each metre of depth in front of it; laid out like the coarsest
     * level, whose normals are the least noisy. */
    float *slant;

    pinhole color_camera;
    motion depth_to_color;
    int32_t *color; /* dense; red in the lowest byte */

    int detail; /* the level at which colour is tracked and keyframes are kept */
    /* Laid out like that level, or null if colour is not tracked: the colour at each depth pixel,
     * which is black only where it is unknown, and its brightness before smoothing. */
    int32_t *registered;
    float *raw_brightness;
} frame_maps;

VW_INLINE float *level_depth(const level_maps *level)
{
    return level->vertices + 2 * level->plane;
}

VW_INLINE vfloat3 load_channels(const level_maps *level, const float *first)
{
    return vfloat3_make(vload(first), vload(first + level->plane), vload(first + 2 * level->plane));
}

/* The standard deviation of a reading, metres. Triangulating sensors have a constant error in
 * disparity, so it grows with the square of the depth; the figures are a Kinect's. */
VW_INLINE vfloat depth_noise(vfloat depth)
{
    return 0.001f + 0.0013f * depth * depth;
}

#endif
