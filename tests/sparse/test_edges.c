/* Nothing, duplicates, and coordinates at the ends of int32. */
#include "checks.h"

/* Every kind of window, from a set at tensor stride one. */
static void check_windows(vw_coords *set, vw_coords *other, form f)
{
    vw_window_options onto = vw_window_cube(3, 1);
    vw_window_options expanding = onto;
    vw_window_options up = vw_window_cube(2, 2);
    onto.output = other;
    expanding.expand = up.transposed = true;
    vw_window_options generative = up;
    generative.expand = true;
    mapping layers[6];
    layers[0] = window_over(set, vw_window_cube(2, 2));
    layers[1] = window_over(set, vw_window_cube(3, 1));
    layers[2] = window_over(set, onto);
    layers[3] = window_over(set, expanding);
    layers[4] = window_over(layers[0].output, up);
    layers[5] = window_over(layers[0].output, generative);
    for (int i = 0; i < COUNT(layers); i++) {
        begin_round("layer %d", i);
        check_links(layers[i]);
        check_layer(layers[i], f, 8);
        end_round();
    }
    check_conv(transposed(layers[2]), f, 32, 32, EVERYTHING);
    check_union((vw_coords *[]){layers[5].output, set, other}, 3, f, 4);
}

static void an_empty_set_goes_through_every_operation(void **state)
{
    (void)state;
    const matrix nothing = filled(0, 3, 0);
    const vw_insert_options options = vw_insert_defaults();
    for (precision p = 0; p < precision_count(); p++) {
        const form f = random_form(p);
        vw_coord_manager *manager = new_manager(2);
        const mapping inserted = quantisation(manager, nothing);
        vw_coords *empty = inserted.output;
        check_global(global(empty, NULL), f, 4);
        check_union((vw_coords *[]){empty, empty}, 2, f, 4);

        /* From here on the origin has rows, and each is an empty batch item. */
        vw_coords *other = new_set(manager, random_coordinates(2, 40, ONES), ONES);
        const matrix none_kept = filled(vw_coords_get_info(other)->rows, 1, 0);
        const matrix points = random_points(2, 9, ONES);
        const mapping maps[] = {
            inserted,
            splat(manager, nothing, &options),
            interpolation(empty, points),
            interpolation(other, nothing),
            pruning(empty, filled(0, 1, 0), upload_vector(blank(0, 1), VW_UINT8)),
            pruning(other, none_kept, upload_vector(none_kept, VW_UINT8)),
        };
        for (int i = 0; i < COUNT(maps); i++) {
            begin_round("map %d", i);
            check_links(maps[i]);
            check_pools(maps[i], f, 4);
            end_round();
        }
        check_global(global(empty, NULL), f, 4);
        check_windows(empty, other, f);
    }
}

static void an_empty_set_has_no_bounds_batches_or_rows_to_find(void **state)
{
    (void)state;
    vw_coords *empty = new_set(new_manager(1), filled(0, 2, 0), ONES);
    int32_t least[2];
    int32_t greatest[2];
    const vw_batches *batches;
    const vw_tensor *rows = upload_vector(blank(1, 1), VW_INT32);
    assert_ok(vw_coords_get_bounds(empty, least, greatest));
    assert_true(least[0] == 0 && least[1] == 0 && greatest[0] == -1 && greatest[1] == -1);
    assert_ok(vw_coords_get_batches(empty, &batches));
    assert_int_equal(batches->count, 0);
    assert_ok(vw_coords_lookup(empty, upload(MATRIX(2, 0, 0), VW_INT32), rows));
    assert_holds(rows, MATRIX(1, -1), 0);
}

static void a_batch_item_may_be_pruned_away(void **state)
{
    (void)state;
    vw_coords *set = new_set(new_manager(2), random_coordinates(2, 150, ONES), ONES);
    const matrix rows = coordinates_of(set);
    const matrix keep = filled(rows.rows, 1, 0);
    for (int64_t i = 0; i < rows.rows; i++)
        keep.values[i] = row_of(rows, i)[0] != 2;
    vw_coords *pruned = pruning(set, keep, upload_vector(keep, VW_UINT8)).output;
    const mapping items = global(pruned, NULL);
    assert_int_equal(items.forward.outputs, 3);
    check_links(items);
    for (precision p = 0; p < precision_count(); p++)
        check_global(items, random_form(p), 8);
    check_windows(pruned, set, form_of(SINGLE, PACKED));
}

static void duplicates_become_one_row(void **state)
{
    (void)state;
    vw_coord_manager *manager = new_manager(3);
    const mapping m = quantisation(manager, add(filled(1000, 4, 0), MATRIX(4, 3, -1, 0, 1)));
    assert_set(m.output, MATRIX(4, 3, -1, 0, 1), ONES);
    check_links(m);
    check_pools(m, form_of(DOUBLE, PACKED), 4);
    check_windows(m.output, m.output, form_of(DOUBLE, PACKED));
}

/* Clusters of neighbours round each pair of `centres`, cut off at the ends of int32. */
static matrix clusters(matrix centres)
{
    const matrix rows = random_integers(600, 3, -3, 3);
    for (int64_t i = 0; i < size_of(rows); i++) {
        const double x = rows.values[i] + centres.values[random_int(0, centres.rows - 1)];
        rows.values[i] = i % 3 ? fmin(fmax(x, INT32_MIN), INT32_MAX) : INT32_MAX * (i / 3 % 2);
    }
    return rows;
}

static void a_cell_pools_all_its_rows_however_large_it_is(void **state)
{
    (void)state;
    vw_window_options window = vw_window_cube(2, 2);
    window.pooling = true;
    const int twos[VW_MAX_DIMENSION] = {2, 2};
    vw_coords *off_stride = new_set(new_manager(2), MATRIX(3, 0, 0, 0, 0, 1, 0, 0, 3, 1), twos);
    const vw_tensor *sum = upload(blank(1, 1), VW_FLOAT32);
    assert_ok(vw_sparse_pool(window_over(off_stride, window).map, VW_POOL_SUM,
                             upload(MATRIX(1, 1, 10, 100), VW_FLOAT32), sum, NULL));
    assert_holds(sum, MATRIX(1, 111), 0);

    vw_coord_manager *manager = new_manager(3);
    const int rows = 5000;
    vw_coords *set = new_set(manager, surface(rows), ONES);
    window = vw_window_cube(32, 32);
    window.pooling = true;
    const mapping down = window_over(set, window);
    check_pools(down, form_of(SINGLE, PACKED), 3);
    assert_below(vw_coord_manager_get_stats(manager)->bytes, 100 * rows);
    window.transposed = true;
    assert_ptr_equal(window_over(down.output, window).map, vw_map_transpose(down.map));
}

static void points_slice_a_set_of_any_stride(void **state)
{
    (void)state;
    vw_coord_manager *manager = new_manager(3);
    const matrix points = random_points(3, 300, ONES);
    vw_coords *set = quantisation(manager, points).output;
    vw_coords *targets[] = {set, window_over(set, vw_window_cube(3, 3)).output,
                            global(set, NULL).output};
    for (int i = 0; i < 3; i++) {
        const mapping m = points_to(stack(points, random_points(3, 50, ONES)), targets[i]);
        check_links(m);
        check_pools(m, form_of(SINGLE, PACKED), 4);
        check_pools(transposed(m), form_of(SINGLE, PACKED), 4);
    }
}

static void rows_that_an_older_origin_lacks_still_feel_a_norms_bias(void **state)
{
    (void)state;
    vw_coord_manager *manager = new_manager(2);
    vw_coords *origin = global(new_set(manager, MATRIX(3, 0, 0, 0), ONES), NULL).output;
    const mapping m = global(new_set(manager, random_coordinates(2, 90, ONES), ONES), origin);
    check_global(m, form_of(DOUBLE, PACKED), 3);
}

static void a_frozen_layer_needs_no_input_to_pass_its_gradient_on(void **state)
{
    (void)state;
    const mapping m = submanifold(surface(40));
    const form f = form_of(DOUBLE, PACKED);
    const matrix w = random_matrix(27 * 2, 3, f.parameters);
    const matrix dy = random_matrix(40, 3, f.features);
    const vw_tensor *weights = kernel(f, w, 27);
    vw_conv_gradients wanted = vw_conv_gradients_defaults();
    wanted.input = features(f, blank(40, 2));
    assert_ok(vw_sparse_conv_backward(m.map, NULL, weights, NULL, NULL, features(f, dy), &wanted));
    assert_holds(wanted.input, convolve(m.backward, dy, transpose_blocks(w, 27)), f.tolerance);
    wanted.weights = blank_like(weights);
    assert_refused(
        vw_sparse_conv_backward(m.map, NULL, weights, NULL, NULL, features(f, dy), &wanted),
        "input");
}

static void coordinates_beyond_float32s_reach_stay_exact(void **state)
{
    (void)state;
    const matrix centres = MATRIX(1, 0x1p24 + 1, -0x1p24 - 1, 0x1p30 + 1);
    vw_coord_manager *manager = new_manager(2);
    vw_coords *set = quantisation(manager, clusters(centres)).output;
    check_windows(set, new_set(manager, clusters(centres), ONES), form_of(SINGLE, PACKED));
    check_links(window_over(set, vw_window_cube(3, 3)));
    const matrix between = add(clusters(centres), MATRIX(3, 0, 0.25, 0.625));
    check_pools(interpolation(set, between), form_of(DOUBLE, PACKED), 3);
}

/* A GPU that flushed them to zero would put the negative one in the next voxel. */
static void subnormal_points_are_rounded_down_too(void **state)
{
    (void)state;
    const matrix points = MATRIX(2, 0, -0x1p-140, 0, 0x1p-140);
    const vw_insert_options options = vw_insert_defaults();
    const mapping m = insertion(new_manager(1), points, upload(points, VW_FLOAT32), &options);
    assert_set(m.output, MATRIX(2, 0, -1, 0, 0), ONES);
}

static void the_ends_of_int32_are_not_neighbours(void **state)
{
    (void)state;
    const matrix rows = clusters(MATRIX(1, INT32_MIN, INT32_MAX));
    const vw_insert_options options = vw_insert_defaults();
    vw_coords *set = insertion(new_manager(2), rows, upload(rows, VW_INT64), &options).output;
    vw_window_options far = vw_window_cube(3, 1);
    far.dilation[0] = INT32_MAX;
    check_links(window_over(set, far));
    check_links(window_over(set, vw_window_cube(3, 1)));
    check_links(window_over(set, vw_window_cube(3, 2)));
    check_links(interpolation(set, add(rows, MATRIX(3, 0, 0.5, 0.5))));
    check_links(global(set, NULL));
}

static void a_new_coordinate_that_would_not_fit_is_refused(void **state)
{
    (void)state;
    vw_coord_manager *manager = new_manager(1);
    vw_coords *lowest = new_set(manager, MATRIX(2, 0, INT32_MIN), ONES);
    vw_coords *highest = new_set(manager, MATRIX(2, 0, INT32_MAX), ONES);
    const vw_tensor *top = upload(MATRIX(2, 0, INT32_MAX + 0.5), VW_FLOAT64);
    vw_window_options window = vw_window_cube(3, 1);
    window.expand = true;
    vw_coords *set;
    vw_map *map;
    assert_refused(vw_coords_stride(lowest, (int[]){3}, NULL, &set), "out of range");
    assert_refused(vw_map_window(lowest, &window, &map), "out of range");
    assert_refused(vw_map_window(highest, &window, &map), "out of range");
    assert_refused(vw_coords_insert_corners(manager, top, NULL, &set, &map), "out of range");
    assert_int_equal(vw_coord_manager_get_stats(manager)->sets, 2);
    vw_coords *coarse = window_over(lowest, vw_window_cube(1, 1 << 30)).output;
    assert_refused(vw_coords_stride(coarse, (int[]){2}, NULL, &set), "stride");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        fixture_test(an_empty_set_goes_through_every_operation),
        fixture_test(an_empty_set_has_no_bounds_batches_or_rows_to_find),
        fixture_test(a_batch_item_may_be_pruned_away),
        fixture_test(duplicates_become_one_row),
        fixture_test(a_cell_pools_all_its_rows_however_large_it_is),
        fixture_test(points_slice_a_set_of_any_stride),
        fixture_test(rows_that_an_older_origin_lacks_still_feel_a_norms_bias),
        fixture_test(a_frozen_layer_needs_no_input_to_pass_its_gradient_on),
        fixture_test(coordinates_beyond_float32s_reach_stay_exact),
        fixture_test(subnormal_points_are_rounded_down_too),
        fixture_test(the_ends_of_int32_are_not_neighbours),
        fixture_test(a_new_coordinate_that_would_not_fit_is_refused),
    };
    return run_on_devices(tests);
}
