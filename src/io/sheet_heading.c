/* Tells a sheet's titles and heading from its data. */
#include "io/sheet.h"

#include <stdlib.h>
#include <string.h>

enum {
    LONG_COUNT = 16 /* no row of data is likely to count this far */
};

/* By Boyer and Moore's vote among the rows that are not comments. A tie goes to the later. */
static int usual_width(const vw_sheet *sheet)
{
    int width = 0;
    int64_t lead = 0;
    for (int64_t i = 0; i < sheet->row_count; i++) {
        const vw_row *row = &sheet->rows[i].cells;
        if (row->is_comment)
            continue;
        if (lead == 0)
            width = row->count;
        lead += row->count == width ? 1 : -1;
        if (lead == 0)
            width = row->count;
    }
    return width;
}

/* Words alone; or words with a few numbers, such as a date, in a row unlike the data's. */
static bool is_title(const vw_row *row, int width, bool under_heading)
{
    const int numbers =
        vw_row_count_kind(row, VW_FIELD_NUMBER) + vw_row_count_kind(row, VW_FIELD_ODD_NUMBER);
    const int words = vw_row_count_kind(row, VW_FIELD_WORD);
    if (numbers == 0) {
        /* A spreadsheet's failed cells, such as #REF!, are data; a dash for "no unit" is not. */
        const vw_field last = row->fields[row->count - 1];
        return words > 0 ? last.text[0] != '#' : under_heading && vw_field_is(last, "-");
    }
    return row->count != width && words >= numbers && !under_heading;
}

static bool is_digits(vw_field cell)
{
    for (int i = 0; i < cell.length; i++)
        if (!vw_is_digit(cell.text[i]))
            return false;
    return cell.length > 0;
}

/* How many numbers the row has, if they are adjacent and count up from `from`; otherwise zero.
 * `start` becomes the column of the first. */
static int count_in(const vw_row *row, int from, int *start)
{
    *start = 0;
    while (*start < row->count && !is_digits(row->fields[*start]))
        ++*start;
    int count = 0;
    while (is_digits(vw_row_field(row, *start + count)) &&
           vw_field_value(row->fields[*start + count]) == from + count)
        count++;
    return count > 0 && count == vw_row_count_kind(row, VW_FIELD_NUMBER) ? count : 0;
}

static bool has_only_decimals_below(const vw_sheet *sheet, int64_t top, int column)
{
    for (int64_t row = top + 1; row < sheet->row_count; row++) {
        vw_field cell = vw_sheet_cell(sheet, row, column);
        if (cell.length > 0 && cell.text[0] == '-')
            cell = (vw_field){.text = cell.text + 1, .length = cell.length - 1};
        if (is_digits(cell))
            return false;
    }
    return sheet->row_count - top > 2;
}

/* pandas names columns 0, 1, 2 and so on. A short count may as well be data, and needs a second
 * sign: a name or an index beside it, or another way of writing numbers below it. */
static bool is_counting_heading(const vw_sheet *sheet, int64_t top, const char *names)
{
    const vw_row *row = &sheet->rows[top].cells;
    const vw_row *next = &sheet->rows[top + 1].cells;
    int start;
    for (int from = 0; from <= 1; from++)
        if (count_in(row, from, &start) >= LONG_COUNT)
            return count_in(next, from, &start) == 0;
    const int count = count_in(row, 0, &start);
    if (count == 0)
        return false;
    return row->fields[0].length == 0 ||
           (count > 1 &&
            (vw_row_find(row, names) >= 0 || has_only_decimals_below(sheet, top, start + 1)));
}

/* As in "label,0.0,0.5,1.0", where the columns are named by their times. */
static bool is_heading_of_times(const vw_sheet *sheet, int64_t top)
{
    const vw_row *row = &sheet->rows[top].cells;
    const int column = vw_row_find(row, "label|class|target");
    if (column < 0)
        return false;
    for (int64_t below = top + 1; below < sheet->row_count; below++)
        if (vw_field_is(vw_sheet_cell(sheet, below, column), "label|class|target"))
            return false;
    for (int i = 1; i < row->count; i++)
        if (vw_field_value(row->fields[i]) <= vw_field_value(row->fields[i - 1]))
            return false;
    return true;
}

/* The number of rows above the data. */
static int64_t count_titles(const vw_sheet *sheet, const char *names)
{
    bool under_heading = false;
    int64_t top = 0;
    for (; top < sheet->row_count; top++) {
        const vw_row *row = &sheet->rows[top].cells;
        if (row->is_comment)
            continue;
        const bool may_be_numeric = !under_heading && top + 1 < sheet->row_count;
        if (!is_title(row, sheet->width, under_heading) &&
            !(may_be_numeric &&
              (is_counting_heading(sheet, top, names) || is_heading_of_times(sheet, top))))
            break;
        vw_log(VW_LOG_NOTICE, "%s, line %zu: taken as a heading", sheet->path,
               sheet->rows[top].line);
        under_heading = under_heading || (row->count >= sheet->width && sheet->separator != ' ');
    }
    return top;
}

/* One of the first `titles` rows, or null. Prose in a comment must not pass for names. */
static vw_row *choose_heading(const vw_sheet *sheet, int64_t titles, const char *names)
{
    vw_row *last = NULL;
    for (int64_t i = titles - 1; i >= 0; i--) {
        vw_row *row = &sheet->rows[i].cells;
        if (row->is_comment && row->count != sheet->width)
            continue;
        if (vw_row_find(row, names) >= 0)
            return row;
        if (!last && row->count >= sheet->width && (!row->is_comment || row->count > 1))
            last = row;
    }
    return last;
}

static bool are_equal(const vw_row *a, const vw_row *b)
{
    for (int i = 0; i < a->count; i++)
        if (i >= b->count || vw_field_compare(&a->fields[i], &b->fields[i]) != 0)
            return false;
    return a->count == b->count;
}

/* Files that were joined repeat their heading. */
static void keep_data(vw_sheet *sheet, int64_t titles)
{
    int64_t kept = 0;
    for (int64_t i = 0; i < sheet->row_count; i++) {
        const vw_row *row = &sheet->rows[i].cells;
        if (i < titles || row->is_comment || are_equal(row, &sheet->heading))
            free(row->fields);
        else
            sheet->rows[kept++] = sheet->rows[i];
    }
    sheet->row_count = kept;
}

void vw_sheet_drop_comments(vw_sheet *sheet)
{
    keep_data(sheet, 0);
}

/* A spreadsheet's last row may add up the others. */
static void drop_total(vw_sheet *sheet)
{
    const int64_t last = sheet->row_count - 1;
    for (int64_t row = 0; row <= last; row++)
        if (vw_field_is(vw_sheet_cell(sheet, row, 0), "total|totals|sum") != (row == last))
            return;
    if (last < 1)
        return;
    vw_log(VW_LOG_WARNING, "%s, line %zu: leaving out this row of totals", sheet->path,
           sheet->rows[last].line);
    free(sheet->rows[last].cells.fields);
    sheet->row_count--;
}

/* R, and whatever separates by blanks, writes no cell over the rows' names. */
static vw_status align_heading(vw_sheet *sheet)
{
    vw_row *heading = &sheet->heading;
    if (heading->count == 0 || heading->count != sheet->width - 1 || sheet->row_count == 0 ||
        heading->fields[0].length == 0)
        return VW_OK;
    if (!vw_sheet_counts_rows(sheet, 0) && vw_sheet_count_kind(sheet, 0, VW_FIELD_NUMBER) > 0)
        return VW_OK;
    vw_field *shifted = calloc((size_t)sheet->width, sizeof *shifted);
    if (!shifted)
        return VW_OUT_OF_MEMORY();
    for (int column = 0; column < sheet->width; column++)
        shifted[column] = vw_row_field(heading, column - 1);
    free(heading->fields);
    *heading = (vw_row){.fields = shifted,
                        .count = sheet->width,
                        .written = heading->written + 1,
                        .capacity = sheet->width};
    return VW_OK;
}

vw_status vw_sheet_take_heading(vw_sheet *sheet, const char *names)
{
    sheet->width = usual_width(sheet);
    const int64_t titles = count_titles(sheet, names);
    vw_row *heading = choose_heading(sheet, titles, names);
    if (heading) {
        sheet->heading = *heading;
        heading->fields = NULL;
    }
    keep_data(sheet, titles);
    drop_total(sheet);
    sheet->width = usual_width(sheet);
    return align_heading(sheet);
}
