#include "files.h"

#include "console.h"

#include <voxweld/io.h>

#include <libgen.h>
#include <stdio.h>
#include <string.h>
#include <strings.h>
#include <sys/stat.h>

cli_path cli_path_in(const char *folder, const char *name, const char *suffix)
{
    cli_path path;
    snprintf(path.text, sizeof path.text, "%s/%s%s", folder, name, suffix);
    return path;
}

bool cli_is_folder(const char *path)
{
    struct stat about;
    return stat(path, &about) == 0 && S_ISDIR(about.st_mode);
}

bool cli_exists(const char *path)
{
    struct stat about;
    return stat(path, &about) == 0;
}

bool cli_is_same_file(const char *a, const char *b)
{
    struct stat first;
    struct stat second;
    return a && b &&
           (strcmp(a, b) == 0 || (stat(a, &first) == 0 && stat(b, &second) == 0 &&
                                  first.st_dev == second.st_dev && first.st_ino == second.st_ino));
}

bool cli_prepare_file(const char *path)
{
    if (!path)
        return true;
    if (cli_is_folder(path) || cli_has_suffix(path, "/")) {
        cli_error("cannot write %s: it is a folder; name a file", path);
        return false;
    }
    struct stat status;
    if (lstat(path, &status) == 0 && !S_ISREG(status.st_mode))
        return true; /* such as /dev/stdout, which needs no room in its folder */
    cli_path copy;
    snprintf(copy.text, sizeof copy.text, "%s", path);
    return cli_check(vw_folder_prepare(dirname(copy.text)));
}

bool cli_has_suffix(const char *path, const char *suffix)
{
    const size_t length = strlen(path);
    return length >= strlen(suffix) && strcasecmp(path + length - strlen(suffix), suffix) == 0;
}

const char *cli_raster_suffix(const char *source, const vw_raster *raster)
{
    const vw_tensor *samples = &raster->samples;
    if (cli_has_suffix(source, ".nii"))
        return ".nii";
    if (cli_has_suffix(source, ".gz") || raster->placement.space)
        return ".nii.gz";
    const bool is_picture = samples->rank == 3 && samples->shape[0] <= 4 &&
                            (samples->dtype == VW_UINT8 || samples->dtype == VW_UINT16);
    return is_picture && !cli_has_suffix(source, ".npy") ? ".png" : ".npy";
}

const char *cli_points_suffix(const char *source)
{
    return cli_has_suffix(source, ".npy")   ? ".npy"
           : cli_has_suffix(source, ".csv") ? ".csv"
           : cli_has_suffix(source, ".tsv") ? ".tsv"
                                            : ".txt";
}
