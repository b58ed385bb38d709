/* The four jobs of flow_pass.h, each for one vreal of an item's points. */
#ifndef VW_WARP_JOBS_H
#define VW_WARP_JOBS_H

#include "warp/sampling.h"
#include "warp/solvers.h"

/* `count` adjacent points. Any other lanes repeat one of the item's, and write nothing. */
typedef struct lanes {
    const flow_pass *pass;
    int item, first, count;
    vector start; /* in the domain's coordinates */
    place origin;
} lanes;

#define FOR_LANES(lane, of)                                                                        \
    for (int lane = 0; lane < (of)->count; lane++) /* NOLINT(*-parentheses) */

VW_INLINE field field_of(const flow_pass *pass, const real *table)
{
    field made;
    made.table = table;
    made.dimension = pass->space.dimension;
    made.holds = pass->space.holds;
    VW_UNROLL
    for (int i = 0; i < AXES; i++)
        made.last_box[i] = (real)(pass->space.boxes[i] - 1);
    return made;
}

VW_INLINE int point_of(const lanes *own, int lane)
{
    return min_int(own->first + lane, own->pass->points - 1);
}

VW_INLINE real *element_of(const point_view *view, int item, int point, int axis, int other)
{
    return (real *)view->data + item * view->item_stride + point * view->point_stride +
           (axis - view->first_axis) * view->axis_stride + other * view->other_stride;
}

/* Zeros for an axis that the view lacks. */
VW_INLINE vreal load_lanes(const lanes *own, const point_view *view, int axis, int other)
{
    vreal values = vreal_of(0);
    for (int lane = 0; lane < SIMD_LANES && axis >= view->first_axis; lane++)
        LANE(values, lane) = *element_of(view, own->item, point_of(own, lane), axis, other);
    return values;
}

VW_INLINE void store_lanes(const lanes *own, const point_view *view, int axis, int other,
                           vreal values)
{
    if (view->data && axis >= view->first_axis)
        FOR_LANES (lane, own)
            *element_of(view, own->item, own->first + lane, axis, other) = LANE(values, lane);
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
                (real)grid->lower[i] + (real)indices[i] * (real)grid->spacing[i];
    }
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
    if (!pass->from.data)
        own->start = lattice_points(in, own);
    place *at = &own->origin;
    at->confined = vreal_of(space->confines) > 0;
    FOR_AXES (i) {
        if (pass->from.data)
            own->start.at[i] = load_lanes(own, &pass->from, i, 0);
        const vreal local =
            (own->start.at[i] - (real)space->lower[i]) * (real)space->boxes_per_unit[i];
        /* A point on a side may have been rounded off it. */
        const real slack =
            OVERSHOOT / 8 *
            (in->last_box[i] + 1 + (real)fabs(space->lower[i] * space->boxes_per_unit[i]));
        at->confined &= (local >= -slack) & (local <= in->last_box[i] + 1 + slack);
        at->box.at[i] = vreal_of(0);
        at->local.at[i] = local;
    }
    settle(in, at);
}

/* As the start plus a shift, so that what does not move keeps its bits. */
VW_INLINE vector position_of(const field *in, const lanes *own, const place *at)
{
    vector position;
    FOR_AXES (i) {
        const vreal shift =
            at->box.at[i] - own->origin.box.at[i] + (at->local.at[i] - own->origin.local.at[i]);
        position.at[i] = own->start.at[i] + shift * (real)own->pass->space.box_size[i];
    }
    return position;
}

VW_INLINE void from_lower_corner(const field *in, const lanes *own, const vector *position,
                                 int lane, real *one)
{
    (void)lane;
    FOR_AXES (i)
        one[i] = LANE(position->at[i], lane) - (real)own->pass->space.lower[i];
}

VW_INLINE void probe(const field *in, const lanes *own)
{
    const flow_pass *pass = own->pass;
    vreal poison = vreal_of(0); /* NaN if the point is not finite */
    FOR_AXES (i)
        poison += 0 * own->start.at[i];
    if (pass->cells.data) {
        region around;
        find_cell(in, &own->origin, &around);
        FOR_LANES (lane, own)
            ((int32_t *)pass->cells.data)[(own->first + lane) * pass->cells.point_stride] =
                LANE(poison, lane) == 0 ? LANE(around.cell, lane) : -1;
        return;
    }
    const vector velocity = velocity_of(in, &own->origin);
    FOR_AXES (i)
        store_lanes(own, &pass->to, i, 0, velocity.at[i] * (real)pass->space.box_size[i] + poison);
}

VW_INLINE void move(const field *in, const lanes *own)
{
    const flow_pass *pass = own->pass;
    place at = own->origin;
    vector position = own->start;
    for (int frame = 0; frame < pass->frames; frame++) {
        follow(in, pass->solver, pass->steps, (real)1 / (real)pass->frames, &at);
        position = position_of(in, own, &at);
        FOR_AXES (i)
            store_lanes(own, &pass->to, i, frame, position.at[i]);
    }
    if (!pass->image.data.data)
        return;
    FOR_LANES (lane, own) {
        real one[AXES];
        from_lower_corner(in, own, &position, lane, one);
        if (pass->image.nearest)
            sample_nearest(in, &pass->image, own->item, one, output_offset(in, own, lane));
        else
            sample_linear(in, &pass->image, own->item, one, output_offset(in, own, lane));
    }
}

/* The loss's gradient by the moved points. */
VW_INLINE vector upstream_of(const field *in, const lanes *own, const place *at)
{
    const flow_pass *pass = own->pass;
    vector upstream = {0};
    if (!pass->image.data.data) {
        FOR_AXES (i)
            upstream.at[i] = load_lanes(own, &pass->to_gradient, i, 0);
        return upstream;
    }
    const vector position = position_of(in, own, at);
    FOR_LANES (lane, own) {
        real one[AXES], gradient[AXES];
        from_lower_corner(in, own, &position, lane, one);
        sample_backward(in, &pass->image, own->item, one, output_offset(in, own, lane), gradient);
        FOR_AXES (i)
            LANE(upstream.at[i], lane) = gradient[i];
    }
    return upstream;
}

VW_INLINE void raise_bound(const lanes *own, vreal size)
{
    int word = 0;
    FOR_LANES (lane, own)
        word = max_int(word, high_word(LANE(size, lane)));
    int *bound = &own->pass->sums.bounds[2 * own->item];
    if (word > peek_int(bound))
        raise_to(bound, word);
}

/* `columns` are the Jacobian's, in boxes by the domain's units. */
VW_INLINE void pull_back(const field *in, const lanes *own, const place *at, const vector *columns)
{
    const flow_pass *pass = own->pass;
    vector upstream = upstream_of(in, own, at);
    vreal at_end = vreal_of(0);
    vreal at_start = vreal_of(0);
    FOR_AXES (i) {
        upstream.at[i] *= (real)pass->space.box_size[i];
        at_end += magnitude(upstream.at[i]);
    }
    FOR_AXES (j) {
        vreal sum = vreal_of(0);
        FOR_AXES (i)
            sum += columns[j].at[i] * upstream.at[i];
        sum = pick(at_end == 0, at_end, sum);
        store_lanes(own, &pass->from_gradient, j, 0, sum);
        at_start += magnitude(sum) * (real)pass->space.box_size[j];
    }
    if (pass->sums.bounds) {
        const vreal reach = reach_of(in, &own->origin.local) + reach_of(in, &at->local);
        raise_bound(own, pick(at_end == 0, at_end, (at_start + at_end) * reach));
    }
}

VW_INLINE void differentiate(const field *in, const lanes *own)
{
    const flow_pass *pass = own->pass;
    vector columns[AXES];
    FOR_AXES (j) {
        FOR_AXES (i) {
            const bool continues = pass->continues && pass->jacobians.data;
            const vreal entry =
                continues ? load_lanes(own, &pass->jacobians, i, j) : vreal_of(i == j);
            columns[j].at[i] = entry * (real)pass->space.boxes_per_unit[i];
        }
    }
    vreal log_determinant = vreal_of(0);
    if (pass->continues && pass->log_determinants.data)
        log_determinant = load_lanes(own, &pass->log_determinants, 0, 0);

    place at = own->origin;
    walk path;
    for (start_walk(in, &at, vreal_of(1), &path); next_segment(in, true, &path);) {
        FOR_AXES (j) {
            carry_tangent(in, &path.around, &path.piece, &columns[j]);
            log_determinant += path.around.matrix[j][j] * path.piece.duration;
        }
    }

    const vreal poison = 0 * at.local.at[0]; /* NaN if the point is lost */
    const vector position = position_of(in, own, &at);
    store_lanes(own, &pass->log_determinants, 0, 0, log_determinant + poison);
    FOR_AXES (j) {
        store_lanes(own, &pass->to, j, 0, position.at[j]);
        FOR_AXES (i) {
            columns[j].at[i] += poison;
            store_lanes(own, &pass->jacobians, i, j,
                        columns[j].at[i] * (real)pass->space.box_size[i]);
        }
    }
    if (pass->to_gradient.data || pass->image.data.data)
        pull_back(in, own, &at, columns);
}

VW_INLINE void add_point_sums(const field *in, const lanes *own, const walk *path,
                              vreal moments[AXES][AXES + 1])
{
    const int n = DIMENSION_OF(in);
    const flow_pass *pass = own->pass;
    FOR_LANES (lane, own) {
        real *sums = (real *)pass->point_sums +
                     ((int64_t)own->item * pass->points + own->first + lane) * pass->table_size +
                     LANE(path->around.cell, lane) * n * (n + 1);
        FOR_AXES (i) {
            UNROLL_IF_SMALL
            for (int j = 0; j <= n; j++)
                sums[i * (n + 1) + j] += LANE(path->moving, lane) ? LANE(moments[i][j], lane) : 0;
        }
    }
}

/* The adjoint is known at the start of the path by now, and goes along with the point once more.
 * That needs no record of the path, and meets the very same segments. */
VW_INLINE void accumulate(const field *in, const lanes *own, collector *into)
{
    const flow_pass *pass = own->pass;
    vector adjoint;
    vreal size = vreal_of(0);
    FOR_AXES (i) {
        adjoint.at[i] = load_lanes(own, &pass->from_gradient, i, 0) * (real)pass->space.box_size[i];
        size += magnitude(adjoint.at[i]);
    }
    vreal time = vreal_of(0);
    FOR_LANES (lane, own)
        LANE(time, lane) = LANE(size, lane) > 0;
    if (pass->point_sums)
        FOR_LANES (lane, own) /* a lost point's are NaN */
            ((real *)pass->point_sums)[((int64_t)own->item * pass->points + own->first + lane) *
                                       pass->table_size] = 0 * LANE(size, lane);
    const real limit =
        pass->point_sums ? 0
                         : (real)power_of_two(bound_exponent(&pass->sums, own->item) + GROWTH_BITS);

    place at = own->origin;
    walk path;
    vindex too_large = vindex_of(0);
    for (start_walk(in, &at, time, &path); next_segment(in, true, &path);) {
        vreal moments[AXES][AXES + 1];
        carry_adjoint(in, &path.around, &path.piece, &adjoint, moments);
        if (pass->point_sums) {
            add_point_sums(in, own, &path, moments);
            continue;
        }
        FOR_AXES (i)
            too_large |=
                path.moving & ((magnitude(adjoint.at[i]) * reach_of(in, &at.local) <= limit) == 0);
        collect(in, into, path.around.cell, path.moving, moments);
    }
    if (any_lane(too_large))
        raise_to(&pass->sums.bounds[2 * own->item + 1], 1);
}

#endif
