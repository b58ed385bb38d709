#include "device/buffers.h"

#include <voxweld/memory.h>

#include "core/status.h"
#include "device/allocator.h"

#include <string.h>

vw_status vw_buffers_take(vw_buffers *buffers, size_t bytes, void *pointer)
{
    if (buffers->count == VW_MAX_BUFFERS)
        return VW_FAIL(VW_ERROR_MEMORY, "an operation needs more than %d buffers", VW_MAX_BUFFERS);
    void *memory;
    VW_TRY(vw_allocate(buffers->context, bytes, &memory));
    buffers->held[buffers->count].memory = memory;
    buffers->held[buffers->count++].bytes = bytes;
    memcpy(pointer, &memory, sizeof memory);
    return VW_OK;
}

vw_status vw_buffers_upload(vw_buffers *buffers, const void *source, size_t bytes, void *pointer)
{
    VW_TRY(vw_buffers_take(buffers, bytes, pointer));
    return vw_copy(buffers->context, buffers->held[buffers->count - 1].memory, source, bytes);
}

void vw_buffers_move(vw_buffers *from, const void *memory, vw_buffers *to)
{
    for (int i = 0; i < from->count; i++) {
        if (from->held[i].memory == memory) {
            to->held[to->count++] = from->held[i];
            from->held[i] = from->held[--from->count];
            return;
        }
    }
}

void vw_buffers_move_all(vw_buffers *from, vw_buffers *to)
{
    while (from->count > 0)
        vw_buffers_move(from, from->held[0].memory, to);
}

size_t vw_buffers_bytes(const vw_buffers *buffers)
{
    size_t bytes = 0;
    for (int i = 0; i < buffers->count; i++)
        bytes += buffers->held[i].bytes;
    return bytes;
}

void vw_buffers_release(vw_buffers *buffers)
{
    while (buffers->count > 0)
        vw_release(buffers->context, buffers->held[--buffers->count].memory);
}
