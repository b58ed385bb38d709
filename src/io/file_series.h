/* Finding a series of files, such as 1.png, 2.png, ..., among a folder's names. */
#ifndef VW_IO_FILE_SERIES_H
#define VW_IO_FILE_SERIES_H

#include "io/file_list.h"

/* Patterns are as for vw_name_matches(). The last three may be null. */
typedef struct vw_file_query {
    const char *stems, *endings; /* a name must match both */
    const char *unless;
    const char *other;                 /* a file of a series that is not wanted */
    bool (*accepts)(const char *path); /* judges a series by its first file */
} vw_file_query;

/* Fills an empty list with the longest series of names that differ only in their numbers. Each file
 * gets its time from its name, or else from its place in the natural order. */
vw_status vw_find_file_series(const vw_folder *folder, const vw_file_query *query,
                              vw_file_list *list);

#endif
