/* Hopper's barriers in shared memory. One opens when all its arrivals, and all the bytes that it
 * was told to expect, have come; it then starts over, with the other parity. */
#ifndef VW_SPARSE_BARRIER_H
#define VW_SPARSE_BARRIER_H

#include "sparse/staging.h"

typedef uint64_t barrier;

VW_INLINE void start_barrier(barrier *at, int arrivals)
{
    asm volatile("mbarrier.init.shared::cta.b64 [%0], %1;"
                 :
                 : "r"(shared_address(at)), "r"(arrivals)
                 : "memory");
}

VW_INLINE void arrive(barrier *at)
{
    asm volatile("mbarrier.arrive.shared::cta.b64 _, [%0];" : : "r"(shared_address(at)) : "memory");
}

/* Arrives when this thread's stage_vector() calls so far are done. */
VW_INLINE void arrive_after_copies(barrier *at)
{
    asm volatile("cp.async.mbarrier.arrive.noinc.shared::cta.b64 [%0];"
                 :
                 : "r"(shared_address(at))
                 : "memory");
}

/* Has the copy engine bring a block to an offset in `staged`, and holds the barrier till then. */
VW_INLINE void stage_block(uint32_t to, const char *from, int bytes, barrier *at)
{
    asm volatile("mbarrier.expect_tx.shared::cta.b64 [%3], %2;"
                 "cp.async.bulk.shared::cluster.global.mbarrier::complete_tx::bytes"
                 " [%0], [%1], %2, [%3];"
                 :
                 : "r"(shared_address(staged) + to), "l"(from), "r"(bytes), "r"(shared_address(at))
                 : "memory");
}

/* A new barrier counts as having opened with parity one. */
VW_INLINE void wait_for(barrier *at, int parity)
{
    asm volatile("{ .reg .pred open;"
                 "  again: mbarrier.try_wait.parity.shared::cta.b64 open, [%0], %1;"
                 "  @!open bra again; }"
                 :
                 : "r"(shared_address(at)), "r"(parity)
                 : "memory");
}

#endif
