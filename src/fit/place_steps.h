/* Affine maps of points on a device. */
#ifndef VW_FIT_PLACE_STEPS_H
#define VW_FIT_PLACE_STEPS_H

#include "device/step.h"

typedef struct place_pass {
    void *points; /* [rows, dimension] */
    bool is_double;
    int dimension;
    double map[3][4]; /* the offset is always in the last column */
    /* For a grid's samples, numbered with x the fastest. */
    int64_t first;
    int shape[3];
} place_pass;

/* Writes the map of each sample from `first` on. */
VW_DECLARE_STEP(place_sample, place_pass);

/* Maps the points in place. */
VW_DECLARE_STEP(place_point, place_pass);

#endif
