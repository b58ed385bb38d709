#include "core/geometry.h"

#include "core/rigid.h"
#include "core/status.h"
#include "core/vector.h"

#include <math.h>
#include <string.h>

/* How far from unit length, or from a right angle, rounding in a file may have left a rotation. */
static const double ROTATION_TOLERANCE = 0.05;

vw_pose vw_pose_identity(void)
{
    return (vw_pose){.rotation = {{1, 0, 0}, {0, 1, 0}, {0, 0, 1}}};
}

vw_pose vw_pose_compose(const vw_pose *second, const vw_pose *first)
{
    return rigid_compose(second, first);
}

vw_pose vw_pose_inverse(const vw_pose *pose)
{
    return rigid_inverse(pose);
}

void vw_pose_apply(const vw_pose *pose, const double point[3], double moved[3])
{
    const double x = point[0];
    const double y = point[1];
    const double z = point[2];
    for (int row = 0; row < 3; row++) {
        const double *r = pose->rotation[row];
        moved[row] = r[0] * x + r[1] * y + r[2] * z + pose->translation[row];
    }
}

vw_pose vw_pose_relative(const vw_pose *base, const vw_pose *pose)
{
    const vw_pose back = rigid_inverse(base);
    return rigid_compose(&back, pose);
}

void vw_pose_to_twist(const vw_pose *pose, double twist[6])
{
    double numbers[7];
    vw_pose_to_tum(pose, numbers);
    const double *q = numbers + 3;
    const double sine = sqrt(q[0] * q[0] + q[1] * q[1] + q[2] * q[2]);
    const double scale = sine > 0 ? 2 * atan2(sine, q[3]) / sine : 0;
    for (int i = 0; i < 3; i++) {
        twist[i] = scale * q[i];
        twist[3 + i] = numbers[i];
    }
}

vw_gap vw_pose_gap(const vw_pose *a, const vw_pose *b)
{
    const vw_pose step = vw_pose_relative(a, b);
    double twist[6];
    vw_pose_to_twist(&step, twist);
    return (vw_gap){vector_length(vector_of(twist + 3)), vector_length(vector_of(twist))};
}

vw_pose vw_pose_between(const vw_pose *from, const vw_pose *to, double fraction)
{
    const vw_pose step = vw_pose_relative(from, to);
    double numbers[7];
    vw_pose_to_tum(&step, numbers);
    const double *q = numbers + 3;
    const double sine = sqrt(q[0] * q[0] + q[1] * q[1] + q[2] * q[2]);
    const double half_angle = fraction * atan2(sine, q[3]);
    const double scale = sine > 0 ? sin(half_angle) / sine : 0;
    const double shift[3] = {fraction * numbers[0], fraction * numbers[1], fraction * numbers[2]};
    const vw_pose part =
        rigid_from_quaternion(shift, scale * q[0], scale * q[1], scale * q[2], cos(half_angle));
    return rigid_compose(from, &part);
}

static vw_status check_finite(const double *numbers, int count)
{
    for (int i = 0; i < count; i++)
        if (!isfinite(numbers[i]))
            return VW_FAIL(VW_ERROR_ARGUMENT, "the pose holds a number that is not finite");
    return VW_OK;
}

vw_status vw_pose_from_tum(const double numbers[7], vw_pose *pose)
{
    VW_REQUIRE(numbers);
    VW_REQUIRE(pose);
    VW_TRY(check_finite(numbers, 7));
    const double *q = numbers + 3;
    const double length = sqrt(q[0] * q[0] + q[1] * q[1] + q[2] * q[2] + q[3] * q[3]);
    if (fabs(length - 1) > ROTATION_TOLERANCE)
        return VW_FAIL(VW_ERROR_ARGUMENT,
                       "the pose's quaternion has length %g, not 1; the order is tx ty tz qx qy "
                       "qz qw",
                       length);
    *pose = rigid_from_quaternion(numbers, q[0], q[1], q[2], q[3]);
    return VW_OK;
}

void vw_pose_to_tum(const vw_pose *pose, double numbers[7])
{
    const double(*r)[3] = pose->rotation;
    /* This is 4 q q^T. Every row is a multiple of q; the one with the largest diagonal is the
     * best conditioned. */
    const double outer[4][4] = {
        {1 + r[0][0] - r[1][1] - r[2][2], r[0][1] + r[1][0], r[0][2] + r[2][0], r[2][1] - r[1][2]},
        {r[0][1] + r[1][0], 1 - r[0][0] + r[1][1] - r[2][2], r[1][2] + r[2][1], r[0][2] - r[2][0]},
        {r[0][2] + r[2][0], r[1][2] + r[2][1], 1 - r[0][0] - r[1][1] + r[2][2], r[1][0] - r[0][1]},
        {r[2][1] - r[1][2], r[0][2] - r[2][0], r[1][0] - r[0][1], 1 + r[0][0] + r[1][1] + r[2][2]},
    };
    int best = 3;
    for (int i = 0; i < 3; i++)
        if (outer[i][i] > outer[best][best])
            best = i;
    const double *q = outer[best];
    const double length = sqrt(q[0] * q[0] + q[1] * q[1] + q[2] * q[2] + q[3] * q[3]);

    memcpy(numbers, pose->translation, sizeof pose->translation);
    for (int i = 0; i < 4; i++)
        numbers[3 + i] = q[i] / (q[3] < 0 ? -length : length);
}

/* Returns the determinant. Cofactors over the determinant are the inverse, transposed. */
static double cofactors(const vw_pose *pose, double cofactor[3][3])
{
    const double(*m)[3] = pose->rotation;
    for (int row = 0; row < 3; row++) {
        const double *a = m[(row + 1) % 3];
        const double *b = m[(row + 2) % 3];
        cofactor[row][0] = a[1] * b[2] - a[2] * b[1];
        cofactor[row][1] = a[2] * b[0] - a[0] * b[2];
        cofactor[row][2] = a[0] * b[1] - a[1] * b[0];
    }
    return m[0][0] * cofactor[0][0] + m[0][1] * cofactor[0][1] + m[0][2] * cofactor[0][2];
}

/* Newton's iteration for the polar decomposition: average the matrix with its inverse transpose.
 * The error squares each time, so four steps take the tolerance to rounding. */
static vw_status make_orthonormal(vw_pose *pose)
{
    for (int step = 0; step < 4; step++) {
        double cofactor[3][3];
        const double determinant = cofactors(pose, cofactor);
        for (int i = 0; i < 9; i++) {
            double *entry = &pose->rotation[i / 3][i % 3];
            const double inverse = cofactor[i / 3][i % 3] / determinant;
            if (!(determinant > 0 && fabs(*entry - inverse) <= 2 * ROTATION_TOLERANCE))
                return VW_FAIL(VW_ERROR_ARGUMENT,
                               "the pose's 3x3 part is not a rotation (determinant %g)",
                               determinant);
            *entry = (*entry + inverse) / 2;
        }
    }
    return VW_OK;
}

vw_status vw_pose_from_matrix(const double rows[12], vw_pose *pose)
{
    VW_REQUIRE(rows);
    VW_REQUIRE(pose);
    VW_TRY(check_finite(rows, 12));
    vw_pose read;
    for (size_t row = 0; row < 3; row++) {
        memcpy(read.rotation[row], &rows[4 * row], sizeof read.rotation[row]);
        read.translation[row] = rows[4 * row + 3];
    }
    VW_TRY(make_orthonormal(&read));
    *pose = read;
    return VW_OK;
}

vw_status vw_pose_check(const vw_pose *pose, const char *name, vw_pose *repaired)
{
    double rows[12];
    for (size_t row = 0; row < 3; row++) {
        memcpy(&rows[4 * row], pose->rotation[row], sizeof pose->rotation[row]);
        rows[4 * row + 3] = pose->translation[row];
    }
    if (vw_pose_from_matrix(rows, repaired) != VW_OK)
        return VW_FAIL(VW_ERROR_ARGUMENT, "%s: %s", name, vw_last_error());
    return VW_OK;
}

vw_camera vw_camera_resize(const vw_camera *camera, int width, int height)
{
    const double across = (double)width / camera->width;
    const double down = (double)height / camera->height;
    /* The image's edge, half a pixel before the first centre, is what stays in place. */
    return (vw_camera){
        .width = width,
        .height = height,
        .fx = camera->fx * across,
        .fy = camera->fy * down,
        .cx = (camera->cx + 0.5) * across - 0.5,
        .cy = (camera->cy + 0.5) * down - 0.5,
    };
}

/* Whether the image's edges are within about 85 degrees of the axis. A pinhole model means little
 * beyond, and intrinsics given as fractions of the image land there. */
static bool is_plausible_axis(double focal, double centre, int pixels)
{
    const double max_tangent = 12;
    const double reach = fmax(fabs(centre), fabs(pixels - centre));
    return isfinite(focal) && isfinite(centre) && reach <= max_tangent * fabs(focal);
}

vw_status vw_camera_check(const vw_camera *camera, const char *name)
{
    if (camera->width < 1 || camera->width > VW_MAX_IMAGE_SIDE || camera->height < 1 ||
        camera->height > VW_MAX_IMAGE_SIDE)
        return VW_FAIL(VW_ERROR_ARGUMENT, "%s is %dx%d pixels; each side must be 1 to %d", name,
                       camera->width, camera->height, VW_MAX_IMAGE_SIDE);
    if (!is_plausible_axis(camera->fx, camera->cx, camera->width) ||
        !is_plausible_axis(camera->fy, camera->cy, camera->height))
        return VW_FAIL(VW_ERROR_ARGUMENT,
                       "%s has the intrinsics fx=%g fy=%g cx=%g cy=%g, which do not fit a %dx%d "
                       "image; give them in pixels",
                       name, camera->fx, camera->fy, camera->cx, camera->cy, camera->width,
                       camera->height);
    return VW_OK;
}
