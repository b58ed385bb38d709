/* To and from dense tensors, with their channels first or last in memory. */
#include "scenes.h"

/* A dense tensor's elements are kept as a matrix, with a column for each index of the axis that is
 * last in memory. */
typedef struct box {
    int rank;
    int64_t shape[VW_MAX_RANK];
    bool channels_last;
} box;

static int axis_in_memory(const box *b, int position)
{
    if (!b->channels_last || position == 0)
        return position;
    return position == b->rank - 1 ? 1 : position + 1;
}

static matrix zeros_in(const box *b)
{
    int64_t rows = 1;
    for (int i = 0; i < b->rank - 1; i++)
        rows *= b->shape[axis_in_memory(b, i)];
    return filled(rows, b->shape[axis_in_memory(b, b->rank - 1)], 0);
}

/* `site` is a batch index and then an index for each axis. */
static double *element(const box *b, matrix elements, const double *site, int channel)
{
    int64_t index = 0;
    for (int i = 0; i < b->rank; i++) {
        const int axis = axis_in_memory(b, i);
        index = index * b->shape[axis] + (axis == 1 ? channel : (int)site[axis ? axis - 1 : 0]);
    }
    return elements.values + index;
}

static vw_tensor *dense_tensor(const box *b, form f, matrix elements)
{
    vw_tensor *tensor = features(f, elements);
    int64_t stride = tensor->strides[0];
    reshape(tensor, b->rank, b->shape);
    tensor->strides[axis_in_memory(b, b->rank - 1)] = 1;
    for (int i = b->rank - 2; i >= 0; stride *= b->shape[axis_in_memory(b, i--)])
        tensor->strides[axis_in_memory(b, i)] = stride;
    return tensor;
}

static box random_box(int dimension)
{
    box b = {.rank = 2 + dimension};
    b.channels_last = random_int(0, 1);
    b.shape[0] = 3;
    b.shape[1] = random_int(1, dimension < 4 ? 37 : 4);
    for (int axis = 0; axis < dimension; axis++)
        b.shape[2 + axis] = dimension < 4 ? random_int(3, 9) : random_int(1, 3);
    return b;
}

/* With the last axis varying fastest. */
static matrix all_sites(const box *b)
{
    const matrix sites = filled(size_of(zeros_in(b)) / b->shape[1], b->rank - 1, 0);
    for (int i = 0; i < sites.rows; i++) {
        int rest = i;
        for (int axis = b->rank - 1; axis > 1; rest /= b->shape[axis--])
            row_of(sites, i)[axis - 1] = rest % (int)b->shape[axis];
        row_of(sites, i)[0] = rest;
    }
    return sites;
}

static matrix per_axis(double batch, const int *values, int dimension)
{
    const matrix row = filled(1, 1 + dimension, batch);
    decode(VW_INT32, values, dimension, row.values + 1);
    return row;
}

static void check_both_ways(int dimension, form f)
{
    const box b = random_box(dimension);
    const matrix every = all_sites(&b);
    const matrix sites = distinct(take_rows(every, random_integers(40, 1, 0, every.rows - 1)));
    const bool plain = random_int(0, 3) == 0;
    vw_dense_options options = vw_dense_defaults();
    options.keep_stride = !plain && random_int(0, 1);
    int stride[VW_MAX_DIMENSION];
    int shift[VW_MAX_DIMENSION] = {0};
    random_strides(stride, 3);
    for (int axis = 0; axis < dimension && !plain; axis++) {
        shift[axis] = random_int(-9, 9) * stride[axis];
        /* A corner off the grid makes the division round down. */
        options.corner[axis] =
            shift[axis] - random_int(0, options.keep_stride ? 0 : stride[axis] - 1);
    }
    const matrix scaled =
        multiply(sites, per_axis(1, options.keep_stride ? ONES : stride, dimension));
    vw_coords *set =
        new_set(new_manager(dimension), add(scaled, per_axis(0, shift, dimension)), stride);

    const matrix x = random_matrix(sites.rows, b.shape[1], f.features);
    const matrix expected = zeros_in(&b);
    const matrix noise = random_matrix(expected.rows, expected.columns, f.features);
    for (int64_t i = 0; i < sites.rows; i++) {
        for (int channel = 0; channel < x.columns; channel++) {
            *element(&b, expected, row_of(sites, i), channel) = row_of(x, i)[channel];
            *element(&b, noise, row_of(sites, i), channel) = row_of(x, i)[channel];
        }
    }
    const vw_tensor *dense = dense_tensor(&b, f, blank(expected.rows, expected.columns));
    const vw_tensor *gathered = features(f, blank(x.rows, x.columns));
    assert_ok(vw_sparse_to_dense(set, features(f, x), plain ? NULL : &options, dense));
    assert_ok(
        vw_sparse_from_dense(set, dense_tensor(&b, f, noise), plain ? NULL : &options, gathered));
    assert_holds(dense, expected, 0);
    assert_holds(gathered, x, 0);
}

static void check_insertion(int dimension, form f)
{
    static const double VALUES[] = {0, -0.0, 0, 0x1p-14, -1, NAN};
    const box b = random_box(dimension);
    const matrix sites = all_sites(&b);
    const matrix elements = zeros_in(&b);
    const matrix occupied = filled(sites.rows, 1, 0);
    for (int64_t i = 0; i < sites.rows; i++) {
        const double value = VALUES[random_int(0, COUNT(VALUES) - 1)];
        *element(&b, elements, row_of(sites, i), random_int(0, b.shape[1] - 1)) = value;
        occupied.values[i] = value != 0;
    }
    vw_insert_options options = vw_insert_defaults();
    random_strides(options.tensor_stride, 3);
    const matrix coordinates = multiply(sites, per_axis(1, options.tensor_stride, dimension));
    const vw_tensor *dense = dense_tensor(&b, f, elements);
    vw_coords *set;
    assert_ok(vw_coords_insert_dense(new_manager(dimension), dense, false, &options, &set));
    assert_set(set, keep_rows(coordinates, occupied), options.tensor_stride);
    assert_ok(vw_coords_insert_dense(new_manager(dimension), dense, true, NULL, &set));
    assert_set(set, sites, ONES);
}

static void in_every_dimension(void (*check)(int dimension, form f))
{
    for (int dimension = 1; dimension <= VW_MAX_DIMENSION; dimension++) {
        for (int i = 0; i < 7; i++) {
            const form f = random_form(i % precision_count());
            begin_round("%d: %d dimensions, %s, layout %d", i, dimension, f.name, f.layout);
            check(dimension, f);
            end_round();
        }
    }
}

static void features_go_to_their_sites_and_come_back(void **state)
{
    (void)state;
    in_every_dimension(check_both_ways);
}

static void the_sites_that_are_not_zero_become_a_set(void **state)
{
    (void)state;
    in_every_dimension(check_insertion);
}

static void nothing_goes_to_zeros_and_zeros_to_nothing(void **state)
{
    (void)state;
    const form f = form_of(SINGLE, PACKED);
    const box b = {4, {2, 3, 4, 5}, false};
    const matrix zeros = zeros_in(&b);
    const vw_tensor *dense = dense_tensor(&b, f, zeros);
    const vw_tensor *written = blank_like(dense);
    const vw_tensor *none = features(f, blank(0, 3));
    vw_coords *set;
    assert_ok(vw_coords_insert_dense(new_manager(2), dense, false, NULL, &set));
    assert_set(set, filled(0, 3, 0), ONES);
    assert_ok(vw_sparse_from_dense(set, dense, NULL, none));
    assert_ok(vw_sparse_to_dense(set, none, NULL, written));
    assert_holds(written, zeros, 0);
}

static void a_set_that_does_not_fit_is_refused(void **state)
{
    (void)state;
    const form f = form_of(SINGLE, PACKED);
    const box b = {3, {2, 3, 4}, false};
    const vw_tensor *dense = dense_tensor(&b, f, zeros_in(&b));
    const vw_tensor *row = features(f, filled(1, 3, 1));
    const matrix outside = MATRIX(2, 2, 0, 0, 4, 0, -1);
    for (int i = 0; i < outside.rows; i++) {
        vw_coords *set = new_set(new_manager(1), take_rows(outside, MATRIX(1, i)), ONES);
        assert_refused(vw_sparse_to_dense(set, row, NULL, dense), "dense");
        assert_refused(vw_sparse_from_dense(set, dense, NULL, row), "dense");
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        fixture_test(features_go_to_their_sites_and_come_back),
        fixture_test(the_sites_that_are_not_zero_become_a_set),
        fixture_test(nothing_goes_to_zeros_and_zeros_to_nothing),
        fixture_test(a_set_that_does_not_fit_is_refused),
    };
    return run_on_devices(tests);
}
