#include <voxweld/sparse.h>

#include "core/options.h"
#include "core/status.h"
#include "grid/coord_table.h"
#include "sparse/batch_norm.h"
#include "sparse/reduce.h"

static const vw_batch_norm_options DEFAULTS = {.epsilon = VW_BATCH_NORM_EPSILON, .momentum = 0.1};

VW_OPTIONS_END_WITH(vw_batch_norm_options, statistics);

void vw_batch_norm_options_init(vw_batch_norm_options *options, size_t size)
{
    vw_options_init(options, size, &DEFAULTS, sizeof DEFAULTS);
}

/* What the forward and the backward call are both given, checked. */
typedef struct layer {
    vw_call call;
    vw_batch_norm_options options;
    batch_norm_pass pass;
} layer;

static vw_status check_like_input(layer *of, const vw_tensor *tensor, const char *name,
                                  matrix *checked)
{
    return vw_check_features(&of->call, tensor, name, of->pass.rows, of->pass.input.columns,
                             checked);
}

static vw_status check_per_channel(const layer *of, const vw_tensor *tensor, const char *name,
                                   matrix *checked)
{
    return vw_check_channel_values(&of->call, tensor, name, of->pass.input.columns, checked);
}

static vw_status check_layer(vw_context *context, const vw_tensor *input,
                             const vw_batch_norm_options *given, layer *of)
{
    *of = (layer){.call = {.context = context}, .options = DEFAULTS};
    const vw_batch_norm_options *options = &of->options;
    batch_norm_pass *pass = &of->pass;
    VW_TRY(vw_options_read(&of->options, sizeof of->options, given, "vw_batch_norm_defaults"));
    VW_TRY(vw_check_epsilon(options->epsilon));
    VW_TRY(vw_check_given(context, input, "input"));
    if (input->rank != 2 || input->shape[0] > COORD_MAX_ROWS)
        return VW_FAIL(VW_ERROR_ARGUMENT, "input is %s; it must be a matrix of at most %d rows",
                       vw_shape_of(input).text, COORD_MAX_ROWS);
    pass->rows = (int)input->shape[0];
    pass->channels.epsilon = options->epsilon;
    pass->frozen = options->frozen;
    pass->relu = options->relu;
    VW_TRY(vw_check_features(&of->call, input, "input", pass->rows, VW_ANY_CHANNELS, &pass->input));
    VW_TRY(check_per_channel(of, options->weight, "weight", &pass->channels.scale));
    return vw_check_statistics(&of->call, options->statistics, 2, pass->input.columns,
                               &pass->statistics);
}

static vw_status check_running(layer *of)
{
    const vw_batch_norm_options *options = &of->options;
    batch_norm_pass *pass = &of->pass;
    if (!options->running_mean != !options->running_variance)
        return VW_FAIL(VW_ERROR_ARGUMENT,
                       "give both running_mean and running_variance, or neither");
    if (options->frozen && !options->running_mean)
        return VW_FAIL(VW_ERROR_ARGUMENT, "a frozen norm needs running_mean and running_variance");
    if (!(options->momentum >= 0 && options->momentum <= 1))
        return VW_FAIL(VW_ERROR_ARGUMENT, "momentum is %g; it must be 0 to 1", options->momentum);
    pass->momentum = options->momentum;
    VW_TRY(check_per_channel(of, options->running_mean, "running_mean", &pass->channels.mean));
    VW_TRY(check_per_channel(of, options->running_variance, "running_variance",
                             &pass->channels.variance));
    if (!options->batches)
        return VW_OK;
    VW_TRY(vw_check_on_device(of->call.context, options->batches, "batches"));
    if (options->batches->dtype != VW_INT64 || options->batches->rank != 0)
        return VW_FAIL(VW_ERROR_ARGUMENT, "batches is %s %s; it must be an int64 with no axes",
                       vw_dtype_name(options->batches->dtype), vw_shape_of(options->batches).text);
    pass->batches = options->batches->data;
    return VW_OK;
}

vw_status vw_batch_norm_bands(vw_buffers *scratch, batch_norm_pass *pass, int band_rows)
{
    pass->band_rows = band_rows;
    pass->bands = max_int(1, groups_of(pass->rows, band_rows));
    return vw_take_matrix(scratch, vw_real_dtype(pass->input.dtype), 2 * (int64_t)pass->bands,
                          pass->input.columns, &pass->tallies);
}

static vw_status run(layer *of, direction way)
{
    vw_context *context = of->call.context;
    if (vw_on_gpu(context))
        return vw_batch_norm_gpu(context, &of->pass, way);
    return VW_FOR_DTYPE(vw_batch_norm_cpu, context, of->call.dtype)(context, &of->pass, way);
}

vw_status vw_sparse_batch_norm(vw_context *context, const vw_tensor *input,
                               const vw_batch_norm_options *options, const vw_tensor *output)
{
    VW_REQUIRE(context);
    VW_REQUIRE(input);
    VW_REQUIRE(output);
    layer of;
    VW_TRY(check_layer(context, input, options, &of));
    VW_TRY(check_running(&of));
    VW_TRY(check_per_channel(&of, of.options.bias, "bias", &of.pass.channels.bias));
    VW_TRY(check_like_input(&of, of.options.residual, "residual", &of.pass.residual));
    VW_TRY(check_like_input(&of, output, "output", &of.pass.output));
    return run(&of, FORWARD);
}

vw_status vw_sparse_batch_norm_backward(vw_context *context, const vw_tensor *input,
                                        const vw_batch_norm_options *options,
                                        const vw_tensor *output, const vw_tensor *output_gradient,
                                        const vw_tensor *input_gradient,
                                        const vw_tensor *weight_gradient,
                                        const vw_tensor *bias_gradient,
                                        const vw_tensor *residual_gradient)
{
    VW_REQUIRE(context);
    VW_REQUIRE(input);
    VW_REQUIRE(output_gradient);
    layer of;
    batch_norm_pass *pass = &of.pass;
    VW_TRY(check_layer(context, input, options, &of));
    if (!pass->statistics.data)
        return VW_FAIL(VW_ERROR_ARGUMENT, "the options lack the statistics of the forward call");
    if (pass->relu) {
        VW_REQUIRE(output);
        VW_TRY(check_like_input(&of, output, "output", &pass->output));
    }
    VW_TRY(check_like_input(&of, output_gradient, "output_gradient", &pass->gradient));
    VW_TRY(check_like_input(&of, input_gradient, "input_gradient", &pass->to_input));
    VW_TRY(check_like_input(&of, residual_gradient, "residual_gradient", &pass->to_residual));
    VW_TRY(check_per_channel(&of, weight_gradient, "weight_gradient", &pass->to_weight));
    VW_TRY(check_per_channel(&of, bias_gradient, "bias_gradient", &pass->to_bias));
    VW_TRY(vw_check_distinct(&pass->to_input, &pass->to_residual, "input_gradient",
                             "residual_gradient"));
    return run(&of, BACKWARD);
}
