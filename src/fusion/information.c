#include "fusion/information.h"

#include "core/vector.h"

#include <string.h>

/* `ridge` is added to the diagonal first. */
static vw_matrix6 invert(const double matrix[SUM_GRADIENT], double ridge)
{
    vw_matrix6 inverse;
    for (int i = 0; i < UNKNOWNS; i++) {
        double system[SUM_ERROR] = {0};
        memcpy(system, matrix, sizeof(double[SUM_GRADIENT]));
        system[SUM_GRADIENT + i] = -1;
        solve_step(system, ridge, inverse.at[i]);
    }
    return inverse;
}

/* Keeps a direction that nothing constrains finite. */
static const double RIDGE = 1e-6;

double vw_firmness(const double matrix[SUM_GRADIENT], double depth)
{
    const vw_matrix6 covariance = invert(matrix, RIDGE);
    const double(*c)[UNKNOWNS] = covariance.at;
    const double radius = 0.4 * depth; /* of what is in view */
    const double turning = radius * radius * (c[0][0] + c[1][1] + c[2][2]);
    /* The middle of the view moves by (t_x + depth r_y, t_y - depth r_x, t_z). */
    const double shifting = c[3][3] + c[4][4] + c[5][5] + 2 * depth * (c[3][1] - c[4][0]) +
                            depth * depth * (c[0][0] + c[1][1]);
    return 1 / ((turning + shifting) * total_weight(matrix));
}

/* Metres a frame: a brisk walk, at 30 frames a second. */
static const double SLIP_RATE = 0.03;

/* The share of the surface that faces a direction, below which it is noise alone. */
static const double OPEN_SHARE = 0.01;

void vw_slip_add(vw_slip *slip, const double matrix[SUM_GRADIENT])
{
    /* Inverse iteration, for the shift that the matrix resists least, with the rotation held. */
    const int steps = 8;
    double shifts[SUM_GRADIENT] = {0};
    for (int row = 3; row < UNKNOWNS; row++)
        for (int column = 3; column <= row; column++)
            shifts[triangle_index(row, column)] = matrix[triangle_index(row, column)];
    const vw_matrix6 inverse = invert(shifts, RIDGE);
    vw_vector open = {0.8, 0.5, 0.3}; /* along no axis */
    double growth = 0;
    for (int step = 0; step < steps; step++) {
        open = (vw_vector){vector_dot(vector_of(inverse.at[3] + 3), open),
                           vector_dot(vector_of(inverse.at[4] + 3), open),
                           vector_dot(vector_of(inverse.at[5] + 3), open)};
        growth = vector_length(open);
        open = vector_unit(open);
    }
    if (1 / growth > OPEN_SHARE * total_weight(matrix))
        return;
    const double direction[3] = {open.x, open.y, open.z};
    slip->frames++;
    for (int i = 0; i < 9; i++)
        slip->spread[i / 3][i % 3] += direction[i / 3] * direction[i % 3];
}

double vw_slip_metres(const vw_slip *slip)
{
    return SLIP_RATE * slip->frames;
}

/* Noise averages out over so many pixels. What is left is bias: some that all of a surface shares,
 * and some that grows with the motion, as a camera's calibration is never exact. */
vw_matrix6 vw_motion_information(const double matrix[SUM_GRADIENT], vw_gap motion,
                                 const vw_slip *slip)
{
    const double surface_bias = 0.0005; /* metres */
    const double scale_error = 0.01;    /* of a turn or a shift */
    const double bend = 0.005;          /* radians for each metre */
    const vw_matrix6 shape = invert(matrix, RIDGE);
    const double turn = hypot(scale_error * motion.radians, bend * motion.metres);
    const double shift = scale_error * motion.metres;
    double covariance[SUM_GRADIENT];
    for (int row = 0; row < UNKNOWNS; row++) {
        for (int column = 0; column <= row; column++)
            covariance[triangle_index(row, column)] =
                surface_bias * surface_bias * shape.at[row][column];
        covariance[triangle_index(row, row)] += row < 3 ? turn * turn : shift * shift;
    }
    for (int row = 0; row < 3; row++)
        for (int column = 0; column <= row; column++)
            covariance[triangle_index(3 + row, 3 + column)] +=
                SLIP_RATE * vw_slip_metres(slip) * slip->spread[row][column];
    return invert(covariance, 0);
}
