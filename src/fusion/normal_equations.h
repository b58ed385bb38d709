/* The 6x6 system of one ICP iteration, for host and device. */
#ifndef VW_FUSION_NORMAL_EQUATIONS_H
#define VW_FUSION_NORMAL_EQUATIONS_H

#include "core/portable.h"

/* What an iteration adds up over the pixels. The unknowns are a small rotation, then a shift, both
 * in the model camera's axes. */
enum {
    UNKNOWNS = 6,
    SUM_MATRIX = 0,    /* J^T W J: its lower triangle, row by row */
    SUM_GRADIENT = 21, /* J^T W e */
    SUM_ERROR = 27,    /* e^T W e */
    SUM_MEASURED,      /* pixels that have a normal */
    SUM_OVERLAPPING,   /* those of them that fall on the model */
    SUM_AGREEING,      /* those of them that lie on it */
    DEPTH_SUMS = 32,   /* what a tracker without colour needs, rounded up to a warp */

    /* A second matrix and gradient, of the differences in brightness. */
    COLOR_SYSTEM = SUM_AGREEING + 1,
    /* Over the pixels that frame and guide both see, with f and g their brightness. */
    SUM_SHARED = COLOR_SYSTEM + SUM_ERROR,
    SUM_F,
    SUM_G,
    SUM_FF,
    SUM_GG,
    SUM_FG,
    SUMS,
};

VW_INLINE int triangle_index(int row, int column)
{
    return row * (row + 1) / 2 + column;
}

/* Solves (J^T W J + damping) step = -J^T W e by LDL^T. */
VW_INLINE void solve_step(const double *sums, double damping, double step[UNKNOWNS])
{
    double lower[UNKNOWNS][UNKNOWNS];
    double inverse_pivot[UNKNOWNS];
    VW_UNROLL
    for (int row = 0; row < UNKNOWNS; row++) {
        double scaled[UNKNOWNS]; /* this row of L D */
        double pivot = sums[SUM_MATRIX + triangle_index(row, row)] + damping;
        step[row] = -sums[SUM_GRADIENT + row];
        VW_UNROLL
        for (int column = 0; column < row; column++) {
            scaled[column] = sums[SUM_MATRIX + triangle_index(row, column)];
            VW_UNROLL
            for (int k = 0; k < column; k++)
                scaled[column] -= scaled[k] * lower[column][k];
            lower[row][column] = scaled[column] * inverse_pivot[column];
            pivot -= scaled[column] * lower[row][column];
            step[row] -= lower[row][column] * step[column];
        }
        inverse_pivot[row] = 1 / pivot;
    }
    VW_UNROLL
    for (int row = UNKNOWNS - 1; row >= 0; row--) {
        step[row] *= inverse_pivot[row];
        VW_UNROLL
        for (int k = row + 1; k < UNKNOWNS; k++)
            step[row] -= lower[k][row] * step[k];
    }
}

/* Normals have unit length, so the shift's part of the diagonal adds up to the weights. */
VW_INLINE double total_weight(const double *sums)
{
    return sums[SUM_MATRIX + triangle_index(3, 3)] + sums[SUM_MATRIX + triangle_index(4, 4)] +
           sums[SUM_MATRIX + triangle_index(5, 5)];
}

#endif
