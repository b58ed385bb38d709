/* Numbers of the type REAL, which the build or a kernel's variant sets to float or double. A vreal
 * is a SIMD register of them on the CPU, and just one on a GPU. */
#ifndef VW_CORE_REAL_H
#define VW_CORE_REAL_H

#include "core/portable.h"

typedef REAL real;

#ifdef __CUDACC_RTC__

typedef real vreal;
typedef int vindex;
typedef int vint32;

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

/* On a GPU this is of the whole warp, all of which must ask. */
VW_INLINE bool any_lane(bool holds)
{
    return __any_sync(WHOLE_WARP, holds);
}

VW_INLINE int first_lane(bool)
{
    return 0;
}

VW_INLINE vreal least(vreal a, vreal b)
{
    return fmin(a, b);
}

VW_INLINE vreal greatest(vreal a, vreal b)
{
    return fmax(a, b);
}

VW_INLINE vreal magnitude(vreal value)
{
    return fabs(value);
}

VW_INLINE vint32 truncated(vreal value)
{
    return (int)value;
}

VW_INLINE vreal widened(vint32 value)
{
    return value;
}

#else

#if defined(__AVX512F__)
#define SIMD_BYTES 64
#define X86_CALL(operation) _mm512_##operation
#define X86_TYPE(suffix) __m512##suffix
#elif defined(__AVX2__)
#define SIMD_BYTES 32
#define X86_CALL(operation) _mm256_##operation
#define X86_TYPE(suffix) __m256##suffix
#else
#define SIMD_BYTES 16
#define X86_CALL(operation) _mm_##operation
#define X86_TYPE(suffix) __m128##suffix
#endif

#ifdef __x86_64__
#include "core/x86.h"
#endif

enum {
    SIMD_LANES = SIMD_BYTES / sizeof(real)
};

typedef real vreal __attribute__((vector_size(SIMD_BYTES)));

/* Integers as wide as the reals. A comparison gives one, with all ones where it holds. */
typedef __typeof__((vreal){0} < (vreal){0}) vindex;

typedef int32_t vint32 __attribute__((vector_size(SIMD_LANES * sizeof(int32_t))));

#define LANE(vector, lane) (vector)[lane]

VW_INLINE vindex pick_index(vindex first, vindex a, vindex b)
{
    return (a & first) | (b & ~first);
}

VW_INLINE vreal pick(vindex first, vreal a, vreal b)
{
#if SIMD_BYTES == 32
    return (vreal)_mm256_blendv_ps((__m256)b, (__m256)a, (__m256)first);
#else
    return (vreal)pick_index(first, (vindex)a, (vindex)b);
#endif
}

#ifdef __x86_64__
#define X86_FOR_REAL(operation, a, b)                                                              \
    (sizeof(real) == sizeof(float)                                                                 \
         ? (vreal)X86_CALL(operation##_ps)((X86_TYPE())(a), (X86_TYPE())(b))                       \
         : (vreal)X86_CALL(operation##_pd)((X86_TYPE(d))(a), (X86_TYPE(d))(b)))
#define X86_UNARY(operation, a)                                                                    \
    (sizeof(real) == sizeof(float) ? (vreal)X86_CALL(operation##_ps)((X86_TYPE())(a))              \
                                   : (vreal)X86_CALL(operation##_pd)((X86_TYPE(d))(a)))
#endif

enum {
    WORDS_PER_LANE = sizeof(real) == sizeof(float) ? 1 : 2
};

/* A bit for each 32-bit word, set at least for the first of each lane that holds. */
VW_INLINE uint32_t word_bits(vindex holds)
{
#if defined(__AVX512F__)
    return _mm512_test_epi32_mask((__m512i)holds, (__m512i)holds);
#elif defined(__x86_64__)
    return X86_CALL(movemask_ps)((X86_TYPE())holds);
#else
    uint32_t bits = 0;
    for (int lane = 0; lane < SIMD_LANES; lane++)
        bits |= (uint32_t)(holds[lane] != 0) << lane * WORDS_PER_LANE;
    return bits;
#endif
}

VW_INLINE bool any_lane(vindex holds)
{
    return word_bits(holds) != 0;
}

/* Some lane must hold. */
VW_INLINE int first_lane(vindex holds)
{
    return lowest_bit(word_bits(holds)) / WORDS_PER_LANE;
}

/* Of these two, a NaN in `a` gives `b`. */
VW_INLINE vreal least(vreal a, vreal b)
{
#ifdef __x86_64__
    return X86_FOR_REAL(min, a, b);
#else
    return pick(a < b, a, b);
#endif
}

VW_INLINE vreal greatest(vreal a, vreal b)
{
#ifdef __x86_64__
    return X86_FOR_REAL(max, a, b);
#else
    return pick(a > b, a, b);
#endif
}

VW_INLINE vreal magnitude(vreal value)
{
    const vreal zeros = {0};
    return (vreal)((vindex)value & ~(vindex)-zeros);
}

/* Towards zero. The value must fit. */
VW_INLINE vint32 truncated(vreal value)
{
    return __builtin_convertvector(value, vint32);
}

VW_INLINE vreal widened(vint32 value)
{
    return __builtin_convertvector(value, vreal);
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

VW_INLINE vreal root_of(vreal value)
{
#ifdef X86_UNARY
    return X86_UNARY(sqrt, value);
#else
    for (int lane = 0; lane < SIMD_LANES; lane++)
        LANE(value, lane) = real_sqrt(LANE(value, lane));
    return value;
#endif
}

/* The value must fit an int. */
VW_INLINE vreal floor_of(vreal value)
{
#ifdef __CUDACC_RTC__
    return floor(value);
#elif defined(__AVX2__)
    return X86_UNARY(floor, value);
#else
    const vreal whole = widened(truncated(value));
    return whole - pick(whole > value, vreal_of(1), vreal_of(0));
#endif
}

/* A GPU's is a little off, and zero if `b` is within a factor of four of overflow. */
VW_INLINE vreal rough_quotient(vreal a, vreal b)
{
#ifdef __CUDACC_RTC__
    if (sizeof(real) == sizeof(float))
        return __fdividef(a, b);
#endif
    return a / b;
}

VW_INLINE vindex is_nan(vreal value)
{
    return value != value; /* NOLINT(misc-redundant-expression) */
}

VW_INLINE vindex vindex_of(int value)
{
    return value + (vindex)vreal_of(0);
}

#endif
