/* Spaces, and random work for them, described on the host. */
#ifndef VW_TESTS_WARP_JOBS_H
#define VW_TESTS_WARP_JOBS_H

#include <voxweld/warp.h>

#include "views.h"

#define warp_test(body) cmocka_unit_test_setup_teardown(body, begin_test, end_warp_test)

int end_warp_test(void **state);

enum {
    MAX_N = VW_WARP_MAX_DIMENSION,
    MAX_LEGS = 3,
};

enum {
    ZERO_BOUNDARY = 1,
    VOLUME = 2,
    OUTSIDE = 4,
    EQUAL_ENDS = 8,
    SCALAR = 16,
    FIXED = 32, /* the first coordinate's velocity does not vary with the last */
    BOXES = 64,
    ORTHONORMAL = 128,
    UNIT = 256, /* or the domain is random */
};

typedef struct recipe {
    unsigned flags;
    int boxes[MAX_N]; /* as many as there are dimensions */
} recipe;

/* Every tessellation and constraint. All have parameters. */
extern const recipe RECIPES[20];

vw_warp_space_options options_of(recipe r);

/* These last until the end of the test, so their context must too. */
vw_warp_space *create_space(const vw_warp_space_options *options);
vw_warp_space *new_space(recipe r);

/* A field in each row. */
matrix convert(const vw_warp_space *space, vw_field_form from, matrix fields, vw_field_form to);
matrix basis_rows(const vw_warp_space *space);

typedef struct leg {
    vw_warp_space *space;
    matrix theta;
    double time;
} leg;

/* A chain of warps and its points. Random inputs are exact in float32. */
typedef struct job {
    vw_dtype dtype;
    arrangement how;
    int n, legs;
    int64_t items, count;
    leg leg[MAX_LEGS];
    vw_solver solver;
    int steps;
    matrix points; /* [items * count, n] */
    bool shared;   /* the items' points are the same, and are passed once */
} job;

/* An image for a job. */
typedef struct picture {
    vw_dtype dtype;
    int64_t items, channels, from[MAX_N], to[MAX_N];
    matrix data; /* [items * channels, samples] */
    bool nearest, zero_outside, at_points;
} picture;

/* A third of the points or more are outside the domain. */
job new_job(vw_warp_space *space, vw_dtype dtype, int64_t items, int64_t count);
void add_leg(job *j, vw_warp_space *space);

/* Over the first domain, widened on each side by `margin` of itself. */
void scatter_points(job *j, int64_t count, double margin, bool shared);

/* Two channels of about `side` samples along each axis, for the job's points. */
picture new_picture(const job *j, int64_t items, int side);

/* Makes the output a grid, and the job's points those of the grid. */
void use_grid(job *j, picture *p, const int64_t *shape);

/* Checks a job of two items for each recipe and dtype. The arrangements take turns. */
void for_each_recipe(void (*check)(job), int64_t count);

matrix identity(int64_t size);
matrix product(matrix a, matrix b);
matrix scaled(matrix m, double factor);
matrix rows_of(matrix m, int64_t first, int64_t count);
double largest(matrix m); /* in magnitude; NaN if any is */

static inline matrix transposed(matrix m)
{
    return transpose_blocks(m, 1);
}

static inline matrix reshaped(matrix m, int64_t rows)
{
    return (matrix){rows, size_of(m) / rows, m.values};
}

static inline double by_dtype(vw_dtype dtype, double in_float32, double in_float64)
{
    return dtype == VW_FLOAT32 ? in_float32 : in_float64;
}

#define assert_within(actual, expected, tolerance)                                                 \
    assert_below(largest(subtract(actual, expected)), tolerance)

/* To the accuracy promised for the unit domain, and in proportion for points beyond it. */
void assert_points(vw_dtype dtype, matrix actual, matrix expected);

#endif
