#ifndef VW_DEVICE_TENSOR_H
#define VW_DEVICE_TENSOR_H

#include <voxweld/tensor.h>

/* Checks that the tensor is well formed, and on the host or the context's device. `name` starts
 * the message. */
vw_status vw_tensor_check(const vw_context *context, const vw_tensor *tensor, const char *name);

/* Bytes from the first element of a well-formed tensor to the end of its last; zero if it has none.
 */
size_t vw_tensor_span(const vw_tensor *tensor);

int64_t vw_tensor_elements(const vw_tensor *tensor);

/* Whether its elements follow one another in row-major order. */
bool vw_tensor_is_packed(const vw_tensor *tensor);

typedef struct vw_shape_text {
    char text[VW_MAX_RANK * sizeof "9223372036854775807, "];
} vw_shape_text;

/* "[3, 4]" */
vw_shape_text vw_shape_as_text(int rank, const int64_t *shape);
vw_shape_text vw_shape_of(const vw_tensor *tensor);

/* Not null, well formed, and for the first on the host or the device; for the second, the device.
 */
vw_status vw_check_given(const vw_context *context, const vw_tensor *tensor, const char *name);
vw_status vw_check_on_device(const vw_context *context, const vw_tensor *tensor, const char *name);

#endif
