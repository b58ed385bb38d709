/* The serial half of ICP: from one iteration's sums to the next estimate, and the verdict at the
 * end. On the GPU it runs inside the tracking kernel, so that no iteration waits for the host.
 *
 * The length of a step or a motion adds radians to metres, as they count for a point 1 m away. */
#ifndef VW_FUSION_ICP_SOLVER_H
#define VW_FUSION_ICP_SOLVER_H

#include "fusion/exposure.h"
#include "fusion/frame_maps.h"

/* Shares of a level's pixels. */
#define MIN_MEASURED 0.01f
#define MIN_OVERLAPPING 0.005f

/* Added to the diagonal, as a share of the total weight. It holds still the directions that the
 * scene does not constrain, such as along a wall, and does not move the minimum. */
#define DAMPING 1e-4

/* Once frame and model agree, noise alone promises a gain of about six pixels' error, one for each
 * unknown. A step that promises little more is not taken: along a wall, such steps would add up to
 * a random walk. */
#define SIGNIFICANT_GAIN 30.0f

/* A level ends at a settled step. A start whose last step still creeps has not found a fit, and a
 * frame whose last step is unsettled is lost. */
#define SETTLED_STEP 2e-4f
#define CREEPING_STEP 1e-3f
#define UNSETTLED_STEP 5e-3f

/* Agreement is the share of overlapping pixels that lie on the model. A wrong pose shows as a
 * sudden drop from the previous frame's, where a scene that changes gives a slow fall. A pose that
 * fits as well as the previous frame's did is believed. One that fits less well is believed only
 * near the prediction, since a room has many poses at which most of its walls and floor agree. */
#define FITS_SHARE 0.9f      /* of the previous agreement */
#define TOLERATED_SHARE 0.6f /* likewise */
#define NEAR_PREDICTION 0.08f
#define MIN_AGREEMENT 0.4f

/* A depth sensor's errors are mostly a bias that many pixels share, which colour does not have. So
 * colour counts for more than its noise suggests, but in all for no more than so many times depth.
 */
#define COLOR_CREDIT 6.0f
#define MAX_COLOR_SHARE 4.0f

/* A weight at which colour decides only the directions that depth leaves open. */
#define FAINT_COLOR 0.03f

/* Of brightness between frame and guide, below which the colour contradicts the pose. */
#define MIN_CORRELATION 0.5f

/* If the predicted pose leads to a poor fit, the coarsest level starts again from no motion, and
 * from this turn, in radians, each way about each axis. */
#define SEARCH_TURN 0.2

enum {
    STARTS = 2 + 2 * 3,
};

/* As vw_tracking. */
enum {
    TRACKED,
    LOST_NO_DEPTH,
    LOST_NO_OVERLAP,
    LOST_NOT_CONVERGED,
};

/* What the caller asks of an alignment. */
typedef struct icp_rules {
    int finest; /* the last level */
    int starts; /* 1 to STARTS */
    float previous_agreement;
    float tolerated_share; /* of that, near the prediction */
    float color_weight;    /* up to 1; zero leaves the colour unread */
    float previous_correlation;
    float speed; /* the length of the motion from one frame to the next, as far as it is known */
} icp_rules;

typedef struct icp_report {
    int verdict;
    int iterations;
    float measured; /* the share of pixels with a normal, at the last level that ran */
    float overlap;  /* the share of those that fall on the model */
    float agreement;
    float residual; /* metres */
    exposure_fit exposure;
} icp_report;

typedef struct icp {
    vw_pose estimate; /* from the frame's camera to the model's */
    vw_pose prediction;
    icp_rules rules;
    bool done;
    icp_report report;

    int level;
    int level_iterations;
    float step_length; /* of the latest */

    int start; /* 0 is the prediction */
    vw_pose best;
    float best_score;

    /* The latest matrix and gradient, of depth and colour together, and the depth's total weight.
     */
    double system[SUM_ERROR];
    double weight;
} icp;

/* Which pairs count, and for how much. */
typedef struct icp_gates {
    float max_distance; /* metres between the points of a pair */
    float min_cosine;   /* between their normals */
    float slack;        /* metres of misalignment that the weights allow for */
    float color_slack;  /* likewise */
} icp_gates;

/* Most frames settle long before these. */
VW_INLINE int max_iterations(int level)
{
    return level == COARSEST ? 30 : level == 1 ? 6 : 3;
}

/* The coarsest level reaches furthest, and has the least noisy normals to tell pairs by. The
 * weights start tolerant, for a wide basin, and tighten as the steps shrink. */
VW_INLINE icp_gates icp_current_gates(const icp *state)
{
    const float least_slack = 0.003f;
    const float most_slack = 0.1f;
    icp_gates gates;
    gates.max_distance = state->level == COARSEST ? 0.3f : 0.1f;
    gates.min_cosine = state->level == COARSEST ? 0.8f : 0.7f; /* 37 and 46 degrees */
    gates.slack = fminf(least_slack + 2 * state->step_length, most_slack);
    /* Few sensors take colour and depth at the same moment, so colour is off by a share of the
     * motion. */
    const float lag = 0.15f * state->rules.speed;
    gates.color_slack = fminf(0.001f + lag + 2 * state->step_length, most_slack);
    return gates;
}

VW_INLINE void icp_begin_level(icp *state, int level)
{
    state->level = level;
    state->level_iterations = 0;
}

VW_INLINE void icp_begin_from(icp *state, const vw_pose *guess)
{
    state->estimate = *guess;
    state->step_length = 1; /* unknown, so long */
    icp_begin_level(state, COARSEST);
}

VW_INLINE void icp_begin(icp *state, const vw_pose *prediction, const icp_rules *rules)
{
    const icp_report nothing_yet = {0}; /* whose verdict is TRACKED */
    state->prediction = *prediction;
    state->rules = *rules;
    state->done = false;
    state->report = nothing_yet;
    state->start = 0;
    state->best = *prediction;
    state->best_score = 0;
    icp_begin_from(state, prediction);
}

VW_INLINE void icp_finish(icp *state, int verdict)
{
    state->report.verdict = verdict;
    state->done = true;
}

VW_INLINE bool agrees(const icp *state, float share_of_previous)
{
    return state->report.agreement >=
           fmaxf(share_of_previous * state->rules.previous_agreement, MIN_AGREEMENT);
}

VW_INLINE bool correlates(const icp_report *report, float least)
{
    return !report->exposure.is_known || report->exposure.correlation >= least;
}

/* Whether depth and colour both fit about as well as the previous frame's did. */
VW_INLINE bool fits(const icp *state)
{
    return agrees(state, FITS_SHARE) &&
           correlates(&state->report, FITS_SHARE * state->rules.previous_correlation);
}

/* Fills state->system. Returns false if there is colour, but the pixels had no exposure to go by.
 */
VW_INLINE bool icp_join_systems(icp *state, const double sums[SUMS])
{
    const bool had_exposure = state->report.exposure.is_known;
    if (state->rules.color_weight > 0)
        state->report.exposure = fit_exposure(sums);
    const bool has_exposure = state->report.exposure.is_known;
    state->weight = total_weight(sums);
    for (int i = 0; i < SUM_ERROR; i++)
        state->system[i] = sums[i];
    const double *color = sums + COLOR_SYSTEM;
    if (had_exposure && has_exposure && total_weight(color) > 0) {
        const float balance = (float)state->weight / (float)total_weight(color);
        const double factor =
            state->rules.color_weight * fminf(COLOR_CREDIT, MAX_COLOR_SHARE * balance);
        for (int i = 0; i < SUM_ERROR; i++)
            state->system[i] += factor * color[i];
    }
    return had_exposure || !has_exposure;
}

/* Returns whether the level has settled. */
VW_INLINE bool icp_take_step(icp *state, const double sums[SUMS])
{
    if (!icp_join_systems(state, sums))
        return false;
    double step[UNKNOWNS];
    solve_step(state->system, DAMPING * state->weight, step);
    state->report.overlap = (float)sums[SUM_OVERLAPPING] / (float)sums[SUM_MEASURED];
    state->report.agreement = (float)sums[SUM_AGREEING] / (float)sums[SUM_OVERLAPPING];
    state->report.residual = sqrtf((float)sums[SUM_ERROR] / (float)state->weight);

    float squared_length = 0;
    float gain = 0; /* by which the step would lower the error */
    for (int i = 0; i < UNKNOWNS; i++) {
        squared_length += (float)step[i] * (float)step[i];
        gain -= (float)step[i] * (float)state->system[SUM_GRADIENT + i];
    }
    const float error_per_pixel = (float)sums[SUM_ERROR] / (float)sums[SUM_OVERLAPPING];
    const bool is_noise = gain < SIGNIFICANT_GAIN * error_per_pixel && fits(state);
    state->step_length = is_noise ? 0 : sqrtf(squared_length);
    if (!is_noise) {
        const vw_pose correction = rigid_from_twist(step);
        state->estimate = rigid_compose(&correction, &state->estimate);
    }
    return state->step_length < SETTLED_STEP;
}

/* At the end of the coarsest level: tries another start, or goes on from the best so far. */
VW_INLINE void icp_end_start(icp *state, float agreeing)
{
    /* Along a wall, every start agrees in depth. */
    const exposure_fit *color = &state->report.exposure;
    const float likeness = color->is_known ? fmaxf(color->correlation, MIN_CORRELATION) : 1;
    const float score = agreeing * likeness * likeness;
    if (score > state->best_score) {
        state->best_score = score;
        state->best = state->estimate;
    }
    const bool is_found = state->step_length < CREEPING_STEP && fits(state);
    if (!is_found && ++state->start < state->rules.starts) {
        const int axis = state->start / 2 - 1; /* none for start 1 */
        const double turn = state->start % 2 ? SEARCH_TURN : -SEARCH_TURN;
        double twist[UNKNOWNS];
        for (int i = 0; i < UNKNOWNS; i++)
            twist[i] = i == axis ? turn : 0;
        const vw_pose guess = rigid_from_twist(twist);
        icp_begin_from(state, &guess);
    } else {
        state->estimate = state->best;
        icp_begin_level(state, COARSEST - 1);
    }
}

VW_INLINE int icp_verdict(const icp *state)
{
    const bool expected = rigid_separation(&state->estimate, &state->prediction) < NEAR_PREDICTION;
    const bool believed = agrees(state, expected ? state->rules.tolerated_share : FITS_SHARE) &&
                          correlates(&state->report, MIN_CORRELATION);
    return believed && state->step_length < UNSETTLED_STEP ? TRACKED : LOST_NOT_CONVERGED;
}

/* Ends an iteration, given the sums over the `pixels` of the current level. */
VW_INLINE void icp_advance(icp *state, const double sums[SUMS], int pixels)
{
    state->report.iterations++;
    const bool overlaps = sums[SUM_OVERLAPPING] >= MIN_OVERLAPPING * (float)pixels;
    if (!overlaps || !(total_weight(sums) > 0)) {
        state->report.agreement = 0;
        if (state->level == COARSEST)
            icp_end_start(state, 0);
        else
            icp_finish(state, overlaps ? LOST_NOT_CONVERGED : LOST_NO_OVERLAP);
        return;
    }

    if (!icp_take_step(state, sums) && ++state->level_iterations < max_iterations(state->level))
        return;
    if (state->level == COARSEST)
        icp_end_start(state, (float)sums[SUM_AGREEING]);
    else if (state->level > state->rules.finest)
        icp_begin_level(state, state->level - 1);
    else
        icp_finish(state, icp_verdict(state));
}

#endif
