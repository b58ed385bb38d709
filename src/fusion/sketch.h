/* A frame in a few thousand numbers on the host, to find the keyframes that look like it. */
#ifndef VW_FUSION_SKETCH_H
#define VW_FUSION_SKETCH_H

#include "fusion/camera_math.h"

/* One level of a frame on the host. Both planes are zero where unknown. */
typedef struct vw_planes {
    pinhole camera;
    int stride;
    const float *depth;
    const float *brightness; /* null for no colour */
} vw_planes;

enum {
    SKETCH_WIDTH = 32,
    SKETCH_HEIGHT = 24,
    SKETCH_CELLS = SKETCH_WIDTH * SKETCH_HEIGHT,
    FERNS = 512,
};

typedef struct vw_sketch {
    float nearness[SKETCH_CELLS]; /* one over the depth; like the next, zero where unknown */
    float brightness[SKETCH_CELLS];
    uint8_t ferns[FERNS];
    float depth;         /* metres; the harmonic mean */
    float cell_angle[2]; /* radians across and down a cell, signed as the focal lengths */
    bool has_color;
} vw_sketch;

void vw_sketch_draw(const vw_planes *frame, vw_sketch *sketch);

/* The share of ferns that differ: 0 for the same view, and about 0.8 for unrelated ones. */
float vw_sketch_distance(const vw_sketch *a, const vw_sketch *b);

/* The pan and tilt, as a motion from one camera to the other, at which the two look most alike. */
vw_pose vw_sketch_turn(const vw_sketch *from, const vw_sketch *to);

#endif
