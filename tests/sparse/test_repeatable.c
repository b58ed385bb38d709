/* The same bits, whatever the run, the threads or the stream; the same links on every device. */
#include "checks.h"

typedef struct scene {
    mapping voxels, same, down, expanded, items, corners;
} scene;

/* Large enough to be shared among threads and blocks. */
static scene new_scene(void)
{
    vw_window_options expanding = vw_window_cube(2, 1);
    expanding.expand = true;
    scene s;
    s.voxels = quantisation(new_manager(2), random_points(2, 9000, ONES));
    s.same = window_over(s.voxels.output, vw_window_cube(3, 1));
    s.down = window_over(s.voxels.output, vw_window_cube(3, 2));
    s.expanded = window_over(s.down.output, expanding);
    s.items = global(s.voxels.output, NULL);
    s.corners = interpolation(s.down.output, random_points(2, 3000, ONES));
    return s;
}

static uint64_t digest_of_links(void)
{
    begin_round("links on %s", vw_context_name(current_context()));
    reseed(2);
    take_digest();
    const scene s = new_scene();
    const mapping all[] = {s.voxels, s.same, s.down, s.expanded, s.items, s.corners};
    for (int i = 0; i < COUNT(all); i++)
        check_links(all[i]);
    end_round();
    return take_digest();
}

static uint64_t digest_of_values(precision p)
{
    begin_round("values with %s", vw_context_description(current_context()));
    reseed(3);
    take_digest();
    const scene s = new_scene();
    const form f = form_of(p, PACKED);
    check_conv(s.same, f, 16, 16, EVERYTHING);
    check_layer(s.down, f, 4);
    check_pools(s.voxels, f, 4);
    check_pools(s.corners, f, 4);
    check_global(s.items, f, 4);
    end_round();
    return take_digest();
}

static void a_second_run_gives_the_same_bits(void **state)
{
    (void)state;
    for (precision p = 0; p < precision_count(); p += 2)
        assert_int_equal(digest_of_values(p), digest_of_values(p));
}

static void the_thread_count_changes_no_bit(void **state)
{
    (void)state;
    new_context(NULL, 1, NULL);
    const uint64_t alone = digest_of_values(SINGLE);
    for (int threads = 2; threads <= 5; threads += 3) {
        new_context(NULL, threads, NULL);
        assert_int_equal(digest_of_values(SINGLE), alone);
    }
}

static void coordinates_and_links_are_those_of_the_cpu(void **state)
{
    (void)state;
    const uint64_t here = digest_of_links();
    new_context("cpu", 3, NULL);
    assert_int_equal(digest_of_links(), here);
}

static void work_keeps_its_place_on_the_callers_stream(void **state)
{
    (void)state;
    vw_context *context = new_context(NULL, 0, NULL);
    vw_stream *stream;
    assert_ok(vw_stream_create(context, &stream));
    assert_ok(vw_context_set_stream(context, stream));
    const form f = form_of(SINGLE, PACKED);
    const mapping m = submanifold(surface(500));
    const matrix x = random_matrix(500, 8, f.features);
    const matrix w = random_matrix(27 * 8, 8, f.parameters);
    const vw_tensor *source = features(f, x);
    const vw_tensor *input = blank_like(source);
    const vw_tensor *output = blank_like(source);
    const vw_tensor *weights = kernel(f, w, 27);
    const size_t bytes = on_gpu() ? 64 << 20 : 1;
    void *busywork = device_memory(bytes);
    check_layer(m, f, 8); /* so that no compiling hides a race below */

    /* The input arrives late, so on any other stream the convolution would read poison. */
    for (uint8_t i = 0; i < 100; i++)
        assert_ok(vw_fill(context, busywork, i, bytes));
    assert_ok(vw_copy(context, input->data, source->data, size_of(x) * sizeof(float)));
    assert_ok(vw_sparse_conv(m.map, input, weights, NULL, output));
    assert_holds(output, convolve(m.forward, x, w), f.tolerance);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        fixture_test(a_second_run_gives_the_same_bits),
        fixture_test(the_thread_count_changes_no_bit),
        fixture_test(coordinates_and_links_are_those_of_the_cpu),
        fixture_test(work_keeps_its_place_on_the_callers_stream),
    };
    return run_on_devices(tests);
}
