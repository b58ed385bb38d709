/* What the convolution kernels are given, and the shapes that host and device must agree on. */
#ifndef VW_SPARSE_CONV_PASS_H
#define VW_SPARSE_CONV_PASS_H

#include "sparse/element.h"
#include "sparse/links.h"

/* The user's weights as one pass needs them, with strides in elements. */
typedef struct weight_view {
    const char *data;
    int dtype;
    int64_t slot_stride;
    int input_stride, output_stride;
    matrix input_scale; /* if given, a factor for each input channel */
} weight_view;

VW_INLINE int64_t weight_index(const weight_view *of, int slot, int input, int output)
{
    return slot * of->slot_stride + input * of->input_stride + output * of->output_stride;
}

/* Rows that are read in vectors. */
typedef struct operand {
    const char *data;
    uint32_t pitch;
    int bytes; /* of each row, with any zeros that pad it; like the pitch, in whole vectors */
} operand;

/* Weights are packed as [slots, column tiles, steps] panels. A panel has a step's worth of input
 * channels for each of a tile's columns, and is swizzled as it will be in shared memory. */
typedef struct panel_layout {
    int column_tiles, steps;
    int columns, vectors; /* of a panel, and of each of its columns */
} panel_layout;

typedef struct pack_pass {
    weight_view weights;
    int slots, inputs, outputs;
    panel_layout layout;
    char *panels;
    int dtype; /* of the panels */
    bool tf32;
    channel_affine channels;
    char *affine;   /* [2, column tiles * columns] reals: that as factors and addends, or null */
    int *next_tile; /* is set to zero */
} pack_pass;

typedef struct conv_pass {
    row_tiles tiles;
    operand input;
    const char *panels;
    int column_tiles, steps;
    const char *affine;
    matrix residual, output;
    bool relu;
    int *next_tile;
} conv_pass;

VW_INLINE const char *panel_at(const conv_pass *pass, int slot, int column_tile, int step,
                               int bytes)
{
    return pass->panels +
           (int64_t)((slot * pass->column_tiles + column_tile) * pass->steps + step) * bytes;
}

enum {
    PACK_THREADS = 256,
    CONV_TILE_ROWS = 128,

    /* conv.cu */
    PLAIN_GROUPS = CONV_TILE_ROWS / TILE_GROUP,
    PLAIN_THREADS = CONV_TILE_ROWS,
    PLAIN_STEP_BYTES = 64,
    PLAIN_STAGES = 3,

    /* conv_hopper.cu */
    CONSUMERS = 2,
    CONSUMER_ROWS = CONV_TILE_ROWS / CONSUMERS,
    HOPPER_THREADS = CONSUMERS * (4 + 1) * 32, /* four warps each, and a producer */
    HOPPER_STEP_BYTES = 128,
    HOPPER_CONTROL_BYTES = 256, /* of shared memory, after the stages */
};

/* Thread blocks on a multiprocessor, as its registers allow; and the stages that then fit. */
#define HOPPER_RESIDENT(columns) ((columns) <= 128 ? 2 : 1)
#define HOPPER_STAGES(columns) ((columns) == 128 ? 3 : 4)

/* A slot's pairs are shared among workers in proportion to their number. Each worker has a thread
 * block for each tile of the product and each phase; a phase is a part of every slot's pairs. */
typedef struct products_pass {
    pair_lists pairs;
    operand input, gradient;
    int workers, phases;
    int input_tiles, output_tiles;
    int inputs, outputs;
    char *partial_sums; /* [workers, phases, tiles' inputs, tiles' outputs] reals */
    int partial_columns;
    int64_t partial_size; /* in reals, of each worker and phase */
    matrix sums;
} products_pass;

/* The shape of products.cu. Its stages take 48 KiB, or on Hopper as much as the blocks can have. */
#define PRODUCTS_THREADS(hopper) ((hopper) ? 256 : 128)
#define PRODUCTS_RESIDENT(columns) ((columns) <= 64 ? 4 : 256 / (columns))
#define PRODUCTS_STAGES(columns) ((columns) <= 128 ? 3 : 4)
#define PRODUCTS_PAIRS(hopper, columns, factor_bytes)                                              \
    ((hopper) ? 64 : 8192 / (columns) / (factor_bytes) / 16 * 16)
#define PRODUCTS_INPUTS(columns) ((columns) <= 128 ? (columns) : 128)

enum {
    TOTAL_THREADS = 256,
    TOTAL_RUN = 4, /* adjacent sums for each thread */
};

/* Every slot gets at least one. */
VW_INLINE int first_worker(const products_pass *pass, int slot)
{
    const pair_lists *pairs = &pass->pairs;
    const double share = (double)pairs->starts[slot] / max_int(1, pairs->starts[pairs->slots]);
    return slot + (int)(share * (pass->workers - pairs->slots));
}

#endif
