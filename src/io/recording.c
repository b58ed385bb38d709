#include "io/recording.h"

#include "io/file_series.h"
#include "io/layout.h"
#include "io/matrix_file.h"

#include <errno.h>
#include <sys/stat.h>

static const char DEPTH_FOLDERS[] = "depth/|depths/|depth_images/|depth_maps/|depth_raw/|*depth*/";
static const char PICTURES_OF_DEPTH[] = "depth_colo*/|*colo*r*ed*/|*colo*r*map*/|*vis*/|*preview*/";

enum {
    MAX_DESCENT = VW_MAX_PLACES - 2 /* leaves room for the folder that was given, and its parent */
};

static vw_status search(const char *path, int levels_left, vw_places *places, vw_file_list *depths);

static void release_places(vw_places *places)
{
    while (places->count > 0)
        vw_folder_release(&places->folders[--places->count]);
}

/* NOLINTBEGIN(misc-no-recursion): MAX_DESCENT bounds it */
static vw_status search_inside(const vw_folder *folder, const char *name, int levels_left,
                               vw_places *places, vw_file_list *depths)
{
    vw_path path;
    VW_TRY(vw_folder_path(folder, name, &path));
    return search(path.text, levels_left - 1, places, depths);
}

/* A data set's folder may hold one sequence, or several. */
static vw_status search_all_inside(const vw_folder *folder, int levels_left, vw_places *places,
                                   vw_file_list *depths)
{
    const char *found = NULL;
    for (size_t i = 0; i < folder->count; i++) {
        const char *name = folder->names[i];
        if (!vw_name_matches(name, "*/") || vw_name_matches(name, "*label*/|*instance*/|*mask*/"))
            continue;
        vw_places other = {0};
        vw_file_list other_depths = {0};
        const vw_status status = search_inside(folder, name, levels_left, found ? &other : places,
                                               found ? &other_depths : depths);
        const bool is_another = other.count > 0;
        release_places(&other);
        vw_file_list_release(&other_depths);
        if (status != VW_ERROR_FILE) /* one that cannot be listed is no recording */
            VW_TRY(status);
        if (is_another)
            return VW_FAIL(VW_ERROR_FORMAT,
                           "%s holds several recordings, such as %s and %s; give one of them",
                           folder->path, found, name);
        found = found || places->count == 0 ? found : name;
    }
    return VW_OK;
}

static vw_status search_folder(const vw_folder *folder, int levels_left, vw_places *places,
                               vw_file_list *depths, bool *is_place)
{
    *is_place = vw_folder_has(folder, VW_TUM_LISTS);
    if (*is_place)
        return VW_OK;
    const char *name =
        levels_left > 0 ? vw_folder_find(folder, DEPTH_FOLDERS, PICTURES_OF_DEPTH) : NULL;
    if (name)
        VW_TRY(search_inside(folder, name, 1, places, depths));
    if (places->count == 0)
        VW_TRY(vw_list_depth_images(folder, depths));
    name = levels_left > 0 && depths->count == 0 ? vw_folder_find(folder, "results/", "") : NULL;
    if (name && places->count == 0)
        VW_TRY(search_inside(folder, name, 1, places, depths));
    if (depths->count == 0 && places->count == 0 && levels_left > 0)
        VW_TRY(search_all_inside(folder, levels_left, places, depths));
    *is_place = places->count > 0 || depths->count > 0;
    return VW_OK;
}

/* If there is a recording in `path`, adds the folders from its frames up to that one to `places`.
 * `depths` stays empty if it has lists. */
static vw_status search(const char *path, int levels_left, vw_places *places, vw_file_list *depths)
{
    vw_folder folder = {0};
    bool is_place = false;
    vw_status status = vw_folder_read(path, &folder);
    if (status == VW_OK)
        status = search_folder(&folder, levels_left, places, depths, &is_place);
    if (is_place)
        places->folders[places->count++] = folder;
    else
        vw_folder_release(&folder);
    return status;
}
/* NOLINTEND(misc-no-recursion) */

/* Two data sets keep one calibration above all their sequences. */
static void find_shared_intrinsics(const char *folder, vw_recording *recording)
{
    const char *name = strcmp(recording->layout, "7-Scenes") == 0  ? "../camera-intrinsics.txt"
                       : strcmp(recording->layout, "Replica") == 0 ? "../cam_params.json"
                                                                   : NULL;
    if (name && !recording->intrinsics_file.text[0])
        vw_path_find(folder, name, &recording->intrinsics_file);
}

/* Whoever gives the folder of depth images means the recording around it. */
static vw_status add_parent(const char *path, vw_places *places)
{
    const char *name = vw_path_name(path);
    const bool has_only_images = !vw_folder_has(&places->folders[0], "*.txt|*.json|*/");
    if (places->count > 1 || !(vw_name_matches(name, "depth|depths|results") ||
                               (has_only_images && vw_name_matches(name, "depth*|*_depth"))))
        return VW_OK;
    vw_path parent;
    VW_TRY(vw_path_folder(path, &parent));
    return vw_folder_read(parent.text, &places->folders[places->count++]);
}

/* What the lists leave out is looked for by name. */
static vw_status list_tum(const vw_places *places, bool color, vw_recording *recording)
{
    VW_TRY(vw_list_tum(&places->folders[0], color, recording));
    if (color && recording->colors.count == 0)
        VW_TRY(vw_list_color_images(places, recording));
    VW_TRY(vw_find_side_files(places, recording));
    return recording->trajectory_file.text[0] ? VW_OK : vw_list_pose_files(places, recording);
}

static vw_status list(const char *path, bool color, vw_places *places, vw_recording *recording)
{
    VW_TRY(search(path, MAX_DESCENT, places, &recording->depths));
    if (places->count == 0)
        return VW_FAIL(VW_ERROR_FORMAT,
                       "%s is not a recording: it has no depth.txt (TUM), and no depth images "
                       "(16-bit PNG or PGM, NPY or PFM) in it or in a folder inside it",
                       path);
    if (recording->depths.count == 0)
        return list_tum(places, color, recording);
    VW_TRY(add_parent(path, places));
    if (color)
        VW_TRY(vw_list_color_images(places, recording));
    VW_TRY(vw_list_pose_files(places, recording));
    VW_TRY(vw_find_side_files(places, recording));
    vw_name_layout(recording);
    find_shared_intrinsics(places->folders[places->count - 1].path, recording);
    return VW_OK;
}

static vw_status is_folder(const char *path, bool *is)
{
    struct stat about;
    if (stat(path, &about) != 0)
        return vw_file_error("open", path, errno);
    *is = S_ISDIR(about.st_mode);
    return VW_OK;
}

vw_status vw_recording_list(const char *folder, bool color, vw_recording *recording)
{
    bool is;
    VW_TRY(is_folder(folder, &is));
    if (!is)
        return VW_FAIL(VW_ERROR_FILE, "%s is a file; give the folder that holds the recording",
                       folder);
    /* The folder's own name counts, so it must end the path. */
    vw_path path;
    VW_TRY(vw_path_join("", folder, &path));
    for (size_t end = strlen(path.text); end > 1 && path.text[end - 1] == '/'; end--)
        path.text[end - 1] = '\0';
    if (vw_name_matches(vw_path_name(path.text), ".|..") && !realpath(folder, path.text))
        return vw_file_error("open", folder, errno);
    vw_places places = {0};
    const vw_status status = list(path.text, color, &places, recording);
    release_places(&places);
    return status;
}

void vw_recording_release(vw_recording *recording)
{
    vw_file_list_release(&recording->depths);
    vw_file_list_release(&recording->colors);
    vw_file_list_release(&recording->poses);
}

vw_status vw_recording_align_poses(vw_recording *recording)
{
    vw_file_list *poses = &recording->poses;
    vw_pose pose;
    if (poses->count == 0)
        return VW_OK;
    if (poses->count > 1 || vw_pose_read_or_hole(poses->files[0].path, &pose) == VW_OK)
        return vw_file_list_align(poses, &recording->depths, "pose file");
    VW_TRY(vw_path_join("", poses->files[0].path, &recording->trajectory_file));
    vw_file_list_release(poses);
    return VW_OK;
}

vw_status vw_recording_take_poses(vw_recording *recording, const char *path)
{
    bool is;
    VW_TRY(is_folder(path, &is));
    vw_file_list_release(&recording->poses);
    VW_TRY(vw_path_join("", is ? "" : path, &recording->trajectory_file));
    if (!is)
        return VW_OK;
    vw_folder folder = {0};
    vw_status status = vw_folder_read(path, &folder);
    if (status == VW_OK)
        status = vw_find_file_series(&folder, &(vw_file_query){"*", .endings = VW_POSE_ENDINGS},
                                     &recording->poses);
    vw_folder_release(&folder);
    VW_TRY(status);
    if (recording->poses.count == 0)
        return VW_FAIL(VW_ERROR_FORMAT, "%s holds no files of poses: .txt, .csv or .npy", path);
    return vw_recording_align_poses(recording);
}
