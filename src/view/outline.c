#include "view/outline.h"

#include "core/array.h"
#include "core/number.h"
#include "core/status.h"
#include "io/viewpoint.h"

static const double STRAY = 0.002; /* the share of points that may be out of view on each side */
static const double OUTLIER_RADII = 2; /* times the radius that holds most of them */
static const double PITCH = 35 * DEGREE, YAW = 25 * DEGREE;

static const vw_vector AXES[3] = {{1, 0, 0}, {0, 1, 0}, {0, 0, 1}};

vw_status vw_outline_add(vw_outline *outline, vw_vector point)
{
    if (!isfinite(vector_dot(point, point)))
        return VW_OK;
    vw_vector *grown = vw_array_grow(outline->points, outline->count, sizeof point);
    if (!grown)
        return VW_OUT_OF_MEMORY();
    outline->points = grown;
    grown[outline->count++] = point;
    return VW_OK;
}

void vw_outline_release(vw_outline *outline)
{
    free(outline->points);
    *outline = (vw_outline){0};
}

void vw_outline_follow(vw_outline *outline, const vw_trajectory *cameras)
{
    vw_pose mean;
    const vw_pose eye = vw_viewpoint_direction(cameras, &mean);
    outline->up = vector_scale(vector_of(mean.rotation[1]), -1);
    outline->forward = vector_of(eye.rotation[2]);
}

typedef struct spread {
    double low, middle, high;
} spread;

static spread spread_along(const vw_outline *outline, vw_vector axis, double *scratch)
{
    for (size_t i = 0; i < outline->count; i++)
        scratch[i] = vector_dot(outline->points[i], axis);
    return (spread){vw_quantile(scratch, outline->count, 0.01),
                    vw_quantile(scratch, outline->count, 0.5),
                    vw_quantile(scratch, outline->count, 0.99)};
}

static vw_status find_spreads(const vw_outline *outline, spread axes[3])
{
    double *scratch = calloc(outline->count + 1, sizeof *scratch);
    if (!scratch)
        return VW_OUT_OF_MEMORY();
    for (int axis = 0; axis < 3; axis++)
        axes[axis] = spread_along(outline, AXES[axis], scratch);
    free(scratch);
    return VW_OK;
}

vw_status vw_outline_middle(const vw_outline *outline, vw_vector *middle)
{
    spread axes[3];
    VW_TRY(find_spreads(outline, axes));
    *middle = (vw_vector){mix(axes[0].low, axes[0].high, 0.5), mix(axes[1].low, axes[1].high, 0.5),
                          mix(axes[2].low, axes[2].high, 0.5)};
    return VW_OK;
}

static bool stands_on_zero(spread heights)
{
    return heights.high > 0 && fabs(heights.low) < 0.3 * heights.high;
}

/* All in front of the origin, and within some 35 degrees of the z axis at its middle. */
static bool is_from_a_camera(const spread axes[3])
{
    return axes[2].low > 0.1 * axes[2].high &&
           hypot(axes[0].middle, axes[1].middle) < 0.7 * axes[2].middle;
}

/* Files do not say. A scan keeps its first camera's axes, where y is down; models stand on y = 0 or
 * z = 0; and rooms and streets are lower than they are wide. */
static vw_vector guess_up(const spread axes[3])
{
    if (is_from_a_camera(axes))
        return vector_scale(AXES[1], -1);
    double sides[3];
    for (int axis = 0; axis < 3; axis++)
        sides[axis] = axes[axis].high - axes[axis].low;
    if (fmin(sides[0], sides[1]) > 4 * sides[2] || stands_on_zero(axes[2]))
        return AXES[2];
    if (stands_on_zero(axes[1]))
        return AXES[1];
    return sides[1] < 0.9 * sides[2] ? vector_scale(AXES[1], -1) : AXES[2];
}

/* Against the surface's mean normal, if it has one; otherwise as is usual for that vertical. */
static vw_vector guess_heading(const vw_outline *outline, vw_vector up)
{
    const vw_vector sum = outline->normal_sum;
    const vw_vector against = vector_step(vector_scale(sum, -1), up, vector_dot(sum, up));
    if (vector_length(against) > 0.2 * (double)outline->normals)
        return against;
    return fabs(up.x) < 0.9 ? vector_cross(up, AXES[0]) : AXES[1];
}

vw_status vw_outline_aim(const vw_outline *outline, vw_vector up, vw_rig *rig)
{
    spread axes[3];
    VW_TRY(find_spreads(outline, axes));
    if (vector_length(up) == 0)
        up = vector_length(outline->up) > 0 ? outline->up : guess_up(axes);
    up = vector_unit(up);
    if (vector_length(outline->forward) > 0) {
        vw_rig_aim(rig, up, outline->forward);
        return VW_OK;
    }
    /* A scan from one side has holes that show from any other. */
    const double share = is_from_a_camera(axes) && up.y < -0.9 ? 0.4 : 1;
    vw_rig_aim(rig, up, guess_heading(outline, up));
    const vw_vector left = vector_cross(up, rig->heading);
    vw_rig_aim(rig, up, vector_step(rig->heading, left, tan(share * YAW)));
    rig->pitch = share * PITCH;
    return VW_OK;
}

/* From the points' distances from their middle. Of a few, none is a stray. */
static double reach_without_strays(const vw_outline *outline, double *distances)
{
    const size_t few = 100;
    const double most = vw_quantile(distances, outline->count, 0.8);
    const double nearly_all = vw_quantile(distances, outline->count, 0.95);
    if (outline->count <= few || most == 0)
        return INFINITY;
    const double absurd = 1000; /* as a marker for a missing vertex may be */
    return outline->has_no_strays ? absurd * most : fmax(OUTLIER_RADII * most, 1.2 * nearly_all);
}

vw_status vw_outline_fit(const vw_outline *outline, double aspect, vw_rig *rig)
{
    double *scratch = calloc(outline->count + 1, sizeof *scratch);
    if (!scratch)
        return VW_OUT_OF_MEMORY();
    const vw_vector centre = {spread_along(outline, AXES[0], scratch).middle,
                              spread_along(outline, AXES[1], scratch).middle,
                              spread_along(outline, AXES[2], scratch).middle};
    for (size_t i = 0; i < outline->count; i++)
        scratch[i] = vector_length(vector_subtract(outline->points[i], centre));
    const double furthest = reach_without_strays(outline, scratch);

    vw_vector normals[VW_RIG_SIDES];
    double reach[VW_RIG_SIDES];
    vw_rig_sides(rig, aspect, normals);
    for (int side = 0; side < VW_RIG_SIDES; side++) {
        size_t kept = 0;
        for (size_t i = 0; i < outline->count; i++)
            if (vector_length(vector_subtract(outline->points[i], centre)) <= furthest)
                scratch[kept++] = vector_dot(outline->points[i], normals[side]);
        reach[side] = vw_quantile(scratch, kept, outline->has_no_strays ? 1 : 1 - STRAY) +
                      outline->margin * vector_length(normals[side]);
    }
    free(scratch);
    vw_rig_fit(rig, aspect, reach);
    return VW_OK;
}
