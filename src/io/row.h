/* Splitting a text table's rows into fields. Quotes hold a field together, and `#`, `%` and `//`
 * start a comment. */
#ifndef VW_IO_ROW_H
#define VW_IO_ROW_H

#include "io/field.h"

#define VW_MAX_FIELDS (1 << 22)

/* Starts as all zeros. Splitting into it again reuses `fields`, which its owner frees. */
typedef struct vw_row {
    vw_field *fields;
    int count;   /* without the empty fields at the end */
    int written; /* with them */
    int capacity;
    bool is_comment; /* and the fields are what follows the mark, which may name the columns */
} vw_row;

/* Splits the row that starts at `*text`, and moves that to the row's newline or the text's end.
 *
 * With no `separator`, any blanks, semicolons, commas and square brackets separate fields, and
 * empty ones at the start are dropped. A row that has other separators may use decimal commas.
 *
 * With one, the row is split as a spreadsheet would: fields may be empty or hold blanks, and quoted
 * ones may span lines. A space stands for any run of blanks. */
vw_status vw_row_split(const char **text, char separator, vw_row *row);

/* Which of `candidates` splits the first rows of `text` best; of equals, the first. */
vw_status vw_row_find_separator(const char *text, const char *candidates, char *separator);

/* Empty beyond the row's ends. */
static inline vw_field vw_row_field(const vw_row *row, int column)
{
    return column >= 0 && column < row->count ? row->fields[column] : (vw_field){.text = ""};
}

int vw_row_count_kind(const vw_row *row, vw_field_kind kind);

/* The first column that holds one of `names`, a list like "tx|x", tried in turn; or -1. */
int vw_row_find(const vw_row *row, const char *names);

#endif
