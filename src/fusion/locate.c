/* Which alignments a frame gets, and in what order, before it counts as lost. */
#include "core/status.h"
#include "fusion/fusion.h"
#include "fusion/relocalise.h"

#include <string.h>

/* The latest motion, made a little shorter. Repeated in full, its noise would add up from frame to
 * frame in directions that the scene does not constrain, and the camera would slide along a wall.
 */
static vw_pose predict_motion(const vw_pose *from, const vw_pose *to)
{
    const double friction = 0.005; /* metres and radians a frame, as is the next */
    const double jump = 0.6;
    const double length = rigid_separation(from, to);
    if (length <= friction || length > jump)
        return vw_pose_identity();
    const vw_pose latest = vw_pose_relative(from, to);
    const double share = 1 - friction / length;
    double numbers[7];
    vw_pose_to_tum(&latest, numbers);
    for (int i = 0; i < 6; i++)
        numbers[i] *= share;
    return rigid_from_quaternion(numbers, numbers[3], numbers[4], numbers[5], numbers[6]);
}

/* A recording may open on a scrap, such as a hand over the lens, to which nothing after it can be
 * aligned. Then the first full view takes its place. */
static bool had_false_start(const vw_fusion *fusion)
{
    const size_t opening_frames = 30;
    const float much_wider = 4;
    const frame_state *result = fusion->received;
    return !result->view.placed && result->job.report.verdict != LOST_NO_DEPTH &&
           !fusion->has_known_pose && fusion->history.path.count <= opening_frames &&
           result->job.report.measured > much_wider * fusion->widest_view;
}

static bool is_decided(const vw_fusion *fusion)
{
    return fusion->received->view.placed || fusion->received->job.report.verdict == LOST_NO_DEPTH;
}

static vw_status run_unaligned(vw_fusion *fusion, int mode, const vw_pose *pose)
{
    return vw_pipeline_run(fusion, &(track_job){.mode = mode, .pose = *pose});
}

static vw_status start_again(vw_fusion *fusion)
{
    vw_atlas_forget(&fusion->atlas);
    VW_TRY(vw_volume_clear(&fusion->volume));
    return run_unaligned(fusion, TRACK_SEED, &fusion->history.path.poses[0].pose);
}

/* To the model as seen from the last pose, from the predicted motion. */
static track_job usual_alignment(const vw_fusion *fusion)
{
    const vw_pose still = vw_pose_identity();
    return (track_job){
        .mode = TRACK_ALIGN,
        .pose = fusion->state.pose,
        .relative = fusion->prediction,
        .rules = {.starts = STARTS,
                  .previous_agreement = fusion->agreement,
                  .tolerated_share = TOLERATED_SHARE,
                  .previous_correlation = (float)fusion->state.color_correlation,
                  .speed = (float)rigid_separation(&fusion->prediction, &still)},
    };
}

/* Takes only a pose that fits as well as the previous frame's did; or, where a loop is about to
 * close, one that no drifted surface has pulled at. */
static void make_strict(const vw_fusion *fusion, icp_rules *rules)
{
    rules->tolerated_share = FITS_SHARE;
    if (fusion->loops.is_at_seam) {
        rules->previous_agreement = 1;
        rules->starts = 1; /* a poor fit is expected there, and no other start mends it */
    }
}

/* Colour gets at most `most_color` as its weight. */
static vw_status align(vw_fusion *fusion, track_job job, float most_color)
{
    vw_atlas *atlas = &fusion->atlas;
    const float weight =
        fusion->format.has_color ? fminf(vw_atlas_color_weight(atlas), most_color) : 0;
    if (weight > 0 && !atlas->has_guide && atlas->current != NO_KEYFRAME)
        VW_TRY(vw_atlas_visit(atlas, atlas->current));
    if (weight > 0 && atlas->has_guide) {
        job.model_to_guide = vw_pose_relative(&atlas->guide_pose, &job.pose);
        job.rules.color_weight = weight;
        job.rules.finest = fusion->measurer.maps.detail;
    }
    return vw_pipeline_run(fusion, &job);
}

/* A place far away must also fit the model. Near the last pose the keyframe's word is enough: where
 * a loop is about to close, surfaces that have drifted can hide the right ones. */
static vw_status confirm(vw_fusion *fusion, const vw_place *place, bool is_near)
{
    track_job job = usual_alignment(fusion);
    job.pose = place->pose;
    job.relative = vw_pose_identity();
    job.rules.starts = 1;
    if (is_near)
        make_strict(fusion, &job.rules);
    VW_TRY(align(fusion, job, FAINT_COLOR));
    if (is_decided(fusion) || !is_near)
        return VW_OK;
    job = (track_job){.mode = TRACK_MATCHED, .pose = place->pose};
    memcpy(job.information, place->match.information, sizeof job.information);
    return vw_pipeline_run(fusion, &job);
}

static vw_status relocalise(vw_fusion *fusion)
{
    vw_atlas *atlas = &fusion->atlas;
    const int previous = atlas->current;
    if (previous == NO_KEYFRAME)
        return VW_OK;
    vw_place place;
    VW_TRY(vw_atlas_glance(atlas, &fusion->measurer.maps, fusion->format.has_color, NULL));
    VW_TRY(vw_relocalise(atlas, fusion->lost_in_a_row, fusion->lost_in_a_row <= SHORT_GAP, &place));
    VW_TRY(vw_pipeline_end_stage(fusion, VW_STAGE_KEYFRAMES));
    if (place.keyframe == NO_KEYFRAME)
        return VW_OK;

    atlas->current = place.keyframe;
    const vw_status status = confirm(fusion, &place, place.keyframe == previous);
    if (status == VW_OK && fusion->received->view.placed) {
        fusion->state.relocalisations += fusion->lost_in_a_row > 0 || place.keyframe != previous;
    } else {
        atlas->current = previous;
        atlas->has_guide = false;
    }
    return status;
}

/* The first tries are strict, so that keyframes have their say before a doubtful pose is fused. */
static vw_status follow(vw_fusion *fusion)
{
    const track_job *outcome = &fusion->received->job;
    const bool color_was_useful = fusion->state.color_correlation > 0;
    const track_job lenient = usual_alignment(fusion);
    track_job strict = lenient;
    make_strict(fusion, &strict.rules);
    VW_TRY(align(fusion, strict, 1));
    if (is_decided(fusion))
        return VW_OK;

    /* Colour may have pulled against depth, having been taken at another moment. But if it has
     * suddenly stopped fitting at all, the camera may be somewhere else of the same shape. */
    const bool color_objects = !correlates(&outcome->report, MIN_CORRELATION);
    const bool may_have_jumped = color_objects && color_was_useful;
    const float less_color = color_objects ? 0 : FAINT_COLOR;
    if (outcome->rules.color_weight > less_color && !may_have_jumped)
        VW_TRY(align(fusion, strict, less_color));
    if (!is_decided(fusion))
        VW_TRY(relocalise(fusion));
    return is_decided(fusion) ? VW_OK
                              : align(fusion, may_have_jumped ? strict : lenient, less_color);
}

static vw_status search(vw_fusion *fusion)
{
    VW_TRY(run_unaligned(fusion, TRACK_SURVEY, &fusion->state.pose));
    return is_decided(fusion) ? VW_OK : relocalise(fusion);
}

static void take_result(vw_fusion *fusion)
{
    const track_job *job = &fusion->received->job;
    const icp_report *report = &job->report;
    vw_fusion_state *state = &fusion->state;
    const bool fused = fusion->received->view.placed;
    const bool was_followed = fused && is_relative(job->mode);
    const bool was_searched = fusion->lost_in_a_row > SHORT_GAP && !fusion->options.fast &&
                              report->verdict != LOST_NO_DEPTH;

    state->tracking = fused          ? VW_TRACKING_OK
                      : was_searched ? VW_TRACKING_UNKNOWN_PLACE
                                     : (vw_tracking)report->verdict;
    state->iterations = report->iterations;
    state->inlier_fraction = report->agreement;
    state->residual = report->residual;
    state->color_correlation = fused ? report->exposure.correlation : 0;
    /* No motion is the only safe guess after a gap, or after a pose from elsewhere. */
    const bool is_steady = was_followed && fusion->lost_in_a_row == 0;
    fusion->prediction = is_steady ? predict_motion(&state->pose, &job->pose) : vw_pose_identity();
    fusion->lost_in_a_row = fused ? 0 : fusion->lost_in_a_row + 1;
    if (!fused)
        return;
    state->pose = job->pose;
    if (job->mode == TRACK_ALIGN)
        fusion->agreement = report->agreement;
    fusion->has_known_pose |= job->mode == TRACK_KNOWN && fusion->has_model;
    fusion->has_model |= report->verdict != LOST_NO_DEPTH;
    fusion->widest_view = fmaxf(fusion->widest_view, report->measured);
}

vw_status vw_locate(vw_fusion *fusion, const vw_pose *pose)
{
    if (pose)
        VW_TRY(run_unaligned(fusion, TRACK_KNOWN, pose));
    else if (!fusion->has_model)
        VW_TRY(run_unaligned(fusion, TRACK_SEED, &fusion->state.pose));
    else if (fusion->options.fast)
        VW_TRY(align(fusion, usual_alignment(fusion), 0));
    else
        VW_TRY(fusion->lost_in_a_row <= SHORT_GAP ? follow(fusion) : search(fusion));
    if (had_false_start(fusion))
        VW_TRY(start_again(fusion));
    take_result(fusion);
    return VW_OK;
}
