#include "core/tensor.h"

#include "core/status.h"

#include <stdio.h>

static const struct {
    const char *name;
    size_t size;
} DTYPES[] = {
    {"no dtype", 0},
    [VW_UINT8] = {"uint8", 1},
    [VW_UINT16] = {"uint16", 2},
    [VW_FLOAT32] = {"float32", 4},
    [VW_FLOAT64] = {"float64", 8},
    [VW_FLOAT16] = {"float16", 2},
    [VW_BFLOAT16] = {"bfloat16", 2},
    [VW_INT32] = {"int32", 4},
    [VW_INT64] = {"int64", 8},
    [VW_INT8] = {"int8", 1},
    [VW_INT16] = {"int16", 2},
    [VW_UINT32] = {"uint32", 4},
};

static size_t dtype_index(vw_dtype dtype)
{
    return (size_t)dtype < sizeof DTYPES / sizeof *DTYPES ? dtype : 0;
}

size_t vw_dtype_size(vw_dtype dtype)
{
    return DTYPES[dtype_index(dtype)].size;
}

const char *vw_dtype_name(vw_dtype dtype)
{
    return DTYPES[dtype_index(dtype)].name;
}

vw_tensor vw_tensor_packed(vw_device device, void *data, vw_dtype dtype, int rank,
                           const int64_t *shape)
{
    vw_tensor tensor = {.data = data, .device = device, .dtype = dtype, .rank = rank};
    if (rank > VW_MAX_RANK || (rank > 0 && !shape)) {
        tensor.rank = -1; /* is refused where it is used */
        return tensor;
    }
    uint64_t stride = 1; /* so is a size that wraps round */
    for (int axis = rank - 1; axis >= 0; axis--) {
        tensor.shape[axis] = shape[axis];
        tensor.strides[axis] = (int64_t)stride;
        stride *= (uint64_t)shape[axis];
    }
    return tensor;
}

vw_tensor vw_tensor_image(void *data, vw_dtype dtype, int width, int height, int channels)
{
    return (vw_tensor){
        .data = data,
        .dtype = dtype,
        .rank = channels == 1 ? 2 : 3,
        .shape = {height, width, channels},
        .strides = {(int64_t)width * channels, channels, 1},
    };
}

/* Bytes of the elements when packed, and from the first one to the end of the last. False if an
 * extent or a stride is negative, or either size overflows. */
static bool measure(const vw_tensor *tensor, int64_t *packed, int64_t *span)
{
    const int64_t element = (int64_t)vw_dtype_size(tensor->dtype);
    *packed = element;
    *span = 1;
    for (int axis = 0; axis < tensor->rank; axis++) {
        int64_t reach;
        if (tensor->shape[axis] < 0 || tensor->strides[axis] < 0 ||
            __builtin_mul_overflow(*packed, tensor->shape[axis], packed) ||
            __builtin_mul_overflow(tensor->shape[axis] - 1, tensor->strides[axis], &reach) ||
            __builtin_add_overflow(*span, reach, span))
            return false;
    }
    return !__builtin_mul_overflow(*span, element, span);
}

vw_status vw_tensor_check_form(const vw_tensor *tensor, const char *name)
{
    int64_t packed;
    int64_t span;
    if (!vw_dtype_size(tensor->dtype) || tensor->rank < 0 || tensor->rank > VW_MAX_RANK ||
        !measure(tensor, &packed, &span))
        return VW_FAIL(VW_ERROR_ARGUMENT, "%s has a bad dtype, rank, shape or stride", name);
    return VW_OK;
}

size_t vw_tensor_span(const vw_tensor *tensor)
{
    int64_t packed;
    int64_t span;
    return measure(tensor, &packed, &span) && packed ? (size_t)span : 0;
}

int64_t vw_tensor_elements(const vw_tensor *tensor)
{
    int64_t elements = 1;
    for (int axis = 0; axis < tensor->rank; axis++)
        elements *= tensor->shape[axis];
    return elements;
}

bool vw_tensor_is_packed(const vw_tensor *tensor)
{
    if (vw_tensor_elements(tensor) == 0)
        return true;
    int64_t stride = 1;
    for (int axis = tensor->rank - 1; axis >= 0; stride *= tensor->shape[axis--])
        if (tensor->shape[axis] > 1 && tensor->strides[axis] != stride)
            return false;
    return true;
}

vw_tensor vw_tensor_permuted(const vw_tensor *tensor, const int *axes)
{
    vw_tensor view = *tensor;
    for (int axis = 0; axis < tensor->rank; axis++) {
        view.shape[axis] = tensor->shape[axes[axis]];
        view.strides[axis] = tensor->strides[axes[axis]];
    }
    return view;
}

vw_tensor vw_tensor_reversed(const vw_tensor *tensor)
{
    int axes[VW_MAX_RANK];
    for (int axis = 0; axis < tensor->rank; axis++)
        axes[axis] = tensor->rank - 1 - axis;
    return vw_tensor_permuted(tensor, axes);
}

vw_shape_text vw_shape_as_text(int rank, const int64_t *shape)
{
    vw_shape_text words = {"["};
    size_t length = 1;
    for (int axis = 0; axis < rank; axis++)
        length += snprintf(words.text + length, sizeof words.text - length, "%s%lld",
                           axis ? ", " : "", (long long)shape[axis]);
    words.text[length] = ']';
    return words;
}

vw_shape_text vw_shape_of(const vw_tensor *tensor)
{
    return vw_shape_as_text(tensor->rank, tensor->shape);
}
