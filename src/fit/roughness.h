/* A smoothness prior that is sparse, and so suits any tessellation however fine. */
#ifndef VW_FIT_ROUGHNESS_H
#define VW_FIT_ROUGHNESS_H

#include "warp/space.h"

/* A field's energy is half the mean, over the domain, of these weights times the squares of its
 * velocity, of its first derivatives and of its second ones. */
typedef struct vw_roughness {
    double shift, stretch, bend;
} vw_roughness;

/* The map R for which that is |R theta|^2 / 2, in a space of simplices. */
vw_status vw_roughness_map(const vw_warp_space *space, const vw_roughness *weights, vw_linear *map);

#endif
