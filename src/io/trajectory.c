/* Trajectories in memory: building one, and looking up a time in it. */
#include "io/trajectory.h"

#include "core/array.h"
#include "core/geometry.h"
#include "core/status.h"

/* Seconds. A hand-held camera can go anywhere in a longer gap. */
static const double MAX_INTERPOLATED_GAP = 0.25;

vw_status vw_trajectory_create(vw_trajectory **trajectory)
{
    VW_REQUIRE(trajectory);
    *trajectory = calloc(1, sizeof **trajectory);
    return *trajectory ? VW_OK : VW_OUT_OF_MEMORY();
}

void vw_trajectory_destroy(vw_trajectory **trajectory)
{
    if (!trajectory || !*trajectory)
        return;
    free((*trajectory)->poses);
    free(*trajectory);
    *trajectory = NULL;
}

vw_status vw_trajectory_append(vw_trajectory *trajectory, double time, const vw_pose *pose)
{
    VW_REQUIRE(trajectory);
    VW_REQUIRE(pose);
    if (!isfinite(time))
        return VW_FAIL(VW_ERROR_ARGUMENT, "the time of a pose is not finite");
    const vw_timed_pose added = {time, *pose}; /* `pose` may be in the array that moves */
    vw_timed_pose *poses = vw_array_grow(trajectory->poses, trajectory->count, sizeof *poses);
    if (!poses)
        return VW_OUT_OF_MEMORY();
    poses[trajectory->count++] = added;
    trajectory->poses = poses;
    return VW_OK;
}

static int compare_times(const void *left, const void *right)
{
    const vw_timed_pose *a = left;
    const vw_timed_pose *b = right;
    return (a->time > b->time) - (a->time < b->time);
}

void vw_trajectory_sort(vw_trajectory *trajectory)
{
    if (trajectory->count > 1)
        qsort(trajectory->poses, trajectory->count, sizeof *trajectory->poses, compare_times);
}

/* The first pose that is not before `time`, or else the last. */
static const vw_timed_pose *find_after(const vw_trajectory *trajectory, double time)
{
    size_t low = 0;
    size_t high = trajectory->count - 1;
    while (low < high) {
        const size_t middle = low + (high - low) / 2;
        if (trajectory->poses[middle].time < time)
            low = middle + 1;
        else
            high = middle;
    }
    return &trajectory->poses[low];
}

bool vw_trajectory_at(const vw_trajectory *trajectory, double time, vw_pose *pose)
{
    if (!trajectory || !pose || trajectory->count == 0)
        return false;
    const vw_timed_pose *after = find_after(trajectory, time);
    const vw_timed_pose *before = after == trajectory->poses ? after : after - 1;
    const double gap = after->time - before->time;
    if (before->time < time && time < after->time && gap <= MAX_INTERPOLATED_GAP &&
        !vw_is_hole(&before->pose) && !vw_is_hole(&after->pose)) {
        *pose = vw_pose_between(&before->pose, &after->pose, (time - before->time) / gap);
        return true;
    }
    const vw_timed_pose *nearest = time - before->time < after->time - time ? before : after;
    if (!(fabs(nearest->time - time) <= VW_SAME_TIME) || vw_is_hole(&nearest->pose))
        return false;
    *pose = nearest->pose;
    return true;
}
