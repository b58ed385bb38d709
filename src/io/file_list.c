#include "io/file_list.h"

#include "core/array.h"
#include "core/hash.h"
#include "io/field.h"
#include "io/trajectory.h"

double vw_as_seconds(double time)
{
    static const double UNITS[] = {1e3, 1e6, 1e9};
    for (size_t i = 0; i < sizeof UNITS / sizeof *UNITS; i++)
        if (vw_is_unix_time(time / UNITS[i]))
            return time / UNITS[i];
    return time;
}

void vw_file_list_release(vw_file_list *list)
{
    for (size_t i = 0; i < list->count; i++)
        free(list->files[i].path);
    free(list->files);
    *list = (vw_file_list){0};
}

vw_status vw_file_list_add(vw_file_list *list, double time, const char *folder, const char *name)
{
    vw_path path;
    VW_TRY(vw_path_join(folder, name, &path));
    vw_listed_file *files = vw_array_grow(list->files, list->count, sizeof *files);
    if (!files)
        return VW_OUT_OF_MEMORY();
    list->files = files;
    files[list->count].time = time;
    VW_TRY(vw_path_copy(path.text, &files[list->count].path));
    list->count++;
    return VW_OK;
}

static int compare_files(const void *left, const void *right)
{
    const vw_listed_file *a = left;
    const vw_listed_file *b = right;
    if (a->time != b->time)
        return a->time < b->time ? -1 : 1;
    return vw_name_compare(a->path, b->path);
}

void vw_file_list_sort(vw_file_list *list)
{
    if (list->count > 1)
        qsort(list->files, list->count, sizeof *list->files, compare_files);
}

/* In a sorted list; null if none is close enough. */
static const vw_listed_file *find_nearest(const vw_file_list *list, double time)
{
    const vw_listed_file *first = list->files;
    for (size_t count = list->count; count > 1;) {
        const size_t half = count / 2;
        const bool later = first[half].time - time < time - first[half - 1].time;
        first += later ? half : 0;
        count = later ? count - half : half;
    }
    return fabs(first->time - time) <= VW_SAME_TIME ? first : NULL;
}

/* The numbers in a file's name, or if it has none its stem, as one that a double holds exactly. */
static double key_of(const char *path)
{
    const int mantissa_bits = 52;
    const char *name = vw_path_name(path);
    const char *ending = strrchr(name, '.');
    const char *end = ending ? ending : name + strlen(name);
    uint64_t hash = VW_HASH_START;
    for (const char *at = name; (at += strcspn(at, VW_DIGITS)) < end;) {
        at += strspn(at, "0");
        const size_t length = strspn(at, VW_DIGITS);
        hash = vw_hash_number(vw_hash(hash, at, length), (int64_t)length);
        at += length;
    }
    hash = hash == VW_HASH_START ? vw_hash(hash, name, (size_t)(end - name)) : hash;
    return (double)(hash & (((uint64_t)1 << mantissa_bits) - 1));
}

typedef enum pairing {
    BY_TIME,
    BY_NAME,
} pairing;

/* The list is sorted by what it is paired by. */
static const vw_listed_file *find_partner(const vw_file_list *list, const vw_listed_file *frame,
                                          pairing rule)
{
    return find_nearest(list, rule == BY_NAME ? key_of(frame->path) : frame->time);
}

static size_t count_partners(const vw_file_list *list, const vw_file_list *frames, pairing rule)
{
    size_t found = 0;
    for (size_t i = 0; i < frames->count; i++)
        found += find_partner(list, &frames->files[i], rule) != NULL;
    return found;
}

/* Whether they are as many, and each is the same time later than its frame. */
static bool is_shifted(const vw_file_list *list, const vw_file_list *frames, double shift)
{
    bool is = list->count == frames->count;
    for (size_t i = 0; i < list->count && is; i++)
        is = list->files[i].time - frames->files[i].time == shift;
    return is;
}

static vw_status rearrange(vw_file_list *list, const vw_file_list *frames, pairing rule)
{
    vw_file_list aligned = {.files = calloc(frames->count + 1, sizeof *aligned.files)};
    vw_status status = aligned.files ? VW_OK : VW_OUT_OF_MEMORY();
    for (; status == VW_OK && aligned.count < frames->count; aligned.count++) {
        const vw_listed_file *partner = find_partner(list, &frames->files[aligned.count], rule);
        if (partner)
            status = vw_path_copy(partner->path, &aligned.files[aligned.count].path);
    }
    vw_file_list_release(list);
    *list = aligned;
    return status;
}

/* Gives the files their keys as times, if that pairs any; `partners` becomes how many. */
static vw_status try_names(vw_file_list *list, const vw_file_list *frames, size_t *partners)
{
    vw_file_list keyed = {list->count, .files = calloc(list->count, sizeof *keyed.files)};
    if (!keyed.files)
        return VW_OUT_OF_MEMORY();
    for (size_t i = 0; i < list->count; i++)
        keyed.files[i] = (vw_listed_file){key_of(list->files[i].path), list->files[i].path};
    vw_file_list_sort(&keyed);
    *partners = count_partners(&keyed, frames, BY_NAME);
    if (*partners > 0)
        memcpy(list->files, keyed.files, list->count * sizeof *list->files);
    free(keyed.files);
    return VW_OK;
}

vw_status vw_file_list_align(vw_file_list *list, const vw_file_list *frames, const char *what)
{
    const pairing rule =
        list->times == frames->times && list->times != VW_TIMES_ARE_PLACES ? BY_TIME : BY_NAME;
    if (rule == BY_TIME && is_shifted(list, frames, 0))
        return VW_OK;
    vw_file_list_sort(list);
    size_t partners = 0;
    if (rule == BY_TIME)
        partners = count_partners(list, frames, rule);
    else
        VW_TRY(try_names(list, frames, &partners));

    const bool counts_from_elsewhere =
        rule == BY_TIME && list->times == VW_TIMES_ARE_NUMBERS &&
        is_shifted(list, frames, list->files[0].time - frames->files[0].time);
    if (list->count == frames->count && (partners == 0 || counts_from_elsewhere)) {
        vw_log(VW_LOG_NOTICE,
               "the numbers differ, so the depth frames take a %s each in order, from %s", what,
               list->files[0].path);
        return VW_OK;
    }
    if (partners < frames->count)
        vw_log(partners ? VW_LOG_NOTICE : VW_LOG_WARNING,
               "%zu of the %zu depth frames have no %s %s, among %s and its like",
               frames->count - partners, frames->count, what,
               rule == BY_TIME && list->times == VW_TIMES_ARE_SECONDS ? "within 0.02 s"
                                                                      : "of their number",
               list->files[0].path);
    return rearrange(list, frames, rule);
}
