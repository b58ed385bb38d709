/* Resampling against plain interpolation at the points that the flow's own tests vouch for. */
#include "calls.h"
#include "reference.h"

static matrix moved_in_float64(job j)
{
    j.dtype = VW_FLOAT64;
    return moved_by(j);
}

static void check_picture(job j, picture p)
{
    const matrix upstream = random_matrix(j.items * p.channels, j.count, VW_FLOAT32);
    const sampling s = true_sampling(j, p, moved_in_float64(j), upstream);
    /* The data's slopes, of up to ten or so, magnify the points' errors. */
    assert_close(resampled(j, p), s.output, by_dtype(j.dtype, 1e-4, 1e-8));

    job wide = j;
    wide.dtype = VW_FLOAT64;
    const gradients expected = points_backward(wide, s.moved_gradient, TO_ALL);
    const double tolerance = by_dtype(j.dtype, 1e-3, 1e-7);
    const gradients g = resample_backward(j, p, upstream, TO_ALL);
    assert_close(g.data, s.data_gradient, tolerance);
    assert_close(resample_backward(j, p, upstream, TO_DATA).data, s.data_gradient, tolerance);
    for (int k = 0; k < j.legs; k++) {
        assert_close(g.theta[k], expected.theta[k], tolerance);
        assert_close(resample_backward(j, p, upstream, 1U << k).theta[k], expected.theta[k],
                     tolerance);
    }
    if (p.at_points) {
        assert_close(g.points, expected.points, tolerance);
        assert_close(resample_backward(j, p, upstream, TO_POINTS).points, expected.points,
                     tolerance);
    }
}

static picture picture_for(job j, int64_t items)
{
    return new_picture(&j, items, j.n > 3 ? 2 : 8 - j.n);
}

/* Its inner points miss the data's samples, where slopes are one-sided. */
static const int64_t *grid_for(job j)
{
    static const int64_t SHAPES[][MAX_N] = {{38},         {12, 14}, {8, 4, 8},
                                            {2, 8, 2, 8}, {0},      {2, 2, 8, 2, 1, 2}};
    return SHAPES[j.n - 1];
}

static void check_points(job j)
{
    for (int i = 0; i < 4; i++) {
        begin_round("variant %d", i);
        picture p = picture_for(j, i % 2 ? 1 : j.items);
        p.zero_outside = i / 2;
        scatter_points(&j, j.count, 0.3 / j.n, i % 3 == 0);
        check_picture(j, p);
        end_round();
    }
}

static void data_is_blended_at_given_points(void **state)
{
    (void)state;
    for_each_recipe(check_points, 23);
}

static void check_grids(job j)
{
    for (int i = 0; i < 2; i++) {
        picture p = picture_for(j, random_int(1, 2));
        p.zero_outside = i;
        use_grid(&j, &p, grid_for(j));
        check_picture(j, p);
    }
}

static void data_is_blended_on_a_grid(void **state)
{
    (void)state;
    for_each_recipe(check_grids, 0);
}

static void check_labels(job j)
{
    static const vw_dtype DTYPES[] = {VW_UINT8, VW_INT64, VW_FLOAT16, VW_FLOAT32};
    for (int i = 0; i < COUNT(DTYPES); i++) {
        picture p = picture_for(j, random_int(1, 2));
        p.dtype = DTYPES[i];
        p.nearest = true;
        p.zero_outside = random_int(0, 1);
        p.data = random_integers(p.data.rows, p.data.columns, 1, 200);
        if (p.dtype == VW_INT64) /* more than a float32 or an int32 holds */
            p.data = add(p.data, MATRIX(1, 0x1p50));
        job k = j;
        if (random_int(0, 1))
            use_grid(&k, &p, grid_for(j));
        const sampling s = true_sampling(k, p, moved_in_float64(k), blank(0, 0));
        const matrix clear = transposed(s.clear);
        assert_true(column_sums(clear).values[0] > (double)k.count);
        assert_same(keep_rows(transpose_blocks(resampled(k, p), k.items), clear),
                    keep_rows(transpose_blocks(s.output, k.items), clear));
    }
}

static void labels_take_the_nearest_sample(void **state)
{
    (void)state;
    for_each_recipe(check_labels, 23);
}

static void with_no_time_it_is_plain_interpolation(void **state)
{
    (void)state;
    job j = new_job(new_space((recipe){UNIT, {4}}), VW_FLOAT32, 1, 6);
    j.leg[0].time = 0;
    j.points = MATRIX(1, -1, 0.125, 0.375, 1, 2, NAN);
    picture p = {VW_UINT8, 1, 1, {5}, {0}, MATRIX(5, 10, 20, 30, 40, 50), true, false, true};
    assert_same(resampled(j, p), MATRIX(6, 10, 20, 30, 50, 50, 0));
    p.zero_outside = true;
    assert_same(resampled(j, p), MATRIX(6, 0, 20, 30, 50, 0, 0));
    p.nearest = false;
    p.dtype = j.dtype;
    const matrix blended = resampled(j, p);
    assert_close(((matrix){1, 5, blended.values}), MATRIX(5, 0, 15, 25, 50, 0), 1e-6);
    assert_true(isnan(blended.values[5]));
}

static void a_missing_sample_spoils_only_the_points_beside_it(void **state)
{
    vw_warp_space_options line = vw_warp_space_defaults();
    line.dimension = 1;
    vw_warp_space *space;
    assert_ok(vw_warp_space_create(*state, &line, &space));
    const vw_warp warp = vw_warp_of(space, upload(filled(1, 3, 0), VW_FLOAT64));
    const vw_tensor *data =
        view(MATRIX(3, NAN, 2, 4), VW_FLOAT64, ROW_MAJOR, 3, (int64_t[]){1, 1, 3});
    const vw_tensor *output = view(blank(1, 4), VW_FLOAT64, ROW_MAJOR, 3, (int64_t[]){1, 1, 4});
    const vw_tensor *slopes = view(blank(4, 1), VW_FLOAT64, ROW_MAJOR, 3, (int64_t[]){1, 4, 1});
    vw_resample_options options = vw_resample_defaults();
    options.zero_outside = true;
    options.points = upload(MATRIX(1, -3, 0.75, 1.25, 3), VW_FLOAT64);
    assert_ok(vw_warp_resample(&warp, data, &options, output));
    assert_same(fetch(output), MATRIX(4, 0, 3, 2, 0));
    assert_ok(vw_warp_resample_backward(&warp, data, &options, output, NULL, NULL, slopes));
    assert_same(fetch(slopes), MATRIX(1, 0, 12, -16, 0));
    vw_warp_space_destroy(&space);
}

static void axes_may_have_one_sample_and_channels_be_any_number(void **state)
{
    (void)state;
    for (int i = 0; i < 6; i++) {
        begin_round("variant %d", i);
        job j = new_job(new_space((recipe){0, {2, 2, 2}}), i % 2 ? VW_FLOAT32 : VW_FLOAT64, 3, 0);
        j.how = i % 3;
        picture p = {.dtype = j.dtype, .items = 3, .channels = 1 + 2 * i, .from = {4, 4, 4}};
        int64_t to[] = {6, 6, 6};
        p.from[i % 3] = to[i / 2] = 1;
        p.data = random_matrix(p.items * p.channels, 16, VW_FLOAT32);
        use_grid(&j, &p, to);
        check_picture(j, p);
        end_round();
    }
}

static void check_chain(job j)
{
    recipe r = {j.n > 3 || random_int(0, 1) ? BOXES : 0, {0}};
    for (int i = 0; i < j.n; i++)
        r.boxes[i] = 1 + i % 2;
    add_leg(&j, new_space(r));
    j.leg[1].time /= 4; /* so that many points stay on the data */
    picture p = picture_for(j, j.items);
    check_picture(j, p);
    use_grid(&j, &p, grid_for(j));
    check_picture(j, p);
}

static void a_chain_goes_from_the_first_domain_to_the_last(void **state)
{
    (void)state;
    for_each_recipe(check_chain, 23);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        warp_test(data_is_blended_at_given_points),
        warp_test(data_is_blended_on_a_grid),
        warp_test(labels_take_the_nearest_sample),
        warp_test(with_no_time_it_is_plain_interpolation),
        warp_test(a_missing_sample_spoils_only_the_points_beside_it),
        warp_test(axes_may_have_one_sample_and_channels_be_any_number),
        warp_test(a_chain_goes_from_the_first_domain_to_the_last),
    };
    return run_on_devices(tests);
}
