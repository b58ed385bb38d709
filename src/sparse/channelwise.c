#include <voxweld/sparse.h>

#include "sparse/map.h"
#include "sparse/reduce.h"

typedef struct channelwise {
    vw_call call;
    matrix input, weights;
} channelwise;

static vw_status check_weights(const channelwise *layer, const vw_map *map,
                               const vw_tensor *weights, const char *name, matrix *checked)
{
    const int64_t shape[] = {map->info.offsets, layer->input.columns};
    return vw_check_parameter(&layer->call, weights, name, 2, shape, checked);
}

static vw_status check_layer(const vw_map *map, const vw_tensor *input, const vw_tensor *weights,
                             channelwise *layer)
{
    *layer = (channelwise){.call = {.context = vw_map_context(map)}};
    VW_TRY(vw_map_check_window(map));
    VW_TRY(vw_check_features(&layer->call, input, "input", map->info.input_rows, VW_ANY_CHANNELS,
                             &layer->input));
    return check_weights(layer, map, weights, "weights", &layer->weights);
}

static vw_status convolve(vw_map *map, const channelwise *layer, matrix from, matrix bias,
                          matrix to)
{
    reduce_pass pass = {
        .term = {.input = from, .factor = layer->weights, .factor_by = FACTOR_OF_SLOT},
        .addend = bias,
        .output = to,
    };
    VW_TRY(vw_map_links(map, &pass.over));
    return vw_reduce(layer->call.context, &pass);
}

vw_status vw_sparse_channelwise(vw_map *map, const vw_tensor *input, const vw_tensor *weights,
                                const vw_tensor *bias, const vw_tensor *output)
{
    VW_REQUIRE(map);
    VW_REQUIRE(input);
    VW_REQUIRE(weights);
    VW_REQUIRE(output);
    channelwise layer;
    matrix addend, result;
    VW_TRY(check_layer(map, input, weights, &layer));
    const int channels = layer.input.columns;
    VW_TRY(vw_check_channel_values(&layer.call, bias, "bias", channels, &addend));
    VW_TRY(
        vw_check_features(&layer.call, output, "output", map->info.output_rows, channels, &result));
    VW_TRY(vw_check_distinct(&result, &layer.input, "output", "input"));
    return convolve(map, &layer, layer.input, addend, result);
}

/* Each offset's pairs are a group. */
static vw_status sum_over_pairs(vw_map *map, const channelwise *layer, matrix gradient, matrix sums)
{
    pair_lists pairs;
    VW_TRY(vw_map_pairs(map, &pairs));
    reduce_pass pass = {
        .over = {pairs.slots, 0, pairs.capacity, pairs.starts, .sources = pairs.sources},
        .term = {layer->input, .factor = gradient, FACTOR_OF_PARTNER, .partners = pairs.rows},
        .output = vw_map_is_mirrored(map) ? vw_rows_reversed(sums, pairs.slots) : sums,
    };
    /* So that the blocks take no more memory than the features. */
    while (1 << pass.partial.leaf_shift < pairs.slots)
        pass.partial.leaf_shift++;
    return vw_reduce(layer->call.context, &pass);
}

vw_status vw_sparse_channelwise_backward(vw_map *map, const vw_tensor *input,
                                         const vw_tensor *weights, const vw_tensor *output_gradient,
                                         const vw_tensor *input_gradient,
                                         const vw_tensor *weights_gradient,
                                         const vw_tensor *bias_gradient)
{
    VW_REQUIRE(map);
    VW_REQUIRE(input);
    VW_REQUIRE(weights);
    VW_REQUIRE(output_gradient);
    channelwise layer;
    matrix gradient, to_input, to_weights, to_bias;
    VW_TRY(check_layer(map, input, weights, &layer));
    vw_call *call = &layer.call;
    const int channels = layer.input.columns;
    VW_TRY(vw_check_features(call, output_gradient, "output_gradient", map->info.output_rows,
                             channels, &gradient));
    VW_TRY(vw_check_features(call, input_gradient, "input_gradient", map->info.input_rows, channels,
                             &to_input));
    VW_TRY(check_weights(&layer, map, weights_gradient, "weights_gradient", &to_weights));
    VW_TRY(vw_check_channel_values(call, bias_gradient, "bias_gradient", channels, &to_bias));
    VW_TRY(vw_check_distinct(&to_input, &gradient, "input_gradient", "output_gradient"));
    VW_TRY(vw_check_distinct(&to_input, &layer.input, "input_gradient", "input"));
    VW_TRY(vw_check_distinct(&to_weights, &layer.weights, "weights_gradient", "weights"));

    if (to_input.data)
        VW_TRY(convolve(vw_map_transpose(map), &layer, gradient, (matrix){0}, to_input));
    if (to_weights.data)
        VW_TRY(sum_over_pairs(map, &layer, gradient, to_weights));
    return vw_sum_rows(call->context, map->info.output_rows, &(reduce_term){.input = gradient},
                       &to_bias);
}
