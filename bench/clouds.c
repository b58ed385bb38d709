#include "clouds.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static void skip_any_header(FILE *file)
{
    char line[256];
    if (!fgets(line, sizeof line, file) || strcmp(line, "ply\n") != 0) {
        rewind(file);
        return;
    }
    while (fgets(line, sizeof line, file) && strcmp(line, "end_header\n") != 0)
        ;
}

float *read_cloud(const char *path, int columns, int64_t *count)
{
    FILE *file = fopen(path, "rb");
    if (!file)
        return NULL;
    skip_any_header(file);
    const long start = ftell(file);
    fseek(file, 0, SEEK_END);
    const size_t point_bytes = columns * sizeof(float);
    const size_t points = (size_t)(ftell(file) - start) / point_bytes;
    fseek(file, start, SEEK_SET);
    float *values = points ? malloc(points * point_bytes) : NULL;
    *count = values ? (int64_t)fread(values, point_bytes, points, file) : 0;
    fclose(file);
    for (int64_t i = 0; i < *count; i++)
        memmove(values + 3 * i, values + columns * i, 3 * sizeof *values);
    return values;
}
