#include "fit/measure.h"

#include <voxweld/memory.h>

#include "core/random.h"
#include "fit/host.h"

#include <string.h>

_Static_assert(MEASURE_MUTUAL == (int)VW_MEASURE_MUTUAL &&
                   MEASURE_SQUARED == (int)VW_MEASURE_SQUARED,
               "measure_steps.h has copies");

enum {
    FEWEST_BINS = 10,
    MOST_BINS = 32,
    FEWEST_POINTS = 16,
};

/* The independent samples that a picture is taken to have, at any resolution. */
static const double EVIDENCE = 1e4;

/* Grey levels are never taken to agree more closely than this share of their range. */
static const double GREY_NOISE = 0.02;

/* Nor do gradients explain more than this share of each other. */
static const double MOST_EXPLAINED = 0.9;

/* Of an energy, by which one fit is clearly better than another. */
static const double CLEAR_SHARE = 0.15;

/* Points to a sample, along each axis. With fewer, chance in their places shows in a weak match. */
static const double OVERSAMPLING = 2;

/* The factor by which it changes lengths, as a geometric mean. */
static double scale_of(const vw_affine *map)
{
    return pow(fabs(vw_affine_determinant(*map)), 1.0 / map->dimension);
}

double vw_pair_scale(const vw_picture_pair *pair)
{
    return scale_of(&pair->affine);
}

void vw_comparison_release(vw_comparison *comparison)
{
    vw_buffers_release(&comparison->buffers);
}

static vw_status find_features(vw_pyramid *pyramid, double resolution, vw_fit_measure measure,
                               double edge, sample_lattice *features)
{
    if (measure != VW_MEASURE_GRADIENTS)
        return vw_pyramid_level(pyramid, resolution, features);
    VW_LATTICE(grey);
    VW_TRY(vw_pyramid_level(pyramid, resolution, &grey));
    return vw_lattice_gradients(&grey, edge, features);
}

static bool is_inside(const vw_domain *domain, const double *point)
{
    bool inside = true;
    for (int axis = 0; axis < LATTICE_AXES; axis++) /* both are zero beyond the dimension */
        inside = inside && point[axis] >= 0 && point[axis] <= domain->sides[axis];
    return inside;
}

/* One at a random place in each cell of a grid. On the samples themselves, interpolation would blur
 * least, and so favour, shifts by whole pixels. Returns how many there are. */
static int scatter_points(const vw_picture_pair *pair, const int *cells, bool overlap_only,
                          float *points)
{
    const vw_domain *domain = &pair->fixed->domain;
    const int n = domain->dimension;
    int count = 0;
    for (int cell = 0; cell < cells[0] * cells[1] * cells[2]; cell++) {
        const int line = cell / cells[0];
        const int indices[LATTICE_AXES] = {cell % cells[0], line % cells[1], line / cells[1]};
        double point[LATTICE_AXES] = {0};
        for (int axis = 0; axis < min_int(n, LATTICE_AXES); axis++) {
            const double place = indices[axis] + random_share(axis, cell);
            point[axis] = place / cells[axis] * domain->sides[axis];
            points[count * n + axis] = (float)point[axis];
        }
        vw_affine_apply(&pair->affine, point, point);
        count += !overlap_only || is_inside(&pair->moving->domain, point);
    }
    return count;
}

/* Fewer than `most`, in the lattice's proportions. */
static void choose_cells(const sample_lattice *lattice, int most, int *cells)
{
    double share = OVERSAMPLING;
    do {
        for (int axis = 0; axis < LATTICE_AXES; axis++)
            cells[axis] = axis < lattice->dimension ? (int)ceil(share * lattice->shape[axis]) : 1;
        share *= 0.98;
    } while ((double)cells[0] * cells[1] * cells[2] > most);
}

static double mean_power(const float *gradients, int count, int n, int polarity)
{
    double sum = 0;
    for (int i = 0; i < count; i++, gradients += n) {
        float squared = 0, slope;
        for (int axis = 0; axis < n; axis++)
            squared += gradients[axis] * gradients[axis];
        sum += power_of_gradient(squared, n, polarity, &slope);
    }
    return fmax(sum / count, 1e-9);
}

static vw_status send_fixed(const vw_picture_pair *pair, const vw_comparison_plan *plan,
                            const sample_lattice *fixed, vw_comparison *self)
{
    const int n = fixed->dimension;
    const int channels = fixed->channels;
    int cells[LATTICE_AXES];
    choose_cells(fixed, plan->most_points, cells);
    VW_HOST_ARRAYS(host);
    float *points, *features;
    VW_TRY(VW_HOST_TAKE(&host, (size_t)cells[0] * cells[1] * cells[2] * n, &points));
    int count = scatter_points(pair, cells, plan->overlap_only, points);
    if (count < FEWEST_POINTS)
        count = scatter_points(pair, cells, false, points);
    VW_TRY(VW_HOST_TAKE(&host, (size_t)count * channels, &features));
    for (int i = 0; i < count; i++) {
        const float *point = points + i * n;
        const lattice_reading reading = n == 2 ? read_lattice(fixed, point, 2, channels)
                                               : read_lattice(fixed, point, 3, channels);
        memcpy(features + i * channels, reading.values, channels * sizeof *features);
    }
    self->pass.points = count;
    self->pass.runs = groups_of(count, RUN_POINTS);
    self->pass.histograms = groups_of(self->pass.runs, HISTOGRAM_RUNS);
    self->pass.bins = max_int(FEWEST_BINS, min_int((int)cbrt(count), MOST_BINS));
    VW_TRY(VW_UPLOAD(&self->buffers, points, count * n, &self->points));
    self->fixed_power = mean_power(features, count, channels, pair->polarity);
    return VW_UPLOAD(&self->buffers, features, count * channels, &self->pass.fixed);
}

vw_status vw_comparison_start(const vw_picture_pair *pair, const vw_comparison_plan *plan,
                              vw_comparison *comparison)
{
    const vw_fit_measure measure = pair->job->options.measure;
    measure_pass *pass = &comparison->pass;
    comparison->buffers.context = pair->job->context;
    pass->measure = (int)measure;
    pass->polarity = pair->polarity;
    VW_LATTICE(fixed);
    VW_LATTICE(moving);
    VW_TRY(find_features(pair->fixed, plan->resolution, measure, plan->edge, &fixed));
    VW_TRY(find_features(pair->moving, plan->resolution / vw_pair_scale(pair), measure, plan->edge,
                         &moving));
    VW_TRY(send_fixed(pair, plan, &fixed, comparison));
    pass->moving = moving;
    return VW_UPLOAD(&comparison->buffers, moving.values,
                     vw_lattice_samples(&moving) * moving.channels, &pass->moving.values);
}

overlay_map vw_overlay_map(const vw_affine *map, const vw_affine *start)
{
    const int n = map->dimension;
    const double scale = scale_of(start);
    overlay_map made = {0};
    for (int i = 0; i < n; i++) {
        made.offset[i] = (float)map->offset[i];
        for (int j = 0; j < n; j++) {
            made.linear[i][j] = (float)map->linear[i][j];
            made.turn[i][j] = (float)(start->linear[j][i] / scale);
        }
    }
    return made;
}

static vw_status tabulate_surprises(vw_buffers *scratch, int items, measure_pass *pass)
{
    const size_t size = (size_t)items * pass->bins * pass->bins;
    vw_context *context = scratch->context;
    VW_TRY(VW_TAKE(scratch, size * pass->histograms, &pass->counts));
    VW_TRY(VW_TAKE(scratch, size, &pass->surprises));
    VW_TRY(vw_fill(context, pass->counts, 0, size * pass->histograms * sizeof *pass->counts));
    VW_TRY(vw_each_count_run(context, pass, items * pass->runs));
    VW_TRY(vw_each_total_histograms(context, pass, items, pass->bins));
    return vw_each_find_surprises(context, pass, items, pass->bins);
}

/* `means` is [items, pass.sum_count], zeros at first. */
static vw_status find_means(vw_context *context, measure_pass pass, int items,
                            const overlay_map *maps, double *means)
{
    const size_t count = (size_t)items * pass.runs * pass.sum_count;
    VW_SCRATCH(scratch, context);
    VW_HOST_ARRAYS(host);
    float *sums;
    VW_TRY(VW_HOST_TAKE(&host, count, &sums));
    VW_TRY(VW_UPLOAD(&scratch, maps, items, &pass.maps));
    VW_TRY(VW_TAKE(&scratch, count, &pass.sums));
    if (pass.measure == MEASURE_MUTUAL)
        VW_TRY(tabulate_surprises(&scratch, items, &pass));
    VW_TRY(vw_each_measure_run(context, &pass, items * pass.runs));
    VW_TRY(vw_download(context, sums, pass.sums, count * sizeof *sums));
    const double share = 1.0 / pass.points;
    for (int item = 0; item < items; item++, means += pass.sum_count)
        for (int run = 0; run < pass.runs; run++)
            for (int i = 0; i < pass.sum_count; i++)
                means[i] += share * *sums++;
    return VW_OK;
}

/* Minus the log likelihood of the means. Each measure estimates its own noise, so a poor match
 * pulls weakly against the prior and a close one strongly. `gain` becomes the derivative. */
static double energy_of(const vw_comparison *comparison, const double *means, double *gain)
{
    const double cost = means[SUM_COST];
    if (comparison->pass.measure == MEASURE_MUTUAL) {
        *gain = EVIDENCE;
        return EVIDENCE * cost;
    }
    if (comparison->pass.measure == MEASURE_SQUARED) {
        const double variance = cost + GREY_NOISE * GREY_NOISE;
        *gain = EVIDENCE / (2 * variance);
        return EVIDENCE / 2 * log(variance);
    }
    /* The cost over the mean of the two powers is a correlation, and is 1 only if the gradients are
     * equal. The cost alone would favour moving strong edges in. */
    const double power = (comparison->fixed_power + means[SUM_POWER]) / 2;
    const double correlation = -cost / power;
    const double unexplained = 1 - MOST_EXPLAINED * correlation * fabs(correlation);
    *gain = EVIDENCE * MOST_EXPLAINED * fabs(correlation) / (unexplained * power);
    return EVIDENCE / 2 * log(unexplained);
}

double vw_clear_margin(const vw_job *job, double energy)
{
    /* Only the gradients' energy is zero by chance, and so has a scale of its own. */
    return CLEAR_SHARE * (job->options.measure == VW_MEASURE_GRADIENTS ? fabs(energy) : EVIDENCE);
}

double vw_correlation_of(double energy)
{
    return sqrt(fmax(0, -expm1(2 * energy / EVIDENCE) / MOST_EXPLAINED));
}

/* A correlation is a ratio of two sums, so its gradient needs both first. */
static vw_status weigh_powers(const vw_comparison *comparison, measure_pass pass, int count,
                              overlay_map *maps)
{
    VW_HOST_ARRAYS(host);
    double *means;
    pass.sum_count = SUM_SLOPES;
    pass.gradient = NULL;
    VW_TRY(VW_HOST_TAKE(&host, count * SUM_SLOPES, &means));
    VW_TRY(find_means(comparison->buffers.context, pass, count, maps, means));
    for (int item = 0; item < count; item++, means += SUM_SLOPES)
        maps[item].power_weight =
            (float)(-means[SUM_COST] / (comparison->fixed_power + means[SUM_POWER]));
    return VW_OK;
}

vw_status vw_compare_maps(const vw_comparison *comparison, int count, overlay_map *maps,
                          double *energies, double *gradients)
{
    const int n = comparison->pass.moving.dimension;
    measure_pass pass = comparison->pass;
    pass.from = comparison->points;
    pass.sum_count = SUM_SLOPES + (gradients ? n * (n + 1) : 0);
    if (gradients && pass.measure == MEASURE_GRADIENTS)
        VW_TRY(weigh_powers(comparison, pass, count, maps));
    VW_HOST_ARRAYS(host);
    double *means;
    VW_TRY(VW_HOST_TAKE(&host, (size_t)count * pass.sum_count, &means));
    VW_TRY(find_means(comparison->buffers.context, pass, count, maps, means));
    for (int item = 0; item < count; item++, means += pass.sum_count) {
        double gain;
        energies[item] = energy_of(comparison, means, &gain);
        for (int i = SUM_SLOPES; gradients && i < pass.sum_count; i++)
            *gradients++ = gain * means[i];
    }
    return VW_OK;
}

vw_status vw_compare_moved(const vw_comparison *comparison, overlay_map map,
                           const vw_motion *motion, double *energy)
{
    measure_pass pass = comparison->pass;
    pass.from = motion->moved;
    pass.sum_count = SUM_SLOPES;
    pass.gradient = motion->gradient;
    if (pass.gradient && pass.measure == MEASURE_GRADIENTS)
        VW_TRY(weigh_powers(comparison, pass, 1, &map));
    double means[SUM_SLOPES] = {0};
    VW_TRY(find_means(comparison->buffers.context, pass, 1, &map, means));
    *energy = energy_of(comparison, means, motion->gains);
    motion->gains[0] /= pass.points;
    return VW_OK;
}
