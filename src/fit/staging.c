#include "fit/staging.h"

#include <voxweld/memory.h>

#include "core/tensor.h"
#include "fit/host.h"

vw_status vw_stage_tensor(vw_buffers *buffers, vw_dtype dtype, int rank, const int64_t *shape,
                          vw_tensor *tensor)
{
    *tensor = vw_tensor_packed(vw_context_device(buffers->context), NULL, dtype, rank, shape);
    return vw_buffers_take(buffers, vw_tensor_elements(tensor) * vw_dtype_size(dtype),
                           &tensor->data);
}

vw_status vw_send_doubles(vw_context *context, const double *host, const vw_tensor *tensor)
{
    const size_t count = vw_tensor_elements(tensor);
    if (tensor->dtype == VW_FLOAT64)
        return vw_copy(context, tensor->data, host, count * sizeof *host);
    VW_HOST_ARRAYS(arrays);
    float *narrow;
    VW_TRY(VW_HOST_TAKE(&arrays, count, &narrow));
    for (size_t i = 0; i < count; i++)
        narrow[i] = (float)host[i];
    return vw_copy(context, tensor->data, narrow, count * sizeof *narrow);
}

vw_status vw_fetch_doubles(vw_context *context, const vw_tensor *tensor, double *host)
{
    const size_t count = vw_tensor_elements(tensor);
    if (tensor->dtype == VW_FLOAT64)
        return vw_download(context, host, tensor->data, count * sizeof *host);
    VW_HOST_ARRAYS(arrays);
    float *narrow;
    VW_TRY(VW_HOST_TAKE(&arrays, count, &narrow));
    VW_TRY(vw_download(context, narrow, tensor->data, count * sizeof *narrow));
    for (size_t i = 0; i < count; i++)
        host[i] = narrow[i];
    return VW_OK;
}
