/* From a layer's geometry to its offsets, its output set and its map. */
#include "core/options.h"
#include "sparse/derive.h"

#include <stdlib.h>
#include <string.h>

enum {
    MAX_OFFSETS = 1 << 20
};

VW_OPTIONS_END_WITH(vw_window_options, output);

void vw_window_options_init(vw_window_options *options, size_t size)
{
    vw_window_options defaults = {0};
    for (int axis = 0; axis < VW_MAX_DIMENSION; axis++)
        defaults.kernel_size[axis] = defaults.stride[axis] = defaults.dilation[axis] = 1;
    vw_options_init(options, size, &defaults, sizeof defaults);
}

typedef struct layer {
    vw_window_options window;
    vw_coords *input;
    int axes;
    bool is_cell; /* pooling's rule applies */
    int offset_count;
} layer;

static vw_status count_offsets(layer *of)
{
    const vw_window_options *window = &of->window;
    int64_t count = window->region == VW_REGION_CUSTOM ? window->offset_count : 1;
    for (int axis = 0; axis < of->axes && count <= MAX_OFFSETS; axis++) {
        const int size = window->kernel_size[axis];
        if (window->region == VW_REGION_CROSS && size % 2 == 0)
            return VW_FAIL(VW_ERROR_ARGUMENT, "kernel_size[%d] is %d; for a cross it must be odd",
                           axis, size);
        if (window->region == VW_REGION_CROSS)
            count += size - 1;
        if (window->region == VW_REGION_CUBE)
            count *= size;
    }
    if (count < 1 || count > MAX_OFFSETS)
        return VW_FAIL(VW_ERROR_ARGUMENT, "kernel_size or offset_count must give 1 to %d offsets",
                       MAX_OFFSETS);
    of->offset_count = (int)count;
    return VW_OK;
}

static vw_status read_layer(vw_coords *input, const vw_window_options *given, layer *read)
{
    const vw_coord_manager *manager = input->info.manager;
    *read = (layer){vw_window_defaults(), input, .axes = manager->dimension};
    vw_window_options *window = &read->window;
    VW_TRY(vw_options_read(window, sizeof *window, given, "vw_window_defaults"));
    VW_TRY(vw_check_positive(manager, window->kernel_size, "kernel_size"));
    VW_TRY(vw_check_positive(manager, window->stride, "stride"));
    VW_TRY(vw_check_positive(manager, window->dilation, "dilation"));
    if ((unsigned)window->region > VW_REGION_CUSTOM)
        return VW_FAIL(VW_ERROR_ARGUMENT, "region is %d, which is no vw_region", window->region);
    if (window->region == VW_REGION_CUSTOM && !window->offsets)
        return VW_FAIL(VW_ERROR_ARGUMENT, "a custom region needs offsets");
    if (window->output)
        VW_TRY(vw_coords_check_kin(input, window->output, "input and output"));

    /* Custom offsets have no kernel size, whatever its default says. */
    read->is_cell = window->pooling && window->region != VW_REGION_CUSTOM &&
                    memcmp(window->kernel_size, window->stride, read->axes * sizeof(int)) == 0;
    if (read->is_cell)
        window->region = VW_REGION_CUBE;
    if (read->is_cell && !window->expand && !window->transposed) /* no offsets are needed */
        for (int axis = 0; axis < read->axes; axis++)
            window->kernel_size[axis] = 1;
    return count_offsets(read);
}

/* One component of an offset, before dilation. */
static int64_t plain_offset(const layer *of, int index, int axis)
{
    const int *sizes = of->window.kernel_size;
    const int radius = sizes[axis] / 2;
    switch (of->window.region) {
    case VW_REGION_CUBE:
        for (int faster = 0; faster < axis; faster++)
            index /= sizes[faster];
        return index % sizes[axis] - (sizes[axis] % 2 && !of->is_cell ? radius : 0);
    case VW_REGION_CROSS:
        for (int earlier = 0; earlier < axis; earlier++)
            index -= sizes[earlier] - 1;
        if (index < 1 || index >= sizes[axis])
            return 0;
        return index <= radius ? index : index - sizes[axis];
    default:
        return of->window.offsets[index * of->axes + axis];
    }
}

static int compare_offsets(const void *a, const void *b, void *bytes)
{
    return memcmp(a, b, *(const size_t *)bytes);
}

static vw_status refuse_repeats(const vw_offsets *offsets)
{
    size_t bytes = offsets->width * sizeof *offsets->values;
    char *sorted = malloc(offsets->count * bytes);
    if (!sorted)
        return VW_OUT_OF_MEMORY();
    memcpy(sorted, offsets->values, offsets->count * bytes);
    qsort_r(sorted, offsets->count, bytes, compare_offsets, &bytes);
    bool repeats = false;
    for (int i = 1; i < offsets->count; i++)
        repeats |= memcmp(sorted + (i - 1) * bytes, sorted + i * bytes, bytes) == 0;
    free(sorted);
    return repeats ? VW_FAIL(VW_ERROR_ARGUMENT, "offsets holds one offset twice") : VW_OK;
}

/* `values` starts as zeros. */
static vw_status list_offsets(const layer *of, const int *tensor_stride, int32_t *values)
{
    for (int axis = 0; axis < of->axes; axis++) {
        const int dilation = of->is_cell ? 1 : of->window.dilation[axis];
        const int64_t spacing = (int64_t)dilation * tensor_stride[axis];
        if (spacing == 0 && of->offset_count > 1)
            return VW_FAIL(
                VW_ERROR_ARGUMENT,
                "a globally pooled set, of tensor stride 0, takes a kernel_size of 1 only");
        for (int index = 0; index < of->offset_count; index++) {
            int32_t *value = &values[index * (1 + of->axes) + 1 + axis];
            if (__builtin_mul_overflow(plain_offset(of, index, axis), spacing, value) ||
                *value == INT32_MIN)
                return VW_FAIL(VW_ERROR_ARGUMENT,
                               "with its dilation and the tensor stride, an offset along axis %d "
                               "is out of range for int32",
                               axis);
        }
    }
    return VW_OK;
}

static vw_status find_output_stride(const layer *of, int *tensor_stride)
{
    const vw_window_options *window = &of->window;
    if (window->output) {
        memcpy(tensor_stride, window->output->info.tensor_stride, of->axes * sizeof(int));
        return VW_OK;
    }
    if (!window->transposed)
        return vw_coords_coarser_stride(of->input, window->stride, tensor_stride);
    for (int axis = 0; axis < of->axes; axis++) {
        const int coarse = of->input->info.tensor_stride[axis];
        if (coarse % window->stride[axis])
            return VW_FAIL(VW_ERROR_ARGUMENT,
                           "a transposed layer's stride[%d] is %d, which does not divide the "
                           "input's tensor stride of %d",
                           axis, window->stride[axis], coarse);
        tensor_stride[axis] = coarse / window->stride[axis];
    }
    return VW_OK;
}

static vw_status find_output(const layer *of, const vw_offsets *offsets, const vw_key *key,
                             vw_coords **output)
{
    const vw_window_options *window = &of->window;
    vw_coord_manager *manager = of->input->info.manager;
    *output = window->output;
    if (!*output && !window->expand && !window->transposed)
        return vw_coords_stride(of->input, window->stride, NULL, output);
    if (!*output && !window->expand)
        *output = vw_coords_find(manager, key->tensor_stride, "");
    if (*output)
        return VW_OK;
    VW_TRY(vw_check_positive(manager, key->tensor_stride, "the output's tensor_stride"));
    return vw_coords_generate(of->input, offsets, key, !window->transposed, output);
}

static vw_status map_cells(vw_coords *input, vw_coords *output, bool transposed, vw_map **map)
{
    if (!transposed)
        return vw_map_cells(input, output, map);
    VW_TRY(vw_map_cells(output, input, map));
    *map = vw_map_transpose(*map);
    return VW_OK;
}

static vw_status map_layer(const layer *of, int32_t *offset_values, vw_map **map)
{
    const bool transposed = of->window.transposed;
    const vw_offsets offsets = {offset_values, of->offset_count, 1 + of->axes};
    vw_key key = {0};
    VW_TRY(find_output_stride(of, key.tensor_stride));
    VW_TRY(list_offsets(of, transposed ? key.tensor_stride : of->input->info.tensor_stride,
                        offset_values));
    if (of->window.region == VW_REGION_CUSTOM)
        VW_TRY(refuse_repeats(&offsets));

    vw_coord_manager *manager = of->input->info.manager;
    const int sets_before = vw_coord_manager_get_stats(manager)->sets;
    vw_coords *output;
    VW_TRY(find_output(of, &offsets, &key, &output));
    const vw_status status =
        of->is_cell ? map_cells(of->input, output, transposed, map)
                    : vw_map_shifted(of->input, output, &offsets, transposed ? -1 : 1, map);
    if (status != VW_OK && vw_coord_manager_get(manager, sets_before) == output)
        vw_coords_unfile(&output); /* or a second try would find the keys changed */
    return status;
}

vw_status vw_map_window(vw_coords *input, const vw_window_options *window, vw_map **map)
{
    VW_REQUIRE(map);
    *map = NULL;
    VW_REQUIRE(input);
    layer read;
    VW_TRY(read_layer(input, window, &read));
    int32_t *offset_values = calloc(read.offset_count, (1 + read.axes) * sizeof *offset_values);
    if (!offset_values)
        return VW_OUT_OF_MEMORY();
    const vw_status status = map_layer(&read, offset_values, map);
    free(offset_values);
    return status;
}
