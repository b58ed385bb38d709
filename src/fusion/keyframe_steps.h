/* The loops over pixels that store a keyframe, and that make a frame the target of alignments. */
#ifndef VW_FUSION_KEYFRAME_STEPS_H
#define VW_FUSION_KEYFRAME_STEPS_H

#include "device/step.h"
#include "fusion/track_math.h"

/* A keyframe's depth runs up to this at the greatest depth. */
#define KEYFRAME_DEPTH_UNITS 65000.0f

typedef struct store_pass {
    level_maps level;
    const int32_t *registered; /* null for no colour */
    float units_per_metre;
    uint16_t *depth; /* [height][width] */
    uint8_t *color;  /* [height][width][3] */
} store_pass;

typedef struct target_pass {
    level_maps level;
    float *records; /* [height][width][4] */
} target_pass;

/* A row and a part are a pixel's y and x. */
VW_DECLARE_SPLIT_STEP(keyframe_pixel, store_pass);
VW_DECLARE_SPLIT_STEP(target_surfel, target_pass);
VW_DECLARE_SPLIT_STEP(target_texel, target_pass);

#endif
