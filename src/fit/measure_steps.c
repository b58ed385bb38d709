#define VW_STEPS_FILE "fit/measure_steps.c"

#include "fit/measure_steps.h"
#include "core/atomic.h"

enum {
    SPLINE_BINS = 4 /* that a moving grey level is spread over */
};

VW_INLINE lattice_reading read_moving(const measure_pass *pass, const overlay_map *map,
                                      const float *point, int n, int channels)
{
    float mapped[LATTICE_AXES];
    for (int i = 0; i < n; i++) {
        mapped[i] = map->offset[i];
        for (int j = 0; j < n; j++)
            mapped[i] += map->linear[i][j] * point[j];
    }
    return read_lattice(&pass->moving, mapped, n, channels);
}

/* Mutual information, after Mattes et al.: a moving grey level goes into its bins by a cubic
 * B-spline, which makes the histogram differentiable. */

typedef struct bin_shares {
    int first; /* in a histogram */
    float shares[SPLINE_BINS], slopes[SPLINE_BINS];
} bin_shares;

VW_INLINE float clamp_grey(float grey)
{
    return grey > 0 ? (grey < 1 ? grey : 1) : 0;
}

VW_INLINE bin_shares share_among_bins(int bins, float fixed, float moving)
{
    const int intervals = bins - SPLINE_BINS + 1;
    const float place = clamp_grey(moving) * (float)intervals;
    const int interval = min_int((int)place, intervals - 1);
    const int fixed_bin = min_int((int)(clamp_grey(fixed) * (float)bins), bins - 1);
    const float t = place - (float)interval;
    const float s = 1 - t;
    const float rate = clamp_grey(moving) == moving ? (float)intervals : 0;
    const bin_shares made = {
        fixed_bin * bins + interval,
        {s * s * s / 6, 2.0f / 3 - t * t * (1 - t / 2), 2.0f / 3 - s * s * (1 - s / 2),
         t * t * t / 6},
        {-rate * s * s / 2, rate * t * (1.5f * t - 2), rate * s * (2 - 1.5f * s), rate * t * t / 2},
    };
    return made;
}

VW_INLINE void count_points(const measure_pass *pass, int item, int run, int n)
{
    const int64_t histogram = (int64_t)item * pass->histograms + run / HISTOGRAM_RUNS;
    uint64_t *counts = pass->counts + histogram * pass->bins * pass->bins;
    const int end = min_int((run + 1) * RUN_POINTS, pass->points);
    for (int point = run * RUN_POINTS; point < end; point++) {
        const lattice_reading moving =
            read_moving(pass, &pass->maps[item], pass->from + point * n, n, 1);
        const bin_shares bins = share_among_bins(pass->bins, pass->fixed[point], moving.values[0]);
        for (int i = 0; i < SPLINE_BINS; i++)
            add_uint64(counts + bins.first + i, (int)(bins.shares[i] * COUNT_UNIT));
    }
}

VW_INLINE void count_run(const measure_pass *pass, int row)
{
    if (pass->moving.dimension == 2)
        count_points(pass, row / pass->runs, row % pass->runs, 2);
    else
        count_points(pass, row / pass->runs, row % pass->runs, 3);
}
VW_STEP(count_run, measure_pass)

/* Into the item's first. */
VW_INLINE void total_histograms(const measure_pass *pass, int item, int bin)
{
    const int size = pass->bins * pass->bins;
    uint64_t *counts = pass->counts + (int64_t)item * pass->histograms * size;
    for (int other = 1; other < pass->histograms; other++)
        for (int at = bin; at < size; at += pass->bins)
            counts[at] += counts[other * size + at];
}
VW_SPLIT_STEP(total_histograms, measure_pass)

/* The fixed picture's own histogram is the same for every overlay, so it is left out. */
VW_INLINE void find_surprises(const measure_pass *pass, int item, int bin)
{
    const int size = pass->bins * pass->bins;
    const uint64_t *counts = pass->counts + (int64_t)item * pass->histograms * size;
    const uint64_t least = COUNT_UNIT / 1024; /* keeps an empty bin's finite */
    uint64_t total = 0;
    for (int at = bin; at < size; at += pass->bins)
        total += counts[at] + least;
    for (int at = bin; at < size; at += pass->bins)
        pass->surprises[(int64_t)item * size + at] =
            logf((float)total / (float)(counts[at] + least));
}
VW_SPLIT_STEP(find_surprises, measure_pass)

/* Each cost also writes its derivatives by the moving picture's channels. */

VW_INLINE float cost_of_information(const measure_pass *pass, int item, float fixed, float moving,
                                    float *derivative)
{
    const bin_shares bins = share_among_bins(pass->bins, fixed, moving);
    const float *surprises = pass->surprises + (int64_t)item * pass->bins * pass->bins + bins.first;
    float cost = 0;
    *derivative = 0;
    for (int i = 0; i < SPLINE_BINS; i++) {
        cost += bins.shares[i] * surprises[i];
        *derivative += bins.slopes[i] * surprises[i];
    }
    return cost;
}

/* Normalised gradient fields, after Haber and Modersitzki: the cosine between gradients, fading
 * where either is shorter than 1. With no polarity it is squared, less what directions at random
 * would give, so that an edge gains nothing from lying on mere texture. */
VW_INLINE float cost_of_gradients(const measure_pass *pass, const overlay_map *map,
                                  const float *fixed, const float *moving, int n, float *power,
                                  float *derivatives)
{
    float turned[LATTICE_AXES] = {0};
    float dot = 0, fixed_squared = 0, moving_squared = 0;
    for (int i = 0; i < n; i++) {
        for (int j = 0; j < n; j++)
            turned[i] += map->turn[i][j] * moving[j];
        dot += fixed[i] * turned[i];
        fixed_squared += fixed[i] * fixed[i];
        moving_squared += turned[i] * turned[i];
    }
    const float fading = 1 / (moving_squared + 1);
    const float scale = fading / (fixed_squared + 1);
    float cost, by_dot, by_squared;
    if (pass->polarity) {
        by_dot = (float)-pass->polarity * sqrtf(scale);
        cost = by_dot * dot;
        by_squared = -cost * fading / 2;
    } else {
        const float chance = fixed_squared / (float)n;
        by_dot = -2 * dot * scale;
        cost = (chance * moving_squared - dot * dot) * scale;
        by_squared = chance * scale - cost * fading;
    }
    float power_slope;
    *power = power_of_gradient(moving_squared, n, pass->polarity, &power_slope);
    by_squared += map->power_weight * power_slope;
    for (int j = 0; j < n; j++) {
        derivatives[j] = 0;
        for (int i = 0; i < n; i++)
            derivatives[j] += map->turn[i][j] * (2 * by_squared * turned[i] + by_dot * fixed[i]);
    }
    return cost;
}

/* Adds to the first two of a run's sums. `slopes` become the gradient by the place in the moving
 * picture. */
VW_INLINE void measure_point(const measure_pass *pass, int item, int point, int n, int channels,
                             float *sums, float *slopes)
{
    const overlay_map *map = &pass->maps[item];
    const lattice_reading moving = read_moving(pass, map, pass->from + point * n, n, channels);
    const float *fixed = pass->fixed + point * channels;
    float derivatives[LATTICE_AXES];
    if (channels > 1) {
        float power;
        sums[SUM_COST] +=
            cost_of_gradients(pass, map, fixed, moving.values, n, &power, derivatives);
        sums[SUM_POWER] += power;
    } else if (pass->measure == MEASURE_MUTUAL) {
        sums[SUM_COST] += cost_of_information(pass, item, *fixed, moving.values[0], derivatives);
    } else {
        const float difference = moving.values[0] - *fixed;
        sums[SUM_COST] += difference * difference;
        derivatives[0] = 2 * difference;
    }
    for (int axis = 0; axis < n; axis++) {
        slopes[axis] = 0;
        for (int channel = 0; channel < channels; channel++)
            slopes[axis] += derivatives[channel] * moving.slopes[channel][axis];
    }
}

/* `differentiates` is a constant, so that without it the slopes are never worked out. */
VW_INLINE void measure_points(const measure_pass *pass, int row, int n, int channels,
                              bool differentiates)
{
    const int item = row / pass->runs;
    const int first = row % pass->runs * RUN_POINTS;
    const int end = min_int(first + RUN_POINTS, pass->points);
    float sums[MOST_SUMS] = {0};
    for (int point = first; point < end; point++) {
        const float *place = pass->from + point * n;
        float slopes[LATTICE_AXES];
        measure_point(pass, item, point, n, channels, sums, slopes);
        for (int j = 0; j < n && differentiates; j++) {
            float by_point = 0;
            for (int i = 0; i < n; i++) {
                sums[SUM_SLOPES + i * (n + 1) + j] += slopes[i] * place[j];
                by_point += slopes[i] * pass->maps[item].linear[i][j];
            }
            sums[SUM_SLOPES + j * (n + 1) + n] += slopes[j];
            if (pass->gradient)
                pass->gradient[point * n + j] = by_point;
        }
    }
    VW_UNROLL
    for (int i = 0; i < MOST_SUMS; i++)
        if (i < pass->sum_count)
            pass->sums[(int64_t)row * pass->sum_count + i] = sums[i];
}

VW_INLINE void measure_in(const measure_pass *pass, int row, int n)
{
    const bool differentiates = pass->gradient || pass->sum_count > SUM_SLOPES;
    if (pass->measure != MEASURE_GRADIENTS)
        measure_points(pass, row, n, 1, true);
    else if (differentiates)
        measure_points(pass, row, n, n, true);
    else
        measure_points(pass, row, n, n, false);
}

VW_INLINE void measure_run(const measure_pass *pass, int row)
{
    if (pass->moving.dimension == 2)
        measure_in(pass, row, 2);
    else
        measure_in(pass, row, 3);
}
VW_STEP(measure_run, measure_pass)
