#include "fit/lattice.h"

#include "fit/host.h"

static const double REACH = 3;        /* of a Gaussian, in deviations */
static const double LEAST_BLUR = 0.3; /* in samples: narrower, and it could fall between two */

vw_status vw_lattice_allocate(sample_lattice *lattice)
{
    lattice->values = calloc(vw_lattice_samples(lattice), lattice->channels * sizeof(float));
    return lattice->values ? VW_OK : VW_OUT_OF_MEMORY();
}

vw_status vw_lattice_create(const vw_domain *domain, const int *shape, int channels,
                            sample_lattice *lattice)
{
    *lattice =
        (sample_lattice){.shape = {1, 1, 1}, .dimension = domain->dimension, .channels = channels};
    for (int axis = 0; axis < domain->dimension; axis++) {
        lattice->shape[axis] = shape[axis];
        lattice->per_unit[axis] = (float)((shape[axis] - 1) / domain->sides[axis]);
    }
    return vw_lattice_allocate(lattice);
}

void vw_lattice_release(sample_lattice *lattice)
{
    free(lattice->values);
    lattice->values = NULL;
}

/* Floats between neighbours along an axis. */
static int64_t stride_of(const sample_lattice *lattice, int axis)
{
    int64_t stride = lattice->channels;
    for (int earlier = 0; earlier < axis; earlier++)
        stride *= lattice->shape[earlier];
    return stride;
}

/* For each new sample, the weights of `taps` old ones from its `first` on. */
typedef struct filter {
    int taps;
    int *firsts;
    float *weights;
} filter;

static vw_status make_filter(int from, int to, double deviation, vw_host_arrays *host, filter *made)
{
    made->taps = min_int(from, (int)(2 * REACH * deviation) + 2);
    VW_TRY(VW_HOST_TAKE(host, to, &made->firsts));
    VW_TRY(VW_HOST_TAKE(host, (size_t)to * made->taps, &made->weights));
    for (int i = 0; i < to; i++) {
        const double centre = (double)i * (from - 1) / (to - 1);
        const int first = (int)ceil(centre - made->taps / 2.0);
        float *weights = made->weights + (size_t)i * made->taps;
        double sum = 0;
        made->firsts[i] = max_int(0, min_int(first, from - made->taps));
        for (int tap = 0; tap < made->taps; tap++) {
            const double distance = (made->firsts[i] + tap - centre) / deviation;
            weights[tap] = (float)exp(-distance * distance / 2);
            sum += weights[tap];
        }
        for (int tap = 0; tap < made->taps; tap++)
            weights[tap] /= (float)sum;
    }
    return VW_OK;
}

static void blend_rows(const float *restrict rows, const float *weights, int taps, int64_t length,
                       float *restrict blend)
{
    for (int tap = 0; tap < taps; tap++, rows += length)
        for (int64_t i = 0; i < length; i++)
            blend[i] += weights[tap] * rows[i];
}

static vw_status shrink_axis(const sample_lattice *from, int axis, double resolution, double blur,
                             sample_lattice *to)
{
    const int steps = from->shape[axis] - 1;
    const double ratio = from->per_unit[axis] / resolution;
    *to = *from;
    to->shape[axis] = 1 + (int)fmax(1, fmin(steps, round(steps / ratio)));
    to->per_unit[axis] *= (float)(to->shape[axis] - 1) / (float)steps;
    VW_TRY(vw_lattice_allocate(to));
    VW_HOST_ARRAYS(host);
    filter blend;
    VW_TRY(make_filter(from->shape[axis], to->shape[axis],
                       fmin(fmax(blur * ratio, LEAST_BLUR), steps), &host, &blend));

    const int64_t stride = stride_of(from, axis);
    const int64_t lines = stride_of(from, LATTICE_AXES) / stride_of(from, axis + 1);
    float *out = to->values;
    for (int64_t line = 0; line < lines; line++)
        for (int i = 0; i < to->shape[axis]; i++, out += stride)
            blend_rows(from->values + (line * from->shape[axis] + blend.firsts[i]) * stride,
                       blend.weights + (size_t)i * blend.taps, blend.taps, stride, out);
    return VW_OK;
}

vw_status vw_lattice_shrink(const sample_lattice *from, double resolution, double blur,
                            sample_lattice *to)
{
    /* The first axis does not vectorise, so it comes last, when least is left. */
    *to = (sample_lattice){0};
    for (int axis = from->dimension - 1; axis >= 0; axis--) {
        VW_LATTICE(before);
        before = *to;
        VW_TRY(shrink_axis(before.values ? &before : from, axis, resolution, blur, to));
    }
    return VW_OK;
}

/* Central differences, and one-sided ones at the ends. */
static void differentiate(const sample_lattice *from, int axis, sample_lattice *to)
{
    const int64_t stride = stride_of(from, axis);
    const int last = from->shape[axis] - 1;
    const float *end = from->values + vw_lattice_samples(from);
    float *out = to->values + axis;
    for (const float *line = from->values; line < end; line += stride * (last + 1)) {
        for (int i = 0; i <= last; i++) {
            const int before = max_int(i - 1, 0);
            const int after = min_int(i + 1, last);
            const float rate = from->per_unit[axis] / (float)(after - before);
            for (int64_t j = 0; j < stride; j++, out += to->channels)
                *out = rate * (line[after * stride + j] - line[before * stride + j]);
        }
    }
}

vw_status vw_lattice_gradients(const sample_lattice *from, double unit, sample_lattice *to)
{
    const int n = from->dimension;
    const int64_t count = vw_lattice_samples(from);
    *to = *from;
    to->channels = n;
    VW_TRY(vw_lattice_allocate(to));
    for (int axis = 0; axis < n; axis++)
        differentiate(from, axis, to);
    double lengths = 0;
    for (int64_t i = 0; i < count; i++) {
        float squared = 0;
        for (int axis = 0; axis < n; axis++)
            squared += to->values[i * n + axis] * to->values[i * n + axis];
        lengths += sqrtf(squared);
    }
    const float scale = lengths > 0 ? (float)((double)count / (unit * lengths)) : 0;
    for (int64_t i = 0; i < count * n; i++)
        to->values[i] *= scale;
    return VW_OK;
}
