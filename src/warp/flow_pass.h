/* What the solvers are given: one warp of a chain, with all that goes in and out. A view that is
 * not wanted has null data, and strides are in elements. */
#ifndef VW_WARP_FLOW_PASS_H
#define VW_WARP_FLOW_PASS_H

#include "warp/table_steps.h"

enum {
    MAX_WARP_AXES = 8,
    FLOW_THREADS = 128,
    /* How far the adjoint may grow between the ends of a path, beyond its size at both. */
    GROWTH_BITS = 12,
};

/* The values of vw_solver. */
enum {
    SOLVER_EXACT,
    SOLVER_MIDPOINT,
    SOLVER_LIBCPAB,
};

typedef enum flow_job {
    JOB_PROBE,         /* cells, velocities, and the latter's gradients to points */
    JOB_MOVE,          /* points, trajectories and resampling */
    JOB_DIFFERENTIATE, /* Jacobians, and gradients to points and data */
    JOB_ACCUMULATE,    /* then the gradients to the matrices */
    JOB_COUNT,
} flow_job;

/* [items, points, axes], and perhaps one axis more: frames, or a Jacobian's columns. */
typedef struct point_view {
    void *data;
    int64_t item_stride, point_stride, axis_stride, other_stride;
    int first_axis; /* it has none of those before this */
} point_view;

/* [items, channels, axes...], with samples from side to side of the domain. */
typedef struct image_view {
    char *data;
    int64_t item_stride, channel_stride;
    int64_t strides[MAX_WARP_AXES];
    int shape[MAX_WARP_AXES];
} image_view;

/* A double until vw_flow_run() narrows it for a pass in floats, which saves each point that. */
typedef union pass_real {
    double wide;
    float narrow;
} pass_real;

typedef struct domain {
    int dimension;
    pass_real lower[MAX_WARP_AXES];
    pass_real box_size[MAX_WARP_AXES], boxes_per_unit[MAX_WARP_AXES];
    pass_real last_box[MAX_WARP_AXES];
    pass_real span[MAX_WARP_AXES]; /* boxes from the origin, at most: the scale of rounding */
    bool holds;                    /* outside, the field is that of the nearest point */
    bool confines;                 /* no path leaves it */
} domain;

/* Points on a grid, numbered with the axes of `order` from the fastest to the slowest. */
typedef struct lattice {
    int order[MAX_WARP_AXES];
    int counts[MAX_WARP_AXES]; /* in that order */
    pass_real lower[MAX_WARP_AXES], spacing[MAX_WARP_AXES];
} lattice;

typedef struct resampling {
    image_view data;
    image_view output; /* or its gradient. For given points it has one axis. */
    int channels;      /* zero in a pass that does not resample */
    int element_bytes;
    bool nearest, zero_outside;
    pass_real samples_per_unit[MAX_WARP_AXES];
    exact_sums gradient; /* of the data, densely packed and as one item */
    bool is_shared;      /* by all the items */
} resampling;

/* An item's table is time to_local basis theta. */
typedef struct table_recipe {
    device_map basis, to_local;
    vectors theta;
    double time;
} table_recipe;

typedef struct flow_pass {
    domain space;
    const void *tables; /* [items, table_size] reals: the local matrices, times the time */
    int table_size;
    table_recipe recipe;
    int items, points;
    int solver, steps, frames;

    point_view from; /* if it has no data, the points are those of `grid` */
    lattice grid;
    bool output_on_grid;
    point_view to, cells;
    point_view jacobians, log_determinants;
    bool continues; /* those two hold the chain's so far */
    resampling image;

    point_view to_gradient, from_gradient;
    point_view log_determinants_gradient; /* on a line, in place of to_gradient */
    exact_sums sums;                      /* [items, table_size] */
    void *point_sums; /* or else [items, points, table_size] reals, zeros at first */

    /* What each of a GPU's thread blocks does. */
    int block_points;
    bool makes_table; /* from the recipe, and then there are no `tables` */
    bool shares_tables, shares_sums;
} flow_pass;

/* The most common job, which has loops of its own. */
VW_INLINE bool is_plain_move(const flow_pass *pass, flow_job job)
{
    return job == JOB_MOVE && pass->solver == SOLVER_EXACT && pass->frames == 1;
}

#endif
