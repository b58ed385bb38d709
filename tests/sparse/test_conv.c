/* Convolution at the channel counts, layouts and row counts that choose among its kernels. */
#include "checks.h"
#include "sampled.h"

static void every_channel_pair_works_aligned_or_not(void **state)
{
    (void)state;
    static const int PAIRS[][2] = {{1, 1},     {3, 32},    {32, 3},    {5, 7},     {16, 24},
                                   {32, 32},   {64, 64},   {40, 72},   {96, 96},   {128, 96},
                                   {128, 128}, {192, 136}, {256, 256}, {384, 256}, {64, 384}};
    const mapping narrow = submanifold(surface(331));
    /* Fewer offsets and rows for the wide ones keep the reference quick. */
    const mapping wide = submanifold(random_coordinates(1, 199, ONES));
    for (int i = 0; i < COUNT(PAIRS); i++) {
        const int from = PAIRS[i][0];
        const int to = PAIRS[i][1];
        const mapping m = from * to < 64 * 64 ? narrow : wide;
        /* The scale's gradient for one channel is one sum, which may all but cancel. */
        const int fused = to > 1 ? EVERYTHING : RESIDUAL | RELU;
        for (precision p = 0; p < precision_count(); p++) {
            check_conv(m, form_of(p, PACKED), from, to, 0);
            check_conv(m, form_of(p, SLICED), from, to, fused);
            check_conv(m, form_of(p, RAGGED), from, to, (i + p) % 2 ? fused | IN_PLACE : 0);
        }
    }
}

static void scale_bias_residual_and_relu_fuse_in_any_combination(void **state)
{
    (void)state;
    /* A strided window of one offset leaves some outputs with no input. */
    const mapping full = submanifold(surface(101));
    const mapping holed = window_over(full.output, vw_window_cube(1, 2));
    for (int fused = 0; fused <= (EVERYTHING | IN_PLACE); fused++) {
        for (precision p = 0; p < precision_count(); p++) {
            check_conv(full, random_form(p), 8, 16, fused);
            check_conv(holed, random_form(p), 16, 11, fused);
        }
    }
}

static void a_few_thousand_rows_work_up_and_down_a_level(void **state)
{
    (void)state;
    const mapping same = submanifold(surface(3001));
    const mapping down = window_over(same.output, vw_window_cube(2, 2));
    const mapping pointwise = window_over(same.output, vw_window_cube(1, 1));
    for (precision p = 0; p < precision_count(); p += 2) {
        check_conv(same, form_of(p, PACKED), 16, 24, EVERYTHING);
        check_conv(down, form_of(p, SLICED), 32, 64, 0);
        check_conv(transposed(down), form_of(p, PACKED), 64, 32, BIAS);
        check_conv(pointwise, form_of(p, RAGGED), 40, 24, RELU);
    }
}

static void channelwise_and_pooling_take_any_channel_count(void **state)
{
    (void)state;
    static const int CHANNELS[] = {1, 3, 32, 96, 131, 384};
    const mapping m = submanifold(random_coordinates(2, 150, ONES));
    for (int i = 0; i < COUNT(CHANNELS); i++) {
        for (precision p = 0; p < precision_count(); p++) {
            check_channelwise(m, random_form(p), CHANNELS[i]);
            check_pools(m, random_form(p), CHANNELS[i]);
        }
    }
}

static void the_tests_own_16_bit_rounding_is_ieees(void **state)
{
    (void)state;
    const matrix x = MATRIX(1, -1.5, 1 + 0x1p-11, 1 + 0x3p-11, 1 + 0x3p-8, 0x3p-25, 65519);
    assert_memory_equal(on_host(x, VW_FLOAT16)->data,
                        ((uint16_t[]){0xBE00, 0x3C00, 0x3C02, 0x3C0C, 0x0002, 0x7BFF}), 12);
    assert_memory_equal(on_host(x, VW_BFLOAT16)->data,
                        ((uint16_t[]){0xBFC0, 0x3F80, 0x3F80, 0x3F82, 0x33C0, 0x4780}), 12);
    assert_same(rounded(x, VW_FLOAT16), MATRIX(1, -1.5, 1, 1 + 0x1p-9, 1 + 0x3p-8, 0x1p-23, 65504));
    assert_same(rounded(x, VW_BFLOAT16), MATRIX(1, -1.5, 1, 1, 1 + 0x1p-6, 0x3p-25, 65536));
}

/* With the next test's, these pairs choose every variant of the kernels. */
static void tens_of_thousands_of_rows_take_wider_tiles(void **state)
{
    (void)state;
    static const int PAIRS[][2] = {{24, 64}, {96, 24}, {24, 128}, {64, 128}, {96, 96}};
    const mapping same = submanifold(surface(30011));
    const mapping down = window_over(same.output, vw_window_cube(3, 2));
    for (precision p = 0; p < precision_count(); p++) {
        for (int i = 0; i < COUNT(PAIRS) && p != HALF_MIXED && p != BRAIN_MIXED; i++)
            check_conv_sample(same, form_of(p, PACKED), PAIRS[i][0], PAIRS[i][1]);
        check_conv_sample(down, form_of(p, PACKED), 128, 192);
    }
}

static void a_large_scene_gives_each_block_many_tiles(void **state)
{
    (void)state;
    static const int PAIRS[][2] = {{3, 32}, {32, 32}, {64, 64}, {96, 136}, {128, 128}, {256, 256}};
    static const precision PRECISIONS[] = {SINGLE, DOUBLE, HALF, BRAIN_MIXED, TF32};
    const mapping m = submanifold(surface(150001));
    check_links(m);
    check_pool_sample(m, form_of(HALF, PACKED), 96);
    for (int i = 0; i < COUNT(PAIRS); i++)
        for (int j = 0; j < COUNT(PRECISIONS); j++)
            check_conv_sample(m, form_of(PRECISIONS[j], PACKED), PAIRS[i][0], PAIRS[i][1]);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        fixture_test(the_tests_own_16_bit_rounding_is_ieees),
        fixture_test(every_channel_pair_works_aligned_or_not),
        fixture_test(scale_bias_residual_and_relu_fuse_in_any_combination),
        fixture_test(a_few_thousand_rows_work_up_and_down_a_level),
        fixture_test(channelwise_and_pooling_take_any_channel_count),
    };
    const struct CMUnitTest large[] = {
        fixture_test(tens_of_thousands_of_rows_take_wider_tiles),
        fixture_test(a_large_scene_gives_each_block_many_tiles),
    };
    const int status = run_on_devices(tests);
    return run_on_gpu(large) | status;
}
