/* A task owns a block of output rows, which stays in the cache while each offset's pairs add to it.
 */
#include "sparse/affine.h"
#include "sparse/check.h"
#include "sparse/conv.h"
#include "sparse/micro_kernel.h"

#include <string.h>

enum {
    BLOCK_BYTES = 128 << 10, /* of output */
    LEAST_TASKS = 32,        /* to share among threads, where there are that many blocks */
};

typedef struct convolution {
    const vw_convolution *job;
    pair_lists pairs;
    matrix affine; /* [2, channels]: factors and addends, if there are any */
    real *packed;  /* [slots, panels], with the factors folded in */
    size_t slot_size;
    int blocks_per_task;
} convolution;

static real *row_of_matrix(const matrix *of, int row)
{
    return (real *)(of->data + row * of->pitch);
}

static panel packed_panel(const convolution *work, int slot, int column)
{
    const int depth = work->job->input.columns;
    return (panel){work->packed + slot * work->slot_size + (size_t)column * depth, depth,
                   min_int(PANEL_COLUMNS, work->job->output.columns - column)};
}

static void pack_slot(void *argument, int slot)
{
    const convolution *work = argument;
    const weight_view *weights = &work->job->weights;
    const real *input_scale = (const real *)weights->input_scale.data;
    const real *output_scale = (const real *)work->affine.data;
    for (int column = 0; column < work->job->output.columns; column += PANEL_COLUMNS) {
        const panel target = packed_panel(work, slot, column);
        real *to = (real *)target.values;
        for (int input = 0; input < target.depth; input++, to += padded_columns(target.columns)) {
            const real *from =
                (const real *)weights->data + weight_index(weights, slot, input, column);
            const real scale = input_scale ? input_scale[input] : 1;
            for (int i = 0; i < target.columns; i++)
                to[i] = from[i * weights->output_stride] *
                        (output_scale ? output_scale[column + i] : scale);
            for (int i = target.columns; i < padded_columns(target.columns); i++)
                to[i] = 0;
        }
    }
}

static void start_row(const convolution *work, int row)
{
    const vw_convolution *job = work->job;
    real *output = row_of_matrix(&job->output, row);
    const size_t bytes = job->output.columns * sizeof *output;
    if (job->residual.data)
        memmove(output, row_of_matrix(&job->residual, row), bytes);
    else
        memset(output, 0, bytes);
    for (int i = 0; work->affine.data && i < job->output.columns; i++)
        output[i] += row_of_matrix(&work->affine, 1)[i];
}

static void rectify_row(const matrix *output, int row)
{
    real *values = row_of_matrix(output, row);
    for (int i = 0; i < output->columns; i++)
        values[i] = values[i] < 0 ? 0 : values[i];
}

VW_INLINE void prefetch_sources(const matrix *input, const pair_lists *pairs, int first, int end)
{
    for (int pair = first; pair < end; pair++)
        for (int column = 0; column < input->columns; column += LINE_VALUES)
            __builtin_prefetch(row_of_matrix(input, pairs->sources[pair]) + column);
}

static void add_pairs(const convolution *work, int slot, int first, int end)
{
    const matrix input = work->job->input;
    const matrix output = work->job->output;
    const pair_lists pairs = work->pairs;
    for (int column = 0; column < output.columns; column += PANEL_COLUMNS) {
        const panel weights = packed_panel(work, slot, column);
        for (int pair = first; pair < end; pair += MICRO_ROWS) {
            micro_tile tile;
            tile.ahead = (prefetches){0};
            tile.count = min_int(MICRO_ROWS, end - pair);
            VW_UNROLL
            for (int i = 0; i < MICRO_ROWS; i++) {
                const int at = min_int(pair + i, end - 1);
                tile.factors[i] = row_of_matrix(&input, pairs.sources[at]);
                tile.sums[i] = row_of_matrix(&output, pairs.rows[at]) + column;
            }
            if (column == 0)
                prefetch_sources(&input, &pairs, pair + MICRO_ROWS,
                                 min_int(pair + 2 * MICRO_ROWS, end));
            multiply_tile(&tile, 1, &weights);
        }
    }
}

static void convolve_block(void *argument, int task)
{
    const convolution *work = argument;
    const vw_convolution *job = work->job;
    const pair_lists *pairs = &work->pairs;
    const int first_block = task * work->blocks_per_task;
    const int end_block = min_int(first_block + work->blocks_per_task, pairs->blocks);
    const int first_row = first_block * PAIR_BLOCK;
    const int end_row = min_int(end_block * PAIR_BLOCK, (int)job->map->info.output_rows);
    for (int row = first_row; row < end_row; row++)
        start_row(work, row);
    for (int slot = 0; slot < pairs->slots; slot++) {
        const int32_t *starts = pairs->block_starts + slot * pairs->blocks;
        add_pairs(work, slot, starts[first_block], starts[end_block]);
    }
    for (int row = first_row; job->relu && row < end_row; row++)
        rectify_row(&job->output, row);
}

vw_status VW_REAL_NAME(vw_convolve_cpu)(vw_context *context, const vw_convolution *job)
{
    const size_t columns = padded_columns(job->output.columns);
    convolution work = {.job = job, .slot_size = columns * job->input.columns};
    VW_SCRATCH(scratch, context);
    VW_TRY(vw_map_pairs(job->map, &work.pairs));
    VW_TRY(VW_TAKE(&scratch, work.pairs.slots * work.slot_size, &work.packed));
    if (changes_channels(&job->channels)) {
        VW_TRY(vw_take_matrix(&scratch, job->output.dtype, 2, job->output.columns, &work.affine));
        for (int column = 0; column < job->output.columns; column += PIECE)
            fold_affine(&job->channels, column, &work.affine);
    }
    vw_pool_run(context->pool, work.pairs.slots, pack_slot, &work);

    const int fitting = (int)(BLOCK_BYTES / (PAIR_BLOCK * columns * sizeof(real)));
    work.blocks_per_task = max_int(1, min_int(fitting, work.pairs.blocks / LEAST_TASKS));
    vw_pool_run(context->pool, groups_of(work.pairs.blocks, work.blocks_per_task), convolve_block,
                &work);
    return VW_OK;
}
