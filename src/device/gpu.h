/* A hold on a GPU's primary CUDA context, and calls made in it. */
#ifndef VW_DEVICE_GPU_H
#define VW_DEVICE_GPU_H

#include <voxweld/context.h>

#include "device/info.h"

/* Starts as all zeros. */
typedef struct vw_gpu {
    const vw_cuda_driver *driver;
    int handle; /* the driver's CUdevice */
    cuda_context primary;
    unsigned event_flags; /* that make waiting for an event like waiting for a stream */
} vw_gpu;

vw_status vw_gpu_acquire(const vw_cuda_driver *driver, const vw_device_record *record,
                         vw_wait_mode wait, vw_gpu *gpu);

void vw_gpu_release(vw_gpu *gpu);

/* Calls a driver function with the GPU's context current, then restores the caller's. Gives the
 * driver's result, and leaves this thread's error message alone, as a destructor must. */
#define VW_CUDA_RAW(gpu, function, ...) VW_CUDA_RAW_FROM((gpu)->driver, gpu, function, __VA_ARGS__)
#define VW_CUDA_RAW_FROM(table, gpu, function, ...)                                                \
    __extension__({                                                                                \
        cuda_result outcome = (gpu)->driver->cuCtxPushCurrent((gpu)->primary);                     \
        if (outcome == VW_CUDA_SUCCESS) {                                                          \
            outcome = (table)->function(__VA_ARGS__);                                              \
            cuda_context popped;                                                                   \
            (gpu)->driver->cuCtxPopCurrent(&popped);                                               \
        }                                                                                          \
        outcome;                                                                                   \
    })

/* The same, with a status and a message. */
#define VW_CUDA_ON(gpu, function, ...)                                                             \
    vw_cuda_check(VW_CUDA_RAW(gpu, function, __VA_ARGS__), #function)

/* Destroys a handle, unless it is null. */
#define VW_CUDA_RELEASE(gpu, function, handle)                                                     \
    ((handle) ? (void)VW_CUDA_RAW(gpu, function, handle) : (void)0)

#endif
