/* Holds our declarations of the driver, NVRTC and NVML against NVIDIA's headers, at compile time.
 */
#include "device/cuda_driver.h"
#include "device/nvml.h"
#include "device/nvrtc.h"
#include "view/cuda_graphics.h"

#include <assert.h>
#include <cuda.h>
#include <nvrtc.h>

/* We take the newer of these from every driver, and the older of the next, whose successor came
 * with driver 570. Headers choose by their own age. */
#ifndef cuDeviceGetUuid
#define cuDeviceGetUuid cuDeviceGetUuid_v2
#endif
#ifdef cuEventElapsedTime
#undef cuEventElapsedTime
extern __typeof__(cuEventElapsedTime_v2) cuEventElapsedTime;
#endif

#define HAS_TYPE(function, parameters)                                                             \
    __builtin_types_compatible_p(__typeof__(function),                                             \
                                 unsigned parameters) /* NOLINT(bugprone-macro-parentheses) */

#define TEXT_OF(name) #name

/* As an argument, `name` has been through cuda.h's macro by the time TEXT_OF() sees it. So this
 * fails if we open a symbol of another version than the header would. */
#define CHECK_DRIVER_FUNCTION(name, suffix, parameters)                                            \
    static_assert(HAS_TYPE(name, parameters), #name " has another type");                          \
    static_assert(sizeof TEXT_OF(name) == sizeof #name #suffix &&                                  \
                      HAS_TYPE(name##suffix, parameters),                                          \
                  #name " has another suffix");
VW_CUDA_FUNCTIONS(CHECK_DRIVER_FUNCTION)

#define CHECK_CONSTANT(name, value) static_assert((name) == (value), #name " has another value");
VW_CUDA_CONSTANTS(CHECK_CONSTANT)

#define CHECK_FUNCTION(name, parameters)                                                           \
    static_assert(HAS_TYPE(name, parameters), #name " has another type");
VW_NVRTC_FUNCTIONS(CHECK_FUNCTION)

#define CHECK_SIZE(ours, theirs) static_assert(sizeof(ours) == sizeof(theirs), #theirs)
#define CHECK_MEMBER(ours, member, theirs, their_member)                                           \
    static_assert(offsetof(ours, member) == offsetof(theirs, their_member), #their_member)

CHECK_SIZE(cuda_uuid, CUuuid);
CHECK_SIZE(cuda_launch_attribute, CUlaunchAttributeValue);

CHECK_SIZE(cuda_launch, CUDA_KERNEL_NODE_PARAMS);
CHECK_MEMBER(cuda_launch, grid, CUDA_KERNEL_NODE_PARAMS, gridDimX);
CHECK_MEMBER(cuda_launch, block, CUDA_KERNEL_NODE_PARAMS, blockDimX);
CHECK_MEMBER(cuda_launch, shared_bytes, CUDA_KERNEL_NODE_PARAMS, sharedMemBytes);
CHECK_MEMBER(cuda_launch, arguments, CUDA_KERNEL_NODE_PARAMS, kernelParams);

CHECK_SIZE(cuda_fill, CUDA_MEMSET_NODE_PARAMS);
CHECK_MEMBER(cuda_fill, value, CUDA_MEMSET_NODE_PARAMS, value);
CHECK_MEMBER(cuda_fill, element_bytes, CUDA_MEMSET_NODE_PARAMS, elementSize);
CHECK_MEMBER(cuda_fill, width, CUDA_MEMSET_NODE_PARAMS, width);

#define CHECK_COPY(ours, theirs)                                                                   \
    CHECK_SIZE(ours, theirs);                                                                      \
    CHECK_MEMBER(ours, from.memory_type, theirs, srcMemoryType);                                   \
    CHECK_MEMBER(ours, from.host, theirs, srcHost);                                                \
    CHECK_MEMBER(ours, from.device, theirs, srcDevice);                                            \
    CHECK_MEMBER(ours, from.pitch, theirs, srcPitch);                                              \
    CHECK_MEMBER(ours, to.memory_type, theirs, dstMemoryType);                                     \
    CHECK_MEMBER(ours, to.device, theirs, dstDevice);                                              \
    CHECK_MEMBER(ours, to.array, theirs, dstArray);                                                \
    CHECK_MEMBER(ours, to.pitch, theirs, dstPitch);                                                \
    CHECK_MEMBER(ours, width_bytes, theirs, WidthInBytes);                                         \
    CHECK_MEMBER(ours, height, theirs, Height)
CHECK_COPY(cuda_copy_2d, CUDA_MEMCPY2D);
CHECK_COPY(cuda_copy_3d, CUDA_MEMCPY3D);
CHECK_MEMBER(cuda_copy_3d, from.rows_per_slice, CUDA_MEMCPY3D, srcHeight);
CHECK_MEMBER(cuda_copy_3d, depth, CUDA_MEMCPY3D, Depth);

CHECK_SIZE(cuda_array_shape, CUDA_ARRAY3D_DESCRIPTOR);
CHECK_MEMBER(cuda_array_shape, height, CUDA_ARRAY3D_DESCRIPTOR, Height);
CHECK_MEMBER(cuda_array_shape, depth, CUDA_ARRAY3D_DESCRIPTOR, Depth);
CHECK_MEMBER(cuda_array_shape, format, CUDA_ARRAY3D_DESCRIPTOR, Format);
CHECK_MEMBER(cuda_array_shape, channels, CUDA_ARRAY3D_DESCRIPTOR, NumChannels);

CHECK_SIZE(cuda_resource, CUDA_RESOURCE_DESC);
CHECK_MEMBER(cuda_resource, array, CUDA_RESOURCE_DESC, res.array.hArray);

CHECK_SIZE(cuda_sampler, CUDA_TEXTURE_DESC);
CHECK_MEMBER(cuda_sampler, filter_mode, CUDA_TEXTURE_DESC, filterMode);
CHECK_MEMBER(cuda_sampler, flags, CUDA_TEXTURE_DESC, flags);

#if __has_include(<nvml.h>)
#include <nvml.h>

VW_NVML_FUNCTIONS(CHECK_FUNCTION)
CHECK_SIZE(nvml_memory, nvmlMemory_t);
CHECK_MEMBER(nvml_memory, free, nvmlMemory_t, free);
CHECK_SIZE(nvml_load, nvmlUtilization_t);
CHECK_MEMBER(nvml_load, gpu, nvmlUtilization_t, gpu);
#endif

#if __has_include(<cudaGL.h>) && __has_include(<GL/gl.h>)
#include <cudaGL.h>

VW_CUDA_GRAPHICS_FUNCTIONS(CHECK_DRIVER_FUNCTION)
VW_CUDA_GRAPHICS_CONSTANTS(CHECK_CONSTANT)
#endif
