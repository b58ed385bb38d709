/* The inside of a context. */
#ifndef VW_DEVICE_CONTEXT_H
#define VW_DEVICE_CONTEXT_H

#include <voxweld/context.h>

#include "core/cpu.h"
#include "core/pool.h"
#include "device/allocator.h"
#include "device/gpu.h"
#include "device/stream.h"

struct vw_context {
    vw_device device;
    vw_device_record record;
    char description[128];

    vw_stream own_stream; /* heads the list of all its streams */
    vw_stream *stream;    /* the current one */
    vw_allocator allocator;

    vw_pool *pool; /* for the CPU only, like simd */
    vw_simd simd;

    vw_gpu gpu;
    int architecture;             /* whose built-in kernels it runs */
    struct vw_module *builtins;   /* a list of those loaded so far */
    struct vw_recorder *recorder; /* while a graph is being recorded */
};

static inline bool vw_on_gpu(const vw_context *context)
{
    return context->device.type == VW_DEVICE_CUDA;
}

/* VW_CUDA_RAW() and VW_CUDA_ON() for a call in which the driver may allocate for itself, as it does
 * when it first looks up or launches a kernel. If memory runs out, it trims and tries again. */
#define VW_CUDA_GROWING_RAW(context, function, ...)                                                \
    __extension__({                                                                                \
        cuda_result attempted = VW_CUDA_RAW(&(context)->gpu, function, __VA_ARGS__);               \
        if (attempted == VW_CUDA_ERROR_OUT_OF_MEMORY && vw_allocator_make_room(context))           \
            attempted = VW_CUDA_RAW(&(context)->gpu, function, __VA_ARGS__);                       \
        attempted;                                                                                 \
    })
#define VW_CUDA_GROWING(context, function, ...)                                                    \
    vw_cuda_check(VW_CUDA_GROWING_RAW(context, function, __VA_ARGS__), #function)

#endif
