#define VW_STEPS_FILE "warp/table_steps.c"

#include "warp/table_steps.h"
#include "core/atomic.h"

#ifdef __CUDACC_RTC__

VW_INLINE void apply_map(const apply_pass *pass, int item, int row)
{
    store_result(pass, item, row, row_product(&pass->map, row, &pass->from, item));
}

#else

/* The rows of a dense map advance together, which vectorises. */
VW_INLINE void apply_map(const apply_pass *pass, int item, int part)
{
    const device_map *map = &pass->map;
    const int first = part * CPU_RUN;
    const int count = min_int(CPU_RUN, map->rows - first);
    double sums[CPU_RUN] = {0};
    if (map->ends) {
        for (int i = 0; i < count; i++)
            sums[i] = sparse_row_product(map, first + i, &pass->from, item);
    } else {
        for (int column = 0; column < map->columns; column++) {
            const double *values = map->values + (int64_t)column * map->rows + first;
            const double component = load_component(&pass->from, item, column);
            for (int i = 0; i < count; i++)
                sums[i] += values[i] * component;
        }
    }
    for (int i = 0; i < count; i++)
        store_result(pass, item, first + i, sums[i]);
}

#endif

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
               total_of(&pass->sums, 0, (int64_t)row * row_length(tensor) + along));
}
VW_SPLIT_STEP(total_into_tensor, total_pass)

/* A row has at most BOUND_PARTS parts. */
VW_INLINE void bound_tensor(const total_pass *pass, int row, int part)
{
    const box_view *tensor = &pass->tensor;
    const int64_t start = element_index(tensor, row, 0);
    int bound = 0;
    for (int along = part; along < row_length(tensor); along += BOUND_PARTS)
        bound =
            max_int(bound, high_word(load_real(tensor->data, tensor->is_double,
                                               start + along * tensor->strides[tensor->rank - 1])));
    if (bound > peek_int(pass->sums.bounds))
        raise_to(pass->sums.bounds, bound);
}
VW_SPLIT_STEP(bound_tensor, total_pass)
