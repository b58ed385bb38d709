#include "io/file_series.h"

#include "core/hash.h"
#include "io/field.h"

#include <math.h>

enum {
    NANOSECOND_DIGITS = 9,
    MOST_TRIED = 4, /* series in one folder */
    NO_NUMBER = 0,  /* the shape of all names without one */
};

/* A number with any decimals, as it lies in a name. */
typedef struct number_text {
    size_t whole, decimals; /* digits */
    size_t length;
} number_text;

static number_text number_at(const char *text)
{
    const size_t whole = strspn(text, VW_DIGITS);
    const size_t decimals = whole && text[whole] == '.' ? strspn(text + whole + 1, VW_DIGITS) : 0;
    return (number_text){whole, decimals, whole + (decimals ? 1 + decimals : 0)};
}

static size_t stem_length(const char *name)
{
    const char *ending = strrchr(name, '.');
    return ending ? (size_t)(ending - name) : strlen(name);
}

/* A hash of the stem without its numbers. */
static uint64_t shape_of(const char *name)
{
    const char *end = name + stem_length(name);
    if (name + strcspn(name, VW_DIGITS) >= end)
        return NO_NUMBER;
    uint64_t hash = VW_HASH_START;
    while (name < end) {
        const size_t number = number_at(name).length;
        hash = vw_hash(hash, number ? "0" : name, 1);
        name += number ? number : 1;
    }
    return hash;
}

typedef struct candidate {
    const char *name;
    uint64_t shape;
    size_t place;  /* in the natural order */
    size_t peers;  /* of that shape, itself included */
    size_t length; /* of the first of those names */
} candidate;

static int compare_shapes(const void *left, const void *right)
{
    const candidate *a = left;
    const candidate *b = right;
    if (a->shape != b->shape)
        return a->shape < b->shape ? -1 : 1;
    return (a->place > b->place) - (a->place < b->place);
}

/* Numbered series come first, and the longest of those; of equals, that with the plainest names. */
static int compare_ranks(const void *left, const void *right)
{
    const candidate *a = left;
    const candidate *b = right;
    if ((a->shape == NO_NUMBER) != (b->shape == NO_NUMBER))
        return a->shape == NO_NUMBER ? 1 : -1;
    if (a->peers != b->peers)
        return a->peers > b->peers ? -1 : 1;
    return a->length != b->length ? (a->length > b->length) - (a->length < b->length)
                                  : compare_shapes(a, b);
}

static void rank(candidate *all, size_t count)
{
    qsort(all, count, sizeof *all, compare_shapes);
    size_t longest = 0;
    for (size_t first = 0, end = 0; first < count; first = end) {
        while (end < count && all[end].shape == all[first].shape)
            end++;
        for (size_t i = first; i < end; i++) {
            all[i].peers = end - first;
            all[i].length = strlen(all[first].name);
        }
        longest = end - first > longest ? end - first : longest;
    }
    /* Names such as hashes have no shape in common, and are one series all the same. */
    for (size_t i = 0; i < count && 4 * longest < count; i++)
        all[i] = (candidate){all[i].name, NO_NUMBER, all[i].place, count, 0};
    qsort(all, count, sizeof *all, compare_ranks);
}

/* Where the number starts in which the names first differ; for one name, its first number. */
static size_t find_number(const vw_file_list *list)
{
    const char *first = vw_path_name(list->files[0].path);
    size_t shared = list->count > 1 ? strlen(first) : strcspn(first, VW_DIGITS);
    for (size_t i = 1; i < list->count; i++) {
        const char *name = vw_path_name(list->files[i].path);
        size_t same = 0;
        while (same < shared && name[same] == first[same])
            same++;
        shared = same;
    }
    size_t start = 0;
    for (size_t step = 1; start < shared; start += step) {
        const size_t number = number_at(first + start).length;
        step = number ? number : 1;
        const bool may_get_decimals = number && first[start + number] == '.';
        if (start + step + (number > 0) + may_get_decimals > shared)
            break;
    }
    return start;
}

static double value_of(const char *text, size_t length)
{
    return vw_field_value((vw_field){.text = text, .length = (int)length});
}

/* Scripts for ROS write "%d.%d" of seconds and nanoseconds, and so lose the leading zeros. */
static bool has_bare_nanoseconds(const vw_file_list *list, size_t start)
{
    size_t full = 0;
    for (size_t i = 0; i < list->count; i++)
        full += number_at(vw_path_name(list->files[i].path) + start).decimals == NANOSECOND_DIGITS;
    const bool has = 2 * full > list->count && full < list->count;
    if (has)
        vw_log(VW_LOG_NOTICE, "taking the decimals of %s and its like as a count of nanoseconds",
               list->files[0].path);
    return has;
}

/* Returns false unless each name has a number of its own. */
static bool read_times(vw_file_list *list)
{
    const size_t start = find_number(list);
    const bool counts_nanoseconds = has_bare_nanoseconds(list, start);
    list->times = VW_TIMES_ARE_NUMBERS;
    for (vw_listed_file *file = list->files; file < list->files + list->count; file++) {
        const char *text = vw_path_name(file->path) + start;
        const number_text number = number_at(text);
        file->time =
            vw_as_seconds(value_of(text, counts_nanoseconds ? number.whole : number.length));
        if (counts_nanoseconds && number.decimals)
            file->time += 1e-9 * value_of(text + number.whole + 1, number.decimals);
        if (!isfinite(file->time))
            return false;
        if (number.decimals || vw_is_unix_time(file->time))
            list->times = VW_TIMES_ARE_SECONDS;
    }
    vw_file_list_sort(list);
    for (size_t i = 1; i < list->count; i++)
        if (list->files[i].time == list->files[i - 1].time)
            return false;
    return true;
}

static void count_by_name(vw_file_list *list)
{
    list->times = VW_TIMES_ARE_PLACES;
    for (size_t i = 0; i < list->count; i++)
        list->files[i].time = 0;
    vw_file_list_sort(list);
    for (size_t i = 0; i < list->count; i++)
        list->files[i].time = (double)i;
}

/* Of names that differ only in their ending, the last stays, so that PNG wins over JPEG. */
static vw_status take_series(const vw_folder *folder, const candidate *series, vw_file_list *list)
{
    for (size_t i = 0; i < series->peers; i++) {
        const char *name = series[i].name;
        const char *next = i + 1 < series->peers ? series[i + 1].name : "";
        if (stem_length(name) != stem_length(next) || strncmp(name, next, stem_length(name)) != 0)
            VW_TRY(vw_file_list_add(list, 0, folder->path, name));
    }
    if (list->count > 0 && !read_times(list))
        count_by_name(list);
    return VW_OK;
}

static vw_status choose_series(const vw_folder *folder, const vw_file_query *query,
                               const candidate *all, size_t count, vw_file_list *list)
{
    const candidate *series = all;
    for (int attempts = 0; series < all + count && attempts < MOST_TRIED;
         attempts++, series += series->peers) {
        vw_path first;
        VW_TRY(vw_folder_path(folder, series->name, &first));
        if (query->accepts && !query->accepts(first.text))
            continue;
        const candidate *rival = series + series->peers;
        if (rival < all + count && (rival->shape != NO_NUMBER || series->peers == 1))
            vw_log(VW_LOG_NOTICE, "in %s, taking the files that are named like %s, and not %s",
                   folder->path, series->name, rival->name);
        return take_series(folder, series, list);
    }
    return VW_OK;
}

static bool is_wanted(const char *name, const vw_file_query *query)
{
    const char *other = query->other ? vw_path_name(query->other) : NULL;
    return vw_name_matches(name, query->endings) && vw_name_matches(name, query->stems) &&
           !(query->unless && vw_name_matches(name, query->unless)) &&
           !(other && shape_of(name) == shape_of(other) &&
             vw_path_ends_in(name, other + stem_length(other)));
}

vw_status vw_find_file_series(const vw_folder *folder, const vw_file_query *query,
                              vw_file_list *list)
{
    candidate *all = calloc(folder->count + 1, sizeof *all);
    if (!all)
        return VW_OUT_OF_MEMORY();
    size_t count = 0;
    for (size_t i = 0; i < folder->count; i++)
        if (is_wanted(folder->names[i], query))
            all[count++] = (candidate){folder->names[i], shape_of(folder->names[i]), .place = i};
    rank(all, count);
    const vw_status status = choose_series(folder, query, all, count, list);
    free(all);
    return status;
}
