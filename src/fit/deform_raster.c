/* Resampling a raster through a deformation, a slab at a time. */
#include "core/elements.h"
#include "core/raster.h"
#include "core/tensor.h"
#include "fit/deformation.h"
#include "fit/place_steps.h"
#include "fit/staging.h"

#include <voxweld/memory.h>

#include <math.h>
#include <string.h>

enum {
    SLAB_VALUES = 1 << 22
};

/* The same view at another resolution: the outer edges of the two grids' pixels coincide. */
static vw_affine rescaling(const vw_grid *from, const vw_grid *to)
{
    vw_affine map = vw_affine_identity(vw_grid_dimension(from));
    for (int axis = 0; axis < map.dimension; axis++) {
        map.linear[axis][axis] = (double)to->shape[axis] / (double)from->shape[axis];
        map.offset[axis] = (map.linear[axis][axis] - 1) / 2;
    }
    return map;
}

/* Whether one factor takes every side to the other grid's, but for rounding. */
static bool is_same_view(const vw_grid *a, const vw_grid *b)
{
    double least = 0, most = INFINITY;
    for (int axis = 0; axis < vw_grid_dimension(a); axis++) {
        least = fmax(least, ((double)a->shape[axis] - 1) / ((double)b->shape[axis] + 1));
        most = fmin(most, ((double)a->shape[axis] + 1) / ((double)b->shape[axis] - 1));
    }
    return least <= most;
}

/* Chooses the result's grid, and extends the route to go from its samples to the raster's. */
static vw_status match_grids(vw_route *route, const vw_grid *given, vw_grid *result)
{
    *result = vw_grid_dimension(route->from) ? *route->from : *given;
    if (vw_grid_is_placed(given) && vw_grid_is_placed(route->to)) {
        route->after =
            vw_affine_then(route->after, vw_grid_meeting(route->to, given, route->after.dimension));
        return VW_OK;
    }
    if (!vw_grid_dimension(route->to) ||
        !memcmp(given->shape, route->to->shape, sizeof given->shape))
        return VW_OK;
    if (!is_same_view(given, route->to))
        return VW_FAIL(VW_ERROR_ARGUMENT,
                       "the warp takes %s samples, or that view at another resolution, and these "
                       "are %s; its inverse takes %s",
                       vw_grid_text(route->to).text, vw_grid_text(given).text,
                       vw_grid_text(route->from).text);
    const vw_affine scaling = rescaling(route->to, given);
    for (int axis = 0; axis < scaling.dimension; axis++)
        result->shape[axis] =
            (int64_t)fmax(1, round((double)result->shape[axis] * scaling.linear[axis][axis]));
    result->placement = (vw_placement){0};
    route->before = vw_affine_then(rescaling(result, route->from), route->before);
    route->after = vw_affine_then(route->after, scaling);
    vw_log(VW_LOG_NOTICE, "the warp takes %s samples; these %s are taken for the same view",
           vw_grid_text(route->to).text, vw_grid_text(given).text);
    return VW_OK;
}

/* vw_warp_resample() has the data span the space's domain. */
static vw_affine samples_to_domain(const vw_warp_space *space, const vw_grid *grid)
{
    const vw_warp_space_options *domain = vw_warp_space_get_info(space)->options;
    vw_affine map = {.dimension = domain->dimension};
    for (int axis = 0; axis < map.dimension; axis++) {
        const double steps = fmax(1, (double)grid->shape[axis] - 1);
        map.linear[axis][axis] = (domain->upper[axis] - domain->lower[axis]) / steps;
        map.offset[axis] = domain->lower[axis];
    }
    return map;
}

static place_pass placing(const vw_affine *map, const vw_tensor *points)
{
    place_pass pass = {.points = points->data,
                       .is_double = points->dtype == VW_FLOAT64,
                       .dimension = map->dimension};
    for (int i = 0; i < map->dimension; i++) {
        memcpy(pass.map[i], map->linear[i], map->dimension * sizeof(double));
        pass.map[i][3] = map->offset[i];
    }
    return pass;
}

typedef struct resampler {
    vw_route route;
    vw_tensor theta;
    vw_warp flow;
    vw_tensor data; /* on the device: [1, channels, X, Y] or with Z */
    vw_raster *result;
} resampler;

static vw_status send_data(resampler *self, const vw_raster *raster, vw_dtype dtype,
                           vw_buffers *scratch)
{
    const vw_tensor *samples = &raster->samples;
    vw_raster *packed;
    VW_TRY(vw_raster_create(dtype, (int)samples->shape[0], samples->rank - 1, samples->shape + 1,
                            &packed));
    self->data = (vw_tensor){.device = vw_context_device(scratch->context),
                             .dtype = dtype,
                             .rank = samples->rank + 1,
                             .shape = {1}};
    memcpy(self->data.shape + 1, samples->shape, samples->rank * sizeof(int64_t));
    memcpy(self->data.strides + 1, packed->samples.strides, samples->rank * sizeof(int64_t));
    vw_status status = vw_convert_elements(samples, &packed->samples);
    if (status == VW_OK)
        status = vw_buffers_upload(scratch, packed->samples.data, vw_tensor_span(&packed->samples),
                                   &self->data.data);
    vw_raster_destroy(&packed);
    return status;
}

/* Where `count` of the result's samples, from `first` on, come from. */
static vw_status find_sources(const resampler *self, int64_t first, int count, vw_buffers *scratch,
                              vw_tensor *points)
{
    const vw_tensor *result = &self->result->samples;
    const int n = result->rank - 1;
    VW_TRY(vw_stage_tensor(scratch, self->theta.dtype, 3, (int64_t[]){1, count, n}, points));
    place_pass pass = placing(&self->route.before, points);
    pass.first = first;
    for (int axis = 0; axis < n; axis++)
        pass.shape[axis] = (int)result->shape[axis + 1];
    VW_TRY(vw_each_place_sample(scratch->context, &pass, count));
    VW_TRY(vw_warp_points(&self->flow, points, points));
    pass = placing(&self->route.after, points);
    return vw_each_place_point(scratch->context, &pass, count);
}

static vw_status resample_slab(const resampler *self, int64_t first, int count)
{
    const vw_tensor *result = &self->result->samples;
    const int64_t channels = result->shape[0];
    const int64_t values = count * channels;
    VW_SCRATCH(scratch, self->route.context);
    vw_tensor points, output;
    VW_TRY(find_sources(self, first, count, &scratch, &points));
    VW_TRY(
        vw_stage_tensor(&scratch, self->data.dtype, 3, (int64_t[]){1, channels, count}, &output));
    output.strides[1] = 1;
    output.strides[2] = channels;
    vw_warp still = self->flow;
    still.time = 0;
    vw_resample_options options = vw_resample_defaults();
    options.nearest = self->route.options.nearest;
    options.zero_outside = !self->route.options.extend;
    options.points = &points;
    VW_TRY(vw_warp_resample(&still, &self->data, &options, &output));

    VW_HOST_ARRAYS(host);
    vw_tensor fetched = vw_tensor_packed(VW_HOST, NULL, output.dtype, 1, &values);
    char *slab = (char *)result->data + first * channels * vw_dtype_size(result->dtype);
    const vw_tensor stored = vw_tensor_packed(VW_HOST, slab, result->dtype, 1, &values);
    VW_TRY(vw_host_take(&host, values, vw_dtype_size(output.dtype), &fetched.data));
    VW_TRY(vw_download(scratch.context, fetched.data, output.data,
                       values * vw_dtype_size(output.dtype)));
    return vw_convert_elements(&fetched, &stored);
}

static vw_status resample(const vw_deformation *deformation, const vw_raster *raster,
                          resampler *self)
{
    const vw_deform_options *options = &self->route.options;
    const vw_dtype dtype = raster->samples.dtype;
    const bool fits_float = vw_dtype_size(dtype) <= 2 || dtype == VW_FLOAT32 || options->nearest;
    const vw_dtype real = fits_float ? VW_FLOAT32 : VW_FLOAT64;
    VW_SCRATCH(scratch, self->route.context);
    VW_TRY(vw_route_flow(deformation, &self->route, real, &scratch, &self->theta, &self->flow));
    VW_TRY(send_data(self, raster, options->nearest ? dtype : real, &scratch));

    const int64_t channels = raster->samples.shape[0];
    const int64_t total = vw_tensor_elements(&self->result->samples) / channels;
    const int64_t slab = SLAB_VALUES / channels + 1;
    for (int64_t done = 0; done < total;) {
        const int count = (int)(total - done < slab ? total - done : slab);
        VW_TRY(resample_slab(self, done, count));
        done += count;
        if (options->progress && !options->progress(options->user, done, total))
            return VW_FAIL(VW_ERROR_CANCELLED, "resampling was cancelled");
    }
    return VW_OK;
}

vw_status vw_deform_raster(const vw_deformation *deformation, const vw_deform_options *options,
                           const vw_raster *raster, vw_raster **deformed)
{
    VW_REQUIRE(deformed);
    *deformed = NULL;
    VW_REQUIRE(deformation);
    VW_TRY(vw_raster_check(raster, "the raster"));
    const int n = vw_raster_dimension(raster);
    const vw_grid given = vw_raster_grid(raster);
    vw_grid grid;
    resampler self;
    VW_TRY(vw_route_plan(deformation, options, "the raster", n, &self.route));
    VW_TRY(match_grids(&self.route, &given, &grid));
    self.route.after =
        vw_affine_then(self.route.after, samples_to_domain(deformation->info.space, &given));
    VW_TRY(vw_raster_create(raster->samples.dtype, (int)raster->samples.shape[0], n, grid.shape,
                            &self.result));
    self.result->placement = grid.placement;
    const vw_status status = resample(deformation, raster, &self);
    if (status != VW_OK)
        vw_raster_destroy(&self.result);
    *deformed = self.result;
    return status;
}
