/* Functions that the build compiles once for each instruction set, from a *_cpu.c file. */
#ifndef VW_CORE_SIMD_H
#define VW_CORE_SIMD_H

#include "core/cpu.h"

/* In the *_cpu.c file: the function's name in this compilation. The build sets VW_SIMD_SUFFIX. */
#define VW_SIMD_NAME(name) VW_SIMD_JOIN(name, VW_SIMD_SUFFIX)
#define VW_SIMD_JOIN(name, suffix) VW_SIMD_JOIN_EXPANDED(name, suffix)
#define VW_SIMD_JOIN_EXPANDED(name, suffix) name##_##suffix

/* In its header: all the versions. */
#define VW_SIMD_DECLARE(name, ...)                                                                 \
    void name##_portable(__VA_ARGS__);                                                             \
    void name##_avx2(__VA_ARGS__);                                                                 \
    void name##_avx512(__VA_ARGS__)

/* In its caller: the version for a vw_simd. */
#if defined(__x86_64__)
#define VW_SIMD_PICK(name, simd)                                                                   \
    ((simd) == VW_SIMD_AVX512 ? name##_avx512                                                      \
     : (simd) == VW_SIMD_AVX2 ? name##_avx2                                                        \
                              : name##_portable)
#else
#define VW_SIMD_PICK(name, simd) name##_portable
#endif

/* The same three for a file of voxweld_real_sources(), which is also compiled for each of float and
 * double. The build sets REAL. */
#define VW_REAL_NAME(name) VW_SIMD_NAME(VW_SIMD_JOIN(name, REAL))
#define VW_REAL_DECLARE(result, name, ...)                                                         \
    result name##_float_portable(__VA_ARGS__), name##_double_portable(__VA_ARGS__),                \
        name##_float_avx2(__VA_ARGS__), name##_double_avx2(__VA_ARGS__),                           \
        name##_float_avx512(__VA_ARGS__), name##_double_avx512(__VA_ARGS__)
#define VW_REAL_PICK(name, is_double, simd)                                                        \
    ((is_double) ? VW_SIMD_PICK(name##_double, simd) : VW_SIMD_PICK(name##_float, simd))

#endif
