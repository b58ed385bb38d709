/* Once round the hallway with a sensor that drifts, past two corners that look alike. */
#include "fusion/film.h"

enum {
    LOOP = 280,
    FRAMES = 310,
};

static film hall;

static take go_round(vw_context *context, vw_fusion_options options)
{
    const take run = start_take(context, &hall, options, 0);
    push_frames(&run, 0, FRAMES);
    assert_ok(vw_fusion_settle(run.fusion));
    return run;
}

/* The corners that look alike are half a loop apart. */
static void assert_true_loops(const take *run)
{
    assert_true(run->state->loops > 0);
    for (int i = 0; i < run->state->loops; i++) {
        const vw_loop *loop = vw_fusion_loop(run->fusion, i);
        assert_near(loop->frame - loop->earlier_frame, LOOP, 25);
        assert_false(loop->is_outvoted);
    }
    assert_null(vw_fusion_loop(run->fusion, run->state->loops));
    assert_null(vw_fusion_loop(run->fusion, -1));
}

/* Of the pixels that an early frame shows, the share on which the volume has the same depth when
 * seen from that frame's pose and from the pose one loop later: the least of the two. */
static double seam_agreement(const take *run)
{
    double least = 1;
    for (int frame = 20; frame < FRAMES; frame += LOOP) {
        const vw_raycast *seen;
        const vw_pose *pose = &vw_fusion_trajectory(run->fusion)->poses[frame].pose;
        assert_ok(vw_volume_raycast(vw_fusion_volume(run->fusion), &hall.camera, pose, 3, &seen));
        float *cast = read_tensor(run->context, &seen->depth);
        const uint16_t *measured = film_depth(&hall, frame).data;
        double valid = 0, agreeing = 0;
        for (size_t i = 0; i < hall.pixels; i++) {
            const double depth = measured[i] / 5000.0;
            valid += depth > 0 && depth < 3;
            agreeing += depth > 0 && fabs(cast[i] - depth) < 0.04;
        }
        least = fmin(least, agreeing / valid);
        free(cast);
    }
    return least;
}

static void closing_the_loop_corrects_the_path_and_leaves_one_surface(void **state)
{
    for (int with_color = 0; with_color <= 1; with_color++) {
        vw_fusion_options options = film_options(&hall);
        options.color_camera.width *= with_color;
        take closed = go_round(*state, options);
        options.close_loops = false;
        take open = go_round(*state, options);
        print_message("ATE %.1f cm, from %.1f; seam %.2f, from %.2f\n", 100 * take_ate(&closed),
                      100 * take_ate(&open), seam_agreement(&closed), seam_agreement(&open));
        assert_true_loops(&closed);
        assert_int_equal(open.state->loops + open.state->corrections, 0);
        assert_below(take_ate(&closed), take_ate(&open) / 2.5);
        assert_true(seam_agreement(&closed) > 0.85);
        assert_below(seam_agreement(&open), 0.7);

        const vw_trajectory *path = vw_fusion_trajectory(closed.fusion);
        assert_memory_equal(&path->poses[FRAMES - 1].pose, &closed.state->pose, sizeof(vw_pose));
        end_take(&closed);
        end_take(&open);
    }
}

static void a_second_pass_gives_the_mesh_of_the_corrected_poses(void **state)
{
    const vw_fusion_options options = film_options(&hall);
    take run = go_round(*state, options);
    assert_true(run.state->corrections > 0);
    const vw_tensor depth = film_depth(&hall, 0);
    assert_fails(vw_fusion_replay(run.fusion, 0, &depth, NULL), VW_ERROR_ARGUMENT, "rewind");
    const double from_keyframes = take_area(&run);

    /* One that is given up leaves the keyframes' volume. */
    assert_ok(vw_fusion_rewind(run.fusion));
    assert_ok(vw_fusion_replay(run.fusion, 0, &depth, NULL));
    assert_fails(vw_fusion_replay(run.fusion, 0, &depth, NULL), VW_ERROR_ARGUMENT, "already");
    assert_fails(vw_fusion_replay(run.fusion, FRAMES, &depth, NULL), VW_ERROR_ARGUMENT,
                 "no frame 310");
    assert_fails(vw_fusion_push(run.fusion, &depth, NULL, NULL), VW_ERROR_ARGUMENT, "second pass");
    assert_ok(vw_fusion_settle(run.fusion));
    assert_near(take_area(&run) / from_keyframes, 1, 0.02);

    replay_take(&run);
    assert_ok(vw_fusion_settle(run.fusion));
    assert_near(take_area(&run) / from_keyframes, 1, 0.1);
    vw_fusion *known = make_fusion(*state, &options);
    for (int frame = 0; frame < FRAMES; frame++) {
        const vw_tensor images[] = {film_depth(&hall, frame), film_color(&hall, frame)};
        assert_ok(vw_fusion_push(known, images, images + 1,
                                 &vw_fusion_trajectory(run.fusion)->poses[frame].pose));
    }
    take reference = {.fusion = known};
    assert_near(take_area(&run) / take_area(&reference), 1, 1e-4);
    vw_fusion_destroy(&known);

    push_frames(&run, FRAMES - 1, FRAMES);
    end_take(&run);
}

static void keyframes_keep_within_their_memory_and_still_close_the_loop(void **state)
{
    const int most = 36;
    vw_fusion_options options = film_options(&hall);
    options.keyframe_memory = most * 5 * hall.pixels;
    take run = start_take(*state, &hall, options, 0);
    for (int frame = 0; frame < FRAMES; frame++) {
        assert_true(push_frame(&run, frame));
        assert_true(run.state->keyframe_bytes <= options.keyframe_memory);
    }
    assert_int_equal(run.state->keyframes, most);
    assert_true_loops(&run);
    assert_true(seam_agreement(&run) > 0.85);

    end_take(&run);
}

static void a_known_pose_pulls_the_tracked_path_to_itself(void **state)
{
    const int known = 200;
    take run = start_take(*state, &hall, film_options(&hall), 0);
    push_frames(&run, 0, known);
    assert_true(take_error(&run, known - 1) > 0.2);
    const vw_tensor images[] = {film_depth(&hall, known), film_color(&hall, known)};
    const vw_pose pose = true_pose(&hall, known);
    assert_ok(vw_fusion_push(run.fusion, images, images + 1, &pose));
    push_frames(&run, known + 1, known + 3);
    for (int frame = known - 2; frame < known + 3; frame++) {
        const vw_pose truth = true_pose(&hall, frame);
        assert_below(pose_distance(&vw_fusion_trajectory(run.fusion)->poses[frame].pose, &truth),
                     0.03);
    }
    end_take(&run);
}

static void a_stream_with_colour_in_some_frames_stays_coloured(void **state)
{
    take run = start_take(*state, &hall, film_options(&hall), 0);
    for (int frame = 0; frame < FRAMES; frame++) {
        run.has_color = frame % 2 == 0;
        assert_true(push_frame(&run, frame));
    }
    assert_true(run.state->corrections > 0);
    vw_mesh *mesh = make_mesh(run.fusion, 0);
    size_t grey = 0;
    for (size_t i = 0; i < mesh->vertex_count; i++)
        grey += memcmp(&mesh->colors[3 * i], "\x80\x80\x80", 3) == 0;
    assert_below(50 * grey, mesh->vertex_count);
    vw_mesh_destroy(&mesh);
    end_take(&run);
}

static void any_thread_count_gives_the_same_bits(void **state)
{
    vw_context *other = open_device(vw_context_name(*state), 3);
    vw_context *single = open_device(vw_context_name(*state), 1);
    take runs[] = {go_round(single, film_options(&hall)), go_round(other, film_options(&hall))};
    assert_true(runs[0].state->corrections > 0);
    assert_memory_equal(vw_fusion_trajectory(runs[0].fusion)->poses,
                        vw_fusion_trajectory(runs[1].fusion)->poses,
                        FRAMES * sizeof(vw_timed_pose));
    vw_mesh *meshes[] = {make_mesh(runs[0].fusion, 0), make_mesh(runs[1].fusion, 0)};
    assert_same_mesh(meshes[0], meshes[1]);
    for (int i = 0; i < 2; i++) {
        vw_mesh_destroy(&meshes[i]);
        end_take(&runs[i]);
    }
    vw_context_close(&other);
    vw_context_close(&single);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(closing_the_loop_corrects_the_path_and_leaves_one_surface),
        cmocka_unit_test(a_second_pass_gives_the_mesh_of_the_corrected_poses),
        cmocka_unit_test(keyframes_keep_within_their_memory_and_still_close_the_loop),
        cmocka_unit_test(a_known_pose_pulls_the_tracked_path_to_itself),
        cmocka_unit_test(a_stream_with_colour_in_some_frames_stays_coloured),
        cmocka_unit_test(any_thread_count_gives_the_same_bits),
    };
    hall = open_film(VW_SCENE_HALL, 160, LOOP, FRAMES, 0.01);
    const int status = run_on_best_device(tests);
    close_film(&hall);
    return status;
}
