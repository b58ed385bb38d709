#include "io/row.h"

#include <stdlib.h>
#include <string.h>
#include <strings.h>

enum {
    FIRST_CAPACITY = 16,
    /* The separator is told from this many rows; if they are long, from a few. */
    SAMPLED_ROWS = 100,
    SAMPLED_BYTES = 1 << 16,
    FEWEST_SAMPLED_ROWS = 3,
};

static bool is_one_of(char c, const char *set)
{
    return c && strchr(set, c);
}

static bool ends_line(char c)
{
    return !c || c == '\n';
}

static const char *skip(const char *text, const char *set)
{
    return text + strspn(text, set);
}

static bool starts_comment(const char *text)
{
    /* A spreadsheet's failed cell is damaged data, and must not hide the rest of its row. */
    static const char *const CELL_ERRORS[] = {"#N/A",  "#DIV/0!", "#NAME?",
                                              "#NUM!", "#REF!",   "#VALUE!"};
    for (size_t i = 0; text[0] == '#' && i < sizeof CELL_ERRORS / sizeof *CELL_ERRORS; i++)
        if (strncmp(text, CELL_ERRORS[i], strlen(CELL_ERRORS[i])) == 0)
            return false;
    return text[0] == '#' || text[0] == '%' || (text[0] == '/' && text[1] == '/');
}

/* Appends a field, which counts once it or a later one is not empty. */
static vw_status put_field(vw_row *row, vw_field field)
{
    const int column = row->written;
    if (column == VW_MAX_FIELDS)
        return VW_FAIL(VW_ERROR_FORMAT, "it has more than %d fields", VW_MAX_FIELDS);
    if (column == row->capacity) {
        const int capacity = column ? 2 * column : FIRST_CAPACITY;
        vw_field *grown = reallocarray(row->fields, (size_t)capacity, sizeof *grown);
        if (!grown)
            return VW_OUT_OF_MEMORY();
        row->fields = grown;
        row->capacity = capacity;
    }
    row->fields[row->written++] = field;
    if (field.length > 0)
        row->count = column + 1;
    return VW_OK;
}

/* If `*text` opens a quotation that is closed, takes that and moves past it. */
static bool take_quoted(const char **text, bool may_span_lines, vw_field *field)
{
    const char quote = **text;
    if (quote != '"' && quote != '\'')
        return false;
    const char *start = *text + 1;
    const char stops[] = {quote, may_span_lines && quote == '"' ? '\0' : '\n', '\0'};
    const char *end = start + strcspn(start, stops);
    while (end[0] == quote && end[1] == quote)
        end += 2 + strcspn(end + 2, stops);
    if (*end != quote)
        return false;
    *field = (vw_field){start, (int)(end - start), quote};
    *text = end + 1;
    return true;
}

/* Splits at blanks, and at each of `separators`. `stops` is both together, and the newline. */
static vw_status split_at(const char *text, const char *separators, const char *stops, vw_row *row)
{
    row->count = row->written = 0;
    for (text = skip(text, VW_BLANKS); !ends_line(*text) && !starts_comment(text);) {
        vw_field field;
        if (!take_quoted(&text, false, &field)) {
            field = (vw_field){.text = text, .length = (int)strcspn(text, stops)};
            text += field.length;
        }
        if (field.length > 0 || row->written > 0)
            VW_TRY(put_field(row, field));
        text = skip(text, VW_BLANKS);
        if (is_one_of(*text, separators))
            text = skip(text + 1, VW_BLANKS);
    }
    return VW_OK;
}

/* Whether a row that was split with its commas left in has them only inside numbers. */
static bool has_decimal_commas(const vw_row *row)
{
    for (int i = 0; i < row->count; i++) {
        const char *text = row->fields[i].text;
        for (int at = 0; at < row->fields[i].length; at++)
            if (text[at] == ',' &&
                !(at > 0 && vw_is_digit(text[at - 1]) && vw_is_digit(text[at + 1])))
                return false;
    }
    return row->count > 1;
}

static vw_status split_loosely(const char *text, vw_row *row)
{
    VW_TRY(split_at(text, ";", VW_BLANKS ";\n", row));
    return has_decimal_commas(row) ? VW_OK : split_at(text, ",;", VW_BLANKS ",;\n", row);
}

static vw_field trimmed(vw_field field, const char *padding)
{
    while (field.length > 0 && is_one_of(field.text[field.length - 1], padding))
        field.length--;
    for (; field.length > 0 && is_one_of(field.text[0], padding); field.length--)
        field.text++;
    return field;
}

/* Takes the cell at `*text`, and moves to the one of `stops` after it, or to the text's end. */
static vw_field take_cell(const char **text, const char *stops)
{
    vw_field cell;
    const char *after = *text;
    if (take_quoted(&after, true, &cell)) {
        after = stops[0] == ' ' ? after : skip(after, " ");
        if (!*after || strchr(stops, *after)) {
            *text = after;
            return cell;
        }
    }
    cell = (vw_field){.text = *text, .length = (int)strcspn(*text, stops)};
    *text += cell.length;

    /* Brackets and comment marks may be part of a word, but not of a number. */
    vw_field number = trimmed(cell, VW_BLANKS);
    if (!vw_field_starts_as_number(number))
        return number.length > 0 ? trimmed(cell, " \t") : number;
    for (int at = 1; at < number.length; at++) {
        if (number.text[at] == '#' && is_one_of(number.text[at - 1], " \t")) {
            number.length = at;
            *text = strchrnul(*text, '\n');
        }
    }
    return trimmed(number, VW_BLANKS);
}

static vw_status split_cells(const char **text, char separator, vw_row *row)
{
    const bool at_blanks = separator == ' ';
    const char *stops = at_blanks ? " \t\n" : (const char[]){separator, '\n', '\0'};
    const char *padding = separator == '\t' ? " " : " \t";
    row->count = row->written = 0;
    for (;; ++*text) {
        *text = skip(*text, padding);
        if (starts_comment(*text) && (at_blanks || strncmp(*text, "# ", 2) == 0))
            return VW_OK;
        const vw_field cell = take_cell(text, stops);
        if (!at_blanks || cell.length > 0 || cell.quote)
            VW_TRY(put_field(row, cell));
        if (ends_line(**text))
            return VW_OK;
    }
}

vw_status vw_row_split(const char **text, char separator, vw_row *row)
{
    const char *start = skip(*text, VW_BLANKS);
    if (strncmp(start, "```", 3) == 0) /* the fence round a table that was pasted from Markdown */
        start = *text = strchrnul(start, '\n');
    /* A spreadsheet quotes a comment that holds its separator. */
    const bool quoted_comment = start[0] == '"' && starts_comment(start + 1);
    row->is_comment = starts_comment(start) || (quoted_comment && !separator);
    if (row->is_comment)
        *text = skip(start, "\"#%/");
    VW_TRY(separator ? split_cells(text, separator, row) : split_loosely(*text, row));
    row->is_comment = row->is_comment || (quoted_comment && row->count == 1);
    *text = strchrnul(*text, '\n');
    return VW_OK;
}

/* A point each for being split at all, for having a number, and for having no field that only
 * starts as one: the wrong separator leaves such fields as "1,2,3" or "5;2". */
static int score_of(const vw_row *row)
{
    bool has_number = false;
    bool has_broken_number = false;
    int filled = 0;
    for (int i = 0; i < row->count; i++) {
        const bool is_number = vw_field_kind_of(row->fields[i]) == VW_FIELD_NUMBER;
        has_number |= is_number;
        has_broken_number |= !is_number && vw_field_starts_as_number(row->fields[i]);
        filled += row->fields[i].length > 0;
    }
    return row->is_comment || filled < 2 ? 0 : 1 + has_number + !has_broken_number;
}

static vw_status score_separator(const char *text, char separator, vw_row *row, int *score)
{
    *score = 0;
    const char *start = text;
    for (int rows = 0; *text && rows < SAMPLED_ROWS; text = skip(text, "\n")) {
        VW_TRY(vw_row_split(&text, separator, row));
        *score += score_of(row);
        rows += !row->is_comment;
        if (rows >= FEWEST_SAMPLED_ROWS && text - start > SAMPLED_BYTES)
            break;
    }
    return VW_OK;
}

vw_status vw_row_find_separator(const char *text, const char *candidates, char *separator)
{
    vw_row row = {0};
    vw_status status = VW_OK;
    for (int best = -1; *candidates && status == VW_OK; candidates++) {
        int score;
        status = score_separator(text, *candidates, &row, &score);
        if (score > best) {
            best = score;
            *separator = *candidates;
        }
    }
    free(row.fields);
    return status;
}

int vw_row_count_kind(const vw_row *row, vw_field_kind kind)
{
    int count = 0;
    for (int i = 0; i < row->count; i++)
        count += vw_field_kind_of(row->fields[i]) == kind;
    return count;
}

int vw_row_find(const vw_row *row, const char *names)
{
    while (*names) {
        const size_t length = strcspn(names, "|");
        for (int column = 0; column < row->count; column++) {
            const vw_field field = row->fields[column];
            if ((size_t)field.length == length && strncasecmp(field.text, names, length) == 0)
                return column;
        }
        names += length + (names[length] == '|');
    }
    return -1;
}
