/* The gradients of the log-determinant, on a line.
 *
 * It is the integral of the slope along the path, so a point that starts a little farther on trades
 * time in its first cell for time in its last. At a slope a and a velocity v, that makes the
 * adjoint (last slope - a) / v. */
#ifndef VW_WARP_LOG_DETERMINANT_H
#define VW_WARP_LOG_DETERMINANT_H

#include "warp/point_lanes.h"
#include "warp/solvers.h"
#include "warp/sums.h"

/* NaN for a point that is lost. */
VW_INLINE vreal find_last_slope(const field *in, place at, vreal time)
{
    vreal slope = vreal_of(0);
    walk path;
    for (start_walk(in, &at, time, &path); next_segment(in, true, &path);)
        slope = pick(path.moving, path.around.matrix[0][0], slope);
    return slope + poison_of(in, &at.local);
}

/* With no collector, it writes the gradient to the points and bounds the sums. With one, it adds to
 * them. */
COMPILED_ONCE void pull_log_determinant(const field *in, const lanes *own, collector *into)
{
    const flow_pass *pass = own->pass;
    const vreal zero = vreal_of(0);
    const vreal upstream = load_lanes(own, &pass->log_determinants_gradient, 0, 0);
    const vreal time = time_where(own, upstream != 0);
    const vreal last_slope = find_last_slope(in, own->origin, time);
    const vreal poison = pick(upstream == 0, zero, 0 * last_slope);

    vreal start_adjoint = zero;
    vreal size = zero; /* of all the moments */
    place at = own->origin;
    walk path;
    start_walk(in, &at, time, &path);
    for (bool is_first = true; next_segment(in, true, &path); is_first = false) {
        const vreal change = last_slope - path.around.matrix[0][0];
        const vindex has_adjoint = path.moving & (change != 0);
        vector adjoint = {{upstream * change / path.piece.velocity}};
        if (is_first)
            start_adjoint = pick(has_adjoint, adjoint.at[0], zero);

        vreal moments[1][2];
        carry_adjoint(in, &path.around, &path.piece, &adjoint, moments);
        moments[0][0] = pick(has_adjoint, moments[0][0], zero) + upstream * path.piece.duration;
        moments[0][1] = pick(has_adjoint, moments[0][1], zero);
        size += pick(path.moving, magnitude(moments[0][0]) + magnitude(moments[0][1]), zero);
        if (into)
            collect(in, into, path.around.cell, path.moving, moments);
    }
    if (into)
        return;
    store_lanes(own, &pass->from_gradient, 0, 0,
                start_adjoint * real_of(pass->space.boxes_per_unit[0]) + poison);
    if (pass->sums.bounds)
        raise_bound(own, size + poison);
}

#endif
