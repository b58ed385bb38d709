/* Numbers of the type REAL, which the build or a kernel's variant sets to float or double. A vreal
 * is a SIMD register of them on the CPU, and just one on a GPU. */
#ifndef VW_CORE_REAL_H
#define VW_CORE_REAL_H

#include "core/portable.h"

typedef REAL real;

#ifdef __CUDACC_RTC__

typedef real vreal;
typedef int vindex;

enum {
    SIMD_LANES = 1
};

#define LANE(vector, lane) (vector)

VW_INLINE vindex pick_index(bool first, vindex a, vindex b)
{
    return first ? a : b;
}

VW_INLINE vreal pick(bool first, vreal a, vreal b)
{
    return first ? a : b;
}

#else

enum {
#if defined(__AVX512F__)
    SIMD_BYTES = 64,
#elif defined(__AVX2__)
    SIMD_BYTES = 32,
#else
    SIMD_BYTES = 16,
#endif
    SIMD_LANES = SIMD_BYTES / sizeof(real),
};

typedef real vreal __attribute__((vector_size(SIMD_BYTES)));

/* Integers as wide as the reals. A comparison gives one, with all ones where it holds. */
typedef __typeof__((vreal){0} < (vreal){0}) vindex;

#define LANE(vector, lane) (vector)[lane]

VW_INLINE vindex pick_index(vindex first, vindex a, vindex b)
{
    return (a & first) | (b & ~first);
}

VW_INLINE vreal pick(vindex first, vreal a, vreal b)
{
    return (vreal)pick_index(first, (vindex)a, (vindex)b);
}

typedef vreal unaligned_vreal __attribute__((aligned(sizeof(real)), may_alias));

VW_INLINE vreal load_vreal(const real *from)
{
    return *(const unaligned_vreal *)from;
}

VW_INLINE void store_vreal(real *to, vreal values)
{
    *(unaligned_vreal *)to = values;
}

#endif

VW_INLINE vreal vreal_of(real value)
{
    const vreal zeros = {0};
    return value - zeros; /* unlike adding zero, this changes no value and costs nothing */
}

VW_INLINE real real_sqrt(real value)
{
    return sizeof(real) == sizeof(float) ? sqrtf((float)value) : (real)sqrt(value);
}

VW_INLINE vindex vindex_of(int value)
{
    return value + (vindex)vreal_of(0);
}

#endif
