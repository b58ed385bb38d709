#define VW_STEPS_FILE "fusion/keyframe_steps.c"
#include "fusion/keyframe_steps.h"

VW_INLINE void keyframe_pixel(const store_pass *pass, int y, int x)
{
    const int from = y * pass->level.stride + x;
    const size_t to = (size_t)y * pass->level.camera.width + x;
    const float units = level_depth(&pass->level)[from] * pass->units_per_metre;
    pass->depth[to] = (uint16_t)(units + 0.5f);
    if (pass->registered)
        for (int channel = 0; channel < 3; channel++)
            pass->color[3 * to + channel] = (uint8_t)(pass->registered[from] >> 8 * channel);
}
VW_SPLIT_STEP(keyframe_pixel, store_pass)

VW_INLINE float *record_at(const target_pass *pass, int y, int x)
{
    return pass->records + 4 * ((size_t)y * pass->level.camera.width + x);
}

VW_INLINE void target_surfel(const target_pass *pass, int y, int x)
{
    const level_maps *level = &pass->level;
    const int pixel = y * level->stride + x;
    float *surfel = record_at(pass, y, x);
    for (int axis = 0; axis < 3; axis++)
        surfel[axis] = level->normals[axis * level->plane + pixel];
    surfel[3] = level->valid[pixel] ? level_depth(level)[pixel] : 0;
}
VW_SPLIT_STEP(target_surfel, target_pass)

VW_INLINE void target_texel(const target_pass *pass, int y, int x)
{
    const level_maps *level = &pass->level;
    const int pixel = y * level->stride + x;
    const float *centre = level->brightness + pixel;
    const float left = centre[-1];
    const float right = centre[1];
    const float above = centre[-level->stride];
    const float below = centre[level->stride];
    const bool known =
        level->valid[pixel] && *centre > 0 && left > 0 && right > 0 && above > 0 && below > 0;
    float *texel = record_at(pass, y, x);
    texel[0] = known ? *centre - MID_GREY : 0;
    texel[1] = known ? (right - left) / 2 : 0;
    texel[2] = known ? (below - above) / 2 : 0;
    texel[3] = known ? level_depth(level)[pixel] : 0;
}
VW_SPLIT_STEP(target_texel, target_pass)
