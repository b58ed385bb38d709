/* Where a point is, and the region round it in which its field is one affine map. This and the
 * other solver headers work on a vreal of points at once, for the GEOMETRY that their includer
 * sets. */
#ifndef VW_WARP_REGION_H
#define VW_WARP_REGION_H

#include "core/real.h"
#include "warp/flow_pass.h"

#define LINE 1 /* these three are also their dimensions */
#define TRIANGLES 2
#define TETRAHEDRA 3
#define BOXES 4

/* Arrays have room for AXES, and DIMENSION_OF() are used. */
#if GEOMETRY != BOXES
#define AXES GEOMETRY
#define DIMENSION_OF(field) ((void)(field), AXES)
#elif defined(BOX_AXES)
#define AXES BOX_AXES
#define DIMENSION_OF(field) ((void)(field), AXES)
#else
#define AXES MAX_WARP_AXES
#define DIMENSION_OF(field) ((field)->dimension)
#endif

#if defined(__SANITIZE_ADDRESS__) || defined(__SANITIZE_THREAD__)
#define UNROLL_IF_SMALL /* instrumented, it would take minutes to compile */
#elif GEOMETRY != BOXES || (defined(BOX_AXES) && BOX_AXES <= 3)
#define UNROLL_IF_SMALL VW_UNROLL
#elif defined(__CUDACC_RTC__)
#define UNROLL_IF_SMALL _Pragma("unroll 1")
#else
#define UNROLL_IF_SMALL _Pragma("GCC unroll 1")
#endif

/* For a function that is large and has several callers. Each CPU solver is compiled six times. */
#ifdef __CUDACC_RTC__
#define COMPILED_ONCE VW_INLINE
#else
#define COMPILED_ONCE static __attribute__((noinline, unused))
#endif

/* Needs `in`, a field. */
#define FOR_AXES(i)                                                                                \
    UNROLL_IF_SMALL                                                                                \
    for (int i = 0; i < DIMENSION_OF(in); i++) /* NOLINT(*-parentheses) */

enum {
    DIAGONALS = GEOMETRY == TRIANGLES ? 2 : GEOMETRY == TETRAHEDRA ? 4 : 0,
    CELLS_PER_BOX = GEOMETRY == TRIANGLES ? 4 : GEOMETRY == TETRAHEDRA ? 5 : 1,
};

#define FOR_PRECISION(single, twice) (sizeof(real) == sizeof(float) ? (single) : (twice))

/* In boxes. A path goes this far past a face, so that rounding cannot leave it on the old side. The
 * field is continuous, so the error is about its square. */
#define OVERSHOOT ((real)FOR_PRECISION(2e-6, 1e-13))
#define NO_FACE ((real)1e15) /* the distance to a face that is not there */
#define FARTHEST ((real)1e12)

VW_INLINE real real_of(pass_real value)
{
    return FOR_PRECISION((real)value.narrow, (real)value.wide);
}

/* One item's. */
typedef struct field {
    const real *table;
    int dimension;
    real last_box[AXES];
} field;

typedef struct vector {
    vreal at[AXES];
} vector;

typedef struct place {
    vector box, local;
    /* It began in a domain that no path leaves, so rounding must not take it out. */
    vindex confined;
    bool may_be_free; /* some lane is not confined */
    bool may_be_held; /* that, in a domain that `holds` */
} place;

typedef struct region {
    vint32 cell;
    vreal cell_in_box;
    vindex confined;
    bool may_be_free;
    vreal matrix[AXES][AXES + 1];
    /* On an axis along which the point is beyond the domain, it may be held at the side. */
    bool may_hold;
    vindex held[AXES];
    vector seen; /* the local position that the field sees */
    vector low, high;
    vindex turned;              /* the box of tetrahedra is an odd one */
    vreal sides[DIAGONALS + 1]; /* 1 or -1: which of each diagonal plane the point is on */
} region;

/* Known to be false where a box is a cell. */
VW_INLINE bool may_hold(const region *of)
{
    return CELLS_PER_BOX > 1 && of->may_hold;
}

VW_INLINE vreal clamped(vreal value, vreal low, vreal high)
{
    return least(greatest(value, low), high);
}

/* Moves to the box that the local position has come into, or the nearest. */
VW_INLINE void settle(const field *in, place *at)
{
    FOR_AXES (i) {
        vreal *local = &at->local.at[i];
        const vreal shift =
            floor_of(clamped(*local, -at->box.at[i], in->last_box[i] - at->box.at[i]));
        at->box.at[i] += shift;
        *local -= shift;
        *local = pick(at->confined & (*local < 0), vreal_of(0), *local);
        *local = pick(at->confined & (*local > 1), vreal_of(1), *local);
    }
}

/* One, or how far outside the point is; NaN if it is lost. */
VW_INLINE vreal reach_of(const field *in, const vector *local)
{
    vreal reach = vreal_of(1);
    FOR_AXES (i)
        reach = pick(magnitude(local->at[i]) <= reach, reach, magnitude(local->at[i]) + 0 * reach);
    return reach;
}

/* A box's diagonal planes at a position, for which `one` is 1, or along a direction, for which it
 * is 0. Those of tetrahedra are positive in cells 1 to 4. */
VW_INLINE void find_diagonals(const region *of, const vector *x, real one, vreal *planes)
{
    (void)of, (void)x, (void)one, (void)planes;
#if GEOMETRY == TRIANGLES
    planes[0] = x->at[0] - x->at[1];
    planes[1] = x->at[0] + x->at[1] - one;
#elif GEOMETRY == TETRAHEDRA
    const vreal u = pick(of->turned, x->at[1], x->at[0]);
    const vreal v = pick(of->turned, one - x->at[0], x->at[1]);
    const vreal w = x->at[2];
    planes[0] = w - u - v;
    planes[1] = u + v + w - 2 * one;
    planes[2] = v - u - w;
    planes[3] = u - v - w;
#endif
}

VW_INLINE vreal choose_cell_in_box(const place *at, region *of)
{
    vreal planes[DIAGONALS + 1] = {0};
    vreal cell = vreal_of(0);
    (void)at;
#if GEOMETRY == TETRAHEDRA
    const vreal sum = at->box.at[0] + at->box.at[1] + at->box.at[2];
    of->turned = widened(truncated(sum) & 1) > 0;
#endif
    find_diagonals(of, &of->seen, 1, planes);
    VW_UNROLL
    for (int i = DIAGONALS - 1; i >= 0; i--) {
        of->sides[i] = pick(planes[i] >= 0, vreal_of(1), vreal_of(-1));
        cell = pick(planes[i] >= 0, vreal_of((real)i + 1), cell);
    }
#if GEOMETRY == TRIANGLES /* they go round: below, right, above and left */
    cell = (real)1.5 - of->sides[0] * (1 - (real)0.5 * of->sides[1]);
#endif
    return cell;
}

/* Near points share a few cells, so it goes by cells and not by lanes. */
VW_INLINE void load_matrix(const field *in, region *of)
{
    const int n = DIMENSION_OF(in);
    const int first = LANE(of->cell, 0);
    FOR_AXES (i) {
        UNROLL_IF_SMALL
        for (int j = 0; j <= n; j++)
            of->matrix[i][j] = vreal_of(in->table[(first * n + i) * (n + 1) + j]);
    }
    vindex waiting = widened(of->cell - first) != 0;
    while (SIMD_LANES > 1 && any_lane(waiting)) {
        const int cell = LANE(of->cell, first_lane(waiting));
        const vindex served = widened(of->cell - cell) == 0;
        FOR_AXES (i) {
            UNROLL_IF_SMALL
            for (int j = 0; j <= n; j++)
                of->matrix[i][j] = pick(served, vreal_of(in->table[(cell * n + i) * (n + 1) + j]),
                                        of->matrix[i][j]);
        }
        waiting &= served == 0;
    }
}

/* The boxes along the domain's sides go on beyond them. */
VW_INLINE void bound_axis(const field *in, const place *at, int i, region *of)
{
    of->held[i] = vindex_of(0);
    of->seen.at[i] = at->local.at[i];
    of->low.at[i] = pick(at->box.at[i] > 0, vreal_of(0), vreal_of(-NO_FACE));
    of->high.at[i] = pick(at->box.at[i] < in->last_box[i], vreal_of(1), vreal_of(NO_FACE));
}

/* Or else those sides are faces too, with regions of their own beyond them. */
VW_INLINE void hold_axis(const place *at, int i, region *of)
{
    const vreal zero = vreal_of(0);
    const vreal one = vreal_of(1);
    const vindex is_free = at->confined == 0;
    const vindex below = is_free & (at->local.at[i] < -OVERSHOOT / 4);
    const vindex above = is_free & (at->local.at[i] > 1 + OVERSHOOT / 4);
    of->held[i] = below | above;
    of->seen.at[i] = pick(below, zero, pick(above, one, at->local.at[i]));
    of->low.at[i] = pick(above, one, pick(is_free & (below == 0), zero, of->low.at[i]));
    of->high.at[i] = pick(below, zero, pick(is_free & (above == 0), one, of->high.at[i]));
}

/* All but the matrix. Any position gives a cell that exists, NaN included. */
VW_INLINE void find_cell(const field *in, const place *at, region *of)
{
    const int n = DIMENSION_OF(in);
    vreal box = vreal_of(0);
    FOR_AXES (i) {
        bound_axis(in, at, i, of);
        box = box * (in->last_box[n - 1 - i] + 1) + at->box.at[n - 1 - i];
    }
    of->may_hold = at->may_be_held;
    if (may_hold(of)) {
        FOR_AXES (i)
            hold_axis(at, i, of);
    }
    of->confined = at->confined;
    of->may_be_free = at->may_be_free;
    of->cell_in_box = choose_cell_in_box(at, of);
    of->cell = truncated(box * (real)CELLS_PER_BOX + of->cell_in_box);
}

/* The cell's, with the axes on which a point is held folded into the offset. */
VW_INLINE void find_matrix(const field *in, region *of)
{
    const int n = DIMENSION_OF(in);
    load_matrix(in, of);
    if (!may_hold(of))
        return;
    FOR_AXES (i) {
        FOR_AXES (j) {
            of->matrix[i][n] += pick(of->held[j], of->matrix[i][j] * of->seen.at[j], vreal_of(0));
            of->matrix[i][j] = pick(of->held[j], vreal_of(0), of->matrix[i][j]);
        }
    }
}

VW_INLINE void find_region(const field *in, const place *at, region *of)
{
    find_cell(in, at, of);
    find_matrix(in, of);
}

/* The matrix's linear part, or its transpose, times x and times `scale`. */
VW_INLINE vector times_matrix(const field *in, const region *of, bool transposed, const vector *x,
                              vreal scale)
{
    vector product = {0};
    FOR_AXES (i) {
        vreal sum = vreal_of(0);
        FOR_AXES (j) {
            const vreal term = (transposed ? of->matrix[j][i] : of->matrix[i][j]) * x->at[j];
            sum = j ? sum + term : term;
        }
        product.at[i] = sum * scale;
    }
    return product;
}

VW_INLINE vector velocity_at(const field *in, const region *of, const vector *local)
{
    vector velocity = times_matrix(in, of, false, local, vreal_of(1));
    FOR_AXES (i)
        velocity.at[i] += of->matrix[i][DIMENSION_OF(in)];
    return velocity;
}

#endif
