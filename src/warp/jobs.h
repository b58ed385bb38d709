/* The four jobs of flow_pass.h, each for one vreal of an item's points. */
#ifndef VW_WARP_JOBS_H
#define VW_WARP_JOBS_H

#include "warp/point_lanes.h"
#include "warp/sampling.h"
#include "warp/solvers.h"

#if GEOMETRY == LINE
#include "warp/log_determinant.h"
#endif

VW_INLINE void pull_velocity(const field *in, const lanes *own, const region *around, vreal poison)
{
    const flow_pass *pass = own->pass;
    vector upstream;
    vreal size = vreal_of(0);
    FOR_AXES (i) {
        upstream.at[i] =
            load_lanes(own, &pass->to_gradient, i, 0) * real_of(pass->space.box_size[i]);
        size += magnitude(upstream.at[i]);
    }
    const vector pulled = times_matrix(in, around, true, &upstream, vreal_of(1));
    FOR_AXES (i) {
        const vreal gradient = pulled.at[i] * real_of(pass->space.boxes_per_unit[i]) + poison;
        store_lanes(own, &pass->from_gradient, i, 0, pick(size == 0, size, gradient));
    }
}

VW_INLINE void probe(const field *in, const lanes *own)
{
    const flow_pass *pass = own->pass;
    const vreal poison = poison_of(in, &own->start);
    region around;
    find_cell(in, &own->origin, &around);
    if (pass->cells.data) {
        FOR_LANES (lane, own)
            ((int32_t *)pass->cells.data)[(own->first + lane) * pass->cells.point_stride] =
                LANE(poison, lane) == 0 ? LANE(around.cell, lane) : -1;
        return;
    }
    find_matrix(in, &around);
    if (pass->from_gradient.data) {
        pull_velocity(in, own, &around, poison);
        return;
    }
    const vector velocity = velocity_at(in, &around, &own->origin.local);
    FOR_AXES (i)
        store_lanes(own, &pass->to, i, 0,
                    velocity.at[i] * real_of(pass->space.box_size[i]) + poison);
}

/* Returns the position. */
VW_INLINE vector store_frame(const field *in, const lanes *own, const place *at, int frame)
{
    const vector position = position_of(in, own, at);
    const point_view *to = &own->pass->to;
    if (!to->data || own->count == 0)
        return position;
    const point_view whole = with_all_axes(*to);
    if (to->first_axis == 0) {
        FOR_AXES (i)
            store_lanes(own, &whole, i, frame, position.at[i]);
    } else {
        FOR_AXES (i)
            store_lanes(own, to, i, frame, position.at[i]);
    }
    return position;
}

COMPILED_ONCE void sample_image(const field *in, const lanes *own, const vector *position)
{
    const flow_pass *pass = own->pass;
    FOR_LANES (lane, own) {
        real one[AXES];
        from_lower_corner(in, own, position, lane, one);
        if (pass->image.nearest)
            sample_nearest(in, &pass->image, own->item, one, output_offset(in, own, lane));
        else
            sample_linear(in, &pass->image, own->item, one, output_offset(in, own, lane));
    }
}

/* The end of move(), for one frame. */
VW_INLINE void arrive(const field *in, const lanes *own, const place *at)
{
    const vector position = store_frame(in, own, at, 0);
    if (own->pass->image.channels != 0)
        sample_image(in, own, &position);
}

VW_INLINE void move(const field *in, const lanes *own)
{
    const flow_pass *pass = own->pass;
    place at = own->origin;
    vector position = own->start;
    for (int frame = 0; frame < pass->frames; frame++) {
        follow(in, pass->solver, pass->steps, (real)1 / (real)pass->frames, &at);
        position = store_frame(in, own, &at, frame);
    }
    if (pass->image.channels != 0)
        sample_image(in, own, &position);
}

/* The loss's gradient by the moved points. */
VW_INLINE vector upstream_of(const field *in, const lanes *own, const place *at)
{
    const flow_pass *pass = own->pass;
    vector upstream = {0};
    if (pass->image.channels == 0) {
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

/* `columns` are the Jacobian's, in boxes by the domain's units. */
VW_INLINE void pull_back(const field *in, const lanes *own, const place *at, const vector *columns)
{
    const flow_pass *pass = own->pass;
    vector upstream = upstream_of(in, own, at);
    vreal at_end = vreal_of(0);
    vreal at_start = vreal_of(0);
    FOR_AXES (i) {
        upstream.at[i] *= real_of(pass->space.box_size[i]);
        at_end += magnitude(upstream.at[i]);
    }
    FOR_AXES (j) {
        vreal sum = vreal_of(0);
        FOR_AXES (i)
            sum += columns[j].at[i] * upstream.at[i];
        sum = pick(at_end == 0, at_end, sum);
        store_lanes(own, &pass->from_gradient, j, 0, sum);
        at_start += magnitude(sum) * real_of(pass->space.box_size[j]);
    }
    if (pass->sums.bounds) {
        const vreal reach = reach_of(in, &own->origin.local) + reach_of(in, &at->local);
        raise_bound(own, pick(at_end == 0, at_end, (at_start + at_end) * reach));
    }
}

VW_INLINE void differentiate(const field *in, const lanes *own)
{
    const flow_pass *pass = own->pass;
#if GEOMETRY == LINE
    if (pass->log_determinants_gradient.data) {
        pull_log_determinant(in, own, NULL);
        return;
    }
#endif
    vector columns[AXES];
    FOR_AXES (j) {
        FOR_AXES (i) {
            const bool continues = pass->continues && pass->jacobians.data;
            const vreal entry =
                continues ? load_lanes(own, &pass->jacobians, i, j) : vreal_of(i == j);
            columns[j].at[i] = entry * real_of(pass->space.boxes_per_unit[i]);
        }
    }
    vreal log_determinant = vreal_of(0);
    if (pass->continues)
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
                        columns[j].at[i] * real_of(pass->space.box_size[i]));
        }
    }
    if (pass->from_gradient.data || pass->image.channels)
        pull_back(in, own, &at, columns);
}

VW_INLINE real *sums_of_point(const lanes *own, int lane)
{
    const flow_pass *pass = own->pass;
    return (real *)pass->point_sums +
           ((int64_t)own->item * pass->points + own->first + lane) * pass->table_size;
}

/* All those of a point whose adjoint is not finite, since a parameter may depend on any few. */
VW_INLINE void spoil_point_sums(const lanes *own, vreal adjoint_size)
{
    FOR_LANES (lane, own) {
        if (isfinite(LANE(adjoint_size, lane)))
            continue;
        for (int i = 0; i < own->pass->table_size; i++)
            sums_of_point(own, lane)[i] = (real)nan("");
    }
}

VW_INLINE void add_point_sums(const field *in, const lanes *own, const walk *path,
                              vreal moments[AXES][AXES + 1])
{
    const int n = DIMENSION_OF(in);
    FOR_LANES (lane, own) {
        real *sums = sums_of_point(own, lane) + LANE(path->around.cell, lane) * n * (n + 1);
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
#if GEOMETRY == LINE
    if (pass->log_determinants_gradient.data) {
        pull_log_determinant(in, own, into);
        return;
    }
#endif
    vector adjoint;
    vreal size = vreal_of(0);
    FOR_AXES (i) {
        adjoint.at[i] =
            load_lanes(own, &pass->from_gradient, i, 0) * real_of(pass->space.box_size[i]);
        size += magnitude(adjoint.at[i]);
    }
    const vreal time = time_where(own, size > 0);
    if (pass->point_sums)
        spoil_point_sums(own, size);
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
