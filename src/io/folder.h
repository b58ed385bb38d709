/* The names in a folder, and finding some by pattern. */
#ifndef VW_IO_FOLDER_H
#define VW_IO_FOLDER_H

#include "core/path.h"

#include <stdlib.h>

/* Starts as all zeros. It lacks what is hidden, and what archivers and file managers leave. */
typedef struct vw_folder {
    char *path;
    size_t count;
    char **names; /* in natural order; a folder's ends in a slash */
} vw_folder;

/* Release the folder after a failure too. */
vw_status vw_folder_read(const char *path, vw_folder *folder);
void vw_folder_release(vw_folder *folder);

/* `patterns` is a list of the shell's, in lower case, like "*.log|pose/". Names match in either
 * case, and only a pattern with a slash matches a folder. */
bool vw_name_matches(const char *name, const char *patterns);

bool vw_folder_has(const vw_folder *folder, const char *patterns);

/* The name that matches the earliest pattern and none of `unless`, or null. A rival is noted in the
 * log. */
const char *vw_folder_find(const vw_folder *folder, const char *patterns, const char *unless);

/* The path of one of its names, without a last slash. */
vw_status vw_folder_path(const vw_folder *folder, const char *name, vw_path *path);

#endif
