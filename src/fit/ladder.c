#include "fit/ladder.h"

#include "core/status.h"

#include <string.h>

typedef struct level_rules {
    int usual_boxes;
    int fewest_box_samples; /* along a side of the finest boxes, unless more boxes are asked for */
    int box_samples;        /* along a side, at which a tessellation sees the pictures */
    int least_resolution;
    int box_points, fewest_points; /* at which they are compared */
} level_rules;

/* For images, and for volumes. */
static const level_rules RULES[] = {
    {32, 8, 24, 64, 96, 8192},
    {16, 4, 10, 32, 48, 16384},
};

enum {
    EVALUATIONS = 50,
    MOST_POINTS = 1 << 23,
};

static const vw_roughness SMOOTH = {.stretch = 500, .bend = 30};

/* Where contrasts are unlike, so are the strengths of edges, and fainter ones count in full. */
static const double UNLIKE_EDGE = 0.4;

/* Two sections through an organ have shapes in common, but no fine detail. So a resolution at which
 * the correlation falls below this share of the last one's is of no use. */
static const double NO_COMMON_DETAIL = 0.33;

/* Such shapes also differ, and a coarse field that chases them can do harm. It is believed if it
 * improves this much on the affine map, at the finest useful resolution and before it has been
 * fitted there. If not, it is dropped for a prior that allows small, local moves alone. */
static const double CONFIRMING_GAIN = 1.3;
static const vw_roughness LOCAL = {.shift = 4e6, .stretch = 1000, .bend = 3};

typedef struct ladder {
    const vw_picture_pair *pair;
    const level_rules *rules;
    vw_flows *flows;
    int finest_boxes;
    double edge;
    double finest_resolution;
    double resolution, correlation; /* of the latest level */
    bool is_doubted;                /* the field, when it last met finer pictures */
    bool is_local;
} ladder;

/* The pictures at one resolution. */
typedef struct level {
    double resolution;
    vw_comparison comparison;
    overlay_map map;
    vw_data_term term;
} level;

static void release_level(level *self)
{
    vw_comparison_release(&self->comparison);
}

static vw_status compare(void *user, const vw_trial *trial, const vw_motion *motion)
{
    const level *self = user;
    return vw_compare_moved(&self->comparison, self->map, motion, trial->energies);
}

static int points_for(const ladder *self, int boxes)
{
    const vw_warp_space_options layout = vw_domain_tessellate(&self->flows->domain, boxes);
    double points = self->rules->box_points;
    for (int axis = 0; axis < layout.dimension; axis++)
        points *= layout.boxes[axis];
    return (int)fmin(fmax(points, self->rules->fewest_points), MOST_POINTS);
}

static vw_status start_level(const ladder *self, int boxes, level *made)
{
    const int wanted = max_int(boxes * self->rules->box_samples, self->rules->least_resolution);
    made->resolution = fmin(wanted, self->finest_resolution);
    const vw_comparison_plan plan = {made->resolution, points_for(self, boxes), true, self->edge};
    VW_TRY(vw_comparison_start(self->pair, &plan, &made->comparison));
    made->map = vw_overlay_map(&self->pair->affine, &self->pair->affine);
    made->term = (vw_data_term){
        made->comparison.points, made->comparison.pass.points, compare, made, EVALUATIONS,
        1 / made->resolution};
    return VW_OK;
}

/* Under the field so far. */
static vw_status correlate(const ladder *self, const level *at, double *correlation)
{
    double energy;
    const vw_trial trial = {1, (int[]){0}, self->flows->theta, &energy, NULL};
    VW_TRY(vw_flows_compare(self->flows, &at->term, &trial));
    *correlation = vw_correlation_of(energy);
    return VW_OK;
}

/* Judges a finer level and the field by each other, and may replace either. */
static vw_status meet_finer_level(ladder *self, int boxes, level *next)
{
    double correlation, affine_energy;
    VW_TRY(correlate(self, next, &correlation));
    if (correlation >= NO_COMMON_DETAIL * self->correlation) {
        VW_TRY(vw_compare_maps(&next->comparison, 1, &next->map, &affine_energy, NULL));
        self->is_doubted = correlation < CONFIRMING_GAIN * vw_correlation_of(affine_energy);
        return VW_OK;
    }
    self->finest_resolution = self->resolution;
    vw_log(VW_LOG_DEBUG, "the pictures share no detail finer than 1/%.0f of their side%s",
           self->resolution, self->is_doubted ? ", and the flow is kept local" : "");
    if (self->is_doubted) {
        memset(self->flows->theta, 0, self->flows->size * sizeof *self->flows->theta);
        self->flows->roughness = LOCAL;
        self->is_local = true;
    }
    release_level(next);
    return start_level(self, boxes, next);
}

static vw_status climb(ladder *self, int boxes)
{
    const bool correlates = self->pair->job->options.measure == VW_MEASURE_GRADIENTS;
    __attribute__((cleanup(release_level))) level next = {0};
    VW_TRY(start_level(self, boxes, &next));
    if (correlates && self->flows->space && next.resolution > self->resolution)
        VW_TRY(meet_finer_level(self, boxes, &next));
    if (self->is_local && boxes < self->finest_boxes)
        return VW_OK;
    VW_TRY(vw_flows_tessellate(self->flows, boxes));
    VW_TRY(vw_flows_improve(self->flows, &next.term));
    self->resolution = next.resolution;
    return correlates ? correlate(self, &next, &self->correlation) : VW_OK;
}

/* Where most edges go from dark to light alike in both pictures, or most oppositely, their signs
 * tell much more than their directions alone. */
static vw_status choose_polarity(ladder *self, vw_picture_pair *pair)
{
    double lowest = INFINITY;
    int best = 0;
    for (pair->polarity = -1; pair->polarity <= 1; pair->polarity++) {
        __attribute__((cleanup(release_level))) level coarsest = {0};
        double energy;
        VW_TRY(start_level(self, 1, &coarsest));
        VW_TRY(vw_compare_maps(&coarsest.comparison, 1, &coarsest.map, &energy, NULL));
        best = energy < lowest ? pair->polarity : best;
        lowest = fmin(lowest, energy);
    }
    pair->polarity = best;
    self->edge = best ? 1 : UNLIKE_EDGE;
    return VW_OK;
}

vw_status vw_climb_ladder(vw_picture_pair *pair, vw_flows *flows)
{
    vw_job *job = pair->job;
    const int n = pair->affine.dimension;
    const double native =
        fmin(pair->fixed->resolution, pair->moving->resolution * vw_pair_scale(pair));
    ladder self = {pair, &RULES[n - 2], flows, .edge = 1, .finest_resolution = native};
    flows->roughness = SMOOTH;
    if (job->options.measure == VW_MEASURE_GRADIENTS)
        VW_TRY(choose_polarity(&self, pair));

    int usual = self.rules->usual_boxes;
    while (usual > 1 && usual * self.rules->fewest_box_samples > native + 1)
        usual /= 2;
    const int finest = self.finest_boxes = vw_job_boxes(job, usual, n);
    const int levels = vw_level_count(2, finest);
    for (int to_go = 0; to_go < levels; to_go++)
        job->total += points_for(&self, vw_level_boxes(finest, to_go));
    for (int to_go = levels - 1; to_go >= 0; to_go--) {
        const int boxes = vw_level_boxes(finest, to_go);
        VW_TRY(climb(&self, boxes));
        job->done += points_for(&self, boxes);
    }
    return VW_OK;
}
