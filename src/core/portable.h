/* The common ground of C11 and NVRTC's CUDA C, for headers that both compile. Such a header uses
 * no `restrict`, compound literal or designated initialiser, and includes no system header. */
#ifndef VW_CORE_PORTABLE_H
#define VW_CORE_PORTABLE_H

#ifdef __CUDACC_RTC__

typedef unsigned char uint8_t;
typedef unsigned short uint16_t;
typedef int int32_t;
typedef unsigned int uint32_t;
typedef long long int64_t;
typedef unsigned long long uint64_t;

#define VW_INLINE static __device__ __forceinline__
#define VW_UNROLL _Pragma("unroll")

/* A kernel's one argument is VW_ARGUMENT, which lets it take the struct's address with no copy. */
#define VW_KERNEL(max_threads) extern "C" __global__ __launch_bounds__(max_threads) void
#define VW_ARGUMENT const __grid_constant__

/* With few enough registers that a multiprocessor holds this many thread blocks. */
#define VW_RESIDENT_KERNEL(threads, blocks)                                                        \
    extern "C" __global__ __launch_bounds__(threads, blocks) void

#ifndef NULL
#define NULL nullptr
#endif

#define WARP_SIZE 32
#define WHOLE_WARP 0xffffffffu

#else

#include <math.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define VW_INLINE static inline __attribute__((always_inline))
#ifdef __clang__
#define VW_UNROLL _Pragma("unroll")
#else
#define VW_UNROLL _Pragma("GCC unroll 32")
#endif

#endif

VW_INLINE int min_int(int a, int b)
{
    return a < b ? a : b;
}

VW_INLINE int max_int(int a, int b)
{
    return a > b ? a : b;
}

/* `bits` is not zero. */
VW_INLINE int lowest_bit(uint32_t bits)
{
#ifdef __CUDACC_RTC__
    return __ffs(bits) - 1;
#else
    return __builtin_ctz(bits);
#endif
}

/* How many groups of `size` hold `count` things. */
VW_INLINE int groups_of(int count, int size)
{
    return (count + size - 1) / size;
}

#endif
