/* How far moved points are from a surface: from samples of it, which reach any distance, or by its
 * field, which is exact but reaches only as far as the truncation. Lengths are in a fit's unit
 * coordinates. */
#ifndef VW_BRIDGE_APPROACH_STEPS_H
#define VW_BRIDGE_APPROACH_STEPS_H

#include "device/step.h"

enum {
    COST_PARTS = 64
};

typedef struct surface_sample {
    float position[3], normal[3];
} surface_sample;

typedef struct sampling_pass {
    const float *positions, *normals; /* [vertices, 3], in metres */
    int vertices;
    int64_t stride;           /* from one sample's vertex to the next, round and round */
    double metres, corner[3]; /* of the unit coordinates */
    surface_sample *samples;
} sampling_pass;

/* A point at a distance d costs d^2 / (d^2 + reach^2), so those with no counterpart pull little. */
typedef struct approach_pass {
    const float *moved, *normals; /* [count, 3]; the second are zeros if they are unknown */
    int count;
    float reach;
    float *costs;    /* [count] */
    float *gradient; /* [count, 3], or null */
    float *sums;     /* [COST_PARTS] */

    const surface_sample *samples;
    int sample_count;
    float spacing;    /* between neighbours among them */
    int32_t *matches; /* [count]: each point's sample, or -1 */

    const float *distances, *slopes; /* of the field at the points, in metres */
    float metres;
} approach_pass;

VW_DECLARE_STEP(sample_surface, sampling_pass);
VW_DECLARE_STEP(match_point, approach_pass);
VW_DECLARE_STEP(approach_samples, approach_pass);
VW_DECLARE_STEP(approach_field, approach_pass);
VW_DECLARE_STEP(sum_costs, approach_pass);

#endif
