/* A stable radix sort, on a context's device. */
#ifndef VW_GRID_SORT_H
#define VW_GRID_SORT_H

#include "device/buffers.h"

typedef struct vw_sorted {
    uint32_t *keys;
    int32_t *order; /* where each of them was */
} vw_sorted;

/* Sorts keys that are at most `greatest`; or that are less than it, or all ones. The result is
 * taken from `buffers`. */
vw_status vw_sort(vw_buffers *buffers, const uint32_t *keys, int count, uint32_t greatest,
                  vw_sorted *sorted);

#endif
