/* Saved volumes and checkpoints, round a hallway whose loop closes near the end. */
#include "fusion/film.h"

enum {
    LOOP = 280,
    FRAMES = 310,
};

static film hall;

static void resume_in_place(take *run, vw_context *context, const char *path)
{
    vw_fusion_destroy(&run->fusion);
    assert_ok(vw_fusion_resume(context, path, NULL, &run->fusion));
    run->context = context;
    run->state = vw_fusion_get_state(run->fusion);
}

static void continue_in_place(take *run, const char *path, const vw_fusion_options *options)
{
    vw_fusion_destroy(&run->fusion);
    assert_ok(vw_fusion_continue(run->context, path, options, &run->fusion));
    run->state = vw_fusion_get_state(run->fusion);
}

static void assert_same_file(const char *a, const char *b)
{
    size_t sizes[2];
    char *bytes[] = {read_file(a, &sizes[0]), read_file(b, &sizes[1])};
    assert_true(sizes[0] == sizes[1] && memcmp(bytes[0], bytes[1], sizes[0]) == 0);
    free(bytes[0]);
    free(bytes[1]);
}

static vw_mesh *load_mesh(vw_context *context, const char *path)
{
    vw_volume *volume;
    vw_mesh *mesh;
    assert_ok(vw_volume_read(context, path, &volume));
    assert_ok(vw_volume_mesh(volume, 0, &mesh));
    vw_volume_destroy(&volume);
    return mesh;
}

/* Every so often the colour has nothing to do with the frame before, so that the guide is replaced.
 */
static void flicker(const film *reel, int frame, uint8_t *color)
{
    for (size_t i = 0; i < 3 * reel->pixels && frame % 40 == 20; i++)
        color[i] = (uint8_t)(255 - color[i]);
}

static void a_run_that_is_broken_again_and_again_gives_the_same_bytes(void **state)
{
    const test_path files[] = {scratch_path("unbroken"), scratch_path("broken")};
    vw_fusion_options options = film_options(&hall);
    options.keyframe_memory = 36 * 5 * hall.pixels; /* so that some are thinned out */
    for (int breaks = 0; breaks <= 1; breaks++) {
        take run = start_take(*state, &hall, options, 0);
        run.filter = flicker;
        for (int frame = 0; frame < FRAMES; frame++) {
            push_frame(&run, frame >= 101 && frame < 104 ? BLANK : frame);
            if (breaks && (frame % 40 == 20 || frame == 102 || (frame > 265 && frame % 6 == 0))) {
                assert_ok(vw_fusion_checkpoint(run.fusion, files[1].text, "so far"));
                resume_in_place(&run, *state, files[1].text);
                assert_string_equal(vw_fusion_notes(run.fusion), "so far");
            }
        }
        assert_true(run.state->corrections > 0 && run.state->frames_lost >= 3);
        assert_ok(vw_fusion_settle(run.fusion));
        assert_ok(vw_fusion_checkpoint(run.fusion, files[breaks].text, NULL));
        end_take(&run);
    }
    assert_same_file(files[0].text, files[1].text);
}

static void a_file_opens_on_the_cpu_whatever_wrote_it(void **state)
{
    const test_path paths[] = {scratch_path("there"), scratch_path("back")};
    vw_context *cpu = open_device("cpu", 1);
    take run = start_take(*state, &hall, film_options(&hall), 0);
    push_frames(&run, 0, 30);
    assert_ok(vw_fusion_checkpoint(run.fusion, paths[0].text, NULL));
    vw_mesh *meshes[] = {make_mesh(run.fusion, 0), load_mesh(*state, paths[0].text)};
    assert_same_mesh(meshes[0], meshes[1]);

    resume_in_place(&run, cpu, paths[0].text);
    assert_ok(vw_fusion_checkpoint(run.fusion, paths[1].text, NULL));
    assert_same_file(paths[0].text, paths[1].text);
    push_frames(&run, 30, 40);
    assert_ok(vw_fusion_checkpoint(run.fusion, paths[1].text, NULL));
    resume_in_place(&run, *state, paths[1].text);
    push_frames(&run, 40, 50);
    assert_below(take_ate(&run), 0.03);

    vw_mesh_destroy(&meshes[0]);
    vw_mesh_destroy(&meshes[1]);
    end_take(&run);
    vw_context_close(&cpu);
}

/* With known poses and no keyframes. */
static void save_frames(vw_context *context, int end, const char *path)
{
    vw_fusion_options options = film_options(&hall);
    options.fast = true;
    vw_fusion *fusion = make_fusion(context, &options);
    for (int frame = 0; frame < end; frame++) {
        const vw_tensor images[] = {film_depth(&hall, frame), film_color(&hall, frame)};
        const vw_pose pose = true_pose(&hall, frame);
        assert_ok(vw_fusion_push(fusion, images, images + 1, &pose));
    }
    assert_ok(vw_volume_write(path, vw_fusion_volume(fusion)));
    vw_fusion_destroy(&fusion);
}

static void another_sensor_finds_its_place_in_a_saved_volume(void **state)
{
    const test_path path = scratch_path("first");
    save_frames(*state, 90, path.text);
    film other = open_film(VW_SCENE_HALL, 200, LOOP, FRAMES, 0);
    for (int with_color = 0; with_color <= 1; with_color++) {
        vw_fusion_options options = film_options(&other);
        options.color_camera.width *= with_color;
        take run = start_take(*state, &other, options, 0);
        run.has_color = with_color;
        continue_in_place(&run, path.text, &options);
        assert_near(vw_fusion_get_options(run.fusion)->voxel_size, 0.04, 0);
        const double earlier_area = take_area(&run);
        assert_false(push_frame(&run, 170)); /* which was never seen */
        assert_near(take_area(&run), earlier_area, 0);
        int frame = 60;
        while (!push_frame(&run, frame))
            assert_below(++frame, 70);
        assert_below(take_error(&run, frame), 0.03);
        push_frames(&run, frame + 1, 110);
        assert_true(take_area(&run) > 1.1 * earlier_area);
        vw_mesh *mesh = make_mesh(run.fusion, 0);
        assert_non_null(mesh->colors);
        vw_mesh_destroy(&mesh);
        end_take(&run);
    }
    close_film(&other);
}

static double vertices_near(const vw_mesh *mesh, const vw_pose *pose)
{
    double vertices = 0;
    for (size_t i = 0; i < mesh->vertex_count; i++)
        vertices += hypot(mesh->positions[3 * i] - pose->translation[0],
                          mesh->positions[3 * i + 1] - pose->translation[1]) < 1.5;
    return vertices;
}

static void a_loop_back_to_a_saved_volume_leaves_that_as_it_was(void **state)
{
    const test_path paths[] = {scratch_path("start"), scratch_path("halfway")};
    save_frames(*state, 100, paths[0].text);
    const vw_fusion_options options = film_options(&hall);
    take run = start_take(*state, &hall, options, 0);
    continue_in_place(&run, paths[0].text, &options);
    push_frames(&run, 95, 200);
    assert_ok(vw_fusion_checkpoint(run.fusion, paths[1].text, NULL));
    resume_in_place(&run, *state, paths[1].text);
    push_frames(&run, 200, FRAMES);
    assert_ok(vw_fusion_settle(run.fusion));
    assert_true(run.state->corrections > 0);
    assert_int_equal(vw_fusion_loop(run.fusion, 0)->earlier_frame, -1);
    assert_below(take_error(&run, FRAMES - 1), 0.05);

    const vw_pose only_seen_before = true_pose(&hall, 62);
    vw_mesh *meshes[] = {load_mesh(*state, paths[0].text), make_mesh(run.fusion, 0), NULL};
    assert_near(vertices_near(meshes[1], &only_seen_before) /
                    vertices_near(meshes[0], &only_seen_before),
                1, 0.02);
    assert_ok(vw_fusion_rewind(run.fusion));
    assert_fails(vw_volume_write(paths[1].text, vw_fusion_volume(run.fusion)), VW_ERROR_ARGUMENT,
                 "second pass");
    meshes[2] = make_mesh(run.fusion, 0);
    assert_same_mesh(meshes[0], meshes[2]);
    for (int i = 0; i < 3; i++)
        vw_mesh_destroy(&meshes[i]);
    end_take(&run);
}

static void damage_and_misuse_are_named(void **state)
{
    const test_path path = scratch_path("small");
    const test_path copy = scratch_path("copy");
    vw_fusion_options options = film_options(&hall);
    take run = start_take(*state, &hall, options, 0);
    push_frames(&run, 0, 2);
    vw_fusion *fusion;
    vw_volume *volume;
    assert_ok(vw_volume_write(path.text, vw_fusion_volume(run.fusion)));
    assert_fails(vw_fusion_resume(*state, path.text, NULL, &fusion), VW_ERROR_FORMAT,
                 "no checkpoint");
    assert_ok(vw_fusion_checkpoint(run.fusion, path.text, NULL));
    assert_fails(vw_fusion_resume(*state, path.text, &options, &fusion), VW_ERROR_ARGUMENT,
                 "first_pose");
    options.first_pose = true_pose(&hall, 0);
    options.memory_limit = 100000;
    assert_fails(vw_fusion_resume(*state, path.text, &options, &fusion), VW_ERROR_MEMORY, "limit");
    assert_null(fusion);
    end_take(&run);

    size_t size;
    char *bytes = read_file(path.text, &size);
    uint64_t seed = 1;
    for (int round = 0; round < 60; round++) {
        const size_t at =
            round < 20 ? (size_t)round : (size_t)random_uniform(&seed, 0, (double)size);
        write_file(copy.text, bytes, at);
        assert_fails(vw_volume_read(*state, copy.text, &volume), VW_ERROR_FORMAT, copy.text);
        bytes[at] ^= 4;
        write_file(copy.text, bytes, size);
        bytes[at] ^= 4;
        assert_fails(vw_volume_read(*state, copy.text, &volume), VW_ERROR_FORMAT,
                     at < 8    ? "not a saved volume"
                     : at < 12 ? "upgrade"
                               : "checksum");
    }
    free(bytes);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_run_that_is_broken_again_and_again_gives_the_same_bytes),
        cmocka_unit_test(a_file_opens_on_the_cpu_whatever_wrote_it),
        cmocka_unit_test(another_sensor_finds_its_place_in_a_saved_volume),
        cmocka_unit_test(a_loop_back_to_a_saved_volume_leaves_that_as_it_was),
        cmocka_unit_test(damage_and_misuse_are_named),
    };
    hall = open_film(VW_SCENE_HALL, 160, LOOP, FRAMES, 0.01);
    const int status = run_on_best_device(tests);
    close_film(&hall);
    return status;
}
