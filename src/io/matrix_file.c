#include "io/matrix_file.h"

#include "core/number.h"
#include "core/tensor.h"
#include "io/npy.h"
#include "io/trajectory.h"

#include <voxweld/io.h>

#include <stdlib.h>
#include <string.h>

static const char TOO_MANY[] = "there are more numbers than one matrix holds";

vw_status vw_numbers_append(vw_numbers *numbers, vw_table *table, int first)
{
    for (int column = first; column < table->row.count; column++) {
        if (numbers->count == VW_MAX_MATRIX_NUMBERS)
            return VW_FAIL(VW_ERROR_FORMAT, "%s", TOO_MANY);
        VW_TRY(vw_table_number(table, column, &numbers->at[numbers->count++]));
    }
    return VW_OK;
}

static vw_status read_row(vw_table *table, void *numbers)
{
    return vw_numbers_append(numbers, table, 0);
}

vw_status vw_numbers_parse(const char *path, const char *text, vw_numbers *numbers)
{
    numbers->count = 0;
    return vw_table_parse(path, text, read_row, numbers);
}

vw_status vw_numbers_read(const char *path, vw_numbers *numbers)
{
    numbers->count = 0;
    if (!vw_is_npy(path))
        return vw_table_read(path, read_row, numbers);
    vw_tensor array;
    VW_TRY(vw_npy_read_doubles(path, &array));
    const bool fits = vw_tensor_elements(&array) <= VW_MAX_MATRIX_NUMBERS;
    numbers->count = fits ? (int)vw_tensor_elements(&array) : 0;
    memcpy(numbers->at, array.data, numbers->count * sizeof *numbers->at);
    free(array.data);
    return fits ? VW_OK : VW_FAIL(VW_ERROR_FORMAT, "%s: %s", path, TOO_MANY);
}

vw_status vw_pose_from_numbers(const vw_numbers *numbers, vw_pose *pose)
{
    const int count = numbers->count;
    if (count != 7 && count != 12 && count != 16)
        return VW_FAIL(VW_ERROR_FORMAT,
                       "it holds %d numbers; a pose is a 4x4 matrix, or `tx ty tz qx qy qz qw`",
                       count);
    bool is_blank = count > 7;
    for (int i = 0; i < count; i++)
        is_blank = is_blank && numbers->at[i] == 0;
    if (is_blank || !vw_all_finite(numbers->at, count)) {
        *pose = VW_HOLE;
        return VW_OK;
    }
    if (count == 7)
        return vw_pose_from_tum(numbers->at, pose);
    /* A transposed matrix would pass for another pose, with no translation. */
    const double *last = &numbers->at[12];
    if (count == 16 && fabs(last[0]) + fabs(last[1]) + fabs(last[2]) + fabs(last[3] - 1) > 1e-3)
        return VW_FAIL(VW_ERROR_FORMAT, "the matrix's last row is not 0 0 0 1; is it transposed?");
    return vw_pose_from_matrix(numbers->at, pose);
}

vw_status vw_pose_read_or_hole(const char *path, vw_pose *pose)
{
    vw_numbers numbers;
    VW_TRY(vw_numbers_read(path, &numbers));
    if (vw_pose_from_numbers(&numbers, pose) != VW_OK)
        return VW_FAIL(VW_ERROR_FORMAT, "%s: %s", path, vw_last_error());
    return VW_OK;
}

vw_status vw_pose_read(const char *path, vw_pose *pose)
{
    VW_REQUIRE(path);
    VW_REQUIRE(pose);
    vw_pose read;
    VW_TRY(vw_pose_read_or_hole(path, &read));
    if (vw_is_hole(&read))
        return VW_FAIL(VW_ERROR_FORMAT, "%s: the pose is all zeros, or not finite", path);
    *pose = read;
    return VW_OK;
}
