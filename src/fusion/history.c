#include "fusion/history.h"

#include "core/array.h"
#include "core/rigid.h"
#include "core/status.h"

void vw_history_destroy(vw_history *history)
{
    free(history->path.poses);
    free(history->ties);
}

vw_status vw_history_reserve(vw_history *history)
{
    vw_timed_pose *poses = vw_array_grow(history->path.poses, history->path.count, sizeof *poses);
    if (poses)
        history->path.poses = poses;
    vw_tie *ties = vw_array_grow(history->ties, history->path.count, sizeof *ties);
    if (ties)
        history->ties = ties;
    return poses && ties ? VW_OK : VW_OUT_OF_MEMORY();
}

void vw_history_add(vw_history *history, int64_t frame, const vw_pose *pose, int keyframe)
{
    history->ties[history->path.count] = (vw_tie){.from = keyframe, .to = NO_KEYFRAME};
    history->path.poses[history->path.count++] = (vw_timed_pose){(double)frame, *pose};
}

void vw_history_promote(vw_history *history, int keyframe)
{
    vw_tie *latest = &history->ties[history->path.count - 1];
    const int parent = latest->from;
    latest->from = keyframe;
    vw_tie *first = latest;
    while (parent != NO_KEYFRAME && first > history->ties && first[-1].from == parent)
        first--;
    for (vw_tie *tie = first; tie < latest; tie++)
        *tie =
            (vw_tie){parent, keyframe, .share = (double)(tie - first) / (double)(latest - first)};
}

static int compare_frame(const void *frame, const void *entry)
{
    const double wanted = (double)*(const int64_t *)frame;
    const double found = ((const vw_timed_pose *)entry)->time;
    return (wanted > found) - (wanted < found);
}

const vw_timed_pose *vw_history_find(const vw_history *history, int64_t frame)
{
    const vw_trajectory *path = &history->path;
    return path->count
               ? bsearch(&frame, path->poses, path->count, sizeof *path->poses, compare_frame)
               : NULL;
}

static vw_pose carry(const vw_pose *pose, const vw_pose *from, const vw_pose *to)
{
    const vw_pose relative = vw_pose_relative(from, pose);
    return rigid_compose(to, &relative);
}

void vw_history_correct(vw_history *history, const vw_node *nodes, const vw_pose *poses)
{
    for (size_t i = 0; i < history->path.count; i++) {
        const vw_tie tie = history->ties[i];
        if (tie.from == NO_KEYFRAME)
            continue;
        vw_pose *pose = &history->path.poses[i].pose;
        const int to = tie.to == NO_KEYFRAME ? tie.from : tie.to;
        const vw_pose with_from = carry(pose, &nodes[tie.from].pose, &poses[tie.from]);
        const vw_pose with_to = carry(pose, &nodes[to].pose, &poses[to]);
        *pose = vw_pose_between(&with_from, &with_to, tie.share);
    }
}
