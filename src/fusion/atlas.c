#include "fusion/atlas.h"

#include "core/array.h"
#include "core/status.h"
#include "core/vector.h"
#include "device/context.h"

#include <limits.h>

/* Changes of view, in radians: at which a keyframe is left, and within which an old one is taken up
 * again in place of a new one. */
static const double LEAVING = 0.2;
static const double RETURNING = 0.16;

/* Where only some frames have colour, a new keyframe waits for one, up to this change of view. */
static const double OVERDUE = 0.35;

/* Travel along the graph within which drift is too small to matter to the tracker. */
static const double NEARBY = 2.5;

/* A view whose depth is less firm needs colour, even if that is not registered. */
static const double BARE = 0.004;

/* A match's colour may differ so many times as much as is usual, within these limits. That tells
 * apart two places that were built alike as well as the camera's own noise lets it. */
static const double USUAL_MISMATCHES = 5;
static const double LEAST_MISMATCH = 0.015;
static const double MOST_MISMATCH = 0.2;

enum {
    FEWEST_KEPT = 4
};

vw_status vw_atlas_create(vw_context *context, const vw_fusion_options *options,
                          const frame_maps *frames, vw_atlas *atlas)
{
    atlas->context = context;
    atlas->current = NO_KEYFRAME;
    VW_TRY(vw_matcher_create(context, options, frames, &atlas->matcher));
    const size_t affordable = options->keyframe_memory / atlas->matcher.image_bytes;
    if (affordable == 0 && options->keyframe_memory)
        vw_log(VW_LOG_WARNING, "keyframe_memory is %zu bytes, so only %d keyframes are kept",
               options->keyframe_memory, FEWEST_KEPT);
    atlas->most_kept = max_int(affordable < INT_MAX ? (int)affordable : INT_MAX, FEWEST_KEPT);
    return vw_allocate(context, atlas->matcher.image_bytes, &atlas->glance.memory);
}

static void drop_images(vw_atlas *atlas, vw_keyframe *keyframe)
{
    atlas->kept -= keyframe->sketch != NULL;
    vw_release(atlas->context, keyframe->images.memory);
    free(keyframe->sketch);
    keyframe->images.memory = keyframe->sketch = NULL;
}

void vw_atlas_forget(vw_atlas *atlas)
{
    for (int i = 0; i < atlas->graph.node_count; i++)
        drop_images(atlas, &atlas->keyframes[i]);
    atlas->current = NO_KEYFRAME;
    atlas->has_guide = false;
}

void vw_atlas_destroy(vw_atlas *atlas)
{
    if (!atlas->context)
        return;
    vw_atlas_forget(atlas);
    vw_pose_graph_destroy(&atlas->graph);
    free(atlas->keyframes);
    free(atlas->travel);
    vw_release(atlas->context, atlas->glance.memory);
    vw_matcher_destroy(&atlas->matcher);
}

double vw_atlas_view_change(const vw_atlas *atlas, int keyframe, const vw_pose *pose)
{
    const vw_pose still = vw_pose_identity();
    vw_pose step = vw_pose_relative(keyframe_pose(atlas, keyframe), pose);
    for (int axis = 0; axis < 3; axis++)
        step.translation[axis] /= atlas->keyframes[keyframe].depth;
    return rigid_separation(&step, &still);
}

float vw_atlas_color_weight(const vw_atlas *atlas)
{
    if (vw_is_registered(&atlas->registration))
        return 1;
    return atlas->current != NO_KEYFRAME && atlas->keyframes[atlas->current].is_bare ? FAINT_COLOR
                                                                                     : 0;
}

int vw_atlas_choose(vw_atlas *atlas, const vw_pose *pose, bool has_color)
{
    if (atlas->current == NO_KEYFRAME)
        return NO_KEYFRAME;
    const bool awaits_color = !has_color && atlas->keyframes[atlas->current].images.has_color;
    if (vw_atlas_view_change(atlas, atlas->current, pose) < (awaits_color ? OVERDUE : LEAVING))
        return atlas->current;
    vw_pose_graph_travel(&atlas->graph, atlas->current, true, atlas->travel);
    int chosen = NO_KEYFRAME;
    double least = RETURNING;
    for (int i = 0; i < atlas->graph.node_count; i++) {
        if (!atlas->keyframes[i].sketch || atlas->travel[i] > NEARBY)
            continue;
        const double change = vw_atlas_view_change(atlas, i, pose);
        if (change < least) {
            least = change;
            chosen = i;
        }
    }
    return chosen;
}

vw_status vw_atlas_aim(vw_atlas *atlas, const vw_images *images)
{
    VW_TRY(vw_matcher_load(&atlas->matcher, images, 1));
    return vw_matcher_aim(&atlas->matcher);
}

vw_status vw_atlas_sketch(vw_atlas *atlas, const vw_images *images, vw_planes *planes)
{
    VW_TRY(vw_atlas_aim(atlas, images));
    VW_TRY(vw_matcher_download(&atlas->matcher, planes));
    vw_sketch_draw(planes, &atlas->sketch);
    return VW_OK;
}

vw_status vw_atlas_visit(vw_atlas *atlas, int keyframe)
{
    const vw_images *images = &atlas->keyframes[keyframe].images;
    atlas->current = keyframe;
    atlas->has_guide = images->has_color;
    atlas->guide_pose = *keyframe_pose(atlas, keyframe);
    atlas->guide_is_glance = false;
    return images->has_color ? vw_atlas_aim(atlas, images) : VW_OK;
}

vw_status vw_atlas_glance(vw_atlas *atlas, const frame_maps *frame, bool has_color,
                          const vw_pose *pose)
{
    atlas->has_guide = pose && has_color;
    atlas->guide_is_glance = true;
    VW_TRY(vw_matcher_store(&atlas->matcher, frame, has_color, &atlas->glance));
    if (pose) {
        atlas->guide_pose = *pose;
        return vw_atlas_aim(atlas, &atlas->glance);
    }
    vw_planes planes;
    VW_TRY(vw_atlas_sketch(atlas, &atlas->glance, &planes));
    if (has_color)
        vw_registration_add(&atlas->registration, &planes);
    return VW_OK;
}

/* Drops the images of the keyframe that leaves the smallest gap between those before and after. */
static void thin_out(vw_atlas *atlas)
{
    int before = NO_KEYFRAME;
    int middle = NO_KEYFRAME;
    int chosen = NO_KEYFRAME;
    double least = INFINITY;
    for (int after = 0; after < atlas->graph.node_count; after++) {
        if (!atlas->keyframes[after].sketch)
            continue;
        if (before != NO_KEYFRAME && middle != atlas->current) {
            const double gap = vw_atlas_view_change(atlas, before, keyframe_pose(atlas, middle)) +
                               vw_atlas_view_change(atlas, after, keyframe_pose(atlas, middle));
            chosen = gap < least ? middle : chosen;
            least = fmin(gap, least);
        }
        before = middle;
        middle = after;
    }
    if (chosen != NO_KEYFRAME)
        drop_images(atlas, &atlas->keyframes[chosen]);
}

static vw_status make_room(vw_atlas *atlas)
{
    const int count = atlas->graph.node_count;
    vw_keyframe *keyframes = vw_array_grow(atlas->keyframes, count, sizeof *keyframes);
    if (keyframes)
        atlas->keyframes = keyframes;
    double *travel = vw_array_grow(atlas->travel, count, sizeof *travel);
    if (travel)
        atlas->travel = travel;
    if (!keyframes || !travel)
        return VW_OUT_OF_MEMORY();
    if (atlas->kept >= atlas->most_kept)
        thin_out(atlas);
    return VW_OK;
}

static vw_status join_graph(vw_atlas *atlas, const vw_pose *pose, const double *information)
{
    vw_pose_graph *graph = &atlas->graph;
    VW_TRY(vw_pose_graph_add_node(graph, &(vw_node){*pose, .is_fixed = !information}));
    if (!information)
        return VW_OK;
    const vw_pose *parent = keyframe_pose(atlas, atlas->current);
    const vw_edge edge = {
        .base = graph->node_count - 1,
        .other = atlas->current,
        .relative = vw_pose_relative(pose, parent),
        .information = vw_motion_information(information, vw_pose_gap(pose, parent), &atlas->slip),
        .slack = vw_slip_metres(&atlas->slip) / MAX_DRIFT_RATE,
    };
    const vw_status status = vw_pose_graph_add_edge(graph, &edge);
    graph->node_count -= status != VW_OK;
    return status;
}

/* Aligned to itself, the frame shows what its shape can fix. */
static vw_status find_if_bare(vw_atlas *atlas, bool *is_bare)
{
    const vw_match_query itself = {
        .guess = vw_pose_identity(), .starts = 1, .depth = atlas->sketch.depth};
    vw_match match;
    VW_TRY(vw_matcher_align(&atlas->matcher, &itself, &match));
    *is_bare = vw_firmness(match.information, itself.depth) < BARE;
    return VW_OK;
}

static void learn_mismatch(vw_atlas *atlas, const exposure_fit *color)
{
    const double share = atlas->mismatch > 0 ? 0.2 : 1;
    if (color->is_known)
        atlas->mismatch = mix(atlas->mismatch, 1 - color->correlation, share);
}

vw_status vw_atlas_keep(vw_atlas *atlas, int64_t frame, const track_job *job)
{
    const vw_pose *pose = &job->pose;
    const bool is_joined = is_relative(job->mode) && atlas->current != NO_KEYFRAME;
    bool is_bare = true;
    if (atlas->glance.has_color && !vw_is_registered(&atlas->registration))
        VW_TRY(find_if_bare(atlas, &is_bare));
    learn_mismatch(atlas, &job->report.exposure);
    atlas->has_guide = atlas->glance.has_color;
    atlas->guide_pose = *pose;
    VW_TRY(make_room(atlas));
    void *spare = NULL;
    vw_sketch *sketch = malloc(sizeof *sketch);
    vw_status status = sketch ? vw_allocate(atlas->context, atlas->matcher.image_bytes, &spare)
                              : VW_OUT_OF_MEMORY();
    if (status == VW_OK)
        status = join_graph(atlas, pose, is_joined ? job->information : NULL);
    if (status != VW_OK) {
        vw_release(atlas->context, spare);
        free(sketch);
        return status;
    }
    *sketch = atlas->sketch;
    atlas->current = atlas->graph.node_count - 1;
    atlas->keyframes[atlas->current] =
        (vw_keyframe){frame, 1, sketch->depth, is_bare, atlas->glance, sketch};
    atlas->glance.memory = spare;
    atlas->guide_is_glance = false;
    atlas->slip = (vw_slip){0};
    atlas->kept++;
    return VW_OK;
}

vw_status vw_atlas_match(vw_atlas *atlas, int keyframe, const vw_pose *pose, vw_match *match)
{
    const vw_keyframe *candidate = &atlas->keyframes[keyframe];
    const bool is_registered = vw_is_registered(&atlas->registration);
    const bool is_usual = atlas->mismatch > 0 && candidate->frame != DRAWN;
    const double mismatch =
        is_usual ? clamp(USUAL_MISMATCHES * atlas->mismatch, LEAST_MISMATCH, MOST_MISMATCH)
                 : MOST_MISMATCH;
    const vw_match_query query = {
        .guess = pose ? vw_pose_relative(pose, keyframe_pose(atlas, keyframe))
                      : vw_sketch_turn(candidate->sketch, &atlas->sketch),
        .starts = pose                         ? 1
                  : keyframe == atlas->current ? STARTS
                                               : 2,
        .color_weight = is_registered ? 1 : FAINT_COLOR,
        .least_correlation = is_registered ? (float)(1 - mismatch) : MIN_CORRELATION,
        .depth = atlas->sketch.depth,
    };
    VW_TRY(vw_matcher_load(&atlas->matcher, &candidate->images, 1));
    return vw_matcher_align(&atlas->matcher, &query, match);
}

vw_pose vw_atlas_place(const vw_atlas *atlas, int keyframe, const vw_match *match)
{
    const vw_pose back = rigid_inverse(&match->relative);
    return rigid_compose(keyframe_pose(atlas, keyframe), &back);
}
