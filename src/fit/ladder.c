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
    {.usual_boxes = 32,
     .fewest_box_samples = 7,
     .box_samples = 24,
     .least_resolution = 64,
     .box_points = 96,
     .fewest_points = 8192},
    {.usual_boxes = 16,
     .fewest_box_samples = 3,
     .box_samples = 10,
     .least_resolution = 32,
     .box_points = 48,
     .fewest_points = 16384},
};

enum {
    EVALUATIONS = 50,
    TRIAL_LEVELS = 2, /* on which rival affine maps are tried */
    RATING_BOXES = 4, /* at whose resolution the result is rated */
    MOST_POINTS = 1 << 23,
};

static const vw_roughness SMOOTH = {.stretch = 500, .bend = 30};

/* Where contrasts are unlike, so are the strengths of edges, and fainter ones count in full. */
static const double UNLIKE_EDGE = 0.4;

/* Two sections through an organ have shapes in common, but no fine detail. So a resolution at which
 * the correlation falls below this share of the last one's is of no use. */
static const double NO_COMMON_DETAIL = 0.33;

/* Such shapes also differ, and a coarse field that chases them can do harm. It is believed if it
 * makes them alike, or else improves this much on the affine map at the finest useful resolution,
 * before it has been fitted there. If not, it is dropped for a prior of small, local moves. */
static const double ALIKE = 0.5; /* a correlation */
static const double CONFIRMING_GAIN = 1.3;
static const vw_roughness LOCAL = {.shift = 4e6, .stretch = 1000, .bend = 3};

typedef struct ladder {
    vw_picture_pair pair;
    const level_rules *rules;
    vw_flows flows;
    int finest_boxes, levels;
    double edge; /* see vw_comparison_plan */
    double finest_resolution;
    double resolution, correlation, energy; /* of the latest level */
    bool is_doubted;                        /* the field, when it last met finer pictures */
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

static void release_ladder(ladder *self)
{
    vw_flows_release(&self->flows);
}

#define LEVEL(name) __attribute__((cleanup(release_level))) level name = {0}
#define LADDER(name) __attribute__((cleanup(release_ladder))) ladder name

static vw_status compare(void *user, const vw_trial *trial, const vw_motion *motion)
{
    const level *self = user;
    return vw_compare_moved(&self->comparison, self->map, motion, trial->energies);
}

static int points_for(const ladder *self, int boxes)
{
    const vw_warp_space_options layout = vw_domain_tessellate(&self->flows.domain, boxes);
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
    VW_TRY(vw_comparison_start(&self->pair, &plan, &made->comparison));
    made->map = vw_overlay_map(&self->pair.affine, &self->pair.affine);
    made->term = (vw_data_term){
        .points = made->comparison.points,
        .point_count = made->comparison.pass.points,
        .compare = compare,
        .user = made,
        .evaluations = EVALUATIONS,
        .detail = 1 / made->resolution,
    };
    return VW_OK;
}

/* Under the field so far, if there is one. */
static vw_status correlate(const ladder *self, level *at, double *correlation)
{
    double energy;
    const vw_trial trial = {1, (int[]){0}, self->flows.theta, &energy, NULL};
    VW_TRY(self->flows.space ? vw_flows_compare(&self->flows, &at->term, &trial)
                             : vw_compare_maps(&at->comparison, 1, &at->map, &energy, NULL));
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
    self->is_local = self->is_doubted && self->correlation < ALIKE;
    vw_log(VW_LOG_DEBUG, "the pictures share no detail finer than 1/%.0f of their side%s",
           self->resolution, self->is_local ? ", and the flow is kept local" : "");
    if (self->is_local) {
        memset(self->flows.theta, 0, self->flows.size * sizeof *self->flows.theta);
        self->flows.roughness = LOCAL;
    }
    release_level(next);
    return start_level(self, boxes, next);
}

static vw_status climb(ladder *self, int boxes)
{
    const bool correlates = self->pair.job->options.measure == VW_MEASURE_GRADIENTS;
    LEVEL(next);
    VW_TRY(start_level(self, boxes, &next));
    if (correlates && self->flows.space && next.resolution > self->resolution)
        VW_TRY(meet_finer_level(self, boxes, &next));
    if (self->is_local && boxes < self->finest_boxes)
        return VW_OK;
    VW_TRY(vw_flows_tessellate(&self->flows, boxes));
    VW_TRY(vw_flows_improve(&self->flows, &next.term));
    self->resolution = next.resolution;
    self->energy = self->flows.energies[0];
    return correlates ? correlate(self, &next, &self->correlation) : VW_OK;
}

static vw_status climb_levels(ladder *self, int first, int end)
{
    for (int index = first; index < min_int(end, self->levels); index++) {
        const int boxes = vw_level_boxes(self->finest_boxes, self->levels - 1 - index);
        VW_TRY(climb(self, boxes));
        if (index >= TRIAL_LEVELS)
            self->pair.job->done += points_for(self, boxes);
    }
    return VW_OK;
}

/* Where most edges go from dark to light alike in both pictures, or most oppositely, their signs
 * tell much more than their directions alone. */
static vw_status choose_polarity(ladder *self, int boxes, double *correlation)
{
    int best = 0;
    *correlation = 0;
    for (self->pair.polarity = -1; self->pair.polarity <= 1; self->pair.polarity++) {
        LEVEL(at);
        double found;
        VW_TRY(start_level(self, boxes, &at));
        VW_TRY(correlate(self, &at, &found));
        best = found > *correlation ? self->pair.polarity : best;
        *correlation = fmax(*correlation, found);
    }
    self->pair.polarity = best;
    self->edge = best ? 1 : UNLIKE_EDGE;
    return VW_OK;
}

static ladder ladder_of(const vw_picture_pair *pair)
{
    return (ladder){
        .pair = *pair,
        .rules = &RULES[pair->affine.dimension - 2],
        .flows = {pair->job, pair->fixed->domain, SMOOTH, .items = 1},
        .edge = 1,
        .finest_resolution =
            fmin(pair->fixed->resolution, pair->moving->resolution * vw_pair_scale(pair)),
    };
}

static void plan_levels(ladder *self)
{
    vw_job *job = self->pair.job;
    int usual = self->rules->usual_boxes;
    while (usual > 1 && usual * self->rules->fewest_box_samples > self->finest_resolution)
        usual /= 2;
    self->finest_boxes = vw_job_boxes(job, usual, self->pair.affine.dimension);
    self->levels = vw_level_count(2, self->finest_boxes);
    for (int index = TRIAL_LEVELS; index < self->levels; index++)
        job->total +=
            points_for(self, vw_level_boxes(self->finest_boxes, self->levels - 1 - index));
}

/* Takes the first levels from `affine` too, and keeps that in place of `best` if it is clearly
 * better. */
static vw_status try_rival(const ladder *start, const vw_affine *affine, ladder *best)
{
    LADDER(rival) = *start;
    rival.pair.affine = *affine;
    VW_TRY(climb_levels(&rival, 0, TRIAL_LEVELS));
    if (rival.energy < best->energy - vw_clear_margin(start->pair.job, best->energy)) {
        const ladder beaten = *best;
        *best = rival;
        rival = beaten;
    }
    return VW_OK;
}

vw_status vw_climb_ladder(vw_picture_pair *pair, const vw_rivals *rivals, vw_flows *flows)
{
    ladder start = ladder_of(pair);
    double correlation;
    plan_levels(&start);
    if (pair->job->options.measure == VW_MEASURE_GRADIENTS)
        VW_TRY(choose_polarity(&start, 1, &correlation));
    LADDER(best) = start;
    VW_TRY(climb_levels(&best, 0, TRIAL_LEVELS));
    for (int i = 0; i < rivals->count; i++)
        VW_TRY(try_rival(&start, &rivals->maps[i], &best));
    VW_TRY(climb_levels(&best, TRIAL_LEVELS, best.levels));
    pair->affine = best.pair.affine;
    *flows = best.flows;
    best.flows = (vw_flows){0};
    return VW_OK;
}

vw_status vw_rate_fit(const vw_picture_pair *pair, const vw_flows *flows, double *correlation)
{
    vw_job job = *pair->job;
    job.options.measure = VW_MEASURE_GRADIENTS;
    ladder self = ladder_of(pair);
    self.pair.job = &job;
    self.flows = *flows;
    return choose_polarity(&self, RATING_BOXES, correlation);
}
