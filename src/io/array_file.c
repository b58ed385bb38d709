/* Arrays from NPY, and from the bare numbers of LiDAR data sets. */
#include "core/elements.h"
#include "core/path.h"
#include "io/npy.h"

#include <voxweld/io.h>

#include <math.h>
#include <stdlib.h>

enum {
    KITTI_COLUMNS = 4,    /* x, y, z and reflectance */
    NUSCENES_COLUMNS = 5, /* and then the laser's number */
    MAX_LASERS = 256,
};

/* A size that suits one layout often suits the other too. */
static bool is_nuscenes(const float *values, int64_t count)
{
    bool has_lasers = false;
    for (int64_t i = NUSCENES_COLUMNS - 1; i < count; i += NUSCENES_COLUMNS) {
        if (!(values[i] >= 0 && values[i] < MAX_LASERS) || values[i] != floorf(values[i]))
            return false;
        has_lasers |= values[i] > 0;
    }
    return count % NUSCENES_COLUMNS == 0 && (has_lasers || count % KITTI_COLUMNS != 0);
}

static vw_status read_words(vw_input *input, vw_dtype dtype, vw_tensor *array)
{
    const int64_t count = (int64_t)(input->most_left / 4);
    if (input->most_left % 4 != 0)
        return VW_FAIL(VW_ERROR_FORMAT, "it has %llu bytes, which are not rows of 32-bit numbers",
                       (unsigned long long)input->most_left);
    return vw_input_array(input, (vw_stored_type){dtype, .swapped = VW_HOST_IS_BIG_ENDIAN}, 1,
                          &count, array);
}

static vw_status read_sweep(vw_input *input, int columns, vw_tensor *array)
{
    VW_TRY(read_words(input, VW_FLOAT32, array));
    const int64_t count = array->shape[0];
    if (columns == 0)
        columns = is_nuscenes(array->data, count) ? NUSCENES_COLUMNS : KITTI_COLUMNS;
    if (count % columns != 0)
        return VW_FAIL(VW_ERROR_FORMAT,
                       "its %lld numbers are not rows of %d; it is cut short, or has other columns",
                       (long long)count, columns);
    *array = vw_tensor_packed(VW_HOST, array->data, VW_FLOAT32, 2,
                              (int64_t[]){count / columns, columns});
    return VW_OK;
}

/* The upper half of each word is the instance. */
static vw_status read_classes(vw_input *input, vw_tensor *array)
{
    VW_TRY(read_words(input, VW_UINT32, array));
    for (int64_t i = 0; i < array->shape[0]; i++)
        ((uint32_t *)array->data)[i] &= UINT16_MAX;
    return VW_OK;
}

static vw_status read_array(const char *path, int columns, vw_tensor *array)
{
    const bool is_sweep = vw_path_ends_in(path, ".bin");
    if (vw_is_npy(path) || (!is_sweep && !vw_path_ends_in(path, ".label")))
        return vw_npy_read(path, array);
    vw_input input;
    VW_TRY(vw_input_open(path, &input));
    return vw_input_close(&input, is_sweep ? read_sweep(&input, columns, array)
                                           : read_classes(&input, array));
}

vw_status vw_array_read(const char *path, int columns, vw_tensor **array)
{
    VW_REQUIRE(array);
    *array = NULL;
    VW_REQUIRE(path);
    if (columns < 0)
        return VW_FAIL(VW_ERROR_ARGUMENT, "columns is %d; it must be zero or more", columns);
    vw_tensor *made = calloc(1, sizeof *made);
    if (!made)
        return VW_OUT_OF_MEMORY();
    const vw_status status = read_array(path, columns, made);
    if (status != VW_OK)
        vw_array_destroy(&made);
    *array = made;
    return status;
}

void vw_array_destroy(vw_tensor **array)
{
    if (!array || !*array)
        return;
    free((*array)->data);
    free(*array);
    *array = NULL;
}
