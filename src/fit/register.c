/* Registration of images and volumes. */
#include "core/raster.h"
#include "core/status.h"
#include "fit/deformation.h"
#include "fit/ladder.h"

/* Unrelated photographs can be brought to a correlation of about 0.2. */
static const double DOUBTFUL = 0.3;

/* Placed volumes meet in their world. Otherwise samples are taken to be of one size, and the
 * centres coincide, or without an affine stage the origins. */
static vw_affine first_guess(const vw_picture_pair *pair)
{
    const vw_grid *fixed = &pair->fixed->grid;
    const vw_grid *moving = &pair->moving->grid;
    const int n = vw_grid_dimension(fixed);
    const bool placed = vw_grid_is_placed(fixed) && vw_grid_is_placed(moving);
    vw_affine map = vw_grid_meeting(fixed, moving, n);
    for (int axis = 0; axis < n && !placed && pair->job->options.affine; axis++)
        map.offset[axis] = (double)(moving->shape[axis] - fixed->shape[axis]) / 2;
    return map;
}

static vw_status register_pair(vw_picture_pair *pair, vw_deformation **deformation)
{
    vw_job *job = pair->job;
    const vw_affine fixed_to_unit = vw_domain_to_unit(&pair->fixed->domain);
    const vw_affine moving_to_unit = vw_domain_to_unit(&pair->moving->domain);
    vw_affine affine = first_guess(pair);
    pair->affine =
        vw_affine_then(vw_affine_then(vw_affine_inverse(fixed_to_unit), affine), moving_to_unit);
    vw_rivals rivals = {0};
    VW_FLOWS(flows) = {job, pair->fixed->domain, .items = 1};
    double correlation;
    job->total = 1; /* for all but the flow's finer levels */
    if (job->options.affine)
        VW_TRY(vw_search_affine(pair, &rivals));
    VW_TRY(job->options.flow ? vw_climb_ladder(pair, &rivals, &flows)
                             : vw_flows_tessellate(&flows, 1));
    job->done = job->total;
    VW_TRY(vw_rate_fit(pair, &flows, &correlation));
    if (correlation < DOUBTFUL)
        vw_log(VW_LOG_WARNING,
               "the pictures' edges correlate by only %.2f, so the match may be wrong",
               correlation);

    if (job->options.affine)
        affine = vw_affine_then(vw_affine_then(fixed_to_unit, pair->affine),
                                vw_affine_inverse(moving_to_unit));
    double rows[LATTICE_AXES * (LATTICE_AXES + 1)];
    vw_affine_pack(&affine, rows);
    vw_deformation_frames frames = vw_deformation_frames_defaults();
    frames.affine = rows;
    frames.fixed = pair->fixed->grid;
    frames.moving = pair->moving->grid;
    VW_TRY(vw_domain_deform(&flows.domain, flows.space, flows.theta, &frames, deformation));
    (*deformation)->info.correlation = correlation;
    return VW_OK;
}

vw_status vw_register_rasters(vw_context *context, const vw_raster *fixed, const vw_raster *moving,
                              const vw_fit_options *options, vw_deformation **deformation)
{
    VW_REQUIRE(deformation);
    *deformation = NULL;
    VW_REQUIRE(context);
    VW_TRY(vw_raster_check(fixed, "the fixed raster"));
    vw_job job;
    VW_TRY(vw_job_start(context, options, vw_raster_dimension(fixed), &job));
    VW_PYRAMID(fixed_pyramid);
    VW_PYRAMID(moving_pyramid);
    VW_TRY(vw_pyramid_create(fixed, "the fixed raster", &fixed_pyramid));
    VW_TRY(vw_pyramid_create(moving, "the moving raster", &moving_pyramid));
    if (vw_raster_dimension(fixed) != vw_raster_dimension(moving))
        return VW_FAIL(VW_ERROR_ARGUMENT,
                       "the fixed raster is %s and the moving one %s; both must be images, or both "
                       "volumes",
                       vw_grid_text(&fixed_pyramid.grid).text,
                       vw_grid_text(&moving_pyramid.grid).text);
    if (job.options.measure == VW_MEASURE_SQUARED) {
        fixed_pyramid.low = moving_pyramid.low = fmin(fixed_pyramid.low, moving_pyramid.low);
        fixed_pyramid.high = moving_pyramid.high = fmax(fixed_pyramid.high, moving_pyramid.high);
    }
    vw_picture_pair pair = {&job, &fixed_pyramid, .moving = &moving_pyramid};
    return register_pair(&pair, deformation);
}
