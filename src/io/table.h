/* The reader of every text table: rows of fields, as programs, spreadsheets and people write them.
 * row.h says how they are split, and sheet.h holds a whole table whose columns must be told. */
#ifndef VW_IO_TABLE_H
#define VW_IO_TABLE_H

#include "io/row.h"

typedef struct vw_table {
    const char *path;
    char separator;    /* for vw_row_split() */
    size_t line;       /* from one */
    const char *start; /* of that line's text */
    vw_row row;
    vw_row heading;    /* the last heading or comment before the data, which may name the columns */
    char decimal_mark; /* as first seen */
} vw_table;

typedef vw_status vw_row_fn(vw_table *table, void *user);

/* Calls `read_row` on each row of data, split at any separator. Rows of words before the first are
 * headings, as is pandas' `0,1,2`, whose column of indices is dropped. If the call fails, its
 * message gains the file and the line, and VW_ERROR_ARGUMENT becomes VW_ERROR_FORMAT. */
vw_status vw_table_read(const char *path, vw_row_fn *read_row, void *user);

/* The same for the text of `path`, which has been read. */
vw_status vw_table_parse(const char *path, const char *text, vw_row_fn *read_row, void *user);

/* As vw_table_read(), for every row of the text of `path`: headings, comments and empty ones too.
 */
vw_status vw_table_scan(const char *path, const char *text, char separator, vw_row_fn *read_row,
                        void *user);

/* A field of the current row, from zero. NaN and infinity count as numbers. */
vw_status vw_table_number(vw_table *table, int column, double *number);

/* As vw_table_number(), but finite. */
vw_status vw_table_time(vw_table *table, int column, double *time);

/* The column that the heading gives one of `names`, a list like "tx|x", in either case; or -1. */
int vw_table_column(const vw_table *table, const char *names);

#endif
