#include <voxweld/sparse.h>

#include "core/options.h"
#include "sparse/conv.h"
#include "sparse/reduce.h"

enum {
    MAX_WEIGHTS = 1 << 28
};

VW_OPTIONS_END_WITH(vw_conv_options, epsilon);
VW_OPTIONS_END_WITH(vw_conv_gradients, residual);

void vw_conv_options_init(vw_conv_options *options, size_t size)
{
    const vw_conv_options defaults = {.epsilon = VW_BATCH_NORM_EPSILON};
    vw_options_init(options, size, &defaults, sizeof defaults);
}

void vw_conv_gradients_init(vw_conv_gradients *gradients, size_t size)
{
    const vw_conv_gradients defaults = {0};
    vw_options_init(gradients, size, &defaults, sizeof defaults);
}

/* What the forward and the backward call are both given, checked. */
typedef struct layer {
    vw_call call;
    vw_map *map;
    vw_conv_options options;
    matrix input, scale;
    matrix weights; /* [offsets * input channels, output channels] */
} layer;

static vw_status check_weights(const layer *of, const vw_tensor *weights, const char *name,
                               int64_t output_channels, matrix *checked)
{
    const int64_t shape[] = {of->map->info.offsets, of->input.columns, output_channels};
    VW_TRY(vw_check_parameter(&of->call, weights, name, 3, shape, checked));
    if (output_channels < 1 || output_channels > MAX_WEIGHTS / (shape[0] * shape[1]))
        return VW_FAIL(VW_ERROR_ARGUMENT, "%s must have 1 to %d values", name, MAX_WEIGHTS);
    return VW_OK;
}

/* With no input, the dtype is that of `gradient` and the channels are those of the weights. */
static vw_status check_layer(vw_map *map, const vw_tensor *input, const vw_tensor *weights,
                             const vw_conv_options *options, const vw_tensor *gradient, layer *of)
{
    *of = (layer){{.context = vw_map_context(map)}, map, .options = vw_conv_defaults()};
    VW_TRY(vw_options_read(&of->options, sizeof of->options, options, "vw_conv_defaults"));
    VW_TRY(vw_map_check_window(map));
    VW_TRY(vw_check_given(of->call.context, weights, "weights"));
    VW_TRY(vw_check_features(&of->call, input, "input", map->info.input_rows, VW_ANY_CHANNELS,
                             &of->input));
    if (!input) {
        VW_TRY(vw_check_dtype(&of->call, gradient, "output_gradient"));
        const int64_t channels = weights->rank > 1 ? weights->shape[weights->rank - 2] : 1;
        of->input.columns = channels > 0 && channels <= MAX_WEIGHTS ? (int)channels : 1;
    }
    const int64_t output_channels = weights->rank ? weights->shape[weights->rank - 1] : 1;
    VW_TRY(check_weights(of, weights, "weights", output_channels, &of->weights));
    return vw_check_channel_values(&of->call, of->options.scale, "scale", of->weights.columns,
                                   &of->scale);
}

static vw_status check_like_output(layer *of, const vw_tensor *tensor, const char *name,
                                   matrix *checked)
{
    return vw_check_features(&of->call, tensor, name, of->map->info.output_rows,
                             of->weights.columns, checked);
}

static vw_status check_channels(const layer *of, channel_affine *checked)
{
    const vw_conv_options *options = &of->options;
    const vw_call *call = &of->call;
    const int outputs = of->weights.columns;
    *checked = (channel_affine){.scale = of->scale, .epsilon = options->epsilon};
    if (!options->mean != !options->variance)
        return VW_FAIL(VW_ERROR_ARGUMENT, "give both mean and variance, or neither");
    VW_TRY(vw_check_epsilon(options->epsilon));
    VW_TRY(vw_check_channel_values(call, options->bias, "bias", outputs, &checked->bias));
    VW_TRY(vw_check_channel_values(call, options->mean, "mean", outputs, &checked->mean));
    return vw_check_channel_values(call, options->variance, "variance", outputs,
                                   &checked->variance);
}

static weight_view view_weights(const layer *of, const vw_map *over, bool transposed)
{
    const int outputs = of->weights.columns;
    weight_view view = {
        .data = of->weights.data,
        .dtype = of->weights.dtype,
        .slot_stride = of->input.columns * outputs,
        .input_stride = transposed ? 1 : outputs,
        .output_stride = transposed ? outputs : 1,
        .input_scale = transposed ? of->scale : (matrix){0},
    };
    if (vw_map_is_mirrored(over)) {
        view.data += (over->info.offsets - 1) * view.slot_stride * vw_dtype_size(view.dtype);
        view.slot_stride = -view.slot_stride;
    }
    return view;
}

static vw_status convolve(vw_context *context, const vw_convolution *job)
{
    if (job->map->info.output_rows == 0)
        return VW_OK;
    if (vw_on_gpu(context))
        return vw_convolve_gpu(context, job);
    return VW_FOR_DTYPE(vw_convolve_cpu, context, job->output.dtype)(context, job);
}

vw_status vw_sparse_conv(vw_map *map, const vw_tensor *input, const vw_tensor *weights,
                         const vw_conv_options *options, const vw_tensor *output)
{
    VW_REQUIRE(map);
    VW_REQUIRE(input);
    VW_REQUIRE(output);
    layer of;
    VW_TRY(check_layer(map, input, weights, options, NULL, &of));
    vw_convolution job = {
        .map = map,
        .input = of.input,
        .weights = view_weights(&of, map, false),
        .relu = of.options.relu,
        .tf32 = of.options.tf32,
    };
    VW_TRY(check_like_output(&of, output, "output", &job.output));
    VW_TRY(check_like_output(&of, of.options.residual, "residual", &job.residual));
    VW_TRY(check_channels(&of, &job.channels));
    VW_TRY(vw_check_distinct(&job.output, &job.input, "output", "input"));
    return convolve(of.call.context, &job);
}

typedef struct backward {
    matrix output;
    matrix gradient; /* of the output; after pass_relu(), of what went into the ReLU */
    matrix to_input, to_weights, to_scale, to_bias, to_residual;
} backward;

static vw_status check_gradients(layer *of, const vw_conv_gradients *given, backward *back)
{
    vw_conv_gradients wanted = vw_conv_gradients_defaults();
    vw_call *call = &of->call;
    const int outputs = of->weights.columns;
    VW_TRY(vw_options_read(&wanted, sizeof wanted, given, "vw_conv_gradients_defaults"));
    VW_TRY(vw_check_features(call, wanted.input, "gradients.input", of->map->info.input_rows,
                             of->input.columns, &back->to_input));
    VW_TRY(check_weights(of, wanted.weights, "gradients.weights", outputs, &back->to_weights));
    VW_TRY(
        vw_check_channel_values(call, wanted.scale, "gradients.scale", outputs, &back->to_scale));
    VW_TRY(vw_check_channel_values(call, wanted.bias, "gradients.bias", outputs, &back->to_bias));
    VW_TRY(check_like_output(of, wanted.residual, "gradients.residual", &back->to_residual));
    VW_TRY(
        vw_check_distinct(&back->to_input, &back->gradient, "gradients.input", "output_gradient"));
    VW_TRY(vw_check_distinct(&back->to_input, &back->to_residual, "gradients.input",
                             "gradients.residual"));
    VW_TRY(vw_check_distinct(&back->to_input, &of->input, "gradients.input", "input"));
    return vw_check_distinct(&back->to_weights, &of->weights, "gradients.weights", "weights");
}

/* What passes the ReLU is also the residual's gradient. */
static vw_status pass_relu(const layer *of, vw_buffers *scratch, backward *back)
{
    const int64_t rows = of->map->info.output_rows;
    affine_pass pass = {.input = back->gradient, .output = back->to_residual, .gate = back->output};
    if (!pass.output.data && !of->options.relu)
        return VW_OK;
    if (!pass.output.data)
        VW_TRY(vw_take_matrix(scratch, of->call.dtype, rows, pass.input.columns, &pass.output));
    back->gradient = pass.output;
    return VW_EACH_PIECE(apply_affine, of->call.context, &pass, rows, pass.output);
}

/* `sums` is packed, and shaped like the weights. */
static vw_status sum_products(const layer *of, const matrix *gradient, matrix sums)
{
    vw_context *context = of->call.context;
    vw_outer_products job = {
        .input_rows = (int)of->map->info.input_rows,
        .rows = (int)of->map->info.output_rows,
        .input = of->input,
        .gradient = *gradient,
        .sums = vw_matrix_at(sums.data, sums.dtype, (int64_t)of->input.columns * sums.columns,
                             of->input.columns * sums.columns),
        .tf32 = of->options.tf32,
    };
    VW_TRY(vw_map_pairs(of->map, &job.pairs));
    if (vw_map_is_mirrored(of->map))
        job.sums = vw_rows_reversed(job.sums, job.pairs.slots);
    if (vw_on_gpu(context))
        return vw_sum_products_gpu(context, &job);
    return VW_FOR_DTYPE(vw_sum_products_cpu, context, sums.dtype)(context, &job);
}

/* The products' sums are the weights' gradient before scaling. Summed against the weights they are
 * also the scale's, which saves keeping the unscaled output. */
static vw_status find_parameter_gradients(const layer *of, vw_buffers *scratch,
                                          const backward *back)
{
    if (!back->to_scale.data && !back->to_weights.data)
        return VW_OK;
    if (!back->to_scale.data && !of->scale.data)
        return sum_products(of, &back->gradient, back->to_weights);

    const int rows = of->map->info.offsets * of->input.columns;
    const int columns = of->weights.columns;
    const vw_dtype dtype = vw_real_dtype(of->call.dtype);
    void *data;
    VW_TRY(vw_buffers_take(scratch, rows * vw_dtype_size(dtype) * columns, &data));
    const matrix sums = vw_matrix_at(data, dtype, columns, columns);
    VW_TRY(sum_products(of, &back->gradient, sums));
    const reduce_term term = {.input = sums, .factor = of->weights, .factor_by = FACTOR_OF_SOURCE};
    VW_TRY(vw_sum_rows(of->call.context, rows, &term, &back->to_scale));
    if (!back->to_weights.data)
        return VW_OK;
    const affine_pass scaling = {.input = sums, .output = back->to_weights, .factor = of->scale};
    return VW_EACH_PIECE(apply_affine, of->call.context, &scaling, rows, sums);
}

vw_status vw_sparse_conv_backward(vw_map *map, const vw_tensor *input, const vw_tensor *weights,
                                  const vw_conv_options *options, const vw_tensor *output,
                                  const vw_tensor *output_gradient,
                                  const vw_conv_gradients *gradients)
{
    VW_REQUIRE(map);
    VW_REQUIRE(output_gradient);
    VW_REQUIRE(gradients);
    layer of;
    backward back = {0};
    VW_TRY(check_layer(map, input, weights, options, output_gradient, &of));
    if (of.options.mean || of.options.variance)
        return VW_FAIL(VW_ERROR_ARGUMENT, "mean and variance are for the forward call alone; "
                                          "vw_sparse_batch_norm() has gradients");
    if (of.options.relu) {
        VW_REQUIRE(output);
        VW_TRY(check_like_output(&of, output, "output", &back.output));
    }
    VW_TRY(check_like_output(&of, output_gradient, "output_gradient", &back.gradient));
    VW_TRY(check_gradients(&of, gradients, &back));
    if (back.to_weights.data || back.to_scale.data)
        VW_REQUIRE(input);

    vw_context *context = of.call.context;
    VW_SCRATCH(scratch, context);
    VW_TRY(pass_relu(&of, &scratch, &back));
    if (back.to_input.data) {
        const vw_convolution job = {
            .map = vw_map_transpose(map),
            .input = back.gradient,
            .output = back.to_input,
            .weights = view_weights(&of, vw_map_transpose(map), true),
            .tf32 = of.options.tf32,
        };
        VW_TRY(convolve(context, &job));
    }
    VW_TRY(find_parameter_gradients(&of, &scratch, &back));
    return vw_sum_rows(context, map->info.output_rows, &(reduce_term){.input = back.gradient},
                       &back.to_bias);
}
