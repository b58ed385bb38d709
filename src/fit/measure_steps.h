/* Comparing two pictures at some points, for a batch of ways to lay one on the other. */
#ifndef VW_FIT_MEASURE_STEPS_H
#define VW_FIT_MEASURE_STEPS_H

#include "device/step.h"
#include "fit/lattice_math.h"

/* The values of vw_fit_measure. */
enum {
    MEASURE_GRADIENTS = 1,
    MEASURE_MUTUAL,
    MEASURE_SQUARED,
};

enum {
    RUN_POINTS = 16, /* that one row sums */
    /* Threads that count into one histogram slow each other, so there is one for this many runs. */
    HISTOGRAM_RUNS = 1024,
    COUNT_UNIT = 1 << 20, /* one point, in a histogram */
};

typedef struct overlay_map {
    float linear[LATTICE_AXES][LATTICE_AXES], offset[LATTICE_AXES]; /* into the moving picture */
    float turn[LATTICE_AXES][LATTICE_AXES]; /* of its gradients, into the fixed one's axes */
    float power_weight; /* gradients are those of the cost plus this times the power */
} overlay_map;

/* What a run sums. The slopes are the gradient by the map, as [n, n + 1]. */
enum {
    SUM_COST,
    SUM_POWER,
    SUM_SLOPES,
    MOST_SUMS = SUM_SLOPES + LATTICE_AXES * (LATTICE_AXES + 1),
};

/* Minus the cost of a picture's gradient against itself, from its squared length; and the slope of
 * that. */
VW_INLINE float power_of_gradient(float squared, int n, int polarity, float *slope)
{
    const float fading = 1 / (squared + 1);
    const float strength = squared * fading;
    const float factor = polarity ? 1 : (1 - 1 / (float)n) * strength;
    *slope = (polarity ? 1 : 2) * factor * fading * fading;
    return factor * strength;
}

typedef struct measure_pass {
    int measure;
    /* For gradients: 1 if they should point the same way, -1 if opposite ways, or 0 for either. */
    int polarity;
    int points, runs;   /* of an item */
    const float *from;  /* [points, n], which all the items share */
    const float *fixed; /* [points, channels]: that picture at the points */
    sample_lattice moving;
    const overlay_map *maps; /* [items] */

    /* For mutual information; the fixed picture's bin comes first. */
    int bins, histograms;
    uint64_t *counts; /* [items, histograms, bins, bins], zeros at first */
    float *surprises; /* [items, bins, bins]: minus the pointwise information */

    float *sums; /* [items, runs, sum_count], with or without the slopes */
    int sum_count;
    float *gradient; /* [points, n], of the cost by the points of a lone item; or null */
} measure_pass;

/* A row is a run of an item's points. */
VW_DECLARE_STEP(count_run, measure_pass);
VW_DECLARE_STEP(measure_run, measure_pass);

/* A row is an item, and a part one of the moving picture's bins. */
VW_DECLARE_SPLIT_STEP(total_histograms, measure_pass);
VW_DECLARE_SPLIT_STEP(find_surprises, measure_pass);

#endif
