/* Lists of points as NPY, and as plain text. points_text.c reads text and writes it back. */
#include "core/elements.h"
#include "core/number.h"
#include "core/output_file.h"
#include "core/path.h"
#include "core/points.h"
#include "io/npy.h"
#include "io/points_text.h"

#include <math.h>
#include <stdlib.h>

static vw_status read_npy(const char *path, int dimension, vw_points *points)
{
    vw_tensor array;
    VW_TRY(vw_npy_read_doubles(path, &array));
    points->coordinates = array.data;
    const int64_t values = vw_tensor_elements(&array);
    const bool is_one_point = array.rank == 1 && values == dimension;
    const int64_t columns = array.rank == 2 || is_one_point ? array.shape[array.rank - 1] : 1;
    if (array.rank > 2)
        return VW_FAIL(VW_ERROR_FORMAT,
                       "%s is %s, which is several lists of points; save each as [count, "
                       "dimension] in a file of its own",
                       path, vw_shape_of(&array).text);
    if (dimension ? columns != dimension : columns > VW_MAX_POINT_DIMENSION)
        return VW_FAIL(VW_ERROR_FORMAT, "%s is %s, and points must be [count, %s%d]", path,
                       vw_shape_of(&array).text, dimension ? "" : "1 to ",
                       dimension ? dimension : VW_MAX_POINT_DIMENSION);
    points->dimension = (int)columns;
    points->count = values / columns;
    for (int64_t i = 0; i < values; i++)
        if (isinf(points->coordinates[i]))
            return VW_FAIL(VW_ERROR_FORMAT, "%s: point %lld is infinite", path,
                           (long long)(i / columns) + 1);
    return VW_OK;
}

/* Makes all of a point NaN if part of it is. */
static void mark_missing(const char *path, const vw_points *points)
{
    long long missing = 0;
    for (int64_t i = 0; i < points->count; i++) {
        double *point = &points->coordinates[i * points->dimension];
        if (vw_all_finite(point, points->dimension))
            continue;
        missing++;
        for (int axis = 0; axis < points->dimension; axis++)
            point[axis] = NAN;
    }
    if (missing)
        vw_log(VW_LOG_NOTICE, "%s: %lld of %lld rows give no point", path, missing,
               (long long)points->count);
}

vw_status vw_points_read(const char *path, int dimension, vw_points **points)
{
    VW_REQUIRE(points);
    *points = NULL;
    VW_REQUIRE(path);
    if (dimension < 0 || dimension > VW_MAX_POINT_DIMENSION)
        return VW_FAIL(VW_ERROR_ARGUMENT, "points have 1 to %d coordinates, not %d",
                       VW_MAX_POINT_DIMENSION, dimension);
    vw_points *read = calloc(1, sizeof *read);
    if (!read)
        return VW_OUT_OF_MEMORY();
    const vw_status status = vw_is_npy(path) ? read_npy(path, dimension, read)
                                             : vw_points_read_text(path, dimension, read);
    if (status != VW_OK) {
        vw_points_destroy(&read);
        return status;
    }
    mark_missing(path, read);
    *points = read;
    return VW_OK;
}

static void print_csv(vw_output *output, const vw_points *points)
{
    for (int64_t i = 0; i < points->count * points->dimension; i++)
        vw_output_print(output, "%s%c",
                        vw_real_as_text(points->coordinates[i], VW_POINT_DIGITS).text,
                        (i + 1) % points->dimension ? ',' : '\n');
}

vw_status vw_points_write(const char *path, const vw_points *points)
{
    VW_REQUIRE(path);
    VW_TRY(vw_points_check(points, "the points"));
    if (vw_path_ends_in(path, ".npy")) {
        const int64_t shape[] = {points->count, points->dimension};
        const vw_tensor array =
            vw_tensor_packed(VW_HOST, points->coordinates, VW_FLOAT64, 2, shape);
        return vw_npy_write(path, &array);
    }
    if (points->source)
        return vw_points_write_back(path, points);
    vw_output *output;
    VW_TRY(vw_output_open(path, &output));
    print_csv(output, points);
    return vw_output_commit(&output);
}

void vw_points_destroy(vw_points **points)
{
    if (!points || !*points)
        return;
    vw_points_source_free((struct vw_points_source *)(*points)->source);
    free((*points)->coordinates);
    free(*points);
    *points = NULL;
}
