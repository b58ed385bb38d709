#include "fusion/scene.h"

#include <voxweld/memory.h>

enum {
    POINTS = 1001
};

typedef struct answers {
    float *distances, *gradients, *weights, *colors;
} answers;

static answers ask(vw_context *context, vw_fusion *fusion, const vw_tensor *points)
{
    vw_tensor results[4];
    const int64_t shape[] = {points->shape[0], 3};
    for (int i = 0; i < 4; i++)
        assert_ok(vw_tensor_create(context, VW_FLOAT32, 1 + i % 2, shape, NULL, &results[i]));
    assert_ok(vw_volume_query(vw_fusion_volume(fusion), points, &results[0], &results[1],
                              &results[2], &results[3]));
    const answers read = {read_tensor(context, &results[0]), read_tensor(context, &results[1]),
                          read_tensor(context, &results[2]), read_tensor(context, &results[3])};
    for (int i = 0; i < 4; i++)
        assert_ok(vw_free(context, results[i].data));
    return read;
}

static void free_answers(answers *given)
{
    free(given->distances);
    free(given->gradients);
    free(given->weights);
    free(given->colors);
}

static vw_tensor on_host(void *points, vw_dtype dtype, int count)
{
    return vw_tensor_packed((vw_device){0}, points, dtype, 2, (int64_t[]){count, 3});
}

/* Within a voxel of the ball. */
static void scatter(double points[POINTS][3], const double offset[3])
{
    uint64_t seed = 3;
    for (int i = 0; i < POINTS; i++) {
        const double way[3] = {random_normal(&seed), random_normal(&seed), random_normal(&seed)};
        const double radius = BALL_RADIUS + random_uniform(&seed, -0.01, 0.01);
        for (int axis = 0; axis < 3; axis++)
            points[i][axis] =
                offset[axis] + BALL_CENTRE[axis] + radius * way[axis] / sqrt(dot(way, way));
    }
}

static void the_field_is_that_of_the_ball_even_far_from_the_origin(void **state)
{
    for (int far = 0; far < 2; far++) {
        const double offset[3] = {10000.0 * far, -10000.0 * far, 0};
        const vw_fusion_options options = small_options();
        vw_fusion *fusion = make_fusion(*state, &options);
        scan_ball(fusion, &options, offset);
        double points[POINTS][3];
        scatter(points, offset);
        const vw_tensor given = on_host(points, VW_FLOAT64, POINTS);
        answers found = ask(*state, fusion, &given);
        double error = 0, along_normal = 0;
        for (int i = 0; i < POINTS; i++) {
            double point[3], normal[3], gradient[3];
            for (int axis = 0; axis < 3; axis++)
                point[axis] = points[i][axis] - offset[axis];
            widen(found.gradients, i, gradient);
            error += fabs(found.distances[i] - scene_distance(&BALL, point, normal)) / POINTS;
            along_normal += dot(gradient, normal) / POINTS;
            assert_in_range((int)found.weights[i], 3, ALL_VIEWS);
            assert_near(found.colors[3 * i], 128.0 / 255, 1e-6);
        }
        assert_below(error, BALL_TOLERANCE / 2);
        assert_near(along_normal, 1, 0.25);
        free_answers(&found);
        vw_fusion_destroy(&fusion);
    }
}

static void a_mesh_lies_at_zero_and_has_the_scenes_colours(void **state)
{
    vw_fusion *fusion = fuse_around(*state, &BALL, true, 0, ALL_VIEWS);
    vw_mesh *mesh = make_mesh(fusion, 0);
    vw_tensor every_other = on_host(mesh->positions, VW_FLOAT32, (int)mesh->vertex_count / 2);
    every_other.strides[0] *= 2;
    answers found = ask(*state, fusion, &every_other);
    for (int i = 0; i < every_other.shape[0]; i++) {
        double point[3];
        widen(mesh->positions, 2 * (size_t)i, point);
        assert_near(found.distances[i], 0, 2e-4);
        for (int channel = 0; channel < 3; channel++)
            assert_near(255 * found.colors[3 * i + channel], scene_color(point, channel), 8);
    }
    free_answers(&found);
    vw_mesh_destroy(&mesh);
    vw_fusion_destroy(&fusion);
}

static void the_gradient_is_that_of_the_distance(void **state)
{
    vw_fusion *fusion = fuse_around(*state, &BALL, false, 0, ALL_VIEWS);
    const double step = 1e-3;
    double points[4][3];
    for (int i = 0; i < 4; i++) /* all in one cell, where it is linear along each axis */
        for (int axis = 0; axis < 3; axis++)
            points[i][axis] = (double[]){0.158, 0.119, 0.181}[axis] + (i == axis) * step;
    const vw_tensor given = on_host(points, VW_FLOAT64, 4);
    answers found = ask(*state, fusion, &given);
    for (int axis = 0; axis < 3; axis++)
        assert_near(found.gradients[9 + axis], (found.distances[axis] - found.distances[3]) / step,
                    1e-3);
    free_answers(&found);
    vw_fusion_destroy(&fusion);
}

static void what_was_not_seen_has_no_distance(void **state)
{
    vw_fusion *fusion = fuse_around(*state, &BALL, false, 0, 5);
    const double same_key = 0.08 * (1 << 21);
    double points[][3] = {{0, 0, 0},         {5, 5, 5},     {NAN, 0, 0},
                          {0, -INFINITY, 0}, {1e300, 0, 0}, {same_key, 0.23, 0.03}};
    for (int count = 0; count <= 6; count += 6) {
        const vw_tensor given = on_host(points, VW_FLOAT64, count);
        answers found = ask(*state, fusion, &given);
        for (int i = 0; i < count; i++)
            assert_true(isnan(found.distances[i]) && found.weights[i] == 0 &&
                        found.gradients[3 * i] == 0);
        free_answers(&found);
    }
    vw_volume *volume = vw_fusion_volume(fusion);
    const vw_tensor whole = on_host(points, VW_INT32, 2), given = on_host(points, VW_FLOAT64, 2);
    vw_tensor three;
    assert_ok(vw_tensor_create(*state, VW_FLOAT32, 1, (int64_t[]){3}, NULL, &three));
    assert_fails(vw_volume_query(volume, &whole, NULL, NULL, NULL, NULL), VW_ERROR_ARGUMENT,
                 "points is int32");
    assert_fails(vw_volume_query(volume, &given, &three, NULL, NULL, NULL), VW_ERROR_ARGUMENT,
                 "float32 [2]");
    assert_ok(vw_free(*state, three.data));
    vw_fusion_destroy(&fusion);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_field_is_that_of_the_ball_even_far_from_the_origin),
        cmocka_unit_test(a_mesh_lies_at_zero_and_has_the_scenes_colours),
        cmocka_unit_test(the_gradient_is_that_of_the_distance),
        cmocka_unit_test(what_was_not_seen_has_no_distance),
    };
    return run_on_devices(tests);
}
