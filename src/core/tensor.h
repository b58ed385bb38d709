/* What follows from a tensor's description, wherever its elements are. */
#ifndef VW_CORE_TENSOR_H
#define VW_CORE_TENSOR_H

#include <voxweld/tensor.h>

#define VW_HOST ((vw_device){0})

/* Checks the dtype, the rank, the shape and the strides. `name` starts the message. */
vw_status vw_tensor_check_form(const vw_tensor *tensor, const char *name);

/* Bytes from the first element of a well-formed tensor to the end of its last; zero if it has none.
 */
size_t vw_tensor_span(const vw_tensor *tensor);

int64_t vw_tensor_elements(const vw_tensor *tensor);

/* Whether its elements follow one another in row-major order. */
bool vw_tensor_is_packed(const vw_tensor *tensor);

/* A view whose axis `i` is the tensor's `axes[i]`. */
vw_tensor vw_tensor_permuted(const vw_tensor *tensor, const int *axes);

/* A view with the axes in the opposite order. */
vw_tensor vw_tensor_reversed(const vw_tensor *tensor);

typedef struct vw_shape_text {
    char text[VW_MAX_RANK * sizeof "9223372036854775807, "];
} vw_shape_text;

/* "[3, 4]" */
vw_shape_text vw_shape_as_text(int rank, const int64_t *shape);
vw_shape_text vw_shape_of(const vw_tensor *tensor);

#endif
