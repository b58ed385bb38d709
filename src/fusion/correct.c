/* Moving the path to fit the loops, and making the volume anew: from the keyframes, or in a second
 * pass. */
#include "core/status.h"
#include "fusion/allocate.h"
#include "fusion/fusion.h"
#include "fusion/integrate.h"

#include <inttypes.h>
#include <stdlib.h>

/* A keyframe counts as the frames that it stands for, so that what it alone saw is still meshed,
 * but as few enough that one which was dwelt on does not drown its neighbours. */
enum {
    MAX_KEYFRAME_WEIGHT = 8
};

/* Voxels. A smaller correction is within the error of the loops themselves. */
static const double LEAST_CORRECTION = 0.5;

static vw_status integrate_keyframe(vw_fusion *fusion, int index)
{
    vw_context *context = fusion->context;
    vw_volume *volume = &fusion->volume;
    vw_matcher *matcher = &fusion->atlas.matcher;
    const vw_keyframe *keyframe = &fusion->atlas.keyframes[index];
    const frame_maps *maps = &matcher->measurer.maps;
    viewpoint *on_device = &matcher->on_device->view;
    const int most = min_int(MAX_KEYFRAME_WEIGHT, (int)volume->grid.max_weight);
    VW_TRY(vw_matcher_load(matcher, &keyframe->images,
                           keyframe->followers < most ? (int)keyframe->followers : most));
    for (;;) {
        viewpoint view = vw_volume_viewpoint(volume);
        place_viewpoint(&view, keyframe_pose(&fusion->atlas, index), volume->grid.voxel_size);
        VW_TRY(vw_copy(context, on_device, &view, sizeof view));
        VW_TRY(vw_allocate_blocks(context, &volume->grid, maps, on_device));
        VW_TRY(vw_download(context, &view, on_device, sizeof view));
        if (view.blocks <= volume->grid.capacity) {
            vw_volume_count_frame(volume, view.blocks, true, keyframe->images.has_color);
            return vw_integrate(context, &volume->grid, maps, on_device);
        }
        VW_TRY(vw_pipeline_grow(fusion));
    }
}

/* Of this recording's frames. */
static vw_status empty_volume(vw_fusion *fusion)
{
    const vw_host_volume *earlier = &fusion->earlier.volume;
    fusion->model_is_stale = true;
    return earlier->count ? vw_host_volume_restore(earlier, &fusion->volume)
                          : vw_volume_clear(&fusion->volume);
}

/* The newest come first, so that a volume at its memory limit holds what the camera is facing. */
static vw_status rebuild(vw_fusion *fusion)
{
    int left_out = 0;
    fusion->unreplayed = 0;
    VW_TRY(empty_volume(fusion));
    for (int i = fusion->atlas.graph.node_count; i-- > 0;) {
        const vw_keyframe *keyframe = &fusion->atlas.keyframes[i];
        const vw_status status =
            keyframe->sketch && keyframe->frame != DRAWN ? integrate_keyframe(fusion, i) : VW_OK;
        if (status != VW_ERROR_MEMORY)
            VW_TRY(status);
        left_out += status != VW_OK;
    }
    if (left_out)
        vw_log(VW_LOG_WARNING, "%d keyframes are left out of the corrected volume: %s", left_out,
               vw_last_error());
    return VW_OK;
}

/* Metres by which what any keyframe shows would move. */
static double greatest_shift(const vw_atlas *atlas, const vw_pose *poses)
{
    double greatest = 0;
    for (int i = 0; i < atlas->graph.node_count; i++)
        greatest =
            fmax(greatest, vw_atlas_view_change(atlas, i, &poses[i]) * atlas->keyframes[i].depth);
    return greatest;
}

static void move_path(vw_fusion *fusion, const vw_pose *poses)
{
    vw_pose_graph *graph = &fusion->atlas.graph;
    const vw_trajectory *path = &fusion->history.path;
    vw_history_correct(&fusion->history, graph->nodes, poses);
    for (int i = 0; i < graph->node_count; i++)
        graph->nodes[i].pose = poses[i];
    fusion->atlas.has_guide = false;
    fusion->state.pose = path->poses[path->count - 1].pose;
    fusion->state.corrections++;
    fusion->loops_heeded = fusion->loops.count;
}

vw_status vw_correct(vw_fusion *fusion, double least)
{
    vw_pose_graph *graph = &fusion->atlas.graph;
    if (fusion->loops_heeded == fusion->loops.count)
        return VW_OK;
    vw_pose *poses = calloc(graph->node_count, sizeof *poses);
    const vw_status status = poses ? vw_pose_graph_optimise(graph, poses) : VW_OUT_OF_MEMORY();
    const bool matters = status == VW_OK && greatest_shift(&fusion->atlas, poses) >=
                                                least * fusion->volume.grid.voxel_size;
    if (matters)
        move_path(fusion, poses);
    free(poses);
    vw_loops_review(&fusion->loops, graph);
    return matters ? rebuild(fusion) : status;
}

vw_status vw_fusion_settle(vw_fusion *fusion)
{
    VW_REQUIRE(fusion);
    VW_TRY(vw_correct(fusion, LEAST_CORRECTION));
    return fusion->unreplayed > 0 ? rebuild(fusion) : VW_OK;
}

vw_status vw_fusion_rewind(vw_fusion *fusion)
{
    VW_REQUIRE(fusion);
    if (fusion->options.fast)
        return VW_FAIL(VW_ERROR_ARGUMENT,
                       "a fast fusion never corrects its path, so it has no second pass");
    fusion->unreplayed = (int64_t)fusion->history.path.count;
    for (size_t i = 0; i < fusion->history.path.count; i++)
        fusion->history.ties[i].is_replayed = false;
    return empty_volume(fusion);
}

vw_status vw_fusion_replay(vw_fusion *fusion, int64_t frame, const vw_tensor *depth,
                           const vw_tensor *color)
{
    VW_REQUIRE(fusion);
    VW_REQUIRE(depth);
    if (frame < 0 || frame >= fusion->state.frames)
        return VW_FAIL(VW_ERROR_ARGUMENT,
                       "there is no frame %" PRId64 " among the %" PRId64 " that were pushed",
                       frame, fusion->state.frames);
    const vw_timed_pose *entry = vw_history_find(&fusion->history, frame);
    if (!entry)
        return VW_OK;
    vw_tie *tie = &fusion->history.ties[entry - fusion->history.path.poses];
    if (fusion->unreplayed == 0 || tie->is_replayed)
        return VW_FAIL(VW_ERROR_ARGUMENT,
                       "frame %" PRId64
                       " is in the volume already; a second pass starts with a rewind",
                       frame);
    VW_TRY(vw_pipeline_upload(fusion, depth, color));
    VW_TRY(vw_pipeline_run(fusion, &(track_job){.mode = TRACK_KNOWN, .pose = entry->pose}));
    tie->is_replayed = true;
    fusion->unreplayed--;
    return VW_OK;
}
