/* The exponential and the logarithm, in the forms that stay exact near zero. */
#ifndef VW_WARP_EXPONENTIAL_H
#define VW_WARP_EXPONENTIAL_H

#include "warp/region.h"

#ifdef __CUDACC_RTC__

VW_INLINE vreal exponential(vreal z)
{
    return exp(z);
}

/* log(1 + u) / u */
VW_INLINE vreal log_ratio(vreal u)
{
    return u == 0 ? 1 : log1p(u) / u;
}

#endif

#define SERIES_REACH ((real)0.5)

/* (e^z - 1 - z) / z^2, for z within SERIES_REACH of zero. */
VW_INLINE vreal second_ratio_series(vreal z)
{
    vreal sum = vreal_of(1);
    VW_UNROLL
    for (int k = FOR_PRECISION(8, 15); k > 2; k--)
        sum = 1 + sum * (z * (real)(1.0 / k));
    return sum * (real)0.5;
}

#ifndef __CUDACC_RTC__

enum {
    FRACTION_BITS = FOR_PRECISION(23, 52),
    EXPONENT_BIAS = FOR_PRECISION(127, 1023),
};

/* Adding this to a small number leaves it rounded, in the sum's low bits. */
#define ROUNDER ((real)(3LL << (FRACTION_BITS - 1)))

/* It stops short of overflow and underflow. */
VW_INLINE vreal exponential(vreal z)
{
    const real ln2_high = (real)(355.0 / 512); /* so short that its multiples are exact */
    const real ln2_low = (real)-2.1219444005469058e-4;
    const vreal limit = vreal_of((EXPONENT_BIAS - 1) * (real)M_LN2);
    z = least(limit, greatest(-limit, z));
    const vreal shifted = z * (real)M_LOG2E + ROUNDER;
    const vreal twos = shifted - ROUNDER;
    const vreal rest = z - twos * ln2_high - twos * ln2_low;
    const vindex exponent = (vindex)shifted - (vindex)vreal_of(ROUNDER) + EXPONENT_BIAS;
    return (1 + rest * (1 + rest * second_ratio_series(rest))) * (vreal)(exponent << FRACTION_BITS);
}

/* log(1 + u) / u, for u above -1. With 1 + u = 2^e m, and m near one, log m is 2 atanh s. */
VW_INLINE vreal log_ratio(vreal u)
{
    const vindex bits = (vindex)magnitude(1 + u);
    const vindex twos = (bits - (vindex)vreal_of((real)M_SQRT1_2)) >> FRACTION_BITS;
    const vreal m = (vreal)(bits - twos * ((__typeof__(twos[0]))1 << FRACTION_BITS));
    const vreal e = (vreal)(twos + (vindex)vreal_of(ROUNDER)) - ROUNDER;
    const vindex near_one = twos == 0;
    const vreal inverse = 1 / pick(near_one, 2 + u, m + 1);
    const vreal s = pick(near_one, u, m - 1) * inverse;
    vreal sum = vreal_of(0);
    VW_UNROLL
    for (int k = FOR_PRECISION(9, 21); k > 0; k -= 2)
        sum = sum * (s * s) + (real)(2.0 / k);
    return pick(near_one, sum * inverse, (e * (real)M_LN2 + sum * s) / u);
}

#endif

/* e^z, (e^z - 1) / z and (e^z - 1 - z) / z^2. */
typedef struct growth {
    vreal factor, first_ratio, second_ratio;
} growth;

VW_INLINE growth growth_of(vreal z)
{
    const vindex is_small = magnitude(z) < SERIES_REACH;
    growth near;
    near.second_ratio = second_ratio_series(z);
    near.first_ratio = 1 + z * near.second_ratio;
    near.factor = 1 + z * near.first_ratio;
    if (!any_lane(is_small == 0))
        return near;
    const vreal factor = exponential(z);
    const vreal first_ratio = (factor - 1) / z;
    const growth either = {pick(is_small, near.factor, factor),
                           pick(is_small, near.first_ratio, first_ratio),
                           pick(is_small, near.second_ratio, (first_ratio - 1) / z)};
    return either;
}

#endif
