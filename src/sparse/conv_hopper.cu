/* Convolution of wide 16-bit layers on Hopper. Thread blocks stay, and take tiles in turn.
 *
 * A tile has 64 rows for each of CONSUMERS warp groups, and COLUMNS output channels. Each consumer
 * has a producer, one warp that gathers its rows into a ring of STAGES in shared memory, along with
 * the weights that they all share. So the next tile's rows arrive while this one's are stored. */
#include "sparse/barrier.h"
#include "sparse/conv_output.h"
#include "sparse/wgmma.h"

enum {
    STAGES = HOPPER_STAGES(COLUMNS),
    CONSUMER_GROUPS = CONSUMER_ROWS / TILE_GROUP,
    ROWS_BYTES = CONSUMER_ROWS * LINE_BYTES,
    PANEL_BYTES = COLUMNS * LINE_BYTES,
    STAGE_BYTES = CONSUMERS * ROWS_BYTES + PANEL_BYTES,
    ROWS_AT_ONCE = WARP_SIZE / LINE_VECTORS, /* that a producer copies */
};

/* What a consumer is to do with a stage. Any other value is a column tile, for which it is to store
 * its sums; the stage then holds the numbers of their rows. */
enum {
    MULTIPLY = -1,
    SKIP = -2, /* none of its rows fills this slot */
    STOP = -3,
};

typedef struct control {
    barrier filled[STAGES], emptied[STAGES];
    int orders[STAGES][CONSUMERS];
    int claimed_tiles[2]; /* used in turn */
} control;

static_assert(sizeof(control) <= HOPPER_CONTROL_BYTES, "the host allows for this much");

/* One thread's place in the ring. */
typedef struct ring {
    control *shared;
    int consumer;
    int stage, parity;
} ring;

VW_INLINE void advance(ring *at)
{
    if (++at->stage == STAGES) {
        at->stage = 0;
        at->parity ^= 1;
    }
}

VW_INLINE uint32_t rows_offset(const ring *at)
{
    return at->stage * STAGE_BYTES + at->consumer * ROWS_BYTES;
}

VW_INLINE uint32_t panel_offset(const ring *at)
{
    return at->stage * STAGE_BYTES + CONSUMERS * ROWS_BYTES;
}

VW_INLINE int lane_of_thread(void)
{
    return threadIdx.x % WARP_SIZE;
}

VW_INLINE void wait_until_empty(const ring *at)
{
    wait_for(&at->shared->emptied[at->stage], at->parity ^ 1);
}

VW_INLINE void hand_over(ring *at, int order)
{
    barrier *filled = &at->shared->filled[at->stage];
    arrive_after_copies(filled);
    if (lane_of_thread() == 0) {
        at->shared->orders[at->stage][at->consumer] = order;
        arrive(filled);
    }
    advance(at);
}

/* A lane's source in each of its consumer's groups, at one slot. */
typedef struct slot_rows {
    int slot;
    bool filled;
    int sources[CONSUMER_GROUPS];
} slot_rows;

/* For the lowest of `slots`, a word of the tile's mask. Lane i has that of its group i in `mask`.
 */
VW_INLINE slot_rows read_slot(const row_tiles *tiles, const ring *at, int first_group, int word,
                              uint32_t slots, uint32_t mask)
{
    const uint32_t bit = slots & -slots;
    slot_rows rows = {32 * word + __ffs(slots) - 1, false, {}};
    VW_UNROLL
    for (int i = 0; i < CONSUMER_GROUPS; i++) {
        const int group = at->consumer * CONSUMER_GROUPS + i;
        const bool filled = __shfl_sync(WHOLE_WARP, mask, group) & bit;
        const int32_t *sources = tile_sources(tiles, first_group + group, rows.slot);
        rows.sources[i] = filled ? __ldcs(&sources[lane_of_thread()]) : -1;
        rows.filled |= filled;
    }
    return rows;
}

VW_INLINE void produce_slot(const conv_pass *pass, ring *at, const slot_rows *rows, int column_tile)
{
    const int lane = lane_of_thread();
    int sources[CONSUMER_ROWS / ROWS_AT_ONCE];
    VW_UNROLL
    for (int first = 0; first < CONSUMER_ROWS; first += ROWS_AT_ONCE)
        sources[first / ROWS_AT_ONCE] = __shfl_sync(WHOLE_WARP, rows->sources[first / TILE_GROUP],
                                                    first % TILE_GROUP + lane / LINE_VECTORS);

    for (int step = 0; step < pass->steps; step++) {
        wait_until_empty(at);
        if (at->consumer == 0 && lane == 0)
            stage_block(panel_offset(at),
                        panel_at(pass, rows->slot, column_tile, step, PANEL_BYTES), PANEL_BYTES,
                        &at->shared->filled[at->stage]);
        if (rows->filled) {
            const int byte = step * LINE_BYTES + lane % LINE_VECTORS * VECTOR_BYTES;
            VW_UNROLL
            for (int first = 0; first < CONSUMER_ROWS; first += ROWS_AT_ONCE) {
                const int row = first % LINE_VECTORS + lane / LINE_VECTORS;
                const uint32_t to =
                    swizzled(LINE_BYTES, first - first % LINE_VECTORS, row, lane % LINE_VECTORS);
                stage_vector(rows_offset(at) + to, &pass->input, sources[first / ROWS_AT_ONCE],
                             byte);
            }
        }
        hand_over(at, rows->filled ? MULTIPLY : SKIP);
    }
}

VW_INLINE void produce_tile(const conv_pass *pass, ring *at, int tile)
{
    const row_tiles *tiles = &pass->tiles;
    const int lane = lane_of_thread();
    const int column_tile = tile % pass->column_tiles;
    const int first_group = tile / pass->column_tiles * CONSUMERS * CONSUMER_GROUPS;
    for (int word = 0; word < tiles->mask_words; word++) {
        const uint32_t mask =
            lane < CONSUMERS * CONSUMER_GROUPS
                ? __ldg(&tiles->masks[(first_group + lane) * tiles->mask_words + word])
                : 0;
        uint32_t slots = __reduce_or_sync(WHOLE_WARP, mask);
        slot_rows now = read_slot(tiles, at, first_group, word, slots, mask);
        while (slots) {
            slots &= slots - 1;
            const slot_rows next = read_slot(tiles, at, first_group, word, slots, mask);
            produce_slot(pass, at, &now, column_tile);
            now = next;
        }
    }

    const int32_t *rows =
        tiles->order + (first_group + at->consumer * CONSUMER_GROUPS) * TILE_GROUP;
    const operand numbers = {(const char *)rows, 0, CONSUMER_ROWS * sizeof *rows};
    wait_until_empty(at);
    stage_vector(rows_offset(at) + lane * VECTOR_BYTES, &numbers, 0, lane * VECTOR_BYTES);
    hand_over(at, column_tile);
}

VW_INLINE void produce(const conv_pass *pass, ring *at)
{
    const int tile_count = pass->tiles.groups / (CONSUMERS * CONSUMER_GROUPS) * pass->column_tiles;
    for (int tile = blockIdx.x, turn = 0; tile < tile_count; turn ^= 1) {
        produce_tile(pass, at, tile);
        if (at->consumer == 0 && lane_of_thread() == 0)
            at->shared->claimed_tiles[turn] = gridDim.x + atomicAdd(pass->next_tile, 1);
        asm volatile("bar.sync 1, %0;" : : "n"(CONSUMERS * WARP_SIZE) : "memory"); /* producers */
        tile = at->shared->claimed_tiles[turn];
    }
    wait_until_empty(at);
    hand_over(at, STOP);
    asm volatile("cp.async.wait_all;" ::: "memory");
}

VW_INLINE int take_order(const ring *at)
{
    wait_for(&at->shared->filled[at->stage], at->parity);
    /* Read by the lane that gives the stage back, so that racecheck can see the order. */
    const int order = lane_of_thread() == 0 ? at->shared->orders[at->stage][at->consumer] : 0;
    return __shfl_sync(WHOLE_WARP, order, 0);
}

VW_INLINE void give_back(ring *at)
{
    __syncwarp();
    if (lane_of_thread() == 0)
        arrive(&at->shared->emptied[at->stage]);
    advance(at);
}

VW_INLINE void multiply_stage(const ring *at, float *sums)
{
    const uint32_t start = shared_address(staged);
    publish_to_tensor_cores();
    start_products(sums);
    VW_UNROLL
    for (int byte = 0; byte < LINE_BYTES; byte += WGMMA_DEPTH * FACTOR_BYTES)
        wgmma(sums, describe_factors(start + rows_offset(at) + byte, 0),
              describe_factors(start + panel_offset(at) + byte, 0));
    commit_products();
    finish_products(sums);
}

VW_INLINE void consume(const conv_pass *pass, ring *at)
{
    for (;;) {
        float sums[WGMMA_SUMS] = {};
        int order;
        for (; (order = take_order(at)) == MULTIPLY || order == SKIP; give_back(at))
            if (order == MULTIPLY)
                multiply_stage(at, sums);
        if (order == STOP)
            return;

        const int *rows = (const int *)(staged + rows_offset(at)) +
                          threadIdx.x % WARP_GROUP / WARP_SIZE * MMA_ROWS + quad_of_lane();
        const int upper = rows[0];
        const int lower = rows[MMA_ROWS / 2];
        give_back(at);
        store_row(pass, sums, 0, upper, order, true);
        store_row(pass, sums, 1, lower, order, true);
    }
}

VW_RESIDENT_KERNEL(HOPPER_THREADS, HOPPER_RESIDENT(COLUMNS)) convolve(VW_ARGUMENT conv_pass pass)
{
    control *shared = (control *)(staged + STAGES * STAGE_BYTES);
    if (threadIdx.x < STAGES) {
        start_barrier(&shared->filled[threadIdx.x], CONSUMERS * (WARP_SIZE + 1));
        start_barrier(&shared->emptied[threadIdx.x], CONSUMERS * WARP_GROUP / WARP_SIZE);
        publish_to_tensor_cores();
    }
    __syncthreads();

    const int warp = __shfl_sync(WHOLE_WARP, threadIdx.x / WARP_SIZE, 0); /* known to be uniform */
    const int producer = warp - CONSUMERS * WARP_GROUP / WARP_SIZE;
    ring at = {shared, producer >= 0 ? producer : warp / (WARP_GROUP / WARP_SIZE), 0, 0};
    if (producer >= 0)
        produce(&pass, &at);
    else
        consume(&pass, &at);
}
