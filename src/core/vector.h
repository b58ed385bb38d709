/* Points and directions in double precision, passed by value. */
#ifndef VW_CORE_VECTOR_H
#define VW_CORE_VECTOR_H

#include <voxweld/geometry.h>

#include <math.h>

#define DEGREE (M_PI / 180)

typedef struct vw_vector {
    double x, y, z;
} vw_vector;

/* One instruction each, where fmin() and fmax() are calls. If `a` is NaN they give `b`. */
static inline double lesser(double a, double b)
{
    return a < b ? a : b;
}

static inline double greater(double a, double b)
{
    return a > b ? a : b;
}

static inline double positive_part(double value)
{
    return (value + fabs(value)) / 2;
}

static inline double clamp(double value, double low, double high)
{
    return lesser(greater(value, low), high);
}

static inline double mix(double from, double to, double share)
{
    return from + share * (to - from);
}

static inline vw_vector vector_of(const double values[3])
{
    return (vw_vector){values[0], values[1], values[2]};
}

static inline vw_vector vector_scale(vw_vector v, double factor)
{
    return (vw_vector){factor * v.x, factor * v.y, factor * v.z};
}

static inline vw_vector vector_subtract(vw_vector a, vw_vector b)
{
    return (vw_vector){a.x - b.x, a.y - b.y, a.z - b.z};
}

/* from + steps * direction */
static inline vw_vector vector_step(vw_vector from, vw_vector direction, double steps)
{
    return (vw_vector){from.x + steps * direction.x, from.y + steps * direction.y,
                       from.z + steps * direction.z};
}

static inline vw_vector vector_abs(vw_vector v)
{
    return (vw_vector){fabs(v.x), fabs(v.y), fabs(v.z)};
}

static inline double vector_dot(vw_vector a, vw_vector b)
{
    return a.x * b.x + a.y * b.y + a.z * b.z;
}

static inline vw_vector vector_cross(vw_vector a, vw_vector b)
{
    return (vw_vector){a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x};
}

static inline double vector_length(vw_vector v)
{
    return sqrt(vector_dot(v, v));
}

static inline vw_vector vector_unit(vw_vector v)
{
    return vector_scale(v, 1 / vector_length(v));
}

static inline vw_vector pose_origin(const vw_pose *pose)
{
    return (vw_vector){pose->translation[0], pose->translation[1], pose->translation[2]};
}

static inline vw_vector pose_rotate(const vw_pose *pose, vw_vector v)
{
    const double(*r)[3] = pose->rotation;
    return (vw_vector){r[0][0] * v.x + r[0][1] * v.y + r[0][2] * v.z,
                       r[1][0] * v.x + r[1][1] * v.y + r[1][2] * v.z,
                       r[2][0] * v.x + r[2][1] * v.y + r[2][2] * v.z};
}

static inline vw_vector pose_move(const vw_pose *pose, vw_vector point)
{
    return vector_step(pose_origin(pose), pose_rotate(pose, point), 1);
}

/* Turns about x, then y, then z by the given degrees, and moves to `origin`. */
static inline vw_pose pose_at(vw_vector origin, vw_vector degrees)
{
    const vw_vector a = vector_scale(degrees, DEGREE);
    const vw_vector c = {cos(a.x), cos(a.y), cos(a.z)};
    const vw_vector s = {sin(a.x), sin(a.y), sin(a.z)};
    return (vw_pose){{{c.z * c.y, c.z * s.y * s.x - s.z * c.x, c.z * s.y * c.x + s.z * s.x},
                      {s.z * c.y, s.z * s.y * s.x + c.z * c.x, s.z * s.y * c.x - c.z * s.x},
                      {-s.y, c.y * s.x, c.y * c.x}},
                     {origin.x, origin.y, origin.z}};
}

#endif
