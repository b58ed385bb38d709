#include "fit/domain.h"

#include "core/number.h"
#include "fit/deformation.h"
#include "fit/host.h"

#include <math.h>

static const double MARGIN = 0.05; /* round points, as a share of their longest side */

vw_domain vw_domain_between(int dimension, const double *lower, const double *upper,
                            const double *spacing)
{
    vw_domain domain = {.dimension = dimension};
    double longest = 0;
    for (int axis = 0; axis < dimension; axis++) {
        domain.lower[axis] = lower[axis];
        domain.upper[axis] = upper[axis];
        domain.sides[axis] = (upper[axis] - lower[axis]) * (spacing ? spacing[axis] : 1);
        longest = fmax(longest, domain.sides[axis]);
    }
    for (int axis = 0; axis < dimension; axis++)
        domain.sides[axis] /= longest;
    return domain;
}

vw_status vw_domain_of_grid(const vw_grid *grid, const char *name, vw_domain *domain)
{
    const int n = vw_grid_dimension(grid);
    const double lower[VW_MAX_FIT_DIMENSION] = {0};
    double upper[VW_MAX_FIT_DIMENSION];
    double spacing[VW_MAX_FIT_DIMENSION];
    VW_TRY(vw_grid_check(grid, n, name));
    for (int axis = 0; axis < n; axis++) {
        if (grid->shape[axis] < 2)
            return VW_FAIL(VW_ERROR_ARGUMENT, "%s is %s; it needs two samples along each axis",
                           name, vw_grid_text(grid).text);
        upper[axis] = (double)grid->shape[axis] - 1;
        spacing[axis] = vw_grid_spacing(grid, axis);
    }
    *domain = vw_domain_between(n, lower, upper, spacing);
    return VW_OK;
}

vw_status vw_domain_of_points(const vw_points *points, const char *name, vw_domain *domain)
{
    const int n = points->dimension;
    if (n > VW_MAX_FIT_DIMENSION)
        return VW_FAIL(VW_ERROR_ARGUMENT, "%s have %d dimensions, and the most is %d", name, n,
                       VW_MAX_FIT_DIMENSION);
    double lower[VW_MAX_FIT_DIMENSION] = {INFINITY, INFINITY, INFINITY};
    double upper[VW_MAX_FIT_DIMENSION] = {-INFINITY, -INFINITY, -INFINITY};
    double longest = 0;
    for (int64_t i = 0; i < points->count; i++) {
        const double *point = points->coordinates + i * n;
        if (!vw_all_finite(point, n))
            continue;
        for (int axis = 0; axis < n; axis++) {
            lower[axis] = fmin(lower[axis], point[axis]);
            upper[axis] = fmax(upper[axis], point[axis]);
            longest = fmax(longest, upper[axis] - lower[axis]);
        }
    }
    if (longest == 0)
        return VW_FAIL(VW_ERROR_ARGUMENT, "%s are not in two different places", name);
    for (int axis = 0; axis < n; axis++) {
        lower[axis] -= MARGIN * longest;
        upper[axis] += MARGIN * longest;
    }
    *domain = vw_domain_between(n, lower, upper, NULL);
    return VW_OK;
}

vw_affine vw_domain_to_unit(const vw_domain *domain)
{
    vw_affine map = {.dimension = domain->dimension};
    for (int axis = 0; axis < domain->dimension; axis++) {
        map.linear[axis][axis] = domain->sides[axis] / (domain->upper[axis] - domain->lower[axis]);
        map.offset[axis] = -map.linear[axis][axis] * domain->lower[axis];
    }
    return map;
}

vw_warp_space_options vw_domain_tessellate(const vw_domain *domain, int longest_side_boxes)
{
    vw_warp_space_options options = vw_warp_space_defaults();
    options.dimension = domain->dimension;
    options.zero_boundary = false;
    for (int axis = 0; axis < domain->dimension; axis++) {
        options.upper[axis] = domain->sides[axis];
        options.boxes[axis] = (int)fmax(1, round(longest_side_boxes * domain->sides[axis]));
    }
    return options;
}

vw_status vw_domain_deform(const vw_domain *domain, const vw_warp_space *space, const double *theta,
                           const vw_deformation_frames *frames, vw_deformation **deformation)
{
    const int n = domain->dimension;
    const vw_warp_space_info *info = vw_warp_space_get_info(space);
    VW_HOST_ARRAYS(host);
    double *velocities;
    VW_TRY(VW_HOST_TAKE(&host, info->vertices * n, &velocities));
    VW_TRY(vw_warp_space_convert(space, 1, VW_FIELD_THETA, theta, VW_FIELD_VERTICES, velocities));

    const vw_affine to_unit = vw_domain_to_unit(domain);
    vw_warp_space_options options = *info->options;
    for (int axis = 0; axis < n; axis++) {
        options.lower[axis] = domain->lower[axis];
        options.upper[axis] = domain->upper[axis];
        for (int64_t vertex = 0; vertex < info->vertices; vertex++)
            velocities[vertex * n + axis] /= to_unit.linear[axis][axis];
    }
    return vw_deformation_build(info->context, &options, velocities, info->vertices, frames,
                                deformation);
}
