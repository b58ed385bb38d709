/* Tells which cells of a text table are values, which are labels, and which are neither. */
#include "io/series_text.h"

#include "core/portable.h"
#include "core/series.h"
#include "io/series_labels.h"
#include "io/sheet.h"

#include <stdlib.h>

enum {
    NO_LABELS = -1,
    LAST_CELL = -2,      /* of each row, wherever that ends */
    MAX_CELLS = 1 << 30, /* counting those that short rows lack, since columns are searched whole */
};

#define TIME_NAMES "time|t|timestamp|date|datetime|step|sample|frame"

typedef struct reader {
    vw_sheet sheet;
    vw_label_column asked;
    int columns;   /* of the widest row */
    bool *skipped; /* [columns]: an index, names or notes */
    vw_series_set *set;
    bool labels_settled;
} reader;

/* Damage must not turn a column of values into labels or notes. So only the first column may have
 * numbers among its words, and then whole ones. */
static bool holds_words(const vw_sheet *sheet, int column)
{
    int64_t words = 0;
    for (int64_t row = 0; row < sheet->row_count; row++) {
        const vw_field cell = vw_sheet_cell(sheet, row, column);
        const double value = vw_field_value(cell);
        if (isfinite(value) && (column > 0 || value != floor(value)))
            return false;
        words += vw_field_kind_of(cell) == VW_FIELD_WORD;
    }
    return (column == 0 && words > 1) || 2 * words >= sheet->row_count;
}

/* Without a name, a first column must count many rows, since a few labels may count too. */
static bool is_index(const vw_sheet *sheet, int column)
{
    return vw_sheet_names_index(sheet, column) ||
           (column == 0 && sheet->width > 1 && sheet->row_count > VW_FEW_SERIES &&
            vw_sheet_counts_rows(sheet, 0));
}

static bool is_ragged_and_ends_in_words(const vw_sheet *sheet)
{
    bool ragged = false;
    for (int64_t row = 0; row < sheet->row_count; row++) {
        const vw_row *cells = &sheet->rows[row].cells;
        if (vw_field_kind_of(cells->fields[cells->count - 1]) != VW_FIELD_WORD)
            return false;
        ragged |= cells->count != sheet->width;
    }
    return ragged;
}

/* Whether two of the cells are the same. Frees them. */
static vw_status find_repeat(vw_field *cells, int64_t count, bool *repeats)
{
    *repeats = false;
    if (!cells)
        return VW_OUT_OF_MEMORY();
    qsort(cells, (size_t)count, sizeof *cells, vw_field_compare);
    for (int64_t i = 1; i < count; i++)
        *repeats |= cells[i].length > 0 && vw_field_compare(&cells[i - 1], &cells[i]) == 0;
    free(cells);
    return VW_OK;
}

static vw_status column_repeats(const vw_sheet *sheet, int column, bool *repeats)
{
    vw_field *cells = calloc((size_t)sheet->row_count, sizeof *cells);
    for (int64_t row = 0; cells && row < sheet->row_count; row++)
        cells[row] = vw_sheet_cell(sheet, row, column);
    return find_repeat(cells, sheet->row_count, repeats);
}

static vw_status row_repeats(const vw_row *row, bool *repeats)
{
    vw_field *cells = calloc((size_t)row->count, sizeof *cells);
    for (int column = 0; cells && column < row->count; column++)
        cells[column] = row->fields[column];
    return find_repeat(cells, row->count, repeats);
}

static void skip_column(reader *self, int column, const char *as)
{
    self->skipped[column] = true;
    vw_log(VW_LOG_NOTICE, "%s: leaving out column %d, %s", self->sheet.path, column + 1, as);
}

static vw_status label_series(reader *self, int64_t row, vw_field cell)
{
    if (cell.length == 0) {
        vw_set_error("a label is missing");
        return vw_sheet_blame(&self->sheet, row, VW_ERROR_FORMAT);
    }
    return vw_label_by_cell(self->set, self->set->count - 1, cell);
}

/* The column of words that most suits labels: the first that repeats itself, or in a small file
 * just the first. */
static vw_status find_word_labels(const vw_sheet *sheet, int columns, int *found)
{
    *found = NO_LABELS;
    for (int column = 0; column < columns; column++) {
        if (!holds_words(sheet, column) || vw_field_is(vw_row_field(&sheet->heading, column),
                                                       "id|note|notes|comment|comments|date"))
            continue;
        bool repeats;
        VW_TRY(column_repeats(sheet, column, &repeats));
        if (repeats || (*found == NO_LABELS && sheet->row_count <= VW_FEW_SERIES))
            *found = column;
        if (repeats)
            return VW_OK;
    }
    return VW_OK;
}

static vw_status find_label_column(reader *self, int *column)
{
    const vw_sheet *sheet = &self->sheet;
    if (self->asked == VW_LABELS_FIRST || self->asked == VW_LABELS_LAST) {
        *column = self->asked == VW_LABELS_LAST ? LAST_CELL : vw_sheet_names_index(sheet, 0);
        return VW_OK;
    }
    *column = vw_row_find(&sheet->heading, VW_LABEL_NAMES);
    if (*column == NO_LABELS && self->asked == VW_LABELS_AUTO && is_ragged_and_ends_in_words(sheet))
        *column = LAST_CELL;
    if (*column == NO_LABELS)
        VW_TRY(find_word_labels(sheet, self->columns, column));
    if (*column == NO_LABELS)
        return VW_OK;

    self->labels_settled = true;
    const bool is_blank =
        *column >= 0 && vw_sheet_count_kind(sheet, *column, VW_FIELD_MISSING) == sheet->row_count;
    if (self->asked == VW_LABELS_NONE || is_blank) {
        if (*column < self->columns)
            skip_column(self, *column, "of labels");
        *column = NO_LABELS;
    } else if (*column == LAST_CELL) {
        vw_log(VW_LOG_NOTICE, "%s: the last field of each row is taken as its label", sheet->path);
    } else {
        vw_log(VW_LOG_NOTICE, "%s: column %d is taken as the labels", sheet->path, *column + 1);
    }
    return VW_OK;
}

static vw_status read_row(reader *self, int64_t row, int label_column)
{
    vw_sheet *sheet = &self->sheet;
    const int count = sheet->rows[row].cells.count;
    if (label_column == LAST_CELL)
        label_column = count - 1;
    int length = 0;
    for (int column = 0; column < count; column++)
        length += column != label_column && !self->skipped[column];

    double *values;
    VW_TRY(vw_series_append(self->set, length, NULL, &values));
    for (int column = 0; column < count; column++)
        if (column != label_column && !self->skipped[column])
            VW_TRY(vw_sheet_number(sheet, row, column, values++));
    if (label_column == NO_LABELS)
        return VW_OK;
    return label_series(self, row, vw_sheet_cell(sheet, row, label_column));
}

static vw_status read_rows(reader *self)
{
    const vw_sheet *sheet = &self->sheet;
    int label_column;
    VW_TRY(find_label_column(self, &label_column));
    for (int column = 0; column < self->columns; column++) {
        if (column == label_column || self->skipped[column] ||
            (label_column == LAST_CELL && column == self->columns - 1))
            continue;
        if (is_index(sheet, column))
            skip_column(self, column, "an index");
        else if ((label_column != LAST_CELL || column == 0) && holds_words(sheet, column))
            skip_column(self, column, "of words");
    }
    for (int64_t row = 0; row < sheet->row_count; row++)
        VW_TRY(read_row(self, row, label_column));
    return VW_OK;
}

/* A heading of words holds the labels if that was asked for, or if it repeats itself. */
static vw_status heading_has_labels(reader *self, bool *has_labels)
{
    const vw_row *heading = &self->sheet.heading;
    *has_labels = self->asked == VW_LABELS_FIRST || self->asked == VW_LABELS_AUTO;
    if (vw_row_count_kind(heading, VW_FIELD_WORD) <= vw_row_count_kind(heading, VW_FIELD_NUMBER))
        *has_labels = false;
    if (*has_labels && self->asked == VW_LABELS_AUTO) {
        VW_TRY(row_repeats(heading, has_labels));
        if (*has_labels)
            vw_log(VW_LOG_NOTICE, "%s: the heading is taken as the labels", self->sheet.path);
    }
    return VW_OK;
}

static vw_status read_columns(reader *self)
{
    vw_sheet *sheet = &self->sheet;
    bool labelled;
    VW_TRY(heading_has_labels(self, &labelled));
    self->labels_settled = labelled || self->asked == VW_LABELS_NONE;
    for (int column = 0; column < self->columns; column++) {
        if (is_index(sheet, column) ||
            vw_field_is(vw_row_field(&sheet->heading, column), TIME_NAMES)) {
            skip_column(self, column, "of times; the values are taken as evenly spaced");
            continue;
        }
        if (vw_sheet_count_kind(sheet, column, VW_FIELD_NUMBER) == 0) {
            skip_column(self, column, "which has no numbers");
            continue;
        }
        int64_t length = sheet->row_count;
        while (vw_sheet_cell(sheet, length - 1, column).length == 0)
            length--;
        double *values;
        VW_TRY(vw_series_append(self->set, length, NULL, &values));
        for (int64_t row = 0; row < length; row++)
            VW_TRY(vw_sheet_number(sheet, row, column, &values[row]));
        if (labelled)
            VW_TRY(label_series(self, 0, vw_row_field(&sheet->heading, column)));
    }
    return VW_OK;
}

static vw_status read_sheet(reader *self, const char *path, bool in_columns)
{
    vw_sheet *sheet = &self->sheet;
    VW_TRY(vw_sheet_read(path, VW_ANY_SEPARATOR, sheet));
    VW_TRY(vw_sheet_take_heading(sheet, VW_LABEL_NAMES));
    for (int64_t row = 0; row < sheet->row_count; row++)
        self->columns = max_int(self->columns, sheet->rows[row].cells.count);
    if (self->columns == 0)
        return VW_OK;
    if (sheet->row_count * self->columns > MAX_CELLS)
        return VW_FAIL(VW_ERROR_FORMAT,
                       "%s has %lld rows of up to %d fields; the limit is %d cells", path,
                       (long long)sheet->row_count, self->columns, MAX_CELLS);
    self->skipped = calloc((size_t)self->columns, sizeof *self->skipped);
    if (!self->skipped)
        return VW_OUT_OF_MEMORY();

    const bool starts_with_time = vw_field_is(vw_row_field(&sheet->heading, 0), TIME_NAMES) &&
                                  sheet->row_count > self->columns &&
                                  vw_row_find(&sheet->heading, VW_LABEL_NAMES) < 0;
    if (!in_columns && starts_with_time)
        vw_log(VW_LOG_WARNING,
               "%s: each row is taken as a series, though the heading suggests "
               "that each column is one",
               path);
    if (!in_columns && self->columns == 1) {
        vw_log(VW_LOG_NOTICE, "%s has one column, which is taken as one series", path);
        in_columns = true;
    }
    VW_TRY(in_columns ? read_columns(self) : read_rows(self));
    return vw_sheet_check_commas(sheet);
}

vw_status vw_series_read_text(const char *path, const vw_series_options *options,
                              vw_series_set *set, bool *labels_settled)
{
    reader self = {
        .asked = options->label_column,
        .set = set,
        .labels_settled = options->label_column != VW_LABELS_AUTO,
    };
    const vw_status status = read_sheet(&self, path, options->in_columns);
    *labels_settled = self.labels_settled;
    free(self.skipped);
    vw_sheet_release(&self.sheet);
    return status;
}
