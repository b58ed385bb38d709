/* The primitives of lanes.h on the compiler's vector types, at the width of the instruction set
 * that this file is compiled for. Intrinsics stand only where plain C compiles badly. */
#ifndef VW_CORE_LANES_CPU_H
#define VW_CORE_LANES_CPU_H

#include "core/portable.h"

#include <string.h>

#if defined(__AVX512F__)
#define LANES 16
#define X86(operation) _mm512_##operation
#elif defined(__AVX2__)
#define LANES 8
#define X86(operation) _mm256_##operation
#else
#define LANES 4
#endif

#ifdef X86
#include "core/x86.h"
typedef long long x86_int __attribute__((vector_size(4 * LANES)));
#endif

typedef float vfloat __attribute__((vector_size(4 * LANES)));
typedef int32_t vint __attribute__((vector_size(4 * LANES)));
typedef vint vmask; /* all ones or all zeros in each lane */

typedef struct vfloat4 {
    vfloat x, y, z, w;
} vfloat4;

VW_INLINE vfloat vfloat_set(float value)
{
    return value - (vfloat){0}; /* unlike adding zero, this changes no value and costs nothing */
}

VW_INLINE vint vint_set(int value)
{
    return value - (vint){0};
}

VW_INLINE vfloat vload(const float *from)
{
    vfloat value;
    memcpy(&value, from, sizeof value);
    return value;
}

VW_INLINE vint vload_int(const int32_t *from)
{
    vint value;
    memcpy(&value, from, sizeof value);
    return value;
}

VW_INLINE vint vload_uint16(const uint16_t *from)
{
    uint16_t narrow __attribute__((vector_size(2 * LANES)));
    memcpy(&narrow, from, sizeof narrow);
    return __builtin_convertvector(narrow, vint);
}

VW_INLINE void vstore(float *to, vfloat value)
{
    memcpy(to, &value, sizeof value);
}

VW_INLINE void vstore_int(int32_t *to, vint value)
{
    memcpy(to, &value, sizeof value);
}

VW_INLINE vint vint_count_from(int first)
{
    static const int32_t counting[] = {0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15};
    return first + vload_int(counting);
}

VW_INLINE int vint_lane(vint value, int lane)
{
    return value[lane];
}

VW_INLINE float vfloat_lane(vfloat value, int lane)
{
    return value[lane];
}

/* Bit i is lane i. */
VW_INLINE unsigned vmask_bits(vmask mask)
{
#if LANES == 16
    return _mm512_movepi32_mask((x86_int)mask);
#elif LANES == 8
    return (unsigned)_mm256_movemask_ps((vfloat)mask);
#else
    const vint bits = mask & (vint){1, 2, 4, 8};
    return (unsigned)(bits[0] | bits[1] | bits[2] | bits[3]);
#endif
}

VW_INLINE void vstore_mask(uint8_t *to, vmask mask)
{
    const unsigned bits = vmask_bits(mask);
    for (int lane = 0; lane < LANES; lane += 4) {
        /* The product has copies of four bits seven apart, which puts one at the foot of each byte.
         */
        const uint32_t bytes = (bits >> lane & 0xf) * 0x00204081 & 0x01010101;
        memcpy(to + lane, &bytes, sizeof bytes);
    }
}

VW_INLINE bool vany(vmask mask)
{
    return vmask_bits(mask) != 0;
}

VW_INLINE int vfirst(vmask mask)
{
    return __builtin_ctz(vmask_bits(mask));
}

VW_INLINE vmask vnot(vmask mask)
{
    return ~mask;
}

VW_INLINE vint vselect_int(vmask mask, vint yes, vint no)
{
#if LANES == 8
    return (vint)_mm256_blendv_ps((vfloat)no, (vfloat)yes, (vfloat)mask);
#else
    return (mask & yes) | (~mask & no);
#endif
}

VW_INLINE vfloat vselect(vmask mask, vfloat yes, vfloat no)
{
    return (vfloat)vselect_int(mask, (vint)yes, (vint)no);
}

VW_INLINE vint vkeep_int(vmask mask, vint value)
{
    return mask & value;
}

VW_INLINE vfloat vkeep(vmask mask, vfloat value)
{
    return (vfloat)(mask & (vint)value);
}

VW_INLINE vfloat vmin(vfloat a, vfloat b)
{
#ifdef X86
    return X86(min_ps)(a, b);
#else
    return vselect(a < b, a, b);
#endif
}

VW_INLINE vfloat vmax(vfloat a, vfloat b)
{
#ifdef X86
    return X86(max_ps)(a, b);
#else
    return vselect(a > b, a, b);
#endif
}

VW_INLINE vfloat vabs(vfloat value)
{
    return (vfloat)((vint)value & INT32_MAX);
}

VW_INLINE vfloat vsqrt(vfloat value)
{
#ifdef X86
    return X86(sqrt_ps)(value);
#else
    return (vfloat){sqrtf(value[0]), sqrtf(value[1]), sqrtf(value[2]), sqrtf(value[3])};
#endif
}

/* Unlike <<, also defined when it reaches the sign bit. */
VW_INLINE vint vshift_left(vint value, int bits)
{
    typedef uint32_t vunsigned __attribute__((vector_size(4 * LANES)));
    return (vint)((vunsigned)value << bits);
}

VW_INLINE vfloat vto_float(vint value)
{
    return __builtin_convertvector(value, vfloat);
}

/* Ties go to even. Here and in vfloor(), a value beyond 2^22 gives an arbitrary integer. */
VW_INLINE vint vround(vfloat value)
{
#ifdef X86
    return (vint)X86(cvtps_epi32)(value);
#else
    const float no_fraction = 0x1.8p23f; /* floats this large are whole numbers */
    return __builtin_convertvector((value + no_fraction) - no_fraction, vint);
#endif
}

VW_INLINE vint vfloor(vfloat value)
{
    const vint nearest = vround(value);
    return nearest + (vto_float(nearest) > value); /* true is -1 */
}

VW_INLINE vint vgather_int(const int32_t *from, vint index)
{
#if LANES == 16
    return (vint)_mm512_i32gather_epi32((x86_int)index, from, sizeof *from);
#elif LANES == 8
    return (vint)_mm256_i32gather_epi32(from, (x86_int)index, sizeof *from);
#else
    return (vint){from[index[0]], from[index[1]], from[index[2]], from[index[3]]};
#endif
}

VW_INLINE vfloat vgather(const float *from, vint index)
{
#ifdef X86
    return (vfloat)vgather_int((const int32_t *)from, index);
#else
    return (vfloat){from[index[0]], from[index[1]], from[index[2]], from[index[3]]};
#endif
}

#ifdef X86
/* The records of lanes `lane`, `lane + 4` and so on, one in each 128 bits. */
VW_INLINE vfloat load_every_fourth_record(const float *records, const uint32_t *index, int lane)
{
#define RECORD(quarter) _mm_load_ps(records + 4 * (size_t)index[lane + 4 * (quarter)])
    const __m256 low = _mm256_set_m128(RECORD(1), RECORD(0));
#if LANES == 16
    return _mm512_insertf32x8(_mm512_castps256_ps512(low), _mm256_set_m128(RECORD(3), RECORD(2)),
                              1);
#else
    return low;
#endif
#undef RECORD
}
#endif

/* Whole records and a transposition are about three times as fast as four gathers. */
VW_INLINE vfloat4 vgather4(const float *records, vint index)
{
#ifdef X86
    uint32_t at[LANES];
    memcpy(at, &index, sizeof at);
    const vfloat a = load_every_fourth_record(records, at, 0);
    const vfloat b = load_every_fourth_record(records, at, 1);
    const vfloat c = load_every_fourth_record(records, at, 2);
    const vfloat d = load_every_fourth_record(records, at, 3);
    const vfloat xy_ab = X86(unpacklo_ps)(a, b);
    const vfloat zw_ab = X86(unpackhi_ps)(a, b);
    const vfloat xy_cd = X86(unpacklo_ps)(c, d);
    const vfloat zw_cd = X86(unpackhi_ps)(c, d);
    return (vfloat4){
        X86(shuffle_ps)(xy_ab, xy_cd, _MM_SHUFFLE(1, 0, 1, 0)),
        X86(shuffle_ps)(xy_ab, xy_cd, _MM_SHUFFLE(3, 2, 3, 2)),
        X86(shuffle_ps)(zw_ab, zw_cd, _MM_SHUFFLE(1, 0, 1, 0)),
        X86(shuffle_ps)(zw_ab, zw_cd, _MM_SHUFFLE(3, 2, 3, 2)),
    };
#else
    return (vfloat4){vgather(records, 4 * index), vgather(records + 1, 4 * index),
                     vgather(records + 2, 4 * index), vgather(records + 3, 4 * index)};
#endif
}

VW_INLINE void vscatter4(float *records, vint index, vmask mask, vfloat4 value)
{
    for (int lane = 0; lane < LANES; lane++) {
        if (mask[lane]) {
            const float record[] = {value.x[lane], value.y[lane], value.z[lane], value.w[lane]};
            memcpy(records + 4 * (size_t)index[lane], record, sizeof record);
        }
    }
}

/* In double precision and in lane order. The GPU's reductions are written in its kernels. */
VW_INLINE double vsum(vfloat value)
{
    double sum = 0;
    for (int lane = 0; lane < LANES; lane++)
        sum += value[lane];
    return sum;
}

#undef X86

#endif
