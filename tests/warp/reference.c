#include "reference.h"

enum {
    STEPS_PER_TIME = 256,
    BISECTIONS = 20, /* the field is continuous, so the error is the square of the overshoot */
    MAX_CHANGES = 8, /* in a step; rounding makes a point that slides on a face change for ever */
};

int cells_per_box(const vw_warp_space_options *o)
{
    return o->tessellation == VW_BOXES || o->dimension == 1 ? 1 : o->dimension + 2;
}

int64_t true_cell(const vw_warp_space_options *o, const double *x)
{
    double local[MAX_N] = {0};
    int64_t box = 0;
    int parity = 0;
    for (int axis = o->dimension - 1; axis >= 0; axis--) {
        const int boxes = o->boxes[axis];
        const double at = (x[axis] - o->lower[axis]) / (o->upper[axis] - o->lower[axis]) * boxes;
        const int index = at >= boxes ? boxes - 1 : at > 0 ? (int)at : 0;
        local[axis] = at - index;
        box = box * boxes + index;
        parity ^= index & 1;
    }
    if (cells_per_box(o) == 1)
        return box;
    if (o->dimension == 2) {
        const bool low = local[0] + local[1] < 1;
        return 4 * box + (local[1] < local[0] ? (low ? 0 : 1) : (low ? 3 : 2));
    }
    const double u = parity ? local[1] : local[0], v = parity ? 1 - local[0] : local[1];
    const double w = local[2];
    return 5 * box + (w >= u + v ? 1 : u + v + w >= 2 ? 2 : v >= u + w ? 3 : u >= v + w ? 4 : 0);
}

/* Where a field is one affine function: a cell, with a bit for each side that holds a point. */
typedef struct region {
    int64_t cell;
    unsigned below, above;
} region;

static region region_of(field f, const double *x)
{
    const vw_warp_space_options *o = f.options;
    if (cells_per_box(o) == 1 || (o->dimension == 2 && o->valid_outside))
        return (region){true_cell(o, x), 0, 0};
    region r = {0};
    double nearest[MAX_N] = {0};
    for (int i = 0; i < o->dimension && i < MAX_N; i++) {
        r.below |= (unsigned)(x[i] < o->lower[i]) << i;
        r.above |= (unsigned)(x[i] > o->upper[i]) << i;
        nearest[i] = x[i] < o->lower[i] ? o->lower[i] : x[i] > o->upper[i] ? o->upper[i] : x[i];
    }
    r.cell = true_cell(o, nearest);
    return r;
}

/* A [x; w], where w is one for a point and zero for a direction. */
static void times_matrix(field f, region r, const double *x, double w, double *result)
{
    const int n = f.options->dimension;
    const double *a = f.matrices + r.cell * n * (n + 1);
    double held[MAX_N] = {0};
    for (int k = 0; k < n; k++)
        held[k] = r.below >> k & 1   ? w * f.options->lower[k]
                  : r.above >> k & 1 ? w * f.options->upper[k]
                                     : x[k];
    for (int i = 0; i < n; i++, a += n + 1) {
        double sum = a[n] * w;
        for (int k = 0; k < n; k++)
            sum += a[k] * held[k];
        result[i] = sum;
    }
}

void cell_velocity(field f, int64_t cell, const double *x, double *velocity)
{
    times_matrix(f, (region){cell, 0, 0}, x, 1, velocity);
}

/* The exponential's series. Tells whether it ends in the same region. */
static bool advance(field f, region r, const double *x, double time, int terms, double *end)
{
    double term[MAX_N] = {0};
    double factor = 1;
    for (int i = 0; i < f.options->dimension; i++)
        term[i] = end[i] = x[i];
    for (int k = 1; k <= terms; k++) {
        times_matrix(f, r, term, k == 1, term);
        factor *= time / k;
        for (int i = 0; i < f.options->dimension; i++)
            end[i] += factor * term[i];
    }
    const region now = region_of(f, end);
    return now.cell == r.cell && now.below == r.below && now.above == r.above;
}

static void exact_step(field f, double time, double *x)
{
    for (int changes = 0; time != 0; changes++) {
        const region r = region_of(f, x);
        double end[MAX_N] = {0};
        double inside = 0, beyond = time;
        if (!advance(f, r, x, time, 5, end) && changes < MAX_CHANGES) {
            for (int i = 0; i < BISECTIONS; i++) {
                const double half = (inside + beyond) / 2;
                *(advance(f, r, x, half, 5, end) ? &inside : &beyond) = half;
            }
            advance(f, r, x, beyond, 5, end);
        }
        memcpy(x, end, f.options->dimension * sizeof *x);
        time -= beyond;
    }
}

static void midpoint_step(field f, double time, double *x)
{
    double middle[MAX_N] = {0}, velocity[MAX_N] = {0};
    advance(f, region_of(f, x), x, time / 2, 1, middle);
    times_matrix(f, region_of(f, middle), middle, 1, velocity);
    for (int i = 0; i < f.options->dimension; i++)
        x[i] += time * velocity[i];
}

void true_flow(field f, vw_solver solver, int steps, double time, double *x)
{
    if (solver == VW_SOLVER_EXACT)
        steps = (int)ceil(fabs(time) * STEPS_PER_TIME);
    for (int step = 0; step < steps; step++) {
        if (solver == VW_SOLVER_EXACT)
            exact_step(f, time / steps, x);
        else if (solver == VW_SOLVER_MIDPOINT)
            midpoint_step(f, time / steps, x);
        else
            advance(f, (region){true_cell(f.options, x), 0, 0}, x, time / steps, 20, x);
    }
}

static field field_of(leg l, int64_t item)
{
    const matrix a = convert(l.space, VW_FIELD_THETA, rows_of(l.theta, item, 1), VW_FIELD_MATRICES);
    return (field){vw_warp_space_get_info(l.space)->options, a.values};
}

matrix true_velocities(job j)
{
    const matrix v = filled(j.points.rows, j.n, 0);
    for (int64_t item = 0; item < j.items; item++) {
        const field f = field_of(j.leg[0], item);
        for (int64_t i = item * j.count; i < (item + 1) * j.count; i++)
            times_matrix(f, region_of(f, row_of(j.points, i)), row_of(j.points, i), 1,
                         row_of(v, i));
    }
    return v;
}

matrix true_points(job j)
{
    const matrix x = scaled(j.points, 1);
    for (int k = 0; k < j.legs; k++) {
        for (int64_t item = 0; item < j.items; item++) {
            const field f = field_of(j.leg[k], item);
            for (int64_t i = item * j.count; i < (item + 1) * j.count; i++)
                true_flow(f, j.solver, j.steps, j.leg[k].time, row_of(x, i));
        }
    }
    return x;
}

matrix true_log_determinants(job j)
{
    job end = j;
    end.points = true_points(j);
    const matrix before = true_velocities(j), after = true_velocities(end);
    for (int64_t i = 0; i < size_of(after); i++)
        after.values[i] = log(after.values[i] / before.values[i]);
    return after;
}

/* `input` is part of the job. Long steps would feel the kinks, and short ones the rounding. */
static matrix central_difference(matrix (*result)(job), job *j, matrix *input, matrix change)
{
    const double step = 1e-6;
    const matrix middle = *input;
    *input = add(middle, scaled(change, step));
    const matrix ahead = result(*j);
    *input = add(middle, scaled(change, -step));
    return scaled(subtract(ahead, result(*j)), 0.5 / step);
}

matrix slope_by_points(job j, matrix change)
{
    return central_difference(true_points, &j, &j.points, change);
}

matrix slope_by_theta(job j, int which, matrix change)
{
    return central_difference(true_points, &j, &j.leg[which].theta, change);
}

matrix true_points_gradient(matrix (*result)(job), job j, matrix upstream)
{
    const matrix by_axes = filled(j.n, j.points.rows, 0);
    for (int axis = 0; axis < j.n; axis++) {
        job k = j;
        const matrix slope =
            central_difference(result, &k, &k.points, rows_of(identity(j.n), axis, 1));
        for (int64_t i = 0; i < size_of(slope); i++)
            row_of(by_axes, axis)[i / slope.columns] += slope.values[i] * upstream.values[i];
    }
    return transposed(by_axes);
}

matrix true_theta_gradient(matrix (*result)(job), job j, matrix upstream)
{
    const matrix units = identity(j.leg[0].theta.columns);
    const matrix by_parameters = filled(units.rows, j.items, 0);
    for (int64_t unit = 0; unit < units.rows; unit++) {
        job k = j;
        const matrix slope =
            central_difference(result, &k, &k.leg[0].theta, rows_of(units, unit, 1));
        for (int64_t i = 0; i < size_of(slope); i++)
            row_of(by_parameters, unit)[i / slope.columns / j.count] +=
                slope.values[i] * upstream.values[i];
    }
    return transposed(by_parameters);
}

/* One of the samples round a point, with its weight and that weight's derivatives. */
typedef struct tap {
    int64_t sample; /* negative if it is a zero beyond the data */
    double weight, slope[MAX_N];
    bool tie;
} tap;

static tap tap_of(const vw_warp_space_options *o, const picture *p, const double *x, int corner)
{
    tap t = {.weight = 1};
    bool beyond = false;
    for (int axis = 0; axis < o->dimension; axis++) {
        const double last = (double)p->from[axis] - 1;
        const double density = last / (o->upper[axis] - o->lower[axis]);
        const double at = (x[axis] - o->lower[axis]) * density, part = at - floor(at);
        const int up = corner >> axis & 1;
        const double index = p->nearest ? floor(at + 0.5) : floor(at) + up;
        const double weight = p->nearest ? 1 : up ? part : 1 - part;
        t.tie |= fabs(part - 0.5) < 1e-3;
        beyond |= p->zero_outside && (index < 0 || index > last);
        t.sample = t.sample * p->from[axis] + (int64_t)fmin(fmax(index, 0), last);
        for (int earlier = 0; earlier < axis; earlier++)
            t.slope[earlier] *= weight;
        t.slope[axis] = t.weight * (up ? density : -density);
        t.weight *= weight;
    }
    t.sample = beyond ? -1 : t.sample;
    return t;
}

sampling true_sampling(job j, picture p, matrix moved, matrix upstream)
{
    const vw_warp_space_options *o = vw_warp_space_get_info(j.leg[j.legs - 1].space)->options;
    const sampling s = {filled(j.items * p.channels, j.count, 0), filled(1, moved.rows, 0),
                        filled(p.data.rows, p.data.columns, 0), filled(moved.rows, j.n, 0)};
    for (int64_t i = 0; i < moved.rows; i++) {
        const int64_t item = i / j.count, point = i % j.count;
        for (int corner = 0; corner < (p.nearest ? 1 : 1 << j.n); corner++) {
            const tap t = tap_of(o, &p, row_of(moved, i), corner);
            s.clear.values[i] = !t.tie;
            for (int64_t channel = 0; t.sample >= 0 && channel < p.channels; channel++) {
                const int64_t to = item * p.channels + channel, from = to % p.data.rows;
                const double value = row_of(p.data, from)[t.sample];
                const double g = upstream.values ? row_of(upstream, to)[point] : 0;
                row_of(s.output, to)[point] += t.weight * value;
                row_of(s.data_gradient, from)[t.sample] += t.weight * g;
                for (int axis = 0; axis < j.n; axis++)
                    row_of(s.moved_gradient, i)[axis] += t.slope[axis] * value * g;
            }
        }
    }
    return s;
}
