/* Colour in the tracker: where it is needed, and where it must do no harm. */
#include "fusion/film.h"

static film wall, room;

static double ate_of(vw_context *context, const film *reel, vw_fusion_options options,
                     color_filter *filter)
{
    take run = start_take(context, reel, options, 0);
    run.filter = filter;
    push_frames(&run, 0, reel->frames);
    const double ate = take_ate(&run);
    end_take(&run);
    return ate;
}

static uint8_t to_level(double value)
{
    return (uint8_t)fmin(fmax(round(value), 0), UINT8_MAX);
}

/* Every third frame, by up to half again, which burns out the brightest parts. */
static void change_exposure(const film *reel, int frame, uint8_t *color)
{
    const double gains[] = {1, 0.5, 1.4, 0.8, 1.2};
    for (size_t i = 0; i < 3 * reel->pixels; i++)
        color[i] = to_level(gains[frame / 3 % 5] * color[i] - 10 * (frame / 3 % 2));
}

/* Two frames in five, over a twentieth of the width. */
static void smear(const film *reel, int frame, uint8_t *color)
{
    const int width = reel->camera.width;
    const int reach = width / 40;
    const uint8_t *sharp = film_color(reel, frame).data;
    for (int i = 0; i < 3 * (int)reel->pixels && frame % 5 >= 3; i++) {
        const int x = i / 3 % width;
        double sum = 0;
        for (int step = -reach; step <= reach; step++)
            sum += sharp[i + 3 * (x + step >= 0 && x + step < width ? step : 0)];
        color[i] = to_level(sum / (2 * reach + 1));
    }
}

static void show_another_frame(const film *reel, int frame, uint8_t *color)
{
    if (frame >= 5)
        memcpy(color, film_color(reel, frame * 17 % reel->frames).data, 3 * reel->pixels);
}

static void switch_off_lights(const film *reel, int frame, uint8_t *color)
{
    for (size_t i = 0; i < 3 * reel->pixels && frame % 20 >= 10; i++)
        color[i] %= 3;
}

/* As an unregistered Kinect's: a wider view, a little to one side. */
static vw_camera wider_camera(const film *reel)
{
    vw_camera camera = reel->camera;
    camera.fx *= 0.88;
    camera.fy *= 0.88;
    camera.cx += camera.width / 30.0;
    return camera;
}

static void widen_view(const film *reel, int frame, uint8_t *color)
{
    const vw_camera *from = &reel->camera;
    const vw_camera to = wider_camera(reel);
    const uint8_t *original = film_color(reel, frame).data;
    for (size_t i = 0; i < reel->pixels; i++) {
        const size_t row = i / to.width;
        const double x = ((double)(i % to.width) - to.cx) / to.fx * from->fx + from->cx;
        const double y = ((double)row - to.cy) / to.fy * from->fy + from->cy;
        if (x > 0 && y > 0 && x < from->width - 1 && y < from->height - 1)
            memcpy(color + 3 * i, original + 3 * (lround(y) * from->width + lround(x)), 3);
        else
            memset(color + 3 * i, 0, 3);
    }
}

static void a_papered_wall_is_followed_where_the_plain_tracker_slides(void **state)
{
    vw_fusion_options options = film_options(&wall);
    assert_below(ate_of(*state, &wall, options, NULL), 0.003);
    options.fast = true;
    assert_true(ate_of(*state, &wall, options, NULL) > 0.1);
}

static void it_is_followed_through_changes_of_exposure_and_blur(void **state)
{
    assert_below(ate_of(*state, &wall, film_options(&wall), change_exposure), 0.005);
    assert_below(ate_of(*state, &wall, film_options(&wall), smear), 0.01);
}

static void it_is_followed_through_a_colour_camera_of_its_own(void **state)
{
    vw_fusion_options options = film_options(&wall);
    options.color_camera = wider_camera(&wall);
    assert_below(ate_of(*state, &wall, options, widen_view), 0.005);
}

static void frames_may_come_without_colour(void **state)
{
    take run = start_take(*state, &room, film_options(&room), 0);
    for (int frame = 0; frame < room.frames; frame++) {
        run.has_color = frame % 7 > 2;
        assert_true(push_frame(&run, frame));
        assert_true(run.has_color || run.state->color_correlation == 0);
        assert_true(frame % 7 != 5 || run.state->color_correlation > 0.9);
    }
    assert_below(take_ate(&run), 0.005);
    end_take(&run);
}

static void useless_colour_leaves_the_depth_to_track(void **state)
{
    assert_below(ate_of(*state, &room, film_options(&room), switch_off_lights), 0.005);
    assert_below(ate_of(*state, &room, film_options(&room), show_another_frame), 0.01);
}

static void colour_that_is_not_registered_changes_nothing(void **state)
{
    vw_fusion_options options = film_options(&room);
    take registered = start_take(*state, &room, options, 0);
    take shifted = start_take(*state, &room, options, 0);
    shifted.filter = widen_view;
    options.color_camera.width = 0;
    take without = start_take(*state, &room, options, 0);
    for (int frame = 0; frame < room.frames; frame++) {
        assert_true(push_frame(&registered, frame) && registered.state->color_is_registered);
        assert_true(push_frame(&shifted, frame) && !shifted.state->color_is_registered);
        assert_true(push_frame(&without, frame));
        assert_memory_equal(&shifted.state->pose, &without.state->pose, sizeof(vw_pose));
    }
    end_take(&registered);
    end_take(&shifted);
    end_take(&without);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_papered_wall_is_followed_where_the_plain_tracker_slides),
        cmocka_unit_test(it_is_followed_through_changes_of_exposure_and_blur),
        cmocka_unit_test(it_is_followed_through_a_colour_camera_of_its_own),
        cmocka_unit_test(frames_may_come_without_colour),
        cmocka_unit_test(useless_colour_leaves_the_depth_to_track),
        cmocka_unit_test(colour_that_is_not_registered_changes_nothing),
    };
    wall = open_film(VW_SCENE_WALL, 160, 300, 45, 0);
    room = open_film(VW_SCENE_ROOM, 160, 200, 40, 0);
    const int status = run_on_devices(tests);
    close_film(&wall);
    close_film(&room);
    return status;
}
