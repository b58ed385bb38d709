/* How unlike two pictures are at one resolution, when one is laid on the other. */
#ifndef VW_FIT_MEASURE_H
#define VW_FIT_MEASURE_H

#include "device/buffers.h"
#include "fit/flows.h"
#include "fit/measure_steps.h"
#include "fit/pyramid.h"

typedef struct vw_picture_pair {
    vw_job *job;
    vw_pyramid *fixed, *moving;
    vw_affine affine; /* the best so far, between their unit coordinates */
    int polarity;     /* of gradients; see measure_pass */
} vw_picture_pair;

/* How much the affine map enlarges. */
double vw_pair_scale(const vw_picture_pair *pair);

typedef struct vw_comparison {
    vw_buffers buffers;
    const float *points; /* [pass.points, n] on the device, scattered evenly in the fixed picture */
    measure_pass pass;
    double fixed_power; /* for gradients: its mean at the points */
} vw_comparison;

#define VW_COMPARISON(name) __attribute__((cleanup(vw_comparison_release))) vw_comparison name = {0}

void vw_comparison_release(vw_comparison *comparison);

typedef struct vw_comparison_plan {
    double resolution; /* samples in a unit of the fixed picture */
    int most_points;
    bool overlap_only; /* leave out the points that the affine map takes off the moving picture */
    double edge;       /* the multiple of their mean length from which gradients count in full */
} vw_comparison_plan;

vw_status vw_comparison_start(const vw_picture_pair *pair, const vw_comparison_plan *plan,
                              vw_comparison *comparison);

/* Gradients are turned as `start` would, so that a map gains nothing by changing their lengths. */
overlay_map vw_overlay_map(const vw_affine *map, const vw_affine *start);

/* The energies of `count` maps, and unless `gradients` is null theirs: [count, n, n + 1]. */
vw_status vw_compare_maps(const vw_comparison *comparison, int count, overlay_map *maps,
                          double *energies, double *gradients);

/* The energy of one map, after the points have moved. */
vw_status vw_compare_moved(const vw_comparison *comparison, overlay_map map,
                           const vw_motion *motion, double *energy);

/* By how much another fit must lower an energy to be clearly the better. */
double vw_clear_margin(const vw_job *job, double energy);

/* Of an energy of gradients: from 0 to about 1. */
double vw_correlation_of(double energy);

#endif
