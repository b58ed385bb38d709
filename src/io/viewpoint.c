#include "io/viewpoint.h"

#include "core/number.h"
#include "core/status.h"
#include "core/vector.h"

#include <math.h>
#include <stdlib.h>

/* Of the mesh, and of the path: enough to frame either. */
static const size_t MAX_SAMPLES = 20000;

static const double OUTLIER_RADII = 3; /* further points from the centre are not framed */
static const double EYE_RADII = 4.5;   /* from the centre; beyond all that is framed */
static const double FILL = 0.9;        /* of the picture's width or height */

/* Points to frame: the mesh's first, then the cameras'. */
typedef struct point_set {
    double (*points)[3];
    size_t count, of_mesh;
    double *scratch; /* [count] */
} point_set;

static double dot(const double a[3], const double b[3])
{
    return a[0] * b[0] + a[1] * b[1] + a[2] * b[2];
}

/* Makes `vector` a unit vector at right angles to `axis`, which is a unit vector or zero. Returns
 * its length before it was scaled. */
static double orthonormalise(double vector[3], const double axis[3])
{
    const double along = dot(vector, axis);
    for (int i = 0; i < 3; i++)
        vector[i] -= along * axis[i];
    const double length = sqrt(dot(vector, vector));
    for (int i = 0; i < 3 && length > 0; i++)
        vector[i] /= length;
    return length;
}

/* The cameras' mean orientation, as the rows of a world-to-camera rotation. Returns how well their
 * headings agree: one for a scan from one side, zero for a full turn. */
static double mean_orientation(const vw_trajectory *cameras, vw_pose *mean)
{
    *mean = vw_pose_identity();
    if (cameras->count == 0)
        return 1;
    double down[3] = {0};
    double forward[3] = {0};
    for (size_t i = 0; i < cameras->count; i++) {
        /* The first camera counts a little more, to decide where the others cancel out. */
        const double weight = 1 / (double)cameras->count + (i == 0 ? 0.05 : 0);
        for (int axis = 0; axis < 3; axis++) {
            down[axis] += weight * cameras->poses[i].pose.rotation[axis][1];
            forward[axis] += weight * cameras->poses[i].pose.rotation[axis][2];
        }
    }
    const bool has_down = orthonormalise(down, (const double[3]){0}) > 1e-6;
    const double agreement = orthonormalise(forward, down);
    if (!has_down || !(agreement > 1e-6))
        return 1;
    for (int i = 0; i < 3; i++) {
        const int j = (i + 1) % 3;
        const int k = (i + 2) % 3;
        mean->rotation[0][i] = down[j] * forward[k] - down[k] * forward[j];
        mean->rotation[1][i] = down[i];
        mean->rotation[2][i] = forward[i];
    }
    return fmin(agreement, 1);
}

/* A scan from one side has holes that show from any other, so the eye stays near its cameras. A
 * room needs a steep view, to see over its furniture. */
vw_pose vw_viewpoint_direction(const vw_trajectory *cameras, vw_pose *mean)
{
    const double agreement = mean_orientation(cameras, mean);
    const double pitch = (50 - 35 * agreement) * DEGREE;
    const double yaw = (25 - 15 * agreement) * DEGREE;
    const vw_pose turn = {
        .rotation = {{cos(yaw), 0, sin(yaw)}, {0, 1, 0}, {-sin(yaw), 0, cos(yaw)}}};
    const vw_pose tilt = {
        .rotation = {{1, 0, 0}, {0, cos(pitch), -sin(pitch)}, {0, sin(pitch), cos(pitch)}}};
    const vw_pose turned = vw_pose_compose(&turn, mean);
    return vw_pose_compose(&tilt, &turned);
}

static void add_point(point_set *set, const vw_pose *direction, const double point[3])
{
    if (isfinite(dot(point, point)))
        vw_pose_apply(direction, point, set->points[set->count++]);
}

static void gather(point_set *set, const vw_mesh *mesh, const vw_trajectory *cameras,
                   const vw_pose *direction)
{
    for (size_t i = 0; i < mesh->vertex_count; i += mesh->vertex_count / MAX_SAMPLES + 1) {
        const float *position = &mesh->positions[3 * i];
        add_point(set, direction, (const double[3]){position[0], position[1], position[2]});
    }
    set->of_mesh = set->count;
    for (size_t i = 0; i < cameras->count; i += cameras->count / MAX_SAMPLES + 1)
        add_point(set, direction, cameras->poses[i].pose.translation);
}

/* Moves the points so that their median is at the origin, and returns a radius that holds most of
 * the mesh and some of the path. */
static double centre_points(point_set *set, double centre[3])
{
    const size_t voters = set->of_mesh ? set->of_mesh : set->count;
    for (int axis = 0; axis < 3; axis++) {
        for (size_t i = 0; i < voters; i++)
            set->scratch[i] = set->points[i][axis];
        centre[axis] = vw_quantile(set->scratch, voters, 0.5);
        for (size_t i = 0; i < set->count; i++)
            set->points[i][axis] -= centre[axis];
    }
    for (size_t i = 0; i < set->count; i++)
        set->scratch[i] = sqrt(dot(set->points[i], set->points[i]));
    const double of_mesh = vw_quantile(set->scratch, set->of_mesh, 0.8);
    const double of_path = vw_quantile(set->scratch + set->of_mesh, set->count - set->of_mesh, 0.5);
    return fmax(fmax(of_mesh, of_path / 2), 1e-3);
}

/* The range of x / z or y / z that holds the path, and the mesh but for its stray bits. */
static void visible_range(point_set *set, double radius, int axis, double *low, double *high)
{
    const double stray = 0.002;
    size_t kept = 0;
    *low = *high = 0;
    for (size_t i = 0; i < set->count; i++) {
        const double *point = set->points[i];
        if (sqrt(dot(point, point)) > OUTLIER_RADII * radius)
            continue;
        const double slope = point[axis] / (point[2] + EYE_RADII * radius);
        if (i < set->of_mesh) {
            set->scratch[kept++] = slope;
        } else {
            *low = fmin(*low, slope);
            *high = fmax(*high, slope);
        }
    }
    *low = fmin(*low, vw_quantile(set->scratch, kept, stray));
    *high = fmax(*high, vw_quantile(set->scratch, kept, 1 - stray));
}

static vw_camera fit_camera(point_set *set, double radius, int width, int height)
{
    const double narrowest = 0.01; /* for a single point */
    double left, right, top, bottom;
    visible_range(set, radius, 0, &left, &right);
    visible_range(set, radius, 1, &top, &bottom);
    const double focal =
        FILL * fmin(width / fmax(right - left, narrowest), height / fmax(bottom - top, narrowest));
    return (vw_camera){
        .width = width,
        .height = height,
        .fx = focal,
        .fy = focal,
        .cx = (width - 1 - focal * (left + right)) / 2,
        .cy = (height - 1 - focal * (top + bottom)) / 2,
    };
}

vw_status vw_viewpoint_choose(const vw_mesh *mesh, const vw_trajectory *cameras, int width,
                              int height, vw_viewpoint *viewpoint)
{
    point_set set = {
        .points = calloc(2 * MAX_SAMPLES, sizeof *set.points),
        .scratch = calloc(2 * MAX_SAMPLES, sizeof *set.scratch),
    };
    const vw_status status = set.points && set.scratch ? VW_OK : VW_OUT_OF_MEMORY();
    if (status == VW_OK) {
        vw_pose mean;
        vw_pose eye = vw_viewpoint_direction(cameras, &mean);
        gather(&set, mesh, cameras, &eye);
        double centre[3];
        const double radius = centre_points(&set, centre);
        for (int axis = 0; axis < 3; axis++)
            eye.translation[axis] = -centre[axis];
        eye.translation[2] += EYE_RADII * radius;
        *viewpoint = (vw_viewpoint){eye, fit_camera(&set, radius, width, height), radius};
    }
    free(set.scratch);
    free(set.points);
    return status;
}
