#include "calls.h"

static vw_tensor *per_item(job j, matrix m)
{
    return VIEW(m, j.dtype, j.how, m.rows, m.columns);
}

vw_warp *warp_of(job j)
{
    vw_warp *chain = host_memory(j.legs, sizeof *chain);
    for (int i = 0; i < j.legs; i++) {
        chain[i] = vw_warp_of(j.leg[i].space, per_item(j, j.leg[i].theta));
        chain[i].time = j.leg[i].time;
        chain[i].solver = j.solver;
        chain[i].steps = j.steps;
        chain[i].then = i + 1 < j.legs ? &chain[i + 1] : NULL;
    }
    return chain;
}

vw_tensor *per_point(job j, matrix m)
{
    return VIEW(m, j.dtype, j.how, j.items, j.count, m.columns);
}

vw_tensor *points_of(job j)
{
    return j.shared ? per_item(j, rows_of(j.points, 0, j.count)) : per_point(j, j.points);
}

matrix cells_of(job j)
{
    j.shared = true;
    const vw_tensor *cells = VIEW(blank(j.count, 1), VW_INT32, j.how, j.count);
    assert_ok(vw_warp_cells(j.leg[0].space, points_of(j), cells));
    return fetch(cells);
}

static matrix call(vw_status (*function)(const vw_warp *, const vw_tensor *, const vw_tensor *),
                   job j)
{
    const vw_warp *warp = warp_of(j);
    const vw_tensor *result = per_point(j, blank(j.points.rows, j.n));
    assert_ok(function(warp, points_of(j), result));
    return fetch(result);
}

matrix velocities_of(job j)
{
    return call(vw_warp_velocity, j);
}

matrix moved_by(job j)
{
    return call(vw_warp_points, j);
}

matrix jacobians_of(job j)
{
    const vw_tensor *result =
        VIEW(blank(j.points.rows, j.n * j.n), j.dtype, j.how, j.items, j.count, j.n, j.n);
    assert_ok(vw_warp_jacobian(warp_of(j), points_of(j), result, NULL));
    return fetch(result);
}

matrix log_determinants_of(job j)
{
    const vw_tensor *result = VIEW(blank(j.points.rows, 1), j.dtype, j.how, j.items, j.count);
    assert_ok(vw_warp_jacobian(warp_of(j), points_of(j), NULL, result));
    return fetch(result);
}

static vw_tensor *image_of(job j, picture p, matrix m, int64_t items, int axes, const int64_t *size)
{
    int64_t shape[VW_MAX_RANK] = {items, p.channels};
    memcpy(shape + 2, size, axes * sizeof *size);
    return view(m, p.dtype, j.how, 2 + axes, shape);
}

static vw_tensor *like_data(job j, picture p, matrix m)
{
    return image_of(j, p, m, p.items, j.n, p.from);
}

static vw_tensor *like_output(job j, picture p, matrix m)
{
    return image_of(j, p, m, j.items, p.at_points ? 1 : j.n, p.at_points ? &j.count : p.to);
}

/* Null for the defaults. */
static const vw_resample_options *resampling(job j, picture p)
{
    vw_resample_options *options = host_memory(1, sizeof *options);
    *options = vw_resample_defaults();
    options->nearest = p.nearest;
    options->zero_outside = p.zero_outside;
    options->points = p.at_points ? points_of(j) : NULL;
    return p.nearest || p.zero_outside || p.at_points ? options : NULL;
}

matrix resampled(job j, picture p)
{
    const vw_tensor *output = like_output(j, p, blank(j.items * p.channels, j.count));
    assert_ok(vw_warp_resample(warp_of(j), like_data(j, p, p.data), resampling(j, p), output));
    return fetch(output);
}

/* Those that are wanted, and otherwise null. */
typedef struct gradient_tensors {
    const vw_tensor *theta[MAX_LEGS], *points, *data;
} gradient_tensors;

static gradient_tensors blank_gradients(job j, unsigned wanted)
{
    gradient_tensors t = {0};
    for (int i = 0; i < j.legs; i++)
        if (wanted >> i & 1)
            t.theta[i] = per_item(j, blank(j.items, j.leg[i].theta.columns));
    if (wanted & TO_POINTS)
        t.points = per_point(j, blank(j.points.rows, j.n));
    return t;
}

static gradients fetch_gradients(const gradient_tensors *t)
{
    gradients g = {0};
    for (int i = 0; i < MAX_LEGS; i++)
        if (t->theta[i])
            g.theta[i] = fetch(t->theta[i]);
    if (t->points)
        g.points = fetch(t->points);
    if (t->data)
        g.data = fetch(t->data);
    return g;
}

gradients points_backward(job j, matrix upstream, unsigned wanted)
{
    const gradient_tensors t = blank_gradients(j, wanted);
    assert_ok(vw_warp_points_backward(warp_of(j), points_of(j), per_point(j, upstream),
                                      wanted & TO_THETA ? t.theta : NULL, t.points));
    return fetch_gradients(&t);
}

gradients velocity_backward(job j, matrix upstream, unsigned wanted)
{
    const gradient_tensors t = blank_gradients(j, wanted);
    assert_ok(vw_warp_velocity_backward(warp_of(j), points_of(j), per_point(j, upstream),
                                        t.theta[0], t.points));
    return fetch_gradients(&t);
}

gradients log_determinant_backward(job j, matrix upstream, unsigned wanted)
{
    const gradient_tensors t = blank_gradients(j, wanted);
    const vw_tensor *given = VIEW(upstream, j.dtype, j.how, j.items, j.count);
    assert_ok(
        vw_warp_log_determinant_backward(warp_of(j), points_of(j), given, t.theta[0], t.points));
    return fetch_gradients(&t);
}

gradients resample_backward(job j, picture p, matrix upstream, unsigned wanted)
{
    gradient_tensors t = blank_gradients(j, p.at_points ? wanted : wanted & ~TO_POINTS);
    if (wanted & TO_DATA)
        t.data = like_data(j, p, blank(p.data.rows, p.data.columns));
    assert_ok(vw_warp_resample_backward(warp_of(j), like_data(j, p, p.data), resampling(j, p),
                                        like_output(j, p, upstream), t.data,
                                        wanted & TO_THETA ? t.theta : NULL, t.points));
    return fetch_gradients(&t);
}
