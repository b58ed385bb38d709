/* Covered lenses, jumps and quick turns. */
#include "fusion/film.h"

enum {
    ROOM_FRAMES = 90,
    HALL_FRAMES = 280,
    NORTH_EAST = 100, /* the hall's frames that face its two corners that are alike */
    SOUTH_WEST = NORTH_EAST + HALL_FRAMES / 2,
};

static film room, wall, hall;

static take start(vw_context *context, const film *reel, bool with_color, int first)
{
    vw_fusion_options options = film_options(reel);
    options.color_camera.width *= with_color;
    return start_take(context, reel, options, first);
}

static void cover_lens(const take *run, int frames)
{
    for (int i = 0; i < frames; i++) {
        push_frame(run, BLANK);
        assert_int_equal(run->state->tracking, VW_TRACKING_NO_DEPTH);
    }
}

static void tracking_resumes_at_any_place_seen_earlier(void **state)
{
    for (int with_color = 0; with_color <= 1; with_color++) {
        take run = start(*state, &room, with_color, 0);
        push_frames(&run, 0, 70);
        uint64_t seed = 1;
        for (int jump = 1; jump <= 8; jump++) {
            const int frame = (int)random_uniform(&seed, 0, 12) + jump % 2 * 35;
            cover_lens(&run, jump % 4 < 2 ? 30 : 0);
            push_frames(&run, frame, frame + 3);
            assert_below(take_error(&run, frame + 2), 0.02);
            assert_int_equal(run.state->relocalisations, jump);
        }
        end_take(&run);
    }
}

static void nothing_is_fused_until_a_known_place_is_in_view(void **state)
{
    for (int with_color = 0; with_color <= 1; with_color++) {
        take run = start(*state, &room, with_color, 0);
        push_frames(&run, 0, 20);
        vw_mesh *before = make_mesh(run.fusion, 0);
        cover_lens(&run, 30);
        int frame = 45;
        for (; frame < 65; frame += 2) {
            push_frame(&run, frame);
            assert_int_equal(run.state->tracking, VW_TRACKING_UNKNOWN_PLACE);
        }
        vw_mesh *after = make_mesh(run.fusion, 0);
        assert_same_mesh(before, after);
        for (frame = 76; frame < ROOM_FRAMES; frame++)
            if (push_frame(&run, frame))
                assert_below(take_error(&run, frame), 0.02);
        assert_int_equal(run.state->tracking, VW_TRACKING_OK);
        vw_mesh_destroy(&before);
        vw_mesh_destroy(&after);
        end_take(&run);
    }
}

static void on_a_wall_only_colour_finds_the_place(void **state)
{
    for (int with_color = 0; with_color <= 1; with_color++) {
        take run = start(*state, &wall, with_color, 0);
        push_frames(&run, 0, wall.frames);
        cover_lens(&run, 30);
        for (int frame = 10; frame < 20; frame++)
            if (push_frame(&run, frame))
                assert_below(take_error(&run, frame), 0.02);
        assert_int_equal(run.state->tracking,
                         with_color ? VW_TRACKING_OK : VW_TRACKING_UNKNOWN_PLACE);
        end_take(&run);
    }
}

static void between_two_places_of_the_same_shape_it_waits(void **state)
{
    take run = start(*state, &hall, false, NORTH_EAST - 10);
    push_frames(&run, NORTH_EAST - 10, HALL_FRAMES - 15);
    cover_lens(&run, 30);
    assert_false(push_frame(&run, NORTH_EAST));
    assert_false(push_frame(&run, SOUTH_WEST));
    assert_true(push_frame(&run, NORTH_EAST + 30));
    assert_below(take_error(&run, NORTH_EAST + 30), 0.05);
    end_take(&run);
}

static void a_turn_of_24_degrees_a_frame_is_followed(void **state)
{
    for (int with_color = 0; with_color <= 1; with_color++) {
        take run = start(*state, &room, with_color, 0);
        const int frames[] = {0, 6, 7, 13, 14, 8, 14, 20, 21, 15};
        for (size_t i = 0; i < sizeof frames / sizeof *frames; i++) {
            assert_true(push_frame(&run, frames[i]));
            assert_below(take_error(&run, frames[i]), 0.02);
        }
        end_take(&run);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(tracking_resumes_at_any_place_seen_earlier),
        cmocka_unit_test(nothing_is_fused_until_a_known_place_is_in_view),
        cmocka_unit_test(on_a_wall_only_colour_finds_the_place),
        cmocka_unit_test(between_two_places_of_the_same_shape_it_waits),
        cmocka_unit_test(a_turn_of_24_degrees_a_frame_is_followed),
    };
    room = open_film(VW_SCENE_ROOM, 160, ROOM_FRAMES, ROOM_FRAMES, 0);
    wall = open_film(VW_SCENE_WALL, 160, 300, 60, 0);
    hall = open_film(VW_SCENE_HALL, 160, HALL_FRAMES, HALL_FRAMES, 0);
    const int status = run_on_devices(tests);
    close_film(&room);
    close_film(&wall);
    close_film(&hall);
    return status;
}
