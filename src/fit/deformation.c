#include "fit/deformation.h"

#include "core/options.h"
#include "fit/staging.h"

#include <math.h>
#include <string.h>

VW_OPTIONS_END_WITH(vw_deformation_frames, moving);
VW_OPTIONS_END_WITH(vw_deform_options, user);

void vw_deformation_frames_init(vw_deformation_frames *frames, size_t size)
{
    const vw_deformation_frames defaults = {0};
    vw_options_init(frames, size, &defaults, sizeof defaults);
}

void vw_deform_options_init(vw_deform_options *options, size_t size)
{
    const vw_deform_options defaults = {0};
    vw_options_init(options, size, &defaults, sizeof defaults);
}

static vw_status keep_frames(vw_deformation *self, const vw_deformation_frames *given)
{
    const int n = self->info.dimension;
    vw_deformation_frames *frames = &self->frames;
    *frames = vw_deformation_frames_defaults();
    VW_TRY(vw_options_read(frames, sizeof *frames, given, "vw_deformation_frames_defaults"));
    VW_TRY(vw_grid_check(&frames->fixed, n, "the fixed grid"));
    VW_TRY(vw_grid_check(&frames->moving, n, "the moving grid"));
    if (vw_grid_dimension(&frames->fixed) != vw_grid_dimension(&frames->moving))
        return VW_FAIL(VW_ERROR_ARGUMENT, "only one of the two frames has a grid");
    const vw_affine map =
        frames->affine ? vw_affine_unpack(n, frames->affine) : vw_affine_identity(n);
    if (!vw_affine_is_finite(map) || !vw_affine_is_finite(vw_affine_inverse(map)))
        return VW_FAIL(VW_ERROR_ARGUMENT, "the affine map is singular, or not finite");
    vw_affine_pack(&map, self->affine);
    frames->affine = self->affine;
    self->info.frames = frames;
    return VW_OK;
}

/* Theta always comes from the velocities, which are what a file holds. */
static vw_status keep_field(vw_deformation *self, const double *velocities, int64_t vertex_count)
{
    const vw_warp_space_info *space = vw_warp_space_get_info(self->info.space);
    if (vertex_count != space->vertices)
        return VW_FAIL(VW_ERROR_ARGUMENT, "there are %lld velocities for %lld vertices",
                       (long long)vertex_count, (long long)space->vertices);
    const size_t values = (size_t)vertex_count * space->dimension;
    double *copy, *theta;
    VW_TRY(VW_HOST_TAKE(&self->host, values, &copy));
    VW_TRY(VW_HOST_TAKE(&self->host, space->parameters, &theta));
    self->info.velocities = memcpy(copy, velocities, values * sizeof *copy);
    self->info.theta = theta;
    return vw_warp_space_convert(self->info.space, 1, VW_FIELD_VERTICES, copy, VW_FIELD_THETA,
                                 theta);
}

vw_status vw_deformation_build(vw_context *context, const vw_warp_space_options *options,
                               const double *velocities, int64_t vertex_count,
                               const vw_deformation_frames *frames, vw_deformation **deformation)
{
    vw_warp_space_options plain = vw_warp_space_defaults();
    plain.dimension = options->dimension;
    plain.tessellation = options->tessellation;
    plain.zero_boundary = options->zero_boundary;
    plain.valid_outside = options->valid_outside;
    memcpy(plain.boxes, options->boxes, sizeof plain.boxes);
    memcpy(plain.lower, options->lower, sizeof plain.lower);
    memcpy(plain.upper, options->upper, sizeof plain.upper);

    vw_deformation *made = calloc(1, sizeof *made);
    if (!made)
        return VW_OUT_OF_MEMORY();
    made->info.dimension = plain.dimension;
    made->info.correlation = NAN;
    vw_status status = vw_warp_space_create(context, &plain, &made->info.space);
    if (status == VW_OK)
        status = keep_frames(made, frames);
    if (status == VW_OK)
        status = keep_field(made, velocities, vertex_count);
    if (status != VW_OK)
        vw_deformation_destroy(&made);
    *deformation = made;
    return status;
}

vw_status vw_deformation_create(const vw_warp_space *space, const double *theta,
                                const vw_deformation_frames *frames, vw_deformation **deformation)
{
    VW_REQUIRE(deformation);
    *deformation = NULL;
    VW_REQUIRE(space);
    const vw_warp_space_info *info = vw_warp_space_get_info(space);
    if (info->parameters > 0)
        VW_REQUIRE(theta);
    VW_HOST_ARRAYS(host);
    double *velocities;
    VW_TRY(VW_HOST_TAKE(&host, info->vertices * info->dimension, &velocities));
    VW_TRY(vw_warp_space_convert(space, 1, VW_FIELD_THETA, theta, VW_FIELD_VERTICES, velocities));
    return vw_deformation_build(info->context, info->options, velocities, info->vertices, frames,
                                deformation);
}

void vw_deformation_destroy(vw_deformation **deformation)
{
    if (!deformation || !*deformation)
        return;
    vw_warp_space_destroy(&(*deformation)->info.space);
    vw_host_release(&(*deformation)->host);
    free(*deformation);
    *deformation = NULL;
}

const vw_deformation_info *vw_deformation_get_info(const vw_deformation *deformation)
{
    return deformation ? &deformation->info : NULL;
}

vw_status vw_route_plan(const vw_deformation *deformation, const vw_deform_options *options,
                        const char *name, int dimension, vw_route *route)
{
    const int n = deformation->info.dimension;
    const vw_deformation_frames *frames = &deformation->frames;
    route->options = vw_deform_defaults();
    VW_TRY(vw_options_read(&route->options, sizeof route->options, options, "vw_deform_defaults"));
    if (dimension != n)
        return VW_FAIL(VW_ERROR_ARGUMENT, "the warp has %d dimensions, and %s %d", n, name,
                       dimension);
    const bool inverse = route->options.inverse;
    const vw_affine affine = vw_affine_unpack(n, frames->affine);
    route->context = vw_warp_space_get_info(deformation->info.space)->context;
    route->before = inverse ? vw_affine_inverse(affine) : vw_affine_identity(n);
    route->after = inverse ? vw_affine_identity(n) : affine;
    route->from = inverse ? &frames->moving : &frames->fixed;
    route->to = inverse ? &frames->fixed : &frames->moving;
    return VW_OK;
}

vw_status vw_route_flow(const vw_deformation *deformation, const vw_route *route, vw_dtype dtype,
                        vw_buffers *scratch, vw_tensor *theta, vw_warp *warp)
{
    vw_warp_space *space = deformation->info.space;
    const int64_t shape[] = {1, vw_warp_space_get_info(space)->parameters};
    VW_TRY(vw_stage_tensor(scratch, dtype, 2, shape, theta));
    VW_TRY(vw_send_doubles(route->context, deformation->info.theta, theta));
    *warp = vw_warp_of(space, theta);
    warp->time = route->options.inverse ? -1 : 1;
    return VW_OK;
}
