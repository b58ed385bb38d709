/* The files beside a recording's frames: its calibration and its trajectory. Where they compete,
 * the earlier pattern wins. */
#include "io/calibration_file.h"
#include "io/layout.h"

static const char TRAJECTORIES[] =
    "groundtruth.txt|*.gt.freiburg|trajectory.log|traj.txt|poses.txt|pose.txt|trajectory.txt|"
    "odometry.log|*groundtruth*|*ground_truth*|gt.txt|*traj*|*poses*|*pose*|*odometry*|*kitti*|"
    "cam2world.*|c2w.*";
static const char INTRINSICS[] = "*intrinsic*depth*|*depth*intrinsic*|*intrinsic*_d.*|k_depth.*|"
                                 "camera-intrinsics.txt|intrinsics.*|*intrinsic*|"
                                 "cam_params.json|cam_k.*|k.*";
static const char COLOR_INTRINSICS[] = "*intrinsic*colo*r*|*colo*r*intrinsic*|*intrinsic*rgb*|*rgb*"
                                       "intrinsic*|*intrinsic*_c.*|k_colo*r.*|k_rgb.*|"
                                       "colo*r_camera_info.*|rgb_camera_info.*";

/* Names that a calibration may have, and other files too. */
static const char PERHAPS_INTRINSICS[] =
    "*calib*|*camera*|cam.*|cam_*|info.txt|_info.txt|transforms.json|config.json|meta*|*.ini";

#define STRAYS                                                                                     \
    "*.png|*.jp*g|*.p[gpf]m|*.ply|*.obj|*.py|*.sh|*.m|*.md|*.pdf|*.zip|*.npz|*.mat|*.pkl|*.xml|"   \
    "*.bag|*.mp4|*.bin|*.xls*|*.doc*|*.bak|*.old|*.orig|*extrinsic*"
#define NOT_TRAJECTORIES STRAYS "|*.json|*.y*ml|*[0-9].pose.*"
#define NOT_INTRINSICS STRAYS "|*.log|*pose*|*traj*|*color*|*colour*|*rgb[._-]*|*_c.*"

/* Sets `*found` unless it is set already. */
static vw_status find_file(const vw_folder *folder, const char *patterns, const char *unless,
                           vw_path *found)
{
    const char *name = found->text[0] ? NULL : vw_folder_find(folder, patterns, unless);
    return name ? vw_folder_path(folder, name, found) : VW_OK;
}

/* Likewise, for the first that proves to be a calibration. */
static vw_status try_other_names(const vw_folder *folder, vw_path *found)
{
    const int most_tried = 8;
    int attempts = 0;
    for (size_t i = 0; i < folder->count && !found->text[0] && attempts < most_tried; i++) {
        const char *name = folder->names[i];
        if (!vw_name_matches(name, PERHAPS_INTRINSICS) || vw_name_matches(name, NOT_INTRINSICS))
            continue;
        vw_path path;
        vw_calibration_file file;
        attempts++;
        VW_TRY(vw_folder_path(folder, name, &path));
        if (vw_calibration_file_read(path.text, &file) == VW_OK)
            *found = path;
        else
            vw_log(vw_name_matches(name, "*calib*|*camera*") ? VW_LOG_WARNING : VW_LOG_DEBUG,
                   "no intrinsics are taken from %s", vw_last_error());
    }
    return VW_OK;
}

static vw_status find_files_in(const vw_folder *folder, vw_recording *recording)
{
    VW_TRY(find_file(folder, INTRINSICS, NOT_INTRINSICS, &recording->intrinsics_file));
    VW_TRY(try_other_names(folder, &recording->intrinsics_file));
    VW_TRY(find_file(folder, COLOR_INTRINSICS, STRAYS, &recording->color_intrinsics_file));
    if (recording->poses.count)
        return VW_OK;
    /* Beside a report, trajectory.txt is our own estimate. */
    const char *unless = vw_folder_has(folder, "report.json") ? NOT_TRAJECTORIES "|trajectory.txt"
                                                              : NOT_TRAJECTORIES;
    return find_file(folder, TRAJECTORIES, unless, &recording->trajectory_file);
}

static vw_status find_files_below(const vw_folder *folder, const char *folders,
                                  vw_recording *recording)
{
    vw_path path = {0};
    VW_TRY(find_file(folder, folders, "", &path));
    vw_folder inner = {0};
    vw_status status = path.text[0] ? vw_folder_read(path.text, &inner) : VW_OK;
    if (status == VW_OK)
        status = find_files_in(&inner, recording);
    vw_folder_release(&inner);
    return status;
}

vw_status vw_find_side_files(const vw_places *places, vw_recording *recording)
{
    for (int i = 0; i < places->count; i++) {
        const vw_folder *folder = &places->folders[i];
        VW_TRY(find_files_in(folder, recording));
        VW_TRY(find_files_below(folder, "intrinsic/|intrinsics/|calib*/", recording));
        VW_TRY(find_files_below(folder, "scene/", recording)); /* of Open3D's reconstruction */
    }
    return VW_OK;
}
