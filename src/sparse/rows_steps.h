/* Steps in which each output value comes from the same row and channel of its inputs. */
#ifndef VW_SPARSE_ROWS_STEPS_H
#define VW_SPARSE_ROWS_STEPS_H

#include "device/step.h"
#include "sparse/element.h"

/* output = input * factor + addend where gate > 0, with whichever of those three are given. */
typedef struct affine_pass {
    matrix input, output;
    matrix factor, addend;
    const int32_t *groups; /* [rows]: the row of those two, or -1 for zeros; null is the first */
    matrix gate;
} affine_pass;

VW_DECLARE_REAL_STEP(apply_affine, affine_pass);

typedef struct norm_pass {
    matrix input, output; /* backward, the output is the input's gradient */
    matrix weight, bias;
    const int32_t *groups; /* [rows] */
    const int32_t *starts; /* [groups + 1] */
    matrix means, variances;
    double epsilon;
    /* Backward: the gradient, and its sums over each group, plain and times the normal values. */
    matrix gradient, sums, moments;
} norm_pass;

VW_DECLARE_REAL_STEP(normalise, norm_pass);
VW_DECLARE_REAL_STEP(normalise_moments, norm_pass);
VW_DECLARE_REAL_STEP(normalise_backward, norm_pass);

#endif
