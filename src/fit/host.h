/* Host arrays that last to the end of a block. */
#ifndef VW_FIT_HOST_H
#define VW_FIT_HOST_H

#include "core/status.h"

#include <stdlib.h>

enum {
    VW_MAX_HOST_ARRAYS = 16
};

typedef struct vw_host_arrays {
    int count;
    void *held[VW_MAX_HOST_ARRAYS];
} vw_host_arrays;

#define VW_HOST_ARRAYS(name) __attribute__((cleanup(vw_host_release))) vw_host_arrays name = {0}

/* Zeros. `pointer` is the address of a pointer of any type. */
vw_status vw_host_take(vw_host_arrays *arrays, size_t count, size_t size, void *pointer);

#define VW_HOST_TAKE(arrays, count, pointer)                                                       \
    vw_host_take(arrays, (size_t)(count), sizeof **(pointer), (void *)(pointer))

void vw_host_release(vw_host_arrays *arrays);

#endif
