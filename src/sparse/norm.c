/* Instance norm. The variance takes a pass of its own, which keeps it exact far from zero. */
#include <voxweld/sparse.h>

#include "core/options.h"
#include "sparse/map.h"
#include "sparse/reduce.h"

static const vw_norm_options DEFAULTS = {.epsilon = 1e-8};

VW_OPTIONS_END_WITH(vw_norm_options, statistics);

void vw_norm_options_init(vw_norm_options *options, size_t size)
{
    vw_options_init(options, size, &DEFAULTS, sizeof DEFAULTS);
}

typedef struct norm {
    vw_call call;
    vw_map *map;
    norm_pass pass;
} norm;

static vw_status check_statistics(norm *layer, const vw_tensor *statistics)
{
    norm_pass *pass = &layer->pass;
    const int channels = pass->input.columns;
    const vw_dtype dtype = vw_real_dtype(layer->call.dtype);
    VW_TRY(vw_check_statistics(&layer->call, statistics, layer->map->info.output_rows, 2 * channels,
                               &pass->means));
    pass->means.columns = channels;
    pass->variances = pass->means;
    pass->variances.data += channels * vw_dtype_size(dtype);
    pass->variances.aligned &= channels * vw_dtype_size(dtype) % VECTOR_BYTES == 0;
    return VW_OK;
}

static vw_status check_layer(vw_map *map, const vw_tensor *input, const vw_norm_options *given,
                             norm *layer)
{
    vw_norm_options options = DEFAULTS;
    *layer = (norm){.call = {.context = vw_map_context(map)}, .map = map};
    norm_pass *pass = &layer->pass;
    VW_TRY(vw_options_read(&options, sizeof options, given, "vw_norm_defaults"));
    VW_TRY(vw_check_epsilon(options.epsilon));
    pass->epsilon = options.epsilon;
    VW_TRY(vw_map_check_global(map, &pass->groups));
    VW_TRY(vw_check_features(&layer->call, input, "input", map->info.input_rows, VW_ANY_CHANNELS,
                             &pass->input));
    const int channels = pass->input.columns;
    VW_TRY(
        vw_check_channel_values(&layer->call, options.weight, "weight", channels, &pass->weight));
    VW_TRY(vw_check_channel_values(&layer->call, options.bias, "bias", channels, &pass->bias));
    return options.statistics ? check_statistics(layer, options.statistics) : VW_OK;
}

/* Into `result`, which is taken from `scratch` unless it has data. */
static vw_status reduce_groups(norm *layer, reduction mode, const reduce_term *term,
                               vw_buffers *scratch, matrix *result)
{
    if (!result->data)
        VW_TRY(vw_take_matrix(scratch, vw_real_dtype(layer->call.dtype),
                              layer->map->info.output_rows, term->input.columns, result));
    reduce_pass pass = {.mode = mode, .term = *term, .output = *result};
    VW_TRY(vw_map_links(layer->map, &pass.over));
    layer->pass.starts = pass.over.starts;
    return vw_reduce(layer->call.context, &pass);
}

static vw_status find_statistics(norm *layer, vw_buffers *scratch)
{
    norm_pass *pass = &layer->pass;
    reduce_term term = {.input = pass->input};
    VW_TRY(reduce_groups(layer, REDUCE_AVERAGE, &term, scratch, &pass->means));
    term.centre = pass->means;
    term.factor_by = FACTOR_ITSELF;
    return reduce_groups(layer, REDUCE_AVERAGE, &term, scratch, &pass->variances);
}

vw_status vw_sparse_instance_norm(vw_map *map, const vw_tensor *input,
                                  const vw_norm_options *options, const vw_tensor *output)
{
    VW_REQUIRE(map);
    VW_REQUIRE(input);
    VW_REQUIRE(output);
    const int64_t rows = map->info.input_rows;
    norm layer;
    norm_pass *pass = &layer.pass;
    VW_TRY(check_layer(map, input, options, &layer));
    VW_TRY(
        vw_check_features(&layer.call, output, "output", rows, pass->input.columns, &pass->output));
    VW_SCRATCH(scratch, layer.call.context);
    VW_TRY(find_statistics(&layer, &scratch));
    return VW_EACH_PIECE(normalise, layer.call.context, pass, rows, pass->output);
}

vw_status vw_sparse_instance_norm_backward(vw_map *map, const vw_tensor *input,
                                           const vw_norm_options *options,
                                           const vw_tensor *output_gradient,
                                           const vw_tensor *input_gradient,
                                           const vw_tensor *weight_gradient,
                                           const vw_tensor *bias_gradient)
{
    VW_REQUIRE(map);
    VW_REQUIRE(input);
    VW_REQUIRE(output_gradient);
    const int64_t rows = map->info.input_rows;
    const int64_t groups = map->info.output_rows;
    norm layer;
    norm_pass *pass = &layer.pass;
    vw_call *call = &layer.call;
    matrix to_weight, to_bias;
    VW_TRY(check_layer(map, input, options, &layer));
    const int channels = pass->input.columns;
    VW_TRY(vw_check_features(call, output_gradient, "output_gradient", rows, channels,
                             &pass->gradient));
    VW_TRY(
        vw_check_features(call, input_gradient, "input_gradient", rows, channels, &pass->output));
    VW_TRY(vw_check_channel_values(call, weight_gradient, "weight_gradient", channels, &to_weight));
    VW_TRY(vw_check_channel_values(call, bias_gradient, "bias_gradient", channels, &to_bias));

    vw_context *context = call->context;
    VW_SCRATCH(scratch, context);
    if (!pass->means.data)
        VW_TRY(find_statistics(&layer, &scratch));
    const reduce_term plain = {.input = pass->gradient};
    const reduce_term moment = {pass->input, pass->means, pass->gradient,
                                .factor_by = FACTOR_OF_SOURCE};
    VW_TRY(reduce_groups(&layer, REDUCE_SUM, &plain, &scratch, &pass->sums));
    VW_TRY(reduce_groups(&layer, REDUCE_SUM, &moment, &scratch, &pass->moments));
    VW_TRY(VW_EACH_PIECE(normalise_moments, context, pass, groups, pass->moments));
    VW_TRY(vw_sum_rows(context, groups, &(reduce_term){.input = pass->moments}, &to_weight));
    VW_TRY(vw_sum_rows(context, rows, &plain, &to_bias));
    if (!input_gradient)
        return VW_OK;
    return VW_EACH_PIECE(normalise_backward, context, pass, rows, pass->output);
}
