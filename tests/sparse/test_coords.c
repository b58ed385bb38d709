/* Coordinate sets and maps against the reference: their rows, their order and their keys. */
#include "checks.h"

static const int TWOS[VW_MAX_DIMENSION] = {2, 2, 2, 2, 2, 2, 2, 2};

static const char *id_of(const vw_coords *set)
{
    return vw_coords_get_info(set)->id;
}

/* On the host or the device, by rows or by columns. */
static vw_tensor *place_points(matrix points, vw_dtype dtype)
{
    vw_tensor *(*const put)(matrix, vw_dtype) = random_int(0, 1) ? on_host : upload;
    if (random_int(0, 1))
        return put(points, dtype);
    vw_tensor *tensor = put(transpose_blocks(points, 1), dtype);
    reshape(tensor, 2, (int64_t[]){points.rows, points.columns});
    tensor->strides[0] = 1;
    tensor->strides[1] = points.rows;
    return tensor;
}

static void check_insertion_and_lookup(int dimension, vw_dtype dtype)
{
    vw_insert_options options = vw_insert_defaults();
    random_strides(options.tensor_stride, 3);
    options.round_to_stride = random_int(0, 1);
    for (int axis = random_int(0, 1) * dimension; axis < dimension; axis++)
        options.voxel_size[axis] = uniform(0.3, 2);
    const bool batched = random_int(0, 2);
    const matrix points = rounded(batched ? random_points(dimension, 300, TWOS)
                                          : multiply(random_matrix(300, dimension, VW_FLOAT64),
                                                     filled(1, 1, 1 + 12.0 / dimension)),
                                  dtype);
    const mapping m =
        insertion(new_manager(dimension), points, place_points(points, dtype), &options);
    check_links(m);

    const matrix set = coordinates_of(m.output);
    const matrix queries = stack(rounded(random_points(dimension, 100, TWOS), dtype), set);
    const vw_tensor *rows =
        upload_vector(blank(queries.rows, 1), random_int(0, 1) ? VW_INT32 : VW_INT64);
    assert_ok(vw_coords_lookup(m.output, place_points(queries, dtype), rows));
    assert_holds(rows, find_rows(set, round_down(queries, ONES)), 0);
}

static void points_of_any_dtype_and_layout_are_filed_and_found(void **state)
{
    (void)state;
    static const vw_dtype DTYPES[] = {VW_INT32, VW_INT64, VW_FLOAT32, VW_FLOAT64};
    for (int i = 0; i < 12 * VW_MAX_DIMENSION; i++) {
        begin_round("%d: %s in %d dimensions", i, vw_dtype_name(DTYPES[i % 4]), 1 + i / 12);
        check_insertion_and_lookup(1 + i / 12, DTYPES[i % 4]);
        end_round();
    }
}

static void voxels_come_from_a_division_in_float64(void **state)
{
    (void)state;
    /* At many of these, float32 or a product with the reciprocal gives the next voxel. */
    const matrix tenths = multiply(random_integers(2000, 1, -5000, 5000), filled(1, 1, 0.1));
    vw_insert_options options = vw_insert_defaults();
    options.voxel_size[0] = 0.1;
    insertion(new_manager(1), tenths, upload(tenths, VW_FLOAT64), &options);
    insertion(new_manager(1), rounded(tenths, VW_FLOAT32), upload(tenths, VW_FLOAT32), &options);
}

static void a_taken_key_gives_a_fresh_id_and_striding_inherits_one(void **state)
{
    (void)state;
    vw_coord_manager *manager = new_manager(2);
    const matrix rows = random_coordinates(2, 50, ONES);
    vw_insert_options options = vw_insert_defaults();
    options.id = "skip";
    vw_coords *sets[6];
    sets[0] = new_set(manager, rows, ONES);
    sets[1] = new_set(manager, rows, ONES);
    sets[2] = insertion(manager, rows, upload(rows, VW_INT32), &options).output;
    sets[3] = insertion(manager, rows, upload(rows, VW_INT32), &options).output;
    assert_string_equal(id_of(sets[0]), "");
    assert_string_equal(id_of(sets[2]), "skip");
    assert_ptr_equal(vw_coords_find(manager, ONES, NULL), sets[0]);
    assert_null(vw_coords_find(manager, TWOS, NULL));

    vw_coords *found;
    assert_ok(vw_coords_stride(sets[2], TWOS, NULL, &sets[4]));
    assert_ok(vw_coords_stride(sets[2], TWOS, "", &sets[5]));
    assert_string_equal(id_of(sets[4]), "skip");
    assert_string_equal(id_of(sets[5]), "");
    assert_ok(vw_coords_stride(sets[0], TWOS, NULL, &found));
    assert_ptr_equal(found, sets[5]);
    assert_ok(vw_coords_stride(sets[1], TWOS, "skip", &found));
    assert_ptr_equal(found, sets[4]);
    assert_ok(vw_coords_stride(sets[1], ONES, NULL, &found));
    assert_ptr_equal(found, sets[1]);
    for (int i = 0; i < 6; i++) {
        assert_ptr_equal(vw_coord_manager_get(manager, i), sets[i]);
        assert_ptr_equal(vw_coords_find(manager, i < 4 ? ONES : TWOS, id_of(sets[i])), sets[i]);
    }
    assert_null(vw_coord_manager_get(manager, 6));
}

static void check_bounds(vw_coords *set)
{
    const matrix rows = coordinates_of(set);
    int32_t least[1 + VW_MAX_DIMENSION];
    int32_t greatest[1 + VW_MAX_DIMENSION];
    assert_ok(vw_coords_get_bounds(set, least, greatest));
    for (int column = 0; column < rows.columns; column++) {
        double low = INFINITY;
        double high = -INFINITY;
        for (int64_t i = 0; i < rows.rows; i++) {
            low = fmin(low, row_of(rows, i)[column]);
            high = fmax(high, row_of(rows, i)[column]);
        }
        assert_true(least[column] == low && greatest[column] == high);
    }
}

static void check_derived_sets(int dimension)
{
    vw_coord_manager *manager = new_manager(dimension);
    int strides[3][VW_MAX_DIMENSION];
    vw_coords *sets[3];
    for (int i = 0; i < 3; i++) {
        random_strides(strides[i], 3);
        sets[i] = new_set(manager, random_coordinates(dimension, 150, strides[i]), strides[i]);
    }
    int product[VW_MAX_DIMENSION];
    for (int axis = 0; axis < VW_MAX_DIMENSION; axis++)
        product[axis] = strides[0][axis] * strides[1][axis];
    vw_coords *strided;
    assert_ok(vw_coords_stride(sets[0], strides[1], "strided", &strided));
    assert_set(strided, distinct(round_down(coordinates_of(sets[0]), product)), product);
    check_bounds(strided);

    vw_coords *united = union_of(sets, 3);
    assert_ptr_not_equal(union_of(sets, 1), sets[0]);
    check_links(matching(sets[1], united));
    check_links(matching(sets[1], sets[2]));
    check_links(global(united, NULL));

    const matrix keep = random_integers(vw_coords_get_info(united)->rows, 1, 0, 2);
    check_links(pruning(united, keep, upload_vector(keep, VW_UINT8)));
    check_links(pruning(united, keep, reshape(on_host(keep, VW_UINT8), 1, &keep.rows)));

    vw_insert_options options = at_stride(strides[2]);
    options.voxel_size[0] = 0.7;
    check_links(splat(manager, random_points(dimension, 20, strides[2]), &options));
    check_links(interpolation(sets[0], random_points(dimension, 20, strides[0])));
}

static void derived_sets_and_their_maps_have_the_documented_order(void **state)
{
    (void)state;
    for (int dimension = 1; dimension <= VW_MAX_DIMENSION; dimension++) {
        begin_round("%d dimensions", dimension);
        check_derived_sets(dimension);
        end_round();
    }
}

static void the_origin_lists_every_batch_index_so_far(void **state)
{
    (void)state;
    vw_coord_manager *manager = new_manager(1);
    vw_coords *set = new_set(manager, MATRIX(2, 9, 1, 4, 1, 9, -3, 9, 1), ONES);
    vw_coords *origin;
    vw_coords *later;
    assert_ok(vw_coords_origin(manager, &origin));
    assert_set(origin, MATRIX(2, 4, 0, 9, 0), (int[]){0});
    new_set(manager, MATRIX(2, 4, 7), ONES);
    assert_ok(vw_coords_origin(manager, &later));
    assert_ptr_equal(later, origin);

    new_set(manager, MATRIX(2, INT32_MAX, 5, 6, 5), ONES);
    assert_ok(vw_coords_origin(manager, &later));
    assert_set(later, MATRIX(2, 4, 0, 6, 0, 9, 0, INT32_MAX, 0), (int[]){0});
    assert_same(coordinates_of(origin), MATRIX(2, 4, 0, 9, 0));
    const vw_batches *batches;
    assert_ok(vw_coords_get_batches(set, &batches));
    assert_int_equal(batches->count, 4);
    assert_memory_equal(batches->indices, ((int32_t[]){4, 6, 9, INT32_MAX}), 4 * sizeof(int32_t));
    assert_memory_equal(batches->sizes, ((int32_t[]){1, 0, 2, 0}), 4 * sizeof(int32_t));
}

static void every_kind_of_window_has_the_right_output_and_links(void **state)
{
    (void)state;
    for (int dimension = 1; dimension <= VW_MAX_DIMENSION; dimension++) {
        for (layer_kind kind = 0; kind < LAYER_KINDS; kind++) {
            for (vw_region region = 0; region <= VW_REGION_CUSTOM; region++) {
                begin_round("%d dimensions, kind %d, region %d", dimension, kind, region);
                check_links(random_layer(dimension, kind, region, random_int(0, 2) == 0));
                end_round();
            }
        }
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        fixture_test(points_of_any_dtype_and_layout_are_filed_and_found),
        fixture_test(voxels_come_from_a_division_in_float64),
        fixture_test(a_taken_key_gives_a_fresh_id_and_striding_inherits_one),
        fixture_test(derived_sets_and_their_maps_have_the_documented_order),
        fixture_test(the_origin_lists_every_batch_index_so_far),
        fixture_test(every_kind_of_window_has_the_right_output_and_links),
    };
    return run_on_devices(tests);
}
