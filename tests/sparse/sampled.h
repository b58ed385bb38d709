/* Checks at sizes where the reference can afford only a sample. Features repeat a short pattern of
 * rows, so the host never holds them. */
#ifndef VW_TESTS_SPARSE_SAMPLED_H
#define VW_TESTS_SPARSE_SAMPLED_H

#include "scenes.h"

/* Forward, plain and fused, and both gradients. */
void check_conv_sample(mapping m, form f, int input_channels, int output_channels);

/* Sum pooling, forward and backward. */
void check_pool_sample(mapping m, form f, int channels);

#endif
