#include "fit/host.h"

#include <string.h>

vw_status vw_host_take(vw_host_arrays *arrays, size_t count, size_t size, void *pointer)
{
    void *memory = arrays->count < VW_MAX_HOST_ARRAYS ? calloc(count ? count : 1, size) : NULL;
    if (!memory)
        return VW_OUT_OF_MEMORY();
    arrays->held[arrays->count++] = memory;
    memcpy(pointer, &memory, sizeof memory);
    return VW_OK;
}

void vw_host_release(vw_host_arrays *arrays)
{
    while (arrays->count > 0)
        free(arrays->held[--arrays->count]);
}
