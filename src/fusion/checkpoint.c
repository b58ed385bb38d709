/* The part of a saved file that only a checkpoint has: all that the next frame's fate depends on.
 * What can be derived, such as the model's raycast and the keyframes' sketches, is left out. */
#include "device/context.h"
#include "fusion/fusion.h"

#include <limits.h>
#include <stdlib.h>
#include <string.h>

static void archive_counter(vw_archive *archive, int64_t *counter, int64_t least)
{
    VW_ARCHIVE(archive, *counter);
    vw_archive_check(archive, *counter >= least && *counter < MAX_FRAMES, "a count");
}

static void archive_share(vw_archive *archive, float *share)
{
    VW_ARCHIVE(archive, *share);
    vw_archive_check(archive, isfinite(*share), "a number");
}

static void archive_notes(vw_archive *archive, vw_fusion *fusion)
{
    size_t bytes = fusion->notes ? strlen(fusion->notes) + 1 : 0;
    vw_archive_count(archive, &bytes, 1);
    if (bytes == 0)
        return;
    fusion->notes = vw_archive_items(archive, fusion->notes, &bytes, 1);
    if (bytes > 0) {
        vw_archive_bytes(archive, fusion->notes, bytes);
        vw_archive_check(archive, !fusion->notes[bytes - 1], "the end of its notes");
    }
}

static void archive_camera_pose(vw_archive *archive, const vw_volume *volume, vw_pose *pose)
{
    vw_pose repaired;
    vw_archive_pose(archive, pose);
    if (vw_archive_reads(archive) && vw_archive_status(archive) == VW_OK)
        vw_archive_check(archive, vw_volume_check_pose(volume, pose, "", &repaired) == VW_OK,
                         "a pose");
}

static void archive_tracker(vw_archive *archive, vw_fusion *fusion)
{
    vw_fusion_state *state = &fusion->state;
    int tracking = state->tracking;
    vw_archive_int(archive, &tracking, VW_TRACKING_OK, VW_TRACKING_UNKNOWN_PLACE);
    state->tracking = (vw_tracking)tracking;
    archive_camera_pose(archive, &fusion->volume, &state->pose);
    archive_counter(archive, &state->frames, 0);
    archive_counter(archive, &state->frames_lost, 0);
    archive_counter(archive, &state->relocalisations, 0);
    archive_counter(archive, &state->corrections, 0);
    vw_archive_reals(archive, &state->color_correlation, 1);

    vw_archive_pose(archive, &fusion->prediction);
    archive_share(archive, &fusion->agreement);
    archive_share(archive, &fusion->widest_view);
    archive_counter(archive, &fusion->lost_in_a_row, 0);
    vw_archive_flag(archive, &fusion->has_model);
    vw_archive_flag(archive, &fusion->has_known_pose);
}

static vw_status archive_images(vw_archive *archive, vw_atlas *atlas, vw_images *images)
{
    const frame_maps *maps = &atlas->matcher.measurer.maps;
    const pinhole *camera = &maps->levels[0].camera;
    vw_archive_flag(archive, &images->has_color);
    if (!vw_archive_check(archive, !images->has_color || maps->color, "a keyframe's colour"))
        return vw_archive_status(archive);
    const size_t size = images->has_color ? atlas->matcher.image_bytes
                                          : sizeof(uint16_t) * camera->width * camera->height;
    void *bytes = malloc(size);
    if (!bytes)
        return VW_OUT_OF_MEMORY();
    const bool reads = vw_archive_reads(archive);
    vw_status status = reads ? VW_OK : vw_download(atlas->context, bytes, images->memory, size);
    if (status == VW_OK)
        vw_archive_bytes(archive, bytes, size);
    if (reads)
        status = vw_copy(atlas->context, images->memory, bytes, size);
    free(bytes);
    return status == VW_OK ? vw_archive_status(archive) : status;
}

static vw_status read_images(vw_archive *archive, vw_atlas *atlas, vw_keyframe *keyframe)
{
    VW_TRY(vw_archive_status(archive));
    keyframe->sketch = malloc(sizeof *keyframe->sketch);
    if (!keyframe->sketch)
        return VW_OUT_OF_MEMORY();
    atlas->kept++;
    vw_planes planes;
    VW_TRY(vw_allocate(atlas->context, atlas->matcher.image_bytes, &keyframe->images.memory));
    VW_TRY(archive_images(archive, atlas, &keyframe->images));
    VW_TRY(vw_atlas_sketch(atlas, &keyframe->images, &planes));
    *keyframe->sketch = atlas->sketch;
    return VW_OK;
}

static vw_status archive_keyframes(vw_archive *archive, vw_fusion *fusion)
{
    vw_atlas *atlas = &fusion->atlas;
    vw_pose_graph *graph = &atlas->graph;
    size_t count = (size_t)graph->node_count;
    vw_archive_count(archive, &count, sizeof(vw_pose));
    graph->nodes = vw_archive_items(archive, graph->nodes, &count, sizeof *graph->nodes);
    atlas->travel = vw_archive_items(archive, atlas->travel, &count, sizeof *atlas->travel);
    atlas->keyframes =
        vw_archive_items(archive, atlas->keyframes, &count, sizeof *atlas->keyframes);
    graph->node_count = (int)count;
    for (size_t i = 0; i < count && vw_archive_status(archive) == VW_OK; i++) {
        vw_keyframe *keyframe = &atlas->keyframes[i];
        bool has_images = keyframe->sketch != NULL;
        archive_camera_pose(archive, &fusion->volume, &graph->nodes[i].pose);
        vw_archive_flag(archive, &graph->nodes[i].is_fixed);
        archive_counter(archive, &keyframe->frame, DRAWN);
        archive_counter(archive, &keyframe->followers, 1);
        archive_share(archive, &keyframe->depth);
        vw_archive_check(archive, keyframe->depth > 0, "a keyframe's depth");
        vw_archive_flag(archive, &keyframe->is_bare);
        vw_archive_flag(archive, &has_images);
        if (has_images)
            VW_TRY(vw_archive_reads(archive) ? read_images(archive, atlas, keyframe)
                                             : archive_images(archive, atlas, &keyframe->images));
    }
    return vw_archive_status(archive);
}

/* Each node that is not fixed has a step, in their order, that joins it to an earlier one. Returns
 * the number of loops. */
static size_t archive_edges(vw_archive *archive, vw_pose_graph *graph)
{
    size_t count = (size_t)graph->edge_count;
    vw_archive_count(archive, &count, sizeof(vw_matrix6));
    graph->edges = vw_archive_items(archive, graph->edges, &count, sizeof *graph->edges);
    graph->edge_count = (int)count;
    size_t loops = 0;
    int loose = 0; /* the first node that may still lack its step */
    for (size_t i = 0; i <= count && vw_archive_status(archive) == VW_OK; i++) {
        while (loose < graph->node_count && graph->nodes[loose].is_fixed)
            loose++;
        if (i == count)
            break;
        vw_edge *edge = &graph->edges[i];
        vw_archive_int(archive, &edge->base, 1, graph->node_count - 1);
        vw_archive_int(archive, &edge->other, 0, edge->base - 1);
        vw_archive_pose(archive, &edge->relative);
        for (int row = 0; row < UNKNOWNS; row++)
            vw_archive_reals(archive, edge->information.at[row], UNKNOWNS);
        vw_archive_reals(archive, &edge->slack, 1);
        vw_archive_flag(archive, &edge->is_loop);
        vw_archive_flag(archive, &edge->is_outvoted);
        vw_archive_check(archive, edge->slack >= 0 && (edge->is_loop || edge->base == loose++),
                         "the pose graph");
        loops += edge->is_loop;
    }
    vw_archive_check(archive, loose == graph->node_count, "the pose graph");
    return loops;
}

static void archive_loops(vw_archive *archive, size_t count, vw_fusion *fusion)
{
    vw_loops *loops = &fusion->loops;
    loops->list = vw_archive_items(archive, loops->list, &count, sizeof *loops->list);
    loops->count = (int)count;
    for (size_t i = 0; i < count; i++) {
        vw_loop *loop = &loops->list[i];
        archive_counter(archive, &loop->frame, 0);
        archive_counter(archive, &loop->earlier_frame, DRAWN);
        vw_archive_reals(archive, &loop->drift, 1);
        vw_archive_reals(archive, &loop->drift_angle, 1);
        vw_archive_flag(archive, &loop->is_outvoted);
    }
    vw_archive_int(archive, &fusion->loops_heeded, 0, loops->count);
    vw_archive_flag(archive, &loops->is_at_seam);
    vw_archive_int(archive, &loops->witnesses, 0, INT_MAX - 1);
    if (loops->witnesses > 0)
        vw_archive_pose(archive, &loops->suspected);
}

static vw_status archive_guide(vw_archive *archive, vw_atlas *atlas)
{
    vw_archive_flag(archive, &atlas->has_guide);
    if (!atlas->has_guide)
        return VW_OK;
    vw_archive_pose(archive, &atlas->guide_pose);
    vw_archive_flag(archive, &atlas->guide_is_glance);
    if (!vw_archive_check(archive, atlas->guide_is_glance || atlas->current != NO_KEYFRAME,
                          "the guide"))
        return vw_archive_status(archive);
    vw_images *images =
        atlas->guide_is_glance ? &atlas->glance : &atlas->keyframes[atlas->current].images;
    if (atlas->guide_is_glance)
        VW_TRY(archive_images(archive, atlas, images));
    return vw_archive_reads(archive) ? vw_atlas_aim(atlas, images) : VW_OK;
}

static vw_status archive_atlas(vw_archive *archive, vw_fusion *fusion)
{
    vw_atlas *atlas = &fusion->atlas;
    VW_TRY(archive_keyframes(archive, fusion));
    archive_loops(archive, archive_edges(archive, &atlas->graph), fusion);
    vw_archive_int(archive, &atlas->current, NO_KEYFRAME, atlas->graph.node_count - 1);
    vw_archive_check(archive,
                     atlas->current == NO_KEYFRAME || atlas->keyframes[atlas->current].sketch,
                     "the current keyframe");
    vw_archive_int(archive, &atlas->slip.frames, 0, INT_MAX / 2);
    for (int row = 0; row < 3; row++)
        vw_archive_reals(archive, atlas->slip.spread[row], 3);
    archive_counter(archive, &atlas->registration.edges, 0);
    vw_archive_reals(archive, atlas->registration.contrast, 2 * EDGE_REACH + 1);
    vw_archive_reals(archive, &atlas->mismatch, 1);
    return archive_guide(archive, atlas);
}

static void archive_history(vw_archive *archive, vw_fusion *fusion)
{
    vw_history *history = &fusion->history;
    vw_trajectory *path = &history->path;
    const int last_keyframe = fusion->atlas.graph.node_count - 1;
    vw_archive_count(archive, &path->count, sizeof *path->poses);
    path->poses = vw_archive_items(archive, path->poses, &path->count, sizeof *path->poses);
    history->ties = vw_archive_items(archive, history->ties, &path->count, sizeof *history->ties);
    int64_t frame = -1;
    for (size_t i = 0; i < path->count && vw_archive_status(archive) == VW_OK; i++) {
        const int64_t least = frame + 1;
        frame = (int64_t)path->poses[i].time;
        archive_counter(archive, &frame, least);
        path->poses[i].time = (double)frame;
        archive_camera_pose(archive, &fusion->volume, &path->poses[i].pose);
        vw_archive_int(archive, &history->ties[i].from, NO_KEYFRAME, last_keyframe);
        vw_archive_int(archive, &history->ties[i].to, NO_KEYFRAME, last_keyframe);
        vw_archive_reals(archive, &history->ties[i].share, 1);
    }
    const vw_fusion_state *state = &fusion->state;
    const bool has_frames = path->count > 0 || (fusion->atlas.graph.edge_count == 0 &&
                                                (!fusion->has_model || fusion->has_known_pose));
    vw_archive_check(archive,
                     has_frames && frame < state->frames &&
                         (int64_t)path->count == state->frames - state->frames_lost,
                     "the number of frames");
}

vw_status vw_checkpoint_archive(vw_archive *archive, vw_fusion *fusion)
{
    archive_notes(archive, fusion);
    VW_TRY(vw_capture_archive(archive, &fusion->earlier));
    vw_archive_check(archive, fusion->volume.has_color || !fusion->earlier.volume.has_color,
                     "the earlier volume");
    archive_tracker(archive, fusion);
    if (!fusion->options.fast)
        VW_TRY(archive_atlas(archive, fusion));
    archive_history(archive, fusion);
    if (vw_archive_reads(archive)) {
        fusion->model_is_stale = true;
        vw_fusion_count_keyframes(fusion);
    }
    return vw_archive_status(archive);
}
