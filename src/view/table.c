#include "view/table.h"

#include "core/number.h"
#include "core/status.h"
#include "device/context.h"
#include "device/tensor.h"

#include <stdlib.h>
#include <string.h>

enum {
    MAX_COLUMNS = 16384,
    MAX_ROWS = INT32_MAX / 3, /* OpenGL counts triangles' corners in an int */
};

static number_kind kind_of(vw_dtype dtype)
{
    switch (dtype) {
    case VW_UINT8:
    case VW_UINT16:
    case VW_UINT32:
        return NUMBER_UNSIGNED;
    case VW_FLOAT16:
    case VW_FLOAT32:
    case VW_FLOAT64:
        return NUMBER_FLOAT;
    case VW_BFLOAT16:
        return NUMBER_BFLOAT;
    default:
        return NUMBER_SIGNED;
    }
}

number_table vw_table_view(const vw_tensor *tensor)
{
    const bool is_image = tensor->rank == 3;
    const int64_t width = is_image ? tensor->shape[1] : 1;
    const int last = tensor->rank - 1;
    return (number_table){
        .data = tensor->data,
        .kind = kind_of(tensor->dtype),
        .bytes = (int)vw_dtype_size(tensor->dtype),
        .rows = (int)(tensor->shape[0] * width),
        .width = (int)width,
        .columns = last > 0 ? (int)tensor->shape[last] : 1,
        .strides = {tensor->strides[0], is_image ? tensor->strides[1] : 0, tensor->strides[last]},
    };
}

vw_status vw_table_stage(vw_buffers *scratch, const vw_tensor *tensor, const char *name,
                         number_table *table)
{
    VW_TRY(vw_check_given(scratch->context, tensor, name));
    const int rank = tensor->rank;
    if (rank < 1 || rank > 3)
        return VW_FAIL(VW_ERROR_ARGUMENT, "%s are %s; they must have a row for each", name,
                       vw_shape_of(tensor).text);
    if ((double)tensor->shape[0] * (double)(rank == 3 ? tensor->shape[1] : 1) > MAX_ROWS ||
        (rank > 1 && tensor->shape[rank - 1] > MAX_COLUMNS))
        return VW_FAIL(VW_ERROR_ARGUMENT, "%s are %s; at most %d rows of %d can be drawn", name,
                       vw_shape_of(tensor).text, MAX_ROWS, MAX_COLUMNS);
    *table = vw_table_view(tensor);
    if (tensor->device.type == scratch->context->device.type)
        return VW_OK;
    return vw_buffers_upload(scratch, tensor->data, vw_tensor_span(tensor), &table->data);
}

static vw_status take_sample(vw_context *context, sample_pass pass, vw_sample *sample)
{
    pass.count = min_int(pass.from.rows, VW_MAX_SAMPLES);
    const size_t values = (size_t)pass.count * pass.columns;
    *sample = (vw_sample){pass.count, pass.columns, calloc(values + 1, sizeof(double))};
    if (!sample->values)
        return VW_OUT_OF_MEMORY();
    VW_SCRATCH(scratch, context);
    VW_TRY(VW_TAKE(&scratch, values, &pass.to));
    VW_TRY(vw_each_sample_row(context, &pass, pass.count));
    return vw_download(context, sample->values, pass.to, values * sizeof(double));
}

vw_status vw_table_sample(vw_context *context, const number_table *table, vw_sample *sample)
{
    return take_sample(context, (sample_pass){.from = *table, .columns = table->columns}, sample);
}

vw_status vw_table_sample_points(vw_context *context, const number_table *table,
                                 const double *far_from, vw_sample *sample)
{
    sample_pass pass = {.from = *table, .columns = 3, .goes_far = far_from != NULL};
    if (far_from)
        memcpy(pass.centre, far_from, sizeof pass.centre);
    return take_sample(context, pass, sample);
}

void vw_sample_keep_finite(vw_sample *sample)
{
    int kept = 0;
    for (int row = 0; row < sample->count; row++)
        if (vw_all_finite(vw_sample_row(sample, row), sample->columns))
            memmove(vw_sample_row(sample, kept++), vw_sample_row(sample, row),
                    sample->columns * sizeof(double));
    sample->count = kept;
}

void vw_sample_release(vw_sample *sample)
{
    free(sample->values);
    *sample = (vw_sample){0};
}
