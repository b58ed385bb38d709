/* PLY's structure, whatever it describes: a header that declares elements and their properties, and
 * then their values, as text or in binary. */
#ifndef VW_IO_PLY_H
#define VW_IO_PLY_H

#include "io/input_file.h"

enum {
    PLY_MAX_ELEMENTS = 32,
    PLY_MAX_PROPERTIES = 256, /* of one element */
    PLY_NAME_BYTES = 64,
};

typedef struct ply_property {
    char name[PLY_NAME_BYTES];
    vw_dtype dtype;
    vw_dtype length_dtype; /* of a list; zero for a single value */
} ply_property;

typedef struct ply_element {
    char name[PLY_NAME_BYTES];
    size_t count;
    int property_count;
    ply_property properties[PLY_MAX_PROPERTIES];
} ply_element;

/* Starts as all zeros but for `input`. It is too large for the stack. */
typedef struct ply_file {
    vw_input *input;
    bool is_text, swapped;
    int element_count;
    ply_element elements[PLY_MAX_ELEMENTS];

    size_t line; /* from one; zero within binary values */
    int next;    /* the byte of text that was read ahead, or -1 at the end */
    char decimal_mark;
} ply_file;

/* Also checks that the file can hold all that it declares. */
vw_status vw_ply_read_header(ply_file *file);

/* The next value. `column` counts those of its record, for messages. */
vw_status vw_ply_read_value(ply_file *file, vw_dtype dtype, int column, double *value);

/* Call round the values of each record, which in text is a line. */
void vw_ply_start_record(ply_file *file);
vw_status vw_ply_end_record(ply_file *file);

/* Fails if text has more records than were declared. */
vw_status vw_ply_check_end(ply_file *file);

#endif
