/* Tensors: typed, strided views of memory on a device. */
#ifndef VOXWELD_TENSOR_H
#define VOXWELD_TENSOR_H

#include <voxweld/context.h>

typedef enum vw_dtype {
    VW_UINT8 = 1,
    VW_UINT16,
    VW_FLOAT32,
    VW_FLOAT64,
    VW_FLOAT16,
    VW_BFLOAT16,
    VW_INT32,
    VW_INT64,
    VW_INT8,
    VW_INT16,
    VW_UINT32,
} vw_dtype;

/* Bytes in an element; zero for a value that is no dtype. */
VW_API size_t vw_dtype_size(vw_dtype dtype);

/* "float32", as NumPy and PyTorch spell it. */
VW_API const char *vw_dtype_name(vw_dtype dtype);

#define VW_MAX_RANK 10

/* Describes memory and does not own it. Images are [height, width] or [height, width, channels]. */
typedef struct vw_tensor {
    void *data;
    vw_device device;
    vw_dtype dtype;
    int rank;
    int64_t shape[VW_MAX_RANK];
    int64_t strides[VW_MAX_RANK]; /* in elements, not negative */
} vw_tensor;

/* Describes a densely packed image in host memory: of rank 2 for one channel, else of rank 3. For
 * an image on a GPU, or one with padded rows, set `device` or `strides[0]` afterwards. */
VW_API vw_tensor vw_tensor_image(void *data, vw_dtype dtype, int width, int height, int channels);

/* Describes densely packed memory in row-major order. All zeros for `device` is the host. */
VW_API vw_tensor vw_tensor_packed(vw_device device, void *data, vw_dtype dtype, int rank,
                                  const int64_t *shape);

/* Allocates a densely packed tensor on the context's device, and unless `host` is null queues a
 * vw_copy() of its elements from there. Free its data with vw_free(). */
VW_API vw_status vw_tensor_create(vw_context *context, vw_dtype dtype, int rank,
                                  const int64_t *shape, const void *host, vw_tensor *tensor);

/* Copies the elements, densely packed in row-major order, into `bytes` bytes of host memory,
 * which must be their exact size. Waits for the current stream first. */
VW_API vw_status vw_tensor_read(vw_context *context, const vw_tensor *tensor, void *host,
                                size_t bytes);

#endif
