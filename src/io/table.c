#include "io/table.h"

#include "core/text_file.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

static vw_status scan_rows(vw_table *table, const char *text, vw_row_fn *read_row, void *user)
{
    for (table->line = 1; *text;) {
        const char *start = table->start = text;
        VW_TRY(vw_row_split(&text, table->separator, &table->row));
        VW_TRY(read_row(table, user));
        text += *text == '\n';
        for (; start < text; start++)
            table->line += *start == '\n';
    }
    return VW_OK;
}

vw_status vw_table_scan(const char *path, const char *text, char separator, vw_row_fn *read_row,
                        void *user)
{
    vw_table table = {.path = path, .separator = separator};
    const vw_status status = scan_rows(&table, text, read_row, user);
    free(table.row.fields);
    free(table.heading.fields);
    if (status != VW_OK)
        return VW_FAIL(status == VW_ERROR_ARGUMENT ? VW_ERROR_FORMAT : status, "%s, line %zu: %s",
                       path, table.line, vw_last_error());
    return VW_OK;
}

/* A damaged first row of data must not pass for a heading, so it takes more than one bad field. */
static bool is_heading(const vw_row *row)
{
    const vw_field first = row->fields[0];
    return !vw_field_starts_as_number(first) && first.text[0] != '#' &&
           2 * vw_row_count_kind(row, VW_FIELD_NUMBER) < row->count;
}

/* Whether it is `0,1,2` and so on, perhaps after a comma. */
static bool counts_columns(const vw_table *table)
{
    const char *at = table->start + (table->start[0] == ',');
    for (int i = 0; i < table->row.count; i++) {
        char *end;
        if (!vw_is_digit(*at) || strtol(at, &end, 10) != i || !strchr(",\n", *end))
            return false;
        at = end + (*end == ',');
    }
    return table->row.count > 2;
}

typedef struct data_filter {
    vw_row_fn *read_row;
    void *user;
    bool in_data;
    bool has_index; /* the heading leaves the first column without a name */
} data_filter;

static vw_status pass_data_on(vw_table *table, void *user)
{
    data_filter *filter = user;
    const vw_row row = table->row;
    if (row.is_comment ? filter->in_data : row.count == 0)
        return VW_OK;
    if (row.is_comment || (!filter->in_data && (is_heading(&row) || counts_columns(table)))) {
        filter->has_index = table->start[0] == ',';
        if (!row.is_comment)
            vw_log(VW_LOG_NOTICE, "%s, line %zu: taken as a heading", table->path, table->line);
        table->row = table->heading; /* whose memory serves for the next row */
        table->heading = row;
        return VW_OK;
    }
    filter->in_data = true;
    if (filter->has_index && table->start[0] != ',' && row.count == table->heading.count + 1)
        memmove(row.fields, row.fields + 1, --table->row.count * sizeof *row.fields);
    return filter->read_row(table, filter->user);
}

vw_status vw_table_parse(const char *path, const char *text, vw_row_fn *read_row, void *user)
{
    data_filter filter = {.read_row = read_row, .user = user};
    return vw_table_scan(path, text, '\0', pass_data_on, &filter);
}

vw_status vw_table_read(const char *path, vw_row_fn *read_row, void *user)
{
    char *text;
    VW_TRY(vw_text_read(path, &text));
    const vw_status status = vw_table_parse(path, text, read_row, user);
    free(text);
    return status;
}

vw_status vw_table_number(vw_table *table, int column, double *number)
{
    return vw_field_number(vw_row_field(&table->row, column), column, &table->decimal_mark, number);
}

vw_status vw_table_time(vw_table *table, int column, double *time)
{
    VW_TRY(vw_table_number(table, column, time));
    return isfinite(*time) ? VW_OK : VW_FAIL(VW_ERROR_FORMAT, "the timestamp is not finite");
}

int vw_table_column(const vw_table *table, const char *names)
{
    return vw_row_find(&table->heading, names);
}
