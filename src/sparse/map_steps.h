/* The steps that fill a map's table, and that turn it into the other forms of links.h. */
#ifndef VW_SPARSE_MAP_STEPS_H
#define VW_SPARSE_MAP_STEPS_H

#include "device/step.h"
#include "grid/coord_table.h"
#include "sparse/links.h"
#include "sparse/points_math.h"

enum {
    MAX_ENTRIES = 0x7ff00000 /* of a table: 2^31, less room for rounding counts up */
};

typedef struct search_pass {
    const int32_t *from; /* [rows, width] */
    coord_table to;
    const int32_t *offsets; /* [slots, width] */
    int32_t *found;         /* [rows, slots] */
    int slots;
    int cell[MAX_AXES]; /* the tensor stride of `to` */
} search_pass;

VW_DECLARE_SPLIT_STEP(find_neighbours, search_pass);
VW_DECLARE_STEP(find_cell, search_pass);

typedef struct transpose_pass {
    links table;
    int32_t *reversed; /* [source rows, slots], -1 at first */
    /* For groups: the table's entries, sorted by source. Their numbers become their rows. */
    const uint32_t *sorted_sources;
    int32_t *members;
    int32_t *starts;
    double *weights;
} transpose_pass;

VW_DECLARE_SPLIT_STEP(reverse_entry, transpose_pass);
VW_DECLARE_STEP(start_group, transpose_pass);
VW_DECLARE_STEP(name_member, transpose_pass);

typedef struct pairs_pass {
    links table;
    pair_lists pairs;
} pairs_pass;

VW_DECLARE_SPLIT_STEP(count_pairs, pairs_pass);

enum {
    PAIRS_THREADS = 4 * PAIR_BLOCK
};

enum {
    KEY_SLOTS = 26 /* as many as 3 x 3 x 3 has round its centre */
};

typedef struct tiles_pass {
    links table;
    row_tiles tiles;
    uint32_t *keys;
    int key_slots[KEY_SLOTS]; /* those that rows are sorted by, the weightiest first */
    int key_bits;
    int chunk_shift;       /* rows are sorted within chunks of 2 to this power */
    const int32_t *sorted; /* [rows] */
} tiles_pass;

VW_DECLARE_STEP(key_row, tiles_pass);

typedef struct survey_pass {
    links over;
    integers labels;
    int64_t ignore_label;
    integers results; /* [rows] */
} survey_pass;

VW_DECLARE_STEP(find_first_source, survey_pass);
VW_DECLARE_STEP(count_sources, survey_pass);
VW_DECLARE_STEP(agree_on_label, survey_pass);

#endif
