#include "support/test.h"
#include "view/outline.h"

static vw_vector random_vector(uint64_t *seed, double size)
{
    return (vw_vector){size * random_normal(seed), size * random_normal(seed),
                       size * random_normal(seed)};
}

/* From -1 to 1 across the area, and then the depth. */
static vw_vector seen_at(const vw_rig *rig, vw_area area, vw_vector point)
{
    const vw_sight sight = vw_rig_sight(rig, area);
    const vw_pose to_eye = vw_pose_inverse(&sight.pose);
    const vw_vector eye = pose_move(&to_eye, point);
    return (vw_vector){2 * sight.focal * eye.x / eye.z / area.width,
                       2 * sight.focal * eye.y / eye.z / area.height, eye.z};
}

static void a_fit_shows_all_points_and_is_not_far_off(void **state)
{
    (void)state;
    uint64_t seed = 1;
    for (int round = 0; round < 200; round++) {
        const double size = pow(10, random_uniform(&seed, -4, 4));
        const vw_vector centre = random_vector(&seed, 1000 * size);
        const vw_area area = {0, 0, (int)random_uniform(&seed, 200, 1500), 600};
        vw_outline outline = {0};
        for (int i = 0; i < 40; i++)
            assert_ok(vw_outline_add(&outline, vector_step(centre, random_vector(&seed, size), 1)));
        vw_rig rig;
        assert_ok(
            vw_outline_aim(&outline, round % 2 ? random_vector(&seed, 1) : (vw_vector){0}, &rig));
        assert_ok(vw_outline_fit(&outline, (double)area.width / area.height, &rig));
        double furthest = 0;
        for (size_t i = 0; i < outline.count; i++) {
            const vw_vector seen = seen_at(&rig, area, outline.points[i]);
            assert_true(seen.z > 0);
            furthest = fmax(furthest, fmax(fabs(seen.x), fabs(seen.y)));
        }
        assert_below(furthest, 0.93);
        assert_true(furthest > 0.6);
        vw_outline_release(&outline);
    }
}

static void the_scene_follows_the_pointer(void **state)
{
    (void)state;
    uint64_t seed = 2;
    const vw_area area = {0, 0, 800, 400};
    for (int round = 0; round < 100; round++) {
        vw_rig rig = {.target = random_vector(&seed, 5), .distance = 3};
        vw_rig_aim(&rig, random_vector(&seed, 1), random_vector(&seed, 1));
        rig.pitch = random_uniform(&seed, -1, 1);
        const vw_vector target = rig.target;
        const vw_vector front = vector_step(target, vw_rig_forward(&rig), -1);

        vw_rig moved = rig;
        vw_rig_follow(&moved, &(vw_user_input){.pan = {0.2, -0.1}});
        assert_near(seen_at(&moved, area, target).x, 0.2, 1e-9);
        assert_near(seen_at(&moved, area, target).y, -0.2, 1e-9);

        moved = rig;
        vw_rig_follow(&moved, &(vw_user_input){.orbit = {0.03, 0.03}, .zoom = 1});
        assert_near(hypot(seen_at(&moved, area, target).x, seen_at(&moved, area, target).y), 0,
                    1e-9);
        assert_true(seen_at(&moved, area, front).x > 0 && seen_at(&moved, area, front).y > 0);
        assert_below(moved.distance, rig.distance);
        assert_near(seen_at(&moved, area, vector_step(target, rig.up, 0.1)).x, 0, 1e-9);
    }
}

static vw_vector guess_for_box(vw_vector low, vw_vector high)
{
    uint64_t seed = 3;
    vw_outline outline = {0};
    for (int i = 0; i < 500; i++)
        assert_ok(vw_outline_add(&outline, (vw_vector){random_uniform(&seed, low.x, high.x),
                                                       random_uniform(&seed, low.y, high.y),
                                                       random_uniform(&seed, low.z, high.z)}));
    vw_rig rig;
    assert_ok(vw_outline_aim(&outline, (vw_vector){0}, &rig));
    vw_outline_release(&outline);
    return rig.up;
}

static void the_vertical_is_guessed_for_usual_scenes(void **state)
{
    (void)state;
    assert_true(guess_for_box((vw_vector){-40, -40, -2}, (vw_vector){40, 40, 2}).z ==
                1);                                                                   /* LiDAR */
    assert_true(guess_for_box((vw_vector){0, 0, 0}, (vw_vector){6, 5, 2.5}).z == 1);  /* a plan */
    assert_true(guess_for_box((vw_vector){-1, -1, 1}, (vw_vector){1, 1, 3}).y == -1); /* a frame */
    assert_true(guess_for_box((vw_vector){-3, -1, -2}, (vw_vector){3, 1.5, 3}).y ==
                -1); /* a scan */
    assert_true(guess_for_box((vw_vector){-0.5, 0, -0.2}, (vw_vector){0.5, 1.8, 0.2}).y ==
                1); /* a figure */
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_fit_shows_all_points_and_is_not_far_off),
        cmocka_unit_test(the_scene_follows_the_pointer),
        cmocka_unit_test(the_vertical_is_guessed_for_usual_scenes),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
