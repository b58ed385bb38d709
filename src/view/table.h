/* Tensors as tables of numbers that steps can read, and samples of them for the host. */
#ifndef VW_VIEW_TABLE_H
#define VW_VIEW_TABLE_H

#include <voxweld/tensor.h>

#include "device/buffers.h"
#include "view/table_steps.h"

/* A checked tensor of [rows], [rows, columns] or [height, width, columns], where it is. */
number_table vw_table_view(const vw_tensor *tensor);

/* Checks a tensor, by `name`, and copies it into `scratch` unless it is on that device. */
vw_status vw_table_stage(vw_buffers *scratch, const vw_tensor *tensor, const char *name,
                         number_table *table);

/* A few thousand rows are enough to frame a scene, and to choose its colours. */
enum {
    VW_MAX_SAMPLES = 4096
};

typedef struct vw_sample {
    int count, columns;
    double *values; /* [count][columns], in host memory, for the caller to free */
} vw_sample;

#define VW_SAMPLE(name) __attribute__((cleanup(vw_sample_release))) vw_sample name = {0}

/* Tables of one length give the same rows. */
vw_status vw_table_sample(vw_context *context, const number_table *table, vw_sample *sample);

/* With three columns. Unless `far_from` is null, they are roughly the furthest from that point. */
vw_status vw_table_sample_points(vw_context *context, const number_table *table,
                                 const double *far_from, vw_sample *sample);

/* Drops the rows that are not all finite. */
void vw_sample_keep_finite(vw_sample *sample);

void vw_sample_release(vw_sample *sample);

static inline double *vw_sample_row(const vw_sample *sample, int row)
{
    return sample->values + (size_t)row * sample->columns;
}

#endif
