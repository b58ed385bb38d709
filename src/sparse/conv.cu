/* Convolution for every card and format. A thread block has a tile of COLUMNS output channels, and
 * a group of rows for each warp. It goes through the slots that any of them fills, 64 bytes of
 * input channels at a step, and gathers the rows and their weights into a ring of STAGES in shared
 * memory. A warp sits out a slot that its own group has empty. */
#include "sparse/conv_output.h"
#include "sparse/staging.h"

enum {
    THREADS = PLAIN_THREADS,
    STAGES = PLAIN_STAGES,
    /* The most thread blocks that leave each thread the registers that it needs. */
    RESIDENT = !ON_TENSOR_CORES ? 3
               : COLUMNS > 64   ? 2
                                : (COLUMNS == 32 ? 6 : 4) - (FORMAT == SPLIT),
    QUADS = WARP_SIZE / QUAD,
    LANE_ROWS = TILE_GROUP / QUADS, /* adjacent in the group, and QUADS apart in a stage */
    GROUP_BYTES = TILE_GROUP * PLAIN_STEP_BYTES,
    PANEL_BYTES = COLUMNS * PLAIN_STEP_BYTES,
    STAGE_BYTES = PLAIN_GROUPS * GROUP_BYTES + PANEL_BYTES,
};

typedef real lane_sums[LANE_ROWS / 2][LANE_SUMS];

/* How far the gathering has come. */
typedef struct feed {
    int group, column_tile;
    int word;
    uint32_t slots_left, own_slots; /* of that word of the masks; the lowest is the current one */
    int4 sources;                   /* of this lane's quad, in that slot */
    int step;
    /* A bit for each stage, the latest lowest: whether it has a step, and this warp's rows. */
    uint32_t live, filled;
} feed;

VW_INLINE int current_slot(const feed *from)
{
    return 32 * from->word + lowest_bit(from->slots_left);
}

VW_INLINE bool fills_current_slot(const feed *from)
{
    return from->own_slots & from->slots_left & -from->slots_left;
}

VW_INLINE void read_masks(const row_tiles *tiles, feed *from)
{
    const uint32_t *masks = tiles->masks + from->word;
    const int lane = threadIdx.x % WARP_SIZE;
    const int first_group = from->group - from->group % PLAIN_GROUPS;
    from->own_slots = __ldg(&masks[from->group * tiles->mask_words]);
    VW_UNROLL
    for (int i = 0; i < PLAIN_GROUPS; i++)
        from->slots_left |= __ldg(&masks[(first_group + i) * tiles->mask_words]);
    if (from->own_slots >> lane & 1)
        asm volatile("prefetch.global.L2 [%0];"
                     :
                     : "l"(tile_sources(tiles, from->group, 32 * from->word + lane)));
}

VW_INLINE void next_slot(const row_tiles *tiles, feed *from)
{
    from->step = 0;
    from->slots_left &= from->slots_left - 1;
    while (!from->slots_left && from->word + 1 < tiles->mask_words) {
        from->word++;
        read_masks(tiles, from);
    }
    if (fills_current_slot(from))
        from->sources = __ldcs((const int4 *)tile_sources(tiles, from->group, current_slot(from)) +
                               quad_of_lane());
}

VW_INLINE uint32_t rows_offset(int stage)
{
    return stage * STAGE_BYTES + threadIdx.x / WARP_SIZE * GROUP_BYTES;
}

VW_INLINE uint32_t panel_offset(int stage)
{
    return stage * STAGE_BYTES + PLAIN_GROUPS * GROUP_BYTES;
}

/* Of a vector of a row, or of a panel's column. */
VW_INLINE uint32_t vector_offset(int first_row, int row, int vector)
{
    return swizzled(PLAIN_STEP_BYTES, first_row, row, vector);
}

VW_INLINE void fill_stage(const conv_pass *pass, feed *from, int stage)
{
    const bool live = from->slots_left;
    const bool filled = fills_current_slot(from);
    if (live) {
        const char *start =
            panel_at(pass, current_slot(from), from->column_tile, from->step, PANEL_BYTES);
        const uint32_t own = threadIdx.x % THREADS * VECTOR_BYTES;
        const operand panel = {start + own, 0, PANEL_BYTES};
        VW_UNROLL
        for (int byte = 0; byte < PANEL_BYTES; byte += THREADS * VECTOR_BYTES)
            stage_vector(panel_offset(stage) + own + byte, &panel, 0, byte);
    }
    if (filled) {
        const int sources[LANE_ROWS] = {from->sources.x, from->sources.y, from->sources.z,
                                        from->sources.w};
        VW_UNROLL
        for (int i = 0; i < LANE_ROWS; i++)
            stage_vector(rows_offset(stage) +
                             vector_offset(i * QUADS, quad_of_lane(), lane_in_quad()),
                         &pass->input, sources[i],
                         from->step * PLAIN_STEP_BYTES + lane_in_quad() * VECTOR_BYTES);
    }
    commit_copies();

    from->live = from->live << 1 | live;
    from->filled = from->filled << 1 | filled;
    if (++from->step == pass->steps)
        next_slot(&pass->tiles, from);
}

#if ON_TENSOR_CORES

VW_INLINE void multiply(lane_sums sums, int stage)
{
    const int lane = threadIdx.x % WARP_SIZE;
    uint4 left[LANE_ROWS / 2][2]; /* for each half of the step */
    VW_UNROLL
    for (int pair = 0; pair < LANE_ROWS / 2; pair++) {
        VW_UNROLL
        for (int half = 0; half < 2; half++)
            left[pair][half] = rounded_factors(
                load_matrices(rows_offset(stage) + vector_offset(pair * MMA_ROWS, lane % MMA_ROWS,
                                                                 2 * half + lane / MMA_ROWS)));
    }
    VW_UNROLL
    for (int tile = 0; tile < COLUMNS / MMA_COLUMNS; tile++) {
        const uint4 right = load_matrices(panel_offset(stage) + vector_offset(tile * MMA_COLUMNS,
                                                                              lane % MMA_COLUMNS,
                                                                              lane / MMA_COLUMNS));
        const uint2 halves[2] = {make_uint2(right.x, right.y), make_uint2(right.z, right.w)};
        VW_UNROLL
        for (int pair = 0; pair < LANE_ROWS / 2; pair++)
            mma(&sums[pair][tile * MMA_SUMS], 2, left[pair], halves);
    }
}

#else

/* Fills the same sums as tensor cores would. */
VW_INLINE void multiply(lane_sums sums, int stage)
{
#pragma unroll 1
    for (int vector = 0; vector < PLAIN_STEP_BYTES / VECTOR_BYTES; vector++) {
        real_vector inputs[LANE_ROWS];
        VW_UNROLL
        for (int row = 0; row < LANE_ROWS; row++)
            inputs[row] =
                *(const real_vector *)(staged + rows_offset(stage) +
                                       vector_offset(row * QUADS, quad_of_lane(), vector));
        VW_UNROLL
        for (int own = 0; own < COLUMNS / QUAD; own++) {
            const uint32_t offset =
                vector_offset(own / 2 * MMA_COLUMNS, 2 * lane_in_quad() + own % 2, vector);
            const real_vector weights =
                *(const real_vector *)(staged + panel_offset(stage) + offset);
            VW_UNROLL
            for (int i = 0; i < VECTOR_REALS; i++) {
                VW_UNROLL
                for (int row = 0; row < LANE_ROWS; row++)
                    sums[row / 2][sum_index(row % 2, own / PIECE, own % PIECE)] +=
                        inputs[row].at[i] * weights.at[i];
            }
        }
    }
}

#endif

VW_RESIDENT_KERNEL(THREADS, RESIDENT) convolve(VW_ARGUMENT conv_pass pass)
{
    feed from = {};
    from.group = blockIdx.x / pass.column_tiles * PLAIN_GROUPS + threadIdx.x / WARP_SIZE;
    from.column_tile = blockIdx.x % pass.column_tiles;
    from.word = -1;
    next_slot(&pass.tiles, &from);
#pragma unroll 1
    for (int stage = 0; stage < STAGES - 1; stage++)
        fill_stage(&pass, &from, stage);

    lane_sums sums = {};
    const uint32_t oldest = 1 << (STAGES - 2);
    for (int stage = 0, free_stage = STAGES - 1; from.live & oldest;) {
        const bool filled = from.filled & oldest;
        WAIT_FOR_COPIES(STAGES - 2);
        __syncthreads();
        fill_stage(&pass, &from, free_stage);
        if (filled)
            multiply(sums, stage);
        free_stage = stage;
        stage = stage + 1 == STAGES ? 0 : stage + 1;
    }

    const int4 order =
        __ldg((const int4 *)(pass.tiles.order + from.group * TILE_GROUP) + quad_of_lane());
    const int rows[LANE_ROWS] = {order.x, order.y, order.z, order.w};
    VW_UNROLL
    for (int row = 0; row < LANE_ROWS; row++)
        store_row(&pass, sums[row / 2], row % 2, rows[row], from.column_tile, false);
}
