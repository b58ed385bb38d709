/* The convex solids that scenes are made of. Points and rays here are in the solid's own frame. */
#ifndef VW_SIM_SOLID_H
#define VW_SIM_SOLID_H

#include "core/vector.h"

typedef enum vw_shape {
    VW_SHAPE_BOX,        /* rounded all the way, a cube is a sphere and a bar is a capsule */
    VW_SHAPE_CONE,       /* about z, with both ends cut flat; equal radii make a cylinder */
    VW_SHAPE_HALF_SPACE, /* all that is below z = 0 */
} vw_shape;

typedef struct vw_solid {
    vw_shape shape;
    vw_vector half;                   /* half the sides of the box that just holds a box or cone */
    double rounding;                  /* radius of a box's edges, at most its least half side */
    double bottom_radius, top_radius; /* of a cone */
} vw_solid;

/* The points p with normal . p = offset. The normal has unit length and points outwards. */
typedef struct vw_plane {
    vw_vector normal;
    double offset;
} vw_plane;

static inline double plane_height(vw_plane plane, vw_vector point)
{
    return vector_dot(plane.normal, point) - plane.offset;
}

/* To the surface; negative inside. */
double vw_solid_distance(const vw_solid *solid, vw_vector point);

/* The outward normal at a point of the surface. */
vw_vector vw_solid_normal(const vw_solid *solid, vw_vector point);

#define VW_BUNDLE_RAYS 256

/* The rays origin + t * (x, y, z). A processor overlaps the work on many rays, but must wait for
 * each step of a single one. */
typedef struct vw_bundle {
    vw_vector origin;
    double x[VW_BUNDLE_RAYS], y[VW_BUNDLE_RAYS], z[VW_BUNDLE_RAYS];
} vw_bundle;

/* For each ray, the t at which it enters the solid if that is between 0 and the ray's limit, and
 * otherwise the limit. The origin is outside the solid. */
void vw_solid_intersect(const vw_solid *solid, const vw_bundle *rays,
                        const double limits[VW_BUNDLE_RAYS], double entries[VW_BUNDLE_RAYS]);

#define VW_MAX_SOLID_PLANES 7

/* Planes that touch the solid and have all of it behind them: one for each flat face, and a
 * tangent to the curved part near `point`. Returns how many. */
int vw_solid_planes(const vw_solid *solid, vw_vector point, vw_plane planes[VW_MAX_SOLID_PLANES]);

#endif
