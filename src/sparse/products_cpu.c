/* Each slot's pairs are cut into slices by their number alone. A task sums one tile of one slice, a
 * batch of pairs at a time, and the slices are then added in order. */
#include "sparse/conv.h"
#include "sparse/micro_kernel.h"
#include "sparse/reduce.h"

#include <string.h>

enum {
    SLICES = 64, /* and one more for each slot, at most */
    LEAST_SLICE = 4096,
    BATCH = 32,
    TILE_INPUTS = 768 / sizeof(real),
    TILE_OUTPUTS = 512 / sizeof(real),
    /* A power of two would put a whole column in a few sets of the cache. */
    INPUT_STEP = TILE_INPUTS + LINE_VALUES,
};

typedef struct summing {
    const vw_outer_products *job;
    int slice_pairs;
    links slices; /* a group for each slot */
    real *partial_sums;
    int input_tiles, output_tiles;
} summing;

typedef struct tile {
    int first_input, inputs;
    int first_output, outputs;
    real *sums;
} tile;

typedef struct batch {
    _Alignas(CACHE_LINE) real inputs[BATCH][INPUT_STEP];
    real panels[TILE_OUTPUTS / PANEL_COLUMNS][BATCH * PANEL_COLUMNS];
    int count;
} batch;

VW_INLINE const real *part_of_row(const matrix *of, int row, int column)
{
    return (const real *)(of->data + row * of->pitch) + column;
}

/* Copies `columns` of each of `count` rows, and pads them with zeros to whole vectors. */
VW_INLINE void copy_rows(real *to, int step, const real *const *rows, int count, int first,
                         int columns)
{
    for (int column = 0; column < columns; column += SIMD_LANES) {
        const int lanes = columns - column;
        for (int i = 0; i < count; i++)
            store_vreal(to + i * step + column,
                        lanes < SIMD_LANES ? vreal_of(0) : load_vreal(rows[i] + first + column));
        for (int lane = 0; lanes < SIMD_LANES && lane < lanes; lane++)
            for (int i = 0; i < count; i++)
                to[i * step + column + lane] = rows[i][first + column + lane];
    }
}

/* The tile's part of the rows of a batch of pairs. Beyond `count` the last is repeated. */
typedef struct pair_rows {
    const real *inputs[BATCH];
    const real *gradients[BATCH];
    int count;
} pair_rows;

static void find_rows(const vw_outer_products *job, const tile *of, int first, int end,
                      pair_rows *rows)
{
    rows->count = min_int(BATCH, end - first);
    for (int i = 0; i < BATCH; i++) {
        const int pair = min_int(first + i, end - 1);
        rows->inputs[i] = part_of_row(&job->input, job->pairs.sources[pair], of->first_input);
        rows->gradients[i] = part_of_row(&job->gradient, job->pairs.rows[pair], of->first_output);
    }
}

static void gather_batch(const tile *of, const pair_rows *rows, batch *to)
{
    for (int column = 0; column < of->outputs; column += PANEL_COLUMNS) {
        const int columns = min_int(PANEL_COLUMNS, of->outputs - column);
        copy_rows(to->panels[column / PANEL_COLUMNS], padded_columns(columns), rows->gradients,
                  rows->count, column, columns);
    }
    copy_rows(to->inputs[0], INPUT_STEP, rows->inputs, rows->count, 0, of->inputs);
    to->count = rows->count;
}

VW_INLINE int lines_of_pair(const tile *of)
{
    return groups_of(of->inputs, LINE_VALUES) + groups_of(of->outputs, LINE_VALUES);
}

/* The longest with which a batch's micro tiles still prefetch all of the next batch. */
static int prefetch_interval(const tile *of)
{
    const int turns = groups_of(of->inputs, MICRO_ROWS) * groups_of(of->outputs, PANEL_COLUMNS);
    int interval = 1;
    while (interval < BATCH && 2 * interval * lines_of_pair(of) <= turns)
        interval *= 2;
    return interval;
}

/* The micro tiles go through the lines of a pair's two rows, and `interval` of them share each. */
VW_INLINE prefetches prefetches_of(const tile *of, const pair_rows *next, int interval, int turn)
{
    const int shift = lowest_bit(interval);
    const int line = min_int(turn >> shift, lines_of_pair(of) - 1);
    const int first = (turn & (interval - 1)) * (BATCH >> shift);
    const int input_lines = groups_of(of->inputs, LINE_VALUES);
    if (line < input_lines)
        return (prefetches){&next->inputs[first], line * LINE_VALUES, interval};
    return (prefetches){&next->gradients[first], (line - input_lines) * LINE_VALUES, interval};
}

static void add_batch(const vw_outer_products *job, const batch *from, const tile *to,
                      const pair_rows *next)
{
    const int row_stride = job->gradient.columns;
    const int interval = prefetch_interval(to);
    int turn = 0;
    for (int input = 0; input < to->inputs; input += MICRO_ROWS) {
        for (int column = 0; column < to->outputs; column += PANEL_COLUMNS) {
            const panel gradients = {from->panels[column / PANEL_COLUMNS], from->count,
                                     min_int(PANEL_COLUMNS, to->outputs - column)};
            micro_tile micro;
            micro.count = min_int(MICRO_ROWS, to->inputs - input);
            VW_UNROLL
            for (int i = 0; i < MICRO_ROWS; i++) {
                const int row = min_int(input + i, to->inputs - 1);
                micro.factors[i] = &from->inputs[0][row];
                micro.sums[i] = to->sums + (size_t)row * row_stride + column;
            }
            micro.ahead = prefetches_of(to, next, interval, turn++);
            multiply_tile(&micro, INPUT_STEP, &gradients);
        }
    }
}

static void sum_tile(void *argument, int task)
{
    const summing *work = argument;
    const vw_outer_products *job = work->job;
    const int outputs = job->gradient.columns;
    const int slice = task / (work->input_tiles * work->output_tiles);
    tile own = {
        .first_input = task / work->output_tiles % work->input_tiles * TILE_INPUTS,
        .first_output = task % work->output_tiles * TILE_OUTPUTS,
    };
    own.inputs = min_int(TILE_INPUTS, job->input.columns - own.first_input);
    own.outputs = min_int(TILE_OUTPUTS, outputs - own.first_output);
    own.sums = work->partial_sums + (size_t)slice * job->sums.columns + own.first_input * outputs +
               own.first_output;
    for (int input = 0; input < own.inputs; input++)
        memset(own.sums + input * outputs, 0, own.outputs * sizeof(real));

    const int slot = row_of(&work->slices, slice);
    const int first =
        job->pairs.starts[slot] + (slice - work->slices.starts[slot]) * work->slice_pairs;
    const int end = first + min_int(work->slice_pairs, job->pairs.starts[slot + 1] - first);
    batch gathered;
    pair_rows rows;
    find_rows(job, &own, first, end, &rows);
    for (int pair = first; pair < end; pair += BATCH) {
        gather_batch(&own, &rows, &gathered);
        find_rows(job, &own, pair + BATCH, end, &rows);
        add_batch(job, &gathered, &own, &rows);
    }
}

vw_status VW_REAL_NAME(vw_sum_products_cpu)(vw_context *context, const vw_outer_products *job)
{
    const pair_lists *pairs = &job->pairs;
    summing work = {
        .job = job,
        .slice_pairs = max_int(LEAST_SLICE, pairs->starts[pairs->slots] / SLICES + 1),
        .input_tiles = groups_of(job->input.columns, TILE_INPUTS),
        .output_tiles = groups_of(job->gradient.columns, TILE_OUTPUTS),
    };
    VW_SCRATCH(scratch, context);
    int32_t *starts;
    VW_TRY(VW_TAKE(&scratch, pairs->slots + 1, &starts));
    starts[0] = 0;
    for (int slot = 0; slot < pairs->slots; slot++)
        starts[slot + 1] = starts[slot] + groups_of(pairs->starts[slot + 1] - pairs->starts[slot],
                                                    work.slice_pairs);
    const int slices = starts[pairs->slots];
    work.slices = (links){.rows = pairs->slots, .entries = slices, .starts = starts};
    VW_TRY(VW_TAKE(&scratch, (size_t)slices * job->sums.columns, &work.partial_sums));
    vw_pool_run(context->pool, slices * work.input_tiles * work.output_tiles, sum_tile, &work);

    const int columns = job->sums.columns;
    reduce_pass total = {
        .over = work.slices,
        .term = {.input = vw_matrix_at(work.partial_sums, job->sums.dtype, columns, columns)},
        .output = job->sums,
    };
    return vw_reduce(context, &total);
}
