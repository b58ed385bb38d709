#include "device/copy.h"

#include "core/status.h"
#include "device/graph.h"

#include <string.h>

enum {
    BAND_ROWS = 8 /* for each of the CPU's tasks */
};

vw_status vw_fill(vw_context *context, void *memory, uint8_t value, size_t bytes)
{
    VW_REQUIRE(context);
    if (bytes == 0)
        return VW_OK;
    VW_REQUIRE(memory);
    if (context->recorder)
        return vw_record_fill(context, memory, value, bytes);
    if (vw_on_gpu(context))
        return VW_CUDA_ON(&context->gpu, cuMemsetD8Async, (cuda_address)memory, value, bytes,
                          context->stream->handle);
    memset(memory, value, bytes);
    return VW_OK;
}

vw_status vw_copy(vw_context *context, void *to, const void *from, size_t bytes)
{
    VW_REQUIRE(context);
    if (bytes == 0)
        return VW_OK;
    VW_REQUIRE(to);
    VW_REQUIRE(from);
    if (context->recorder)
        return vw_record_copy(context, to, from, bytes);
    if (vw_on_gpu(context))
        return VW_CUDA_ON(&context->gpu, cuMemcpyAsync, (cuda_address)to, (cuda_address)from, bytes,
                          context->stream->handle);
    memcpy(to, from, bytes);
    return VW_OK;
}

vw_status vw_download(vw_context *context, void *host, const void *from, size_t bytes)
{
    VW_TRY(vw_copy(context, host, from, bytes));
    return vw_stream_wait(context->stream);
}

void vw_pack_rows(void *to, const vw_rows *from)
{
    if (from->pitch == from->bytes) {
        memcpy(to, from->first, from->count * from->bytes);
        return;
    }
    for (size_t row = 0; row < from->count; row++)
        memcpy((char *)to + row * from->bytes, (const char *)from->first + row * from->pitch,
               from->bytes);
}

typedef struct packing {
    char *to;
    vw_rows from;
} packing;

static void pack_band(void *argument, int band)
{
    const packing *work = argument;
    const size_t first = (size_t)band * BAND_ROWS;
    vw_rows rows = work->from;
    rows.first = (const char *)rows.first + first * rows.pitch;
    rows.count = rows.count - first < BAND_ROWS ? rows.count - first : BAND_ROWS;
    vw_pack_rows(work->to + first * rows.bytes, &rows);
}

vw_status vw_copy_rows(vw_context *context, void *to, const vw_rows *from)
{
    if (!vw_on_gpu(context)) {
        const int bands = (int)((from->count + BAND_ROWS - 1) / BAND_ROWS);
        vw_pool_run(context->pool, bands, pack_band, &(packing){to, *from});
        return VW_OK;
    }
    const cuda_copy_2d copy = {
        .from = {.memory_type = VW_CU_MEMORYTYPE_UNIFIED,
                 .device = (cuda_address)from->first,
                 .pitch = from->pitch},
        .to = {.memory_type = VW_CU_MEMORYTYPE_UNIFIED,
               .device = (cuda_address)to,
               .pitch = from->bytes},
        .width_bytes = from->bytes,
        .height = from->count,
    };
    return VW_CUDA_ON(&context->gpu, cuMemcpy2DAsync, (const struct CUDA_MEMCPY2D_st *)&copy,
                      context->stream->handle);
}
