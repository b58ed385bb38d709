#include "checks.h"

int passes(form f, int gradients)
{
    return f.piecemeal ? gradients : 1;
}

const vw_tensor *in_pass(form f, int pass, int index, const vw_tensor *gradient)
{
    return !f.piecemeal || pass == index ? gradient : NULL;
}

vw_tensor *blank_features(form f, matrix like)
{
    return features(f, blank(like.rows, like.columns));
}

vw_tensor *per_channel(form f, matrix values)
{
    vw_tensor *tensor = parameters(f, values);
    return random_int(0, 1) ? tensor : reshape(tensor, 1, &values.columns);
}

double relu(double x)
{
    return fmax(x, 0);
}

double is_positive(double x)
{
    return x > 0;
}

matrix random_or(bool wanted, int64_t rows, int64_t columns, vw_dtype dtype, double neutral)
{
    return wanted ? random_matrix(rows, columns, dtype) : filled(rows, columns, neutral);
}

void check_conv(mapping m, form f, int input_channels, int output_channels, int fused)
{
    begin_round("conv %d to %d, %s, layout %d, fused %d", input_channels, output_channels, f.name,
                f.layout, fused);
    const graph g = m.forward;
    const matrix x = random_matrix(g.inputs, input_channels, f.features);
    const matrix w = random_matrix(g.slots * input_channels, output_channels, f.parameters);
    const matrix scale = random_or(fused & SCALE, 1, output_channels, f.parameters, 1);
    const matrix bias = random_or(fused & BIAS, 1, output_channels, f.parameters, 0);
    const matrix residual = random_or(fused & RESIDUAL, g.outputs, output_channels, f.features, 0);
    const vw_tensor *input = features(f, x);
    const vw_tensor *weights = kernel(f, w, g.slots);
    vw_conv_options options = vw_conv_defaults();
    options.tf32 = f.tf32;
    options.relu = fused & RELU;
    options.scale = fused & SCALE ? per_channel(f, scale) : NULL;
    options.bias = fused & BIAS ? per_channel(f, bias) : NULL;
    options.residual = fused & RESIDUAL ? features(f, residual) : NULL;
    const vw_conv_options *given = fused || f.tf32 ? &options : NULL;
    const vw_tensor *output =
        options.residual && fused & IN_PLACE ? options.residual : blank_features(f, residual);
    assert_ok(vw_sparse_conv(m.map, input, weights, given, output));
    const matrix used = f.features == f.parameters ? w : rounded(w, f.features);
    const matrix sums = convolve(g, x, used);
    const matrix y = add(add(multiply(sums, scale), bias), residual);
    assert_holds(output, options.relu ? apply(relu, y) : y, f.tolerance);

    matrix dy = random_matrix(g.outputs, output_channels, f.features);
    const vw_tensor *output_gradient = features(f, dy);
    const vw_tensor *input_gradient = blank_features(f, x);
    const vw_tensor *weights_gradient = blank_like(weights);
    const vw_tensor *scale_gradient = options.scale ? blank_like(options.scale) : NULL;
    const vw_tensor *bias_gradient = options.bias ? blank_like(options.bias) : NULL;
    const vw_tensor *residual_gradient = options.residual ? blank_features(f, dy) : NULL;
    for (int pass = 0; pass < passes(f, 5); pass++) {
        vw_conv_gradients wanted = vw_conv_gradients_defaults();
        wanted.input = in_pass(f, pass, 0, input_gradient);
        wanted.weights = in_pass(f, pass, 1, weights_gradient);
        wanted.scale = in_pass(f, pass, 2, scale_gradient);
        wanted.bias = in_pass(f, pass, 3, bias_gradient);
        wanted.residual = in_pass(f, pass, 4, residual_gradient);
        assert_ok(vw_sparse_conv_backward(m.map, input, weights, given,
                                          options.relu ? output : NULL, output_gradient, &wanted));
    }
    if (options.relu) /* by the library's own output, as rounding decides those near zero */
        dy = multiply(dy, apply(is_positive, download(output)));
    const matrix dsums = multiply(dy, scale);
    assert_holds(input_gradient, convolve(m.backward, dsums, transpose_blocks(used, g.slots)),
                 f.tolerance);
    assert_holds(weights_gradient, weights_gradient_of(g, x, dsums), f.tolerance);
    if (scale_gradient)
        assert_holds(scale_gradient, column_sums(multiply(dy, sums)), f.tolerance);
    if (bias_gradient)
        assert_holds(bias_gradient, column_sums(dy), f.tolerance);
    if (residual_gradient)
        assert_holds(residual_gradient, dy, 0);
    end_round();
}

void check_channelwise(mapping m, form f, int channels)
{
    begin_round("channelwise of %d, %s, layout %d", channels, f.name, f.layout);
    const graph g = m.forward;
    const bool biased = random_int(0, 1);
    const matrix x = random_matrix(g.inputs, channels, f.features);
    const matrix w = random_matrix(g.slots, channels, f.parameters);
    const matrix b = random_or(biased, 1, channels, f.parameters, 0);
    const matrix dy = random_matrix(g.outputs, channels, f.features);
    const matrix y = filled(g.outputs, channels, 0);
    const matrix dx = filled(g.inputs, channels, 0);
    const matrix dw = filled(g.slots, channels, 0);
    for (const edge *e = g.edges; e < g.edges + g.count; e++) {
        for (int i = 0; i < channels; i++) {
            row_of(y, e->output)[i] += row_of(x, e->input)[i] * row_of(w, e->slot)[i];
            row_of(dx, e->input)[i] += row_of(dy, e->output)[i] * row_of(w, e->slot)[i];
            row_of(dw, e->slot)[i] += row_of(dy, e->output)[i] * row_of(x, e->input)[i];
        }
    }
    const vw_tensor *input = features(f, x);
    const vw_tensor *weights = parameters(f, w);
    const vw_tensor *bias = per_channel(f, b);
    const vw_tensor *output = blank_features(f, y);
    const vw_tensor *output_gradient = features(f, dy);
    const vw_tensor *input_gradient = blank_features(f, x);
    const vw_tensor *weights_gradient = blank_like(weights);
    const vw_tensor *bias_gradient = blank_like(bias);
    assert_ok(vw_sparse_channelwise(m.map, input, weights, biased ? bias : NULL, output));
    for (int pass = 0; pass < passes(f, 3); pass++)
        assert_ok(vw_sparse_channelwise_backward(
            m.map, input, weights, output_gradient, in_pass(f, pass, 0, input_gradient),
            in_pass(f, pass, 1, weights_gradient), in_pass(f, pass, 2, bias_gradient)));
    assert_holds(output, add(y, b), f.tolerance);
    assert_holds(input_gradient, dx, f.tolerance);
    assert_holds(weights_gradient, dw, f.tolerance);
    assert_holds(bias_gradient, column_sums(dy), f.tolerance);
    end_round();
}

/* So that maxima tie, in every dtype. */
static double coarsen(double x)
{
    return round(8 * x) / 8;
}

static void check_pool(mapping m, form f, int channels, vw_pool_mode mode)
{
    const graph g = m.forward;
    matrix x = random_matrix(g.inputs, channels, f.features);
    if (mode == VW_POOL_MAX)
        x = apply(coarsen, x);
    const matrix dy = random_matrix(g.outputs, channels, f.features);
    const vw_tensor *input = features(f, x);
    const vw_tensor *output = blank_features(f, dy);
    const vw_tensor *output_gradient = features(f, dy);
    const vw_tensor *input_gradient = blank_features(f, x);
    const vw_tensor *winners =
        mode == VW_POOL_MAX ? upload(blank(g.outputs, channels), VW_INT32) : NULL;
    assert_ok(vw_sparse_pool(m.map, mode, input, output, winners));
    assert_ok(vw_sparse_pool_backward(m.map, mode, output_gradient, winners, input_gradient));
    if (mode == VW_POOL_SUM || mode == VW_POOL_MEAN) {
        const matrix share = mode == VW_POOL_SUM ? filled(1, 1, 1) : shares(g);
        assert_holds(output, multiply(sum_over(g, x), share), f.tolerance);
        assert_holds(input_gradient, sum_over(m.backward, multiply(dy, share)), f.tolerance);
        return;
    }
    const matrix chosen = choose(g, x, mode);
    const matrix y = filled(g.outputs, channels, 0);
    const matrix dx = filled(g.inputs, channels, 0);
    for (int64_t i = 0; i < size_of(y); i++) {
        if (chosen.values[i] >= 0) {
            const int64_t source = (int64_t)chosen.values[i] * channels + i % channels;
            y.values[i] = x.values[source];
            dx.values[source] += dy.values[i];
        }
    }
    assert_holds(output, y, 0);
    assert_holds(input_gradient, dx, f.tolerance);
    if (winners) {
        assert_holds(winners, chosen, 0);
        const vw_tensor *without_winners = blank_like(output);
        assert_ok(vw_sparse_pool(m.map, mode, input, without_winners, NULL));
        assert_holds(without_winners, y, 0);
    }
}

void check_pools(mapping m, form f, int channels)
{
    for (int turned = 0; turned < 2; turned++) {
        for (vw_pool_mode mode = 0; mode <= (m.weighted ? VW_POOL_SUM : VW_POOL_FIRST); mode++) {
            begin_round("pool mode %d of %d, %s, layout %d%s", mode, channels, f.name, f.layout,
                        turned ? ", over the transpose" : "");
            check_pool(turned ? transposed(m) : m, f, channels, mode);
            end_round();
        }
    }
}

void check_union(vw_coords *const *sets, int count, form f, int channels)
{
    begin_round("union of %d sets of %d, %s, layout %d", count, channels, f.name, f.layout);
    vw_coords *united = union_of(sets, count);
    const matrix dy = random_matrix(vw_coords_get_info(united)->rows, channels, f.features);
    matrix y = filled(dy.rows, channels, 0);
    matrix dx[4];
    vw_map *maps[4];
    const vw_tensor *inputs[4];
    for (int i = 0; i < count; i++) {
        const mapping m = matching(sets[i], united);
        const matrix x = random_matrix(m.forward.inputs, channels, f.features);
        maps[i] = m.map;
        inputs[i] = features(f, x);
        y = add(y, sum_over(m.forward, x));
        dx[i] = sum_over(m.backward, dy);
    }
    const vw_tensor *output = blank_features(f, y);
    assert_ok(vw_sparse_union(maps, inputs, count, output));
    assert_holds(output, y, f.tolerance);
    for (int pass = 0; pass < passes(f, count); pass++) {
        const vw_tensor *input_gradients[4];
        for (int i = 0; i < count; i++)
            input_gradients[i] = in_pass(f, pass, i, blank_features(f, dx[i]));
        assert_ok(vw_sparse_union_backward(maps, count, features(f, dy), input_gradients));
        for (int i = 0; i < count; i++)
            if (input_gradients[i])
                assert_holds(input_gradients[i], dx[i], 0);
    }
    end_round();
}

static void check_broadcast(mapping m, form f, int channels, vw_broadcast_mode mode)
{
    begin_round("broadcast mode %d of %d, %s, layout %d", mode, channels, f.name, f.layout);
    const bool product = mode == VW_BROADCAST_MULTIPLY;
    const matrix x = random_matrix(m.forward.inputs, channels, f.features);
    const matrix items = random_matrix(m.forward.outputs, channels, f.features);
    const matrix dy = random_matrix(x.rows, channels, f.features);
    const matrix copied = sum_over(m.backward, items);
    const vw_tensor *input = features(f, x);
    const vw_tensor *per_item = features(f, items);
    const vw_tensor *output = blank_features(f, x);
    const vw_tensor *output_gradient = features(f, dy);
    const vw_tensor *input_gradient = blank_features(f, x);
    const vw_tensor *global_gradient = blank_features(f, items);
    assert_ok(vw_sparse_broadcast(m.map, mode, input, per_item, output));
    for (int pass = 0; pass < passes(f, 2); pass++)
        assert_ok(vw_sparse_broadcast_backward(
            m.map, mode, product ? input : NULL, product ? per_item : NULL, output_gradient,
            in_pass(f, pass, 0, input_gradient), in_pass(f, pass, 1, global_gradient)));
    assert_holds(output, product ? multiply(x, copied) : add(x, copied), f.tolerance);
    assert_holds(input_gradient, product ? multiply(dy, copied) : dy, f.tolerance);
    assert_holds(global_gradient, sum_over(m.forward, product ? multiply(dy, x) : dy), f.tolerance);
    assert_ok(vw_sparse_broadcast(m.map, mode, input, per_item, input));
    assert_holds(input, download(output), 0);
    end_round();
}

void check_broadcasts(mapping m, form f, int channels)
{
    check_broadcast(m, f, channels, VW_BROADCAST_ADD);
    check_broadcast(m, f, channels, VW_BROADCAST_MULTIPLY);
}

static double inverse_root(double x)
{
    return 1 / sqrt(x);
}

/* For each row, the mean of its batch item. */
static matrix item_means(mapping m, matrix values)
{
    return sum_over(m.backward, average_over(m.forward, values));
}

static void check_statistics(const vw_tensor *tensor, matrix means, matrix variances)
{
    const matrix statistics = download(tensor);
    const matrix both = filled(means.rows, 2 * means.columns, 0);
    for (int64_t row = 0; row < means.rows; row++) {
        memcpy(row_of(both, row), row_of(means, row), means.columns * sizeof(double));
        memcpy(row_of(both, row) + means.columns, row_of(variances, row),
               means.columns * sizeof(double));
    }
    assert_close(statistics, both, tensor->dtype == VW_FLOAT64 ? 1e-12 : 1e-5);
}

static void check_norm(mapping m, form f, int channels, bool affine, bool saved)
{
    begin_round("norm of %d, %s, layout %d, affine %d, saved %d", channels, f.name, f.layout,
                affine, saved);
    /* Away from zero, where a variance from raw sums of squares would cancel. */
    const matrix x = rounded(
        add(random_matrix(m.forward.inputs, channels, VW_FLOAT64), filled(1, 1, 4)), f.features);
    const matrix w = random_or(affine, 1, channels, f.parameters, 1);
    const matrix b = random_or(affine, 1, channels, f.parameters, 0);
    const matrix dy = random_matrix(x.rows, channels, f.features);
    vw_norm_options options = vw_norm_defaults();
    if (affine) {
        options.epsilon = 1e-2;
        options.weight = per_channel(f, w);
        options.bias = per_channel(f, b);
    }
    if (saved)
        options.statistics = upload(blank(m.forward.outputs, 2 * channels),
                                    f.features == VW_FLOAT64 ? VW_FLOAT64 : VW_FLOAT32);
    const vw_norm_options *given = affine || saved ? &options : NULL;
    const vw_tensor *input = features(f, x);
    const vw_tensor *output = blank_features(f, x);
    const vw_tensor *output_gradient = features(f, dy);
    const vw_tensor *input_gradient = blank_features(f, x);
    const vw_tensor *weight_gradient = affine ? blank_like(options.weight) : NULL;
    const vw_tensor *bias_gradient = affine ? blank_like(options.bias) : NULL;
    assert_ok(vw_sparse_instance_norm(m.map, input, given, output));
    for (int pass = 0; pass < passes(f, 3); pass++)
        assert_ok(vw_sparse_instance_norm_backward(
            m.map, input, given, output_gradient, in_pass(f, pass, 0, input_gradient),
            in_pass(f, pass, 1, weight_gradient), in_pass(f, pass, 2, bias_gradient)));

    const matrix centred = subtract(x, item_means(m, x));
    const matrix variances = average_over(m.forward, multiply(centred, centred));
    const matrix factor = sum_over(
        m.backward, apply(inverse_root, add(variances, filled(1, 1, affine ? 1e-2 : 1e-8))));
    const matrix z = multiply(centred, factor);
    const matrix dz = multiply(dy, w);
    const matrix along_z = multiply(z, item_means(m, multiply(dz, z)));
    const matrix dx = multiply(subtract(subtract(dz, item_means(m, dz)), along_z), factor);
    assert_holds(output, add(multiply(z, w), b), f.tolerance);
    assert_holds(input_gradient, dx, f.tolerance);
    if (affine) {
        assert_holds(weight_gradient, column_sums(multiply(dy, z)), f.tolerance);
        assert_holds(bias_gradient, column_sums(dy), f.tolerance);
    }
    if (saved)
        check_statistics(options.statistics, average_over(m.forward, x), variances);
    end_round();
}

void check_norms(mapping m, form f, int channels)
{
    const bool saved = random_int(0, 1);
    check_norm(m, f, channels, true, saved);
    check_norm(m, f, channels, false, !saved);
}

static void check_table(vw_map *map, graph g)
{
    const matrix expected = filled(g.outputs, g.slots, -1);
    for (const edge *e = g.edges; e < g.edges + g.count; e++)
        row_of(expected, e->output)[e->slot] = e->input;
    vw_tensor table;
    assert_ok(vw_map_get_table(map, &table));
    assert_same(read_integers(&table), expected);
}

static void check_groups(vw_map *map, graph g)
{
    const matrix expected_starts = filled(g.outputs + 1, 1, 0);
    const matrix expected_members = filled(g.count, 1, 0);
    decode(VW_INT64, g.starts, g.outputs + 1, expected_starts.values);
    for (int64_t i = 0; i < g.count; i++)
        expected_members.values[i] = g.edges[i].input;
    vw_tensor starts;
    vw_tensor members;
    assert_ok(vw_map_get_groups(map, &starts, &members));
    assert_same(read_integers(&starts), expected_starts);
    assert_true(members.shape[0] >= g.count);
    members.shape[0] = g.count; /* nothing is promised of any past the last group */
    assert_same(read_integers(&members), expected_members);
}

static void check_weights(mapping m)
{
    vw_tensor weights;
    if (!m.weighted) {
        assert_refused(vw_map_get_weights(m.map, &weights), "no weights");
        return;
    }
    const graph g = m.forward;
    assert_ok(vw_map_get_weights(m.map, &weights));
    assert_int_equal(weights.rank, g.slots ? 2 : 1);
    const size_t count = weights.shape[0] * (g.slots ? weights.shape[1] : 1);
    double *values = host_memory(count, sizeof *values);
    assert_ok(vw_tensor_read(current_context(), &weights, values, count * sizeof *values));
    for (int64_t i = 0; i < g.count; i++) {
        const edge *e = &g.edges[i];
        assert_near(values[g.slots ? (int64_t)e->output * g.slots + e->slot : i], e->weight, 1e-12);
    }
}

static void check_first_rows_and_labels(vw_map *map, graph g, vw_dtype dtype)
{
    const matrix first = choose(g, filled(g.inputs, 1, 0), VW_POOL_FIRST);
    const vw_tensor *rows = upload_vector(blank(g.outputs, 1), dtype);
    assert_ok(vw_map_first_rows(map, rows));
    assert_holds(rows, first, 0);

    /* About one dissenter in each group, which in int64 differs only in its upper half. */
    const double dissent = 0.7 * (double)g.outputs / (double)(g.count + g.outputs + 1);
    const matrix labels = filled(g.inputs, 1, 5);
    for (int64_t i = 0; i < g.inputs; i++)
        labels.values[i] += (uniform(0, 1) < dissent) * (dtype == VW_INT64 ? 0x1p32 : 1);
    const matrix agreed = filled(g.outputs, 1, -100);
    for (const edge *e = g.edges; e < g.edges + g.count; e++) {
        const bool leads = e == g.edges + g.starts[e->output];
        const double label = labels.values[e->input];
        agreed.values[e->output] = leads || agreed.values[e->output] == label ? label : -100;
    }
    const vw_tensor *output = blank_like(rows);
    assert_ok(vw_sparse_pool_labels(map, upload_vector(labels, dtype), -100, output));
    assert_holds(output, agreed, 0);
}

void check_links(mapping m)
{
    for (int turned = 0; turned < 2; turned++, m = transposed(m)) {
        begin_round("the links of the %s", turned ? "transpose" : "map");
        (m.forward.slots ? check_table : check_groups)(m.map, m.forward);
        check_weights(m);
        check_first_rows_and_labels(m.map, m.forward, random_int(0, 1) ? VW_INT32 : VW_INT64);
        end_round();
    }
}

void check_layer(mapping m, form f, int channels)
{
    check_pools(m, f, channels);
    if (!vw_map_get_info(m.map)->offsets)
        return;
    check_conv(m, f, channels, channels + 1, random_int(0, EVERYTHING | IN_PLACE));
    check_channelwise(m, f, channels);
}

void check_global(mapping m, form f, int channels)
{
    check_pools(m, f, channels);
    check_broadcasts(m, f, channels);
    check_norms(m, f, channels);
}
