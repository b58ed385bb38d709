/* A piece of a path within one region, in two dimensions or more: a Taylor series, over a time so
 * short that the series is exact to rounding. */
#ifndef VW_WARP_SEGMENT_SERIES_H
#define VW_WARP_SEGMENT_SERIES_H

#include "warp/faces.h"

/* With the matrix's norm times the time at most this, the first term left out is below rounding. */
#define LONGEST_STRIDE ((real)0.5)

enum {
    TERMS = FOR_PRECISION(7, 14),
    MAX_APPROACHES = 16, /* to a face, after which a segment simply ends */
};

#define FOR_TERMS(k)                                                                               \
    UNROLL_IF_SMALL                                                                                \
    for (int k = 0; k < TERMS; k++) /* NOLINT(*-parentheses) */

typedef struct segment {
    /* Over the share s of the stride, the point moves by the sum of terms[k] s^(k + 1). */
    vector terms[TERMS];
    vreal share;
    vreal duration;
    vector shift; /* by then */
} segment;

/* The most that the path can bend towards each face, as a second derivative by the share. It is
 * zero for a path that slides along one. */
VW_INLINE void bound_bends(const field *in, const faces *around, bool is_simplex,
                           const segment *path, vreal *bends)
{
    find_depths(in, around, is_simplex, path->terms[1], 0, bends);
    FOR_FACES (f)
        bends[f] *= -2;
    UNROLL_IF_SMALL
    for (int k = 2; k < TERMS; k++) {
        vreal depths[FACES];
        find_depths(in, around, is_simplex, path->terms[k], 0, depths);
        FOR_FACES (f)
            bends[f] += (real)(k * (k + 1)) * magnitude(depths[f]);
    }
    FOR_FACES (f)
        bends[f] = greatest(bends[f], vreal_of(0));
}

/* Sets the shift for the current share, and returns its derivative. */
VW_INLINE vector evaluate(const field *in, segment *path)
{
    vector speed;
    FOR_AXES (i) {
        vreal value = path->terms[TERMS - 1].at[i];
        vreal slope = value;
        UNROLL_IF_SMALL
        for (int k = TERMS - 2; k >= 0; k--) {
            value = value * path->share + path->terms[k].at[i];
            slope = slope * path->share + value;
        }
        path->shift.at[i] = value * path->share;
        speed.at[i] = slope;
    }
    return speed;
}

/* One over the share that can safely be added: the first root of depth + slope s - bend s^2 / 2. */
VW_INLINE vreal haste_towards(vreal depth, vreal slope, vreal bend)
{
    const vreal sum = root_of(slope * slope + 2 * bend * depth) + magnitude(slope);
    const vindex leaving = slope > 0;
    return rough_quotient(pick(leaving, bend, sum), pick(leaving, sum, 2 * depth));
}

/* Lengthens the segment from nothing until it is just past a face. Each approach stops short of any
 * possible crossing, so none is missed, and near one they converge as Newton's method does. */
VW_INLINE void approach_faces(const field *in, const region *of, bool is_simplex,
                              const vector *local, vindex moving, segment *path)
{
    const faces bounds = faces_of(in, of, is_simplex);
    const faces *around = &bounds;
    const vreal overshoot = OVERSHOOT * reach_of(in, local);
    vreal bends[FACES];
    bound_bends(in, around, is_simplex, path, bends);
    vector speed = path->terms[0];
    for (int approach = 0; approach < MAX_APPROACHES; approach++) {
        vreal depths[FACES], slopes[FACES];
        vector now;
        FOR_AXES (i)
            now.at[i] = local->at[i] + path->shift.at[i];
        find_depths(in, around, is_simplex, now, 1, depths);
        vreal shallowest = vreal_of(1);
        FOR_FACES (f)
            shallowest = least(depths[f], shallowest);
        moving &= (shallowest > -overshoot / 2) & (path->share < 1);
        if (!any_lane(moving))
            return;

        find_depths(in, around, is_simplex, speed, 0, slopes);
        vreal haste = vreal_of(0);
        FOR_FACES (f)
            haste = greatest(haste_towards(depths[f] + overshoot, slopes[f], bends[f]), haste);
        path->share =
            pick(moving, least(path->share + rough_quotient(vreal_of(1), haste), vreal_of(1)),
                 path->share);
        speed = evaluate(in, path);
    }
}

/* The next segment from `local`, of at most `remaining` time, which may be zero. */
VW_INLINE void find_segment(const field *in, const region *of, const vector *local, vreal remaining,
                            bool stop_at_faces, segment *path)
{
    vreal norm = vreal_of(0);
    FOR_AXES (i) {
        vreal row = vreal_of(0);
        FOR_AXES (j)
            row += magnitude(of->matrix[i][j]);
        norm = greatest(row, norm);
    }
    const vreal stride = least(rough_quotient(vreal_of(LONGEST_STRIDE), norm), remaining);
    const vector velocity = velocity_at(in, of, local);
    FOR_AXES (i) {
        path->terms[0].at[i] = velocity.at[i] * stride;
        path->shift.at[i] = vreal_of(0);
    }
    UNROLL_IF_SMALL
    for (int k = 1; k < TERMS; k++)
        path->terms[k] =
            times_matrix(in, of, false, &path->terms[k - 1], stride * (real)(1.0 / (k + 1)));

    path->share = vreal_of(stop_at_faces ? 0 : 1);
    if (stop_at_faces) {
        const vindex moving = remaining > 0;
        const vindex in_simplex = CELLS_PER_BOX > 1 ? moving & of->confined : vindex_of(0);
        if (CELLS_PER_BOX > 1)
            approach_faces(in, of, true, local, in_simplex, path);
        if (of->may_be_free && any_lane(moving ^ in_simplex))
            approach_faces(in, of, false, local, moving ^ in_simplex, path);
    } else {
        evaluate(in, path);
    }
    path->duration = stride * path->share;
}

/* Carries a small difference between two points along the segment. */
VW_INLINE void carry_tangent(const field *in, const region *of, const segment *path,
                             vector *tangent)
{
    vector term = *tangent;
    FOR_TERMS (k) {
        term = times_matrix(in, of, false, &term, path->duration * (real)(1.0 / (k + 1)));
        FOR_AXES (i)
            tangent->at[i] += term.at[i];
    }
}

/* Carries the loss's gradient by the position forward along the segment. `moments` becomes its
 * integral times [position; 1], which is the gradient by the cell's matrix. */
VW_INLINE void carry_adjoint(const field *in, const region *of, const segment *path,
                             vector *adjoint, vreal moments[AXES][AXES + 1])
{
    const int n = DIMENSION_OF(in);
    vector series[TERMS + 1];
    series[0] = *adjoint;
    FOR_TERMS (k) {
        series[k + 1] =
            times_matrix(in, of, true, &series[k], path->duration * (real)(-1.0 / (k + 1)));
        FOR_AXES (i)
            adjoint->at[i] += series[k + 1].at[i];
    }
    FOR_AXES (i) {
        vreal power = path->duration;
        UNROLL_IF_SMALL
        for (int k = 0; k <= TERMS; k++, power *= path->share) {
            /* The adjoint's integral against the position's term of degree k. */
            vreal weight = vreal_of(0);
            UNROLL_IF_SMALL
            for (int degree = TERMS - k; degree >= 0; degree--)
                weight += series[degree].at[i] * ((real)1 / (real)(degree + k + 1));
            weight *= power;
            if (k == 0)
                moments[i][n] = weight;
            FOR_AXES (j)
                moments[i][j] = k ? moments[i][j] + weight * path->terms[k - 1].at[j] : vreal_of(0);
        }
        FOR_AXES (j)
            moments[i][j] =
                pick(of->held[j], vreal_of(0), moments[i][j]) + moments[i][n] * of->seen.at[j];
    }
}

#endif
