/* The steps on either side of a solver: from theta to its tables, and from its sums to gradients.
 */
#ifndef VW_WARP_TABLE_STEPS_H
#define VW_WARP_TABLE_STEPS_H

#include "device/step.h"
#include "warp/device_map.h"

enum {
    CPU_RUN = 64 /* rows in a part; on a GPU, one */
};

VW_DECLARE_SPLIT_STEP(apply_map, apply_pass);

/* Sums that many threads add to are integers, so that the order does not matter. Their unit follows
 * from a bound on the terms. For doubles, a second integer holds what the first rounds off. */
typedef struct exact_sums {
    uint64_t *limbs; /* [items, size, limb_count], zeros at first */
    /* [items, 2], likewise: the high word of the bound as a double, and whether a term broke it. */
    int *bounds;
    int64_t size;
    int limb_count;
    int spare_bits; /* for the number of terms, and for how far each may pass the bound */
} exact_sums;

enum {
    LOW_LIMB_BITS = 30,
    INFINITE_WORD = 0x7ff00000,
};

typedef union double_bits {
    double value;
    uint64_t bits;
} double_bits;

/* These order as the magnitudes do, with NaN above all. */
VW_INLINE int high_word(double value)
{
    const double_bits both = {value};
    return (int)(both.bits >> 32 & 0x7fffffff);
}

VW_INLINE double power_of_two(int exponent)
{
    double_bits both;
    both.bits = (uint64_t)(1023 + max_int(-1000, min_int(exponent, 1000))) << 52;
    return both.value;
}

/* The bound is below 2 to this power. */
VW_INLINE int bound_exponent(const exact_sums *sums, int item)
{
    return (sums->bounds[2 * item] >> 20) - 1022;
}

VW_INLINE int unit_exponent(const exact_sums *sums, int item)
{
    return bound_exponent(sums, item) + sums->spare_bits - 62;
}

/* Up to ten axes, of which the last varies fastest in a flat index. */
typedef struct box_view {
    char *data;
    int rank;
    int shape[10];
    int64_t strides[10];
    bool is_double;
} box_view;

/* A row is one place on all the axes but the last. */
VW_INLINE int row_length(const box_view *tensor)
{
    return tensor->shape[tensor->rank - 1];
}

typedef struct total_pass {
    exact_sums sums;
    double *totals;  /* [items, size] */
    box_view tensor; /* to bound, or to take the totals of a single item */
} total_pass;

VW_DECLARE_SPLIT_STEP(total_sum, total_pass);
VW_DECLARE_SPLIT_STEP(total_into_tensor, total_pass);
VW_DECLARE_SPLIT_STEP(bound_tensor, total_pass);

enum {
    BOUND_PARTS = 32
};

#endif
