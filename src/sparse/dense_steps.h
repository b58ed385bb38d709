/* Steps between sparse features and a dense tensor. */
#ifndef VW_SPARSE_DENSE_STEPS_H
#define VW_SPARSE_DENSE_STEPS_H

#include "sparse/draft_steps.h"

typedef struct dense_pass {
    char *data;
    int dtype;
    int width; /* of a coordinate, as are the next four: the batch axis and then the others */
    int shape[MAX_WIDTH];
    int64_t strides[MAX_WIDTH];
    int64_t corner[MAX_WIDTH];
    int spacing[MAX_WIDTH]; /* of the coordinates of adjacent sites */
    int channels;
    int64_t channel_stride;

    int32_t *coordinates; /* [rows, width] */
    matrix features;
    bool to_dense;
    int32_t *marks; /* [sites] */
    bool keep_zeros;
} dense_pass;

VW_DECLARE_REAL_STEP(copy_site, dense_pass);
VW_DECLARE_REAL_STEP(clear_site, dense_pass);
VW_DECLARE_REAL_STEP(mark_site, dense_pass);
VW_DECLARE_REAL_STEP(pack_site, dense_pass);

#endif
