#include "fusion/scene.h"

#include <voxweld/simulate.h>

#include "fusion/normal_equations.h"

#define DEGREE (M_PI / 180)

static const scene NOTHING = {0, NULL};

static void assert_tracked(const vw_fusion *fusion, const vw_pose *truth, double metres,
                           double radians)
{
    const vw_fusion_state *now = vw_fusion_get_state(fusion);
    assert_int_equal(now->tracking, VW_TRACKING_OK);
    assert_below(pose_distance(&now->pose, truth), metres);
    assert_below(pose_angle(&now->pose, truth), radians);
}

static void the_solver_inverts_any_positive_system(void **state)
{
    (void)state;
    uint64_t seed = 1;
    for (int trial = 0; trial < 100; trial++) {
        double truth[UNKNOWNS];
        for (int i = 0; i < UNKNOWNS; i++)
            truth[i] = random_normal(&seed);
        double sums[SUMS] = {0};
        for (int equation = 0; equation < 20; equation++) {
            double row[UNKNOWNS];
            double error = 0;
            for (int i = 0; i < UNKNOWNS; i++) {
                row[i] = random_normal(&seed);
                error -= row[i] * truth[i];
            }
            double *entry = &sums[SUM_MATRIX];
            for (int i = 0; i < UNKNOWNS; i++) {
                sums[SUM_GRADIENT + i] += row[i] * error;
                for (int j = 0; j <= i; j++)
                    *entry++ += row[i] * row[j];
            }
        }
        double step[UNKNOWNS];
        solve_step(sums, 0, step);
        for (int i = 0; i < UNKNOWNS; i++)
            assert_near(step[i], truth[i], 1e-12);
    }
}

static void a_sudden_motion_is_found(void **state)
{
    uint64_t seed = 2;
    for (int trial = 0; trial < 10; trial++) {
        vw_fusion_options options = small_options();
        options.depth_camera.fy *= trial % 2 ? -1 : 1;
        options.first_pose = random_pose(&seed, 5 * DEGREE, 0.05);
        vw_fusion *fusion = make_fusion(*state, &options);
        assert_ok(push_scene(fusion, &options, &CORNER, &options.first_pose, false));
        assert_tracked(fusion, &options.first_pose, 1e-15, 1e-14);

        const vw_pose motion = random_pose(&seed, 15 * DEGREE, 0.08);
        const vw_pose moved = vw_pose_compose(&options.first_pose, &motion);
        assert_ok(push_scene(fusion, &options, &CORNER, &moved, false));
        assert_tracked(fusion, &moved, 0.002, 0.1 * DEGREE);
        assert_true(vw_fusion_get_state(fusion)->inlier_fraction > 0.9);
        vw_fusion_destroy(&fusion);
    }
}

static void tracking_goes_on_from_known_poses(void **state)
{
    const vw_fusion_options options = small_options();
    vw_fusion *fusion = make_fusion(*state, &options);
    for (int frame = 0; frame < 12; frame++) {
        /* Each pose that is given lies far from the last that was tracked. */
        const int leg = frame / 3;
        const double side = (leg % 2 ? 0.4 : -0.4) + 0.01 * frame;
        const vw_pose pose = look_at((double[]){side, 0, 0.2}, (double[]){0, 0.1, 1.5});
        assert_ok(push_scene(fusion, &options, &CORNER, &pose, frame % 3 == 0));
        assert_tracked(fusion, &pose, 0.002, 0.1 * DEGREE);
    }
    vw_fusion_destroy(&fusion);
}

static void lost_frames_are_counted_and_leave_no_trace(void **state)
{
    const vw_fusion_options options = small_options();
    const solid elsewhere[] = {{{0, 0, 0.9}, {0}, 0.45}};
    vw_fusion *disturbed = make_fusion(*state, &options);
    vw_fusion *clean = make_fusion(*state, &options);
    const vw_fusion_state *now = vw_fusion_get_state(disturbed);
    const vw_pose start = vw_pose_identity();
    const vw_pose next = look_at((double[]){0.02, 0, 0}, (double[]){0, 0, 1.5});

    assert_ok(push_scene(disturbed, &options, &NOTHING, &start, false));
    assert_int_equal(now->tracking, VW_TRACKING_NO_DEPTH);
    assert_ok(push_scene(disturbed, &options, &CORNER, &start, false));
    assert_ok(push_scene(disturbed, &options, &NOTHING, &start, false));
    assert_int_equal(now->tracking, VW_TRACKING_NO_DEPTH);
    assert_ok(push_scene(disturbed, &options, &(scene){1, elsewhere}, &start, false));
    assert_int_equal(now->tracking, VW_TRACKING_NOT_CONVERGED);
    assert_ok(push_scene(disturbed, &options, &WALL, &start, false));
    assert_int_equal(now->tracking, VW_TRACKING_NOT_CONVERGED);
    assert_true(pose_distance(&now->pose, &start) == 0);
    assert_ok(push_scene(disturbed, &options, &CORNER, &next, false));
    assert_tracked(disturbed, &next, 0.002, 0.1 * DEGREE);
    assert_int_equal(now->frames, 6);
    assert_int_equal(now->frames_lost, 4);

    assert_ok(push_scene(clean, &options, &CORNER, &start, false));
    assert_ok(push_scene(clean, &options, &CORNER, &next, false));
    vw_mesh *meshes[] = {make_mesh(disturbed, 0), make_mesh(clean, 0)};
    assert_same_mesh(meshes[0], meshes[1]);
    vw_mesh_destroy(&meshes[0]);
    vw_mesh_destroy(&meshes[1]);
    vw_fusion_destroy(&disturbed);
    vw_fusion_destroy(&clean);
}

static void a_frame_beside_the_model_is_lost(void **state)
{
    const vw_fusion_options options = small_options();
    vw_fusion *fusion = make_fusion(*state, &options);
    const vw_pose pose = vw_pose_identity();
    const solid left = {{-0.4, 0, 1}, {0}, 0.12};
    const solid right = {{0.4, 0, 1}, {0}, 0.12};
    assert_ok(push_scene(fusion, &options, &(scene){1, &left}, &pose, false));
    assert_ok(push_scene(fusion, &options, &(scene){1, &right}, &pose, false));
    assert_int_equal(vw_fusion_get_state(fusion)->tracking, VW_TRACKING_NO_OVERLAP);
    vw_fusion_destroy(&fusion);
}

static const solid HAND = {{0, 0, 0.4}, {0}, 0.06};

static void a_scrap_of_a_first_frame_does_not_lose_the_rest(void **state)
{
    const vw_fusion_options options = small_options();
    for (int is_known = 0; is_known <= 1; is_known++) {
        vw_fusion *fusion = make_fusion(*state, &options);
        vw_pose pose = vw_pose_identity();
        for (int frame = 0; frame < 10; frame++)
            assert_ok(push_scene(fusion, &options, &(scene){1, &HAND}, &pose, is_known && !frame));
        for (int frame = 0; frame < 8; frame++) {
            pose.translation[0] = 0.01 * frame;
            assert_ok(push_scene(fusion, &options, &CORNER, &pose, false));
            assert_tracked(fusion, &pose, 0.002, 0.1 * DEGREE);
        }
        vw_mesh *mesh = make_mesh(fusion, 0);
        for (size_t i = 0; i < mesh->vertex_count; i++)
            assert_true(mesh->positions[3 * i + 2] > 0.5);
        vw_mesh_destroy(&mesh);
        vw_fusion_destroy(&fusion);
    }
}

static void a_long_scan_of_something_small_is_no_false_start(void **state)
{
    const vw_fusion_options options = small_options();
    vw_fusion *fusion = make_fusion(*state, &options);
    const vw_pose pose = vw_pose_identity();
    for (int frame = 0; frame < 40; frame++)
        assert_ok(push_scene(fusion, &options, &(scene){1, &HAND}, &pose, false));
    assert_ok(vw_fusion_rewind(fusion));
    assert_ok(vw_fusion_settle(fusion));
    assert_ok(push_scene(fusion, &options, &CORNER, &pose, false));
    assert_int_equal(vw_fusion_get_state(fusion)->frames_lost, 1);
    vw_fusion_destroy(&fusion);
}

/* Only the distance and the tilt can be measured; the rest must not wander. */
static void a_flat_wall_holds_what_it_does_not_constrain(void **state)
{
    vw_fusion_options options = small_options();
    options.depth_camera = (vw_camera){640, 480, 525, 525, 319.5, 239.5};
    const vw_camera *camera = &options.depth_camera;
    uint64_t seed = 3;
    for (int noisy = 0; noisy <= 1; noisy++) {
        vw_fusion *fusion = make_fusion(*state, &options);
        vw_pose pose = vw_pose_identity();
        for (int frame = 0; frame < 40; frame++) {
            pose.translation[2] = 0.1 * sin(0.15 * frame);
            float *depth = render_depth(&WALL, camera, &pose);
            for (int i = 0; i < camera->width * camera->height && noisy; i++)
                depth[i] += (float)(0.004 * random_normal(&seed));
            const vw_tensor image =
                vw_tensor_image(depth, VW_FLOAT32, camera->width, camera->height, 1);
            assert_ok(vw_fusion_push(fusion, &image, NULL, NULL));
            free(depth);
            assert_tracked(fusion, &pose, noisy ? 0.01 : 0.001, (noisy ? 0.5 : 0.05) * DEGREE);
            assert_near(vw_fusion_get_state(fusion)->pose.translation[2], pose.translation[2],
                        1e-3);
        }
        vw_fusion_destroy(&fusion);
    }
}

typedef struct room {
    vw_simulation *simulation;
    vw_fusion_options options;
    vw_tensor depth;
} room;

static room enter_room(int loop_frames)
{
    vw_simulation_options options = vw_simulation_defaults();
    options.width = 320;
    options.height = 240;
    options.loop_frames = loop_frames;
    room made = {.options = vw_fusion_defaults()};
    assert_ok(vw_simulation_create(&options, &made.simulation));
    const vw_simulation_info *info = vw_simulation_get_info(made.simulation);
    made.options.depth_camera = info->camera;
    made.options.depth_scale = info->depth_scale;
    made.options.voxel_size = 0.02;
    made.depth = vw_tensor_image(malloc(sizeof(uint16_t[240][320])), VW_UINT16, 320, 240, 1);
    return made;
}

/* Returns the true pose. */
static vw_pose push_room(vw_fusion *fusion, const room *place, int frame, bool known)
{
    vw_pose truth;
    assert_ok(vw_simulation_pose(place->simulation, frame, &truth));
    assert_ok(vw_simulation_render(place->simulation, frame, place->depth.data, NULL));
    assert_ok(vw_fusion_push(fusion, &place->depth, NULL, known ? &truth : NULL));
    return truth;
}

static void leave_room(room *place)
{
    vw_simulation_destroy(&place->simulation);
    free(place->depth.data);
}

static void a_turn_of_300_degrees_a_second_is_followed(void **state)
{
    const int frames = 36;
    room place = enter_room(frames);
    vw_fusion *fusion = make_fusion(*state, &place.options);
    for (int frame = 0; frame < frames; frame++) {
        const vw_pose truth = push_room(fusion, &place, frame, frame == 0);
        assert_tracked(fusion, &truth, 0.02, 0.5 * DEGREE);
    }
    vw_fusion_destroy(&fusion);
    leave_room(&place);
}

static void after_a_jump_the_pose_is_right_or_the_frame_is_lost(void **state)
{
    const int places = 12;
    room place = enter_room(places);
    int lost = 0;
    for (int from = 0; from < places; from++) {
        for (int jump = 1; jump < places; jump += 4) {
            vw_fusion *fusion = make_fusion(*state, &place.options);
            push_room(fusion, &place, from, true);
            const vw_pose truth = push_room(fusion, &place, (from + jump) % places, false);
            if (vw_fusion_get_state(fusion)->tracking == VW_TRACKING_OK)
                assert_tracked(fusion, &truth, 0.02, 0.5 * DEGREE);
            else
                lost++;
            vw_fusion_destroy(&fusion);
        }
    }
    assert_true(lost >= 2 * places); /* two jumps in three land on nothing seen before */
    leave_room(&place);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_solver_inverts_any_positive_system),
        cmocka_unit_test(a_sudden_motion_is_found),
        cmocka_unit_test(tracking_goes_on_from_known_poses),
        cmocka_unit_test(lost_frames_are_counted_and_leave_no_trace),
        cmocka_unit_test(a_frame_beside_the_model_is_lost),
        cmocka_unit_test(a_scrap_of_a_first_frame_does_not_lose_the_rest),
        cmocka_unit_test(a_long_scan_of_something_small_is_no_false_start),
        cmocka_unit_test(a_flat_wall_holds_what_it_does_not_constrain),
        cmocka_unit_test(a_turn_of_300_degrees_a_second_is_followed),
        cmocka_unit_test(after_a_jump_the_pose_is_right_or_the_frame_is_lost),
    };
    return run_on_devices(tests);
}
