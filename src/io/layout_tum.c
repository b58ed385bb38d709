/* TUM RGB-D and ICL-NUIM: depth.txt and rgb.txt list `timestamp file`, each on its own clock ticks.
 * An association file has a pair of those on each line. */
#include "io/image.h"
#include "io/layout.h"
#include "io/table.h"

#include <ctype.h>
#include <stdio.h>

static const char IMAGE_ENDINGS[] = "*.png|*.jpg|*.jpeg|*.pgm|*.ppm|*.pfm|*.npy";

static const struct {
    const char *words[2]; /* in the name of a sequence */
    vw_published_camera published;
} SENSORS[] = {
    {{"freiburg1", "fr1"}, {"TUM freiburg1", {640, 480, 517.3, 516.5, 318.6, 255.3}}},
    {{"freiburg2", "fr2"}, {"TUM freiburg2", {640, 480, 520.9, 521.0, 325.1, 249.7}}},
    {{"freiburg3", "fr3"}, {"TUM freiburg3", {640, 480, 535.4, 539.2, 320.1, 247.6}}},
    {{"nuim", "frei_png"}, {"ICL-NUIM", {640, 480, 481.2, -480, 319.5, 239.5}}},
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

/* A name with blanks in it spans several fields, up to the one with an extension. Moves `column`
 * past it. */
static vw_status read_name(const vw_row *row, int *column, vw_path *name)
{
    const vw_field first = vw_row_field(row, *column);
    if (first.length == 0)
        return VW_FAIL(VW_ERROR_FORMAT, "the file name is missing; a line is `timestamp file`");
    const int most_words = 32;
    int last = *column;
    for (int i = *column; i < row->count && i < *column + most_words; i++) {
        const vw_field word = row->fields[i];
        const int tail = word.length < (int)sizeof ".jpeg" ? word.length : (int)sizeof ".jpeg" - 1;
        snprintf(name->text, sizeof name->text, "%.*s", tail, word.text + word.length - tail);
        if (vw_name_matches(vw_path_name(name->text), IMAGE_ENDINGS)) {
            last = i;
            break;
        }
    }
    const int length = (int)(row->fields[last].text + row->fields[last].length - first.text);
    snprintf(name->text, sizeof name->text, "%.*s", length, first.text);
    for (char *backslash = name->text; (backslash = strchr(backslash, '\\'));)
        *backslash = '/';
    *column = last + 1;
    return VW_OK;
}

typedef struct list_reader {
    const char *folder;
    vw_file_list *lists[2]; /* the second is null unless a line has two images */
} list_reader;

static vw_status read_row(vw_table *table, void *user)
{
    const list_reader *reader = user;
    for (int i = 0, column = 0; i < 2 && reader->lists[i]; i++) {
        double time;
        vw_path name;
        VW_TRY(vw_table_time(table, column++, &time));
        VW_TRY(read_name(&table->row, &column, &name));
        reader->lists[i]->times = VW_TIMES_ARE_SECONDS;
        VW_TRY(vw_file_list_add(reader->lists[i], vw_as_seconds(time), reader->folder, name.text));
    }
    return VW_OK;
}

static vw_status read_list(const vw_folder *folder, const char *name, vw_file_list *first,
                           vw_file_list *second)
{
    vw_path path;
    VW_TRY(vw_folder_path(folder, name, &path));
    return vw_table_read(path.text, read_row, &(list_reader){folder->path, {first, second}});
}

/* Either may come first. The files tell, or if they cannot be read, their names. */
static bool is_depth(const vw_folder *folder, const char *path)
{
    vw_image image = {0};
    const vw_status status = vw_image_read(path, VW_IMAGE_DEPTH, &image);
    vw_image_release(&image);
    const bool is_inside = strncmp(path, folder->path, strlen(folder->path)) == 0;
    return status == VW_OK || strcasestr(path + (is_inside ? strlen(folder->path) : 0), "depth");
}

/* Colour gets its partner's time, so that the two stay together. */
static vw_status read_associations(const vw_folder *folder, const char *name, vw_file_list *depths,
                                   vw_file_list *colors)
{
    VW_TRY(read_list(folder, name, depths, colors));
    if (depths->count > 0 && !is_depth(folder, depths->files[0].path)) {
        const vw_file_list first = *depths;
        *depths = *colors;
        *colors = first;
    }
    for (size_t i = 0; i < depths->count; i++)
        colors->files[i].time = depths->files[i].time;
    return VW_OK;
}

/* Some recorders write timestamps that mean nothing. A list whose names are in order is right. */
static void settle_order(const char *folder, const char *name, vw_file_list *depths)
{
    bool by_time = true;
    bool by_name = true;
    for (const vw_listed_file *file = depths->files + 1; file < depths->files + depths->count;
         file++) {
        by_time = by_time && file[-1].time <= file->time;
        by_name = by_name && vw_name_compare(file[-1].path, file->path) < 0;
    }
    if (by_time)
        return;
    vw_log(VW_LOG_WARNING, "%s/%s: the timestamps are out of order; taking the frames %s", folder,
           name, by_name ? "as listed, which is the order of their names" : "by time");
    if (!by_name)
        vw_file_list_sort(depths);
}

static vw_status read_colors(const vw_folder *folder, vw_file_list *colors)
{
    const char *name = vw_folder_find(folder, "rgb.txt|color.txt|colour.txt|" VW_ASSOCIATIONS, "");
    if (!name || !vw_name_matches(name, "*assoc*"))
        return name ? read_list(folder, name, colors, NULL) : VW_OK;
    vw_file_list depths = {0};
    const vw_status status = read_associations(folder, name, &depths, colors);
    vw_file_list_release(&depths);
    return status;
}

vw_status vw_list_tum(const vw_folder *folder, bool color, vw_recording *recording)
{
    vw_file_list *depths = &recording->depths;
    vw_file_list *colors = &recording->colors;
    const char *name = vw_folder_find(folder, VW_TUM_LISTS, "");
    const bool has_pairs = vw_name_matches(name, "*assoc*");
    VW_TRY(has_pairs ? read_associations(folder, name, depths, colors)
                     : read_list(folder, name, depths, NULL));
    if (depths->count == 0)
        return VW_FAIL(VW_ERROR_FORMAT, "%s/%s lists no frames: no line is `timestamp file`",
                       folder->path, name);
    settle_order(folder->path, name, depths);
    recording->layout = "TUM";
    recording->depth_scale = 5000;
    recording->published = find_sensor(folder->path);

    if (!color)
        vw_file_list_release(colors);
    else if (!has_pairs)
        VW_TRY(read_colors(folder, colors));
    return colors->count ? vw_file_list_align(colors, depths, "colour image") : VW_OK;
}
