#include "fusion/loops.h"

#include "core/array.h"
#include "core/status.h"

/* Along the path, with radians counted as metres: a keyframe that is nearer makes no loop. */
static const double SHORTEST_LOOP = 3;

/* A keyframe is tried if the path says that its view is within this many radians, or if no more
 * than this share of its ferns differ. */
static const double MAX_VIEW_CHANGE = 0.6;
static const float MAX_FERN_DISTANCE = 0.7f;

/* Within this, some of what the keyframe saw is probably in view. */
static const double MAX_OVERLAPPING_CHANGE = 1.1;

/* The most by which a path may have drifted after so much travel. A match that asks for more is a
 * place that looks alike. The angle stays under half of that between a room's corners. */
static vw_gap greatest_drift(double travel)
{
    return (vw_gap){.metres = 0.1 + MAX_DRIFT_RATE * travel,
                    .radians = fmin(0.05 + 0.03 * travel, 0.7)};
}

/* Drift that one match is enough to prove. More takes several keyframes that ask for the same
 * correction, by when more is in view than one piece of furniture that happens to recur. */
static vw_gap likely_drift(double travel)
{
    return greatest_drift(travel / 3);
}

enum {
    WITNESSES = 3
};
static const double SAME_CORRECTION = 0.15; /* metres and radians, at the camera */

static bool is_within(vw_gap gap, vw_gap limit)
{
    return gap.metres <= limit.metres && gap.radians <= limit.radians;
}

typedef struct search {
    vw_atlas *atlas;
    const vw_pose *pose; /* of the new keyframe */
    int expected, alike; /* the candidates by pose and by looks, or NO_KEYFRAME */
    bool is_found;
} search;

static bool sees_old_surface(const search *self)
{
    vw_atlas *atlas = self->atlas;
    vw_pose_graph_travel(&atlas->graph, atlas->current, true, atlas->travel);
    for (int i = 0; i < atlas->graph.node_count; i++)
        if (atlas->travel[i] > 2 * SHORTEST_LOOP &&
            vw_atlas_view_change(atlas, i, self->pose) < MAX_OVERLAPPING_CHANGE)
            return true;
    return false;
}

static void choose_candidates(search *self)
{
    vw_atlas *atlas = self->atlas;
    double least_change = MAX_VIEW_CHANGE;
    float least_distance = MAX_FERN_DISTANCE;
    vw_pose_graph_travel(&atlas->graph, atlas->current, false, atlas->travel);
    for (int i = 0; i < atlas->graph.node_count; i++) {
        const vw_keyframe *keyframe = &atlas->keyframes[i];
        if (!keyframe->sketch || atlas->travel[i] < SHORTEST_LOOP)
            continue;
        const double change = vw_atlas_view_change(atlas, i, self->pose);
        if (change < least_change) {
            least_change = change;
            self->expected = i;
        }
        vw_gap reach = greatest_drift(atlas->travel[i]);
        reach.metres += MAX_VIEW_CHANGE * keyframe->depth;
        reach.radians += MAX_VIEW_CHANGE;
        const float distance = vw_sketch_distance(keyframe->sketch, &atlas->sketch);
        if (distance < least_distance &&
            is_within(vw_pose_gap(keyframe_pose(atlas, i), self->pose), reach)) {
            least_distance = distance;
            self->alike = i;
        }
    }
}

static vw_status add_loop(vw_atlas *atlas, int keyframe, const vw_match *match, vw_gap drift,
                          vw_loops *loops)
{
    vw_loop *list = vw_array_grow(loops->list, loops->count, sizeof *list);
    if (!list)
        return VW_OUT_OF_MEMORY();
    loops->list = list;
    const vw_pose still = vw_pose_identity();
    const vw_edge edge = {
        .base = atlas->current,
        .other = keyframe,
        .relative = match->relative,
        .information = vw_motion_information(match->information,
                                             vw_pose_gap(&match->relative, &still), &(vw_slip){0}),
        .is_loop = true,
    };
    VW_TRY(vw_pose_graph_add_edge(&atlas->graph, &edge));
    list[loops->count++] =
        (vw_loop){atlas->keyframes[atlas->current].frame, atlas->keyframes[keyframe].frame,
                  drift.metres, drift.radians, false};
    return VW_OK;
}

static bool is_corroborated(vw_loops *loops, const vw_pose *pose, const vw_pose *place)
{
    const vw_pose expected = rigid_compose(&loops->suspected, pose);
    const bool agrees =
        loops->witnesses > 0 && rigid_separation(&expected, place) < SAME_CORRECTION;
    const vw_pose back = rigid_inverse(pose);
    loops->suspected = rigid_compose(place, &back);
    loops->witnesses = agrees ? loops->witnesses + 1 : 1;
    return loops->witnesses >= WITNESSES;
}

/* `guess` is as for vw_atlas_match(). */
static vw_status try_candidate(search *self, int keyframe, const vw_pose *guess, vw_loops *loops)
{
    vw_atlas *atlas = self->atlas;
    if (keyframe == NO_KEYFRAME || self->is_found)
        return VW_OK;
    vw_match match;
    VW_TRY(vw_atlas_match(atlas, keyframe, guess, &match));
    if (!match.is_verified)
        return VW_OK;
    const vw_pose place = vw_atlas_place(atlas, keyframe, &match);
    const vw_gap drift = vw_pose_gap(&place, self->pose);
    /* Earlier loops shorten the way, and so leave less room for drift. */
    vw_pose_graph_travel(&atlas->graph, atlas->current, true, atlas->travel);
    const double travel = atlas->travel[keyframe];
    if (!is_within(drift, greatest_drift(travel)))
        return VW_OK;
    self->is_found = true;
    const bool is_known = atlas->graph.nodes[atlas->current].is_fixed;
    if (!is_known && !is_within(drift, likely_drift(travel)) &&
        !is_corroborated(loops, self->pose, &place))
        return VW_OK;
    loops->witnesses = 0;
    loops->is_at_seam = false;
    return add_loop(atlas, keyframe, &match, drift, loops);
}

/* Old surfaces in the model pull at the tracker, which hides some of the drift in the last steps
 * before a loop. The keyframe before knows nothing of them. */
static vw_status remeasure_step(const search *self)
{
    const vw_pose_graph *graph = &self->atlas->graph;
    vw_edge *step = &graph->edges[graph->edge_count - 1];
    vw_match match;
    VW_TRY(vw_atlas_match(self->atlas, step->other, self->pose, &match));
    if (match.is_verified)
        step->relative = match.relative;
    return VW_OK;
}

vw_status vw_find_loop(vw_atlas *atlas, vw_loops *loops)
{
    search self = {atlas, keyframe_pose(atlas, atlas->current), .expected = NO_KEYFRAME,
                   .alike = NO_KEYFRAME};
    loops->is_at_seam = sees_old_surface(&self);
    choose_candidates(&self);
    if (loops->is_at_seam)
        VW_TRY(remeasure_step(&self));
    VW_TRY(try_candidate(&self, self.expected, self.pose, loops));
    return try_candidate(&self, self.alike, NULL, loops);
}

vw_status vw_moor(vw_atlas *atlas, int adrift, const vw_pose *tracked, vw_loops *loops)
{
    search self = {.atlas = atlas, .pose = keyframe_pose(atlas, atlas->current)};
    return try_candidate(&self, adrift, tracked, loops);
}

void vw_loops_review(vw_loops *loops, const vw_pose_graph *graph)
{
    vw_loop *loop = loops->list;
    for (int i = 0; i < graph->edge_count; i++)
        if (graph->edges[i].is_loop)
            loop++->is_outvoted = graph->edges[i].is_outvoted;
}
