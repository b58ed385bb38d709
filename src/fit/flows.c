#include "fit/flows.h"

#include <voxweld/warp.h>

#include "core/random.h"
#include "fit/host.h"
#include "fit/staging.h"
#include "warp/dense.h"

enum {
    METROPOLIS_SWEEPS = 40 /* steps for each unknown */
};

void vw_flows_release(vw_flows *flows)
{
    vw_warp_space_destroy(&flows->space);
    vw_linear_release(&flows->prior);
    free(flows->theta);
    flows->theta = flows->energies = NULL;
}

vw_status vw_flows_tessellate(vw_flows *flows, int boxes)
{
    const vw_fit_options *options = &flows->job->options;
    VW_FLOWS(coarse) = *flows;
    flows->space = NULL;
    flows->theta = NULL;
    flows->prior = (vw_linear){0};

    vw_warp_space_options layout = vw_domain_tessellate(&flows->domain, boxes);
    layout.zero_boundary = options->zero_boundary;
    layout.volume_preserving = options->volume_preserving;
    VW_TRY(vw_warp_space_create(flows->job->context, &layout, &flows->space));
    flows->size = (int)flows->space->info.parameters;
    flows->theta = calloc(flows->items, (flows->size + 1) * sizeof *flows->theta);
    if (!flows->theta)
        return VW_OUT_OF_MEMORY();
    flows->energies = flows->theta + (size_t)flows->items * flows->size;

    const vw_roughness weights = {options->stiffness * flows->roughness.shift,
                                  options->stiffness * flows->roughness.stretch,
                                  options->stiffness * flows->roughness.bend};
    VW_TRY(vw_roughness_map(flows->space, &weights, &flows->prior));
    if (!coarse.space)
        return VW_OK;
    return vw_warp_space_refine(coarse.space, flows->space, flows->items, coarse.theta,
                                flows->theta);
}

static void add_prior(const vw_flows *flows, const vw_trial *trial, int index)
{
    const double *theta = trial->x + (size_t)index * flows->size;
    double *gradient = trial->gradients ? trial->gradients + (size_t)index * flows->size : NULL;
    for (int i = 0; i < flows->prior.rows; i++) {
        const vw_linear_row row = vw_linear_get(&flows->prior, i);
        double value = 0;
        for (int entry = 0; entry < row.count; entry++)
            value += row.values[entry] * theta[row.indices[entry]];
        trial->energies[index] += value * value / 2;
        for (int entry = 0; gradient && entry < row.count; entry++)
            gradient[row.indices[entry]] += value * row.values[entry];
    }
}

vw_status vw_flows_compare(const vw_flows *flows, const vw_data_term *term, const vw_trial *trial)
{
    vw_context *context = flows->job->context;
    const int64_t theta_shape[] = {trial->count, flows->size};
    const int64_t shape[] = {trial->count, term->point_count, flows->domain.dimension};
    const vw_tensor points = vw_tensor_packed(vw_context_device(context), (void *)term->points,
                                              VW_FLOAT32, 2, shape + 1);
    VW_TRY(vw_job_report(flows->job));
    VW_SCRATCH(scratch, context);
    vw_tensor theta, theta_gradient, moved;
    vw_tensor moved_gradient = {0};
    VW_TRY(vw_stage_tensor(&scratch, VW_FLOAT32, 2, theta_shape, &theta));
    VW_TRY(vw_stage_tensor(&scratch, VW_FLOAT32, 3, shape, &moved));
    if (trial->gradients) {
        VW_TRY(vw_stage_tensor(&scratch, VW_FLOAT32, 2, theta_shape, &theta_gradient));
        VW_TRY(vw_stage_tensor(&scratch, VW_FLOAT32, 3, shape, &moved_gradient));
    }
    VW_HOST_ARRAYS(host);
    vw_motion motion = {moved.data, .gradient = moved_gradient.data};
    VW_TRY(VW_HOST_TAKE(&host, trial->count, &motion.gains));

    const vw_warp warp = vw_warp_of(flows->space, &theta);
    VW_TRY(vw_send_doubles(context, trial->x, &theta));
    VW_TRY(vw_warp_points(&warp, &points, &moved));
    VW_TRY(term->compare(term->user, trial, &motion));
    if (trial->gradients) {
        VW_TRY(vw_warp_points_backward(&warp, &points, &moved_gradient,
                                       (const vw_tensor *[]){&theta_gradient}, NULL));
        VW_TRY(vw_fetch_doubles(context, &theta_gradient, trial->gradients));
        for (int64_t i = 0; i < (int64_t)trial->count * flows->size; i++)
            trial->gradients[i] *= motion.gains[i / flows->size];
    }
    return VW_OK;
}

vw_status vw_flows_evaluate(const vw_flows *flows, const vw_data_term *term, const vw_trial *trial)
{
    VW_TRY(vw_flows_compare(flows, term, trial));
    for (int i = 0; i < trial->count; i++)
        add_prior(flows, trial, i);
    return VW_OK;
}

typedef struct posterior {
    const vw_flows *flows;
    const vw_data_term *term;
} posterior;

static vw_status evaluate_posterior(void *user, const vw_trial *trial)
{
    const posterior *self = user;
    return vw_flows_evaluate(self->flows, self->term, trial);
}

vw_status vw_flows_improve(vw_flows *flows, const vw_data_term *term)
{
    const vw_fit_options *options = &flows->job->options;
    const bool samples = options->method == VW_FIT_METROPOLIS;
    const int usual = samples ? METROPOLIS_SWEEPS * flows->size + 1 : term->evaluations;
    posterior self = {flows, term};
    const vw_objective objective = {
        .items = flows->items,
        .size = flows->size,
        .evaluations = options->iterations ? options->iterations : usual,
        .first_step = term->detail / 2,
        .evaluate = evaluate_posterior,
        .user = &self,
    };
    if (!samples)
        return vw_minimise(&objective, flows->theta, flows->energies);
    const uint64_t seed = random_bits(random_bits(options->seed, flows->size), flows->first_item);
    return vw_metropolis(&objective, seed, flows->theta, flows->energies);
}
