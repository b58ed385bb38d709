/* Random deformations. */
#include "core/options.h"
#include "core/points.h"
#include "fit/domain.h"
#include "fit/grid.h"
#include "fit/host.h"

#include <math.h>

enum {
    MOST_PARAMETERS = 2048 /* whose dense covariance takes seconds */
};

VW_OPTIONS_END_WITH(vw_random_options, seed);

void vw_random_options_init(vw_random_options *options, size_t size)
{
    const vw_random_options defaults = {
        .strength = 0.03, .length_scale = 0.2, .zero_boundary = true};
    vw_options_init(options, size, &defaults, sizeof defaults);
}

static vw_status find_domain(const vw_random_options *options, vw_domain *domain)
{
    if (vw_grid_dimension(&options->grid))
        return vw_domain_of_grid(&options->grid, "the grid", domain);
    if (!options->points)
        return VW_FAIL(VW_ERROR_ARGUMENT, "the options give neither a grid nor points");
    VW_TRY(vw_points_check(options->points, "the points"));
    return vw_domain_of_points(options->points, "the points", domain);
}

static vw_status draw_from(const vw_warp_space *space, const vw_domain *domain,
                           const vw_random_options *options, int count,
                           vw_deformation **deformations)
{
    const int64_t size = vw_warp_space_get_info(space)->parameters;
    if (size == 0 || size > MOST_PARAMETERS)
        return VW_FAIL(
            VW_ERROR_ARGUMENT,
            "those boxes and constraints leave %lld parameters; a random warp has 1 to %d",
            (long long)size, MOST_PARAMETERS);
    vw_prior_options prior = vw_prior_defaults();
    prior.deviation = options->strength;
    prior.length_scale = options->length_scale;
    VW_HOST_ARRAYS(host);
    double *covariance, *theta;
    VW_TRY(VW_HOST_TAKE(&host, size * size, &covariance));
    VW_TRY(VW_HOST_TAKE(&host, count * size, &theta));
    VW_TRY(vw_warp_space_prior(space, &prior, covariance));
    VW_TRY(vw_warp_space_sample(space, NULL, covariance, options->seed, count, theta));

    vw_deformation_frames frames = vw_deformation_frames_defaults();
    frames.fixed = frames.moving = options->grid;
    for (int i = 0; i < count; i++)
        VW_TRY(vw_domain_deform(domain, space, theta + i * size, &frames, &deformations[i]));
    return VW_OK;
}

vw_status vw_deformation_random(vw_context *context, const vw_random_options *options, int count,
                                vw_deformation **deformations)
{
    VW_REQUIRE(deformations);
    for (int i = 0; i < count; i++)
        deformations[i] = NULL;
    VW_REQUIRE(context);
    vw_random_options full = vw_random_defaults();
    VW_TRY(vw_options_read(&full, sizeof full, options, "vw_random_defaults"));
    if (count < 0 || full.boxes < 0 || !(full.strength >= 0) || !isfinite(full.strength))
        return VW_FAIL(VW_ERROR_ARGUMENT,
                       "count, boxes and strength must be finite, and not negative");
    vw_domain domain;
    VW_TRY(find_domain(&full, &domain));
    const int usual_boxes = domain.dimension < 3 ? 8 : 5;
    vw_warp_space_options layout =
        vw_domain_tessellate(&domain, full.boxes ? full.boxes : usual_boxes);
    layout.zero_boundary = full.zero_boundary;
    layout.volume_preserving = full.volume_preserving;
    vw_warp_space *space;
    VW_TRY(vw_warp_space_create(context, &layout, &space));
    const vw_status status = draw_from(space, &domain, &full, count, deformations);
    vw_warp_space_destroy(&space);
    for (int i = 0; i < count && status != VW_OK; i++)
        vw_deformation_destroy(&deformations[i]);
    return status;
}
