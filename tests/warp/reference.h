/* The warps worked plainly in doubles. All that they take from the library is a field's matrices.
 */
#ifndef VW_TESTS_WARP_REFERENCE_H
#define VW_TESTS_WARP_REFERENCE_H

#include "jobs.h"

typedef struct field {
    const vw_warp_space_options *options;
    const double *matrices;
} field;

int cells_per_box(const vw_warp_space_options *o);

/* By libcpab's rules. Outside the domain, the nearest box's tests go on. */
int64_t true_cell(const vw_warp_space_options *o, const double *x);

/* The velocity that a cell's matrix gives, whether or not the point is in the cell. */
void cell_velocity(field f, int64_t cell, const double *x, double *velocity);

void true_flow(field f, vw_solver solver, int steps, double time, double *x);

matrix true_velocities(job j);
matrix true_points(job j);

/* For one leg on a line, where the Jacobian is the velocity at the end over that at the start. */
matrix true_log_determinants(job j);

/* The derivatives of true_points() along a change of the points, or of one leg's theta. They are
 * central differences, good to about 1e-8. */
matrix slope_by_points(job j, matrix change);
matrix slope_by_theta(job j, int which, matrix change);

/* Likewise, the whole gradients of the sum of a result times `upstream`, for one leg. */
matrix true_points_gradient(matrix (*result)(job), job j, matrix upstream);
matrix true_theta_gradient(matrix (*result)(job), job j, matrix upstream);

typedef struct sampling {
    matrix output;
    matrix clear;         /* [1, items * count]: zero where the nearest sample is nearly a tie */
    matrix data_gradient; /* these two for the upstream gradient, if it has values */
    matrix moved_gradient;
} sampling;

sampling true_sampling(job j, picture p, matrix moved, matrix upstream);

#endif
