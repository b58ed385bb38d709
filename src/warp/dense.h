/* Vectors and symmetric matrices of doubles, in host memory. */
#ifndef VW_WARP_DENSE_H
#define VW_WARP_DENSE_H

#include "warp/linear.h"

double vw_dot(const double *a, const double *b, int count);

/* sum += factor * term */
void vw_add_multiple(double *sum, double factor, const double *term, int count);

/* The lower triangle L for which L L^T = map^T map. Fails if the columns are not independent. */
vw_status vw_factor_gram(const vw_linear *map, vw_linear *lower);

/* Solve L x = b, and L^T x = b, in place. */
void vw_solve_lower(const vw_linear *lower, double *b);
void vw_solve_upper(const vw_linear *lower, double *b);

/* F, [size, rank], for which F F^T is a covariance that may be singular. Its rows are `size` apart.
 */
vw_status vw_factor_covariance(const double *covariance, int size, vw_linear *factor, int *rank);

/* Improves x towards the least-squares solution of outer inner x = b. `outer` may be null. */
vw_status vw_solve_least_squares(const vw_linear *outer, const vw_linear *inner, const double *b,
                                 double *x);

#endif
