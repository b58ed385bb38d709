/* The part of the CUDA driver API that we use, opened at run time so that one binary serves
 * machines with and without a GPU. */
#ifndef VW_DEVICE_CUDA_DRIVER_H
#define VW_DEVICE_CUDA_DRIVER_H

#include <voxweld/core.h>

#include "device/cuda_types.h"

/* X(name, suffix of the exported symbol, parameters). cuda.h adds the suffix by macro. */
#define VW_CUDA_FUNCTIONS(X)                                                                       \
    X(cuInit, , (unsigned))                                                                        \
    X(cuDriverGetVersion, , (int *))                                                               \
    X(cuGetErrorString, , (cuda_result, const char **))                                            \
    X(cuDeviceGetCount, , (int *))                                                                 \
    X(cuDeviceGet, , (int *, int))                                                                 \
    X(cuDeviceGetName, , (char *, int, int))                                                       \
    X(cuDeviceGetUuid, _v2, (struct CUuuid_st *, int))                                             \
    X(cuDeviceGetPCIBusId, , (char *, int, int))                                                   \
    X(cuDeviceTotalMem, _v2, (size_t *, int))                                                      \
    X(cuDeviceGetAttribute, , (int *, unsigned, int))                                              \
    X(cuDevicePrimaryCtxGetState, , (int, unsigned *, int *))                                      \
    X(cuDevicePrimaryCtxSetFlags, _v2, (int, unsigned))                                            \
    X(cuDevicePrimaryCtxRetain, , (cuda_context *, int))                                           \
    X(cuDevicePrimaryCtxRelease, _v2, (int))                                                       \
    X(cuCtxPushCurrent, _v2, (cuda_context))                                                       \
    X(cuCtxPopCurrent, _v2, (cuda_context *))                                                      \
    X(cuStreamCreate, , (cuda_stream *, unsigned))                                                 \
    X(cuStreamDestroy, _v2, (cuda_stream))                                                         \
    X(cuStreamSynchronize, , (cuda_stream))                                                        \
    X(cuStreamWaitEvent, , (cuda_stream, cuda_event, unsigned))                                    \
    X(cuEventCreate, , (cuda_event *, unsigned))                                                   \
    X(cuEventDestroy, _v2, (cuda_event))                                                           \
    X(cuEventRecord, , (cuda_event, cuda_stream))                                                  \
    X(cuEventQuery, , (cuda_event))                                                                \
    X(cuEventSynchronize, , (cuda_event))                                                          \
    X(cuEventElapsedTime, , (float *, cuda_event, cuda_event))                                     \
    X(cuMemAlloc, _v2, (cuda_address *, size_t))                                                   \
    X(cuMemFree, _v2, (cuda_address))                                                              \
    X(cuMemHostAlloc, , (void **, size_t, unsigned))                                               \
    X(cuMemHostGetDevicePointer, _v2, (cuda_address *, void *, unsigned))                          \
    X(cuMemFreeHost, , (void *))                                                                   \
    X(cuMemsetD8Async, , (cuda_address, unsigned char, size_t, cuda_stream))                       \
    X(cuMemcpyAsync, , (cuda_address, cuda_address, size_t, cuda_stream))                          \
    X(cuMemcpy2DAsync, _v2, (const struct CUDA_MEMCPY2D_st *, cuda_stream))                        \
    X(cuMemcpy3DAsync, _v2, (const struct CUDA_MEMCPY3D_st *, cuda_stream))                        \
    X(cuArray3DCreate, _v2, (cuda_array *, const struct CUDA_ARRAY3D_DESCRIPTOR_st *))             \
    X(cuArrayDestroy, , (cuda_array))                                                              \
    X(cuTexObjectCreate, ,                                                                         \
      (cuda_texture *, const struct CUDA_RESOURCE_DESC_st *, const struct CUDA_TEXTURE_DESC_st *,  \
       const struct CUDA_RESOURCE_VIEW_DESC_st *))                                                 \
    X(cuTexObjectDestroy, , (cuda_texture))                                                        \
    X(cuModuleLoadData, , (cuda_module *, const void *))                                           \
    X(cuModuleUnload, , (cuda_module))                                                             \
    X(cuModuleGetFunction, , (cuda_function *, cuda_module, const char *))                         \
    X(cuModuleGetGlobal, _v2, (cuda_address *, size_t *, cuda_module, const char *))               \
    X(cuFuncGetAttribute, , (int *, unsigned, cuda_function))                                      \
    X(cuFuncSetAttribute, , (cuda_function, unsigned, int))                                        \
    X(cuLaunchKernel, ,                                                                            \
      (cuda_function, unsigned, unsigned, unsigned, unsigned, unsigned, unsigned, unsigned,        \
       cuda_stream, void **, void **))                                                             \
    X(cuLaunchCooperativeKernel, ,                                                                 \
      (cuda_function, unsigned, unsigned, unsigned, unsigned, unsigned, unsigned, unsigned,        \
       cuda_stream, void **))                                                                      \
    X(cuGraphCreate, , (cuda_graph *, unsigned))                                                   \
    X(cuGraphAddKernelNode, _v2,                                                                   \
      (cuda_node *, cuda_graph, const cuda_node *, size_t,                                         \
       const struct CUDA_KERNEL_NODE_PARAMS_v2_st *))                                              \
    X(cuGraphAddMemsetNode, ,                                                                      \
      (cuda_node *, cuda_graph, const cuda_node *, size_t,                                         \
       const struct CUDA_MEMSET_NODE_PARAMS_st *, cuda_context))                                   \
    X(cuGraphAddMemcpyNode, ,                                                                      \
      (cuda_node *, cuda_graph, const cuda_node *, size_t, const struct CUDA_MEMCPY3D_st *,        \
       cuda_context))                                                                              \
    X(cuGraphKernelNodeSetAttribute, ,                                                             \
      (cuda_node, unsigned, const union CUlaunchAttributeValue_union *))                           \
    X(cuGraphInstantiateWithFlags, , (cuda_graph_exec *, cuda_graph, unsigned long long))          \
    X(cuGraphDestroy, , (cuda_graph))                                                              \
    X(cuGraphLaunch, , (cuda_graph_exec, cuda_stream))                                             \
    X(cuGraphExecDestroy, , (cuda_graph_exec))

#define VW_DECLARE_CUDA_FUNCTION(name, suffix, parameters)                                         \
    cuda_result(*name) parameters; /* NOLINT(bugprone-macro-parentheses) */

typedef struct vw_cuda_driver {
    void *library; /* from dlopen() */
    int version;   /* 1000 * major + 10 * minor of the newest CUDA that it runs */
    int gpus;      /* at least one */
    VW_CUDA_FUNCTIONS(VW_DECLARE_CUDA_FUNCTION)
} vw_cuda_driver;

/* Why no GPU can be used. */
typedef struct vw_cuda_absence {
    char cause[512];
    const char *remedy;
    bool is_fault; /* a driver is there and does not work */
} vw_cuda_absence;

/* Opens and starts the driver, once per process. VW_ERROR_UNAVAILABLE gives cause and remedy. */
vw_status vw_cuda_driver_open(const vw_cuda_driver **driver);

/* The same two apart, or null if the driver opens. */
const vw_cuda_absence *vw_cuda_driver_absence(void);

/* Whether we or another library have already tried to start it. Asking does not. */
bool vw_cuda_driver_is_started(void);

/* Turns the result of the driver's `function` into a status, with a message. */
vw_status vw_cuda_check(cuda_result result, const char *function);

/* Calls a driver function that needs no current context. */
#define VW_CUDA(driver, function, ...) vw_cuda_check((driver)->function(__VA_ARGS__), #function)

#endif
