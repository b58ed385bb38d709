/* Recordings that are told by the names of their files: 7-Scenes and 3DMatch, Replica, ScanNet,
 * Redwood, and any plain folder. */
#include "io/file_series.h"
#include "io/image.h"
#include "io/layout.h"

#define COLOR_WORDS "*color*|*colour*|*rgb*"
#define COLOR_ENDINGS "*.png|*.jpg|*.jpeg|*.ppm|*.pgm|*.npy"

/* Maps that lie beside depth and colour, and are neither. */
#define OTHER_MAPS                                                                                 \
    "*label*|*mask*|*semantic*|*instance*|*confidence*|*normal*|*pose*|*intrinsic*|"               \
    "*colormap*|*[_-]vis[._-]*|vis[_-]*|*preview*|*thumb*|ir[_-]*|*[_-]ir[._-]*"

static const char COLOR_FOLDERS[] = "color/|colour/|rgb/|colors/|colours/|rgbs/|image/|images/|img/"
                                    "|imgs/|*color*/|*colour*/|*rgb*/|"
                                    "image*/|lowres_wide/|gray/|grey/|frames/";
static const char OTHER_FOLDERS[] = "*depth*/|*label*/|*mask*/|*semantic*/|*instance*/|*normal*/";

/* Anything smaller is a matrix. */
static bool holds_depth(const char *path)
{
    const int64_t least_side = 16;
    vw_image image = {0};
    const bool does = vw_image_read(path, VW_IMAGE_DEPTH, &image) == VW_OK &&
                      image.pixels.shape[0] >= least_side && image.pixels.shape[1] >= least_side;
    vw_image_release(&image);
    return does;
}

static bool holds_picture(const char *path)
{
    return !vw_path_ends_in(path, ".npy") && !holds_depth(path);
}

/* Takes the first kind of file that is there. */
static vw_status find_depths(const vw_folder *folder, vw_file_query query, vw_file_list *depths)
{
    static const char *const ENDINGS[] = {"*.png", "*.pgm", "*.npy", "*.pfm", NULL};
    for (const char *const *ending = ENDINGS; *ending && depths->count == 0; ending++) {
        query.endings = *ending;
        VW_TRY(vw_find_file_series(folder, &query, depths));
        for (const char *const *other = ending + 1; *other && depths->count; other++)
            if (vw_folder_has(folder, *other))
                vw_log(VW_LOG_NOTICE, "in %s, taking %s as depth before %s", folder->path, *ending,
                       *other);
    }
    return VW_OK;
}

/* In the end, files that are called depth are taken even if they cannot be read, so that the user
 * learns why. */
vw_status vw_list_depth_images(const vw_folder *folder, vw_file_list *depths)
{
    static const vw_file_query NAMINGS[] = {
        {.stems = "*[0-9]*depth.???"},
        {.stems = "*[0-9]*depth*|*depth*[0-9]*", .unless = OTHER_MAPS},
        {.stems = "*", .unless = OTHER_MAPS "|" COLOR_WORDS},
    };
    const bool is_for_depth = vw_name_matches(vw_path_name(folder->path), "*depth*");
    for (int must_decode = 1; must_decode >= 0; must_decode--) {
        for (size_t i = 0; i < sizeof NAMINGS / sizeof *NAMINGS; i++) {
            vw_file_query query = NAMINGS[i];
            query.accepts = must_decode ? holds_depth : NULL;
            if (must_decode || is_for_depth || strstr(query.stems, "depth"))
                VW_TRY(find_depths(folder, query, depths));
        }
    }
    return VW_OK;
}

/* In the folder, or else in one of the same name as the depth's inside it: rgb/data, depth/data. */
static vw_status find_in(const vw_path *path, const vw_places *places, const char *endings,
                         vw_file_list *list)
{
    vw_path inner;
    const bool goes_deeper =
        vw_path_find(path->text, vw_path_name(places->folders[0].path), &inner);
    vw_folder folder = {0};
    vw_status status = vw_folder_read(goes_deeper ? inner.text : path->text, &folder);
    if (status == VW_OK)
        status = vw_find_file_series(&folder, &(vw_file_query){"*", .endings = endings}, list);
    if (status == VW_OK && list->count == 0 && folder.count > 0)
        vw_log(VW_LOG_WARNING, "%s is left out: its files, such as %s, are none of %s", folder.path,
               folder.names[0], endings);
    vw_folder_release(&folder);
    return status;
}

/* Lists the first of `folders` that lies in one of the places, and is not that of the depth. */
static vw_status find_beside(const vw_places *places, const char *folders, const char *endings,
                             vw_file_list *list)
{
    for (int i = 0; i < places->count && list->count == 0; i++) {
        const char *name = vw_folder_find(&places->folders[i], folders, OTHER_FOLDERS);
        vw_path path;
        if (!name)
            continue;
        VW_TRY(vw_folder_path(&places->folders[i], name, &path));
        if (i == 0 || strcmp(path.text, places->folders[i - 1].path) != 0)
            VW_TRY(find_in(&path, places, endings, list));
    }
    return VW_OK;
}

vw_status vw_list_color_images(const vw_places *places, vw_recording *recording)
{
    static const vw_file_query NAMINGS[] = {
        {.stems = COLOR_WORDS},
        {.stems = "*[0-9]*.jpg|*[0-9]*.jpeg|*[0-9]*.ppm"},
        {.stems = "*[0-9]*", .accepts = holds_picture},
    };
    const vw_folder *folder = &places->folders[0];
    vw_file_list *colors = &recording->colors;
    VW_TRY(find_beside(places, COLOR_FOLDERS, COLOR_ENDINGS, colors));
    for (size_t i = 0; i < sizeof NAMINGS / sizeof *NAMINGS && colors->count == 0; i++) {
        vw_file_query query = NAMINGS[i];
        query.endings = COLOR_ENDINGS;
        query.unless = OTHER_MAPS "|*depth*";
        query.other = recording->depths.files[0].path;
        /* What else lies in a folder for depth is a picture of it. */
        if (i == 0 || !vw_name_matches(vw_path_name(folder->path), "depth|depths"))
            VW_TRY(vw_find_file_series(folder, &query, colors));
    }
    return colors->count ? vw_file_list_align(colors, &recording->depths, "colour image") : VW_OK;
}

vw_status vw_list_pose_files(const vw_places *places, vw_recording *recording)
{
    const vw_file_query query = {"*[0-9]*pose*|*pose*[0-9].???", VW_POSE_ENDINGS,
                                 .unless = "*poses*"};
    VW_TRY(find_beside(places, "pose/|poses/|*pose*/", VW_POSE_ENDINGS, &recording->poses));
    if (recording->poses.count == 0)
        VW_TRY(vw_find_file_series(&places->folders[0], &query, &recording->poses));
    return vw_recording_align_poses(recording);
}

void vw_name_layout(vw_recording *recording)
{
    static const vw_published_camera SEVEN_SCENES = {"7-Scenes", {640, 480, 585, 585, 320, 240}};
    static const vw_published_camera REPLICA = {"Replica", {1200, 680, 600, 600, 599.5, 339.5}};
    static const vw_published_camera REDWOOD = {"Redwood's PrimeSense",
                                                {640, 480, 525, 525, 319.5, 239.5}};
    const char *depth = recording->depths.files[0].path;
    const char *name = vw_path_name(depth);
    recording->layout = "folder";
    if (vw_name_matches(name, "frame-[0-9]*.depth.*")) {
        recording->layout = "7-Scenes";
        recording->published = &SEVEN_SCENES;
    } else if (vw_name_matches(name, "depth[0-9]*.png") &&
               vw_name_ends_in(depth, (size_t)(name - depth), "results/")) {
        recording->layout = "Replica";
        recording->published = &REPLICA;
        recording->depth_scale = 6553.5;
    } else if (vw_path_ends_in(recording->intrinsics_file.text, "intrinsic_depth.txt")) {
        recording->layout = "ScanNet";
    } else if (vw_path_ends_in(recording->trajectory_file.text, ".log")) {
        recording->layout = "Redwood";
        recording->published = &REDWOOD;
    }
}
