/* The one loop behind pooling, channelwise convolution and every sum over rows: each output row
 * combines a term for each of its links. */
#ifndef VW_SPARSE_REDUCE_STEPS_H
#define VW_SPARSE_REDUCE_STEPS_H

#include "device/step.h"
#include "sparse/element.h"
#include "sparse/links.h"

/* The values of vw_pool_mode. */
typedef enum reduction {
    REDUCE_SUM,
    REDUCE_AVERAGE,
    REDUCE_MAX,
    REDUCE_FIRST,
} reduction;

/* Which row of `factor` a term is multiplied by. */
typedef enum factor_row {
    FACTOR_NONE,
    FACTOR_OF_SOURCE,
    FACTOR_OF_SLOT,
    FACTOR_OF_PARTNER,
    FACTOR_ITSELF, /* the term is squared */
} factor_row;

/* (input[source] - centre[row]) * factor * the link's weight, with whichever of those are given. */
typedef struct reduce_term {
    matrix input, centre, factor;
    factor_row factor_by;
    const int32_t *partners; /* [entries] */
    /* For gradients, what the forward call made of each source: */
    const int32_t *counts;  /* [sources]: the term is divided by this */
    const int32_t *firsts;  /* [sources]: it goes to this row alone */
    const int32_t *winners; /* [sources, channels]: likewise */
} reduce_term;

enum {
    FAN_SHIFT = 4,
    MAX_LEVELS = 7,
};

/* A group may have millions of entries. So aligned blocks of entries that lie within one group are
 * reduced first, then blocks of 16 of those, and so on, and a row takes the largest that fit. The
 * order of the sums then follows from the links alone. */
typedef struct pyramid {
    int levels;
    int leaf_shift; /* a block of the lowest level has 2 to this power entries */
    int first_block[MAX_LEVELS];
    matrix blocks;
    int32_t *winners; /* [blocks, channels] */
} pyramid;

VW_INLINE int block_shift(const pyramid *of, int level)
{
    return of->leaf_shift + level * FAN_SHIFT;
}

typedef struct reduce_pass {
    links over;
    reduction mode;
    reduce_term term;
    matrix addend; /* of each row, if given; it may be the output */
    matrix output;
    int32_t *winners; /* [rows, channels], or null */
    pyramid partial;  /* reduce_block() makes the level after those that it counts */
} reduce_pass;

VW_DECLARE_REAL_STEP(reduce_block, reduce_pass);
VW_DECLARE_REAL_STEP(reduce_row, reduce_pass);

#endif
