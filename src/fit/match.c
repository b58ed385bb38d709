#include "fit/match.h"

#include <voxweld/memory.h>

#include "fit/host.h"
#include "fit/match_steps.h"

#include <string.h>

enum {
    USUAL_BOXES = 16,
    FEWEST_BOX_SAMPLES = 4, /* unless more boxes are asked for */
    BOX_SAMPLES = 32,       /* at which a tessellation sees the series */
    LEAST_RESOLUTION = 64,
    EVALUATIONS = 20,
    BATCH_SERIES = 4096,
    START_STEPS = 4, /* each way, of the search for a start */
};

static const double START_REACH = 0.24; /* of a series' length */
static const double BLUR = 0.5;         /* in a level's samples */
static const vw_roughness ROUGHNESS = {.shift = 100, .stretch = 100, .bend = 10};

/* A series counts as this many independent Gaussian residuals. Their variance is their own mean
 * square, plus that of a share of the data's deviation: without that, a close match would bend time
 * to explain what are differences of height. */
static const double EVIDENCE = 100;
static const double NOISE = 0.3;

vw_domain vw_time_domain(void)
{
    return vw_domain_between(1, (double[]){0}, (double[]){1}, NULL);
}

static int finest_boxes(const vw_matching *matching)
{
    int usual = USUAL_BOXES;
    while (usual > 2 && usual * FEWEST_BOX_SAMPLES > matching->series->shape[0])
        usual /= 2;
    return vw_job_boxes(matching->job, usual, 1);
}

int vw_match_levels(const vw_matching *matching)
{
    /* One box with its ends held cannot move. */
    return vw_level_count(matching->job->options.zero_boundary ? 2 : 1, finest_boxes(matching));
}

static int boxes_at(const vw_matching *matching, int level)
{
    return vw_level_boxes(finest_boxes(matching), vw_match_levels(matching) - 1 - level);
}

/* Some of the series. */
typedef struct batch {
    const vw_matching *matching;
    sample_lattice series; /* a view */
    const int *classes;
    match_pass pass;
} batch;

static vw_status compare(void *user, const vw_trial *trial, const vw_motion *motion)
{
    const batch *self = user;
    vw_context *context = self->matching->job->context;
    match_pass pass = self->pass;
    pass.times = motion->moved;
    pass.gradient = motion->gradient;
    VW_HOST_ARRAYS(host);
    VW_SCRATCH(scratch, context);
    const size_t sums = (size_t)trial->count * MATCH_PARTS;
    match_pair *pairs;
    float *squares;
    VW_TRY(VW_HOST_TAKE(&host, trial->count, &pairs));
    VW_TRY(VW_HOST_TAKE(&host, sums, &squares));
    for (int i = 0; i < trial->count; i++)
        pairs[i] = (match_pair){trial->items[i], self->classes[trial->items[i]]};
    VW_TRY(VW_UPLOAD(&scratch, pairs, trial->count, &pass.pairs));
    VW_TRY(VW_TAKE(&scratch, sums, &pass.squares));
    VW_TRY(vw_each_square_residuals(context, &pass, trial->count, MATCH_PARTS));
    VW_TRY(vw_download(context, squares, pass.squares, sums * sizeof *squares));

    const double values = (double)pass.length * pass.channels;
    for (int i = 0; i < trial->count; i++) {
        double total = values * NOISE * NOISE;
        for (int part = 0; part < MATCH_PARTS; part++)
            total += *squares++;
        trial->energies[i] = EVIDENCE / 2 * log(total / values);
        motion->gains[i] = EVIDENCE / total;
    }
    return VW_OK;
}

/* Peaks that are too far apart do not attract each other. So the coarsest warps, which have one or
 * two parameters, start from the best of a grid of them. */
static vw_status find_starts(vw_flows *flows, const vw_data_term *term)
{
    const int size = flows->size;
    const int steps = 2 * START_STEPS + 1;
    VW_HOST_ARRAYS(host);
    int *items;
    double *x, *energies;
    VW_TRY(VW_HOST_TAKE(&host, flows->items, &items));
    VW_TRY(VW_HOST_TAKE(&host, flows->items * size, &x));
    VW_TRY(VW_HOST_TAKE(&host, flows->items, &energies));
    for (int item = 0; item < flows->items; item++) {
        items[item] = item;
        flows->energies[item] = INFINITY;
    }
    const vw_trial trial = {flows->items, items, x, energies, NULL};
    for (int start = 0; start < (size == 2 ? steps * steps : steps); start++) {
        const int places[] = {start % steps - START_STEPS, start / steps - START_STEPS};
        for (int i = 0; i < flows->items * size; i++)
            x[i] = START_REACH * places[i % size] / START_STEPS;
        VW_TRY(vw_flows_evaluate(flows, term, &trial));
        for (int item = 0; item < flows->items; item++) {
            if (energies[item] < flows->energies[item]) {
                flows->energies[item] = energies[item];
                memcpy(flows->theta + item * size, x, size * sizeof *x);
            }
        }
    }
    return VW_OK;
}

static vw_status send_level(const sample_lattice *whole, double resolution, vw_buffers *scratch,
                            int *length, const float **values)
{
    VW_LATTICE(level);
    VW_TRY(vw_lattice_shrink(whole, resolution, BLUR, &level));
    *length = level.shape[0];
    return VW_UPLOAD(scratch, level.values, vw_lattice_samples(&level) * level.channels, values);
}

static vw_status fit_level(batch *self, int level, vw_flows *flows)
{
    const int boxes = boxes_at(self->matching, level);
    const double resolution = fmax(boxes * BOX_SAMPLES, LEAST_RESOLUTION);
    match_pass *pass = &self->pass;
    pass->channels = self->series.channels;
    VW_SCRATCH(scratch, flows->job->context);
    VW_TRY(send_level(&self->series, resolution, &scratch, &pass->length, &pass->series));
    VW_TRY(
        send_level(self->matching->averages, resolution, &scratch, &pass->length, &pass->averages));

    VW_HOST_ARRAYS(host);
    float *times;
    VW_TRY(VW_HOST_TAKE(&host, pass->length, &times));
    for (int i = 0; i < pass->length; i++)
        times[i] = (float)i / (float)(pass->length - 1);
    vw_data_term term = {NULL, pass->length, compare,
                         self, EVALUATIONS,  .detail = 1.0 / pass->length};
    VW_TRY(VW_UPLOAD(&scratch, times, pass->length, &term.points));
    VW_TRY(vw_flows_tessellate(flows, boxes));
    if (level == 0 && flows->size > 0)
        VW_TRY(find_starts(flows, &term));
    return vw_flows_improve(flows, &term);
}

static vw_status fit_batch(const vw_matching *matching, int levels, int first, int count,
                           vw_flows *warps)
{
    batch self = {matching, *matching->series, .classes = matching->classes + first};
    self.series.values += (int64_t)first * self.series.shape[0] * self.series.channels;
    self.series.shape[1] = count;
    VW_FLOWS(flows) = {matching->job, vw_time_domain(), ROUGHNESS, count, .first_item = first};
    int level = 0;
    do {
        VW_TRY(fit_level(&self, level, &flows));
        matching->job->done += count;
    } while (++level < levels);
    memcpy(warps->theta + (size_t)first * flows.size, flows.theta,
           (size_t)count * flows.size * sizeof *flows.theta);
    return VW_OK;
}

vw_status vw_match(const vw_matching *matching, int levels, vw_flows *warps)
{
    const int count = matching->series->shape[1];
    vw_flows_release(warps);
    *warps = (vw_flows){matching->job, vw_time_domain(), .items = count};
    VW_TRY(vw_flows_tessellate(warps, boxes_at(matching, levels - 1)));
    for (int first = 0; first < count; first += BATCH_SERIES)
        VW_TRY(fit_batch(matching, levels, first, min_int(BATCH_SERIES, count - first), warps));
    return vw_job_report(matching->job);
}
