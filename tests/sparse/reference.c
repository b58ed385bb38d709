#include "reference.h"

const int ONES[VW_MAX_DIMENSION] = {1, 1, 1, 1, 1, 1, 1, 1};

static int compare_rows(const double *a, const double *b, int64_t columns)
{
    for (int64_t i = 0; i < columns; i++)
        if (a[i] != b[i])
            return a[i] < b[i] ? -1 : 1;
    return 0;
}

static int by_value_then_row(const void *left, const void *right, void *set)
{
    const matrix m = *(const matrix *)set;
    const int a = *(const int *)left;
    const int b = *(const int *)right;
    const int order = compare_rows(row_of(m, a), row_of(m, b), m.columns);
    return order ? order : a - b;
}

matrix find_rows(matrix set, matrix queries)
{
    int *order = host_memory(set.rows, sizeof *order);
    for (int i = 0; i < set.rows; i++)
        order[i] = i;
    qsort_r(order, set.rows, sizeof *order, by_value_then_row, &set);
    const matrix found = filled(queries.rows, 1, -1);
    for (int64_t i = 0; i < queries.rows; i++) {
        for (int64_t low = 0, high = set.rows; low < high;) {
            const int64_t middle = (low + high) / 2;
            const int side =
                compare_rows(row_of(set, order[middle]), row_of(queries, i), set.columns);
            if (side == 0)
                found.values[i] = order[middle];
            if (side < 0)
                low = middle + 1;
            else
                high = middle;
        }
    }
    return found;
}

matrix distinct(matrix m)
{
    const matrix is_first = find_rows(m, m);
    for (int64_t i = 0; i < m.rows; i++)
        is_first.values[i] = is_first.values[i] == (double)i;
    return keep_rows(m, is_first);
}

matrix in_voxels(matrix points, int dimension, const double *voxel_size)
{
    const int64_t first = points.columns - dimension;
    const matrix result = filled(points.rows, 1 + dimension, 0);
    for (int64_t i = 0; i < points.rows; i++) {
        row_of(result, i)[0] = first ? row_of(points, i)[0] : 0;
        for (int axis = 0; axis < dimension; axis++)
            row_of(result, i)[1 + axis] = row_of(points, i)[first + axis] / voxel_size[axis];
    }
    return result;
}

matrix round_down(matrix coordinates, const int *stride)
{
    const matrix result = filled(coordinates.rows, coordinates.columns, 0);
    for (int64_t i = 0; i < size_of(result); i++) {
        const int step = i % result.columns ? stride[i % result.columns - 1] : 1;
        result.values[i] = step ? floor(coordinates.values[i] / step) * step : 0;
    }
    return result;
}

static matrix cube(const int *size, int dimension, bool centred)
{
    int volume = 1;
    for (int axis = 0; axis < dimension; axis++)
        volume *= size[axis];
    const matrix offsets = filled(volume, 1 + dimension, 0);
    for (int i = 0; i < volume; i++) {
        for (int axis = 0, rest = i; axis < dimension; rest /= size[axis++]) {
            const int centre = centred && size[axis] % 2 ? size[axis] / 2 : 0;
            row_of(offsets, i)[1 + axis] = rest % size[axis] - centre;
        }
    }
    return offsets;
}

static matrix cross(const int *size, int dimension)
{
    matrix offsets = filled(1, 1 + dimension, 0);
    for (int axis = 0; axis < dimension; axis++) {
        const matrix arm = filled(size[axis] - 1, 1 + dimension, 0);
        for (int i = 1; i < size[axis]; i++)
            row_of(arm, i - 1)[1 + axis] = i <= size[axis] / 2 ? i : i - size[axis];
        offsets = stack(offsets, arm);
    }
    return offsets;
}

static matrix custom(const vw_window_options *window, int dimension)
{
    const matrix offsets = filled(window->offset_count, 1 + dimension, 0);
    for (int64_t i = 0; i < offsets.rows; i++)
        decode(VW_INT32, window->offsets + i * dimension, dimension, row_of(offsets, i) + 1);
    return offsets;
}

static matrix times(matrix offsets, const int *factors)
{
    const matrix row = filled(1, offsets.columns, 0);
    decode(VW_INT32, factors, offsets.columns - 1, row.values + 1);
    return multiply(offsets, row);
}

bool is_cell_window(const vw_window_options *window, int dimension)
{
    return window->pooling && window->region != VW_REGION_CUSTOM &&
           memcmp(window->kernel_size, window->stride, dimension * sizeof(int)) == 0;
}

matrix window_offsets(const vw_window_options *window, int dimension, const int *unit)
{
    const int *size = window->kernel_size;
    if (is_cell_window(window, dimension))
        return times(cube(size, dimension, false), unit);
    const matrix offsets = window->region == VW_REGION_CUBE    ? cube(size, dimension, true)
                           : window->region == VW_REGION_CROSS ? cross(size, dimension)
                                                               : custom(window, dimension);
    return times(times(offsets, window->dilation), unit);
}

matrix spread(matrix coordinates, matrix offsets)
{
    const matrix result = filled(coordinates.rows * offsets.rows, offsets.columns, 0);
    double *next = result.values;
    for (int64_t i = 0; i < coordinates.rows; i++)
        for (int64_t j = 0; j < offsets.rows; j++)
            for (int64_t column = 0; column < offsets.columns; column++)
                *next++ = row_of(coordinates, i)[column] + row_of(offsets, j)[column];
    return result;
}

matrix cell_corners(matrix points, const int *stride)
{
    const vw_window_options cell = vw_window_cube(2, 1);
    return spread(round_down(points, stride), window_offsets(&cell, points.columns - 1, stride));
}

static graph with_starts(graph g)
{
    g.starts = host_memory(g.outputs + 1, sizeof *g.starts);
    for (int64_t i = 0; i < g.count; i++)
        g.starts[g.edges[i].output + 1]++;
    for (int64_t row = 0; row < g.outputs; row++)
        g.starts[row + 1] += g.starts[row];
    return g;
}

graph search(matrix set, matrix queries, int slots)
{
    const matrix found = find_rows(set, queries);
    graph g = {set.rows, queries.rows / slots, .slots = slots,
               .edges = host_memory(queries.rows, sizeof(edge))};
    for (int i = 0; i < queries.rows; i++)
        if (found.values[i] >= 0)
            g.edges[g.count++] = (edge){i / slots, (int32_t)found.values[i], i % slots, 1};
    return with_starts(g);
}

graph interpolation_graph(matrix set, matrix points, const int *stride)
{
    const graph g = search(set, cell_corners(points, stride), 1 << (set.columns - 1));
    for (edge *e = g.edges; e < g.edges + g.count; e++)
        for (int64_t i = 1; i < set.columns; i++)
            e->weight *=
                1 - fabs(row_of(points, e->output)[i] - row_of(set, e->input)[i]) / stride[i - 1];
    return g;
}

static int by_output_then_slot(const void *left, const void *right)
{
    const edge *a = left;
    const edge *b = right;
    if (a->output != b->output)
        return a->output - b->output;
    return a->slot != b->slot ? a->slot - b->slot : a->input - b->input;
}

graph reversed(graph g, bool grouped)
{
    const graph back = {g.outputs, g.inputs, g.count, grouped ? 0 : g.slots,
                        .edges = host_memory(g.count, sizeof(edge))};
    for (int64_t i = 0; i < g.count; i++) {
        const edge e = g.edges[i];
        back.edges[i] = (edge){e.input, e.output, grouped ? 0 : e.slot, e.weight};
    }
    qsort(back.edges, back.count, sizeof(edge), by_output_then_slot);
    return with_starts(back);
}

static void accumulate(double *sums, double factor, const double *values, int64_t count)
{
    for (int64_t i = 0; i < count; i++)
        sums[i] += factor * values[i];
}

matrix convolve(graph g, matrix input, matrix weights)
{
    const matrix output = filled(g.outputs, weights.columns, 0);
    for (const edge *e = g.edges; e < g.edges + g.count; e++)
        for (int64_t i = 0; i < input.columns; i++)
            accumulate(row_of(output, e->output), row_of(input, e->input)[i],
                       row_of(weights, e->slot * input.columns + i), output.columns);
    return output;
}

matrix weights_gradient_of(graph g, matrix input, matrix output_gradient)
{
    const matrix gradient = filled(g.slots * input.columns, output_gradient.columns, 0);
    for (const edge *e = g.edges; e < g.edges + g.count; e++)
        for (int64_t i = 0; i < input.columns; i++)
            accumulate(row_of(gradient, e->slot * input.columns + i), row_of(input, e->input)[i],
                       row_of(output_gradient, e->output), gradient.columns);
    return gradient;
}

matrix sum_over(graph g, matrix input)
{
    const matrix output = filled(g.outputs, input.columns, 0);
    for (const edge *e = g.edges; e < g.edges + g.count; e++)
        accumulate(row_of(output, e->output), e->weight, row_of(input, e->input), input.columns);
    return output;
}

matrix average_over(graph g, matrix input)
{
    return multiply(sum_over(g, input), shares(g));
}

matrix shares(graph g)
{
    const matrix result = filled(g.outputs, 1, 0);
    for (const edge *e = g.edges; e < g.edges + g.count; e++)
        result.values[e->output] = 1 / (double)(g.starts[e->output + 1] - g.starts[e->output]);
    return result;
}

matrix choose(graph g, matrix input, vw_pool_mode mode)
{
    const matrix chosen = filled(g.outputs, input.columns, -1);
    for (const edge *e = g.edges; e < g.edges + g.count; e++) {
        double *best = row_of(chosen, e->output);
        for (int64_t i = 0; i < input.columns; i++)
            if (best[i] < 0 || (mode == VW_POOL_MAX &&
                                row_of(input, e->input)[i] > row_of(input, (int64_t)best[i])[i]))
                best[i] = e->input;
    }
    return chosen;
}
