/* Results do not depend on how the work is shared out. */
#include "calls.h"
#include "reference.h"
#include "warp/tier.h"

static const recipe SPACES[] = {
    {UNIT | ZERO_BOUNDARY, {16}},
    {UNIT | ZERO_BOUNDARY | ORTHONORMAL, {3, 3}},
    {UNIT, {2, 2, 2}},
    {UNIT | BOXES, {3, 2}},
};

/* Of every result for two items of 10,000 points. It ends with a backward call. */
static uint64_t digest_of(vw_warp_space *space, vw_dtype dtype, bool grid)
{
    static const int64_t GRIDS[][3] = {{10007}, {97, 103}, {19, 23, 23}};
    reseed(5);
    take_digest();
    job j = new_job(space, dtype, 2, grid ? 0 : 10007);
    picture p = new_picture(&j, grid ? 2 : 1, 9);
    if (grid)
        use_grid(&j, &p, GRIDS[j.n - 1]);
    const matrix moved = moved_by(j), output = resampled(j, p);
    assert_true(isfinite(largest(resample_backward(j, p, output, TO_ALL).theta[0])));
    assert_true(isfinite(largest(points_backward(j, moved, TO_ALL).theta[0])));
    return take_digest();
}

static void the_bits_are_the_same_on_every_run_and_thread_count(void **state)
{
    (void)state;
    vw_context *contexts[] = {new_context(NULL, 1, NULL), new_context(NULL, 2, NULL),
                              new_context(NULL, 5, NULL)};
    for (int i = 0; i < 2 * COUNT(SPACES); i++) {
        const vw_dtype dtype = (i + i / 2) % 2 ? VW_FLOAT64 : VW_FLOAT32;
        vw_warp_space *space = NULL;
        uint64_t first = 0;
        for (int run = 0; run < 4; run++) { /* the last repeats the one before */
            begin_round("space %d, grid %d, run %d", i / 2, i % 2, run);
            use_context(contexts[run < 3 ? run : 2]);
            space = run < 3 ? new_space(SPACES[i / 2]) : space;
            const uint64_t digest = digest_of(space, dtype, i % 2);
            first = run ? first : digest;
            assert_int_equal(digest, first);
            end_round();
        }
    }
}

static void every_tier_gives_the_same_bits(void **state)
{
    (void)state;
    if (!on_gpu())
        skip();
    for (int i = 0; i < 4 * COUNT(SPACES); i++) {
        const vw_dtype dtype = i % 2 ? VW_FLOAT64 : VW_FLOAT32;
        const bool grid = i / 2 % 2;
        begin_round("space %d, grid %d, %s", i / 4, grid, vw_dtype_name(dtype));
        vw_warp_space *space = new_space(SPACES[i / 4]);
        const uint64_t unforced = digest_of(space, dtype, grid);
        for (vw_tier tier = VW_TIER_GLOBAL; tier <= VW_TIER_TABLES; tier++) {
            vw_warp_space_force_tier(space, tier);
            assert_int_equal(digest_of(space, dtype, grid), unforced);
            assert_int_equal(vw_warp_space_latest_tier(space), tier);
        }
        end_round();
    }
}

static void a_space_too_large_for_shared_memory_is_right(void **state)
{
    (void)state;
    vw_warp_space *space = new_space((recipe){UNIT | ZERO_BOUNDARY, {64, 64}});
    vw_warp_space_force_tier(space, VW_TIER_TABLES);
    job j = new_job(space, VW_FLOAT64, 2, 61);
    scatter_points(&j, j.count, 0, false);
    const matrix upstream = random_matrix(j.points.rows, j.n, VW_FLOAT32);
    /* Scaled like theta, so that the differences' steps stay far below a cell's size. */
    const matrix change = scaled(random_matrix(2, j.leg[0].theta.columns, VW_FLOAT64), 0.01);
    const matrix terms = reshaped(multiply(slope_by_theta(j, 0, change), upstream), 2);
    const double scale = largest(column_sums(transposed(apply(fabs, terms))));
    for (; j.dtype >= VW_FLOAT32; j.dtype--) {
        assert_points(j.dtype, moved_by(j), true_points(j));
        const matrix to_theta = points_backward(j, upstream, TO_THETA).theta[0];
        assert_within(column_sums(transposed(multiply(to_theta, change))),
                      column_sums(transposed(terms)), by_dtype(j.dtype, 1e-3, 1e-6) * scale);
        if (on_gpu())
            assert_int_equal(vw_warp_space_latest_tier(space), VW_TIER_GLOBAL);
    }
}

static void many_copies_of_points_give_as_many_times_the_gradient(void **state)
{
    (void)state;
    for (int i = 0; i < COUNT(SPACES); i++) {
        job j = new_job(new_space(SPACES[i]), i % 2 ? VW_FLOAT32 : VW_FLOAT64, 1, 13);
        matrix upstream = random_matrix(j.count, j.n, VW_FLOAT32);
        const matrix once = points_backward(j, upstream, TO_THETA).theta[0];
        for (int doubling = 0; doubling < 11; doubling++, j.count *= 2) {
            j.points = stack(j.points, j.points);
            upstream = stack(upstream, upstream);
        }
        assert_close(points_backward(j, upstream, TO_THETA).theta[0], scaled(once, 2048),
                     by_dtype(j.dtype, 1e-3, 1e-7));
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        warp_test(the_bits_are_the_same_on_every_run_and_thread_count),
        warp_test(every_tier_gives_the_same_bits),
        warp_test(a_space_too_large_for_shared_memory_is_right),
        warp_test(many_copies_of_points_give_as_many_times_the_gradient),
    };
    return run_on_devices(tests);
}
