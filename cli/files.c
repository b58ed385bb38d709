#include "files.h"

#include <stdio.h>
#include <string.h>
#include <strings.h>

cli_path cli_path_in(const char *folder, const char *name, const char *suffix)
{
    cli_path path;
    snprintf(path.text, sizeof path.text, "%s/%s%s", folder, name, suffix);
    return path;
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
