/* The box on which a warp is fitted or drawn. That is done in "unit" coordinates, which start at
 * its lower corner, are alike on all axes, and make its longest side 1. So priors and step sizes
 * suit any data, and float32 serves however far from zero the data lies. */
#ifndef VW_FIT_DOMAIN_H
#define VW_FIT_DOMAIN_H

#include <voxweld/deformation.h>

#include "fit/affine.h"

enum {
    VW_MAX_FIT_DIMENSION = 3
};

typedef struct vw_domain {
    int dimension;
    double lower[VW_MAX_FIT_DIMENSION], upper[VW_MAX_FIT_DIMENSION]; /* in the data's coordinates */
    double sides[VW_MAX_FIT_DIMENSION];                              /* in unit ones */
} vw_domain;

/* `spacing` is the length of a step along each axis, or null if they are alike. */
vw_domain vw_domain_between(int dimension, const double *lower, const double *upper,
                            const double *spacing);

/* Refuses, by `name`, a grid with fewer than two samples along an axis. */
vw_status vw_domain_of_grid(const vw_grid *grid, const char *name, vw_domain *domain);

/* The box round the finite points, with a margin. Refuses points that are all in one place. */
vw_status vw_domain_of_points(const vw_points *points, const char *name, vw_domain *domain);

vw_affine vw_domain_to_unit(const vw_domain *domain);

/* For a space in unit coordinates and with no constraints, whose boxes are close to cubes. */
vw_warp_space_options vw_domain_tessellate(const vw_domain *domain, int longest_side_boxes);

/* Takes a field of such a space back to the data's coordinates. */
vw_status vw_domain_deform(const vw_domain *domain, const vw_warp_space *space, const double *theta,
                           const vw_deformation_frames *frames, vw_deformation **deformation);

#endif
