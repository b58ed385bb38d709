#include "sampled.h"

enum {
    /* Primes, so that no tile size, and no offset that wraps round, lands on the same values. */
    INPUT_PERIOD = 251,
    OUTPUT_PERIOD = 257,
    SAMPLES = 2000,
    WEIGHT_SAMPLES = 12, /* for each offset */
};

typedef struct spot {
    int64_t row, column;
} spot;

/* Densest at the end, where the tails are and where offsets overflow. */
static spot random_spot(const vw_tensor *tensor)
{
    const int64_t back = (int64_t)(pow(uniform(0, 1), 2) * (double)tensor->shape[0]);
    return (spot){tensor->shape[0] - 1 - back, random_int(0, tensor->shape[1] - 1)};
}

static double fetch(const vw_tensor *tensor, spot at)
{
    const size_t size = vw_dtype_size(tensor->dtype);
    const char *address = (char *)tensor->data + (at.row * tensor->strides[0] + at.column) * size;
    void *element = host_memory(1, size);
    double value;
    assert_ok(vw_download(current_context(), element, address, size));
    decode(tensor->dtype, element, 1, &value);
    return value;
}

/* One value of a convolution of the repeated pattern, or without weights of its sum. */
static double value_at(graph g, matrix pattern, const matrix *weights, spot at)
{
    double sum = 0;
    for (const edge *e = g.edges + g.starts[at.row]; e < g.edges + g.starts[at.row + 1]; e++) {
        const double *x = row_of(pattern, e->input % pattern.rows);
        if (!weights)
            sum += x[at.column];
        for (int64_t i = 0; weights && i < pattern.columns; i++)
            sum += x[i] * row_of(*weights, e->slot * pattern.columns + i)[at.column];
    }
    return sum;
}

/* The output is relu(sum * scale + bias + residual), of which the last repeats too. */
typedef struct epilogue {
    matrix scale, bias, residual;
} epilogue;

static void check_sample(const char *name, const vw_tensor *tensor, graph g, matrix pattern,
                         const matrix *weights, const epilogue *fused, double tolerance)
{
    const matrix actual = filled(SAMPLES, 1, 0);
    const matrix expected = filled(SAMPLES, 1, 0);
    for (int i = 0; i < SAMPLES; i++) {
        const spot at = random_spot(tensor);
        double value = value_at(g, pattern, weights, at);
        if (fused)
            value = fmax(0, value * fused->scale.values[at.column] + fused->bias.values[at.column] +
                                row_of(fused->residual, at.row % OUTPUT_PERIOD)[at.column]);
        expected.values[i] = value;
        actual.values[i] = fetch(tensor, at);
    }
    compare(name, actual, expected, tolerance);
}

static void check_weights_sample(const vw_tensor *tensor, graph g, matrix x, matrix dy,
                                 double tolerance)
{
    const matrix all = download(tensor);
    assert_true(isfinite(column_sums((matrix){size_of(all), 1, all.values}).values[0]));
    const matrix actual = filled(g.slots, WEIGHT_SAMPLES, 0);
    const matrix expected = filled(g.slots, WEIGHT_SAMPLES, 0);
    spot *spots = host_memory(size_of(actual), sizeof *spots);
    for (int64_t i = 0; i < size_of(actual); i++) {
        spots[i].row = random_int(0, x.columns - 1);
        spots[i].column = random_int(0, dy.columns - 1);
        actual.values[i] =
            row_of(all, i / WEIGHT_SAMPLES * x.columns + spots[i].row)[spots[i].column];
    }
    for (const edge *e = g.edges; e < g.edges + g.count; e++) {
        const double *from = row_of(x, e->input % INPUT_PERIOD);
        const double *to = row_of(dy, e->output % OUTPUT_PERIOD);
        for (int i = e->slot * WEIGHT_SAMPLES; i < (e->slot + 1) * WEIGHT_SAMPLES; i++)
            expected.values[i] += from[spots[i].row] * to[spots[i].column];
    }
    compare("weights_gradient", actual, expected, tolerance);
}

void check_conv_sample(mapping m, form f, int input_channels, int output_channels)
{
    const graph g = m.forward;
    begin_round("conv %d to %d on %ld rows, %s", input_channels, output_channels, g.inputs, f.name);
    const matrix x = random_matrix(INPUT_PERIOD, input_channels, f.features);
    const matrix dy = random_matrix(OUTPUT_PERIOD, output_channels, f.features);
    const matrix w = random_matrix(g.slots * input_channels, output_channels, f.features);
    const matrix turned = transpose_blocks(w, g.slots);
    const vw_tensor *input = tile(x, f.features, g.inputs);
    const vw_tensor *weights = kernel(f, w, g.slots);
    const vw_tensor *output = tile(blank(1, output_channels), f.features, g.outputs);
    const vw_tensor *output_gradient = tile(dy, f.features, g.outputs);
    vw_conv_options options = vw_conv_defaults();
    options.tf32 = f.tf32;
    vw_conv_gradients gradients = vw_conv_gradients_defaults();
    gradients.input = tile(blank(1, input_channels), f.features, g.inputs);
    gradients.weights = blank_like(weights);
    assert_ok(vw_sparse_conv(m.map, input, weights, &options, output));
    assert_ok(vw_sparse_conv_backward(m.map, input, weights, &options, NULL, output_gradient,
                                      &gradients));
    check_sample("output", output, g, x, &w, NULL, f.tolerance);
    check_sample("input_gradient", gradients.input, m.backward, dy, &turned, NULL, f.tolerance);
    check_weights_sample(gradients.weights, g, x, dy, f.tolerance);

    epilogue fused = {.residual = dy};
    fused.scale = random_matrix(1, output_channels, f.parameters);
    fused.bias = random_matrix(1, output_channels, f.parameters);
    options.relu = true;
    options.scale = parameters(f, fused.scale);
    options.bias = parameters(f, fused.bias);
    options.residual = output_gradient;
    assert_ok(vw_sparse_conv(m.map, input, weights, &options, output));
    check_sample("the fused output", output, g, x, &w, &fused, f.tolerance);
    end_round();
}

void check_pool_sample(mapping m, form f, int channels)
{
    const graph g = m.forward;
    begin_round("pool of %d on %ld rows, %s", channels, g.inputs, f.name);
    const matrix x = random_matrix(INPUT_PERIOD, channels, f.features);
    const matrix dy = random_matrix(OUTPUT_PERIOD, channels, f.features);
    const vw_tensor *output = tile(blank(1, channels), f.features, g.outputs);
    const vw_tensor *input_gradient = tile(blank(1, channels), f.features, g.inputs);
    assert_ok(vw_sparse_pool(m.map, VW_POOL_SUM, tile(x, f.features, g.inputs), output, NULL));
    assert_ok(vw_sparse_pool_backward(m.map, VW_POOL_SUM, tile(dy, f.features, g.outputs), NULL,
                                      input_gradient));
    check_sample("output", output, g, x, NULL, NULL, f.tolerance);
    check_sample("input_gradient", input_gradient, m.backward, dy, NULL, NULL, f.tolerance);
    end_round();
}
