#include "fake/layers.h"

#include "sparse/manager.h"

vw_status pretend_set(vw_coord_manager *manager, int rows, vw_coords **set)
{
    VW_SCRATCH(scratch, manager->context);
    const int width = 1 + manager->dimension;
    int32_t *coordinates;
    VW_TRY(VW_TAKE(&scratch, rows * width, &coordinates));
    const coord_table table = coord_table_over(coordinates, rows, width);
    const vw_key key = {.tensor_stride = {1, 1, 1, 1, 1, 1, 1, 1}};
    return vw_coords_file(manager, &key, &table, rows, &scratch, set);
}

vw_status pretend_conv(vw_map *map, vw_dtype dtype, bool tf32, int inputs, int outputs)
{
    const vw_map_info *info = vw_map_get_info(map);
    const vw_device device = vw_coords_get_info(info->input)->coordinates.device;
    const struct {
        int rank;
        int64_t shape[3];
    } forms[] = {
        {2, {info->input_rows, inputs}},
        {2, {info->output_rows, outputs}},
        {3, {info->offsets, inputs, outputs}},
        {1, {outputs}},
    };
    enum {
        INPUT,
        OUTPUT,
        WEIGHTS,
        CHANNELS,
        FORMS
    };
    static _Alignas(16) char places[2][FORMS][16]; /* which nothing reads */
    vw_tensor values[FORMS], gradients[FORMS];
    for (int i = 0; i < FORMS; i++) {
        values[i] = vw_tensor_packed(device, places[0][i], dtype, forms[i].rank, forms[i].shape);
        gradients[i] = vw_tensor_packed(device, places[1][i], dtype, forms[i].rank, forms[i].shape);
    }

    vw_conv_options options = vw_conv_defaults();
    options.tf32 = tf32;
    options.relu = true;
    options.scale = options.bias = &values[CHANNELS];
    vw_conv_gradients wanted = vw_conv_gradients_defaults();
    wanted.input = &gradients[INPUT];
    wanted.weights = &gradients[WEIGHTS];
    wanted.scale = wanted.bias = &gradients[CHANNELS];
    VW_TRY(vw_sparse_conv(map, &values[INPUT], &values[WEIGHTS], &options, &values[OUTPUT]));
    return vw_sparse_conv_backward(map, &values[INPUT], &values[WEIGHTS], &options, &values[OUTPUT],
                                   &gradients[OUTPUT], &wanted);
}

static vw_status pretend_resampling(vw_warp_space *space, vw_dtype dtype)
{
    static double places[3]; /* which nothing reads */
    const vw_warp_space_info *info = vw_warp_space_get_info(space);
    const vw_device device = vw_context_device(info->context);
    const int64_t shape[VW_MAX_RANK] = {2, 2, 2, 2, 2, 2, 2, 2, 2, 2};
    const vw_tensor theta =
        vw_tensor_packed(device, places, dtype, 2, (int64_t[]){2, info->parameters});
    const vw_tensor data = vw_tensor_packed(device, places + 1, dtype, 2 + info->dimension, shape);
    const vw_tensor output = vw_tensor_packed(device, places + 2, dtype, data.rank, shape);
    const vw_warp warp = vw_warp_of(space, &theta);
    VW_TRY(vw_warp_resample(&warp, &data, NULL, &output));
    return vw_warp_resample_backward(&warp, &data, NULL, &output, &data,
                                     (const vw_tensor *[]){&theta}, NULL);
}

vw_status pretend_warp(vw_context *context, const vw_warp_space_options *options, vw_dtype dtype)
{
    vw_warp_space *space;
    VW_TRY(vw_warp_space_create(context, options, &space));
    const vw_status status = pretend_resampling(space, dtype);
    vw_warp_space_destroy(&space);
    return status;
}
