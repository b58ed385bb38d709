/* Ten rooms side by side, near the origin and 10 km from it. bench/scale.c times the same. */
#include "fusion/film.h"

enum {
    ROOMS = 10,
    FRAMES = 30,
};

static const double ROOM_SPACING = 6.4; /* metres: a whole number of blocks, as is 10 km */

static void memory_follows_the_surface_and_distance_costs_no_accuracy(void **state)
{
    film room = open_film(VW_SCENE_ROOM, 160, FRAMES, FRAMES, 0);
    double errors[2];
    for (int is_far = 0; is_far <= 1; is_far++) {
        const double offset = 10000.0 * is_far;
        const vw_fusion_options options = film_options(&room);
        vw_fusion *fusion = make_fusion(*state, &options);
        const vw_volume_info *volume = vw_volume_get_info(vw_fusion_volume(fusion));
        double blocks_of_one = 0;
        for (int copy = 0; copy < ROOMS; copy++) {
            for (int frame = 0; frame < FRAMES; frame++) {
                const vw_tensor depth = film_depth(&room, frame);
                vw_pose pose = true_pose(&room, frame);
                pose.translation[0] += offset + copy * ROOM_SPACING;
                pose.translation[1] += offset;
                assert_ok(vw_fusion_push(fusion, &depth, NULL, &pose));
            }
            blocks_of_one = copy ? blocks_of_one : (double)volume->blocks;
            assert_near((double)volume->blocks / blocks_of_one, copy + 1, 0.02);
        }
        vw_mesh *mesh = make_mesh(fusion, 0);
        double sum = 0, count = 0;
        for (size_t i = 0; i < mesh->vertex_count; i += 7, count++) {
            const float *at = mesh->positions + 3 * i;
            const double point[] = {remainder(at[0] - offset, ROOM_SPACING), at[1] - offset, at[2]};
            sum += vw_simulation_distance(room.simulation, point);
        }
        errors[is_far] = sum / count;
        vw_mesh_destroy(&mesh);
        vw_fusion_destroy(&fusion);
    }
    assert_below(errors[0], 0.01);
    assert_near(errors[1], errors[0], 0.00025); /* the mean rounding of a float at 10 km */
    close_film(&room);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(memory_follows_the_surface_and_distance_costs_no_accuracy),
    };
    return run_on_best_device(tests);
}
