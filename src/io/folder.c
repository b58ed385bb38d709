#include "io/folder.h"

#include "core/array.h"

#include <dirent.h>
#include <errno.h>
#include <fnmatch.h>
#include <stdio.h>
#include <sys/stat.h>

/* A name, a slash and the terminator. */
typedef struct name_text {
    char text[NAME_MAX + 2];
} name_text;

/* Without the locale, in some of which I is not the capital of i. */
static name_text lower_case(const char *name)
{
    name_text lower = {0};
    for (size_t i = 0; name[i] && i + 1 < sizeof lower.text; i++)
        lower.text[i] = (char)(name[i] >= 'A' && name[i] <= 'Z' ? name[i] - 'A' + 'a' : name[i]);
    return lower;
}

/* Takes the first pattern off a list. */
static name_text pop_pattern(const char **patterns)
{
    name_text pattern;
    const int length = (int)strcspn(*patterns, "|");
    snprintf(pattern.text, sizeof pattern.text, "%.*s", length, *patterns);
    *patterns += length + ((*patterns)[length] == '|');
    return pattern;
}

bool vw_name_matches(const char *name, const char *patterns)
{
    const name_text lower = lower_case(name);
    while (*patterns)
        if (fnmatch(pop_pattern(&patterns).text, lower.text, FNM_PATHNAME) == 0)
            return true;
    return false;
}

static bool is_folder(DIR *entries, const struct dirent *entry)
{
    struct stat about;
    if (entry->d_type != DT_LNK && entry->d_type != DT_UNKNOWN)
        return entry->d_type == DT_DIR;
    return fstatat(dirfd(entries), entry->d_name, &about, 0) == 0 && S_ISDIR(about.st_mode);
}

static vw_status add_entry(DIR *entries, const struct dirent *entry, vw_folder *folder)
{
    if (vw_name_matches(entry->d_name, ".*|__macosx|@eadir|thumbs.db|desktop.ini|*~|~$*|*.tmp"))
        return VW_OK;
    char **names = vw_array_grow((void *)folder->names, folder->count, sizeof *names);
    if (!names)
        return VW_OUT_OF_MEMORY();
    folder->names = names;
    name_text name;
    snprintf(name.text, sizeof name.text, "%s%s", entry->d_name,
             is_folder(entries, entry) ? "/" : "");
    VW_TRY(vw_path_copy(name.text, &names[folder->count]));
    folder->count++;
    return VW_OK;
}

static int compare_names(const void *left, const void *right)
{
    return vw_name_compare(*(char *const *)left, *(char *const *)right);
}

vw_status vw_folder_read(const char *path, vw_folder *folder)
{
    VW_TRY(vw_path_copy(path, &folder->path));
    DIR *entries = opendir(path);
    if (!entries)
        return vw_file_error("list", path, errno);
    vw_status status = VW_OK;
    for (const struct dirent *entry; status == VW_OK && (entry = readdir(entries));)
        status = add_entry(entries, entry, folder);
    closedir(entries);
    if (folder->count > 1)
        qsort((void *)folder->names, folder->count, sizeof *folder->names, compare_names);
    return status;
}

void vw_folder_release(vw_folder *folder)
{
    for (size_t i = 0; i < folder->count; i++)
        free(folder->names[i]);
    free((void *)folder->names);
    free(folder->path);
    *folder = (vw_folder){0};
}

static const char *find_other(const vw_folder *folder, const char *patterns, const char *unless,
                              const char *taken)
{
    for (size_t i = 0; i < folder->count; i++) {
        const char *name = folder->names[i];
        if (name != taken && !vw_name_matches(name, unless) && vw_name_matches(name, patterns))
            return name;
    }
    return NULL;
}

bool vw_folder_has(const vw_folder *folder, const char *patterns)
{
    return find_other(folder, patterns, "", NULL) != NULL;
}

const char *vw_folder_find(const vw_folder *folder, const char *patterns, const char *unless)
{
    if (!find_other(folder, patterns, unless, NULL))
        return NULL;
    const char *found = NULL;
    for (const char *left = patterns; !found;)
        found = find_other(folder, pop_pattern(&left).text, unless, NULL);
    const char *rival = find_other(folder, patterns, unless, found);
    if (rival)
        vw_log(VW_LOG_NOTICE, "in %s, taking %s before %s", folder->path, found, rival);
    return found;
}

vw_status vw_folder_path(const vw_folder *folder, const char *name, vw_path *path)
{
    VW_TRY(vw_path_join(folder->path, name, path));
    if (vw_path_ends_in(path->text, "/"))
        path->text[strlen(path->text) - 1] = '\0';
    return VW_OK;
}
