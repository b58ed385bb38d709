/* MinkowskiEngine's own results, for one operation at a time. */
#include "checks.h"
#include "support/npy.h"

#include <glob.h>
#include <jansson.h>
#include <stdio.h>

typedef struct trial trial;

typedef struct operation {
    const char *name;
    void (*run)(trial *);
    vw_pool_mode mode;
    bool transposed, generative;
} operation;

struct trial {
    const char *folder;
    json_t *json;
    const operation *operation;
    form form;
    vw_coord_manager *manager;
    matrix order; /* for each of our output rows, the case's */
};

static const char *text(const json_t *object, const char *key)
{
    const char *value = json_string_value(json_object_get(object, key));
    return value ? value : "";
}

static const json_t *arguments(const trial *t)
{
    return json_object_get(t->json, "args");
}

/* From a list, or one number for all; ones without either. */
static void read_axes(const json_t *object, const char *key, int *axes)
{
    const json_t *value = json_object_get(object, key);
    for (int axis = 0; axis < VW_MAX_DIMENSION; axis++) {
        const json_t *number = json_is_array(value) ? json_array_get(value, axis) : value;
        axes[axis] = number ? (int)json_integer_value(number) : 1;
    }
}

static test_path file_of(const trial *t, const char *name, const char *ending)
{
    test_path path;
    const int length = snprintf(path.text, sizeof path.text, "%s/%s%s", t->folder, name, ending);
    assert_in_range(length, 0, sizeof path.text - 1);
    return path;
}

static bool has(const trial *t, const char *file)
{
    return json_object_get(json_object_get(t->json, "files"), file);
}

static npy load(const trial *t, const char *name)
{
    const test_path path = file_of(t, name, ".npy");
    return read_npy(path.text);
}

static vw_tensor *load_as_stored(const trial *t, const char *name)
{
    const npy array = load(t, name);
    return reshape(upload(array.values, array.dtype), array.rank, array.shape);
}

static vw_tensor *load_floats(const trial *t, const char *name)
{
    const npy array = load(t, name);
    return reshape(upload(array.values, t->form.features), array.rank, array.shape);
}

static void expect(const trial *t, const char *name, const vw_tensor *tensor)
{
    compare(name, download(tensor), load(t, name).values, t->form.tolerance);
}

static vw_coords *load_set(const trial *t, const char *name, const char *stride_key)
{
    int stride[VW_MAX_DIMENSION];
    read_axes(t->json, stride_key, stride);
    return new_set(t->manager, load(t, name).values, stride);
}

static vw_coords *load_input(const trial *t)
{
    return load_set(t, "in_coords", "in_tensor_stride");
}

/* Matches the output's rows to the case's, and gives the output's gradient in our order. */
static vw_tensor *align(trial *t, const vw_coords *output)
{
    const matrix stored = load(t, "out_coords").values;
    const matrix ours = output ? coordinates_of(output) : load(t, "query_coords").values;
    t->order = find_rows(stored, ours);
    assert_int_equal(distinct(ours).rows, stored.rows);
    for (int64_t i = 0; i < ours.rows; i++)
        assert_true(t->order.values[i] >= 0);
    if (strcmp(text(t->json, "row_order"), "as stored") == 0)
        assert_same(ours, stored);
    if (output) {
        int stride[VW_MAX_DIMENSION];
        read_axes(t->json, "out_tensor_stride", stride);
        assert_set(output, take_rows(stored, t->order), stride);
    }
    return upload(take_rows(load(t, "grad_out").values, t->order), t->form.features);
}

static void expect_output(const trial *t, const vw_tensor *output)
{
    assert_holds(output, take_rows(load(t, "out_feats").values, t->order), t->form.tolerance);
}

static vw_map *load_window(const trial *t, bool pooling)
{
    vw_window_options window = vw_window_defaults();
    read_axes(arguments(t), "kernel_size", window.kernel_size);
    read_axes(arguments(t), "stride", window.stride);
    read_axes(arguments(t), "dilation", window.dilation);
    if (strcmp(text(t->json, "region_type"), "HYPER_CROSS") == 0)
        window.region = VW_REGION_CROSS;
    window.pooling = pooling;
    window.transposed = t->operation->transposed;
    window.expand = t->operation->generative ||
                    json_is_true(json_object_get(arguments(t), "expand_coordinates"));
    if (has(t, "target_coords.npy"))
        load_set(t, "target_coords", "out_tensor_stride");
    const mapping m = window_over(load_input(t), window);
    check_links(m); /* which by way of the library holds our reference to the case too */
    return m.map;
}

static void run_weighted(trial *t, bool channelwise)
{
    vw_map *map = load_window(t, false);
    const vw_tensor *input = load_floats(t, "in_feats");
    const vw_tensor *weights = load_floats(t, "kernel");
    const vw_tensor *output_gradient = align(t, vw_map_get_info(map)->output);
    const vw_tensor *output = blank_like(output_gradient);
    vw_conv_options options = vw_conv_defaults();
    vw_conv_gradients wanted = vw_conv_gradients_defaults();
    wanted.input = blank_like(input);
    wanted.weights = blank_like(weights);
    if (has(t, "bias.npy")) {
        options.bias = load_floats(t, "bias");
        wanted.bias = blank_like(options.bias);
    }
    if (channelwise) {
        assert_ok(vw_sparse_channelwise(map, input, weights, options.bias, output));
        assert_ok(vw_sparse_channelwise_backward(map, input, weights, output_gradient, wanted.input,
                                                 wanted.weights, wanted.bias));
    } else {
        assert_ok(vw_sparse_conv(map, input, weights, &options, output));
        assert_ok(
            vw_sparse_conv_backward(map, input, weights, &options, NULL, output_gradient, &wanted));
    }
    expect_output(t, output);
    expect(t, "grad_in_feats", wanted.input);
    expect(t, "grad_kernel", wanted.weights);
    if (wanted.bias)
        expect(t, "grad_bias", wanted.bias);
}

static void run_conv(trial *t)
{
    run_weighted(t, false);
}

static void run_channelwise(trial *t)
{
    run_weighted(t, true);
}

static void pool_over(trial *t, vw_map *map, vw_pool_mode mode)
{
    const vw_tensor *input = load_floats(t, "in_feats");
    const vw_tensor *input_gradient = blank_like(input);
    const vw_tensor *output_gradient = align(t, vw_map_get_info(map)->output);
    const vw_tensor *output = blank_like(output_gradient);
    const vw_tensor *winners = upload(blank(output->shape[0], output->shape[1]), VW_INT32);
    assert_ok(vw_sparse_pool(map, mode, input, output, winners));
    assert_ok(vw_sparse_pool_backward(map, mode, output_gradient, winners, input_gradient));
    expect_output(t, output);
    expect(t, "grad_in_feats", input_gradient);
}

static void run_pool(trial *t)
{
    pool_over(t, load_window(t, true), t->operation->mode);
}

static void run_global_pool(trial *t)
{
    pool_over(t, global(load_input(t), NULL).map, t->operation->mode);
}

static void run_interpolation(trial *t)
{
    vw_map *map;
    assert_ok(vw_map_interpolation(load_input(t), load_as_stored(t, "query_coords"), &map));
    pool_over(t, map, VW_POOL_SUM);
}

static void run_pruning(trial *t)
{
    const mapping m = pruning(load_input(t), load(t, "mask").values, load_as_stored(t, "mask"));
    pool_over(t, m.map, VW_POOL_SUM);
}

static void expect_indices(const trial *t, vw_map *map)
{
    const vw_tensor *unique = upload_vector(blank(vw_map_get_info(map)->output_rows, 1), VW_INT64);
    vw_tensor inverse;
    assert_ok(vw_map_first_rows(map, unique));
    assert_ok(vw_map_get_table(vw_map_transpose(map), &inverse));
    assert_holds(unique, load(t, "unique_index").values, 0);
    assert_same(read_integers(&inverse), load(t, "inverse_mapping").values);
}

static void run_quantisation(trial *t)
{
    static const char *const MODES[] = {
        [VW_POOL_SUM] = "UNWEIGHTED_SUM",
        [VW_POOL_MEAN] = "UNWEIGHTED_AVERAGE",
        [VW_POOL_MAX] = "MAX_POOL",
        [VW_POOL_FIRST] = "RANDOM_SUBSAMPLE",
    };
    int mode = 0;
    while (strcmp(MODES[mode], text(arguments(t), "quantization_mode")) != 0)
        if (++mode == COUNT(MODES))
            fail_now("an unknown quantization_mode");
    vw_coords *set;
    vw_map *map;
    assert_ok(vw_coords_insert(t->manager, load_as_stored(t, "in_coords"), NULL, &set, &map));
    pool_over(t, map, mode);
    if (has(t, "unique_index.npy"))
        expect_indices(t, map);
}

static void run_sparse_quantize(trial *t)
{
    vw_insert_options options = vw_insert_defaults();
    const matrix expected = in_voxels(load(t, "out_coords").values, 3, options.voxel_size);
    for (int axis = 0; axis < 3; axis++)
        options.voxel_size[axis] =
            json_real_value(json_object_get(arguments(t), "quantization_size"));
    vw_coords *set;
    vw_map *map;
    assert_ok(vw_coords_insert(t->manager, load_as_stored(t, "points"), &options, &set, &map));
    assert_set(set, expected, ONES);
    expect_indices(t, map);
}

static void run_union(trial *t)
{
    vw_coords *sets[2];
    sets[0] = load_input(t);
    sets[1] = load_set(t, "in2_coords", "in_tensor_stride");
    vw_coords *united = union_of(sets, 2);
    vw_map *const maps[] = {matching(sets[0], united).map, matching(sets[1], united).map};
    const vw_tensor *first = load_floats(t, "in_feats");
    const vw_tensor *second = load_floats(t, "in2_feats");
    const vw_tensor *const input_gradients[] = {blank_like(first), blank_like(second)};
    const vw_tensor *output_gradient = align(t, united);
    const vw_tensor *output = blank_like(output_gradient);
    assert_ok(vw_sparse_union(maps, (const vw_tensor *[]){first, second}, 2, output));
    assert_ok(vw_sparse_union_backward(maps, 2, output_gradient, input_gradients));
    expect_output(t, output);
    expect(t, "grad_in_feats", input_gradients[0]);
    expect(t, "grad_in2_feats", input_gradients[1]);
}

static void run_instance_norm(trial *t)
{
    vw_coords *set = load_input(t);
    vw_map *map = global(set, NULL).map;
    vw_norm_options options = vw_norm_defaults();
    options.weight = load_floats(t, "weight");
    options.bias = load_floats(t, "bias");
    const vw_tensor *input = load_floats(t, "in_feats");
    const vw_tensor *output = blank_like(input);
    const vw_tensor *input_gradient = blank_like(input);
    const vw_tensor *weight_gradient = blank_like(options.weight);
    const vw_tensor *bias_gradient = blank_like(options.bias);
    assert_ok(vw_sparse_instance_norm(map, input, &options, output));
    assert_ok(vw_sparse_instance_norm_backward(map, input, &options, align(t, set), input_gradient,
                                               weight_gradient, bias_gradient));
    expect_output(t, output);
    expect(t, "grad_in_feats", input_gradient);
    expect(t, "grad_weight", weight_gradient);
    expect(t, "grad_bias", bias_gradient);
}

static const operation OPERATIONS[] = {
    {"MinkowskiConvolution", .run = run_conv},
    {"MinkowskiConvolutionTranspose", run_conv, .transposed = true},
    {"MinkowskiGenerativeConvolutionTranspose", run_conv, .transposed = true, .generative = true},
    {"MinkowskiChannelwiseConvolution", .run = run_channelwise},
    {"MinkowskiSumPooling", run_pool, .mode = VW_POOL_SUM},
    {"MinkowskiAvgPooling", run_pool, .mode = VW_POOL_MEAN},
    {"MinkowskiMaxPooling", run_pool, .mode = VW_POOL_MAX},
    {"MinkowskiPoolingTranspose", run_pool, .mode = VW_POOL_SUM, .transposed = true},
    {"MinkowskiGlobalSumPooling", run_global_pool, .mode = VW_POOL_SUM},
    {"MinkowskiGlobalAvgPooling", run_global_pool, .mode = VW_POOL_MEAN},
    {"MinkowskiGlobalMaxPooling", run_global_pool, .mode = VW_POOL_MAX},
    {"MinkowskiInterpolation", .run = run_interpolation},
    {"MinkowskiPruning", .run = run_pruning},
    {"MinkowskiInstanceNorm", .run = run_instance_norm},
    {"MinkowskiUnion", .run = run_union},
    {"SparseTensor.__add__", .run = run_union},
    {"SparseTensor", .run = run_quantisation},
    {"TensorField.sparse", .run = run_quantisation},
    {"utils.sparse_quantize", .run = run_sparse_quantize},
};

static void run_case(const char *folder, precision which)
{
    trial t = {.folder = folder, .form = form_of(which, PACKED)};
    const test_path path = file_of(&t, "case", ".json");
    t.json = json_load_file(path.text, 0, NULL);
    for (int i = 0; i < COUNT(OPERATIONS); i++)
        if (strcmp(OPERATIONS[i].name, text(t.json, "op")) == 0)
            t.operation = &OPERATIONS[i];
    if (!t.operation)
        fail_now("an unknown op, \"%s\"", text(t.json, "op"));
    if (strstr(text(t.json, "note"), "only accurate to about 1e-7"))
        t.form.tolerance = fmax(t.form.tolerance, 1e-6);
    t.manager = new_manager(has(&t, "points.npy") ? 3 : load(&t, "in_coords").values.columns - 1);
    t.operation->run(&t);
    json_decref(t.json);
}

static void run_cases(precision which)
{
    const test_path root = data_path("sparse/cases");
    const test_path pattern = file_of(&(trial){.folder = root.text}, "*", "");
    glob_t folders;
    int count = 0;
    assert_int_equal(glob(pattern.text, 0, NULL, &folders), 0);
    for (size_t i = 0; i < folders.gl_pathc; i++) {
        const char *name = basename(folders.gl_pathv[i]);
        if (strncmp(name, "unet_", 5) == 0) /* whole networks, which need PyTorch's layers */
            continue;
        begin_round("%s", name);
        run_case(folders.gl_pathv[i], which);
        end_round();
        count++;
    }
    globfree(&folders);
    assert_int_equal(count, 52);
}

static void every_case_holds_in_float32(void **state)
{
    (void)state;
    run_cases(SINGLE);
}

static void every_case_holds_in_float64(void **state)
{
    (void)state;
    run_cases(DOUBLE);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        fixture_test(every_case_holds_in_float32),
        fixture_test(every_case_holds_in_float64),
    };
    return run_on_devices(tests);
}
