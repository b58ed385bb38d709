/* A hash table over the rows of a matrix of coordinates, for host and device. Unlike block_table.h
 * it takes any width and all of int32, by holding row numbers and leaving the coordinates where
 * they are. Many threads may insert at once, or look up at once, but not both.
 *
 * A slot has a row in its low bits, and in the others more of the row's hash. So a search seldom
 * reads the coordinates of any row but the one that it wants. */
#ifndef VW_GRID_COORD_TABLE_H
#define VW_GRID_COORD_TABLE_H

#include "core/atomic.h"

#define COORD_FREE 0xffffffffU

enum {
    COORD_SLOTS_PER_ROW = 4,
    COORD_MAX_ROWS = (1 << 30) - 1,
};

typedef struct coord_table {
    uint32_t *slots; /* [capacity], all COORD_FREE when empty */
    uint32_t capacity;
    uint32_t row_mask;          /* all ones, and greater than any row */
    const int32_t *coordinates; /* [rows, width] */
    int width;
} coord_table;

/* With no slots yet. */
VW_INLINE coord_table coord_table_over(const int32_t *coordinates, int rows, int width)
{
    coord_table table = {NULL, (uint32_t)rows * COORD_SLOTS_PER_ROW + 1, 1, coordinates, width};
    while (table.row_mask < (uint32_t)rows)
        table.row_mask = 2 * table.row_mask + 1;
    return table;
}

/* Here and below, `base` + `shift` may lie beyond int32, and a null shift is zeros. */
VW_INLINE int64_t coord_sum(const int32_t *base, const int32_t *shift, int i)
{
    return (int64_t)base[i] + (shift ? shift[i] : 0);
}

/* A polynomial in the coordinates, so the hash of a sum is the sum of the hashes. */
VW_INLINE uint64_t coord_hash(const int32_t *base, const int32_t *shift, int width)
{
    const uint64_t golden_ratio = 0x9e3779b97f4a7c15;
    uint64_t hash = 0;
    for (int i = 0; i < width; i++)
        hash = (hash + (uint64_t)coord_sum(base, shift, i)) * golden_ratio;
    return hash;
}

/* Unmixed, the hashes of some lattices would cluster. */
VW_INLINE uint64_t coord_mix(uint64_t hash)
{
    const uint64_t any_odd_number = 0xd6e8feb86659fd93;
    return (hash ^ hash >> 32) * any_odd_number;
}

typedef struct coord_probe {
    uint32_t at;
    uint32_t tag; /* the part of a slot above the row */
} coord_probe;

VW_INLINE coord_probe coord_probe_start(const coord_table *table, uint64_t hash)
{
    const uint64_t mixed = coord_mix(hash);
    const coord_probe probe = {(uint32_t)((mixed >> 32) * table->capacity >> 32),
                               (uint32_t)mixed & ~table->row_mask};
    return probe;
}

VW_INLINE void coord_probe_next(const coord_table *table, coord_probe *probe)
{
    probe->at = probe->at + 1 == table->capacity ? 0 : probe->at + 1;
}

VW_INLINE bool coord_slot_is(const coord_table *table, uint32_t slot, const coord_probe *probe,
                             const int32_t *base, const int32_t *shift)
{
    if ((slot & ~table->row_mask) != probe->tag)
        return false;
    const int32_t *held = table->coordinates + (int64_t)(slot & table->row_mask) * table->width;
    bool same = true;
    for (int i = 0; i < table->width; i++)
        same &= held[i] == coord_sum(base, shift, i);
    return same;
}

/* The row of `base` + `shift`, or -1. */
VW_INLINE int coord_table_find(const coord_table *table, const int32_t *base, const int32_t *shift)
{
    const uint64_t hash = coord_hash(base, shift, table->width);
    for (coord_probe probe = coord_probe_start(table, hash);; coord_probe_next(table, &probe)) {
        const uint32_t slot = table->slots[probe.at];
        if (slot == COORD_FREE)
            return -1;
        if (coord_slot_is(table, slot, &probe, base, shift))
            return (int)(slot & table->row_mask);
    }
}

/* Returns the slot of the row's coordinate. When all have been inserted, that holds the first of
 * the rows that have it, whichever came first in the race. */
VW_INLINE uint32_t coord_table_insert(const coord_table *table, int row)
{
    const int32_t *coordinate = table->coordinates + (int64_t)row * table->width;
    coord_probe probe = coord_probe_start(table, coord_hash(coordinate, NULL, table->width));
    const uint32_t own = probe.tag | (uint32_t)row;
    for (;; coord_probe_next(table, &probe)) {
        const uint32_t held = claim_if(&table->slots[probe.at], COORD_FREE, own);
        if (held == COORD_FREE)
            return probe.at;
        if (coord_slot_is(table, held, &probe, coordinate, NULL)) {
            if (own < held)
                lower_to(&table->slots[probe.at], own);
            return probe.at;
        }
    }
}

#endif
