#include "device/tensor.h"

#include "core/status.h"
#include "device/context.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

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

static vw_status check_form(const vw_tensor *tensor, const char *name)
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

vw_status vw_tensor_create(vw_context *context, vw_dtype dtype, int rank, const int64_t *shape,
                           const void *host, vw_tensor *tensor)
{
    VW_REQUIRE(context);
    VW_REQUIRE(tensor);
    vw_tensor made = vw_tensor_packed(context->device, NULL, dtype, rank, shape);
    VW_TRY(check_form(&made, "the tensor"));
    const size_t bytes = vw_tensor_span(&made);
    VW_TRY(vw_allocate(context, bytes, &made.data));
    const vw_status status = host ? vw_copy(context, made.data, host, bytes) : VW_OK;
    if (status == VW_OK)
        *tensor = made;
    else
        vw_release(context, made.data);
    return status;
}

vw_status vw_tensor_check(const vw_context *context, const vw_tensor *tensor, const char *name)
{
    VW_TRY(check_form(tensor, name));
    if (vw_tensor_elements(tensor) && !tensor->data)
        return VW_FAIL(VW_ERROR_ARGUMENT, "%s has no data", name);
    const vw_device device = tensor->device;
    if (device.type != VW_DEVICE_CPU &&
        (device.type != context->device.type || device.index != context->device.index))
        return VW_FAIL(VW_ERROR_ARGUMENT, "%s is on cuda:%d, but the context is on %s", name,
                       device.index, vw_context_name(context));
    return VW_OK;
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

vw_status vw_check_given(const vw_context *context, const vw_tensor *tensor, const char *name)
{
    if (!tensor)
        return VW_FAIL(VW_ERROR_ARGUMENT, "`%s` is null", name);
    VW_TRY(vw_tensor_check(context, tensor, name));
    if ((uintptr_t)tensor->data % vw_dtype_size(tensor->dtype))
        return VW_FAIL(VW_ERROR_ARGUMENT, "the data of %s is not aligned for %s", name,
                       vw_dtype_name(tensor->dtype));
    return VW_OK;
}

vw_status vw_check_on_device(const vw_context *context, const vw_tensor *tensor, const char *name)
{
    VW_TRY(vw_check_given(context, tensor, name));
    if (tensor->device.type != context->device.type)
        return VW_FAIL(VW_ERROR_ARGUMENT,
                       "%s is on the host, but the work is on %s; vw_tensor_create() copies it",
                       name, vw_context_name(context));
    return VW_OK;
}

static void pack(const vw_tensor *tensor, const char *from, char *to, size_t bytes)
{
    const size_t element = vw_dtype_size(tensor->dtype);
    size_t run = element; /* the trailing axes that are already dense go in one piece */
    int outer = tensor->rank;
    for (; outer > 0 && tensor->strides[outer - 1] * element == run; outer--)
        run *= tensor->shape[outer - 1];

    int64_t index[VW_MAX_RANK] = {0};
    for (size_t done = 0; done < bytes; done += run) {
        int64_t offset = 0;
        for (int axis = 0; axis < outer; axis++)
            offset += index[axis] * tensor->strides[axis];
        memcpy(to + done, from + offset * element, run);
        for (int axis = outer - 1; axis >= 0 && ++index[axis] == tensor->shape[axis]; axis--)
            index[axis] = 0;
    }
}

vw_status vw_tensor_read(vw_context *context, const vw_tensor *tensor, void *host, size_t bytes)
{
    VW_REQUIRE(context);
    VW_REQUIRE(tensor);
    VW_TRY(vw_tensor_check(context, tensor, "the tensor"));
    int64_t packed;
    int64_t span;
    measure(tensor, &packed, &span);
    if ((size_t)packed != bytes)
        return VW_FAIL(VW_ERROR_ARGUMENT, "the tensor holds %zu bytes, but the buffer has %zu",
                       (size_t)packed, bytes);
    if (bytes == 0)
        return VW_OK;
    VW_REQUIRE(host);

    if (tensor->device.type == VW_DEVICE_CPU) {
        VW_TRY(vw_stream_wait(context->stream));
        pack(tensor, tensor->data, host, bytes);
        return VW_OK;
    }
    char *strided = malloc((size_t)span);
    if (!strided)
        return VW_OUT_OF_MEMORY();
    const vw_status status = vw_download(context, strided, tensor->data, (size_t)span);
    if (status == VW_OK)
        pack(tensor, strided, host, bytes);
    free(strided);
    return status;
}
