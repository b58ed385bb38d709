/* The inside of a sharing, and of its objects. */
#ifndef VW_VIEW_SHARING_H
#define VW_VIEW_SHARING_H

#include <voxweld/sharing.h>

#include "view/cuda_graphics.h"
#include "view/headless.h"
#include "view/opengl.h"

struct vw_sharing {
    vw_sharing_info info;
    vw_context *own_context; /* null if it is borrowed */
    vw_headless headless;
    void *opengl;             /* the context's handle */
    struct vw_window *window; /* whose context that is, for a viewer */
    void *staging;            /* pinned, for copies from a GPU */
    int64_t writes;           /* objects unmapped after writing, so far */
    char renderer[256], copy_reason[512];
};

/* A texture gives kernels no address, so they write a buffer, which OpenGL copies on the GPU. */
struct vw_shared {
    vw_sharing *sharing;
    vw_shared_kind kind;
    vw_tensor tensor; /* its data is null unless it is mapped */
    vw_access access; /* zero unless it is mapped */
    unsigned buffer, texture;
    unsigned immutable; /* a caller's buffer that the host cannot map, for which ours stands in */
    bool borrowed; /* the texture or the immutable buffer if there is one, or else the buffer */
    cuda_graphics resource; /* null where it is copied */
};

/* Makes the OpenGL context current if it is ours, and otherwise checks that it is. Each public call
 * starts with it. */
vw_status vw_sharing_enter(vw_sharing *sharing);

/* From now on, new objects are copied. Says so the first time. */
VW_PRINTF(2) void vw_sharing_give_up(vw_sharing *sharing, const char *reason, ...);

/* Binds its buffer to GL_COPY_WRITE_BUFFER, and returns what was bound there. */
static inline unsigned vw_shared_bind(const vw_shared *shared)
{
    const unsigned earlier = vw_opengl_integer(GL_COPY_WRITE_BUFFER_BINDING);
    vw_glBindBuffer(GL_COPY_WRITE_BUFFER, shared->buffer);
    return earlier;
}

/* Calls one of the driver's graphics functions, as VW_CUDA_RAW() does. */
#define VW_GRAPHICS(sharing, function, ...)                                                        \
    VW_CUDA_RAW_FROM(vw_cuda_graphics_open(), &(sharing)->info.context->gpu, function, __VA_ARGS__)

#endif
