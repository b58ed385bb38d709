#include "io/reference.h"

#include "io/matrix_file.h"

/* Half a turn about x. */
static vw_pose flip_axes(vw_pose pose)
{
    for (int row = 0; row < 3; row++) {
        pose.rotation[row][1] *= -1;
        pose.rotation[row][2] *= -1;
    }
    return pose;
}

vw_pose vw_pose_from_convention(vw_pose pose, vw_pose_convention convention)
{
    pose = convention.world_to_camera ? vw_pose_inverse(&pose) : pose;
    return convention.opengl_axes ? flip_axes(pose) : pose;
}

vw_pose vw_pose_to_convention(vw_pose pose, vw_pose_convention convention)
{
    pose = convention.opengl_axes ? flip_axes(pose) : pose;
    return convention.world_to_camera ? vw_pose_inverse(&pose) : pose;
}

static void match_by_time(const vw_trajectory *trajectory, const vw_file_list *frames,
                          double origin, vw_pose *poses)
{
    for (size_t i = 0; i < frames->count; i++)
        if (!vw_trajectory_at(trajectory, frames->files[i].time - origin, &poses[i]))
            poses[i] = VW_HOLE;
}

static void match_in_order(const vw_trajectory *trajectory, const vw_file_list *frames,
                           vw_pose *poses)
{
    for (size_t i = 0; i < frames->count; i++)
        poses[i] = i < trajectory->count ? trajectory->poses[i].pose : VW_HOLE;
}

/* Frames that were picked from a longer recording keep their numbers, and so their lines. */
static void match_lines(const char *path, const vw_trajectory *trajectory,
                        const vw_file_list *frames, vw_pose *poses)
{
    const double first = frames->files[0].time;
    const double last = frames->files[frames->count - 1].time;
    const double origin = last == (double)trajectory->count ? 1 : 0;
    const bool is_whole = last - first + 1 == (double)frames->count && first <= 1;
    const bool were_picked = frames->times == VW_TIMES_ARE_NUMBERS && !is_whole &&
                             frames->count < trajectory->count && first >= origin &&
                             last <= (double)trajectory->count;
    if (were_picked)
        match_by_time(trajectory, frames, origin, poses);
    else
        match_in_order(trajectory, frames, poses);
    if (trajectory->count != frames->count)
        vw_log(VW_LOG_WARNING, "%s has %zu poses for %zu frames; matching them %s", path,
               trajectory->count, frames->count,
               !were_picked ? "in order, from the first"
               : origin > 0 ? "by the frames' numbers, counting poses from one"
                            : "by the frames' numbers, counting poses from zero");
}

static vw_status match_times(const char *path, const vw_trajectory *trajectory,
                             const vw_file_list *frames, vw_pose *poses)
{
    bool are_numbers = true;
    bool are_the_same = trajectory->count == frames->count;
    for (size_t i = 0; i < trajectory->count; i++) {
        const double time = trajectory->poses[i].time;
        are_numbers = are_numbers && time == floor(time);
        are_the_same = are_the_same && time == frames->files[i].time;
    }
    const bool has_clock = frames->times == VW_TIMES_ARE_SECONDS;
    const bool never_meet =
        trajectory->poses[0].time > frames->files[frames->count - 1].time + 1 ||
        trajectory->poses[trajectory->count - 1].time < frames->files[0].time - 1;
    if (trajectory->count == frames->count && !are_the_same &&
        (!has_clock || are_numbers || never_meet)) {
        vw_log(VW_LOG_NOTICE, "the times in %s are not the frames'; matching them in order", path);
        match_in_order(trajectory, frames, poses);
    } else if (has_clock || are_numbers) {
        match_by_time(trajectory, frames, 0, poses);
    } else {
        return VW_FAIL(VW_ERROR_FORMAT,
                       "the %zu poses in %s have times, and the %zu frames only numbers; give a "
                       "pose for each frame, or list the frames' times in depth.txt",
                       trajectory->count, path, frames->count);
    }
    return VW_OK;
}

vw_status vw_reference_load(vw_reference *reference)
{
    const char *path = reference->recording->trajectory_file.text;
    const vw_file_list *frames = &reference->recording->depths;
    if (!path[0])
        return VW_OK;
    vw_trajectory *trajectory;
    bool has_times;
    VW_TRY(vw_poses_read(path, &trajectory, &has_times));
    for (vw_timed_pose *at = trajectory->poses; at < trajectory->poses + trajectory->count; at++)
        *at = (vw_timed_pose){vw_as_seconds(at->time),
                              vw_pose_from_convention(at->pose, reference->convention)};

    vw_pose *poses = calloc(frames->count, sizeof *poses);
    vw_status status = VW_OK;
    if (!poses)
        status = VW_OUT_OF_MEMORY();
    else if (!has_times)
        match_lines(path, trajectory, frames, poses);
    else
        status = match_times(path, trajectory, frames, poses);
    vw_trajectory_destroy(&trajectory);
    if (status == VW_OK)
        reference->poses = poses;
    else
        free(poses);
    return status;
}

bool vw_reference_has(const vw_reference *reference, size_t frame)
{
    return reference->poses ? !vw_is_hole(&reference->poses[frame])
                            : vw_listed_path(&reference->recording->poses, frame) != NULL;
}

vw_status vw_reference_pose(const vw_reference *reference, size_t frame, vw_pose *pose)
{
    const char *path = vw_listed_path(&reference->recording->poses, frame);
    *pose = reference->poses ? reference->poses[frame] : VW_HOLE;
    vw_pose read;
    if (!path)
        return VW_OK;
    VW_TRY(vw_pose_read_or_hole(path, &read));
    *pose = vw_pose_from_convention(read, reference->convention);
    return VW_OK;
}
