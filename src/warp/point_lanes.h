/* A vreal of an item's points: where they start, and reading and writing what belongs to them. */
#ifndef VW_WARP_POINT_LANES_H
#define VW_WARP_POINT_LANES_H

#include "core/atomic.h"
#include "warp/region.h"

/* `count` adjacent points. Any other lanes repeat one of the item's, and write nothing. */
typedef struct lanes {
    const flow_pass *pass;
    int item, first, count;
    vector start; /* in the domain's coordinates */
    place origin;
} lanes;

/* The first limit tells a GPU's compiler that it is no loop. NOLINTBEGIN(*-parentheses) */
#define FOR_LANES(lane, of) for (int lane = 0; lane < SIMD_LANES && lane < (of)->count; lane++)
/* NOLINTEND(*-parentheses) */

/* Null if the pass has none. */
VW_INLINE const real *stored_table(const flow_pass *pass, int item)
{
    return pass->tables ? (const real *)pass->tables + (int64_t)item * pass->table_size : NULL;
}

VW_INLINE field field_of(const flow_pass *pass, const real *table)
{
    field made;
    made.table = table;
    made.dimension = pass->space.dimension;
    VW_UNROLL
    for (int i = 0; i < AXES; i++)
        made.last_box[i] = real_of(pass->space.last_box[i]);
    return made;
}

VW_INLINE int point_of(const lanes *own, int lane)
{
    return min_int(own->first + lane, own->pass->points - 1);
}

VW_INLINE int64_t offset_in(const point_view *view, int item, int point, int axis, int other)
{
    return item * view->item_stride + point * view->point_stride + other * view->other_stride +
           (axis - view->first_axis) * view->axis_stride;
}

/* Zeros for a view that is not wanted, or an axis that it lacks. */
COMPILED_ONCE vreal load_lanes(const lanes *own, const point_view *view, int axis, int other)
{
    const int64_t first = offset_in(view, own->item, point_of(own, 0), axis, other);
    const int last = max_int(own->count - 1, 0);
    vreal values = vreal_of(0);
    if (!view->data || axis < view->first_axis)
        return values;
#ifndef __CUDACC_RTC__
    if (own->count == SIMD_LANES && view->point_stride == 1)
        return load_vreal((real *)view->data + first);
#endif
    VW_UNROLL
    for (int lane = 0; lane < SIMD_LANES; lane++)
        LANE(values, lane) = ((real *)view->data)[first + min_int(lane, last) * view->point_stride];
    return values;
}

COMPILED_ONCE void store_lanes(const lanes *own, const point_view *view, int axis, int other,
                               vreal values)
{
    const int64_t first = offset_in(view, own->item, own->first, axis, other);
    if (!view->data || axis < view->first_axis)
        return;
#ifndef __CUDACC_RTC__
    if (own->count == SIMD_LANES && view->point_stride == 1) {
        store_vreal((real *)view->data + first, values);
        return;
    }
#endif
    FOR_LANES (lane, own)
        ((real *)view->data)[first + lane * view->point_stride] = LANE(values, lane);
}

/* A point's index along each axis of the lattice. */
VW_INLINE void split_point(const field *in, const lattice *grid, int point, int *indices)
{
    FOR_AXES (slower) {
        const bool is_last = slower + 1 == DIMENSION_OF(in);
        const int index = is_last ? point : point % grid->counts[slower];
        point = is_last ? 0 : point / grid->counts[slower];
        FOR_AXES (i) /* so that a GPU can keep the indices in registers */
            indices[i] = i == grid->order[slower] ? index : indices[i];
    }
}

VW_INLINE vector lattice_points(const field *in, const lanes *own)
{
    const lattice *grid = &own->pass->grid;
    vector points;
    FOR_AXES (i)
        points.at[i] = vreal_of(0);
    for (int lane = 0; lane < SIMD_LANES; lane++) {
        int indices[AXES] = {0};
        split_point(in, grid, point_of(own, lane), indices);
        FOR_AXES (i)
            LANE(points.at[i], lane) =
                real_of(grid->lower[i]) + (real)indices[i] * real_of(grid->spacing[i]);
    }
    return points;
}

/* A copy that is known to have every axis, so that the axes' addresses are worked out together. */
VW_INLINE point_view with_all_axes(point_view view)
{
    view.first_axis = 0;
    return view;
}

VW_INLINE vector given_points(const field *in, const lanes *own)
{
    const point_view from = with_all_axes(own->pass->from);
    vector points = {0};
    FOR_AXES (i)
        points.at[i] = load_lanes(own, &from, i, 0);
    return points;
}

VW_INLINE int64_t output_offset(const field *in, const lanes *own, int lane)
{
    const image_view *output = &own->pass->image.output;
    int64_t offset = own->item * output->item_stride;
    if (!own->pass->output_on_grid)
        return offset + (own->first + lane) * output->strides[0];
    int indices[AXES] = {0};
    split_point(in, &own->pass->grid, own->first + lane, indices);
    FOR_AXES (i)
        offset += indices[i] * output->strides[i];
    return offset;
}

VW_INLINE void start_lanes(const field *in, const flow_pass *pass, int item, int first, lanes *own)
{
    const domain *space = &pass->space;
    own->pass = pass;
    own->item = item;
    own->first = first;
    own->count = max_int(0, min_int(SIMD_LANES, pass->points - first));
    own->start = pass->from.data ? given_points(in, own) : lattice_points(in, own);
    place *at = &own->origin;
    at->confined = vreal_of(space->confines) > 0;
    FOR_AXES (i) {
        const vreal local =
            (own->start.at[i] - real_of(space->lower[i])) * real_of(space->boxes_per_unit[i]);
        /* A point on a side may have been rounded off it. */
        const real slack = OVERSHOOT / 8 * real_of(space->span[i]);
        at->confined &= (local >= -slack) & (local <= in->last_box[i] + 1 + slack);
        at->box.at[i] = vreal_of(0);
        at->local.at[i] = local;
    }
    at->may_be_free = CELLS_PER_BOX == 1 || any_lane(at->confined == 0);
    at->may_be_held = CELLS_PER_BOX > 1 && space->holds && at->may_be_free;
    settle(in, at);
}

/* NaN for a point that is not finite, and otherwise zero. */
VW_INLINE vreal poison_of(const field *in, const vector *position)
{
    vreal poison = vreal_of(0);
    FOR_AXES (i)
        poison += 0 * position->at[i];
    return poison;
}

/* A time of one for the lanes of points that have a gradient, and of zero for the others. */
VW_INLINE vreal time_where(const lanes *own, vindex has_gradient)
{
    vreal time = vreal_of(0);
    FOR_LANES (lane, own)
        LANE(time, lane) = LANE(has_gradient, lane) != 0;
    return time;
}

/* As the start plus a shift, so that what does not move keeps its bits. */
VW_INLINE vector position_of(const field *in, const lanes *own, const place *at)
{
    vector position = {0};
    FOR_AXES (i) {
        const vreal shift =
            at->box.at[i] - own->origin.box.at[i] + (at->local.at[i] - own->origin.local.at[i]);
        position.at[i] = own->start.at[i] + shift * real_of(own->pass->space.box_size[i]);
    }
    return position;
}

VW_INLINE void from_lower_corner(const field *in, const lanes *own, const vector *position,
                                 int lane, real *one)
{
    (void)lane;
    FOR_AXES (i)
        one[i] = LANE(position->at[i], lane) - real_of(own->pass->space.lower[i]);
}

/* Makes the bound of the item's sums at least `size`. */
VW_INLINE void raise_bound(const lanes *own, vreal size)
{
    int word = 0;
    FOR_LANES (lane, own)
        word = max_int(word, high_word(LANE(size, lane)));
    int *bound = &own->pass->sums.bounds[2 * own->item];
    if (word > peek_int(bound))
        raise_to(bound, word);
}

#endif
