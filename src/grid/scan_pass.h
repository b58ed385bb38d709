/* What the kernels of a scan and of a sort are given. */
#ifndef VW_GRID_SCAN_PASS_H
#define VW_GRID_SCAN_PASS_H

#include "core/portable.h"

enum {
    SCAN_THREADS = 256,
    SCAN_RUN = 8, /* adjacent values that a thread takes at a time */
    SCAN_TILE = SCAN_THREADS * SCAN_RUN,
    SCAN_MAX_RANGES = 1024,
};

/* Each thread block has one range of the values. */
typedef struct scan_pass {
    int32_t *values;
    int32_t *range_sums;
    int count;
    int range; /* a whole number of tiles */
} scan_pass;

enum {
    DIGIT_BITS = 8,
    DIGITS = 1 << DIGIT_BITS,
    SORT_THREADS = DIGITS,
    SORT_ROUNDS = 8, /* keys for each thread */
    SORT_TILE = SORT_THREADS * SORT_ROUNDS,
    SORT_FEW_TILES = 64, /* each of which can add up all the counts sooner than a scan would */
};

/* One round of a radix sort, which orders by one digit. */
typedef struct sort_pass {
    const uint32_t *keys;
    const int32_t *order; /* null in the first round, for 0, 1, 2 and so on */
    uint32_t *next_keys;
    int32_t *next_order;
    int32_t *places; /* [DIGITS, tiles]: how many keys; once scanned, where the first goes */
    int count, tiles;
    int shift;
} sort_pass;

/* The counts of few tiles are not scanned, and are [tiles, DIGITS]. */
VW_INLINE bool is_scanned(const sort_pass *pass)
{
    return pass->tiles > SORT_FEW_TILES;
}

VW_INLINE int digit_of(const sort_pass *pass, uint32_t key)
{
    return key >> pass->shift & (DIGITS - 1);
}

#endif
