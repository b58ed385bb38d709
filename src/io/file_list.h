/* Files that each belong to a moment: a recording's depth images, colour images or poses. */
#ifndef VW_IO_FILE_LIST_H
#define VW_IO_FILE_LIST_H

#include "io/folder.h"

typedef struct vw_listed_file {
    double time;
    char *path;
} vw_listed_file;

/* Starts as all zeros, and owns the paths. */
typedef struct vw_file_list {
    size_t count;
    vw_listed_file *files;
    enum {
        VW_TIMES_ARE_PLACES, /* in the list, for want of anything better */
        VW_TIMES_ARE_NUMBERS,
        VW_TIMES_ARE_SECONDS,
    } times;
} vw_file_list;

void vw_file_list_release(vw_file_list *list);

vw_status vw_file_list_add(vw_file_list *list, double time, const char *folder, const char *name);

/* Orders the files by time, and equal times by name. */
void vw_file_list_sort(vw_file_list *list);

/* Rearranges a list that is not empty so that each of its files goes with the same one of `frames`.
 * Paths are null where none does. `what` names one of its files, for the log. */
vw_status vw_file_list_align(vw_file_list *list, const vw_file_list *frames, const char *what);

/* Null beyond the end. */
static inline const char *vw_listed_path(const vw_file_list *list, size_t index)
{
    return index < list->count ? list->files[index].path : NULL;
}

/* Whether it is the seconds of one from 2001 to 2096. */
static inline bool vw_is_unix_time(double time)
{
    return time >= 1e9 && time < 4e9;
}

/* Unix times in milliseconds, microseconds and nanoseconds become seconds. */
double vw_as_seconds(double time);

#endif
