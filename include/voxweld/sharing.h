/* OpenGL buffers and textures that kernels write in place. docs/view.md is the guide.
 *
 * OpenGL, EGL and GLFW are opened only when they are asked for. It needs OpenGL 3.3. Calls leave
 * OpenGL's bindings and pixel storage as they found them, but clear any error that glGetError()
 * has pending. */
#ifndef VOXWELD_SHARING_H
#define VOXWELD_SHARING_H

#include <voxweld/diagnose.h>
#include <voxweld/tensor.h>

/* Joins an OpenGL context to a vw_context. It serves the thread on which the OpenGL context is
 * current, and must outlive its buffers. */
typedef struct vw_sharing vw_sharing;

typedef struct vw_sharing_options {
    size_t size;
    /* Make an OpenGL context with no display, through EGL, on the GPU of the vw_context if it can
     * draw. That is current until the sharing is closed, and draws into framebuffer objects only.
     * By default the caller's current OpenGL context is used. */
    bool headless;
    /* Copy even where sharing is possible. False, unless VOXWELD_SHARING is "copy". */
    bool copy;
    /* To borrow. Null opens one with the options below, in which "auto" means the GPU that drives
     * the caller's OpenGL context, if one does. */
    vw_context *context;
    const vw_context_options *context_options;
} vw_sharing_options;

VW_API void vw_sharing_options_init(vw_sharing_options *options, size_t size);

static inline vw_sharing_options vw_sharing_defaults(void)
{
    vw_sharing_options options;
    vw_sharing_options_init(&options, sizeof options);
    return options;
}

/* Where memory cannot be shared, every call below works by copying, and a notice in the log says
 * why. Without OpenGL it is VW_ERROR_UNAVAILABLE. Null options are the defaults. */
VW_API vw_status vw_sharing_open(const vw_sharing_options *options, vw_sharing **sharing);

VW_API void vw_sharing_close(vw_sharing **sharing);

typedef struct vw_sharing_info {
    vw_context *context;
    const char *renderer;    /* as OpenGL names it */
    const char *copy_reason; /* null while memory is shared */
    int64_t bytes_copied;    /* through the host so far, to OpenGL and from it */
} vw_sharing_info;

/* Owned by the sharing, and kept up to date by it. */
VW_API const vw_sharing_info *vw_sharing_get_info(const vw_sharing *sharing);

/* Reports each renderer that EGL has, and whether there is a GLFW for windows. */
VW_API void vw_sharing_diagnose(vw_finding_fn *report, void *user);

/* An OpenGL object, seen as a densely packed tensor. It is OpenGL's, except while it is mapped. */
typedef struct vw_shared vw_shared;

/* The last two are [height, width] or [height, width, 1 to 4] of uint8, uint16, float16 or float32,
 * with the row at texture coordinate zero first. */
typedef enum vw_shared_kind {
    VW_SHARED_VERTICES, /* a buffer object of any shape: attributes, indices or other data */
    VW_SHARED_PIXELS,   /* a buffer object, for GL_PIXEL_UNPACK_BUFFER or GL_PIXEL_PACK_BUFFER */
    VW_SHARED_TEXTURE,  /* level 0 of a GL_TEXTURE_2D whose format is not an integer one */
} vw_shared_kind;

/* Makes the OpenGL object, whose contents are undefined. A texture is filtered linearly. */
VW_API vw_status vw_shared_create(vw_sharing *sharing, vw_shared_kind kind, vw_dtype dtype,
                                  int rank, const int64_t *shape, vw_shared **shared);

/* Borrows the caller's object. A buffer must be large enough, and a texture of that size. Until it
 * is destroyed, only vw_shared_resize() may give it new storage. */
VW_API vw_status vw_shared_register(vw_sharing *sharing, vw_shared_kind kind, unsigned name,
                                    vw_dtype dtype, int rank, const int64_t *shape,
                                    vw_shared **shared);

/* Unmaps it if need be, and deletes the object unless it was borrowed. */
VW_API void vw_shared_destroy(vw_shared **shared);

/* Gives it another shape of the same rank, with undefined contents. It keeps its name. */
VW_API vw_status vw_shared_resize(vw_shared *shared, const int64_t *shape);

typedef enum vw_access {
    VW_ACCESS_WRITE = 1, /* whatever is not written is undefined afterwards */
    VW_ACCESS_READ = 2,
    VW_ACCESS_READ_WRITE = 3,
} vw_access;

/* Takes `count` objects of one sharing from OpenGL, and gives a tensor on the context's device for
 * each. Work queued on the current stream follows the drawing asked for so far. The addresses last
 * until unmapping. Mapping is slow, so map all that a frame needs in one call. If one is mapped
 * already, or anything else fails, none is mapped by the call. */
VW_API vw_status vw_shared_map(vw_shared *const *shared, int count, vw_access access,
                               vw_tensor *tensors);

/* Gives them back. Later drawing follows the work queued on the current stream. */
VW_API vw_status vw_shared_unmap(vw_shared *const *shared, int count);

/* Its name in OpenGL, to bind. Ask before each use: it is an error while the object is mapped. */
VW_API vw_status vw_shared_use(const vw_shared *shared, unsigned *name);

#endif
