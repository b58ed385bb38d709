/* File names, and what they tell. */
#ifndef VW_CLI_FILES_H
#define VW_CLI_FILES_H

#include <voxweld/raster.h>

#include <limits.h>

typedef struct cli_path {
    char text[PATH_MAX + 64]; /* so that the library, and not truncation, meets one too long */
} cli_path;

/* folder/name followed by `suffix`. */
cli_path cli_path_in(const char *folder, const char *name, const char *suffix);

/* Makes the folder of a file that is to be written, and checks that it can be. Takes null. Prints
 * any error. */
bool cli_prepare_file(const char *path);

bool cli_is_folder(const char *path);

bool cli_exists(const char *path);

/* By name, or because both exist and are one. Takes null. */
bool cli_is_same_file(const char *a, const char *b);

/* In either case. */
bool cli_has_suffix(const char *path, const char *suffix);

/* That of a lossless format for a raster which came from `source`, and of the same one if it is. */
const char *cli_raster_suffix(const char *source, const vw_raster *raster);

const char *cli_points_suffix(const char *source);

#endif
