#define VW_STEPS_FILE "warp/table_steps.c"

#include "warp/table_steps.h"
#include "core/atomic.h"

#ifdef __CUDACC_RTC__
#define RUN 1
#else
#define RUN CPU_RUN
#endif

VW_INLINE double load_real(const void *data, bool is_double, int64_t index)
{
    return is_double ? ((const double *)data)[index] : ((const float *)data)[index];
}

VW_INLINE void store_real(void *data, bool is_double, int64_t index, double value)
{
    if (is_double)
        ((double *)data)[index] = value;
    else
        ((float *)data)[index] = (float)value;
}

/* The last two are constants where this is inlined, which lets loads run ahead. */
VW_INLINE void sum_entries(const padded_map *map, const vectors *from, int64_t start, int first,
                           int count, double *sums, bool is_dense, bool is_double)
{
#ifdef __CUDACC_RTC__
#pragma unroll 8
#endif
    for (int entry = 0; entry < map->length; entry++) {
        const int64_t at = (int64_t)entry * map->rows + first;
        for (int i = 0; i < count; i++) {
            const int column = is_dense ? entry : map->indices[at + i];
            sums[i] += map->values[at + i] *
                       load_real(from->data, is_double, start + column * from->stride);
        }
    }
}

VW_INLINE void apply_map(const apply_pass *pass, int item, int part)
{
    const padded_map *map = &pass->map;
    const vectors *from = &pass->from;
    const int first = part * RUN;
    const int count = RUN == 1 ? 1 : min_int(RUN, map->rows - first);
    const int64_t start = item * from->item_stride;
    double sums[RUN] = {0};
    if (map->indices && from->is_double)
        sum_entries(map, from, start, first, count, sums, false, true);
    else if (map->indices)
        sum_entries(map, from, start, first, count, sums, false, false);
    else if (from->is_double)
        sum_entries(map, from, start, first, count, sums, true, true);
    else
        sum_entries(map, from, start, first, count, sums, true, false);
    for (int i = 0; i < count; i++)
        store_real(pass->to.data, pass->to.is_double,
                   item * pass->to.item_stride + (first + i) * pass->to.stride,
                   pass->scale * sums[i]);
}
VW_SPLIT_STEP(apply_map, apply_pass)

VW_INLINE double total_of(const exact_sums *sums, int item, int64_t index)
{
    if (sums->bounds[2 * item] >= INFINITE_WORD || sums->bounds[2 * item + 1])
        return nan("");
    const uint64_t *limbs = sums->limbs + (item * sums->size + index) * sums->limb_count;
    const double low = sums->limb_count > 1 ? (double)(int64_t)limbs[1] / (1 << LOW_LIMB_BITS) : 0;
    return ((double)(int64_t)limbs[0] + low) * power_of_two(unit_exponent(sums, item));
}

VW_INLINE void total_sum(const total_pass *pass, int item, int index)
{
    pass->totals[item * pass->sums.size + index] = total_of(&pass->sums, item, index);
}
VW_SPLIT_STEP(total_sum, total_pass)

/* A row is one place on all the axes but the last. */
VW_INLINE int64_t element_index(const box_view *tensor, int row, int along)
{
    int64_t index = along * tensor->strides[tensor->rank - 1];
    for (int axis = tensor->rank - 2; axis >= 0; row /= tensor->shape[axis--])
        index += row % tensor->shape[axis] * tensor->strides[axis];
    return index;
}

VW_INLINE void total_into_tensor(const total_pass *pass, int row, int along)
{
    const box_view *tensor = &pass->tensor;
    store_real(tensor->data, tensor->is_double, element_index(tensor, row, along),
               total_of(&pass->sums, 0, (int64_t)row * pass->row_length + along));
}
VW_SPLIT_STEP(total_into_tensor, total_pass)

/* A row has at most BOUND_PARTS parts. */
VW_INLINE void bound_tensor(const total_pass *pass, int row, int part)
{
    const box_view *tensor = &pass->tensor;
    const int64_t start = element_index(tensor, row, 0);
    int bound = 0;
    for (int along = part; along < pass->row_length; along += BOUND_PARTS)
        bound =
            max_int(bound, high_word(load_real(tensor->data, tensor->is_double,
                                               start + along * tensor->strides[tensor->rank - 1])));
    if (bound > peek_int(pass->sums.bounds))
        raise_to(pass->sums.bounds, bound);
}
VW_SPLIT_STEP(bound_tensor, total_pass)
