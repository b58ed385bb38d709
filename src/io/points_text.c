#include "io/points_text.h"

#include "core/number.h"
#include "core/output_file.h"
#include "io/sheet.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

typedef struct vw_points_source {
    vw_sheet sheet;
    int dimension;
    int columns[VW_MAX_POINT_DIMENSION + 1]; /* of each axis; while choosing, an index's too */
} vw_points_source;

/* As in "X (px)" or "x_mm". Returns -1 unless exactly one column is so named. */
static int find_with_unit(const vw_row *heading, char axis)
{
    int found = -1;
    for (int column = 0; column < heading->count; column++) {
        const vw_field name = heading->fields[column];
        const vw_field initial = {.text = name.text, .length = 1};
        if (name.length < 2 || !vw_field_is(initial, (const char[]){axis, '\0'}) ||
            !strchr(" _([", name.text[1]))
            continue;
        if (found >= 0)
            return -1;
        found = column;
    }
    return found;
}

static void choose_by_name(vw_points_source *source)
{
    static const char *const AXES[] = {"x|col|column", "y|row", "z"};
    const vw_row *heading = &source->sheet.heading;
    for (source->dimension = 0; source->dimension < 3; source->dimension++) {
        const char *names = AXES[source->dimension];
        int column = vw_row_find(heading, names);
        if (column < 0)
            column = find_with_unit(heading, names[0]);
        if (column < 0)
            break;
        source->columns[source->dimension] = column;
    }
}

/* Takes every column that has numbers and is not an index. */
static vw_status choose_by_position(vw_points_source *source, int wanted)
{
    const vw_sheet *sheet = &source->sheet;
    int found = 0;
    for (int column = 0; column < sheet->width; column++) {
        if (vw_sheet_names_index(sheet, column) ||
            vw_sheet_count_kind(sheet, column, VW_FIELD_NUMBER) == 0)
            continue;
        if (found <= VW_MAX_POINT_DIMENSION)
            source->columns[found] = column;
        found++;
    }
    if (wanted && found == wanted + 1 && vw_sheet_counts_rows(sheet, source->columns[0])) {
        vw_log(VW_LOG_NOTICE, "%s: column %d counts the rows, and is taken as an index",
               sheet->path, source->columns[0] + 1);
        memmove(source->columns, source->columns + 1, (size_t)--found * sizeof *source->columns);
    }
    source->dimension = found;
    if (wanted ? found != wanted : found < 1 || found > VW_MAX_POINT_DIMENSION)
        return VW_FAIL(VW_ERROR_FORMAT,
                       "%s, line %zu: the rows have %d columns of numbers, and a point has %s%d; a "
                       "heading can name its columns x, y and z",
                       sheet->path, sheet->rows[0].line, found, wanted ? "" : "1 to ",
                       wanted ? wanted : VW_MAX_POINT_DIMENSION);
    return VW_OK;
}

static vw_status choose_columns(vw_points_source *source, int wanted)
{
    const char *path = source->sheet.path;
    choose_by_name(source);
    const int named = source->dimension;
    if (named == 0 || wanted > 3 || (named == 1 && wanted > 1))
        return choose_by_position(source, wanted);
    if (wanted > named)
        return VW_FAIL(VW_ERROR_FORMAT, "%s: its heading names x and y, but the points need z too",
                       path);
    if (wanted && wanted < named) {
        vw_log(VW_LOG_WARNING, "%s: using only the first %d of its %d axes", path, wanted, named);
        source->dimension = wanted;
    }
    return VW_OK;
}

/* A stray number suggests that the row's cells are not in their columns. */
static vw_status check_shape_of_row(const vw_points_source *source, int64_t row)
{
    const vw_sheet *sheet = &source->sheet;
    const vw_row *cells = &sheet->rows[row].cells;
    const int width = sheet->heading.count ? sheet->heading.written : sheet->width;
    for (int column = width; column < cells->count; column++)
        if (vw_field_kind_of(cells->fields[column]) == VW_FIELD_NUMBER)
            return VW_FAIL(VW_ERROR_FORMAT, "it has %d fields, but %s %d", cells->count,
                           sheet->heading.count ? "the heading has" : "other rows have", width);
    int empty_column = -1;
    bool has_number = false;
    for (int axis = 0; axis < source->dimension; axis++) {
        const vw_field cell = vw_row_field(cells, source->columns[axis]);
        has_number |= !isnan(vw_field_value(cell));
        if (cell.length == 0)
            empty_column = source->columns[axis];
    }
    if (has_number && empty_column >= 0)
        return VW_FAIL(VW_ERROR_FORMAT, "field %d is missing", empty_column + 1);
    return VW_OK;
}

static vw_status read_coordinates(vw_points_source *source, double *coordinates)
{
    vw_sheet *sheet = &source->sheet;
    for (int64_t row = 0; row < sheet->row_count; row++) {
        for (int axis = 0; axis < source->dimension; axis++)
            VW_TRY(vw_sheet_number(sheet, row, source->columns[axis], coordinates++));
        if (check_shape_of_row(source, row) != VW_OK)
            return vw_sheet_blame(sheet, row, VW_ERROR_FORMAT);
    }
    return vw_sheet_check_commas(sheet);
}

vw_status vw_points_read_text(const char *path, int dimension, vw_points *points)
{
    vw_points_source *source = calloc(1, sizeof *source);
    if (!source)
        return VW_OUT_OF_MEMORY();
    points->source = source;
    vw_sheet *sheet = &source->sheet;
    VW_TRY(vw_sheet_read(path, VW_ANY_SEPARATOR, sheet));
    VW_TRY(vw_sheet_take_heading(sheet, "x|col|column"));
    if (sheet->row_count == 0)
        return VW_FAIL(VW_ERROR_FORMAT, "%s holds no points: no row has numbers", path);
    VW_TRY(choose_columns(source, dimension));

    points->count = sheet->row_count;
    points->dimension = source->dimension;
    points->coordinates = calloc((size_t)points->count, (size_t)points->dimension * sizeof(double));
    if (!points->coordinates)
        return VW_OUT_OF_MEMORY();
    VW_TRY(read_coordinates(source, points->coordinates));
    if (sheet->first_gap > sheet->rows[0].line)
        vw_log(VW_LOG_WARNING,
               "%s, line %zu: skipping empty rows; write NaN for a point that is missing", path,
               sheet->first_gap);
    sheet->path = NULL; /* which is the caller's */
    return VW_OK;
}

static void print_coordinate(vw_output *output, const vw_sheet *sheet, vw_field cell, double value)
{
    vw_real_text number = vw_real_as_text(value, VW_POINT_DIGITS);
    char *point = strchr(number.text, '.');
    if (point && sheet->decimal_mark)
        *point = sheet->decimal_mark;
    const char *quote = !cell.quote && strchr(number.text, sheet->separator) ? "\"" : "";
    vw_output_print(output, "%s%s%s", quote, number.text, quote);
}

/* Writes the text from `done` through the row's last coordinate, and returns how far it got. */
static const char *print_row(vw_output *output, const vw_points_source *source, int64_t row,
                             const double *point, const char *done)
{
    const vw_row *cells = &source->sheet.rows[row].cells;
    for (int axis = 0; axis < source->dimension; axis++)
        if (isnan(vw_field_value(vw_row_field(cells, source->columns[axis]))))
            return done;
    for (int column = 0; column < cells->count; column++) {
        const vw_field cell = cells->fields[column];
        for (int axis = 0; axis < source->dimension; axis++) {
            if (source->columns[axis] != column || vw_field_value(cell) == point[axis])
                continue;
            vw_output_write(output, done, (size_t)(cell.text - done));
            print_coordinate(output, &source->sheet, cell, point[axis]);
            done = cell.text + cell.length;
        }
    }
    return done;
}

vw_status vw_points_write_back(const char *path, const vw_points *points)
{
    const vw_points_source *source = points->source;
    if (points->count != source->sheet.row_count || points->dimension != source->dimension)
        return VW_FAIL(VW_ERROR_ARGUMENT,
                       "cannot write %s: the points are [%lld, %d], but their source is [%lld, %d]",
                       path, (long long)points->count, points->dimension,
                       (long long)source->sheet.row_count, source->dimension);
    vw_output *output;
    VW_TRY(vw_output_open(path, &output));
    const char *done = source->sheet.text;
    for (int64_t row = 0; row < points->count; row++)
        done = print_row(output, source, row, &points->coordinates[row * points->dimension], done);
    vw_output_write(output, done, strlen(done));
    return vw_output_commit(&output);
}

void vw_points_source_free(vw_points_source *source)
{
    if (source)
        vw_sheet_release(&source->sheet);
    free(source);
}
