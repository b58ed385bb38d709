/* A whole text table in memory, for readers that must see every row to tell what a column is. One
 * separator holds for the file, and each cell keeps its column. */
#ifndef VW_IO_SHEET_H
#define VW_IO_SHEET_H

#include "io/row.h"

/* For vw_sheet_read(), in the order that settles a tie. */
#define VW_ANY_SEPARATOR "\t;, "

typedef struct vw_sheet_row {
    vw_row cells;
    size_t line;
} vw_sheet_row;

typedef struct vw_sheet {
    const char *path;
    char *text; /* as vw_text_read() gives it; the cells point into it */
    char separator;
    vw_sheet_row *rows; /* [row_count]: all that are not empty, until the heading is taken */
    int64_t row_count;
    size_t first_gap; /* the line of the first row between others that has only separators, or 0 */

    /* Set by vw_sheet_take_heading(). */
    int width;      /* of most rows */
    vw_row heading; /* with no cells if there is none */

    /* What vw_sheet_number() has seen. */
    char decimal_mark;
    bool has_plain_decimal, has_long_integer;
    size_t doubtful_line; /* of a number like 1,234, or zero */
} vw_sheet;

/* Splits at the best of `separators`, and drops a margin of empty columns. Release the sheet after
 * a failure too. */
vw_status vw_sheet_read(const char *path, const char *separators, vw_sheet *sheet);
void vw_sheet_release(vw_sheet *sheet);

void vw_sheet_drop_comments(vw_sheet *sheet);

/* Leaves only the rows of data. Of those above them, the heading is the last that has one of
 * `names`, or else the last that is as wide as the data. */
vw_status vw_sheet_take_heading(vw_sheet *sheet, const char *names);

static inline vw_field vw_sheet_cell(const vw_sheet *sheet, int64_t row, int column)
{
    return vw_row_field(&sheet->rows[row].cells, column);
}

/* A finite number, or NaN for a cell that is missing. */
vw_status vw_sheet_number(vw_sheet *sheet, int64_t row, int column, double *number);

/* After the last vw_sheet_number(): fails if its commas may all have grouped thousands. */
vw_status vw_sheet_check_commas(const vw_sheet *sheet);

/* Puts the file and a row's line before this thread's message. */
static inline vw_status vw_sheet_blame(const vw_sheet *sheet, int64_t row, vw_status status)
{
    return VW_FAIL(status, "%s, line %zu: %s", sheet->path, sheet->rows[row].line, vw_last_error());
}

int64_t vw_sheet_count_kind(const vw_sheet *sheet, int column, vw_field_kind kind);

/* Whether the column counts the rows, from zero or one. */
bool vw_sheet_counts_rows(const vw_sheet *sheet, int column);

/* Whether the heading marks the column as an index: by its name, or if first by having none. */
bool vw_sheet_names_index(const vw_sheet *sheet, int column);

#endif
