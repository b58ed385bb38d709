/* One field of a text table, and what it may spell. */
#ifndef VW_IO_FIELD_H
#define VW_IO_FIELD_H

#include "core/status.h"

/* Brackets are blank so that a matrix pasted from NumPy or MATLAB reads as it looks. */
#define VW_BLANKS " \t\f\v[]"

/* Points into the file's text, and has no terminator. */
typedef struct vw_field {
    const char *text;
    int length;
    char quote; /* that was round it, and is doubled within it; or zero */
} vw_field;

typedef enum vw_field_kind {
    VW_FIELD_MISSING,    /* empty, or a mark such as NA or ? */
    VW_FIELD_NUMBER,     /* NaN and infinity included */
    VW_FIELD_ODD_NUMBER, /* one that is not read, and is no word either: (1.5), 5%, 1,234.5 */
    VW_FIELD_WORD,
} vw_field_kind;

static inline bool vw_is_digit(char c)
{
    return c >= '0' && c <= '9';
}

vw_field_kind vw_field_kind_of(vw_field field);

/* Its number, or NaN if it has none. */
double vw_field_value(vw_field field);

/* Reads the field in `column`, from zero. `decimal_mark` is the file's, or zero until a number has
 * one: a file that mixes two is ambiguous. */
vw_status vw_field_number(vw_field field, int column, char *decimal_mark, double *number);

/* Whether it has a digit first, perhaps after a sign or a point. */
bool vw_field_starts_as_number(vw_field field);

/* Whether it is one of `names`, a list like "tx|x", in either case. */
bool vw_field_is(vw_field field, const char *names);

/* Orders fields by their bytes, for qsort(). */
int vw_field_compare(const void *a, const void *b);

/* How many of its bytes a message quotes. */
int vw_field_shown(vw_field field);

#endif
