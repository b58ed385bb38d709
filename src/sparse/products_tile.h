/* How the threads of products.cu multiply a stage: by Hopper's warp groups, by any card's tensor
 * cores, or by plain multiply-adds. Each way has the same four functions. */
#ifndef VW_SPARSE_PRODUCTS_TILE_H
#define VW_SPARSE_PRODUCTS_TILE_H

#include "sparse/mma.h"
#include "sparse/staging.h"

/* A stage has the inputs' panels and then the gradients'. A panel is [PAIRS, a line or less]. */
enum {
    THREADS = PRODUCTS_THREADS(HOPPER),
    INPUTS = PRODUCTS_INPUTS(COLUMNS),
    PAIRS = PRODUCTS_PAIRS(HOPPER, COLUMNS, FACTOR_BYTES),
    STAGES = PRODUCTS_STAGES(COLUMNS),
    PANEL_ROW_BYTES = INPUTS * FACTOR_BYTES < LINE_BYTES ? INPUTS * FACTOR_BYTES : LINE_BYTES,
    PANEL_VECTORS = PANEL_ROW_BYTES / VECTOR_BYTES,
    PANEL_BYTES = PAIRS * PANEL_ROW_BYTES,
    INPUTS_BYTES = PAIRS * INPUTS * FACTOR_BYTES,
    STAGE_BYTES = PAIRS * (INPUTS + COLUMNS) * FACTOR_BYTES,
};

/* Of the pair `first` + `pair`, as for swizzled(). */
VW_INLINE uint32_t staged_offset(uint32_t first, uint32_t pair, uint32_t byte)
{
    return byte / PANEL_ROW_BYTES * PANEL_BYTES + byte % VECTOR_BYTES +
           swizzled(PANEL_ROW_BYTES, first, pair, byte % PANEL_ROW_BYTES / VECTOR_BYTES);
}

#if ON_TENSOR_CORES

/* Stores `tiles` adjacent tiles of mma.h. */
VW_INLINE void store_mma_tiles(const float *sums, int tiles, float *to, int row_stride)
{
    to += quad_of_lane() * row_stride + 2 * lane_in_quad();
    VW_UNROLL
    for (int tile = 0; tile < tiles; tile++, sums += MMA_SUMS, to += MMA_COLUMNS) {
        *(float2 *)to = make_float2(sums[0], sums[1]);
        *(float2 *)(to + MMA_ROWS / 2 * row_stride) = make_float2(sums[2], sums[3]);
    }
}

#endif

#if HOPPER

#include "sparse/wgmma.h"

static_assert(THREADS / WARP_GROUP * WGMMA_ROWS == INPUTS, "a warp group for each panel");

typedef struct tile_sums {
    float at[WGMMA_SUMS];
} tile_sums;

VW_INLINE void before_barrier(tile_sums *sums)
{
    publish_to_tensor_cores();
}

VW_INLINE void start_multiplying(tile_sums *sums, uint32_t stage)
{
    const uint32_t inputs = shared_address(staged) + stage + threadIdx.x / WARP_GROUP * PANEL_BYTES;
    const uint32_t gradients = shared_address(staged) + stage + INPUTS_BYTES;
    start_products(sums->at);
    VW_UNROLL
    for (int pair = 0; pair < PAIRS; pair += WGMMA_DEPTH)
        wgmma_transposed(sums->at, describe_factors(inputs + pair * LINE_BYTES, PANEL_BYTES),
                         describe_factors(gradients + pair * LINE_BYTES, PANEL_BYTES));
    commit_products();
}

VW_INLINE void finish_multiplying(tile_sums *sums, uint32_t stage)
{
    finish_products(sums->at);
}

VW_INLINE void store_tile(const tile_sums *sums, float *to, int row_stride)
{
    store_mma_tiles(sums->at, COLUMNS / MMA_COLUMNS,
                    to + threadIdx.x / WARP_SIZE * MMA_ROWS * row_stride, row_stride);
}

#else

#if ON_TENSOR_CORES

/* Each warp has a quarter of the tile, as squares of two tiles of mma.h. */
enum {
    SQUARE = MMA_ROWS,
    SQUARES_DOWN = INPUTS / 2 / SQUARE,
    SQUARES_ACROSS = COLUMNS / 2 / SQUARE,
    MMA_PAIRS = 32 / FACTOR_BYTES,
};

typedef struct tile_sums {
    float at[SQUARES_DOWN][SQUARES_ACROSS * 2 * MMA_SUMS];
} tile_sums;

VW_INLINE int first_input_of_warp(void)
{
    return threadIdx.x / WARP_SIZE / 2 * (INPUTS / 2);
}

VW_INLINE int first_column_of_warp(void)
{
    return threadIdx.x / WARP_SIZE % 2 * (COLUMNS / 2);
}

/* Sixteen channels of MMA_PAIRS pairs, as the left factors of mma.h. */
VW_INLINE uint4 load_square(uint32_t panels, int first, int channel)
{
#if FACTOR_BYTES == 4
    /* Adjacent pairs stand for words t and t + 4, which spreads a quad over the banks. */
    const int pair = 2 * lane_in_quad();
    const int byte = (channel + quad_of_lane()) * FACTOR_BYTES;
    const int lower = byte + SQUARE / 2 * FACTOR_BYTES;
    const char *start = staged + panels;
    return rounded_factors(
        make_uint4(*(const uint32_t *)(start + staged_offset(first, pair, byte)),
                   *(const uint32_t *)(start + staged_offset(first, pair, lower)),
                   *(const uint32_t *)(start + staged_offset(first, pair + 1, byte)),
                   *(const uint32_t *)(start + staged_offset(first, pair + 1, lower))));
#else
    /* Each eight lanes point to the rows of one quarter of the square, which is then transposed. */
    const int quarter = threadIdx.x % WARP_SIZE / 8;
    const int pair = quarter / 2 * 8 + threadIdx.x % 8;
    channel += quarter % 2 * 8;
    return load_matrices_transposed(panels + staged_offset(first, pair, channel * FACTOR_BYTES));
#endif
}

VW_INLINE void finish_multiplying(tile_sums *sums, uint32_t stage)
{
    VW_UNROLL
    for (int pair = 0; pair < PAIRS; pair += MMA_PAIRS) {
        uint4 inputs[SQUARES_DOWN];
        VW_UNROLL
        for (int down = 0; down < SQUARES_DOWN; down++)
            inputs[down] = load_square(stage, pair, first_input_of_warp() + down * SQUARE);
        VW_UNROLL
        for (int across = 0; across < SQUARES_ACROSS; across++) {
            const uint4 gradients =
                load_square(stage + INPUTS_BYTES, pair, first_column_of_warp() + across * SQUARE);
            const uint2 first = make_uint2(gradients.x, gradients.z);
            const uint2 second = make_uint2(gradients.y, gradients.w);
            VW_UNROLL
            for (int down = 0; down < SQUARES_DOWN; down++) {
                float *own = &sums->at[down][across * 2 * MMA_SUMS];
                mma(own, 1, &inputs[down], &first);
                mma(own + MMA_SUMS, 1, &inputs[down], &second);
            }
        }
    }
}

VW_INLINE void store_tile(const tile_sums *sums, float *to, int row_stride)
{
    to += first_input_of_warp() * row_stride + first_column_of_warp();
    VW_UNROLL
    for (int down = 0; down < SQUARES_DOWN; down++)
        store_mma_tiles(sums->at[down], 2 * SQUARES_ACROSS, to + down * SQUARE * row_stride,
                        row_stride);
}

#else

/* Each thread has a rectangle of the tile. */
enum {
    THREADS_ACROSS = 16,
    OWN_INPUTS = INPUTS / (THREADS / THREADS_ACROSS),
    OWN_COLUMNS = COLUMNS / THREADS_ACROSS,
};

typedef struct tile_sums {
    real at[OWN_INPUTS][OWN_COLUMNS];
} tile_sums;

/* Whole vectors, or two floats. */
VW_INLINE void load_run(real *to, int count, uint32_t panels, int pair, int channel)
{
    VW_UNROLL
    for (int first = 0; first < count; first += VECTOR_REALS) {
        const char *from =
            staged + panels +
            staged_offset(pair - pair % 8, pair % 8, (channel + first) * FACTOR_BYTES);
        if (count >= VECTOR_REALS)
            *(real_vector *)(to + first) = *(const real_vector *)from;
        else
            *(float2 *)to = *(const float2 *)from;
    }
}

VW_INLINE void finish_multiplying(tile_sums *sums, uint32_t stage)
{
#pragma unroll 8
    for (int pair = 0; pair < PAIRS; pair++) {
        __align__(VECTOR_BYTES) real inputs[OWN_INPUTS];
        __align__(VECTOR_BYTES) real gradients[OWN_COLUMNS];
        load_run(inputs, OWN_INPUTS, stage, pair, threadIdx.x / THREADS_ACROSS * OWN_INPUTS);
        load_run(gradients, OWN_COLUMNS, stage + INPUTS_BYTES, pair,
                 threadIdx.x % THREADS_ACROSS * OWN_COLUMNS);
        VW_UNROLL
        for (int input = 0; input < OWN_INPUTS; input++) {
            VW_UNROLL
            for (int column = 0; column < OWN_COLUMNS; column++)
                sums->at[input][column] += inputs[input] * gradients[column];
        }
    }
}

VW_INLINE void store_tile(const tile_sums *sums, real *to, int row_stride)
{
    to += threadIdx.x / THREADS_ACROSS * OWN_INPUTS * row_stride +
          threadIdx.x % THREADS_ACROSS * OWN_COLUMNS;
    VW_UNROLL
    for (int input = 0; input < OWN_INPUTS; input++) {
        VW_UNROLL
        for (int column = 0; column < OWN_COLUMNS; column++)
            to[input * row_stride + column] = sums->at[input][column];
    }
}

#endif

/* These threads multiply by themselves, so they start the copies first. */
VW_INLINE void before_barrier(tile_sums *sums)
{
}
VW_INLINE void start_multiplying(tile_sums *sums, uint32_t stage)
{
}

#endif

#endif
