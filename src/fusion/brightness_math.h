/* A frame's colour as the tracker needs it: on the depth camera's pixels, as a pyramid of smooth
 * brightness. Each function does LANES pixels of row y from column x, as in measure_math.h. */
#ifndef VW_FUSION_BRIGHTNESS_MATH_H
#define VW_FUSION_BRIGHTNESS_MATH_H

#include "fusion/frame_maps.h"

/* Averages four samples, which is a box filter where the colour image is twice as fine. Pure black
 * counts as unknown, since that is how cameras pad an image that they have registered. */
VW_INLINE void register_color(const frame_maps *maps, int x, int y)
{
    const level_maps *level = &maps->levels[maps->detail];
    const pinhole *lens = &maps->color_camera;
    const int pixel = y * level->stride + x;
    const vint column = vint_count_from(x);
    const vfloat measured = vload(level_depth(level) + pixel);
    const vfloat depth = vselect(measured > 0.0f, measured, vfloat_set(maps->max_depth));
    const vfloat3 point =
        move_point(&maps->depth_to_color, back_project(&level->camera, column, vint_set(y), depth));

    /* Half way from the pixel's centre to its edge, in the colour image's pixels. */
    const float across = 0.25f * lens->fx * level->camera.inverse_fx;
    const float down = 0.25f * lens->fy * level->camera.inverse_fy;
    vmask known = column < level->camera.width;
    vint red_blue = vint_set(0); /* the sums, each with room above it */
    vint green = vint_set(0);
    VW_UNROLL
    for (int i = 0; i < 4; i++) {
        const projection at = project_nudged(lens, point, vfloat_set(i % 2 ? across : -across),
                                             vfloat_set(i / 2 ? down : -down));
        const vint sample = vgather_int(maps->color, at.y * lens->width + at.x);
        known = known & at.in_view & (sample != 0);
        red_blue += sample & 0xff00ff;
        green += sample & 0x00ff00;
    }
    const vint mean =
        ((red_blue + 0x020002) >> 2 & 0xff00ff) | ((green + 0x000200) >> 2 & 0x00ff00);
    const vfloat luma = 0.299f * vto_float(mean & 0xff) + 0.587f * vto_float(mean >> 8 & 0xff) +
                        0.114f * vto_float(mean >> 16);
    vstore_int(maps->registered + pixel, vkeep_int(known, mean));
    vstore(maps->raw_brightness + pixel, vkeep(known, luma));
}

/* A 3x3 binomial filter, after which brightness is close to linear across a pixel. */
VW_INLINE void smooth_brightness(const frame_maps *maps, int x, int y)
{
    const level_maps *level = &maps->levels[maps->detail];
    const int pixel = y * level->stride + x;
    vfloat sum = vfloat_set(0);
    vfloat darkest = vfloat_set(1);
    VW_UNROLL
    for (int dy = -1; dy <= 1; dy++) {
        VW_UNROLL
        for (int dx = -1; dx <= 1; dx++) {
            const vfloat value = vload(maps->raw_brightness + pixel + dy * level->stride + dx);
            sum += value * ((dx ? 0.25f : 0.5f) * (dy ? 0.25f : 0.5f));
            darkest = vmin(value, darkest);
        }
    }
    vstore(level->brightness + pixel, vkeep(darkest > 0.0f, sum));
}

/* Averages the four finer pixels. */
VW_INLINE void halve_brightness(const frame_maps *maps, int level_index, int x, int y)
{
    const level_maps *level = &maps->levels[level_index];
    const level_maps *finer = level - 1;
    const vint column = vint_count_from(x);
    vmask known = column < level->camera.width;
    const vint first = vkeep_int(known, 2 * column) + 2 * y * finer->stride;
    vfloat sum = vfloat_set(0);
    VW_UNROLL
    for (int i = 0; i < 4; i++) {
        const vfloat value = vgather(finer->brightness, first + (i / 2 * finer->stride + i % 2));
        known = known & (value > 0.0f);
        sum += value;
    }
    vstore(level->brightness + y * level->stride + x, vkeep(known, 0.25f * sum));
}

#endif
