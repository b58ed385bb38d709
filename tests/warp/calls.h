/* Jobs put to the library. Per-point results have a row for each point of each item, and images a
 * row for each channel of each item. */
#ifndef VW_TESTS_WARP_CALLS_H
#define VW_TESTS_WARP_CALLS_H

#include "jobs.h"

vw_warp *warp_of(job j);
vw_tensor *points_of(job j);
vw_tensor *per_point(job j, matrix m); /* [B, P, columns] */

matrix cells_of(job j); /* of the first item's points */
matrix velocities_of(job j);
matrix moved_by(job j);
matrix jacobians_of(job j);
matrix log_determinants_of(job j);
matrix resampled(job j, picture p);

typedef struct gradients {
    matrix theta[MAX_LEGS], points, data;
} gradients;

/* Those of theta are a bit for each leg. */
enum {
    TO_THETA = (1 << MAX_LEGS) - 1,
    TO_POINTS = 1 << MAX_LEGS,
    TO_DATA = 2 << MAX_LEGS,
    TO_ALL = TO_THETA | TO_POINTS | TO_DATA,
};

gradients points_backward(job j, matrix upstream, unsigned wanted);
gradients velocity_backward(job j, matrix upstream, unsigned wanted);
gradients log_determinant_backward(job j, matrix upstream, unsigned wanted);
gradients resample_backward(job j, picture p, matrix upstream, unsigned wanted);

#endif
