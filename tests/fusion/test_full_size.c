/* The tracker's promises at 640x480 with the default settings, on the GPU if there is one. */
#include "fusion/film.h"

static void a_flat_wall_is_tracked_to_under_a_centimetre(void **state)
{
    film wall = open_film(VW_SCENE_WALL, 640, 200, 200, 0);
    take run = start_take(*state, &wall, film_options(&wall), 0);
    push_frames(&run, 0, wall.frames);
    print_message("ATE %.2f cm\n", 100 * take_ate(&run));
    assert_below(take_ate(&run), 0.01);
    end_take(&run);
    close_film(&wall);
}

static void tracking_resumes_within_ten_frames_of_a_jump(void **state)
{
    film room = open_film(VW_SCENE_ROOM, 640, 200, 150, 0);
    take run = start_take(*state, &room, film_options(&room), 0);
    for (int frame = 0; frame < room.frames; frame += 2)
        assert_true(push_frame(&run, frame));
    int slowest = 0;
    for (int jump = 0; jump < 6; jump++) {
        for (int i = 0; i < 30; i++)
            assert_false(push_frame(&run, BLANK));
        const int first = 1 + jump * 52 % 130; /* odd, so no frame that was seen */
        int lost = 0;
        while (!push_frame(&run, first + lost))
            assert_below(++lost, 10);
        assert_below(take_error(&run, first + lost), 0.01);
        slowest = lost > slowest ? lost : slowest;
    }
    print_message("at most %d frames were lost after a jump\n", slowest);
    end_take(&run);
    close_film(&room);
}

static void closing_a_loop_of_20_metres_cuts_the_error_threefold(void **state)
{
    const int loop = 350;
    film hall = open_film(VW_SCENE_HALL, 640, loop, loop + 40, 0.01);
    vw_fusion_options options = film_options(&hall);
    double errors[2];
    for (int closes = 0; closes <= 1; closes++) {
        options.close_loops = closes;
        take run = start_take(*state, &hall, options, 0);
        push_frames(&run, 0, hall.frames);
        errors[closes] = take_ate(&run);
        for (int i = 0; i < run.state->loops; i++)
            assert_near(vw_fusion_loop(run.fusion, i)->frame -
                            vw_fusion_loop(run.fusion, i)->earlier_frame,
                        loop, 30);
        end_take(&run);
    }
    double length = 0;
    for (int frame = 0; frame < loop; frame++) {
        const vw_pose ends[] = {true_pose(&hall, frame), true_pose(&hall, frame + 1)};
        length += pose_distance(ends, ends + 1);
    }
    print_message("%.1f m: ATE %.1f cm, from %.1f\n", length, 100 * errors[1], 100 * errors[0]);
    assert_true(length > 20);
    assert_below(errors[1], errors[0] / 3);
    close_film(&hall);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_flat_wall_is_tracked_to_under_a_centimetre),
        cmocka_unit_test(tracking_resumes_within_ten_frames_of_a_jump),
        cmocka_unit_test(closing_a_loop_of_20_metres_cuts_the_error_threefold),
    };
    return run_on_best_device(tests);
}
