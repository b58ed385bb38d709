/* Raycast: what a camera sees of the volume. */
#ifndef VW_FUSION_RAYCAST_H
#define VW_FUSION_RAYCAST_H

#include "core/simd.h"
#include "device/context.h"
#include "fusion/shade_math.h"

#define VW_RAYCAST_KERNELS "fusion/raycast.cu"

/* The memory for casting with one camera. Starts as all zeros. */
typedef struct vw_raycaster {
    surfel_map map;
    ray_range *ranges;
    int32_t *window;
} vw_raycaster;

vw_status vw_raycaster_create(vw_context *context, const pinhole *camera, vw_raycaster *caster);

void vw_raycaster_destroy(vw_context *context, vw_raycaster *caster);

/* Fills the surfel map, or leaves it as it is unless the view is usable. */
vw_status vw_cast_rays(vw_context *context, const raycast_pass *pass);

vw_status vw_shade(vw_context *context, const shade_pass *pass);

VW_SIMD_DECLARE(vw_cast_rays_cpu, vw_pool *pool, const raycast_pass *pass);
VW_SIMD_DECLARE(vw_shade_cpu, vw_pool *pool, const shade_pass *pass);

#endif
