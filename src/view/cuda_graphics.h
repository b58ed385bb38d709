/* The CUDA driver's calls for OpenGL's buffers. They are apart from the rest because a driver may
 * lack them, as WSL's does. */
#ifndef VW_VIEW_CUDA_GRAPHICS_H
#define VW_VIEW_CUDA_GRAPHICS_H

#include "device/cuda_driver.h"

typedef struct CUgraphicsResource_st *cuda_graphics;

/* As VW_CUDA_FUNCTIONS and VW_CUDA_CONSTANTS. */
#define VW_CUDA_GRAPHICS_FUNCTIONS(X)                                                              \
    X(cuGLGetDevices, _v2, (unsigned *, int *, unsigned, unsigned))                                \
    X(cuGraphicsGLRegisterBuffer, , (cuda_graphics *, unsigned, unsigned))                         \
    X(cuGraphicsUnregisterResource, , (cuda_graphics))                                             \
    X(cuGraphicsResourceSetMapFlags, _v2, (cuda_graphics, unsigned))                               \
    X(cuGraphicsMapResources, , (unsigned, cuda_graphics *, cuda_stream))                          \
    X(cuGraphicsResourceGetMappedPointer, _v2, (cuda_address *, size_t *, cuda_graphics))          \
    X(cuGraphicsUnmapResources, , (unsigned, cuda_graphics *, cuda_stream))

#define VW_CUDA_GRAPHICS_CONSTANTS(X)                                                              \
    X(CU_GL_DEVICE_LIST_ALL, 1)                                                                    \
    X(CU_GRAPHICS_MAP_RESOURCE_FLAGS_NONE, 0)                                                      \
    X(CU_GRAPHICS_MAP_RESOURCE_FLAGS_READ_ONLY, 1)                                                 \
    X(CU_GRAPHICS_MAP_RESOURCE_FLAGS_WRITE_DISCARD, 2)

enum {
    VW_CUDA_GRAPHICS_CONSTANTS(VW_DEFINE_CONSTANT)
};

typedef struct vw_cuda_graphics {
    VW_CUDA_GRAPHICS_FUNCTIONS(VW_DECLARE_CUDA_FUNCTION)
} vw_cuda_graphics;

/* Null if there is no driver, or it lacks them. */
const vw_cuda_graphics *vw_cuda_graphics_open(void);

/* The index of the GPU that drives the current OpenGL context, or -1 if CUDA knows of none. */
int vw_gpu_of_opengl(void);

#endif
