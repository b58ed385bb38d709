#include "io/sheet.h"

#include "core/array.h"
#include "core/text_file.h"
#include "io/table.h"

#include <limits.h>
#include <math.h>
#include <string.h>

typedef struct collector {
    vw_sheet *sheet;
    size_t gap; /* the line of a row of separators since the last row that was kept, or zero */
} collector;

static vw_status keep_row(vw_table *table, void *user)
{
    collector *self = user;
    vw_sheet *sheet = self->sheet;
    vw_row cells = table->row;
    if (cells.count == 0) {
        if (cells.written > 1 && sheet->row_count > 0)
            self->gap = table->line;
        return VW_OK;
    }
    if (!sheet->first_gap)
        sheet->first_gap = self->gap;

    vw_sheet_row *grown = vw_array_grow(sheet->rows, (size_t)sheet->row_count, sizeof *grown);
    if (!grown)
        return VW_OUT_OF_MEMORY();
    sheet->rows = grown;
    cells.capacity = cells.count;
    cells.fields = calloc((size_t)cells.count, sizeof *cells.fields);
    if (!cells.fields)
        return VW_OUT_OF_MEMORY();
    memcpy(cells.fields, table->row.fields, (size_t)cells.count * sizeof *cells.fields);
    grown[sheet->row_count++] = (vw_sheet_row){cells, table->line};
    return VW_OK;
}

static int leading_empty_cells(const vw_row *row)
{
    int count = 0;
    while (row->fields[count].length == 0)
        count++;
    return count;
}

static void drop_margin(vw_sheet *sheet)
{
    int margin = INT_MAX;
    for (int64_t i = 0; i < sheet->row_count; i++) {
        const vw_row *row = &sheet->rows[i].cells;
        if (!row->is_comment && leading_empty_cells(row) < margin)
            margin = leading_empty_cells(row);
    }
    for (int64_t i = 0; i < sheet->row_count && margin > 0; i++) {
        vw_row *row = &sheet->rows[i].cells;
        if (row->is_comment)
            continue;
        row->count -= margin;
        row->written -= margin;
        memmove(row->fields, row->fields + margin, (size_t)row->count * sizeof *row->fields);
    }
}

vw_status vw_sheet_read(const char *path, const char *separators, vw_sheet *sheet)
{
    *sheet = (vw_sheet){.path = path};
    VW_TRY(vw_text_read(path, &sheet->text));
    const vw_status status = vw_row_find_separator(sheet->text, separators, &sheet->separator);
    if (status != VW_OK)
        return VW_FAIL(status, "%s, one of the first lines: %s", path, vw_last_error());
    VW_TRY(vw_table_scan(path, sheet->text, sheet->separator, keep_row, &(collector){sheet, 0}));
    drop_margin(sheet);
    return VW_OK;
}

void vw_sheet_release(vw_sheet *sheet)
{
    for (int64_t i = 0; i < sheet->row_count; i++)
        free(sheet->rows[i].cells.fields);
    free(sheet->rows);
    free(sheet->heading.fields);
    free(sheet->text);
    *sheet = (vw_sheet){0};
}

/* Files with decimal commas either drop trailing zeros or give every number a comma, so one whose
 * commas all precede three digits, beside numbers without any, probably groups thousands. */
static void note_spelling(vw_sheet *sheet, vw_field cell, double number, size_t line)
{
    const int group = 3;
    const char *comma = memchr(cell.text, ',', (size_t)cell.length);
    if (!comma)
        sheet->has_long_integer |= fabs(number) >= 10;
    else if (cell.text + cell.length - comma != 1 + group || fabs(number) < 1 ||
             fabs(number) >= 1e3)
        sheet->has_plain_decimal = true;
    else if (!sheet->doubtful_line)
        sheet->doubtful_line = line;
}

vw_status vw_sheet_number(vw_sheet *sheet, int64_t row, int column, double *number)
{
    const vw_field cell = vw_sheet_cell(sheet, row, column);
    if (vw_field_number(cell, column, &sheet->decimal_mark, number) != VW_OK) {
        *number = NAN;
        const bool missing = vw_field_kind_of(cell) == VW_FIELD_MISSING;
        return missing ? VW_OK : vw_sheet_blame(sheet, row, VW_ERROR_FORMAT);
    }
    if (isinf(*number)) {
        vw_set_error("field %d, '%.*s', is infinite", column + 1, vw_field_shown(cell), cell.text);
        return vw_sheet_blame(sheet, row, VW_ERROR_FORMAT);
    }
    note_spelling(sheet, cell, *number, sheet->rows[row].line);
    return VW_OK;
}

vw_status vw_sheet_check_commas(const vw_sheet *sheet)
{
    if (sheet->doubtful_line && sheet->has_long_integer && !sheet->has_plain_decimal)
        return VW_FAIL(VW_ERROR_FORMAT,
                       "%s, line %zu: a number like 1,234 is ambiguous; use '.' as the decimal "
                       "mark, and do not group digits",
                       sheet->path, sheet->doubtful_line);
    return VW_OK;
}

int64_t vw_sheet_count_kind(const vw_sheet *sheet, int column, vw_field_kind kind)
{
    int64_t count = 0;
    for (int64_t row = 0; row < sheet->row_count; row++)
        count += vw_field_kind_of(vw_sheet_cell(sheet, row, column)) == kind;
    return count;
}

bool vw_sheet_counts_rows(const vw_sheet *sheet, int column)
{
    const double first = vw_field_value(vw_sheet_cell(sheet, 0, column));
    for (int64_t row = 1; row < sheet->row_count; row++)
        if (vw_field_value(vw_sheet_cell(sheet, row, column)) != first + (double)row)
            return false;
    return first == 0 || first == 1;
}

bool vw_sheet_names_index(const vw_sheet *sheet, int column)
{
    const vw_field name = vw_row_field(&sheet->heading, column);
    return (column == 0 && sheet->heading.count > 0 && name.length == 0) ||
           vw_field_is(name, "index|idx|id|no|no.|nr|number|#|Unnamed: 0");
}
