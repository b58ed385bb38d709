/* Batch norm by itself, and frozen within a convolution. */
#include "checks.h"

static const double EPSILON = 1e-2;
static const double MOMENTUM = 0.25;

enum {
    FROZEN = 2 * IN_PLACE,
};

static double inverse_deviation(double variance)
{
    return 1 / sqrt(variance + EPSILON);
}

static matrix times(matrix m, double factor)
{
    return multiply(m, filled(1, 1, factor));
}

static matrix column_means(matrix m)
{
    return times(column_sums(m), 1 / (double)m.rows);
}

static matrix random_variances(int channels, vw_dtype dtype)
{
    return rounded(add(random_matrix(1, channels, VW_FLOAT64), filled(1, 1, 1.5)), dtype);
}

static vw_dtype dtype_of_sums(form f)
{
    return f.features == VW_FLOAT64 ? VW_FLOAT64 : VW_FLOAT32;
}

/* A forward call, with what the reference made of it. */
typedef struct normalised {
    vw_batch_norm_options options;
    const vw_tensor *input, *output;
    matrix normal, factor; /* before the weight; and what multiplies the input in all */
} normalised;

static normalised check_forward(form f, matrix x, int fused)
{
    const int channels = (int)x.columns;
    const matrix weight = random_or(fused & SCALE, 1, channels, f.parameters, 1);
    const matrix bias = random_or(fused & BIAS, 1, channels, f.parameters, 0);
    const matrix residual = random_or(fused & RESIDUAL, x.rows, channels, f.features, 0);
    const matrix old_mean = random_matrix(1, channels, f.parameters);
    const matrix old_variance = random_variances(channels, f.parameters);
    normalised made = {vw_batch_norm_defaults(), .input = features(f, x)};
    vw_batch_norm_options *options = &made.options;
    options->epsilon = EPSILON;
    options->momentum = MOMENTUM;
    options->frozen = fused & FROZEN;
    options->relu = fused & RELU;
    options->weight = fused & SCALE ? per_channel(f, weight) : NULL;
    options->bias = fused & BIAS ? per_channel(f, bias) : NULL;
    options->residual = fused & RESIDUAL ? features(f, residual) : NULL;
    options->running_mean = per_channel(f, old_mean);
    options->running_variance = per_channel(f, old_variance);
    options->batches = reshape(upload(MATRIX(1, 7), VW_INT64), 0, NULL);
    options->statistics = upload(blank(2, channels), dtype_of_sums(f));
    made.output = options->residual && fused & IN_PLACE ? options->residual : blank_features(f, x);
    assert_ok(vw_sparse_batch_norm(current_context(), made.input, options, made.output));

    const matrix mean = options->frozen ? old_mean : column_means(x);
    const matrix centred = subtract(x, mean);
    const matrix variance =
        options->frozen ? old_variance : column_means(multiply(centred, centred));
    made.normal = multiply(centred, apply(inverse_deviation, variance));
    made.factor = multiply(weight, apply(inverse_deviation, variance));
    const matrix y = add(add(multiply(made.normal, weight), bias), residual);
    assert_holds(made.output, options->relu ? apply(relu, y) : y, f.tolerance);
    assert_holds(options->statistics, stack(mean, variance), f.tolerance);

    const double share = options->frozen ? 0 : MOMENTUM;
    const matrix unbiased = times(variance, (double)x.rows / (double)(x.rows - 1));
    assert_holds(options->running_mean, add(times(old_mean, 1 - share), times(mean, share)),
                 f.tolerance);
    assert_holds(options->running_variance,
                 add(times(old_variance, 1 - share), times(unbiased, share)), f.tolerance);
    assert_holds(options->batches, MATRIX(1, 7 + !options->frozen), 0);
    return made;
}

static void check_backward(form f, const normalised *of, bool in_place)
{
    const vw_batch_norm_options *options = &of->options;
    matrix dy = random_matrix(of->normal.rows, of->normal.columns, f.features);
    const vw_tensor *gradient = features(f, dy);
    const vw_tensor *to_input = in_place && !f.piecemeal ? gradient : blank_features(f, dy);
    const vw_tensor *to_weight = per_channel(f, blank(1, dy.columns));
    const vw_tensor *to_bias = per_channel(f, blank(1, dy.columns));
    const vw_tensor *to_residual = blank_features(f, dy);
    for (int pass = 0; pass < passes(f, 4); pass++)
        assert_ok(vw_sparse_batch_norm_backward(
            current_context(), of->input, options, options->relu ? of->output : NULL, gradient,
            in_pass(f, pass, 0, to_input), in_pass(f, pass, 1, to_weight),
            in_pass(f, pass, 2, to_bias), in_pass(f, pass, 3, to_residual)));

    if (options->relu)
        dy = multiply(dy, apply(is_positive, download(of->output)));
    const matrix along_normal = multiply(of->normal, column_means(multiply(dy, of->normal)));
    const matrix free_part = subtract(subtract(dy, column_means(dy)), along_normal);
    assert_holds(to_input, multiply(options->frozen ? dy : free_part, of->factor), f.tolerance);
    assert_holds(to_weight, column_sums(multiply(dy, of->normal)), f.tolerance);
    assert_holds(to_bias, column_sums(dy), f.tolerance);
    assert_holds(to_residual, dy, 0);
}

static void check_batch_norm(form f, int rows, int channels, int fused)
{
    begin_round("%d rows of %d, %s, layout %d, fused %d", rows, channels, f.name, f.layout, fused);
    const matrix x = add(random_matrix(rows, channels, VW_FLOAT64), filled(1, 1, 4));
    const normalised made = check_forward(f, rounded(x, f.features), fused);
    check_backward(f, &made, fused & IN_PLACE);
    end_round();
}

static void every_choice_of_options_matches_the_reference(void **state)
{
    (void)state;
    for (int fused = 0; fused < 2 * FROZEN; fused++)
        for (precision p = fused % 2; p < precision_count(); p += 2)
            check_batch_norm(random_form(p), random_int(20, 300), 8 * random_int(1, 5), fused);
}

static void rows_and_channels_may_be_few_or_many(void **state)
{
    (void)state;
    static const int SHAPES[][2] = {{5, 33}, {64, 7}, {129, 96}, {2100, 67}, {9, 700}, {20011, 8}};
    for (int i = 0; i < COUNT(SHAPES); i++)
        for (precision p = 0; p < precision_count(); p++)
            check_batch_norm(i % 2 ? form_of(p, PACKED) : random_form(p), SHAPES[i][0],
                             SHAPES[i][1], EVERYTHING);
}

/* A sum of squares would lose all of the first, and one about the first row the second. */
static void the_variance_is_exact_far_from_zero_and_after_an_outlier(void **state)
{
    matrix x = add(random_matrix(50000, 2, VW_FLOAT64), MATRIX(2, 3000, 0));
    row_of(x, 0)[1] = 200;
    x = rounded(x, VW_FLOAT32);
    vw_batch_norm_options options = vw_batch_norm_defaults();
    options.statistics = upload(blank(2, 2), VW_FLOAT32);
    const vw_tensor *values = upload(x, VW_FLOAT32);
    assert_ok(vw_sparse_batch_norm(*state, values, &options, values));
    const matrix centred = subtract(x, column_means(x));
    assert_close(take_rows(download(options.statistics), MATRIX(1, 1)),
                 column_means(multiply(centred, centred)), 1e-4);
}

static void fewer_than_two_rows_leave_the_running_values(void **state)
{
    for (int rows = 0; rows < 2; rows++) {
        vw_batch_norm_options options = vw_batch_norm_defaults();
        options.running_mean = upload(MATRIX(2, 3, 4), VW_FLOAT32);
        options.running_variance = upload(MATRIX(2, 5, 6), VW_FLOAT32);
        options.statistics = upload(blank(2, 2), VW_FLOAT32);
        const vw_tensor *input = upload(filled(rows, 2, 9), VW_FLOAT32);
        const vw_tensor *output = blank_like(input);
        const vw_tensor *to_bias = upload(blank(1, 2), VW_FLOAT32);
        assert_ok(vw_sparse_batch_norm(*state, input, &options, output));
        assert_ok(vw_sparse_batch_norm_backward(*state, input, &options, NULL, input, NULL, NULL,
                                                to_bias, NULL));
        assert_holds(output, filled(rows, 2, 0), 0);
        assert_holds(to_bias, filled(1, 2, 9 * rows), 0);
        assert_holds(options.running_mean, MATRIX(2, 3, 4), 0);
        assert_holds(options.running_variance, MATRIX(2, 5, 6), 0);
    }
}

static void the_thread_count_changes_no_bit(void **state)
{
    (void)state;
    uint64_t digests[3];
    for (int i = 0; i < COUNT(digests); i++) {
        new_context(NULL, 1 + 2 * i, NULL);
        reseed(5);
        take_digest();
        check_batch_norm(form_of(SINGLE, PACKED), 5000, 24, EVERYTHING);
        digests[i] = take_digest();
        assert_int_equal(digests[i], digests[0]);
    }
}

static void check_folded(mapping m, form f, int inputs, int outputs, bool affine)
{
    begin_round("%d to %d, %s, affine %d", inputs, outputs, f.name, affine);
    const matrix x = random_matrix(m.forward.inputs, inputs, f.features);
    const matrix w = random_matrix(27 * inputs, outputs, f.features);
    const matrix mean = random_matrix(1, outputs, f.parameters);
    const matrix variance = random_variances(outputs, f.parameters);
    const matrix scale = random_or(affine, 1, outputs, f.parameters, 1);
    const matrix bias = random_or(affine, 1, outputs, f.parameters, 0);
    vw_conv_options options = vw_conv_defaults();
    options.epsilon = EPSILON;
    options.mean = per_channel(f, mean);
    options.variance = per_channel(f, variance);
    options.scale = affine ? per_channel(f, scale) : NULL;
    options.bias = affine ? per_channel(f, bias) : NULL;
    const vw_tensor *output = features(f, blank(m.forward.outputs, outputs));
    assert_ok(vw_sparse_conv(m.map, features(f, x), kernel(f, w, 27), &options, output));
    const matrix normal =
        multiply(subtract(convolve(m.forward, x, w), mean), apply(inverse_deviation, variance));
    assert_holds(output, add(multiply(normal, scale), bias), f.tolerance);
    end_round();
}

static void a_convolution_applies_a_frozen_norm(void **state)
{
    (void)state;
    const mapping m = submanifold(surface(150));
    for (precision p = 0; p < precision_count(); p++) {
        check_folded(m, random_form(p), 3, 21, p % 2);
        check_folded(m, form_of(p, PACKED), 40, 72, true);
    }
}

static void mistakes_are_named(void **state)
{
    const mapping m = submanifold(surface(10));
    const vw_tensor *x = upload(filled(10, 2, 1), VW_FLOAT32);
    const vw_tensor *y = blank_like(x);
    const vw_tensor *two = upload(filled(1, 2, 1), VW_FLOAT32);
    const vw_tensor *doubles = upload(filled(2, 2, 1), VW_FLOAT64);
    const struct {
        vw_batch_norm_options options;
        const char *message;
    } BAD[] = {
        {{.epsilon = -1}, "epsilon is -1"},
        {{.momentum = 2}, "momentum is 2"},
        {{.frozen = true}, "needs running_mean"},
        {{.running_mean = two}, "or neither"},
        {{.weight = x}, "weight is"},
        {{.residual = two}, "residual is"},
        {{.batches = two}, "batches is float32"},
        {{.statistics = doubles}, "statistics is float64"},
    };
    for (int i = 0; i < COUNT(BAD); i++) {
        vw_batch_norm_options options = BAD[i].options;
        options.size = sizeof options;
        assert_refused(vw_sparse_batch_norm(*state, x, &options, y), BAD[i].message);
    }
    assert_refused(vw_sparse_batch_norm(*state, x, NULL, two), "output is");
    assert_refused(vw_sparse_batch_norm_backward(*state, x, NULL, NULL, x, y, NULL, NULL, NULL),
                   "lack the statistics");

    const vw_tensor *weights = kernel(form_of(SINGLE, PACKED), filled(27 * 2, 2, 1), 27);
    const vw_conv_gradients none = vw_conv_gradients_defaults();
    vw_conv_options options = vw_conv_defaults();
    options.mean = two;
    assert_refused(vw_sparse_conv(m.map, x, weights, &options, y), "or neither");
    options.variance = two;
    assert_refused(vw_sparse_conv_backward(m.map, x, weights, &options, NULL, y, &none),
                   "forward call alone");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        fixture_test(every_choice_of_options_matches_the_reference),
        fixture_test(rows_and_channels_may_be_few_or_many),
        fixture_test(the_variance_is_exact_far_from_zero_and_after_an_outlier),
        fixture_test(fewer_than_two_rows_leave_the_running_values),
        fixture_test(the_thread_count_changes_no_bit),
        fixture_test(a_convolution_applies_a_frozen_norm),
        fixture_test(mistakes_are_named),
    };
    return run_on_devices(tests);
}
