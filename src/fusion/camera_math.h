/* Cameras and motions in single precision, on lanes. */
#ifndef VW_FUSION_CAMERA_MATH_H
#define VW_FUSION_CAMERA_MATH_H

#include "core/lanes.h"
#include "core/rigid.h"

typedef struct pinhole {
    int width, height;
    float fx, fy, cx, cy;
    float inverse_fx, inverse_fy;
} pinhole;

/* p -> linear * p + offset: a rigid motion, perhaps with a change of unit. */
typedef struct motion {
    float linear[3][3];
    float offset[3];
} motion;

#ifndef __CUDACC_RTC__
/* The camera of a pyramid level, whose pixels each cover 2^level by 2^level of `camera`'s. */
static inline pinhole pinhole_at_level(const vw_camera *camera, int level)
{
    const double shrink = 1 << level;
    return (pinhole){
        .width = camera->width >> level,
        .height = camera->height >> level,
        .fx = (float)(camera->fx / shrink),
        .fy = (float)(camera->fy / shrink),
        .cx = (float)((camera->cx + 0.5) / shrink - 0.5),
        .cy = (float)((camera->cy + 0.5) / shrink - 0.5),
        .inverse_fx = (float)(shrink / camera->fx),
        .inverse_fy = (float)(shrink / camera->fy),
    };
}
#endif

/* Metres that a pixel spans at a depth of one metre. */
VW_INLINE float pixel_span(const pinhole *camera)
{
    const float across = fabsf(camera->inverse_fx);
    const float down = fabsf(camera->inverse_fy);
    return across > down ? across : down;
}

VW_INLINE motion motion_from_pose(const vw_pose *pose, double linear_scale, double offset_scale)
{
    motion result;
    for (int row = 0; row < 3; row++) {
        for (int column = 0; column < 3; column++)
            result.linear[row][column] = (float)(pose->rotation[row][column] * linear_scale);
        result.offset[row] = (float)(pose->translation[row] * offset_scale);
    }
    return result;
}

VW_INLINE vfloat3 move_direction(const motion *by, vfloat3 d)
{
    const float(*m)[3] = by->linear;
    return vfloat3_make(m[0][0] * d.x + m[0][1] * d.y + m[0][2] * d.z,
                        m[1][0] * d.x + m[1][1] * d.y + m[1][2] * d.z,
                        m[2][0] * d.x + m[2][1] * d.y + m[2][2] * d.z);
}

/* The inverse of that, for a motion with no change of unit. */
VW_INLINE vfloat3 move_direction_back(const motion *by, vfloat3 d)
{
    const float(*m)[3] = by->linear;
    return vfloat3_make(m[0][0] * d.x + m[1][0] * d.y + m[2][0] * d.z,
                        m[0][1] * d.x + m[1][1] * d.y + m[2][1] * d.z,
                        m[0][2] * d.x + m[1][2] * d.y + m[2][2] * d.z);
}

VW_INLINE vfloat3 move_point(const motion *by, vfloat3 p)
{
    const float(*m)[3] = by->linear;
    return vfloat3_make(by->offset[0] + m[0][0] * p.x + m[0][1] * p.y + m[0][2] * p.z,
                        by->offset[1] + m[1][0] * p.x + m[1][1] * p.y + m[1][2] * p.z,
                        by->offset[2] + m[2][0] * p.x + m[2][1] * p.y + m[2][2] * p.z);
}

VW_INLINE vfloat3 back_project(const pinhole *camera, vint x, vint y, vfloat depth)
{
    return vfloat3_make((vto_float(x) - camera->cx) * camera->inverse_fx * depth,
                        (vto_float(y) - camera->cy) * camera->inverse_fy * depth, depth);
}

/* The pixel nearest to where a point appears; (0, 0) if it is out of view. */
typedef struct projection {
    vint x, y;
    vmask in_view;
} projection;

/* `nudge_x` and `nudge_y`, in pixels, are added before rounding. */
VW_INLINE projection project_nudged(const pinhole *camera, vfloat3 point, vfloat nudge_x,
                                    vfloat nudge_y)
{
    const vfloat inverse_depth = 1.0f / point.z;
    const vfloat x = point.x * inverse_depth * camera->fx + (camera->cx + nudge_x);
    const vfloat y = point.y * inverse_depth * camera->fy + (camera->cy + nudge_y);
    projection pixel;
    pixel.in_view = (point.z > 0.0f) & (x > -0.5f) & (x < (float)camera->width - 0.5f) &
                    (y > -0.5f) & (y < (float)camera->height - 0.5f);
    pixel.x = vround(vkeep(pixel.in_view, x));
    pixel.y = vround(vkeep(pixel.in_view, y));
    return pixel;
}

VW_INLINE projection project(const pinhole *camera, vfloat3 point)
{
    return project_nudged(camera, point, vfloat_set(0), vfloat_set(0));
}

#endif
