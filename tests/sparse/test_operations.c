/* Every operation over every kind of map, in each precision that the device has. */
#include "checks.h"

static void every_kind_of_layer_matches_the_reference(void **state)
{
    (void)state;
    for (int dimension = 1; dimension <= VW_MAX_DIMENSION; dimension++) {
        for (layer_kind kind = 0; kind < LAYER_KINDS; kind++) {
            const int turn = dimension + (int)kind;
            begin_round("%d dimensions, kind %d", dimension, kind);
            const mapping m = random_layer(dimension, kind, turn % 3, random_int(0, 3) == 0);
            for (precision p = turn % 2; p < precision_count(); p += 2)
                check_layer(m, random_form(p), random_int(4, 9));
            end_round();
        }
    }
}

static void kernels_may_have_more_offsets_than_a_mask_has_bits(void **state)
{
    (void)state;
    static const int SIZES[][3] = {{4, 4, 2}, {3, 11, 1}, {4, 4, 4}, {13, 1, 5}, {7, 7, 7}};
    vw_coords *set = new_set(new_manager(3), surface(211), ONES);
    for (int i = 0; i < COUNT(SIZES); i++) {
        begin_round("%d x %d x %d", SIZES[i][0], SIZES[i][1], SIZES[i][2]);
        vw_window_options window = vw_window_cube(1, 1 + i % 2);
        memcpy(window.kernel_size, SIZES[i], sizeof SIZES[i]);
        const mapping m = window_over(set, window);
        check_links(m);
        for (precision p = 0; p < precision_count(); p++) {
            check_layer(m, random_form(p), 5);
            check_conv(m, form_of(p, PACKED), 16, 32, 0);
        }
        end_round();
    }
}

static void check_point_maps(int dimension, precision p, int channels)
{
    vw_coord_manager *manager = new_manager(dimension);
    int stride[VW_MAX_DIMENSION];
    random_strides(stride, 3);
    const vw_insert_options options = at_stride(stride);
    const mapping voxels = quantisation(manager, random_points(dimension, 200, ONES));
    const matrix keep = random_integers(voxels.forward.outputs, 1, 0, 1);
    vw_coords *sets[3] = {voxels.output};
    sets[1] = new_set(manager, random_coordinates(dimension, 120, stride), stride);
    sets[2] = new_set(manager, random_coordinates(dimension, 90, ONES), ONES);
    const int points = dimension < 6 ? 60 : 6; /* each has 2^D corners */
    const form f = random_form(p);
    check_pools(voxels, f, channels);
    check_pools(pruning(sets[0], keep, upload_vector(keep, VW_UINT8)), f, channels);
    check_pools(interpolation(sets[1], random_points(dimension, points, stride)), f, channels);
    check_pools(splat(manager, random_points(dimension, points, stride), &options), f, channels);
    check_union(sets, random_int(1, 3), f, channels);
    check_global(global(sets[0], NULL), f, channels);
}

static void quantising_pruning_interpolating_uniting_and_global_layers_match(void **state)
{
    (void)state;
    static const int CHANNELS[VW_MAX_DIMENSION] = {384, 96, 67, 32, 17, 8, 5, 4};
    for (int dimension = 1; dimension <= VW_MAX_DIMENSION; dimension++) {
        for (precision p = 0; p < precision_count(); p++) {
            begin_round("%d dimensions", dimension);
            check_point_maps(dimension, p, CHANNELS[dimension - 1]);
            end_round();
        }
    }
}

/* Two long batch items, interleaved, and with `short_ones` some of a row or a few dozen. */
static matrix long_items(bool short_ones)
{
    const matrix rows = filled(31013, 2, 0);
    for (int i = 0; i < rows.rows; i++) {
        row_of(rows, i)[0] = short_ones && i % 97 == 0 ? 10 + i / 97 % 11 : 3 * (uniform(0, 3) < 1);
        row_of(rows, i)[1] = i;
    }
    if (short_ones)
        row_of(rows, 12345)[0] = 1;
    return rows;
}

static void groups_may_have_tens_of_thousands_of_rows(void **state)
{
    (void)state;
    /* Long ones alone too, as beside short ones their averages would hardly count in a norm. */
    for (int short_ones = 0; short_ones < 2; short_ones++) {
        const matrix rows = long_items(short_ones);
        vw_coord_manager *manager = new_manager(1);
        const mapping items = global(new_set(manager, rows, ONES), NULL);
        /* Each batch item's points fall in one voxel, and so in one cell. */
        const matrix points = multiply(rows, MATRIX(2, 1, 1 / 32768.0));
        const mapping voxels = quantisation(manager, points);
        const mapping corners = interpolation(voxels.output, points);
        check_links(items);
        check_links(voxels);
        check_links(corners);
        for (precision p = short_ones; p < precision_count(); p += 2) {
            check_global(items, random_form(p), 5);
            check_pools(voxels, random_form(p), 4);
            check_pools(corners, random_form(p), 4);
        }
    }
}

static void rows_whose_batch_item_is_not_in_the_origin_meet_zeros(void **state)
{
    (void)state;
    vw_coord_manager *manager = new_manager(2);
    vw_coords *origin;
    new_set(manager, MATRIX(3, 2, 0, 0, 5, 0, 0), ONES);
    assert_ok(vw_coords_origin(manager, &origin));
    const mapping m = global(new_set(manager, random_coordinates(2, 100, ONES), ONES), origin);
    check_links(m);
    check_pools(m, form_of(SINGLE, PACKED), 6);
    check_broadcasts(m, form_of(SINGLE, PACKED), 6);
}

static void in_a_maximum_the_first_nan_wins_and_minus_infinity_counts(void **state)
{
    (void)state;
    const matrix x = MATRIX(3, 1, NAN, -INFINITY, NAN, INFINITY, -INFINITY, 2, NAN, -INFINITY);
    vw_coords *set = new_set(new_manager(1), MATRIX(2, 0, 0, 0, 1, 0, 2), ONES);
    vw_window_options cell = vw_window_cube(3, 3);
    cell.pooling = true;
    vw_map *const maps[] = {global(set, NULL).map, window_over(set, cell).map};
    for (int i = 0; i < 2 * (int)precision_count(); i++) {
        const form f = form_of(i / 2, PACKED);
        const vw_tensor *output = features(f, blank(1, 3));
        const vw_tensor *winners = upload(blank(1, 3), VW_INT32);
        assert_ok(vw_sparse_pool(maps[i % 2], VW_POOL_MAX, features(f, x), output, winners));
        assert_holds(winners, MATRIX(3, 1, 0, 0), 0);
        const double *y = download(output).values;
        assert_true(isnan(y[0]) && isnan(y[1]) && y[2] == -INFINITY);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        fixture_test(every_kind_of_layer_matches_the_reference),
        fixture_test(kernels_may_have_more_offsets_than_a_mask_has_bits),
        fixture_test(quantising_pruning_interpolating_uniting_and_global_layers_match),
        fixture_test(groups_may_have_tens_of_thousands_of_rows),
        fixture_test(rows_whose_batch_item_is_not_in_the_origin_meet_zeros),
        fixture_test(in_a_maximum_the_first_nan_wins_and_minus_infinity_counts),
    };
    return run_on_devices(tests);
}
