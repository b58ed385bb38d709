#include "fusion/raycast.h"

#include "core/status.h"
#include "device/builtin.h"
#include "fusion/block_window.h"

static size_t range_bytes(const pinhole *camera)
{
    return sizeof(ray_range) * tiles_across(camera) * groups_of(camera->height, RANGE_TILE);
}

vw_status vw_raycaster_create(vw_context *context, const pinhole *camera, vw_raycaster *caster)
{
    caster->map.camera = *camera;
    VW_TRY(vw_allocate_zeroed(context, 4 * sizeof(float) * camera->width * camera->height,
                              &caster->map.surfels));
    VW_TRY(vw_allocate_zeroed(context, range_bytes(camera), &caster->ranges));
    if (!vw_on_gpu(context))
        VW_TRY(vw_allocate_zeroed(context, WINDOW_BYTES, &caster->window));
    return vw_builtins_load(context, VW_RAYCAST_KERNELS);
}

void vw_raycaster_destroy(vw_context *context, vw_raycaster *caster)
{
    vw_release(context, caster->map.surfels);
    vw_release(context, caster->ranges);
    vw_release(context, caster->window);
    *caster = (vw_raycaster){0};
}

vw_status vw_cast_rays(vw_context *context, const raycast_pass *pass)
{
    const pinhole *camera = &pass->target.camera;
    VW_TRY(vw_fill(context, pass->ranges, 0, range_bytes(camera)));
    if (!vw_on_gpu(context)) {
        VW_SIMD_PICK(vw_cast_rays_cpu, context->simd)(context->pool, pass);
        return VW_OK;
    }
    const vw_builtin bound = {
        .program = VW_RAYCAST_KERNELS,
        .name = "raycast_bound",
        .groups = {groups_of(pass->grid.capacity, BOUND_THREADS)},
        .threads = {BOUND_THREADS},
    };
    const vw_builtin cast = {
        .program = VW_RAYCAST_KERNELS,
        .name = "raycast_cast",
        .groups = {groups_of(camera->width, RAY_GROUP_WIDTH),
                   groups_of(camera->height, RAY_GROUP_HEIGHT)},
        .threads = {RAY_GROUP_WIDTH, RAY_GROUP_HEIGHT},
    };
    VW_TRY(vw_builtin_launch(context, &bound, pass));
    return vw_builtin_launch(context, &cast, pass);
}

vw_status vw_shade(vw_context *context, const shade_pass *pass)
{
    if (!vw_on_gpu(context)) {
        VW_SIMD_PICK(vw_shade_cpu, context->simd)(context->pool, pass);
        return VW_OK;
    }
    const pinhole *camera = &pass->cast.target.camera;
    const vw_builtin kernel = {
        .program = VW_RAYCAST_KERNELS,
        .name = "raycast_shade",
        .groups = {groups_of(camera->width * camera->height, SHADE_THREADS)},
        .threads = {SHADE_THREADS},
    };
    return vw_builtin_launch(context, &kernel, pass);
}
