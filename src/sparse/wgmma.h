/* Hopper's product for four warps at once: 64 rows by COLUMNS, over 16 factors of 16 bits that it
 * reads from shared memory. Each warp gets 16 rows of the sums, as adjacent tiles of mma.h. */
#ifndef VW_SPARSE_WGMMA_H
#define VW_SPARSE_WGMMA_H

#include "sparse/mma.h"
#include "sparse/staging.h"

enum {
    WARP_GROUP = 4 * WARP_SIZE,
    WGMMA_ROWS = 64,
    WGMMA_DEPTH = 16,
    WGMMA_SUMS = COLUMNS / 2, /* in each thread */
};

/* Describes factors that start at `address`, in lines that are laid out by swizzled(). If a line
 * runs along the rows or columns, those beyond its end go on `panel_bytes` later. */
VW_INLINE uint64_t describe_factors(uint32_t address, uint32_t panel_bytes)
{
    const uint64_t swizzle_of_128_bytes = 1ull << 62;
    const uint64_t eight_lines = SWIZZLE_BYTES / VECTOR_BYTES;
    return swizzle_of_128_bytes | eight_lines << 32 | panel_bytes / VECTOR_BYTES << 16 |
           address / VECTOR_BYTES;
}

/* An asm statement must name each of its registers. */
#define SUMS_4(i) "+f"(sums[i]), "+f"(sums[i + 1]), "+f"(sums[i + 2]), "+f"(sums[i + 3])
#define SUMS_16(i) SUMS_4(i), SUMS_4(i + 4), SUMS_4(i + 8), SUMS_4(i + 12)
#define SUMS_FOR_64 SUMS_16(0), SUMS_16(16)
#define SUMS_FOR_96 SUMS_FOR_64, SUMS_16(32)
#define SUMS_FOR_128 SUMS_FOR_96, SUMS_16(48)
#define SUMS_FOR_256 SUMS_FOR_128, SUMS_16(64), SUMS_16(80), SUMS_16(96), SUMS_16(112)
#define NAMES_FOR_64                                                                               \
    "%2, %3, %4, %5, %6, %7, %8, %9, %10, %11, %12, %13, %14, %15, %16, %17"                       \
    ", %18, %19, %20, %21, %22, %23, %24, %25, %26, %27, %28, %29, %30, %31, %32, %33"
#define NAMES_FOR_96                                                                               \
    NAMES_FOR_64                                                                                   \
    ", %34, %35, %36, %37, %38, %39, %40, %41, %42, %43, %44, %45, %46, %47, %48, %49"
#define NAMES_FOR_128                                                                              \
    NAMES_FOR_96                                                                                   \
    ", %50, %51, %52, %53, %54, %55, %56, %57, %58, %59, %60, %61, %62, %63, %64, %65"
#define NAMES_FOR_256                                                                              \
    NAMES_FOR_128                                                                                  \
    ", %66, %67, %68, %69, %70, %71, %72, %73, %74, %75, %76, %77, %78, %79, %80, %81"             \
    ", %82, %83, %84, %85, %86, %87, %88, %89, %90, %91, %92, %93, %94, %95, %96, %97"             \
    ", %98, %99, %100, %101, %102, %103, %104, %105, %106, %107, %108, %109, %110, %111, %112, "   \
    "%113"                                                                                         \
    ", %114, %115, %116, %117, %118, %119, %120, %121, %122, %123, %124, %125, %126, %127, %128, " \
    "%129"

/* The trailing flags: add to the sums, negate neither factor, and whether each is transposed. */
#define WGMMA_OF(columns, transposed)                                                              \
    asm volatile("wgmma.mma_async.sync.aligned.m64n" #columns "k16.f32" PTX_FACTORS                \
                 " {" NAMES_FOR_##columns "}, %0, %1, 1, 1, 1, " #transposed ", " #transposed ";"  \
                 : "+l"(left), "+l"(right), SUMS_FOR_##columns)
#define WGMMA(columns, transposed) WGMMA_OF(columns, transposed)

/* A line holds one row's or one column's factors. */
VW_INLINE void wgmma(float *sums, uint64_t left, uint64_t right)
{
    WGMMA(COLUMNS, 0);
}

/* A line holds one factor each of 64 rows or columns. */
VW_INLINE void wgmma_transposed(float *sums, uint64_t left, uint64_t right)
{
    WGMMA(COLUMNS, 1);
}

/* Keeps the compiler from moving a use of the sums across this point. */
VW_INLINE void pin_sums(float *sums)
{
    VW_UNROLL
    for (int i = 0; i < WGMMA_SUMS; i++)
        asm volatile("" : "+f"(sums[i]) : : "memory");
}

/* Products run in the background from the one to the other. */
VW_INLINE void start_products(float *sums)
{
    pin_sums(sums);
    asm volatile("wgmma.fence.sync.aligned;" ::: "memory");
}

VW_INLINE void commit_products(void)
{
    asm volatile("wgmma.commit_group.sync.aligned;" ::: "memory");
}

VW_INLINE void finish_products(float *sums)
{
    asm volatile("wgmma.wait_group.sync.aligned 0;" ::: "memory");
    pin_sums(sums);
}

/* Tensor cores see what threads copied into shared memory only after this. */
VW_INLINE void publish_to_tensor_cores(void)
{
    asm volatile("fence.proxy.async.shared::cta;" ::: "memory");
}

#endif
