/* float16 and bfloat16 on a GPU, two to a word with the first in the low half. NVIDIA's headers for
 * them do not come with every NVRTC. */
#ifndef VW_SPARSE_HALF_H
#define VW_SPARSE_HALF_H

#include "sparse/element.h"

VW_INLINE float2 widen_pair(int dtype, uint32_t pair)
{
    if (dtype == ELEMENT_BFLOAT16)
        return make_float2(__uint_as_float(pair << 16), __uint_as_float(pair & 0xffff0000));
    float2 wide;
    asm("{ .reg .f16 low, high; mov.b32 {low, high}, %2;"
        "  cvt.f32.f16 %0, low; cvt.f32.f16 %1, high; }"
        : "=f"(wide.x), "=f"(wide.y)
        : "r"(pair));
    return wide;
}

#if __CUDA_ARCH__ >= 800

/* Tensor cores would cut a float's other bits off, which is a bias. */
VW_INLINE uint32_t to_tf32(uint32_t bits)
{
    asm("cvt.rna.tf32.f32 %0, %0;" : "+r"(bits));
    return bits;
}

/* Rounds to the nearest, and ties to even. */
VW_INLINE uint32_t narrow_pair(int dtype, float first, float second)
{
    uint32_t pair;
    if (dtype == ELEMENT_BFLOAT16)
        asm("cvt.rn.bf16x2.f32 %0, %2, %1;" : "=r"(pair) : "f"(first), "f"(second));
    else
        asm("cvt.rn.f16x2.f32 %0, %2, %1;" : "=r"(pair) : "f"(first), "f"(second));
    return pair;
}

#else

VW_INLINE uint32_t to_bfloat16(float value)
{
    const uint32_t bits = __float_as_uint(value);
    const uint32_t nearly_half = 0x7fff; /* of the last place that is kept; as a value, NaN */
    return isnan(value) ? nearly_half : (bits + nearly_half + (bits >> 16 & 1)) >> 16;
}

VW_INLINE uint32_t narrow_pair(int dtype, float first, float second)
{
    if (dtype == ELEMENT_BFLOAT16)
        return to_bfloat16(first) | to_bfloat16(second) << 16;
    uint32_t pair;
    asm("{ .reg .f16 low, high; cvt.rn.f16.f32 low, %1; cvt.rn.f16.f32 high, %2;"
        "  mov.b32 %0, {low, high}; }"
        : "=r"(pair)
        : "f"(first), "f"(second));
    return pair;
}

#endif

#endif
