#include "scenes.h"

static matrix scatter(int dimension, int64_t count, const int *tensor_stride, double jitter)
{
    static const int BATCHES[] = {7, 0, 2};
    const int side = (int)fmax(2, round(pow((double)count / 2, 1.0 / dimension)));
    const matrix points = filled(count, 1 + dimension, 0);
    for (int64_t i = 0; i < count; i++) {
        row_of(points, i)[0] = BATCHES[random_int(0, COUNT(BATCHES) - 1)];
        for (int axis = 0; axis < dimension; axis++) {
            const int site = random_int(0, side - 1) - side / 2;
            row_of(points, i)[1 + axis] = (site + uniform(0, jitter)) * tensor_stride[axis];
        }
    }
    return points;
}

matrix random_coordinates(int dimension, int64_t count, const int *tensor_stride)
{
    return scatter(dimension, count, tensor_stride, 0);
}

matrix random_points(int dimension, int64_t count, const int *tensor_stride)
{
    return scatter(dimension, count, tensor_stride, 1);
}

matrix surface(int64_t count)
{
    const int reach = (int)(0.4 * sqrt((double)count)) + 1;
    const matrix points = random_integers(2 * count, 4, -reach, reach);
    for (int64_t i = 0; i < points.rows; i++) {
        double *p = row_of(points, i);
        p[0] = random_int(0, 1);
        p[3] = floor(9 * sin(p[1] / 11) * cos(p[2] / 17) + uniform(0, 0.8));
    }
    matrix voxels = distinct(points);
    assert_true(voxels.rows >= count);
    voxels.rows = count;
    return voxels;
}

void random_strides(int *strides, int greatest)
{
    for (int axis = 0; axis < VW_MAX_DIMENSION; axis++)
        strides[axis] = random_int(1, greatest);
}

vw_insert_options at_stride(const int *tensor_stride)
{
    vw_insert_options options = vw_insert_defaults();
    memcpy(options.tensor_stride, tensor_stride, sizeof options.tensor_stride);
    return options;
}

matrix coordinates_of(const vw_coords *set)
{
    return read_integers(&vw_coords_get_info(set)->coordinates);
}

static const int *stride_of(const vw_coords *set)
{
    return vw_coords_get_info(set)->tensor_stride;
}

void assert_set(const vw_coords *set, matrix coordinates, const int *tensor_stride)
{
    const vw_coords_info *info = vw_coords_get_info(set);
    assert_same(coordinates_of(set), coordinates);
    assert_int_equal(info->rows, coordinates.rows);
    assert_int_equal(info->dimension, coordinates.columns - 1);
    assert_memory_equal(info->tensor_stride, tensor_stride, info->dimension * sizeof(int));
    assert_ptr_equal(vw_coords_find(info->manager, tensor_stride, info->id), set);
}

vw_coords *new_set(vw_coord_manager *manager, matrix coordinates, const int *tensor_stride)
{
    const vw_insert_options options = at_stride(tensor_stride);
    vw_coords *set;
    assert_ok(vw_coords_insert(manager, upload(coordinates, VW_INT32), &options, &set, NULL));
    assert_set(set, distinct(coordinates), tensor_stride);
    return set;
}

vw_coords *union_of(vw_coords *const *sets, int count)
{
    matrix all = filled(0, 0, 0);
    int least[VW_MAX_DIMENSION];
    for (int i = 0; i < count; i++) {
        all = stack(all, coordinates_of(sets[i]));
        for (int axis = 0; axis < VW_MAX_DIMENSION; axis++)
            if (i == 0 || stride_of(sets[i])[axis] < least[axis])
                least[axis] = stride_of(sets[i])[axis];
    }
    vw_coords *united;
    assert_ok(vw_coords_union(sets, count, &united));
    assert_set(united, distinct(all), least);
    return united;
}

static mapping described(vw_map *map, vw_coords *input, vw_coords *output, graph forward,
                         graph backward)
{
    const vw_map_info *info = vw_map_get_info(map);
    assert_ptr_equal(info->input, input);
    assert_ptr_equal(info->output, output);
    assert_int_equal(info->input_rows, forward.inputs);
    assert_int_equal(info->output_rows, forward.outputs);
    return (mapping){map, output, forward, backward, false};
}

mapping transposed(mapping m)
{
    mapping back = described(vw_map_transpose(m.map), m.output, vw_map_get_info(m.map)->input,
                             m.backward, m.forward);
    back.weighted = m.weighted;
    return back;
}

mapping insertion(vw_coord_manager *manager, matrix points, const vw_tensor *tensor,
                  const vw_insert_options *options)
{
    vw_coords *set;
    vw_map *map;
    assert_ok(vw_coords_insert(manager, tensor, options, &set, &map));
    const matrix voxels =
        round_down(in_voxels(points, vw_coords_get_info(set)->dimension, options->voxel_size),
                   options->round_to_stride ? options->tensor_stride : ONES);
    const matrix expected = distinct(voxels);
    assert_set(set, expected, options->tensor_stride);
    const graph inverse = search(expected, voxels, 1);
    return described(map, NULL, set, reversed(inverse, true), inverse);
}

mapping quantisation(vw_coord_manager *manager, matrix points)
{
    const vw_insert_options options = vw_insert_defaults();
    return insertion(manager, points, upload(points, VW_FLOAT64), &options);
}

static mapping corner_mapping(vw_map *map, vw_coords *set, matrix points)
{
    const graph g = interpolation_graph(coordinates_of(set), points, stride_of(set));
    mapping m = described(map, set, NULL, g, reversed(g, true));
    m.weighted = true;
    return m;
}

mapping splat(vw_coord_manager *manager, matrix points, const vw_insert_options *options)
{
    vw_coords *set;
    vw_map *map;
    assert_ok(vw_coords_insert_corners(manager, upload(points, VW_FLOAT64), options, &set, &map));
    points = in_voxels(points, vw_coords_get_info(set)->dimension, options->voxel_size);
    assert_set(set, distinct(cell_corners(points, options->tensor_stride)), options->tensor_stride);
    return transposed(corner_mapping(vw_map_transpose(map), set, points));
}

mapping interpolation(vw_coords *input, matrix points)
{
    vw_map *map;
    assert_ok(vw_map_interpolation(input, upload(points, VW_FLOAT64), &map));
    return corner_mapping(map, input, points);
}

static mapping one_to_one(vw_map *map, vw_coords *input, vw_coords *output)
{
    const graph g = search(coordinates_of(input), coordinates_of(output), 1);
    return described(map, input, output, g, reversed(g, false));
}

mapping pruning(vw_coords *input, matrix keep, const vw_tensor *tensor)
{
    vw_coords *pruned;
    vw_map *map;
    assert_ok(vw_coords_prune(input, tensor, &pruned, &map));
    assert_ptr_not_equal(pruned, input);
    assert_set(pruned, keep_rows(coordinates_of(input), keep), stride_of(input));
    return one_to_one(map, input, pruned);
}

mapping matching(vw_coords *input, vw_coords *output)
{
    vw_map *map;
    assert_ok(vw_map_same(input, output, &map));
    return one_to_one(map, input, output);
}

static mapping to_cells(vw_map *map, vw_coords *fine, vw_coords *coarse)
{
    const graph cells =
        search(coordinates_of(coarse), round_down(coordinates_of(fine), stride_of(coarse)), 1);
    return described(map, fine, coarse, reversed(cells, true), cells);
}

mapping global(vw_coords *input, vw_coords *origin)
{
    vw_map *map;
    assert_ok(vw_map_global(input, origin, &map));
    if (!origin)
        assert_ok(vw_coords_origin(vw_coords_get_info(input)->manager, &origin));
    return to_cells(map, input, origin);
}

mapping points_to(matrix points, vw_coords *output)
{
    vw_map *map;
    assert_ok(vw_map_points(upload(points, VW_FLOAT64), output, &map));
    const graph cells = search(coordinates_of(output), round_down(points, stride_of(output)), 1);
    return described(map, NULL, output, reversed(cells, true), cells);
}

/* The set that a window must land on, or null if it must make one. */
static vw_coords *existing_output(vw_coords *input, const vw_window_options *window,
                                  const int *output_stride)
{
    const vw_coords_info *info = vw_coords_get_info(input);
    if (window->output || window->expand)
        return window->output;
    return vw_coords_find(info->manager, output_stride, window->transposed ? "" : info->id);
}

static matrix new_output(matrix input, const vw_window_options *window, matrix offsets,
                         const int *output_stride)
{
    if (!window->expand && !window->transposed)
        return distinct(round_down(input, output_stride));
    const matrix sites = spread(input, offsets);
    if (window->transposed)
        return distinct(sites);
    const matrix floors = round_down(sites, output_stride);
    const matrix on_grid = filled(sites.rows, 1, 1);
    for (int64_t i = 0; i < size_of(sites); i++)
        on_grid.values[i / sites.columns] *= sites.values[i] == floors.values[i];
    return distinct(keep_rows(sites, on_grid));
}

mapping window_over(vw_coords *input, vw_window_options window)
{
    const vw_coords_info *info = vw_coords_get_info(input);
    int stride[VW_MAX_DIMENSION];
    for (int axis = 0; axis < VW_MAX_DIMENSION; axis++)
        stride[axis] = window.transposed ? info->tensor_stride[axis] / window.stride[axis]
                                         : info->tensor_stride[axis] * window.stride[axis];
    const matrix from = coordinates_of(input);
    const matrix offsets =
        window_offsets(&window, info->dimension, window.transposed ? stride : info->tensor_stride);
    const vw_coords *filed = vw_coords_find(info->manager, stride, "");
    vw_coords *output = existing_output(input, &window, stride);
    vw_map *map;
    assert_ok(vw_map_window(input, &window, &map));
    const bool cells = is_cell_window(&window, info->dimension);
    assert_int_equal(vw_map_get_info(map)->offsets, cells ? 0 : offsets.rows);
    if (!output) {
        output = vw_map_get_info(map)->output;
        assert_set(output, new_output(from, &window, offsets, stride), stride);
        assert_ptr_not_equal(output, filed);
        if (window.expand || window.transposed)
            assert_int_equal(vw_coords_get_info(output)->id[0] == '\0', !filed);
    }
    if (cells)
        return window.transposed ? transposed(to_cells(vw_map_transpose(map), output, input))
                                 : to_cells(map, input, output);
    const matrix to = coordinates_of(output);
    if (window.transposed) {
        const graph back = search(to, spread(from, offsets), offsets.rows);
        return described(map, input, output, reversed(back, false), back);
    }
    const graph g = search(from, spread(to, offsets), offsets.rows);
    return described(map, input, output, g, reversed(g, false));
}

mapping submanifold(matrix coordinates)
{
    vw_coords *set = new_set(new_manager(coordinates.columns - 1), coordinates, ONES);
    return window_over(set, vw_window_cube(3, 1));
}

static vw_window_options random_window(int dimension, layer_kind kind, vw_region region,
                                       bool pooling)
{
    vw_window_options window = vw_window_defaults();
    window.region = region;
    window.pooling = pooling;
    window.transposed = kind >= TRANSPOSED_ONTO_FILED;
    window.expand = kind == EXPANDING || kind == GENERATIVE;
    random_strides(window.dilation, 2);
    const bool cell = pooling && random_int(0, 1);
    /* From a random axis on, until the window is as large as the reference can afford. */
    for (int i = 0, first = random_int(0, dimension - 1), volume = 1; i < dimension; i++) {
        const int axis = (first + i) % dimension;
        if (volume > 16)
            break;
        window.stride[axis] = kind == SUBMANIFOLD ? 1 : random_int(1, 3);
        window.kernel_size[axis] =
            cell ? window.stride[axis] : random_int(1, 4) | (region == VW_REGION_CROSS);
        volume *= window.kernel_size[axis];
    }
    if (region == VW_REGION_CUSTOM) {
        const int reach = dimension < 4 ? 2 : 1;
        const matrix offsets =
            distinct(random_integers(random_int(1, 40), dimension, -reach, reach));
        window.offset_count = offsets.rows;
        window.offsets = on_host(offsets, VW_INT32)->data;
    }
    return window;
}

mapping random_layer(int dimension, layer_kind kind, vw_region region, bool pooling)
{
    vw_window_options window = random_window(dimension, kind, region, pooling);
    int fine[VW_MAX_DIMENSION];
    int coarse[VW_MAX_DIMENSION];
    random_strides(fine, 3);
    for (int axis = 0; axis < VW_MAX_DIMENSION; axis++)
        coarse[axis] = fine[axis] * window.stride[axis];
    const int64_t count = window.expand || kind == TRANSPOSED_ONTO_NEW ? 45 : 200;
    const matrix fine_rows = random_coordinates(dimension, count, fine);
    const matrix coarse_rows = round_down(random_coordinates(dimension, count, fine), coarse);

    vw_coord_manager *manager = new_manager(dimension);
    if (kind == TRANSPOSED_ONTO_FILED || kind == GENERATIVE)
        new_set(manager, fine_rows, fine);
    vw_coords *input = window.transposed ? new_set(manager, coarse_rows, coarse)
                                         : new_set(manager, fine_rows, fine);
    if (kind == ONTO_GIVEN)
        window.output = new_set(manager, coarse_rows, coarse);
    if (kind == TRANSPOSED_ONTO_GIVEN)
        window.output = new_set(manager, fine_rows, fine);
    return window_over(input, window);
}
