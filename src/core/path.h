/* File names. */
#ifndef VW_CORE_PATH_H
#define VW_CORE_PATH_H

#include "core/status.h"

#include <limits.h>
#include <string.h>

#define VW_DIGITS "0123456789"

typedef struct vw_path {
    char text[PATH_MAX];
} vw_path;

/* `name` inside `folder`, or `name` alone if it is absolute. Fails if that is too long. */
vw_status vw_path_join(const char *folder, const char *name, vw_path *path);

bool vw_path_exists(const char *path);

/* Whether `folder` has an entry `name`. `path` becomes its path, or else empty. */
bool vw_path_find(const char *folder, const char *name, vw_path *path);

/* `below`, which may be empty, inside the folder that an environment variable names. False if that
 * is unset or empty. */
bool vw_path_in_variable(const char *variable, const char *below, vw_path *path);

/* `name` in the folder of the running program. False if that is unknown. */
bool vw_path_beside_program(const char *name, vw_path *path);

/* The folder that holds `path`: "." if it has no slash. */
vw_status vw_path_folder(const char *path, vw_path *folder);

/* A copy for the caller to free. */
vw_status vw_path_copy(const char *path, char **copy);

/* As strcmp(), but digits count as numbers: 2 comes before 10, and before 010. */
int vw_name_compare(const char *a, const char *b);

/* The part after the last slash. */
static inline const char *vw_path_name(const char *path)
{
    const char *slash = strrchr(path, '/');
    return slash ? slash + 1 : path;
}

/* Whether the first `length` bytes of `name` end in `suffix`, in either case. */
bool vw_name_ends_in(const char *name, size_t length, const char *suffix);

static inline bool vw_path_ends_in(const char *path, const char *suffix)
{
    return vw_name_ends_in(path, strlen(path), suffix);
}

/* Fails with "cannot <verb> <path>: " and the meaning of an errno. */
static inline vw_status vw_file_error(const char *verb, const char *path, int error_number)
{
    return VW_FAIL(VW_ERROR_FILE, "cannot %s %s: %s", verb, path, strerror(error_number));
}

#endif
