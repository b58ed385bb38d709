/* Each runs an operation on random values, forward and backward, and holds it to the reference. */
#ifndef VW_TESTS_SPARSE_CHECKS_H
#define VW_TESTS_SPARSE_CHECKS_H

#include "scenes.h"

/* What is fused into a convolution. */
enum {
    SCALE = 1,
    BIAS = 2,
    RESIDUAL = 4,
    RELU = 8,
    IN_PLACE = 16, /* the residual, if there is one, is the output */
    EVERYTHING = SCALE | BIAS | RESIDUAL | RELU,
};

/* A backward call is made once for all its gradients, or once for each. */
int passes(form f, int gradients);
const vw_tensor *in_pass(form f, int pass, int index, const vw_tensor *gradient);

vw_tensor *blank_features(form f, matrix like);

/* In either of the two shapes that are allowed. */
vw_tensor *per_channel(form f, matrix values);

matrix random_or(bool wanted, int64_t rows, int64_t columns, vw_dtype dtype, double neutral);
double relu(double x);
double is_positive(double x);

void check_conv(mapping m, form f, int input_channels, int output_channels, int fused);
void check_channelwise(mapping m, form f, int channels);

/* Every mode that the map has, over it and over its transpose. */
void check_pools(mapping m, form f, int channels);

/* Up to four sets. */
void check_union(vw_coords *const *sets, int count, form f, int channels);

/* Over a global map. */
void check_broadcasts(mapping m, form f, int channels);
void check_norms(mapping m, form f, int channels);

/* The table or the groups, the first rows and the labels, of the map and of its transpose. */
void check_links(mapping m);

/* All that runs over a kernel map, or over a global one. */
void check_layer(mapping m, form f, int channels);
void check_global(mapping m, form f, int channels);

#endif
