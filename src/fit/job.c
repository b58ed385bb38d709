#include "fit/job.h"

#include "core/options.h"
#include "core/portable.h"
#include "core/status.h"

VW_OPTIONS_END_WITH(vw_fit_options, user);

void vw_fit_options_init(vw_fit_options *options, size_t size)
{
    const vw_fit_options defaults = {.stiffness = 1, .affine = true, .flow = true};
    vw_options_init(options, size, &defaults, sizeof defaults);
}

vw_status vw_job_start(vw_context *context, const vw_fit_options *options, int dimension,
                       vw_job *job)
{
    static const int most_boxes[] = {4096, 512, 64};
    *job = (vw_job){.context = context, .options = vw_fit_defaults()};
    const vw_fit_options *full = &job->options;
    VW_TRY(vw_options_read(&job->options, sizeof job->options, options, "vw_fit_defaults"));
    if ((unsigned)full->method > VW_FIT_METROPOLIS)
        return VW_FAIL(VW_ERROR_ARGUMENT, "method is %d, which is no vw_fit_method", full->method);
    if ((unsigned)full->measure > VW_MEASURE_SQUARED)
        return VW_FAIL(VW_ERROR_ARGUMENT, "measure is %d, which is no vw_fit_measure",
                       full->measure);
    if (full->measure == VW_MEASURE_AUTO)
        job->options.measure = VW_MEASURE_GRADIENTS;
    if (full->boxes < 0 || full->boxes > most_boxes[dimension - 1])
        return VW_FAIL(VW_ERROR_ARGUMENT, "boxes is %d; in %d dimensions it must be 0 to %d",
                       full->boxes, dimension, most_boxes[dimension - 1]);
    if (full->volume_preserving && dimension == 1)
        return VW_FAIL(VW_ERROR_ARGUMENT, "in one dimension, only a shift preserves volume");
    if (full->iterations < 0)
        return VW_FAIL(VW_ERROR_ARGUMENT, "iterations is %d; it must not be negative",
                       full->iterations);
    if (!(full->stiffness > 0) || !isfinite(full->stiffness))
        return VW_FAIL(VW_ERROR_ARGUMENT, "stiffness is %g; it must be positive and finite",
                       full->stiffness);
    if (!(full->noise >= 0) || !isfinite(full->noise))
        return VW_FAIL(VW_ERROR_ARGUMENT, "noise is %g; it must be finite and not negative",
                       full->noise);
    return VW_OK;
}

vw_status vw_job_report(const vw_job *job)
{
    const vw_fit_options *options = &job->options;
    if (options->progress && !options->progress(options->user, job->done, job->total))
        return VW_FAIL(VW_ERROR_CANCELLED, "the fit was cancelled");
    return VW_OK;
}

int vw_job_boxes(const vw_job *job, int usual, int dimension)
{
    /* A random walk mixes in reasonable time among a few hundred unknowns at most. */
    static const int sampled[] = {16, 8, 4};
    if (job->options.boxes)
        return job->options.boxes;
    return job->options.method == VW_FIT_METROPOLIS ? min_int(usual, sampled[dimension - 1])
                                                    : usual;
}

int vw_level_count(int coarsest, int finest)
{
    int levels = 1;
    while (vw_level_boxes(finest, levels - 1) > coarsest)
        levels++;
    return levels;
}
