/* The features of a surface's vertices, whose means are those of its voxels. */
#ifndef VW_BRIDGE_DESCRIBE_STEPS_H
#define VW_BRIDGE_DESCRIBE_STEPS_H

#include "device/step.h"

/* In the order of bridge.h's channels. */
typedef struct vertex_features {
    float distance, weight, normal[3], color[3];
} vertex_features;

typedef struct describe_pass {
    const float *positions, *normals; /* [vertices, 3] */
    const uint8_t *colors;            /* likewise, or null */
    const float *weights;             /* [vertices] */
    double voxel_size;
    vertex_features *features;
} describe_pass;

VW_DECLARE_STEP(describe_vertex, describe_pass);

#endif
