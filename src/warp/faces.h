/* The faces that bound a region, in two dimensions or more. */
#ifndef VW_WARP_FACES_H
#define VW_WARP_FACES_H

#include "warp/region.h"

enum {
    FACES = 2 * AXES + DIAGONALS,
    SIMPLEX_AXES = CELLS_PER_BOX > 1 ? AXES : 1,
};

/* Any region is bounded by its box's sides and diagonal planes. That of a point that is confined to
 * the domain is a simplex, with half as many faces. Its depths are barycentric coordinates, whose
 * sum is constant, so the last face needs no normal. */
typedef struct faces {
    const region *of;
    vector normals[SIMPLEX_AXES];
    vreal offsets[SIMPLEX_AXES + 1];
} faces;

VW_INLINE int count_faces(const field *in, bool is_simplex)
{
    return is_simplex ? AXES + 1 : 2 * DIMENSION_OF(in) + DIAGONALS;
}

/* Needs `in`, and `is_simplex` as a constant. */
#define FOR_FACES(f)                                                                               \
    UNROLL_IF_SMALL                                                                                \
    for (int f = 0; f < count_faces(in, is_simplex); f++) /* NOLINT(*-parentheses) */

#if GEOMETRY == TRIANGLES

/* The two diagonals, and then the box's side. */
VW_INLINE void bound_simplex(const field *in, const region *of, faces *made)
{
    (void)in;
    const vreal falling = of->sides[0];
    const vreal rising = of->sides[1];
    made->normals[0].at[0] = falling;
    made->normals[0].at[1] = -falling;
    made->offsets[0] = vreal_of(0);
    made->normals[1].at[0] = made->normals[1].at[1] = rising;
    made->offsets[1] = -rising;

    const vindex is_upright = falling == rising;
    const vreal low = pick(is_upright, of->low.at[0], of->low.at[1]);
    const vreal high = pick(is_upright, of->high.at[0], of->high.at[1]);
    made->offsets[2] = pick(rising > 0, high + 1, -low);
}

#elif GEOMETRY == TETRAHEDRA

/* The middle tetrahedron has the four diagonal planes, which an odd box mirrors in x. Any other has
 * the three sides that meet at its corner, and then its plane. */
VW_INLINE void bound_simplex(const field *in, const region *of, faces *made)
{
    const vreal cell = of->cell_in_box;
    const vindex is_middle = cell == 0;
    const vindex high_u = (cell == 2) | (cell == 4);
    const vindex high_v = (cell == 2) | (cell == 3);
    const vindex is_high[] = {pick_index(of->turned, high_v == 0, high_u),
                              pick_index(of->turned, high_u, high_v), cell < 3};
    const vreal mirrored = pick(of->turned, vreal_of(1), vreal_of(0));

    vreal last = vreal_of(1);
    FOR_AXES (f) {
        const vreal inward = pick(is_high[f], vreal_of(-1), vreal_of(1));
        FOR_AXES (i) {
            const vreal diagonal =
                (real)(f + i == 2 ? -1 : 1) * (i ? vreal_of(1) : 1 - 2 * mirrored);
            made->normals[f].at[i] = pick(is_middle, diagonal, f == i ? inward : vreal_of(0));
        }
        made->offsets[f] = pick(is_middle, f == 2 ? -mirrored : mirrored,
                                pick(is_high[f], of->high.at[f], -of->low.at[f]));
        last += least(inward, vreal_of(0));
    }
    made->offsets[AXES] = pick(is_middle, 2 - mirrored, last);
}

#endif

VW_INLINE faces faces_of(const field *in, const region *of, bool is_simplex)
{
    faces made;
    made.of = of;
    (void)in, (void)is_simplex;
#if GEOMETRY != BOXES
    if (is_simplex)
        bound_simplex(in, of, &made);
#endif
    return made;
}

VW_INLINE void find_simplex_depths(const faces *around, vector x, real one, vreal *depths)
{
    vreal last = vreal_of(0);
    VW_UNROLL
    for (int f = 0; f < SIMPLEX_AXES; f++) {
        vreal along = around->normals[f].at[0] * x.at[0];
        VW_UNROLL
        for (int i = 1; i < SIMPLEX_AXES; i++)
            along += around->normals[f].at[i] * x.at[i];
        depths[f] = one ? along + around->offsets[f] : along;
        last = f ? last - along : -along;
    }
    depths[SIMPLEX_AXES] = one ? last + around->offsets[SIMPLEX_AXES] : last;
}

/* How deep a position is inside each face; or with `one` as 0, how fast a direction deepens it. */
VW_INLINE void find_depths(const field *in, const faces *around, bool is_simplex, vector x,
                           real one, vreal *depths)
{
    if (is_simplex) {
        find_simplex_depths(around, x, one, depths);
        return;
    }
    const region *of = around->of;
    vreal *diagonals = depths + 2 * DIMENSION_OF(in);
    FOR_AXES (i) {
        depths[2 * i] = one ? x.at[i] - of->low.at[i] : x.at[i];
        depths[2 * i + 1] = one ? of->high.at[i] - x.at[i] : -x.at[i];
        if (may_hold(of))
            x.at[i] = pick(of->held[i], one * of->seen.at[i], x.at[i]);
    }
    find_diagonals(of, &x, one, diagonals);
    VW_UNROLL
    for (int i = 0; i != DIAGONALS; i++)
        diagonals[i] *= of->sides[i];
}

#endif
