/* TUM RGB-D: depth.txt and rgb.txt list `timestamp file`, and groundtruth.txt holds a trajectory.
 * Each of the three has its own clock ticks. */
#include "io/recording.h"
#include "io/table.h"
#include "io/trajectory.h"

#include <ctype.h>
#include <stdio.h>
#include <stdlib.h>

static const struct {
    const char *words[2]; /* in the name of a sequence */
    vw_published_camera published;
} SENSORS[] = {
    {{"freiburg1", "fr1"}, {"TUM freiburg1", {640, 480, 517.3, 516.5, 318.6, 255.3}}},
    {{"freiburg2", "fr2"}, {"TUM freiburg2", {640, 480, 520.9, 521.0, 325.1, 249.7}}},
    {{"freiburg3", "fr3"}, {"TUM freiburg3", {640, 480, 535.4, 539.2, 320.1, 247.6}}},
};

static bool has_word(const char *name, const char *word)
{
    for (const char *at = name; (at = strcasestr(at, word)); at++)
        if ((at == name || !isalpha((unsigned char)at[-1])) &&
            !isdigit((unsigned char)at[strlen(word)]))
            return true;
    return false;
}

/* Looks at the last part of `path`, and cuts it off. */
static const vw_published_camera *pop_sensor(char *path)
{
    for (size_t end = strlen(path); end > 0 && path[end - 1] == '/'; end--)
        path[end - 1] = '\0';
    char *slash = strrchr(path, '/');
    char *name = slash ? slash + 1 : path;
    for (size_t i = 0; i < sizeof SENSORS / sizeof *SENSORS; i++)
        if (has_word(name, SENSORS[i].words[0]) || has_word(name, SENSORS[i].words[1]))
            return &SENSORS[i].published;
    *name = '\0';
    return NULL;
}

/* By the folder's name as given, then by its real name, then by its parent's, as in fr1/xyz. */
static const vw_published_camera *find_sensor(const char *folder)
{
    vw_path path;
    snprintf(path.text, sizeof path.text, "%s", folder);
    const vw_published_camera *found = pop_sensor(path.text);
    if (found || !realpath(folder, path.text))
        return found;
    found = pop_sensor(path.text);
    return found ? found : pop_sensor(path.text);
}

/* A name with blanks in it spans several fields, up to the one with an extension. */
static vw_field file_name(const vw_row *row)
{
    const char *start = row->fields[1].text;
    for (int i = 1; i < row->count; i++) {
        const size_t length = (size_t)(row->fields[i].text + row->fields[i].length - start);
        if (vw_name_ends_in(start, length, ".png") || vw_name_ends_in(start, length, ".jpg") ||
            vw_name_ends_in(start, length, ".jpeg"))
            return (vw_field){.text = start, .length = (int)length};
    }
    return row->fields[1];
}

typedef struct list_reader {
    const char *folder;
    vw_recording *images;
} list_reader;

static vw_status read_row(vw_table *table, void *user)
{
    const list_reader *reader = user;
    double time;
    VW_TRY(vw_table_time(table, 0, &time));
    if (table->row.count < 2 || table->row.fields[1].length == 0)
        return VW_FAIL(VW_ERROR_FORMAT, "the file name is missing; a line is `timestamp file`");
    const vw_field field = file_name(&table->row);
    vw_path name;
    snprintf(name.text, sizeof name.text, "%.*s", field.length, field.text);
    for (char *backslash = name.text; (backslash = strchr(backslash, '\\'));)
        *backslash = '/';
    return vw_recording_add(reader->images, time, reader->folder, name.text);
}

/* Lists the images, of either kind, as the depth images of a recording. */
static vw_status read_list(const char *folder, const char *path, vw_recording *images)
{
    return vw_table_read(path, read_row, &(list_reader){folder, images});
}

/* Some recorders write timestamps that mean nothing. A list whose names are in order is right. */
static void settle_order(const char *path, vw_recording *recording)
{
    bool by_time = true;
    bool by_name = true;
    for (size_t i = 1; i < recording->frame_count; i++) {
        const vw_frame_files *frame = &recording->frames[i];
        by_time = by_time && frame[-1].time <= frame->time;
        by_name = by_name && strverscmp(frame[-1].depth, frame->depth) < 0;
    }
    if (by_time)
        return;
    vw_log(VW_LOG_WARNING, "%s: the timestamps are out of order; taking the frames %s", path,
           by_name ? "as listed, which is the order of their names" : "by time");
    if (!by_name)
        vw_recording_sort(recording);
}

/* `images` is sorted, and not empty. */
static const vw_frame_files *nearest_in_time(const vw_recording *images, double time)
{
    const vw_frame_files *first = images->frames;
    for (size_t count = images->frame_count; count > 1;) {
        const size_t half = count / 2;
        const bool later = first[half].time - time < time - first[half - 1].time;
        first += later ? half : 0;
        count = later ? count - half : half;
    }
    return first;
}

static vw_status attach_colors(const char *path, vw_recording *colors, vw_recording *recording)
{
    vw_recording_sort(colors);
    size_t attached = 0;
    for (size_t i = 0; i < recording->frame_count && colors->frame_count > 0; i++) {
        vw_frame_files *frame = &recording->frames[i];
        const vw_frame_files *nearest = nearest_in_time(colors, frame->time);
        if (fabs(nearest->time - frame->time) <= VW_SAME_TIME) {
            VW_TRY(vw_path_copy(nearest->depth, &frame->color));
            attached++;
        }
    }
    if (attached < recording->frame_count)
        vw_log(attached ? VW_LOG_NOTICE : VW_LOG_WARNING,
               "%s has no image within %g s of %zu of the %zu depth frames; they add no colour",
               path, VW_SAME_TIME, recording->frame_count - attached, recording->frame_count);
    return VW_OK;
}

static vw_status list(const char *folder, bool color, vw_recording *recording)
{
    vw_path path;
    if (!vw_path_find(folder, "depth.txt", &path))
        return VW_OK;
    VW_TRY(read_list(folder, path.text, recording));
    if (recording->frame_count == 0)
        return VW_FAIL(VW_ERROR_FORMAT, "%s lists no frames; a line is `timestamp file`",
                       path.text);
    settle_order(path.text, recording);

    recording->depth_scale = 5000;
    recording->published = find_sensor(folder);
    vw_path_find(folder, "camera-intrinsics.txt", &recording->intrinsics_file);
    vw_path_find(folder, "groundtruth.txt", &recording->trajectory_file);
    if (!color || !vw_path_find(folder, "rgb.txt", &path))
        return VW_OK;

    vw_recording colors = {0};
    vw_status status = read_list(folder, path.text, &colors);
    if (status == VW_OK)
        status = attach_colors(path.text, &colors, recording);
    vw_recording_release(&colors);
    return status;
}

const vw_layout vw_layout_tum = {"TUM", "depth.txt", list};
