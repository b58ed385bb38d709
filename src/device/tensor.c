#include "device/tensor.h"

#include "core/elements.h"
#include "core/status.h"
#include "device/context.h"

#include <stdlib.h>

vw_status vw_tensor_create(vw_context *context, vw_dtype dtype, int rank, const int64_t *shape,
                           const void *host, vw_tensor *tensor)
{
    VW_REQUIRE(context);
    VW_REQUIRE(tensor);
    vw_tensor made = vw_tensor_packed(context->device, NULL, dtype, rank, shape);
    VW_TRY(vw_tensor_check_form(&made, "the tensor"));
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
    VW_TRY(vw_tensor_check_form(tensor, name));
    if (vw_tensor_elements(tensor) && !tensor->data)
        return VW_FAIL(VW_ERROR_ARGUMENT, "%s has no data", name);
    const vw_device device = tensor->device;
    if (device.type != VW_DEVICE_CPU &&
        (device.type != context->device.type || device.index != context->device.index))
        return VW_FAIL(VW_ERROR_ARGUMENT, "%s is on cuda:%d, but the context is on %s", name,
                       device.index, vw_context_name(context));
    return VW_OK;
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

vw_status vw_tensor_read(vw_context *context, const vw_tensor *tensor, void *host, size_t bytes)
{
    VW_REQUIRE(context);
    VW_REQUIRE(tensor);
    VW_TRY(vw_tensor_check(context, tensor, "the tensor"));
    const vw_tensor to =
        vw_tensor_packed(VW_HOST, host, tensor->dtype, tensor->rank, tensor->shape);
    if (vw_tensor_span(&to) != bytes)
        return VW_FAIL(VW_ERROR_ARGUMENT, "the tensor holds %zu bytes, but the buffer has %zu",
                       vw_tensor_span(&to), bytes);
    if (bytes == 0)
        return VW_OK;
    VW_REQUIRE(host);

    if (tensor->device.type == VW_DEVICE_CPU) {
        VW_TRY(vw_stream_wait(context->stream));
        return vw_convert_elements(tensor, &to);
    }
    const size_t span = vw_tensor_span(tensor);
    vw_tensor strided = *tensor;
    strided.device = VW_HOST;
    strided.data = malloc(span);
    if (!strided.data)
        return VW_OUT_OF_MEMORY();
    vw_status status = vw_download(context, strided.data, tensor->data, span);
    if (status == VW_OK)
        status = vw_convert_elements(&strided, &to);
    free(strided.data);
    return status;
}

vw_status vw_bring_to_device(vw_buffers *scratch, const vw_tensor *tensor, const void **data)
{
    *data = tensor->data;
    if (tensor->device.type == scratch->context->device.type)
        return VW_OK;
    return vw_buffers_upload(scratch, tensor->data, vw_tensor_span(tensor), data);
}
