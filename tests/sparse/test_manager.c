/* What a manager keeps, what it waits for, and where its memory comes from and goes. */
#include "checks.h"

static vw_coord_manager_stats stats_of(vw_coord_manager *manager)
{
    return *vw_coord_manager_get_stats(manager);
}

static size_t in_use(void)
{
    return vw_memory_get_stats(current_context())->in_use;
}

static void layers_share_a_map_with_each_other_and_with_their_transposes(void **state)
{
    (void)state;
    vw_coord_manager *manager = new_manager(2);
    vw_coords *set = new_set(manager, random_coordinates(2, 200, ONES), ONES);
    const mapping down = window_over(set, vw_window_cube(2, 2));
    vw_window_options window = vw_window_cube(2, 2);
    window.kernel_size[VW_MAX_DIMENSION - 1] = 5; /* of an axis that it does not have */
    assert_ptr_equal(window_over(set, window).map, down.map);
    window = vw_window_cube(1, 2);
    window.region = VW_REGION_CUSTOM;
    window.offset_count = 4;
    window.offsets = (int32_t[]){0, 0, 1, 0, 0, 1, 1, 1};
    assert_ptr_equal(window_over(set, window).map, down.map);
    window = vw_window_cube(2, 2);
    window.transposed = true;
    assert_ptr_equal(window_over(down.output, window).map, vw_map_transpose(down.map));
    assert_ptr_equal(vw_map_transpose(vw_map_transpose(down.map)), down.map);
    vw_coord_manager_stats stats = stats_of(manager);
    assert_true(stats.sets == 2 && stats.maps == 1 && stats.map_reuses == 3);

    window = vw_window_cube(2, 2);
    window.dilation[1] = 2;
    assert_ptr_not_equal(window_over(set, window).map, down.map);
    assert_ptr_equal(global(set, NULL).map, global(set, NULL).map);
    stats = stats_of(manager);
    assert_true(stats.sets == 3 && stats.maps == 3 && stats.map_reuses == 4);
}

static void assert_sets_and_waits(vw_coord_manager *manager, int count)
{
    assert_int_equal(stats_of(manager).sets, count);
    assert_int_equal(stats_of(manager).waits, count);
}

static void only_a_new_set_waits_for_the_device(void **state)
{
    (void)state;
    const form f = form_of(SINGLE, PACKED);
    const vw_insert_options options = vw_insert_defaults();
    vw_coord_manager *manager = new_manager(3);
    const mapping voxels = quantisation(manager, random_points(3, 300, ONES));
    vw_coords *set = voxels.output;
    check_pools(voxels, f, 4);
    check_layer(window_over(set, vw_window_cube(3, 1)), f, 32);
    assert_sets_and_waits(manager, 1);

    const mapping down = window_over(set, vw_window_cube(2, 2));
    vw_window_options up = vw_window_cube(3, 2);
    up.transposed = true;
    check_layer(down, f, 4);
    check_layer(window_over(down.output, up), f, 4);
    assert_sets_and_waits(manager, 2);
    up.expand = true;
    vw_coords *generated = window_over(down.output, up).output;
    assert_sets_and_waits(manager, 3);
    check_union((vw_coords *[]){generated, set}, 2, f, 4);
    assert_sets_and_waits(manager, 4);
    const matrix keep = random_integers(voxels.forward.outputs, 1, 0, 1);
    check_pools(pruning(set, keep, upload_vector(keep, VW_UINT8)), f, 4);
    assert_sets_and_waits(manager, 5);
    check_pools(splat(manager, random_points(3, 30, ONES), &options), f, 4);
    assert_sets_and_waits(manager, 6);
    check_global(global(set, NULL), f, 4);
    check_global(global(generated, NULL), f, 4);
    assert_sets_and_waits(manager, 7);
}

static void a_map_goes_with_its_last_reference(void **state)
{
    (void)state;
    vw_coord_manager *manager = new_manager(3);
    vw_coords *set = new_set(manager, surface(500), ONES);
    vw_map *other = window_over(set, vw_window_cube(2, 1)).map; /* the set may index itself late */
    vw_map_release(&other);
    const size_t bare = stats_of(manager).bytes;
    mapping first = window_over(set, vw_window_cube(3, 1));
    mapping second = transposed(window_over(set, vw_window_cube(3, 1)));
    vw_map *third = second.map;
    vw_map_retain(third);
    vw_map_release(&third);
    vw_map_release(&first.map);
    assert_null(first.map);
    check_layer(second, form_of(SINGLE, PACKED), 32);
    const vw_coord_manager_stats held = stats_of(manager);
    const size_t before = in_use();
    assert_true(held.maps == 1 && held.bytes >= bare + sizeof(int32_t[500][27]));
    vw_map_release(&second.map);
    assert_true(stats_of(manager).maps == 0 && stats_of(manager).bytes == bare);
    assert_true(before - in_use() >= held.bytes - bare);
    check_links(window_over(set, vw_window_cube(3, 1)));
}

/* Fills a manager of three dimensions, and frees all else that it uses. */
static void exercise(vw_coord_manager *manager)
{
    begin_round("with %s", vw_context_description(current_context()));
    const form f = form_of(SINGLE, PACKED);
    const mapping voxels = quantisation(manager, random_points(3, 400, ONES));
    check_pools(voxels, f, 4);
    check_layer(window_over(voxels.output, vw_window_cube(3, 2)), f, 16);
    check_global(global(voxels.output, NULL), f, 4);
    check_pools(interpolation(voxels.output, random_points(3, 50, ONES)), f, 4);
    end_round();
}

static void clearing_and_destroying_give_all_memory_back(void **state)
{
    const size_t before = in_use();
    vw_coord_manager *manager;
    assert_ok(vw_coord_manager_create(*state, 3, &manager));
    const size_t fresh = in_use();
    exercise(manager);
    assert_in_range(stats_of(manager).bytes, 1, in_use() - before);
    vw_coord_manager_clear(manager);
    const vw_coord_manager_stats stats = stats_of(manager);
    assert_true(!stats.sets && !stats.maps && !stats.map_reuses && !stats.waits && !stats.bytes);
    assert_int_equal(in_use(), fresh);
    assert_null(vw_coords_find(manager, ONES, NULL));
    vw_coords *origin;
    assert_ok(vw_coords_origin(manager, &origin));
    assert_int_equal(vw_coords_get_info(origin)->rows, 0);
    exercise(manager);
    vw_coord_manager_destroy(&manager);
    assert_null(manager);
    assert_int_equal(in_use(), before);
}

static void the_report_has_a_line_for_each_set_and_map(void **state)
{
    (void)state;
    vw_coord_manager *manager = new_manager(3);
    vw_insert_options options = vw_insert_defaults();
    options.id = "lidar";
    const matrix rows = surface(317);
    vw_coords *set = insertion(manager, rows, upload(rows, VW_INT32), &options).output;
    int lines[2] = {0};
    for (int i = 0; i < 2; i++) {
        const char *text;
        assert_ok(vw_coord_manager_report(manager, &text));
        assert_contains(text, "lidar");
        assert_contains(text, "317");
        for (; *text; text++)
            lines[i] += *text == '\n';
        window_over(set, vw_window_cube(2, 2));
    }
    assert_int_equal(lines[1], lines[0] + 2);
}

/* Callbacks that take their memory from another context, a limited number of times. */
typedef struct lender {
    vw_context *context;
    size_t lent;
    int64_t loans_left;
} lender;

static void *lend(void *user, vw_device device, size_t bytes, void *stream)
{
    (void)device, (void)stream;
    lender *self = user;
    void *memory = NULL;
    if (self->loans_left-- > 0 && vw_allocate(self->context, bytes, &memory) == VW_OK)
        self->lent += bytes;
    return memory;
}

static void take_back(void *user, vw_device device, void *memory, size_t bytes, void *stream)
{
    (void)device, (void)stream;
    lender *self = user;
    self->lent -= bytes;
    assert_ok(vw_free(self->context, memory));
}

/* Makes a context current that borrows from the one that was. */
static lender *borrow(int threads)
{
    lender *source = host_memory(1, sizeof *source);
    *source = (lender){current_context(), 0, INT64_MAX};
    vw_memory_options memory = vw_memory_defaults();
    memory.backend = VW_MEMORY_CALLBACKS;
    memory.allocate = lend;
    memory.free = take_back;
    memory.user = source;
    new_context(NULL, threads, &memory);
    return source;
}

static void each_manager_has_its_own_contexts_threads_and_memory(void **state)
{
    (void)state;
    const lender *source = borrow(3);
    vw_context *borrower = current_context();
    vw_coord_manager *first = new_manager(3);
    const size_t fresh = source->lent;
    exercise(first);
    const size_t lent = source->lent;
    assert_in_range(stats_of(first).bytes, 1, lent);

    vw_memory_options memory = vw_memory_defaults();
    memory.backend = VW_MEMORY_DIRECT;
    vw_context *direct = new_context(NULL, 1, &memory);
    vw_coord_manager *second = new_manager(3);
    exercise(second);
    assert_int_equal(source->lent, lent);
    use_context(borrower);
    exercise(first);
    vw_coord_manager_clear(first);
    assert_int_equal(source->lent, fresh);
    assert_in_range(stats_of(second).bytes, 1, vw_memory_get_stats(direct)->in_use);
}

/* A few layers, forward and backward, on tensors that are there already. */
typedef struct network {
    const vw_tensor *points, *keep, *input, *weights, *hidden, *output;
    vw_conv_gradients gradients;
} network;

static network new_network(int64_t rows)
{
    const form f = form_of(SINGLE, PACKED);
    network n = {.gradients = vw_conv_gradients_defaults()};
    n.points = on_host(surface(rows), VW_FLOAT32);
    n.keep = upload_vector(filled(rows, 1, 1), VW_UINT8);
    n.input = features(f, random_matrix(rows, 8, f.features));
    n.weights = kernel(f, random_matrix(27 * 8, 8, f.parameters), 27);
    n.hidden = blank_like(n.input);
    n.output = blank_like(n.input);
    n.gradients.input = blank_like(n.input);
    n.gradients.weights = blank_like(n.weights);
    return n;
}

/* If a call runs out of memory, `source` lends again and the same call must then work. */
#define assert_recovers(call)                                                                      \
    do {                                                                                           \
        const vw_status status = (call);                                                           \
        if (status != VW_OK) {                                                                     \
            assert_int_equal(status, VW_ERROR_MEMORY);                                             \
            source->loans_left = INT64_MAX;                                                        \
            assert_ok(call);                                                                       \
        }                                                                                          \
    } while (0)

static uint64_t run_network(const network *n, vw_coord_manager *manager, lender *source)
{
    const vw_window_options same = vw_window_cube(3, 1);
    const vw_window_options down = vw_window_cube(2, 2);
    vw_conv_options options = vw_conv_defaults();
    options.relu = true;
    vw_coords *sets[2];
    vw_coords *united;
    vw_map *map;
    assert_recovers(vw_coords_insert(manager, n->points, NULL, &sets[0], &map));
    assert_recovers(vw_sparse_pool(map, VW_POOL_MEAN, n->input, n->output, NULL));
    assert_recovers(vw_coords_prune(sets[0], n->keep, &sets[1], &map));
    assert_recovers(vw_coords_union(sets, 2, &united));
    assert_recovers(vw_map_window(united, &down, &map));
    assert_recovers(vw_map_interpolation(united, n->points, &map));
    assert_recovers(vw_sparse_pool_backward(map, VW_POOL_SUM, n->output, NULL, n->hidden));
    assert_recovers(vw_map_global(united, NULL, &map));
    assert_recovers(vw_sparse_instance_norm(map, n->hidden, NULL, n->output));
    assert_recovers(vw_map_window(united, &same, &map));
    assert_recovers(vw_sparse_conv(map, n->output, n->weights, &options, n->hidden));
    assert_recovers(vw_sparse_conv_backward(map, n->output, n->weights, &options, n->hidden,
                                            n->input, &n->gradients));
    take_digest();
    download(n->gradients.input);
    download(n->gradients.weights);
    return take_digest();
}

static void any_allocation_may_fail_and_the_call_then_works_again(void **state)
{
    (void)state;
    lender *source = borrow(2);
    const network n = new_network(300);
    vw_coord_manager *manager = new_manager(3);
    const size_t lent = source->lent;
    const uint64_t expected = run_network(&n, manager, source);
    const int64_t needed = INT64_MAX - source->loans_left;
    const vw_coord_manager_stats whole = stats_of(manager);
    for (int64_t loans = 0; loans < needed; loans++) {
        begin_round("failing after %ld allocations", loans);
        vw_coord_manager_clear(manager);
        assert_int_equal(source->lent, lent);
        source->loans_left = loans;
        assert_int_equal(run_network(&n, manager, source), expected);
        assert_true(stats_of(manager).sets == whole.sets && stats_of(manager).maps == whole.maps);
        end_round();
    }
}

static void a_map_beyond_the_memory_limit_fails_cleanly(void **state)
{
    (void)state;
    vw_memory_options memory = vw_memory_defaults();
    memory.limit_bytes = 16 << 20;
    new_context(NULL, 0, &memory);
    vw_coord_manager *manager = new_manager(3);
    vw_coords *set = new_set(manager, surface(2000), ONES);
    const size_t before = in_use();
    const vw_window_options vast = vw_window_cube(15, 1);
    vw_map *map = NULL;
    assert_fails(vw_map_window(set, &vast, &map), VW_ERROR_MEMORY, "limit");
    assert_true(!map && stats_of(manager).maps == 0);
    assert_int_equal(in_use(), before);
    check_layer(window_over(set, vw_window_cube(3, 1)), form_of(SINGLE, PACKED), 4);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        fixture_test(layers_share_a_map_with_each_other_and_with_their_transposes),
        fixture_test(only_a_new_set_waits_for_the_device),
        fixture_test(a_map_goes_with_its_last_reference),
        fixture_test(clearing_and_destroying_give_all_memory_back),
        fixture_test(the_report_has_a_line_for_each_set_and_map),
        fixture_test(each_manager_has_its_own_contexts_threads_and_memory),
        fixture_test(any_allocation_may_fail_and_the_call_then_works_again),
        fixture_test(a_map_beyond_the_memory_limit_fails_cleanly),
    };
    return run_on_devices(tests);
}
