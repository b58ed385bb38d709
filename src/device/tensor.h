#ifndef VW_DEVICE_TENSOR_H
#define VW_DEVICE_TENSOR_H

#include "core/tensor.h"
#include "device/buffers.h"

/* Checks that the tensor is well formed, and on the host or the context's device. `name` starts
 * the message. */
vw_status vw_tensor_check(const vw_context *context, const vw_tensor *tensor, const char *name);

/* Not null, well formed, and for the first on the host or the device; for the second, the device.
 */
vw_status vw_check_given(const vw_context *context, const vw_tensor *tensor, const char *name);
vw_status vw_check_on_device(const vw_context *context, const vw_tensor *tensor, const char *name);

/* The tensor's data, or a copy of it if the device cannot read that. */
vw_status vw_bring_to_device(vw_buffers *scratch, const vw_tensor *tensor, const void **data);

#endif
