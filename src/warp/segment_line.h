/* A piece of a path within one cell of a line, in closed form. It has the functions of
 * segment_series.h. With the slope a, a point of velocity v moves by v (e^(a t) - 1) / a. */
#ifndef VW_WARP_SEGMENT_LINE_H
#define VW_WARP_SEGMENT_LINE_H

#include "warp/exponential.h"

typedef struct segment {
    vreal velocity; /* at its start */
    vreal duration;
    vreal stretch;
    vector shift;
} segment;

VW_INLINE void find_segment(const field *in, const region *of, const vector *local, vreal remaining,
                            bool stop_at_faces, segment *path)
{
    const vreal slope = of->matrix[0][0];
    const vreal velocity = velocity_at(in, of, local).at[0];
    const vreal end = pick(velocity > 0, of->high.at[0] + OVERSHOOT, of->low.at[0] - OVERSHOOT);
    const vreal distance = end - local->at[0];
    growth grown = growth_of(slope * remaining);
    path->velocity = velocity;
    path->duration = remaining;
    path->stretch = grown.factor;
    path->shift.at[0] = pick(velocity == 0, velocity, velocity * remaining * grown.first_ratio);

    /* The velocity at the end must be of the same sign, or the point never gets there. */
    const vreal gain = slope * distance / velocity;
    const vindex crosses = (magnitude(path->shift.at[0]) > magnitude(distance)) & (gain > -1);
    if (!stop_at_faces || !any_lane(crosses))
        return;
    const vreal arrival = distance / velocity * log_ratio(gain);
    path->duration = pick(crosses, least(arrival, remaining), remaining);
    path->stretch = pick(crosses, 1 + gain, path->stretch);
    path->shift.at[0] = pick(crosses, distance, path->shift.at[0]);
}

VW_INLINE void carry_tangent(const field *in, const region *of, const segment *path,
                             vector *tangent)
{
    (void)in, (void)of;
    tangent->at[0] *= path->stretch;
}

VW_INLINE void carry_adjoint(const field *in, const region *of, const segment *path,
                             vector *adjoint, vreal moments[AXES][AXES + 1])
{
    (void)in;
    const growth shrunk = growth_of(-of->matrix[0][0] * path->duration);
    const vreal weight = adjoint->at[0] * path->duration;
    moments[0][1] = weight * shrunk.first_ratio;
    moments[0][0] = moments[0][1] * of->seen.at[0] +
                    weight * path->velocity * path->duration * shrunk.second_ratio;
    adjoint->at[0] *= shrunk.factor;
}

#endif
