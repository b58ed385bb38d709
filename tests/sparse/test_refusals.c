/* Each mistake is refused with a message that names it. */
#include "checks.h"

static const vw_tensor *floats(int64_t rows, int64_t columns)
{
    return upload(filled(rows, columns, 1), VW_FLOAT32);
}

/* Six rows in two batch items, which a stride of two makes four. */
static vw_coords *small_set(void)
{
    return new_set(new_manager(1), MATRIX(2, 0, 0, 0, 1, 0, 2, 1, 0, 1, 1, 1, 2), ONES);
}

static void bad_points_are_refused_and_leave_nothing(void **state)
{
    (void)state;
    static const struct {
        vw_dtype dtype;
        int column;
        double value;
        const char *message;
    } BAD[] = {
        {VW_FLOAT32, 1, NAN, "not finite"},         {VW_FLOAT64, 2, INFINITY, "not finite"},
        {VW_FLOAT32, 2, -INFINITY, "not finite"},   {VW_FLOAT64, 0, NAN, "not finite"},
        {VW_FLOAT32, 1, 0x1p31, "out of range"},    {VW_FLOAT64, 2, -0x1p31 - 0.5, "out of range"},
        {VW_FLOAT64, 1, 1e300, "out of range"},     {VW_INT64, 2, 0x1p32, "out of range"},
        {VW_INT64, 1, -0x1p31 - 1, "out of range"}, {VW_INT64, 0, -1, "batch index"},
        {VW_FLOAT32, 0, -1, "batch index"},         {VW_INT32, 0, -1, "batch index"},
    };
    vw_coord_manager *manager = new_manager(2);
    vw_coords *good = new_set(manager, MATRIX(3, 1, 0, 0), ONES);
    const vw_tensor *rows = upload_vector(blank(700, 1), VW_INT32);
    for (int i = 0; i < COUNT(BAD); i++) {
        begin_round("%g in %s", BAD[i].value, vw_dtype_name(BAD[i].dtype));
        const matrix values = random_coordinates(2, 700, ONES);
        row_of(values, random_int(0, 699))[BAD[i].column] = BAD[i].value;
        const vw_tensor *points = upload(values, BAD[i].dtype);
        vw_coords *set = NULL;
        vw_map *map = NULL;
        assert_refused(vw_coords_insert(manager, points, NULL, &set, &map), BAD[i].message);
        assert_refused(vw_coords_insert_corners(manager, points, NULL, &set, &map), BAD[i].message);
        assert_refused(vw_map_interpolation(good, points, &map), BAD[i].message);
        if (BAD[i].dtype != VW_INT32) /* which it does not wait to check */
            assert_refused(vw_coords_lookup(good, points, rows), BAD[i].message);
        assert_true(!set && !map);
        end_round();
    }
    const vw_coord_manager_stats *stats = vw_coord_manager_get_stats(manager);
    assert_true(stats->sets == 1 && stats->maps == 0);
    assert_set(global(good, NULL).output, MATRIX(3, 1, 0, 0), (int[]){0, 0});
}

static void bad_arguments_for_sets_are_refused(void **state)
{
    vw_coord_manager *manager;
    assert_refused(vw_coord_manager_create(*state, 0, &manager), "dimension");
    assert_refused(vw_coord_manager_create(*state, VW_MAX_DIMENSION + 1, &manager), "dimension");
    vw_coords *set = small_set();
    vw_coords *made;
    manager = vw_coords_get_info(set)->manager;
    const vw_tensor *bytes = upload(filled(6, 2, 0), VW_UINT8);
    assert_refused(vw_coords_insert(manager, floats(6, 3), NULL, &made, NULL), "points");
    assert_refused(vw_coords_insert(manager, bytes, NULL, &made, NULL), "points");
    assert_refused(vw_coords_insert_dense(manager, floats(6, 3), true, NULL, &made), "dense");
    vw_insert_options options = vw_insert_defaults();
    for (int i = 0; i < 4; i++) {
        options.voxel_size[0] = (double[]){0, -1, NAN, INFINITY}[i];
        assert_refused(vw_coords_insert(manager, floats(6, 2), &options, &made, NULL),
                       "voxel_size");
    }
    options = at_stride((int[VW_MAX_DIMENSION]){-1});
    assert_refused(vw_coords_insert(manager, floats(6, 2), &options, &made, NULL), "tensor_stride");
    assert_refused(vw_coords_stride(set, (int[]){0}, NULL, &made), "stride");
    assert_refused(vw_coords_union(&set, 0, &made), "count");
    assert_refused(vw_coords_prune(set, upload_vector(blank(5, 1), VW_UINT8), &made, NULL), "keep");
    assert_refused(vw_coords_prune(set, upload_vector(blank(6, 1), VW_INT32), &made, NULL), "keep");
    assert_refused(vw_coords_lookup(set, floats(6, 2), upload_vector(blank(5, 1), VW_INT32)),
                   "rows");
}

static void bad_windows_are_refused(void **state)
{
    (void)state;
    vw_coords *set = small_set();
    vw_map *map;
    vw_window_options window = vw_window_cube(0, 1);
    assert_refused(vw_map_window(set, &window, &map), "kernel_size");
    window = vw_window_cube(3, 0);
    assert_refused(vw_map_window(set, &window, &map), "stride");
    window = vw_window_cube(2, 2);
    window.transposed = true;
    assert_refused(vw_map_window(set, &window, &map), "stride");
    window = vw_window_cube(3, 1);
    window.dilation[0] = 0;
    assert_refused(vw_map_window(set, &window, &map), "dilation");
    window = vw_window_cube(4, 1);
    window.region = VW_REGION_CROSS;
    assert_refused(vw_map_window(set, &window, &map), "odd");
    window.region = VW_REGION_CUSTOM;
    assert_refused(vw_map_window(set, &window, &map), "offset");
    window.region = VW_REGION_CUSTOM + 1;
    assert_refused(vw_map_window(set, &window, &map), "region");
    window = vw_window_cube(1 << 16, 1); /* 2^128 offsets, which is zero if it wraps round */
    set = new_set(new_manager(8), filled(1, 9, 0), ONES);
    assert_refused(vw_map_window(set, &window, &map), "offsets");
}

static void sets_of_another_manager_are_refused(void **state)
{
    (void)state;
    vw_coords *sets[] = {small_set(), small_set()};
    vw_window_options window = vw_window_defaults();
    window.output = sets[1];
    vw_coords *united;
    vw_map *map;
    assert_refused(vw_coords_union(sets, 2, &united), "manager");
    assert_refused(vw_map_same(sets[0], sets[1], &map), "manager");
    assert_refused(vw_map_window(sets[0], &window, &map), "manager");
    assert_refused(vw_map_global(sets[0], global(sets[1], NULL).output, &map), "manager");
}

static void a_convolution_names_the_tensor_that_does_not_suit(void **state)
{
    (void)state;
    const form f = form_of(SINGLE, PACKED);
    vw_map *map = window_over(small_set(), vw_window_cube(3, 2)).map;
    const vw_tensor *x = floats(6, 2);
    const vw_tensor *w = kernel(f, filled(6, 5, 1), 3);
    const vw_tensor *y = floats(4, 5);
    const vw_tensor *doubles = kernel(form_of(DOUBLE, PACKED), filled(6, 5, 1), 3);
    vw_tensor apart = *floats(6, 4);
    apart.shape[1] = apart.strides[1] = 2;
    assert_refused(vw_sparse_conv(map, floats(5, 2), w, NULL, y), "input");
    assert_refused(vw_sparse_conv(map, &apart, w, NULL, y), "input");
    assert_refused(vw_sparse_conv(map, upload(blank(6, 2), VW_INT32), w, NULL, y), "input");
    assert_refused(vw_sparse_conv(map, x, kernel(f, filled(4, 5, 1), 2), NULL, y), "weights");
    assert_refused(vw_sparse_conv(map, x, kernel(f, filled(9, 5, 1), 3), NULL, y), "weights");
    assert_refused(vw_sparse_conv(map, x, floats(2, 5), NULL, y), "weights");
    assert_refused(vw_sparse_conv(map, x, doubles, NULL, y), "weights");
    assert_refused(vw_sparse_conv(map, x, w, NULL, floats(6, 5)), "output");
    assert_refused(vw_sparse_conv(map, x, w, NULL, upload(blank(4, 5), VW_FLOAT64)), "output");
    if (on_gpu())
        assert_refused(vw_sparse_conv(map, on_host(filled(6, 2, 1), VW_FLOAT32), w, NULL, y),
                       "input");

    vw_conv_options options = vw_conv_defaults();
    options.bias = floats(1, 4);
    assert_refused(vw_sparse_conv(map, x, w, &options, y), "bias");
    options = vw_conv_defaults();
    options.residual = x;
    assert_refused(vw_sparse_conv(map, x, w, &options, y), "residual");
    vw_conv_gradients wanted = vw_conv_gradients_defaults();
    wanted.weights = blank_like(w);
    assert_refused(vw_sparse_conv_backward(map, x, w, NULL, NULL, x, &wanted), "output_gradient");
    options = vw_conv_defaults();
    options.relu = true;
    assert_refused(vw_sparse_conv_backward(map, x, w, &options, NULL, y, &wanted), "output");
    wanted.weights = floats(6, 5);
    assert_refused(vw_sparse_conv_backward(map, x, w, NULL, NULL, y, &wanted), "weights");
    assert_holds(y, filled(4, 5, 1), 0);
}

static void other_operations_refuse_the_wrong_tensor_or_map(void **state)
{
    (void)state;
    vw_coords *set = small_set();
    vw_map *window = window_over(set, vw_window_cube(3, 2)).map;
    vw_map *items = global(set, NULL).map;
    vw_map *corners = interpolation(set, filled(4, 2, 0)).map;
    const vw_tensor *x = floats(6, 2);
    const vw_tensor *like_x = floats(6, 2);
    const vw_tensor *y = floats(4, 2);
    const vw_tensor *labels = upload_vector(filled(6, 1, 0), VW_FLOAT32);
    vw_tensor unused[2];
    assert_refused(vw_sparse_channelwise(window, x, floats(3, 3), NULL, y), "weights");
    assert_refused(vw_sparse_pool(window, VW_POOL_SUM, x, floats(4, 3), NULL), "output");
    assert_refused(vw_sparse_pool(window, VW_POOL_FIRST + 1, x, y, NULL), "mode");
    assert_refused(vw_sparse_pool(window, VW_POOL_MAX, x, y, floats(4, 2)), "winners");
    assert_refused(vw_sparse_pool_backward(window, VW_POOL_MAX, y, NULL, x), "winners");
    assert_refused(vw_sparse_pool(corners, VW_POOL_MAX, x, y, NULL), "interpolation");
    assert_refused(vw_sparse_pool_labels(window, labels, 0, upload_vector(blank(4, 1), VW_INT32)),
                   "labels");
    assert_refused(vw_sparse_broadcast(items, VW_BROADCAST_ADD, x, y, like_x), "global");
    assert_refused(vw_sparse_broadcast(window, VW_BROADCAST_ADD, x, y, like_x), "map");
    assert_refused(vw_sparse_instance_norm(window, x, NULL, like_x), "map");
    assert_refused(vw_sparse_conv(items, x, floats(2, 2), NULL, floats(2, 2)), "map");
    assert_refused(vw_sparse_union((vw_map *[]){window, items}, (const vw_tensor *[]){x, x}, 2, y),
                   "map");
    assert_refused(vw_map_get_table(items, unused), "groups");
    assert_refused(vw_map_get_groups(window, &unused[0], &unused[1]), "groups");
    vw_norm_options options = vw_norm_defaults();
    options.statistics = floats(2, 2);
    assert_refused(vw_sparse_instance_norm(items, x, &options, like_x), "statistics");
    options = vw_norm_defaults();
    options.epsilon = -1;
    assert_refused(vw_sparse_instance_norm(items, x, &options, like_x), "epsilon");
}

static void the_cpu_has_no_16_bit_features(void **state)
{
    (void)state;
    new_context("cpu", 1, NULL);
    vw_coords *set = small_set();
    vw_map *window = window_over(set, vw_window_cube(1, 1)).map;
    for (precision p = HALF; p <= BRAIN_MIXED; p++) {
        const form f = form_of(p, PACKED);
        const char *dtype = vw_dtype_name(f.features);
        const vw_tensor *x = features(f, filled(6, 2, 1));
        const vw_tensor *y = blank_like(x);
        assert_refused(vw_sparse_conv(window, x, parameters(f, filled(2, 2, 1)), NULL, y), dtype);
        assert_refused(vw_sparse_pool(window, VW_POOL_SUM, x, y, NULL), dtype);
        assert_refused(vw_sparse_instance_norm(global(set, NULL).map, x, NULL, y), dtype);
    }
}

static void null_arguments_are_named(void **state)
{
    vw_coords *set = small_set();
    vw_coord_manager *manager = vw_coords_get_info(set)->manager;
    const vw_window_options window = vw_window_defaults();
    vw_map *map = window_over(set, window).map;
    vw_map *items = global(set, NULL).map;
    const vw_tensor *x = floats(6, 2);
    const vw_tensor *w = floats(2, 2);
    const vw_tensor *y = floats(6, 2);
    vw_coords *made;
    vw_map *found;
    assert_refused(vw_coord_manager_create(NULL, 1, &(vw_coord_manager *){0}), "context");
    assert_refused(vw_coord_manager_create(*state, 1, NULL), "manager");
    assert_refused(vw_coord_manager_report(manager, NULL), "text");
    assert_refused(vw_coords_insert(NULL, x, NULL, &made, NULL), "manager");
    assert_refused(vw_coords_insert(manager, NULL, NULL, &made, NULL), "points");
    assert_refused(vw_coords_insert(manager, x, NULL, NULL, NULL), "coords");
    assert_refused(vw_coords_stride(set, NULL, NULL, &made), "stride");
    assert_refused(vw_coords_union((vw_coords *[]){set, NULL}, 2, &made), "sets");
    assert_refused(vw_coords_prune(set, NULL, &made, NULL), "keep");
    assert_refused(vw_coords_lookup(set, x, NULL), "rows");
    assert_refused(vw_map_window(NULL, &window, &found), "input");
    assert_refused(vw_map_window(set, &window, NULL), "map");
    assert_refused(vw_map_same(set, NULL, &found), "output");
    assert_refused(vw_sparse_conv(NULL, x, w, NULL, y), "map");
    assert_refused(vw_sparse_conv(map, NULL, w, NULL, y), "input");
    assert_refused(vw_sparse_conv(map, x, NULL, NULL, y), "weights");
    assert_refused(vw_sparse_conv(map, x, w, NULL, NULL), "output");
    assert_refused(vw_sparse_conv_backward(map, x, w, NULL, NULL, y, NULL), "gradients");
    assert_refused(vw_sparse_pool_backward(map, VW_POOL_SUM, NULL, NULL, y), "output_gradient");
    assert_refused(vw_sparse_union(NULL, &x, 1, y), "maps");
    assert_refused(vw_sparse_broadcast_backward(items, VW_BROADCAST_MULTIPLY, x, NULL, x, y, NULL),
                   "global");
    assert_refused(vw_sparse_to_dense(set, x, NULL, NULL), "dense");
    vw_coord_manager_destroy(&(vw_coord_manager *){0});
    vw_map_release(&(vw_map *){0});
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        fixture_test(bad_points_are_refused_and_leave_nothing),
        fixture_test(bad_arguments_for_sets_are_refused),
        fixture_test(bad_windows_are_refused),
        fixture_test(sets_of_another_manager_are_refused),
        fixture_test(a_convolution_names_the_tensor_that_does_not_suit),
        fixture_test(other_operations_refuse_the_wrong_tensor_or_map),
        fixture_test(the_cpu_has_no_16_bit_features),
        fixture_test(null_arguments_are_named),
    };
    return run_on_devices(tests);
}
