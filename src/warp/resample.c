/* Warping signals, images and volumes. */
#include "core/options.h"
#include "device/tensor.h"
#include "warp/chain.h"
#include "warp/tables.h"

#include <string.h>

VW_OPTIONS_END_WITH(vw_resample_options, points);

void vw_resample_options_init(vw_resample_options *options, size_t size)
{
    const vw_resample_options defaults = {0};
    vw_options_init(options, size, &defaults, sizeof defaults);
}

/* [items, channels] and `axes` more, with `items` or, if it may be shared, one. */
static vw_status read_image(const vw_chain *chain, const vw_tensor *tensor, const char *name,
                            int axes, bool may_be_shared, image_view *view)
{
    VW_TRY(vw_check_on_device(chain->context, tensor, name));
    if (tensor->rank != 2 + axes)
        return VW_FAIL(VW_ERROR_ARGUMENT, "%s is %s; it must have items, channels and %d more %s",
                       name, vw_shape_of(tensor).text, axes, axes == 1 ? "axis" : "axes");
    if (tensor->shape[0] != chain->items && !(may_be_shared && tensor->shape[0] == 1))
        return VW_FAIL(VW_ERROR_ARGUMENT, "%s is %s; it must have as many items as theta, %d%s",
                       name, vw_shape_of(tensor).text, chain->items,
                       may_be_shared && chain->items != 1 ? ", or one for all" : "");
    double rows = 1; /* that steps count in an int */
    for (int axis = 0; axis < tensor->rank; rows *= (double)tensor->shape[axis++])
        if (tensor->shape[axis] > VW_MAX_POINTS || rows > VW_MAX_POINTS)
            return VW_FAIL(VW_ERROR_ARGUMENT, "%s is %s, which is too large; split it", name,
                           vw_shape_of(tensor).text);
    *view = (image_view){tensor->data, tensor->shape[0] > 1 ? tensor->strides[0] : 0,
                         .channel_stride = tensor->strides[1]};
    for (int axis = 0; axis < axes; axis++) {
        view->shape[axis] = (int)tensor->shape[2 + axis];
        view->strides[axis] = tensor->strides[2 + axis];
    }
    return VW_OK;
}

/* Adjacent points are adjacent in the output's memory. */
static vw_status span_lattice(vw_chain *chain, const image_view *output)
{
    const vw_warp_space_options *domain_options = &chain->stages->space->options;
    lattice *grid = &chain->grid;
    double count = 1;
    for (int axis = 0; axis < chain->dimension; axis++) {
        const double extent = domain_options->upper[axis] - domain_options->lower[axis];
        grid->lower[axis].wide = domain_options->lower[axis];
        grid->spacing[axis].wide = extent / max_int(1, output->shape[axis] - 1);
        count *= output->shape[axis];
        int at = axis;
        for (; at > 0 && output->strides[grid->order[at - 1]] > output->strides[axis]; at--)
            grid->order[at] = grid->order[at - 1];
        grid->order[at] = axis;
    }
    for (int i = 0; i < chain->dimension; i++)
        grid->counts[i] = output->shape[grid->order[i]];
    return vw_chain_set_points(chain, (int64_t)fmin(count, 1e18));
}

static vw_status read_data(const vw_chain *chain, const vw_tensor *data, resampling *image)
{
    const vw_warp_space_options *last = &chain->stages[chain->count - 1].space->options;
    VW_TRY(read_image(chain, data, "data", chain->dimension, true, &image->data));
    if (!image->nearest && data->dtype != chain->dtype)
        return VW_FAIL(VW_ERROR_ARGUMENT,
                       "data is %s, but theta is %s; only `nearest` takes another dtype",
                       vw_dtype_name(data->dtype), vw_dtype_name(chain->dtype));
    image->channels = (int)data->shape[1];
    image->element_bytes = (int)vw_dtype_size(data->dtype);
    image->is_shared = data->shape[0] == 1;
    for (int axis = 0; axis < chain->dimension; axis++) {
        if (image->data.shape[axis] == 0)
            return VW_FAIL(VW_ERROR_ARGUMENT, "data is %s, and has no samples",
                           vw_shape_of(data).text);
        image->samples_per_unit[axis].wide =
            (image->data.shape[axis] - 1) / (last->upper[axis] - last->lower[axis]);
    }
    return VW_OK;
}

/* `output` is that, or its gradient, as `name` says. */
static vw_status read_call(const vw_warp *warp, const vw_tensor *data,
                           const vw_resample_options *given, const vw_tensor *output,
                           const char *name, vw_chain *chain, resampling *image)
{
    vw_resample_options options = vw_resample_defaults();
    VW_TRY(vw_options_read(&options, sizeof options, given, "vw_resample_defaults"));
    VW_TRY(vw_chain_read(warp, NULL, chain));
    *image = (resampling){.nearest = options.nearest, .zero_outside = options.zero_outside};
    VW_TRY(read_data(chain, data, image));
    VW_TRY(read_image(chain, output, name, options.points ? 1 : chain->dimension, false,
                      &image->output));
    VW_TRY(options.points ? vw_chain_read_points(chain, options.points)
                          : span_lattice(chain, &image->output));
    if (output->dtype != data->dtype || output->shape[1] != image->channels ||
        (options.points && output->shape[2] != chain->points))
        return VW_FAIL(VW_ERROR_ARGUMENT, "%s is %s %s; it must be %s, with %d channels%s", name,
                       vw_dtype_name(output->dtype), vw_shape_of(output).text,
                       vw_dtype_name(data->dtype), image->channels,
                       options.points ? " and a value for each point" : "");
    return VW_OK;
}

vw_status vw_warp_resample(const vw_warp *warp, const vw_tensor *data,
                           const vw_resample_options *options, const vw_tensor *output)
{
    vw_chain chain;
    vw_chain_end end = {0};
    VW_TRY(read_call(warp, data, options, output, "output", &chain, &end.image));
    if (output->data && output->data == data->data)
        return VW_FAIL(VW_ERROR_ARGUMENT, "output and data overlap; this cannot be done in place");
    return vw_chain_run(&chain, JOB_MOVE, &end);
}

static total_pass over_tensor(const exact_sums *sums, const vw_tensor *tensor, int *rows)
{
    total_pass pass = {
        *sums, .tensor = {tensor->data, tensor->rank, .is_double = tensor->dtype == VW_FLOAT64}};
    *rows = 1;
    for (int axis = 0; axis < tensor->rank; axis++) {
        *rows *= axis ? pass.tensor.shape[axis - 1] : 1;
        pass.tensor.shape[axis] = (int)tensor->shape[axis];
        pass.tensor.strides[axis] = tensor->strides[axis];
    }
    return pass;
}

vw_status vw_warp_resample_backward(const vw_warp *warp, const vw_tensor *data,
                                    const vw_resample_options *options,
                                    const vw_tensor *output_gradient,
                                    const vw_tensor *data_gradient,
                                    const vw_tensor *const *theta_gradients,
                                    const vw_tensor *points_gradient)
{
    vw_chain chain;
    vw_chain_end end = {0};
    VW_TRY(read_call(warp, data, options, output_gradient, "output_gradient", &chain, &end.image));
    if (end.image.nearest)
        return VW_FAIL(VW_ERROR_ARGUMENT, "with `nearest` there are no gradients");
    if (points_gradient && (!options || !options->points))
        return VW_FAIL(VW_ERROR_ARGUMENT, "points_gradient needs the options' points");
    if (!data_gradient)
        return vw_chain_backward(&chain, &end, theta_gradients, points_gradient);

    /* No weight is above one, so the output's gradient bounds the terms. */
    VW_SCRATCH(scratch, chain.context);
    exact_sums *sums = &end.image.gradient;
    int rows;
    VW_TRY(vw_chain_check(&chain, data_gradient, "data_gradient", data->rank, data->shape));
    VW_TRY(vw_exact_sums_take(&scratch, chain.dtype, 1, vw_tensor_elements(data),
                              (int64_t)chain.items * chain.points, 0, sums));
    const total_pass bounding = over_tensor(sums, output_gradient, &rows);
    VW_TRY(vw_each_bound_tensor(chain.context, &bounding, rows,
                                min_int(BOUND_PARTS, row_length(&bounding.tensor))));
    VW_TRY(vw_chain_backward(&chain, &end, theta_gradients, points_gradient));
    const total_pass total = over_tensor(sums, data_gradient, &rows);
    return vw_each_total_into_tensor(chain.context, &total, rows, row_length(&total.tensor));
}
