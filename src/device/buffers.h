/* A few allocations that are freed together: an operation's scratch memory, or all that an object
 * holds. */
#ifndef VW_DEVICE_BUFFERS_H
#define VW_DEVICE_BUFFERS_H

#include <voxweld/context.h>

enum {
    VW_MAX_BUFFERS = 24
};

typedef struct vw_buffers {
    vw_context *context;
    int count;
    struct {
        void *memory;
        size_t bytes;
    } held[VW_MAX_BUFFERS];
} vw_buffers;

/* Declares buffers that are released when the block ends, however it ends. */
#define VW_SCRATCH(name, owner)                                                                    \
    __attribute__((cleanup(vw_buffers_release))) vw_buffers name = {.context = (owner)}

/* Allocates, without clearing. `pointer` is the address of a pointer of any type. */
vw_status vw_buffers_take(vw_buffers *buffers, size_t bytes, void *pointer);

/* The same for an array of what `*pointer` points to. */
#define VW_TAKE(buffers, count, pointer)                                                           \
    vw_buffers_take(buffers, (size_t)(count) * sizeof **(pointer), (void *)(pointer))

/* Allocates a copy of `source`, which `vw_copy` must be able to read. */
vw_status vw_buffers_upload(vw_buffers *buffers, const void *source, size_t bytes, void *pointer);

#define VW_UPLOAD(buffers, source, count, pointer)                                                 \
    vw_buffers_upload(buffers, source, (size_t)(count) * sizeof **(pointer), (void *)(pointer))

/* Hands one allocation to `to`, which is how a result outlives the scratch that it was made in.
 * Takes null. */
void vw_buffers_move(vw_buffers *from, const void *memory, vw_buffers *to);

void vw_buffers_move_all(vw_buffers *from, vw_buffers *to);

size_t vw_buffers_bytes(const vw_buffers *buffers);

/* Frees them all, after the work queued on the current stream. */
void vw_buffers_release(vw_buffers *buffers);

#endif
