/* NIfTI places its samples in three ways: by a matrix (the sform); by a rotation, a shift and the
 * spacings (the qform); or by the spacings alone. */
#include "core/number.h"
#include "io/nifti_header.h"

#include <voxweld/geometry.h>

#include <math.h>

enum {
    SCANNER_SPACE = 1,
    UNITS_OF_SPACE = 7, /* a mask of xyzt_units, for these: */
    METRES = 1,
    MILLIMETRES = 2,
    MICROMETRES = 3,
};

static double determinant(const vw_placement *placement)
{
    const double(*m)[4] = placement->to_world;
    return m[0][0] * (m[1][1] * m[2][2] - m[1][2] * m[2][1]) -
           m[0][1] * (m[1][0] * m[2][2] - m[1][2] * m[2][0]) +
           m[0][2] * (m[1][0] * m[2][1] - m[1][1] * m[2][0]);
}

static double dot_columns(const vw_placement *placement, int a, int b)
{
    const double(*m)[4] = placement->to_world;
    return m[0][a] * m[0][b] + m[1][a] * m[1][b] + m[2][a] * m[2][b];
}

static bool is_usable(const vw_placement *placement, const char *form, const char *path)
{
    if (placement->space <= 0)
        return false;
    bool usable = determinant(placement) != 0;
    for (int row = 0; row < 3; row++)
        usable = usable && vw_all_finite(placement->to_world[row], 4);
    if (!usable)
        vw_log(VW_LOG_WARNING, "%s: ignoring its %s, which is singular or not finite", path, form);
    return usable;
}

/* Writers leave zero for an axis that the file does not have. */
static double spacing_of(const nifti_header *header, int axis)
{
    const double spacing = fabs(vw_nifti_get(header, NIFTI_PIXDIM, 1 + axis));
    return isnormal(spacing) ? spacing : 1;
}

static vw_placement by_sform(const nifti_header *header)
{
    vw_placement placement = {.space = (int)vw_nifti_get(header, NIFTI_SFORM_CODE, 0)};
    for (int i = 0; i < 12; i++)
        placement.to_world[i / 4][i % 4] = vw_nifti_get(header, NIFTI_SROW, i);
    return placement;
}

static vw_placement by_qform(const nifti_header *header)
{
    /* Less than this is what rounding to float32 leaves of a half turn's zero. */
    const double least_real_square = 1e-7;
    double numbers[7]; /* the shift and the quaternion, whose real part is last */
    double real_square = 1;
    for (int i = 0; i < 3; i++) {
        numbers[i] = vw_nifti_get(header, NIFTI_QOFFSET, i);
        numbers[3 + i] = vw_nifti_get(header, NIFTI_QUATERN, i);
        real_square -= numbers[3 + i] * numbers[3 + i];
    }
    numbers[6] = real_square > least_real_square ? sqrt(real_square) : 0;

    vw_placement placement = {.space = (int)vw_nifti_get(header, NIFTI_QFORM_CODE, 0)};
    vw_pose pose;
    if (vw_pose_from_tum(numbers, &pose) != VW_OK)
        return placement;
    const double signs[3] = {1, 1, vw_nifti_get(header, NIFTI_PIXDIM, 0) < 0 ? -1 : 1};
    for (int row = 0; row < 3; row++) {
        for (int axis = 0; axis < 3; axis++)
            placement.to_world[row][axis] =
                pose.rotation[row][axis] * signs[axis] * spacing_of(header, axis);
        placement.to_world[row][3] = pose.translation[row];
    }
    return placement;
}

/* Spacings that are all one are what writers put when they know none. */
static vw_placement by_spacings(const nifti_header *header)
{
    vw_placement placement = {0};
    for (int axis = 0; axis < 3; axis++) {
        placement.to_world[axis][axis] = spacing_of(header, axis);
        if (placement.to_world[axis][axis] != 1)
            placement.space = SCANNER_SPACE;
    }
    return placement;
}

vw_placement vw_nifti_get_placement(const nifti_header *header, const char *path)
{
    vw_placement placement = by_sform(header);
    if (!is_usable(&placement, "sform", path)) {
        placement = by_qform(header);
        if (!is_usable(&placement, "qform", path)) {
            placement = by_spacings(header);
            if (!placement.space)
                return (vw_placement){0};
            vw_log(VW_LOG_NOTICE, "%s has no orientation: placed by its spacings alone", path);
        }
    }
    const int units = (int)vw_nifti_get(header, NIFTI_XYZT_UNITS, 0) & UNITS_OF_SPACE;
    const double millimetres = units == METRES ? 1e3 : units == MICROMETRES ? 1e-3 : 1;
    for (int i = 0; i < 12; i++)
        placement.to_world[i / 4][i % 4] *= millimetres;
    return placement;
}

/* A qform cannot hold a shear. It is then left out, so that it does not contradict the sform. */
static void set_qform(nifti_header *header, const vw_placement *placement)
{
    const double most_shear = 1e-4; /* the cosine between two axes */
    double scales[3];
    for (int axis = 0; axis < 3; axis++) {
        scales[axis] = sqrt(dot_columns(placement, axis, axis));
        vw_nifti_set(header, NIFTI_PIXDIM, 1 + axis, scales[axis]);
    }
    for (int a = 0, b = 2; a < 3; b = a++)
        if (!(fabs(dot_columns(placement, a, b)) < most_shear * scales[a] * scales[b]))
            return;
    if (determinant(placement) < 0) {
        vw_nifti_set(header, NIFTI_PIXDIM, 0, -1);
        scales[2] = -scales[2];
    }

    vw_pose pose;
    for (int row = 0; row < 3; row++) {
        for (int axis = 0; axis < 3; axis++)
            pose.rotation[row][axis] = placement->to_world[row][axis] / scales[axis];
        pose.translation[row] = placement->to_world[row][3];
    }
    double numbers[7];
    vw_pose_to_tum(&pose, numbers);
    for (int i = 0; i < 3; i++) {
        vw_nifti_set(header, NIFTI_QOFFSET, i, numbers[i]);
        vw_nifti_set(header, NIFTI_QUATERN, i, numbers[3 + i]);
    }
    vw_nifti_set(header, NIFTI_QFORM_CODE, 0, placement->space);
}

void vw_nifti_set_placement(nifti_header *header, const vw_placement *placement)
{
    for (int i = 0; i < 8; i++)
        vw_nifti_set(header, NIFTI_PIXDIM, i, 1);
    if (!placement->space)
        return;
    vw_nifti_set(header, NIFTI_XYZT_UNITS, 0, MILLIMETRES);
    vw_nifti_set(header, NIFTI_SFORM_CODE, 0, placement->space);
    for (int i = 0; i < 12; i++)
        vw_nifti_set(header, NIFTI_SROW, i, placement->to_world[i / 4][i % 4]);
    set_qform(header, placement);
}
