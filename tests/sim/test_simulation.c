#include "sim/distance.h"
#include "sim/fixtures.h"

enum {
    WIDTH = 100,
    HEIGHT = 75,
    PIXELS = WIDTH * HEIGHT,
};

typedef struct images {
    uint16_t depth[PIXELS];
    uint8_t color[3 * PIXELS];
} images;

static vw_vector ray_of(const vw_simulation *simulation, int pixel)
{
    const vw_camera *camera = &vw_simulation_get_info(simulation)->camera;
    const int row = pixel / camera->width;
    return (vw_vector){(pixel % camera->width - camera->cx) / camera->fx,
                       (row - camera->cy) / camera->fy, 1};
}

static vw_simulation *noiseless_loop(int frames)
{
    vw_simulation_options options = small_options();
    options.noise = 0;
    options.loop_frames = frames;
    return simulation_of(options);
}

static void the_defaults_are_a_kinect(void **state)
{
    (void)state;
    vw_simulation *simulation;
    assert_ok(vw_simulation_create(NULL, &simulation));
    const vw_simulation_info *info = vw_simulation_get_info(simulation);
    const vw_camera kinect = {640, 480, 525, 525, 319.5, 239.5};
    assert_memory_equal(&info->camera, &kinect, sizeof kinect);
    assert_near(info->depth_scale, 5000, 0);
    assert_near(info->frame_rate, 30, 0);
    assert_int_equal(info->frames, 450);
    vw_simulation_destroy(&simulation);
    assert_null(simulation);
}

static void noiseless_depth_lies_on_the_true_surface(void **state)
{
    (void)state;
    vw_simulation *simulation = noiseless_loop(9);
    uint16_t depth[PIXELS];
    for (int frame = 0; frame < 9; frame++) {
        vw_pose pose;
        assert_ok(vw_simulation_pose(simulation, frame, &pose));
        assert_ok(vw_simulation_render(simulation, frame, depth, NULL));
        for (int i = 0; i < PIXELS; i++) {
            const vw_vector ray = ray_of(simulation, i);
            const double z = depth[i] / 5000.0;
            double point[3] = {ray.x * z, ray.y * z, z};
            vw_pose_apply(&pose, point, point);
            const double half_a_unit = 0.5 / 5000 * vector_length(ray);
            assert_below(vw_simulation_distance(simulation, point), half_a_unit + 1e-9);
        }
    }
    vw_simulation_destroy(&simulation);
}

/* Every object against every ray of a bundle that starts at pixel `first`. */
static void cast_without_culling(const vw_simulation *simulation, int frame, int first,
                                 double depths[VW_BUNDLE_RAYS])
{
    const vw_pose pose = simulated_pose(simulation, frame);
    for (int i = 0; i < VW_BUNDLE_RAYS; i++)
        depths[i] = INFINITY;
    for (int k = 0; k < simulation->scene.count; k++) {
        const vw_object *object = &simulation->scene.objects[k];
        const vw_pose to_object = vw_pose_compose(&object->from_world, &pose);
        vw_bundle rays = {.origin = pose_origin(&to_object)};
        for (int i = 0; i < VW_BUNDLE_RAYS; i++) {
            const vw_vector ray = pose_rotate(&to_object, ray_of(simulation, first + i));
            rays.x[i] = ray.x;
            rays.y[i] = ray.y;
            rays.z[i] = ray.z;
        }
        double entries[VW_BUNDLE_RAYS];
        vw_solid_intersect(&object->solid, &rays, depths, entries);
        memcpy(depths, entries, sizeof entries);
    }
}

static void culling_changes_no_pixel(void **state)
{
    (void)state;
    vw_simulation *simulation = noiseless_loop(7);
    uint16_t depth[PIXELS];
    for (int frame = 0; frame < 7; frame++) {
        assert_ok(vw_simulation_render(simulation, frame, depth, NULL));
        double expected[VW_BUNDLE_RAYS];
        for (int i = 0; i < PIXELS; i++) {
            if (i % VW_BUNDLE_RAYS == 0)
                cast_without_culling(simulation, frame, i, expected);
            assert_near(simulation->hits[i].depth, expected[i % VW_BUNDLE_RAYS], 1e-9);
        }
    }
    vw_simulation_destroy(&simulation);
}

static void render_alone(vw_simulation_options options, int frame, images *out)
{
    vw_simulation *simulation = simulation_of(options);
    assert_ok(vw_simulation_render(simulation, frame, out->depth, out->color));
    vw_simulation_destroy(&simulation);
}

static void bytes_depend_on_the_seed_and_the_frame_alone(void **state)
{
    (void)state;
    images expected;
    images other;
    vw_simulation_options options = small_options();
    options.loop_frames = 450;
    options.threads = 1;
    render_alone(options, 7, &expected);

    options.threads = 5;
    options.frames = 2 * options.loop_frames;
    vw_simulation *simulation = simulation_of(options);
    assert_ok(vw_simulation_render(simulation, 7 + options.loop_frames, other.depth, other.color));
    assert_memory_not_equal(other.depth, expected.depth, sizeof other.depth);
    assert_ok(vw_simulation_render(simulation, 7, other.depth, NULL));
    assert_memory_equal(other.depth, expected.depth, sizeof other.depth);
    assert_ok(vw_simulation_render(simulation, 7, other.depth, other.color));
    assert_memory_equal(&other, &expected, sizeof other);
    vw_simulation_destroy(&simulation);

    options.seed++;
    render_alone(options, 7, &other);
    assert_memory_not_equal(other.depth, expected.depth, sizeof other.depth);
    assert_memory_not_equal(other.color, expected.color, sizeof other.color);
}

static void the_loop_closes_smoothly_and_keeps_clear_of_the_furniture(void **state)
{
    (void)state;
    vw_simulation *simulation = simulation_of(small_options());
    const vw_pose first = simulated_pose(simulation, 0);
    vw_pose pose = first;
    double length = 0;
    for (int frame = 1; frame <= simulation->loop_frames; frame++) {
        const vw_pose next = simulated_pose(simulation, frame);
        assert_below(0.5, vw_scene_clearance(&simulation->scene, pose_origin(&next)));
        assert_below(pose_distance(&pose, &next), 0.015);
        assert_below(pose_angle(&pose, &next), 1.5 * DEGREE);
        length += pose_distance(&pose, &next);
        pose = next;
    }
    assert_below(3, length);
    assert_below(pose_distance(&pose, &first), 1e-12);
    assert_below(pose_angle(&pose, &first), 1e-7);
    vw_simulation_destroy(&simulation);
}

static void a_shorter_loop_takes_longer_steps_on_the_same_path(void **state)
{
    (void)state;
    vw_simulation *slow = noiseless_loop(450);
    vw_simulation *fast = noiseless_loop(90);
    vw_pose a;
    vw_pose b;
    assert_ok(vw_simulation_pose(slow, 55, &a));
    assert_ok(vw_simulation_pose(fast, 11, &b));
    assert_memory_equal(&a, &b, sizeof a);
    vw_simulation_destroy(&slow);
    vw_simulation_destroy(&fast);
}

/* Whether every eigenvalue is above `floor`: whether Cholesky gets through matrix - floor * I. */
static bool exceeds(double matrix[6][6], double floor)
{
    for (int k = 0; k < 6; k++) {
        const double pivot = matrix[k][k] - floor;
        if (pivot <= 0)
            return false;
        for (int i = k + 1; i < 6; i++)
            for (int j = k + 1; j < 6; j++)
                matrix[i][j] -= matrix[i][k] * matrix[k][j] / pivot;
    }
    return true;
}

/* Any motion of one metre or radian moves the surfaces within 3 m off their planes by at least a
 * tenth of that, RMS. A wall and a floor would allow a motion that moves them not at all. */
static void every_view_holds_all_six_degrees_of_freedom(void **state)
{
    (void)state;
    vw_simulation *simulation = noiseless_loop(90);
    uint16_t depth[PIXELS];
    for (int frame = 0; frame < 90; frame++) {
        assert_ok(vw_simulation_render(simulation, frame, depth, NULL));
        double information[6][6] = {{0}};
        for (int pixel = 0; pixel < PIXELS; pixel++) {
            const vw_hit *hit = &simulation->hits[pixel];
            const vw_vector n = {hit->normal[0], hit->normal[1], hit->normal[2]};
            const vw_vector m =
                vector_cross(vector_scale(ray_of(simulation, pixel), hit->depth), n);
            const double row[6] = {m.x, m.y, m.z, n.x, n.y, n.z};
            for (int i = 0; i < 36 && hit->depth < 3; i++)
                information[i / 6][i % 6] += row[i / 6] * row[i % 6] / PIXELS;
        }
        if (!exceeds(information, 0.1 * 0.1))
            fail_now("frame %d leaves a motion too loosely held", frame);
    }
    vw_simulation_destroy(&simulation);
}

/* What photometric tracking relies on: a point keeps its colour, and its neighbours differ. */
static void colour_belongs_to_the_surface_and_not_to_the_view(void **state)
{
    (void)state;
    vw_simulation *simulation = noiseless_loop(60);
    images first;
    images second;
    assert_ok(vw_simulation_render(simulation, 0, first.depth, first.color));
    assert_ok(vw_simulation_render(simulation, 2, second.depth, second.color));
    const vw_pose from = simulated_pose(simulation, 0);
    const vw_pose to = simulated_pose(simulation, 2);
    const vw_pose inverse = vw_pose_inverse(&to);
    const vw_pose motion = vw_pose_compose(&inverse, &from);
    const vw_camera *camera = &simulation->info.camera;
    double matched = 0;
    double mismatched = 0;
    for (int i = 0; i < PIXELS; i++) {
        const vw_vector p =
            pose_move(&motion, vector_scale(ray_of(simulation, i), first.depth[i] / 5000.0));
        const long x = lround(camera->fx * p.x / p.z + camera->cx);
        const long y = lround(camera->fy * p.y / p.z + camera->cy);
        if (x < 0 || x + 3 >= WIDTH || y < 0 || y >= HEIGHT)
            continue;
        matched += abs(first.color[3 * i] - second.color[3 * (y * WIDTH + x)]);
        mismatched += abs(first.color[3 * i] - second.color[3 * (y * WIDTH + x + 3)]);
    }
    assert_below(matched, mismatched / 2);
    vw_simulation_destroy(&simulation);
}

static void every_scene_is_seen_where_its_surface_is_or_bent_as_stated(void **state)
{
    (void)state;
    for (vw_simulated_scene scene = VW_SCENE_ROOM; scene <= VW_SCENE_WALL; scene++) {
        vw_simulation_options options = small_options();
        options.scene = scene;
        options.noise = 0;
        options.loop_frames = options.frames = 9;
        vw_simulation *exact = simulation_of(options);
        options.depth_bias = 0.05;
        vw_simulation *bent = simulation_of(options);
        const vw_camera *camera = &vw_simulation_get_info(exact)->camera;
        for (int frame = 0; frame < options.frames; frame++) {
            images straight, curved;
            vw_pose pose;
            assert_ok(vw_simulation_render(exact, frame, straight.depth, NULL));
            assert_ok(vw_simulation_render(bent, frame, curved.depth, NULL));
            assert_ok(vw_simulation_pose(exact, frame, &pose));
            for (int i = 0; i < WIDTH * HEIGHT; i += 37) {
                const int row = i / WIDTH;
                const double x = (i % WIDTH - camera->cx) / camera->fx;
                const double y = (row - camera->cy) / camera->fy;
                const double z = straight.depth[i] / 5000.0;
                double point[3] = {x * z, y * z, z};
                vw_pose_apply(&pose, point, point);
                assert_below(vw_simulation_distance(exact, point), 2e-4);
                const double share = (x * x + y * y) / pow(400.0 / 525, 2);
                assert_near(curved.depth[i] / 5000.0 - z, 0.05 * share * z * z / 4, 3e-4);
            }
        }
        vw_simulation_destroy(&exact);
        vw_simulation_destroy(&bent);
    }
}

#define assert_refused(field, value, part)                                                         \
    do {                                                                                           \
        vw_simulation_options bad = vw_simulation_defaults();                                      \
        bad.field = (value);                                                                       \
        vw_simulation *refused;                                                                    \
        assert_fails(vw_simulation_create(&bad, &refused), VW_ERROR_ARGUMENT, part);               \
        assert_null(refused);                                                                      \
    } while (0)

static void bad_options_are_refused_by_name(void **state)
{
    (void)state;
    assert_refused(size, 0, "vw_simulation_defaults");
    assert_refused(width, 0, "width is 0");
    assert_refused(height, VW_MAX_IMAGE_SIDE + 1, "height is 16385");
    assert_refused(loop_frames, -1, "loop_frames is -1");
    assert_refused(scene, 3, "scene is 3");
    assert_refused(depth_bias, 0.3, "depth_bias is 0.3");
    assert_refused(frames, -1, "frames is -1");
    assert_refused(noise, -0.5, "noise is -0.5");
    assert_refused(noise, NAN, "noise is nan");
    assert_refused(threads, VW_MAX_THREADS + 1, "threads");
}

static void bad_arguments_are_refused(void **state)
{
    (void)state;
    vw_simulation *simulation = noiseless_loop(5);
    vw_pose pose;
    uint16_t depth[PIXELS];
    assert_fails(vw_simulation_pose(simulation, -1, &pose), VW_ERROR_ARGUMENT, "no frame -1");
    assert_fails(vw_simulation_render(simulation, 5, depth, NULL), VW_ERROR_ARGUMENT, "0 to 4");
    assert_fails(vw_simulation_render(simulation, 0, NULL, NULL), VW_ERROR_ARGUMENT, "`depth`");
    assert_true(isnan(vw_simulation_distance(simulation, (double[]){0, INFINITY, 0})));
    assert_true(isnan(vw_simulation_distance(simulation, NULL)));
    vw_simulation_destroy(&simulation);
}

static void extreme_options_still_render(void **state)
{
    (void)state;
    const double noises[] = {1e-300, VW_MAX_SIMULATED_NOISE};
    for (int i = 0; i < COUNT(noises); i++) {
        vw_simulation_options options = small_options();
        options.width = 1;
        options.noise = noises[i];
        images out = {0};
        render_alone(options, 0, &out);
        int read = 0;
        for (int row = 0; row < HEIGHT; row++)
            read += out.depth[row] != 0;
        assert_below(HEIGHT / 2.0, read);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_defaults_are_a_kinect),
        cmocka_unit_test(noiseless_depth_lies_on_the_true_surface),
        cmocka_unit_test(culling_changes_no_pixel),
        cmocka_unit_test(bytes_depend_on_the_seed_and_the_frame_alone),
        cmocka_unit_test(the_loop_closes_smoothly_and_keeps_clear_of_the_furniture),
        cmocka_unit_test(a_shorter_loop_takes_longer_steps_on_the_same_path),
        cmocka_unit_test(every_view_holds_all_six_degrees_of_freedom),
        cmocka_unit_test(colour_belongs_to_the_surface_and_not_to_the_view),
        cmocka_unit_test(every_scene_is_seen_where_its_surface_is_or_bent_as_stated),
        cmocka_unit_test(bad_options_are_refused_by_name),
        cmocka_unit_test(bad_arguments_are_refused),
        cmocka_unit_test(extreme_options_still_render),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
