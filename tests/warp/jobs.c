#include "jobs.h"

const recipe RECIPES[] = {
    {ZERO_BOUNDARY | UNIT, {7}},
    {ORTHONORMAL, {5}},
    {EQUAL_ENDS | BOXES, {4}},
    {ZERO_BOUNDARY, {4, 3}},
    {0, {2, 3}},
    {OUTSIDE | ORTHONORMAL, {3, 2}},
    {ZERO_BOUNDARY | VOLUME | ORTHONORMAL, {3, 3}},
    {OUTSIDE | VOLUME, {2, 2}},
    {ZERO_BOUNDARY | SCALAR, {2, 3}},
    {FIXED, {2, 2}},
    {ZERO_BOUNDARY | ORTHONORMAL, {3, 2, 2}},
    {0, {1, 2, 3}},
    {OUTSIDE, {2, 2, 2}},
    {ZERO_BOUNDARY | VOLUME | UNIT, {3, 3, 3}},
    {BOXES, {3, 4}},
    {BOXES | VOLUME | ORTHONORMAL, {2, 3, 2}},
    {BOXES | SCALAR, {2, 2, 3}},
    {BOXES | ZERO_BOUNDARY, {2, 3, 2, 3}},
    {BOXES | FIXED, {2, 1, 3, 2}},
    {BOXES, {2, 1, 2, 3, 1, 2}},
};

static vw_warp_space *spaces[256];
static int space_count;

int end_warp_test(void **state)
{
    while (space_count)
        vw_warp_space_destroy(&spaces[--space_count]);
    return end_test(state);
}

vw_warp_space_options options_of(recipe r)
{
    vw_warp_space_options o = vw_warp_space_defaults();
    int n = 0;
    for (; n < MAX_N && r.boxes[n]; n++) {
        o.boxes[n] = r.boxes[n];
        if (!(r.flags & UNIT)) {
            o.lower[n] = uniform(-1, -0.3);
            o.upper[n] = uniform(0.5, 1.2);
        }
    }
    o.dimension = n;
    o.tessellation = r.flags & BOXES ? VW_BOXES : VW_SIMPLICES;
    o.basis = r.flags & ORTHONORMAL ? VW_BASIS_ORTHONORMAL : VW_BASIS_VERTICES;
    o.zero_boundary = r.flags & ZERO_BOUNDARY;
    o.volume_preserving = r.flags & VOLUME;
    o.valid_outside = r.flags & OUTSIDE;
    o.equal_ends = r.flags & EQUAL_ENDS;
    o.scalar = r.flags & SCALAR;
    if (r.flags & FIXED) {
        bool *fixed = host_memory(n * (n + 1), sizeof *fixed);
        fixed[n - 1] = true;
        o.fixed = fixed;
    }
    return o;
}

vw_warp_space *create_space(const vw_warp_space_options *options)
{
    assert_true(space_count < (int)(sizeof spaces / sizeof(vw_warp_space *)));
    assert_ok(vw_warp_space_create(current_context(), options, &spaces[space_count]));
    return spaces[space_count++];
}

vw_warp_space *new_space(recipe r)
{
    const vw_warp_space_options options = options_of(r);
    return create_space(&options);
}

matrix convert(const vw_warp_space *space, vw_field_form from, matrix fields, vw_field_form to)
{
    const vw_warp_space_info *info = vw_warp_space_get_info(space);
    const int64_t widths[] = {[VW_FIELD_THETA] = info->parameters,
                              [VW_FIELD_VERTICES] = info->vertices * info->dimension,
                              [VW_FIELD_MATRICES] = info->matrix_values};
    assert_int_equal(fields.columns, widths[from]);
    const matrix result = filled(fields.rows, widths[to], NAN);
    assert_ok(vw_warp_space_convert(space, fields.rows, from, fields.values, to, result.values));
    return result;
}

matrix basis_rows(const vw_warp_space *space)
{
    const matrix units = identity(vw_warp_space_get_info(space)->parameters);
    return convert(space, VW_FIELD_THETA, units, VW_FIELD_MATRICES);
}

void add_leg(job *j, vw_warp_space *space)
{
    matrix theta = random_matrix(j->items, vw_warp_space_get_info(space)->parameters, VW_FLOAT64);
    if (size_of(theta)) {
        /* With slopes and speeds of at most 1.5, paths cross cells but do not magnify errors. */
        const matrix a = convert(space, VW_FIELD_THETA, theta, VW_FIELD_MATRICES);
        for (int64_t i = j->n; i < size_of(a); i += j->n + 1)
            a.values[i] = 0;
        const double speed = largest(convert(space, VW_FIELD_THETA, theta, VW_FIELD_VERTICES));
        theta = rounded(scaled(theta, 1.5 / fmax(largest(a), speed)), VW_FLOAT32);
    }
    const double time = uniform(0.5, 1.5);
    j->leg[j->legs++] = (leg){space, theta, random_int(0, 1) ? time : -time};
}

void scatter_points(job *j, int64_t count, double margin, bool shared)
{
    const vw_warp_space_options *o = vw_warp_space_get_info(j->leg[0].space)->options;
    const matrix x = filled(j->items * count, j->n, 0);
    for (int64_t i = 0; i < size_of(x); i++) {
        const double low = o->lower[i % j->n], width = o->upper[i % j->n] - low;
        x.values[i] = shared && i >= count * j->n ? x.values[i - count * j->n]
                                                  : low + width * uniform(-margin, 1 + margin);
    }
    j->points = rounded(x, VW_FLOAT32);
    j->count = count;
    j->shared = shared;
}

job new_job(vw_warp_space *space, vw_dtype dtype, int64_t items, int64_t count)
{
    const int n = vw_warp_space_get_info(space)->dimension;
    job j = {.dtype = dtype, .n = n, .items = items, .steps = 50};
    add_leg(&j, space);
    scatter_points(&j, count, 0.3 / n, false);
    return j;
}

picture new_picture(const job *j, int64_t items, int side)
{
    picture p = {.dtype = j->dtype, .items = items, .channels = 2, .at_points = true};
    int64_t samples = 1;
    for (int axis = 0; axis < j->n; axis++)
        samples *= p.from[axis] = side + axis % 2;
    p.data = random_matrix(items * p.channels, samples, VW_FLOAT32);
    return p;
}

void use_grid(job *j, picture *p, const int64_t *shape)
{
    const vw_warp_space_options *o = vw_warp_space_get_info(j->leg[0].space)->options;
    j->count = 1;
    for (int axis = 0; axis < j->n; axis++)
        j->count *= p->to[axis] = shape[axis];
    j->points = filled(j->items * j->count, j->n, 0);
    for (int64_t i = 0; i < j->points.rows; i++) {
        for (int64_t axis = j->n - 1, rest = i; axis >= 0; rest /= shape[axis--]) {
            const double share = (double)(rest % shape[axis]) / fmax(1, (double)shape[axis] - 1);
            row_of(j->points, i)[axis] = o->lower[axis] * (1 - share) + o->upper[axis] * share;
        }
    }
    j->shared = true;
    p->at_points = false;
}

void for_each_recipe(void (*check)(job), int64_t count)
{
    for (int i = 0; i < COUNT(RECIPES); i++) {
        vw_warp_space *space = new_space(RECIPES[i]);
        for (vw_dtype dtype = VW_FLOAT64; dtype >= VW_FLOAT32; dtype--) {
            const arrangement how = (i + dtype) % 3;
            begin_round("recipe %d, %s, arrangement %d", i, vw_dtype_name(dtype), how);
            job j = new_job(space, dtype, 2, count);
            j.how = how;
            check(j);
            end_round();
        }
    }
}

matrix identity(int64_t size)
{
    const matrix m = filled(size, size, 0);
    for (int64_t i = 0; i < size; i++)
        row_of(m, i)[i] = 1;
    return m;
}

matrix product(matrix a, matrix b)
{
    assert_int_equal(a.columns, b.rows);
    const matrix m = filled(a.rows, b.columns, 0);
    for (int64_t row = 0; row < a.rows; row++)
        for (int64_t k = 0; k < a.columns; k++)
            for (int64_t column = 0; column < b.columns; column++)
                row_of(m, row)[column] += row_of(a, row)[k] * row_of(b, k)[column];
    return m;
}

matrix scaled(matrix m, double factor)
{
    return multiply(m, MATRIX(1, factor));
}

matrix rows_of(matrix m, int64_t first, int64_t count)
{
    return (matrix){count, m.columns, row_of(m, first)};
}

double largest(matrix m)
{
    double most = 0;
    for (int64_t i = 0; i < size_of(m) && !isnan(most); i++)
        if (!(fabs(m.values[i]) <= most))
            most = fabs(m.values[i]);
    return most;
}

void assert_points(vw_dtype dtype, matrix actual, matrix expected)
{
    assert_int_equal(size_of(actual), size_of(expected));
    assert_within(actual, expected, by_dtype(dtype, 1e-5, 1e-9) * fmax(1, largest(expected)));
}
