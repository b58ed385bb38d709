/* Lattices in host memory, and the filters that make a coarse one of a fine one. */
#ifndef VW_FIT_LATTICE_H
#define VW_FIT_LATTICE_H

#include "fit/domain.h"
#include "fit/lattice_math.h"

#define VW_LATTICE(name) __attribute__((cleanup(vw_lattice_release))) sample_lattice name = {0}

/* Zeros, across the domain. `shape` is [dimension]. */
vw_status vw_lattice_create(const vw_domain *domain, const int *shape, int channels,
                            sample_lattice *lattice);

/* Zeros, for a lattice that is complete but for its values. */
vw_status vw_lattice_allocate(sample_lattice *lattice);

void vw_lattice_release(sample_lattice *lattice);

static inline int64_t vw_lattice_samples(const sample_lattice *lattice)
{
    return (int64_t)lattice->shape[0] * lattice->shape[1] * lattice->shape[2];
}

/* A smoothed copy with about `resolution` samples in a unit of length, or fewer along an axis that
 * has no more. `blur` is the smoothing's deviation, in those samples. */
vw_status vw_lattice_shrink(const sample_lattice *from, double resolution, double blur,
                            sample_lattice *to);

/* The gradients of a lattice of one channel, as multiples of `unit` times their mean length. */
vw_status vw_lattice_gradients(const sample_lattice *from, double unit, sample_lattice *to);

#endif
