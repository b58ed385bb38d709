/* Bringing rows into shared memory in the background. Addresses there are 32-bit numbers. */
#ifndef VW_SPARSE_STAGING_H
#define VW_SPARSE_STAGING_H

#include "sparse/conv_pass.h"

enum {
    LINE_BYTES = 128,
    LINE_VECTORS = LINE_BYTES / VECTOR_BYTES,
    SWIZZLE_BYTES = LINE_VECTORS * LINE_BYTES,
};

extern __shared__ __align__(SWIZZLE_BYTES)
char staged[];

VW_INLINE uint32_t shared_address(const void *pointer)
{
    return __cvta_generic_to_shared(pointer);
}

/* Where a vector is kept among rows of a line or less. Each row's vectors are shuffled, so that any
 * eight rows have that one in different banks. The shuffle repeats after eight rows; keeping a
 * multiple of eight apart from the rest as `first_row` lets it become a constant in the address. */
VW_INLINE uint32_t swizzled(uint32_t row_bytes, uint32_t first_row, uint32_t row, uint32_t vector)
{
    const uint32_t shuffle = row * row_bytes / LINE_BYTES % (row_bytes / VECTOR_BYTES);
    return first_row * row_bytes + (row * row_bytes + (vector ^ shuffle) * VECTOR_BYTES);
}

/* Copies one vector of a row to an offset in `staged`: zeros for row -1, or past the row's end. */
VW_INLINE void stage_vector(uint32_t to, const operand *from, int row, int byte)
{
    const bool real = row >= 0 && byte < from->bytes;
    const char *vector = from->data + byte + (uint64_t)(uint32_t)row * from->pitch;
#if __CUDA_ARCH__ >= 800
    asm volatile("{ .reg .pred zeros; setp.eq.u32 zeros, %2, 0;"
                 "  cp.async.cg.shared.global [%0], [%1], 16, zeros; }"
                 :
                 : "r"(shared_address(staged) + to), "l"(vector), "r"((int)real)
                 : "memory");
#else
    *(uint4 *)(staged + to) = real ? __ldg((const uint4 *)vector) : make_uint4(0, 0, 0, 0);
#endif
}

/* Closes this thread's batch of copies. */
VW_INLINE void commit_copies(void)
{
#if __CUDA_ARCH__ >= 800
    asm volatile("cp.async.commit_group;" ::: "memory");
#endif
}

/* Waits until no more than the latest `batches` are under way. */
#if __CUDA_ARCH__ >= 800
#define WAIT_FOR_COPIES(batches) asm volatile("cp.async.wait_group %0;" : : "n"(batches) : "memory")
#else
#define WAIT_FOR_COPIES(batches)
#endif

#endif
