/* A caterpillar of balls, 0.8 m long, is scanned straight and then bent. */
#include <voxweld/bridge.h>

#include "fusion/scene.h"

enum {
    BALLS = 9
};

/* Round an axis along z. The curvature is in radians for each metre. */
static void bend(double curvature, const double point[3], double bent[3])
{
    const double radius = 1 / curvature, angle = curvature * point[0];
    bent[0] = (radius - point[1]) * sin(angle);
    bent[1] = radius - (radius - point[1]) * cos(angle);
    bent[2] = point[2];
}

static vw_fusion *scan_caterpillar(vw_context *context, double curvature, int views,
                                   solid balls[BALLS])
{
    for (int i = 0; i < BALLS; i++) {
        const double straight[3] = {0.085 * (i - 4), 0, 0.02 * sin(i)};
        balls[i] = (solid){.radius = 0.065 + 0.01 * (i % 3)};
        bend(curvature, straight, balls[i].point);
    }
    return fuse_around(context, &(scene){BALLS, balls}, false, 0, views);
}

typedef struct errors {
    /* Means, in metres. */
    double before, from_place;
    double from_surface; /* beyond the straight scan's own error */
} errors;

static errors fit_caterpillar(vw_context *context, double curvature, int views, bool with_normals)
{
    solid straight[BALLS], bent[BALLS];
    vw_fusion *first = scan_caterpillar(context, 1e-6, ALL_VIEWS, straight);
    vw_fusion *second = scan_caterpillar(context, curvature, views, bent);
    vw_mesh *mesh = make_mesh(first, 0), *moved = make_mesh(first, 0);
    vw_mesh given = *mesh;
    given.normals = with_normals ? given.normals : NULL;
    vw_deformation *deformation;
    assert_ok(vw_register_mesh(context, &given, vw_fusion_volume(second), NULL, &deformation));
    assert_ok(vw_deform_mesh(deformation, NULL, moved));

    errors mean = {0};
    const double share = 1 / (double)mesh->vertex_count;
    for (size_t i = 0; i < mesh->vertex_count; i++) {
        double from[3], to[3], truth[3], normal[3];
        widen(mesh->positions, i, from);
        widen(moved->positions, i, to);
        bend(curvature, from, truth);
        mean.before += share * hypot(from[0] - truth[0], from[1] - truth[1]);
        mean.from_place +=
            share * hypot(hypot(to[0] - truth[0], to[1] - truth[1]), to[2] - truth[2]);
        mean.from_surface += share * fabs(scene_distance(&(scene){BALLS, bent}, to, normal));
        mean.from_surface -= share * fabs(scene_distance(&(scene){BALLS, straight}, from, normal));
    }
    print_message("%.1f mm became %.1f, and %.1f from the surface\n", 1e3 * mean.before,
                  1e3 * mean.from_place, 1e3 * mean.from_surface);
    vw_deformation_destroy(&deformation);
    vw_mesh_destroy(&mesh);
    vw_mesh_destroy(&moved);
    vw_fusion_destroy(&first);
    vw_fusion_destroy(&second);
    return mean;
}

/* By 90 degrees, which takes its ends three truncation distances away. */
static void a_bend_is_found(void **state)
{
    const char *log = capture_log();
    const errors mean = fit_caterpillar(*state, 2, ALL_VIEWS, true);
    assert_below(mean.from_surface, 0.001);
    assert_below(mean.from_place, mean.before / 4);
    assert_string_equal(log, "");
}

static void points_alone_will_do(void **state)
{
    assert_below(fit_caterpillar(*state, -1, ALL_VIEWS, false).from_surface, 0.001);
}

static void the_side_that_was_not_seen_again_goes_along(void **state)
{
    const errors mean = fit_caterpillar(*state, 1.5, ALL_VIEWS / 4, true);
    assert_below(mean.from_place, mean.before / 4);
}

static bool cancel(void *user, int64_t done, int64_t total)
{
    (void)user, (void)done, (void)total;
    return false;
}

static void what_cannot_be_fitted_is_said(void **state)
{
    vw_fusion *empty = fuse_around(*state, &BALL, false, 0, 0);
    vw_fusion *ball = fuse_around(*state, &BALL, false, 0, 10);
    vw_volume *volume = vw_fusion_volume(ball);
    vw_mesh far = {3, .positions = (float[]){NAN, 0, 0, 50, 0, 0, 50, 1, 0}};
    vw_deformation *deformation;
    assert_fails(vw_register_mesh(*state, &far, vw_fusion_volume(empty), NULL, &deformation),
                 VW_ERROR_ARGUMENT, "no surface");
    assert_fails(vw_register_mesh(*state, &(vw_mesh){0}, volume, NULL, &deformation),
                 VW_ERROR_ARGUMENT, "not in two different places");
    const char *log = capture_log();
    assert_ok(vw_register_mesh(*state, &far, volume, NULL, &deformation));
    assert_contains(log, "in one frame");
    vw_deformation_destroy(&deformation);
    vw_fit_options options = vw_fit_defaults();
    options.flow = false;
    assert_fails(vw_register_mesh(*state, &far, volume, &options, &deformation), VW_ERROR_ARGUMENT,
                 "flow is off");
    options.flow = true;
    options.progress = cancel;
    assert_fails(vw_register_mesh(*state, &far, volume, &options, &deformation), VW_ERROR_CANCELLED,
                 "cancelled");
    vw_fusion_destroy(&empty);
    vw_fusion_destroy(&ball);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_bend_is_found),
        cmocka_unit_test(points_alone_will_do),
        cmocka_unit_test(the_side_that_was_not_seen_again_goes_along),
        cmocka_unit_test(what_cannot_be_fitted_is_said),
    };
    return run_on_best_device(tests);
}
