/* Sampling a lattice of floats, on the host or a device. */
#ifndef VW_FIT_LATTICE_MATH_H
#define VW_FIT_LATTICE_MATH_H

#include "core/portable.h"

enum {
    LATTICE_AXES = 3
};

/* Samples from side to side of a domain, with at least two along each of its axes. */
typedef struct sample_lattice {
    float *values;                /* [Z, Y, X, channels] */
    int shape[LATTICE_AXES];      /* x first, and 1 beyond the dimension */
    float per_unit[LATTICE_AXES]; /* steps between samples in a unit of length */
    int dimension, channels;
} sample_lattice;

typedef struct lattice_reading {
    float values[LATTICE_AXES];               /* by channel */
    float slopes[LATTICE_AXES][LATTICE_AXES]; /* by channel, and then by axis */
} lattice_reading;

/* Multilinear, and beyond the sides as at them. `n` and `channels` are the lattice's own, given as
 * constants so that the loops unroll. */
VW_INLINE lattice_reading read_lattice(const sample_lattice *from, const float *point, int n,
                                       int channels)
{
    float shares[LATTICE_AXES], rates[LATTICE_AXES];
    int64_t strides[LATTICE_AXES];
    const float *first = from->values;
    VW_UNROLL
    for (int axis = 0; axis < n; axis++) {
        const float last = (float)(from->shape[axis] - 1);
        const float place = point[axis] * from->per_unit[axis];
        const float held = place > 0 ? (place < last ? place : last) : 0;
        const int index = min_int((int)held, from->shape[axis] - 2);
        shares[axis] = held - (float)index;
        rates[axis] = held == place ? from->per_unit[axis] : 0;
        strides[axis] = axis ? strides[axis - 1] * from->shape[axis - 1] : channels;
        first += index * strides[axis];
    }

    lattice_reading reading = {{0}, {{0}}};
    const int corners = 1 << n;
    VW_UNROLL
    for (int corner = 0; corner < corners; corner++) {
        const float *sample = first;
        float weight = 1;
        float weight_slopes[LATTICE_AXES] = {1, 1, 1};
        VW_UNROLL
        for (int axis = 0; axis < n; axis++) {
            const bool far = corner >> axis & 1;
            const float share = far ? shares[axis] : 1 - shares[axis];
            sample += far ? strides[axis] : 0;
            weight *= share;
            VW_UNROLL
            for (int along = 0; along < n; along++)
                weight_slopes[along] *= along != axis ? share : far ? rates[axis] : -rates[axis];
        }
        VW_UNROLL
        for (int channel = 0; channel < channels; channel++) {
            reading.values[channel] += weight * sample[channel];
            VW_UNROLL
            for (int axis = 0; axis < n; axis++)
                reading.slopes[channel][axis] += weight_slopes[axis] * sample[channel];
        }
    }
    return reading;
}

#endif
