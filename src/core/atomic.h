/* Integer atomics on plain memory, for host and device. They order nothing else: what one thread
 * writes beside them, others may read only after the parallel loop or the kernel has ended.
 * A peek may return a value that is out of date. */
#ifndef VW_CORE_ATOMIC_H
#define VW_CORE_ATOMIC_H

#include "core/portable.h"

#ifdef __CUDACC_RTC__

VW_INLINE int peek_int(const int *word)
{
    return __ldca(word);
}

VW_INLINE uint64_t peek_uint64(const uint64_t *word)
{
    return __ldca(word);
}

VW_INLINE int fetch_increment(int *counter)
{
    return atomicAdd(counter, 1);
}

VW_INLINE uint64_t claim_if_zero(uint64_t *word, uint64_t value)
{
    return atomicCAS(word, 0, value);
}

VW_INLINE void raise_to(int *word, int value)
{
    atomicMax(word, value);
}

VW_INLINE uint32_t claim_if(uint32_t *word, uint32_t expected, uint32_t value)
{
    const uint32_t held = __ldcg(word); /* many threads may be after one word, and reads share */
    return held == expected ? atomicCAS(word, expected, value) : held;
}

VW_INLINE void lower_to(uint32_t *word, uint32_t value)
{
    atomicMin(word, value);
}

VW_INLINE void add_uint64(uint64_t *word, uint64_t value)
{
    atomicAdd(word, value);
}

#else

VW_INLINE int peek_int(const int *word)
{
    return __atomic_load_n(word, __ATOMIC_RELAXED);
}

VW_INLINE uint64_t peek_uint64(const uint64_t *word)
{
    return __atomic_load_n(word, __ATOMIC_RELAXED);
}

/* These two return the count before. */
VW_INLINE int fetch_add(int *counter, int more)
{
    return __atomic_fetch_add(counter, more, __ATOMIC_RELAXED);
}

VW_INLINE int fetch_increment(int *counter)
{
    return fetch_add(counter, 1);
}

/* Returns what the word held, so zero if the claim succeeded. */
VW_INLINE uint64_t claim_if_zero(uint64_t *word, uint64_t value)
{
    uint64_t held = 0;
    __atomic_compare_exchange_n(word, &held, value, false, __ATOMIC_RELAXED, __ATOMIC_RELAXED);
    return held;
}

VW_INLINE void raise_to(int *word, int value)
{
    int held = peek_int(word);
    while (held < value && !__atomic_compare_exchange_n(word, &held, value, true, __ATOMIC_RELAXED,
                                                        __ATOMIC_RELAXED))
        ;
}

VW_INLINE void add_uint64(uint64_t *word, uint64_t value)
{
    __atomic_fetch_add(word, value, __ATOMIC_RELAXED);
}

/* Returns what the word held, so `expected` if the claim succeeded. */
VW_INLINE uint32_t claim_if(uint32_t *word, uint32_t expected, uint32_t value)
{
    uint32_t held = __atomic_load_n(word, __ATOMIC_RELAXED);
    if (held == expected)
        __atomic_compare_exchange_n(word, &held, value, false, __ATOMIC_RELAXED, __ATOMIC_RELAXED);
    return held;
}

VW_INLINE void lower_to(uint32_t *word, uint32_t value)
{
    uint32_t held = __atomic_load_n(word, __ATOMIC_RELAXED);
    while (held > value && !__atomic_compare_exchange_n(word, &held, value, true, __ATOMIC_RELAXED,
                                                        __ATOMIC_RELAXED))
        ;
}

#endif

#endif
