/* The forms that one direction of a map takes in device memory. */
#ifndef VW_SPARSE_LINKS_H
#define VW_SPARSE_LINKS_H

#include "core/portable.h"

/* Each row has a range of entries, and each entry names the source row that it draws on. In a table
 * every row has `slots` entries, with -1 in those that are empty. Groups have `starts` instead. */
typedef struct links {
    int rows;
    int slots;
    int entries;            /* for groups, at most */
    const int32_t *starts;  /* [rows + 1] */
    const int32_t *sources; /* [entries]; null for 0, 1, 2 and so on */
    const double *weights;  /* [entries], or null */
    /* The table is the other direction's, and so each row's slots are in reverse. That serves a
     * symmetric window from a set to itself. */
    bool mirrored;
    int usual_most; /* if not zero, groups are not expected to have more entries */
} links;

VW_INLINE int first_entry(const links *of, int row)
{
    return of->starts ? of->starts[row] : row * of->slots;
}

/* The one of a row's entries, `first` to `end` - 1, that comes at a position in that range. */
VW_INLINE int entry_at(const links *of, int first, int end, int position)
{
    return of->mirrored ? end - 1 - (position - first) : position;
}

VW_INLINE int source_of(const links *of, int entry)
{
    return of->sources ? of->sources[entry] : entry;
}

/* The row of an entry, or `rows` for one that is past the last. */
VW_INLINE int row_of(const links *of, int entry)
{
    if (!of->starts)
        return entry / of->slots;
    int low = 0;
    for (int high = of->rows; low < high;) {
        const int middle = low + (high - low) / 2;
        if (of->starts[middle + 1] <= entry)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

enum {
    PAIR_BLOCK = 64 /* rows */
};

/* The filled entries of a table, slot by slot and then row by row. */
typedef struct pair_lists {
    int32_t *sources, *rows;
    int32_t *starts;       /* [slots + 1] */
    int32_t *block_starts; /* [slots, blocks], and then the total */
    int slots, blocks;
    int capacity; /* of the first two */
} pair_lists;

VW_INLINE void start_slot(const pair_lists *pairs, int slot)
{
    pairs->starts[slot] = pairs->block_starts[slot * pairs->blocks];
}

enum {
    TILE_GROUP = 32,    /* rows */
    TILE_MAX_GROUPS = 8 /* in any kernel's tile */
};

/* A table's rows, reordered so that each group of them fills few of the slots. Convolution on a GPU
 * skips a slot that a whole group has empty. */
typedef struct row_tiles {
    int32_t *order;   /* [groups, TILE_GROUP]: rows, and -1 after the last */
    uint32_t *masks;  /* [groups, mask_words]: a bit for each slot that any of the group fills */
    int32_t *sources; /* [groups, slots, TILE_GROUP], written only where that bit is set */
    int groups;       /* a multiple of TILE_MAX_GROUPS */
    int slots, mask_words;
} row_tiles;

VW_INLINE int32_t *tile_sources(const row_tiles *tiles, int group, int slot)
{
    return tiles->sources + (int64_t)(group * tiles->slots + slot) * TILE_GROUP;
}

#endif
