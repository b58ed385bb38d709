/* Trajectories in files. Text is told by the length of its first row. */
#include "core/number.h"
#include "core/output_file.h"
#include "core/tensor.h"
#include "io/matrix_file.h"
#include "io/npy.h"
#include "io/trajectory.h"

#include <stdlib.h>
#include <string.h>

enum {
    TUM_COLUMNS = 8,
    MATRIX_SIDE = 4,
    MATRIX = MATRIX_SIDE * MATRIX_SIDE,
    TOP_ROWS = MATRIX - MATRIX_SIDE, /* as KITTI has them */
    LOG_HEADER = 3,                  /* the numbers above each matrix of a .log */
};

static const char *const TUM_NAMES[TUM_COLUMNS] = {
    "timestamp|time|stamp|t", "tx|x|px", "ty|y|py", "tz|z|pz", "qx", "qy", "qz", "qw",
};

typedef struct reader {
    vw_trajectory *trajectory;
    vw_row_fn *read_row; /* null until the first row has been seen */
    int fields;          /* in that row */
    bool has_times;
    int columns[TUM_COLUMNS]; /* where each of TUM_NAMES is */
    vw_numbers matrix;        /* that spans rows, as far as it has come */
    double number;            /* in a .log, that of the matrix's frame */
    bool had_header;          /* of that matrix */
    size_t line;              /* the latest */
} reader;

/* Without times, poses are numbered. */
static vw_status add_pose(const reader *self, double time, const vw_numbers *numbers)
{
    vw_pose pose;
    VW_TRY(vw_pose_from_numbers(numbers, &pose));
    return vw_trajectory_append(self->trajectory,
                                self->has_times ? time : (double)self->trajectory->count, &pose);
}

static vw_status expect_fields(const vw_table *table, int fields, const char *form)
{
    if (table->row.count == fields)
        return VW_OK;
    return VW_FAIL(VW_ERROR_FORMAT, "it has %d fields, not %d; %s", table->row.count, fields, form);
}

static vw_status read_tum_row(vw_table *table, void *user)
{
    const reader *self = user;
    VW_TRY(expect_fields(table, self->fields,
                         "a pose is `timestamp tx ty tz qx qy qz qw`, or a 4x4 or 3x4 matrix"));
    double time = 0;
    vw_numbers numbers = {.count = TUM_COLUMNS - 1};
    if (self->has_times)
        VW_TRY(vw_table_time(table, self->columns[0], &time));
    for (int i = 1; i < TUM_COLUMNS; i++)
        VW_TRY(vw_table_number(table, self->columns[i], &numbers.at[i - 1]));
    return add_pose(self, time, &numbers);
}

static vw_status read_flat_matrix(vw_table *table, void *user)
{
    const reader *self = user;
    VW_TRY(expect_fields(table, self->fields, "the lines before it hold a matrix each"));
    double time = 0;
    vw_numbers numbers = {0};
    if (self->has_times)
        VW_TRY(vw_table_time(table, 0, &time));
    VW_TRY(vw_numbers_append(&numbers, table, self->has_times));
    return add_pose(self, time, &numbers);
}

static vw_status read_matrix_row(vw_table *table, void *user)
{
    reader *self = user;
    if (self->fields != MATRIX_SIDE && !self->had_header) {
        self->had_header = true;
        VW_TRY(expect_fields(table, self->fields, "the frame's numbers stand above each matrix"));
        return vw_table_time(table, 0, &self->number);
    }
    VW_TRY(expect_fields(table, MATRIX_SIDE, "it should be a row of a 4x4 matrix"));
    VW_TRY(vw_numbers_append(&self->matrix, table, 0));
    if (self->matrix.count < MATRIX)
        return VW_OK;
    VW_TRY(add_pose(self, self->number, &self->matrix));
    self->matrix.count = 0;
    self->had_header = false;
    return VW_OK;
}

/* Other tools put qw first, or leave out the time. */
static bool find_named_columns(reader *self, const vw_table *table)
{
    bool named = table->heading.count == table->row.count;
    for (int i = 0; i < TUM_COLUMNS; i++) {
        self->columns[i] = vw_table_column(table, TUM_NAMES[i]);
        named = named && (self->columns[i] >= 0 || i == 0);
    }
    /* The first of eight is the time, whatever it is called. */
    bool first_is_free = table->row.count == TUM_COLUMNS;
    for (int i = 1; i < TUM_COLUMNS; i++)
        first_is_free = first_is_free && self->columns[i] != 0;
    if (first_is_free)
        self->columns[0] = 0;
    return named;
}

/* Under names such as q_w or quat_w, by the order of the quaternion's first and last parts. */
static bool has_w_first(const vw_row *heading)
{
    int x = -1;
    int w = -1;
    for (int i = 0; i < heading->count; i++) {
        const vw_field name = heading->fields[i];
        const vw_field last = {.text = name.text + name.length - 1, .length = 1};
        x = name.length > 0 && vw_field_is(last, "x") && (w < 0 || x < w) ? i : x;
        w = name.length > 1 && w < 0 && vw_field_is(last, "w") && x >= 0 ? i : w;
    }
    return w >= 0 && x > w && x <= w + 2; /* a unit may stand between them */
}

static void set_columns(reader *self, const int columns[TUM_COLUMNS])
{
    self->read_row = read_tum_row;
    self->has_times = true;
    memcpy(self->columns, columns, sizeof self->columns);
}

static void choose_format(reader *self, const vw_table *table)
{
    const int fields = self->fields = table->row.count;
    if (find_named_columns(self, table)) {
        self->read_row = read_tum_row;
        self->has_times = self->columns[0] >= 0;
    } else if (fields >= TUM_COLUMNS && has_w_first(&table->heading)) {
        vw_log(VW_LOG_NOTICE, "%s: by its heading, taking the columns as time x y z qw qx qy qz",
               table->path);
        set_columns(self, (const int[]){0, 1, 2, 3, 5, 6, 7, 4});
    } else if (fields == MATRIX_SIDE || fields == LOG_HEADER || fields == 1) {
        self->read_row = read_matrix_row;
        self->has_times = fields != MATRIX_SIDE;
    } else if (fields == MATRIX || fields == TOP_ROWS || fields == MATRIX + 1 ||
               fields == TOP_ROWS + 1) {
        self->read_row = read_flat_matrix;
        self->has_times = fields % 2;
    } else {
        self->fields = TUM_COLUMNS;
        set_columns(self, (const int[]){0, 1, 2, 3, 4, 5, 6, 7});
    }
}

static vw_status read_row(vw_table *table, void *user)
{
    reader *self = user;
    if (!self->read_row)
        choose_format(self, table);
    self->line = table->line;
    return self->read_row(table, self);
}

/* The numbers in a .log count only if they rise, and skip some frame. */
static void judge_numbers(reader *self)
{
    vw_timed_pose *poses = self->trajectory->poses;
    bool rise = true;
    bool skip = false;
    for (size_t i = 1; i < self->trajectory->count; i++) {
        rise = rise && poses[i].time > poses[i - 1].time;
        skip = skip || poses[i].time > poses[i - 1].time + 1;
    }
    self->has_times = self->has_times && rise && skip;
    for (size_t i = 0; i < self->trajectory->count && !self->has_times; i++)
        poses[i].time = (double)i;
}

static vw_status read_text(const char *path, reader *self)
{
    VW_TRY(vw_table_read(path, read_row, self));
    if (self->matrix.count || self->had_header)
        return VW_FAIL(VW_ERROR_FORMAT, "%s, line %zu: the file ends within a 4x4 matrix", path,
                       self->line);
    if (self->read_row == read_matrix_row)
        judge_numbers(self);
    return VW_OK;
}

static vw_status read_array(const char *path, reader *self)
{
    vw_tensor array;
    VW_TRY(vw_npy_read_doubles(path, &array));
    const int64_t length = array.rank > 1 ? array.strides[0] : 0;
    self->has_times = length == TUM_COLUMNS;
    vw_status status = VW_OK;
    if (length != MATRIX && length != TOP_ROWS && length != TUM_COLUMNS)
        status = VW_FAIL(VW_ERROR_FORMAT, "%s is %s; poses are [N, 4, 4], [N, 3, 4] or [N, 8]",
                         path, vw_shape_of(&array).text);
    for (int64_t i = 0; status == VW_OK && i < array.shape[0]; i++) {
        const double *row = (const double *)array.data + i * length;
        vw_numbers numbers = {.count = (int)length - self->has_times};
        memcpy(numbers.at, row + self->has_times, numbers.count * sizeof *row);
        if (add_pose(self, row[0], &numbers) != VW_OK)
            status = VW_FAIL(VW_ERROR_FORMAT, "%s, pose %lld: %s", path, (long long)i + 1,
                             vw_last_error());
    }
    free(array.data);
    return status;
}

static vw_status count_holes(const char *path, const vw_trajectory *trajectory)
{
    size_t holes = 0;
    for (size_t i = 0; i < trajectory->count; i++)
        holes += vw_is_hole(&trajectory->poses[i].pose);
    if (holes == trajectory->count)
        return VW_FAIL(VW_ERROR_FORMAT, "%s holds no %s", path,
                       holes ? "pose that is finite" : "poses");
    if (holes)
        vw_log(VW_LOG_WARNING, "%s: skipping %zu of %zu poses, which are zeros or not finite", path,
               holes, trajectory->count);
    return VW_OK;
}

vw_status vw_poses_read(const char *path, vw_trajectory **trajectory, bool *has_times)
{
    VW_TRY(vw_trajectory_create(trajectory));
    reader self = {.trajectory = *trajectory};
    vw_status status = vw_is_npy(path) ? read_array(path, &self) : read_text(path, &self);
    if (status == VW_OK)
        status = count_holes(path, *trajectory);
    if (status == VW_OK)
        vw_trajectory_sort(*trajectory);
    else
        vw_trajectory_destroy(trajectory);
    *has_times = self.has_times;
    return status;
}

vw_status vw_trajectory_read(const char *path, vw_trajectory **trajectory)
{
    VW_REQUIRE(trajectory);
    *trajectory = NULL;
    VW_REQUIRE(path);
    bool has_times;
    return vw_poses_read(path, trajectory, &has_times);
}

vw_status vw_trajectory_write(const char *path, const vw_trajectory *trajectory)
{
    VW_REQUIRE(path);
    VW_REQUIRE(trajectory);
    vw_output *output;
    VW_TRY(vw_output_open(path, &output));
    for (size_t i = 0; i < trajectory->count; i++) {
        const vw_timed_pose *entry = &trajectory->poses[i];
        if (vw_is_hole(&entry->pose))
            continue;
        double numbers[7];
        vw_pose_to_tum(&entry->pose, numbers);
        vw_output_print(output, "%.*f", vw_exact_decimals(entry->time, 6), entry->time);
        for (int column = 0; column < 7; column++)
            vw_output_print(output, " %.9f", numbers[column]);
        vw_output_print(output, "\n");
    }
    return vw_output_commit(&output);
}
