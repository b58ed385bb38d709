/* One warp's product on tensor cores: 16 rows by 8 columns, over 32 bytes of factors.
 *
 * The lanes form eight quads. Quad q has rows q and q + 8 of the left factor and of the sums, and
 * column q of the right factor. Lane t of a quad has words t and t + 4 of such a row or column of
 * factors, and columns 2t and 2t + 1 of the sums:
 *
 *     left   {row q word t, row q + 8 word t, row q word t + 4, row q + 8 word t + 4}
 *     right  {word t, word t + 4}
 *     sums   {row q column 2t, and 2t + 1, row q + 8 column 2t, and 2t + 1} */
#ifndef VW_SPARSE_MMA_H
#define VW_SPARSE_MMA_H

#include "sparse/format.h"
#include "sparse/staging.h"

enum {
    QUAD = 4,
    MMA_ROWS = 16,
    MMA_COLUMNS = 8,
    MMA_SUMS = 4, /* in each lane */
};

VW_INLINE int quad_of_lane(void)
{
    return threadIdx.x % WARP_SIZE / QUAD;
}

VW_INLINE int lane_in_quad(void)
{
    return threadIdx.x % QUAD;
}

#if ON_TENSOR_CORES

VW_INLINE uint4 rounded_factors(uint4 words)
{
#if FORMAT == TF32
    words = make_uint4(to_tf32(words.x), to_tf32(words.y), to_tf32(words.z), to_tf32(words.w));
#endif
    return words;
}

/* Four matrices of eight vectors. Lanes 8i to 8i + 7 give the offsets in `staged` of those of
 * matrix i, and each quad gets the words of one vector of each; or of each transposed, as 16-bit
 * values. */
#define LOAD_MATRICES(qualifier)                                                                   \
    asm volatile("ldmatrix.sync.aligned.m8n8.x4" qualifier ".shared.b16 {%0, %1, %2, %3}, [%4];"   \
                 : "=r"(words.x), "=r"(words.y), "=r"(words.z), "=r"(words.w)                      \
                 : "r"(shared_address(staged) + offset)                                            \
                 : "memory")

VW_INLINE uint4 load_matrices(uint32_t offset)
{
    uint4 words;
    LOAD_MATRICES("");
    return words;
}

VW_INLINE uint4 load_matrices_transposed(uint32_t offset)
{
    uint4 words;
    LOAD_MATRICES(".trans");
    return words;
}

#define MMA_SUMS_OPERANDS "+f"(sums[0]), "+f"(sums[1]), "+f"(sums[2]), "+f"(sums[3])

#if __CUDA_ARCH__ >= 800

#if FACTOR_BYTES == 4
#define MMA_INSTRUCTION "mma.sync.aligned.m16n8k8.row.col.f32.tf32.tf32.f32"
#else
#define MMA_INSTRUCTION "mma.sync.aligned.m16n8k16.row.col.f32" PTX_FACTORS ".f32"
#endif

VW_INLINE void single_mma(float *sums, uint4 left, uint2 right)
{
    asm(MMA_INSTRUCTION " {%0, %1, %2, %3}, {%4, %5, %6, %7}, {%8, %9}, {%0, %1, %2, %3};"
        : MMA_SUMS_OPERANDS
        : "r"(left.x), "r"(left.y), "r"(left.z), "r"(left.w), "r"(right.x), "r"(right.y));
}

#else

/* Turing takes half as many factors at a time. */
VW_INLINE void half_mma(float *sums, uint32_t upper, uint32_t lower, uint32_t right)
{
    asm("mma.sync.aligned.m16n8k8.row.col.f32.f16.f16.f32"
        " {%0, %1, %2, %3}, {%4, %5}, {%6}, {%0, %1, %2, %3};"
        : MMA_SUMS_OPERANDS
        : "r"(upper), "r"(lower), "r"(right));
}

VW_INLINE void single_mma(float *sums, uint4 left, uint2 right)
{
    half_mma(sums, left.x, left.y, right.x);
    half_mma(sums, left.z, left.w, right.y);
}

#endif

/* mma() adds the products of `count` pairs of factors to the sums. */
#if FORMAT == SPLIT

/* The nearest TF32. Two integer operations are quicker than the conversion. */
VW_INLINE uint32_t head_of(uint32_t word)
{
    const uint32_t last_bit = 1 << 13;
    return (word + last_bit / 2) & -last_bit;
}

VW_INLINE uint32_t tail_of(uint32_t word)
{
    return __float_as_uint(__uint_as_float(word) - __uint_as_float(head_of(word)));
}

#define EACH_OF_2(part, words) make_uint2(part(words.x), part(words.y))
#define EACH_OF_4(part, words)                                                                     \
    make_uint4(part(words.x), part(words.y), part(words.z), part(words.w))

/* The product of the two tails is below float32's rounding. Tensor cores round their sums towards
 * zero, and a long sum would pile those errors up, so it is made outside them. */
VW_INLINE void mma(float *sums, int count, const uint4 *left, const uint2 *right)
{
    float products[MMA_SUMS] = {};
    VW_UNROLL
    for (int i = 0; i < count; i++) {
        single_mma(products, EACH_OF_4(tail_of, left[i]), EACH_OF_2(head_of, right[i]));
        single_mma(products, EACH_OF_4(head_of, left[i]), EACH_OF_2(tail_of, right[i]));
    }
    VW_UNROLL
    for (int i = 0; i < count; i++)
        single_mma(products, EACH_OF_4(head_of, left[i]), EACH_OF_2(head_of, right[i]));
    VW_UNROLL
    for (int i = 0; i < MMA_SUMS; i++)
        sums[i] += products[i];
}

#else

VW_INLINE void mma(float *sums, int count, const uint4 *left, const uint2 *right)
{
    VW_UNROLL
    for (int i = 0; i < count; i++)
        single_mma(sums, left[i], right[i]);
}

#endif
#endif

#endif
