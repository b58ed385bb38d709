#include "io/field.h"

#include "core/number.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

enum {
    MAX_NUMBER_BYTES = 128,
    MAX_SHOWN_BYTES = 60,
};

/* `mark` becomes the decimal mark, if there is one. */
static bool parse_number(vw_field field, double *number, char *mark)
{
    char text[MAX_NUMBER_BYTES];
    if (field.length == 0 || field.length >= MAX_NUMBER_BYTES)
        return false;
    memcpy(text, field.text, (size_t)field.length);
    text[field.length] = '\0';
    char *point = strpbrk(text, ".,");
    if (point) {
        /* How Microsoft's C library prints what is not finite: -1.#INF, 1.#QNAN. */
        if (point[1] == '#') {
            *number = NAN;
            return true;
        }
        if (*point == ',' && !vw_is_digit(point[1]))
            return false;
        *mark = *point;
        *point = '.';
    }
    char *end;
    *number = strtod_l(text, &end, vw_c_locale());
    return end > text && !end[strspn(end, VW_BLANKS)];
}

static bool is_odd_number(vw_field field)
{
    bool has_digit = false;
    for (int i = 0; i < field.length; i++) {
        const char c = field.text[i];
        const bool at_end = i == 0 || i == field.length - 1;
        has_digit |= vw_is_digit(c);
        if (!vw_is_digit(c) && !strchr(at_end ? "+-($%)" : "$., ", c))
            return false;
    }
    return has_digit;
}

vw_field_kind vw_field_kind_of(vw_field field)
{
    double number;
    char mark;
    if (parse_number(field, &number, &mark))
        return VW_FIELD_NUMBER;
    const bool missing = field.length == 0 || vw_field_is(field, "NA|N/A|#N/A|<NA>|null|None|?|-");
    if (missing)
        return VW_FIELD_MISSING;
    return is_odd_number(field) ? VW_FIELD_ODD_NUMBER : VW_FIELD_WORD;
}

double vw_field_value(vw_field field)
{
    double number;
    char mark;
    return parse_number(field, &number, &mark) ? number : NAN;
}

vw_status vw_field_number(vw_field field, int column, char *decimal_mark, double *number)
{
    if (field.length == 0)
        return VW_FAIL(VW_ERROR_FORMAT, "field %d is missing", column + 1);
    char mark = *decimal_mark;
    if (!parse_number(field, number, &mark))
        return VW_FAIL(VW_ERROR_FORMAT, "field %d, '%.*s', is not a number", column + 1,
                       vw_field_shown(field), field.text);
    if (*decimal_mark && mark != *decimal_mark)
        return VW_FAIL(VW_ERROR_FORMAT,
                       "field %d, '%.*s', is ambiguous: earlier numbers have '%c' as their decimal "
                       "mark; use one mark, and do not group digits",
                       column + 1, vw_field_shown(field), field.text, *decimal_mark);
    *decimal_mark = mark;
    return VW_OK;
}

bool vw_field_starts_as_number(vw_field field)
{
    const int first = field.length > 0 && strchr("+-.", field.text[0]) ? 1 : 0;
    return first < field.length && vw_is_digit(field.text[first]);
}

bool vw_field_is(vw_field field, const char *names)
{
    while (*names) {
        const size_t length = strcspn(names, "|");
        if ((size_t)field.length == length && strncasecmp(field.text, names, length) == 0)
            return true;
        names += length + (names[length] == '|');
    }
    return false;
}

int vw_field_compare(const void *a, const void *b)
{
    const vw_field *first = a;
    const vw_field *second = b;
    if (first->length != second->length)
        return first->length - second->length;
    return memcmp(first->text, second->text, (size_t)first->length);
}

int vw_field_shown(vw_field field)
{
    return field.length < MAX_SHOWN_BYTES ? field.length : MAX_SHOWN_BYTES;
}
