/* Files of named numbers: JSON, and text with `name = numbers`, as flat YAML and INI files have. */
#ifndef VW_IO_SETTINGS_FILE_H
#define VW_IO_SETTINGS_FILE_H

#include "io/matrix_file.h"

/* Nested names are joined by dots. Nested lists are flattened. */
typedef vw_status vw_setting_fn(void *user, const char *name, const vw_numbers *numbers);

/* Words that the files of one purpose have. */
typedef struct vw_settings_terms {
    const char *landmarks; /* a heading that has one of these, "fx|f_x", names the row below it */
    const char *owners;    /* a title that matches one of these patterns heads a section */
} vw_settings_terms;

/* Calls `take` for each name with numbers that fit, in the text of `path`. If
 * a call fails, its message gains the file. */
vw_status vw_settings_scan(const char *path, const char *text, const vw_settings_terms *terms,
                           vw_setting_fn *take, void *user);

#endif
