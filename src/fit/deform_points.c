/* Deforming points and meshes, in float64. */
#include "core/mesh.h"
#include "core/points.h"
#include "fit/deformation.h"
#include "fit/staging.h"

#include <math.h>

enum {
    BATCH_POINTS = 1 << 20
};

static vw_status plan(const vw_deformation *deformation, const vw_deform_options *options,
                      const char *name, int dimension, vw_route *route)
{
    VW_TRY(vw_route_plan(deformation, options, name, dimension, route));
    if (!route->options.world)
        return VW_OK;
    if (!vw_grid_is_placed(route->from) || !vw_grid_is_placed(route->to))
        return VW_FAIL(VW_ERROR_ARGUMENT, "the warp has no world coordinates: it was not made from "
                                          "volumes that are placed, as NIfTI's are");
    route->before = vw_affine_then(vw_affine_inverse(vw_grid_to_world(route->from)), route->before);
    route->after = vw_affine_then(route->after, vw_grid_to_world(route->to));
    return VW_OK;
}

/* `jacobians`, if given, become those of the flow alone: [count, n, n]. */
static vw_status follow(const vw_deformation *deformation, const vw_route *route, int64_t count,
                        double *points, double *jacobians)
{
    const int n = deformation->info.dimension;
    const int64_t shape[] = {1, count, n, n};
    VW_SCRATCH(scratch, route->context);
    vw_tensor theta, staged, derivatives;
    vw_warp warp;
    VW_TRY(vw_route_flow(deformation, route, VW_FLOAT64, &scratch, &theta, &warp));
    VW_TRY(vw_stage_tensor(&scratch, VW_FLOAT64, 3, shape, &staged));
    for (int64_t i = 0; i < count; i++)
        vw_affine_apply(&route->before, points + i * n, points + i * n);
    VW_TRY(vw_send_doubles(route->context, points, &staged));
    if (jacobians) {
        VW_TRY(vw_stage_tensor(&scratch, VW_FLOAT64, 4, shape, &derivatives));
        VW_TRY(vw_warp_jacobian(&warp, &staged, &derivatives, NULL));
        VW_TRY(vw_fetch_doubles(route->context, &derivatives, jacobians));
    }
    VW_TRY(vw_warp_points(&warp, &staged, &staged));
    VW_TRY(vw_fetch_doubles(route->context, &staged, points));
    for (int64_t i = 0; i < count; i++)
        vw_affine_apply(&route->after, points + i * n, points + i * n);
    return VW_OK;
}

static int64_t batch_from(int64_t first, int64_t count)
{
    return count - first < BATCH_POINTS ? count - first : BATCH_POINTS;
}

vw_status vw_deform_points(const vw_deformation *deformation, const vw_deform_options *options,
                           vw_points *points)
{
    VW_REQUIRE(deformation);
    VW_TRY(vw_points_check(points, "the points"));
    vw_route route;
    VW_TRY(plan(deformation, options, "the points", points->dimension, &route));
    for (int64_t first = 0; first < points->count; first += BATCH_POINTS)
        VW_TRY(follow(deformation, &route, batch_from(first, points->count),
                      points->coordinates + first * points->dimension, NULL));
    return VW_OK;
}

/* A normal goes by the inverse transpose of the Jacobian. */
static void turn_normal(const vw_route *route, const double *jacobian, float *normal)
{
    vw_affine flow = {.dimension = 3};
    for (int i = 0; i < 9; i++)
        flow.linear[i / 3][i % 3] = jacobian[i];
    const vw_affine inverse =
        vw_affine_inverse(vw_affine_then(vw_affine_then(route->before, flow), route->after));
    double turned[3] = {0};
    for (int i = 0; i < 9; i++)
        turned[i % 3] += inverse.linear[i / 3][i % 3] * normal[i / 3];
    const double length = hypot(hypot(turned[0], turned[1]), turned[2]);
    for (int axis = 0; axis < 3 && length > 0; axis++)
        normal[axis] = (float)(turned[axis] / length);
}

static vw_status move_vertices(const vw_deformation *deformation, const vw_route *route,
                               vw_mesh *mesh, int64_t first, int64_t count)
{
    VW_HOST_ARRAYS(host);
    float *positions = mesh->positions + 3 * first;
    double *points;
    double *jacobians = NULL;
    VW_TRY(VW_HOST_TAKE(&host, 3 * count, &points));
    if (mesh->normals)
        VW_TRY(VW_HOST_TAKE(&host, 9 * count, &jacobians));
    for (int64_t i = 0; i < 3 * count; i++)
        points[i] = positions[i];
    VW_TRY(follow(deformation, route, count, points, jacobians));
    for (int64_t i = 0; i < 3 * count; i++)
        positions[i] = (float)points[i];
    for (int64_t i = 0; jacobians && i < count; i++)
        turn_normal(route, jacobians + 9 * i, mesh->normals + 3 * (first + i));
    return VW_OK;
}

vw_status vw_deform_mesh(const vw_deformation *deformation, const vw_deform_options *options,
                         vw_mesh *mesh)
{
    VW_REQUIRE(deformation);
    VW_REQUIRE(mesh);
    VW_TRY(vw_mesh_check(mesh));
    vw_route route;
    VW_TRY(plan(deformation, options, "a mesh", 3, &route));
    const int64_t count = (int64_t)mesh->vertex_count;
    for (int64_t first = 0; first < count; first += BATCH_POINTS)
        VW_TRY(move_vertices(deformation, &route, mesh, first, batch_from(first, count)));

    const bool mirrors = vw_affine_determinant(vw_affine_then(route.before, route.after)) < 0;
    for (size_t i = 0; mirrors && i < mesh->triangle_count; i++) {
        uint32_t *corners = mesh->triangles + 3 * i;
        const uint32_t second = corners[1];
        corners[1] = corners[2];
        corners[2] = second;
    }
    return VW_OK;
}
