/* Registration of landmark pairs, and so monotone regression. Their errors are taken as Gaussian,
 * with a variance that is the residuals' own plus the least that the options expect. */
#include <voxweld/memory.h>

#include "core/number.h"
#include "core/points.h"
#include "fit/flows.h"
#include "fit/grid.h"
#include "fit/host.h"
#include "fit/staging.h"
#include "warp/dense.h"

#include <string.h>

enum {
    EVALUATIONS = 400
};

/* By dimension. */
static const int USUAL_BOXES[] = {64, 16, 8};
static const vw_roughness ROUGHNESS[] = {
    {.stretch = 3, .bend = 0.03},
    {.stretch = 50, .bend = 5},
    {.stretch = 100, .bend = 10},
};

static const double USUAL_NOISE = 0.002; /* of the moving landmarks' spread */

/* In unit coordinates, the determinant of a covariance of points that span no area or volume. */
static const double FLAT = 1e-12;

typedef struct pairs {
    vw_context *context;
    vw_points fixed, moving; /* the first in unit coordinates */
    vw_affine affine;        /* from those to the moving frame */
    double least_variance;
} pairs;

static vw_status keep_whole_pairs(const vw_points *fixed, const vw_points *moving,
                                  vw_host_arrays *host, pairs *self)
{
    const int n = fixed->dimension;
    if (fixed->count != moving->count || n != moving->dimension)
        return VW_FAIL(VW_ERROR_ARGUMENT,
                       "there are %lld fixed landmarks in %d dimensions, and %lld moving ones in "
                       "%d; they must come in pairs",
                       (long long)fixed->count, n, (long long)moving->count, moving->dimension);
    if (n > VW_MAX_FIT_DIMENSION || fixed->count > INT32_MAX / VW_MAX_FIT_DIMENSION)
        return VW_FAIL(VW_ERROR_ARGUMENT,
                       "%lld landmarks in %d dimensions are too many; the most "
                       "dimensions are %d",
                       (long long)fixed->count, n, VW_MAX_FIT_DIMENSION);
    self->fixed = self->moving = (vw_points){.dimension = n};
    VW_TRY(VW_HOST_TAKE(host, fixed->count * n, &self->fixed.coordinates));
    VW_TRY(VW_HOST_TAKE(host, fixed->count * n, &self->moving.coordinates));
    int64_t kept = 0;
    for (int64_t i = 0; i < fixed->count; i++) {
        const double *from = fixed->coordinates + i * n;
        const double *to = moving->coordinates + i * n;
        if (!vw_all_finite(from, n) || !vw_all_finite(to, n))
            continue;
        memcpy(self->fixed.coordinates + kept * n, from, n * sizeof *from);
        memcpy(self->moving.coordinates + kept++ * n, to, n * sizeof *to);
    }
    self->fixed.count = self->moving.count = kept;
    if (kept < fixed->count)
        vw_log(VW_LOG_NOTICE, "%lld of %lld pairs lack a coordinate, and are left out",
               (long long)(fixed->count - kept), (long long)fixed->count);
    return VW_OK;
}

static vw_status find_domain(const vw_fit_options *options, const vw_points *fixed,
                             vw_domain *domain)
{
    VW_TRY(vw_domain_of_points(fixed, "the fixed landmarks", domain));
    if (options->grids) {
        VW_TRY(vw_grid_check(&options->grids[0], fixed->dimension, "the fixed grid"));
        if (vw_grid_dimension(&options->grids[0]))
            VW_TRY(vw_domain_of_grid(&options->grids[0], "the fixed grid", domain));
    }
    if (!options->lower && !options->upper)
        return VW_OK;
    for (int axis = 0; axis < fixed->dimension; axis++)
        if (!options->lower || !options->upper || !(options->lower[axis] < options->upper[axis]) ||
            !isfinite(options->upper[axis] - options->lower[axis]))
            return VW_FAIL(VW_ERROR_ARGUMENT, "lower and upper must both be finite, and in order");
    *domain = vw_domain_between(fixed->dimension, options->lower, options->upper, NULL);
    return VW_OK;
}

static void find_mean(const vw_points *points, double *mean)
{
    const int n = points->dimension;
    memset(mean, 0, n * sizeof *mean);
    for (int64_t i = 0; i < points->count; i++)
        vw_add_multiple(mean, 1.0 / (double)points->count, points->coordinates + i * n, n);
}

/* As a linear map. */
static vw_affine covariance_of(const vw_points *rows, const vw_points *columns)
{
    const int n = rows->dimension;
    double row_mean[VW_MAX_FIT_DIMENSION], column_mean[VW_MAX_FIT_DIMENSION];
    find_mean(rows, row_mean);
    find_mean(columns, column_mean);
    vw_affine sum = {.dimension = n};
    for (int64_t at = 0; at < rows->count * n; at += n)
        for (int i = 0; i < n; i++)
            for (int j = 0; j < n; j++)
                sum.linear[i][j] += (rows->coordinates[at + i] - row_mean[i]) *
                                    (columns->coordinates[at + j] - column_mean[j]) /
                                    (double)rows->count;
    return sum;
}

static vw_status fit_affine(pairs *self)
{
    const int n = self->fixed.dimension;
    const vw_affine spread = covariance_of(&self->fixed, &self->fixed);
    self->affine =
        vw_affine_then(vw_affine_inverse(spread), covariance_of(&self->moving, &self->fixed));
    if (n > 1 && !(vw_affine_determinant(spread) > FLAT))
        return VW_FAIL(VW_ERROR_ARGUMENT,
                       "the fixed landmarks lie %s; an affine stage needs %d that do not",
                       n == 2 ? "on a line" : "in a plane", n + 1);
    if (!vw_affine_is_finite(vw_affine_inverse(self->affine)))
        return VW_FAIL(VW_ERROR_ARGUMENT,
                       "the affine map that fits the landmarks best cannot be inverted");
    double from[VW_MAX_FIT_DIMENSION], to[VW_MAX_FIT_DIMENSION];
    find_mean(&self->fixed, from);
    find_mean(&self->moving, to);
    vw_affine_pin(&self->affine, from, to);
    return VW_OK;
}

/* On the host, since landmarks are few. */
static vw_status compare(void *user, const vw_trial *trial, const vw_motion *motion)
{
    const pairs *self = user;
    const int n = self->fixed.dimension;
    const int64_t count = self->fixed.count * n;
    vw_tensor staged = vw_tensor_packed(vw_context_device(self->context), (void *)motion->moved,
                                        VW_FLOAT32, 1, &count);
    VW_HOST_ARRAYS(host);
    double *residuals, *slopes;
    VW_TRY(VW_HOST_TAKE(&host, count, &residuals));
    VW_TRY(vw_fetch_doubles(self->context, &staged, residuals));
    for (int64_t at = 0; at < count; at += n)
        vw_affine_apply(&self->affine, residuals + at, residuals + at);
    vw_add_multiple(residuals, -1, self->moving.coordinates, (int)count);
    const double variance =
        vw_dot(residuals, residuals, (int)count) / (double)count + self->least_variance;
    trial->energies[0] = (double)count / 2 * log(variance);
    motion->gains[0] = 1 / variance;
    if (!motion->gradient)
        return VW_OK;

    VW_TRY(VW_HOST_TAKE(&host, count, &slopes));
    for (int64_t at = 0; at < count; at += n)
        for (int i = 0; i < n; i++)
            vw_add_multiple(slopes + at, residuals[at + i], self->affine.linear[i], n);
    staged.data = motion->gradient;
    return vw_send_doubles(self->context, slopes, &staged);
}

static vw_status fit_flow(vw_job *job, pairs *self, vw_flows *flows)
{
    const int n = self->fixed.dimension;
    VW_SCRATCH(scratch, job->context);
    vw_tensor points;
    VW_TRY(vw_stage_tensor(&scratch, VW_FLOAT32, 2, (int64_t[]){self->fixed.count, n}, &points));
    VW_TRY(vw_send_doubles(job->context, self->fixed.coordinates, &points));
    vw_data_term term = {points.data, (int)self->fixed.count, compare, self,
                         .evaluations = EVALUATIONS};
    const int finest = vw_job_boxes(job, USUAL_BOXES[n - 1], n);
    job->total = vw_level_count(2, finest);
    for (job->done = 0; job->done < job->total; job->done++) {
        const int boxes = vw_level_boxes(finest, (int)(job->total - job->done - 1));
        term.detail = 0.1 / boxes;
        VW_TRY(vw_flows_tessellate(flows, boxes));
        VW_TRY(vw_flows_improve(flows, &term));
    }
    return vw_job_report(job);
}

static vw_status choose_noise(const vw_fit_options *options, pairs *self)
{
    vw_domain box;
    VW_TRY(vw_domain_of_points(&self->moving, "the moving landmarks", &box));
    const double spread = 1 / vw_domain_to_unit(&box).linear[0][0];
    const double noise = options->noise ? options->noise : USUAL_NOISE * spread;
    self->least_variance = noise * noise;
    return VW_OK;
}

vw_status vw_register_points(vw_context *context, const vw_points *fixed, const vw_points *moving,
                             const vw_fit_options *options, vw_deformation **deformation)
{
    VW_REQUIRE(deformation);
    *deformation = NULL;
    VW_REQUIRE(context);
    VW_TRY(vw_points_check(fixed, "the fixed landmarks"));
    VW_TRY(vw_points_check(moving, "the moving landmarks"));
    VW_HOST_ARRAYS(host);
    pairs self = {.context = context};
    VW_TRY(keep_whole_pairs(fixed, moving, &host, &self));
    const int n = fixed->dimension;
    vw_job job;
    VW_TRY(vw_job_start(context, options, n, &job));
    VW_FLOWS(flows) = {.job = &job, .roughness = ROUGHNESS[n - 1], .items = 1};
    VW_TRY(find_domain(&job.options, &self.fixed, &flows.domain));
    VW_TRY(choose_noise(&job.options, &self));

    const vw_affine to_unit = vw_domain_to_unit(&flows.domain);
    for (int64_t at = 0; at < self.fixed.count * n; at += n)
        vw_affine_apply(&to_unit, self.fixed.coordinates + at, self.fixed.coordinates + at);
    self.affine = vw_affine_inverse(to_unit);
    if (job.options.affine)
        VW_TRY(fit_affine(&self));
    VW_TRY(job.options.flow ? fit_flow(&job, &self, &flows) : vw_flows_tessellate(&flows, 1));

    const vw_affine affine = vw_affine_then(to_unit, self.affine);
    double rows[VW_MAX_FIT_DIMENSION * (VW_MAX_FIT_DIMENSION + 1)];
    vw_affine_pack(&affine, rows);
    vw_deformation_frames frames = vw_deformation_frames_defaults();
    frames.affine = job.options.affine ? rows : NULL;
    if (job.options.grids) {
        frames.fixed = job.options.grids[0];
        frames.moving = job.options.grids[1];
    }
    return vw_domain_deform(&flows.domain, flows.space, flows.theta, &frames, deformation);
}
