/* How far an aligned series is from its average, in Mahalanobis' sense: a difference counts for
 * little if the series of a class commonly differ in that way. */
#ifndef VW_FIT_METRIC_H
#define VW_FIT_METRIC_H

#include <voxweld/fit.h>

#include "fit/host.h"
#include "warp/linear.h"

/* A difference is a vector of features: first of timing, at some knots, and then of shape. */
typedef struct vw_metric {
    int channels, shape_samples, size;
    double *scales;   /* [size] */
    double *features; /* [size]: room */
    vw_linear lower;  /* the Cholesky factor of their covariance */
    vw_host_arrays host;
} vw_metric;

#define VW_METRIC(name) __attribute__((cleanup(vw_metric_release))) vw_metric name = {0}

vw_status vw_metric_learn(const vw_alignment *training, vw_metric *metric);

void vw_metric_release(vw_metric *metric);

/* Squared, for series `index` of an alignment. */
double vw_metric_distance(const vw_metric *metric, const vw_alignment *alignment, int64_t index,
                          const vw_series *average);

#endif
