/* Between the host's doubles and a device's densely packed tensors of float32 or float64. */
#ifndef VW_FIT_STAGING_H
#define VW_FIT_STAGING_H

#include <voxweld/tensor.h>

#include "device/buffers.h"

/* A tensor of any dtype on the buffers' device, not initialised. */
vw_status vw_stage_tensor(vw_buffers *buffers, vw_dtype dtype, int rank, const int64_t *shape,
                          vw_tensor *tensor);

vw_status vw_send_doubles(vw_context *context, const double *host, const vw_tensor *tensor);
vw_status vw_fetch_doubles(vw_context *context, const vw_tensor *tensor, double *host);

#endif
