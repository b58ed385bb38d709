#include "sparse/check.h"

#include "core/status.h"
#include "device/context.h"

#include <string.h>

_Static_assert(ELEMENT_FLOAT32 == (int)VW_FLOAT32 && ELEMENT_INT64 == (int)VW_INT64,
               "element.h has a copy of vw_dtype");

enum {
    MAX_CHANNELS = 1 << 24
};

/* Stands in for the data of an empty tensor, which may be null but is still given. */
static _Alignas(VECTOR_BYTES) char nothing;

vw_status vw_check_integers(const vw_context *context, const vw_tensor *tensor, const char *name,
                            int64_t count, integers *checked)
{
    VW_TRY(vw_check_on_device(context, tensor, name));
    if ((tensor->dtype != VW_INT32 && tensor->dtype != VW_INT64) || tensor->rank != 1 ||
        tensor->shape[0] != count)
        return VW_FAIL(VW_ERROR_ARGUMENT, "%s is %s %s; it must be int32 or int64 [%lld]", name,
                       vw_dtype_name(tensor->dtype), vw_shape_of(tensor).text, (long long)count);
    *checked = (integers){tensor->data, tensor->strides[0], tensor->dtype};
    return VW_OK;
}

static bool is_narrow(vw_dtype dtype)
{
    return dtype == VW_FLOAT16 || dtype == VW_BFLOAT16;
}

vw_status vw_check_dtype(vw_call *call, const vw_tensor *tensor, const char *name)
{
    const vw_dtype dtype = tensor->dtype;
    const bool on_gpu = vw_on_gpu(call->context);
    if (call->dtype && dtype != call->dtype)
        return VW_FAIL(VW_ERROR_ARGUMENT, "%s is %s, but the other features are %s", name,
                       vw_dtype_name(dtype), vw_dtype_name(call->dtype));
    if (dtype != VW_FLOAT32 && dtype != VW_FLOAT64 && !(on_gpu && is_narrow(dtype)))
        return VW_FAIL(VW_ERROR_ARGUMENT, "%s is %s; it must be %s", name, vw_dtype_name(dtype),
                       on_gpu ? "float16, bfloat16, float32 or float64"
                              : "float32 or float64 on the CPU (16 bits need a GPU)");
    call->dtype = dtype;
    return VW_OK;
}

matrix vw_matrix_at(void *data, int dtype, int64_t row_stride, int columns)
{
    const int64_t pitch = row_stride * element_size(dtype);
    const bool aligned = ((uintptr_t)data | (uint64_t)pitch) % VECTOR_BYTES == 0;
    return (matrix){data, pitch, columns, dtype, aligned};
}

vw_status vw_check_features(vw_call *call, const vw_tensor *tensor, const char *name, int64_t rows,
                            int channels, matrix *checked)
{
    *checked = (matrix){0};
    if (!tensor)
        return VW_OK;
    VW_TRY(vw_check_on_device(call->context, tensor, name));
    VW_TRY(vw_check_dtype(call, tensor, name));
    const int64_t *shape = tensor->shape;
    if (tensor->rank != 2 || shape[0] != rows)
        return VW_FAIL(VW_ERROR_ARGUMENT, "%s is %s; it must be a matrix of %lld rows", name,
                       vw_shape_of(tensor).text, (long long)rows);
    if (channels != VW_ANY_CHANNELS && shape[1] != channels)
        return VW_FAIL(VW_ERROR_ARGUMENT, "%s is %s; it must have %d channels", name,
                       vw_shape_of(tensor).text, channels);
    if (shape[1] < 1 || shape[1] > MAX_CHANNELS)
        return VW_FAIL(VW_ERROR_ARGUMENT, "%s is %s; it must have 1 to %d channels", name,
                       vw_shape_of(tensor).text, MAX_CHANNELS);
    if ((rows > 0 && shape[1] > 1 && tensor->strides[1] != 1) ||
        (rows > 1 && tensor->strides[0] < shape[1]))
        return VW_FAIL(VW_ERROR_ARGUMENT,
                       "%s has the strides %s; its channels must be adjacent, and its rows apart",
                       name, vw_shape_as_text(2, tensor->strides).text);
    *checked = vw_matrix_at(rows ? tensor->data : &nothing, tensor->dtype,
                            rows > 1 ? tensor->strides[0] : shape[1], (int)shape[1]);
    return VW_OK;
}

vw_status vw_check_parameter(const vw_call *call, const vw_tensor *tensor, const char *name,
                             int rank, const int64_t *shape, matrix *checked)
{
    *checked = (matrix){0};
    if (!tensor)
        return VW_OK;
    VW_TRY(vw_check_on_device(call->context, tensor, name));
    if (tensor->dtype != call->dtype && tensor->dtype != vw_real_dtype(call->dtype))
        return VW_FAIL(VW_ERROR_ARGUMENT, "%s is %s, but the features are %s", name,
                       vw_dtype_name(tensor->dtype), vw_dtype_name(call->dtype));
    const int left_out = shape[0] == 1 && tensor->rank == rank - 1;
    if (tensor->rank + left_out != rank ||
        memcmp(tensor->shape, shape + left_out, tensor->rank * sizeof *shape) != 0)
        return VW_FAIL(VW_ERROR_ARGUMENT, "%s is %s; it must be %s", name, vw_shape_of(tensor).text,
                       vw_shape_as_text(rank, shape).text);
    if (!vw_tensor_is_packed(tensor))
        return VW_FAIL(VW_ERROR_ARGUMENT, "%s must be densely packed", name);
    *checked = vw_matrix_at(tensor->data, tensor->dtype, shape[rank - 1], (int)shape[rank - 1]);
    return VW_OK;
}

vw_status vw_check_channel_values(const vw_call *call, const vw_tensor *tensor, const char *name,
                                  int channels, matrix *checked)
{
    VW_TRY(vw_check_parameter(call, tensor, name, 2, (int64_t[]){1, channels}, checked));
    checked->pitch = 0;
    return VW_OK;
}

vw_status vw_check_statistics(const vw_call *call, const vw_tensor *tensor, int64_t rows,
                              int columns, matrix *checked)
{
    vw_call of_sums = {call->context, vw_real_dtype(call->dtype)};
    if (tensor && tensor->dtype != of_sums.dtype)
        return VW_FAIL(VW_ERROR_ARGUMENT, "statistics is %s; it must be %s",
                       vw_dtype_name(tensor->dtype), vw_dtype_name(of_sums.dtype));
    return vw_check_features(&of_sums, tensor, "statistics", rows, columns, checked);
}

vw_status vw_check_epsilon(double epsilon)
{
    if (!(epsilon >= 0) || !isfinite(epsilon))
        return VW_FAIL(VW_ERROR_ARGUMENT, "epsilon is %g; it must be finite and not negative",
                       epsilon);
    return VW_OK;
}

vw_status vw_check_distinct(const matrix *output, const matrix *input, const char *output_name,
                            const char *input_name)
{
    if (output->data && output->data != &nothing && output->data == input->data)
        return VW_FAIL(VW_ERROR_ARGUMENT, "%s and %s overlap; this cannot be done in place",
                       output_name, input_name);
    return VW_OK;
}

vw_status vw_take_matrix(vw_buffers *scratch, int dtype, int64_t rows, int columns, matrix *taken)
{
    const int size = element_size(dtype);
    const int stride = groups_of(columns * size, VECTOR_BYTES) * VECTOR_BYTES / size;
    void *data;
    VW_TRY(vw_buffers_take(scratch, (size_t)rows * stride * size, &data));
    *taken = vw_matrix_at(data, dtype, stride, columns);
    return VW_OK;
}
