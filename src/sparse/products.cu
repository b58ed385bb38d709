/* The weights' gradient. A thread block sums the outer products of some of one slot's pairs, for a
 * tile of INPUTS by COLUMNS channels. It gathers both rows of PAIRS pairs at a time into a ring of
 * STAGES in shared memory. */
#include "sparse/products_tile.h"

enum {
    ROW_LANES = PANEL_VECTORS,
    ROWS_AT_ONCE = THREADS / ROW_LANES,
    THREAD_PAIRS = PAIRS / ROWS_AT_ONCE,
};

/* This block's batches of pairs. A slot's workers take them in turn, so that all the slots go
 * through the rows at about one pace, and find each other's in the L2 cache. */
typedef struct batches {
    int next, end; /* pairs */
    int stride;
} batches;

typedef struct thread_pairs {
    int sources[THREAD_PAIRS], rows[THREAD_PAIRS];
} thread_pairs;

VW_INLINE int output_tile(const products_pass *pass)
{
    return blockIdx.x % pass->output_tiles;
}

VW_INLINE int input_tile(const products_pass *pass)
{
    return blockIdx.x / pass->output_tiles % pass->input_tiles;
}

VW_INLINE int slot_of_worker(const products_pass *pass, int worker)
{
    int slot = -1;
    for (int first = 0; first < pass->pairs.slots; first += THREADS) {
        const int own = first + threadIdx.x;
        slot += __syncthreads_count(own < pass->pairs.slots && first_worker(pass, own) <= worker);
    }
    return slot;
}

VW_INLINE batches batches_of(const products_pass *pass, int worker, int phase)
{
    const int slot = slot_of_worker(pass, worker);
    const int first = pass->pairs.starts[slot];
    const int count = pass->pairs.starts[slot + 1] - first;
    const int length = groups_of(count, pass->phases);
    const int leader = first_worker(pass, slot);
    return batches{first + phase * length + (worker - leader) * PAIRS,
                   first + min_int(count, (phase + 1) * length),
                   (first_worker(pass, slot + 1) - leader) * PAIRS};
}

/* They are read once, and are kept from pushing rows out of the L2 cache. */
VW_INLINE thread_pairs read_pairs(const pair_lists *pairs, batches *own)
{
    thread_pairs read;
    VW_UNROLL
    for (int i = 0; i < THREAD_PAIRS; i++) {
        const int pair = own->next + i * ROWS_AT_ONCE + threadIdx.x / ROW_LANES;
        read.sources[i] = pair < own->end ? __ldcs(&pairs->sources[pair]) : -1;
        read.rows[i] = pair < own->end ? __ldcs(&pairs->rows[pair]) : -1;
    }
    own->next = min_int(own->next + own->stride, own->end);
    return read;
}

VW_INLINE void stage_rows(uint32_t to, const operand *from, const int *rows, int tile, int channels)
{
    const int bytes = channels * FACTOR_BYTES;
    VW_UNROLL
    for (int i = 0; i < THREAD_PAIRS; i++) {
        VW_UNROLL
        for (int first = 0; first < bytes; first += ROW_LANES * VECTOR_BYTES) {
            const int byte = first + threadIdx.x % ROW_LANES * VECTOR_BYTES;
            stage_vector(to + staged_offset(i * ROWS_AT_ONCE, threadIdx.x / ROW_LANES, byte), from,
                         rows[i], tile * bytes + byte);
        }
    }
}

/* Starts to copy the batch that `pairs` holds, and reads the next one's into it. */
VW_INLINE void fill_stage(const products_pass *pass, int stage, batches *own, thread_pairs *pairs)
{
    const uint32_t to = stage * STAGE_BYTES;
    stage_rows(to, &pass->input, pairs->sources, input_tile(pass), INPUTS);
    stage_rows(to + INPUTS_BYTES, &pass->gradient, pairs->rows, output_tile(pass), COLUMNS);
    commit_copies();
    *pairs = read_pairs(&pass->pairs, own);
}

VW_RESIDENT_KERNEL(THREADS, PRODUCTS_RESIDENT(COLUMNS)) sum_products(VW_ARGUMENT products_pass pass)
{
    const int worker = blockIdx.x / pass.output_tiles / pass.input_tiles;
    const int phase = blockIdx.y;
    batches own = batches_of(&pass, worker, phase);
    const int count = groups_of(max_int(0, own.end - own.next), own.stride);

    tile_sums sums = {};
    thread_pairs pairs = read_pairs(&pass.pairs, &own);
#pragma unroll 1
    for (int stage = 0; stage < STAGES - 1; stage++)
        fill_stage(&pass, stage, &own, &pairs);
    for (int batch = 0, stage = 0, free_stage = STAGES - 1; batch < count; batch++) {
        WAIT_FOR_COPIES(STAGES - 2);
        before_barrier(&sums);
        __syncthreads();
        start_multiplying(&sums, stage * STAGE_BYTES);
        fill_stage(&pass, free_stage, &own, &pairs);
        finish_multiplying(&sums, stage * STAGE_BYTES);
        free_stage = stage;
        stage = stage + 1 == STAGES ? 0 : stage + 1;
    }
    WAIT_FOR_COPIES(0);

    real *partial = (real *)pass.partial_sums + (worker * pass.phases + phase) * pass.partial_size;
    store_tile(&sums,
               partial + (int64_t)input_tile(&pass) * INPUTS * pass.partial_columns +
                   output_tile(&pass) * COLUMNS,
               pass.partial_columns);
}
