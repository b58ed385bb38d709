#include "io/ply.h"

#include "core/elements.h"
#include "io/field.h"

#include <math.h>
#include <string.h>

static const struct {
    const char *names;
    vw_dtype dtype;
} TYPES[] = {
    {"char|int8", VW_INT8},        {"uchar|uint8", VW_UINT8},      {"short|int16", VW_INT16},
    {"ushort|uint16", VW_UINT16},  {"int|int32", VW_INT32},        {"uint|uint32", VW_UINT32},
    {"float|float32", VW_FLOAT32}, {"double|float64", VW_FLOAT64}, {"int64|uint64", VW_INT64},
};

typedef struct word {
    char text[PLY_NAME_BYTES];
} word;

static vw_field as_field(const word *from)
{
    return (vw_field){.text = from->text, .length = (int)strlen(from->text)};
}

static bool word_is(const word *given, const char *names)
{
    return vw_field_is(as_field(given), names);
}

static bool at_line_end(const ply_file *file)
{
    const int dos_end_of_file = 0x1a;
    return file->next == '\n' || file->next == '\r' || file->next == dos_end_of_file ||
           file->next < 0;
}

static bool at_blank(const ply_file *file)
{
    return file->next == ' ' || file->next == '\t';
}

static void advance(ply_file *file)
{
    const bool after_return = file->next == '\r';
    const bool after_line = after_return || file->next == '\n';
    file->next = vw_input_byte(file->input);
    file->line += after_line && !(after_return && file->next == '\n');
}

static void skip_blanks(ply_file *file)
{
    while (at_blank(file))
        advance(file);
}

static void skip_empty_lines(ply_file *file)
{
    while (file->next >= 0 && (at_blank(file) || at_line_end(file)))
        advance(file);
}

/* The next word on this line, which is empty if there is none. */
static vw_status read_word(ply_file *file, word *read)
{
    *read = (word){0};
    skip_blanks(file);
    for (size_t length = 0; !at_blank(file) && !at_line_end(file); advance(file)) {
        if (length + 1 == sizeof read->text)
            return VW_FAIL(VW_ERROR_FORMAT, "it has a word of more than %zu bytes", length);
        read->text[length++] = file->next ? (char)file->next : '?';
    }
    return VW_OK;
}

static vw_status parse_type(const word *name, vw_dtype *dtype)
{
    for (size_t i = 0; i < sizeof TYPES / sizeof *TYPES; i++) {
        *dtype = TYPES[i].dtype;
        if (word_is(name, TYPES[i].names))
            return VW_OK;
    }
    return VW_FAIL(VW_ERROR_FORMAT, "'%s' is not a type", name->text);
}

static vw_status read_format(ply_file *file)
{
    word format;
    VW_TRY(read_word(file, &format));
    if (!word_is(&format, "ascii|binary_little_endian|binary_big_endian"))
        return VW_FAIL(VW_ERROR_FORMAT, "'%s' is not a format", format.text);
    file->is_text = word_is(&format, "ascii");
    file->swapped = word_is(&format, "binary_big_endian") != VW_HOST_IS_BIG_ENDIAN;
    return VW_OK;
}

static vw_status read_element(ply_file *file)
{
    word name;
    word digits;
    VW_TRY(read_word(file, &name));
    VW_TRY(read_word(file, &digits));
    const double count = vw_field_value(as_field(&digits));
    if (!(count >= 0 && count <= INT32_MAX && count == floor(count)))
        return VW_FAIL(VW_ERROR_FORMAT, "the count of '%s' is '%s'; it must be 0 to %d", name.text,
                       digits.text, INT32_MAX);
    if (file->element_count == PLY_MAX_ELEMENTS)
        return VW_FAIL(VW_ERROR_FORMAT, "there are more than %d elements", PLY_MAX_ELEMENTS);
    ply_element *element = &file->elements[file->element_count++];
    memcpy(element->name, name.text, sizeof element->name);
    element->count = (size_t)count;
    return VW_OK;
}

static vw_status read_property(ply_file *file)
{
    if (file->element_count == 0)
        return VW_FAIL(VW_ERROR_FORMAT, "a property comes before any element");
    ply_element *element = &file->elements[file->element_count - 1];
    if (element->property_count == PLY_MAX_PROPERTIES)
        return VW_FAIL(VW_ERROR_FORMAT, "'%s' has more than %d properties", element->name,
                       PLY_MAX_PROPERTIES);
    ply_property *property = &element->properties[element->property_count++];
    word next;
    VW_TRY(read_word(file, &next));
    if (word_is(&next, "list")) {
        VW_TRY(read_word(file, &next));
        VW_TRY(parse_type(&next, &property->length_dtype));
        VW_TRY(read_word(file, &next));
    }
    VW_TRY(parse_type(&next, &property->dtype));
    VW_TRY(read_word(file, &next));
    memcpy(property->name, next.text, sizeof property->name);
    return VW_OK;
}

/* The fewest bytes that the values could take. In text each is a digit and a blank, but the last.
 */
static double least_bytes(const ply_file *file)
{
    double bytes = file->is_text ? -1 : 0;
    for (const ply_element *of = file->elements; of < file->elements + file->element_count; of++) {
        for (int i = 0; i < of->property_count; i++) {
            const ply_property *property = &of->properties[i];
            const vw_dtype first =
                property->length_dtype ? property->length_dtype : property->dtype;
            bytes += (double)of->count * (file->is_text ? 2 : (double)vw_dtype_size(first));
        }
    }
    return bytes;
}

static vw_status read_signature(ply_file *file)
{
    static const char BYTE_ORDER_MARK[] = "\xef\xbb\xbf";
    if (vw_input_starts_with(file->input, "\xff\xfe") ||
        vw_input_starts_with(file->input, "\xfe\xff"))
        return VW_FAIL(VW_ERROR_FORMAT, "it is UTF-16; save it as ASCII or UTF-8");
    if (vw_input_starts_with(file->input, BYTE_ORDER_MARK))
        VW_TRY(vw_input_skip(file->input, strlen(BYTE_ORDER_MARK)));
    file->line = 1;
    advance(file);
    skip_empty_lines(file);
    word first;
    if (read_word(file, &first) != VW_OK || !word_is(&first, "ply"))
        return VW_FAIL(VW_ERROR_FORMAT, "it is not a PLY file, which starts with 'ply'");
    return VW_OK;
}

/* Binary values start right after the header's last line, and their first byte may be a newline's.
 * So the first line tells whether a carriage return has one after it. */
static vw_status read_declarations(ply_file *file, bool *has_crlf)
{
    skip_blanks(file);
    if (file->next == '\r') {
        advance(file);
        *has_crlf = file->next == '\n';
    }
    for (bool has_format = false;;) {
        word keyword;
        skip_empty_lines(file);
        if (file->next < 0)
            return VW_FAIL(VW_ERROR_FORMAT, "the file is cut short: its header has no end");
        VW_TRY(read_word(file, &keyword));
        if (word_is(&keyword, "end_header"))
            return has_format ? VW_OK : VW_FAIL(VW_ERROR_FORMAT, "the header gives no format");
        if (word_is(&keyword, "format")) {
            VW_TRY(read_format(file));
            has_format = true;
        } else if (word_is(&keyword, "element")) {
            VW_TRY(read_element(file));
        } else if (word_is(&keyword, "property")) {
            VW_TRY(read_property(file));
        } else if (!word_is(&keyword, "comment|obj_info")) {
            return VW_FAIL(VW_ERROR_FORMAT, "'%s' does not belong in the header", keyword.text);
        }
        while (!at_line_end(file))
            advance(file);
    }
}

vw_status vw_ply_read_header(ply_file *file)
{
    bool has_crlf = false;
    VW_TRY(read_signature(file));
    VW_TRY(read_declarations(file, &has_crlf));
    if (!file->is_text) {
        skip_blanks(file);
        if (has_crlf && file->next == '\r')
            advance(file);
        file->line = 0;
    }
    return vw_input_expect(file->input, least_bytes(file));
}

vw_status vw_ply_read_value(ply_file *file, vw_dtype dtype, int column, double *value)
{
    if (file->is_text) {
        word number;
        VW_TRY(read_word(file, &number));
        if (!number.text[0] && file->next < 0)
            return VW_FAIL(VW_ERROR_FORMAT, "the file is cut short");
        return vw_field_number(as_field(&number), column, &file->decimal_mark, value);
    }
    uint8_t bytes[sizeof(double)];
    VW_TRY(vw_input_read(file->input, bytes, vw_dtype_size(dtype)));
    *value = vw_load_element(dtype, bytes, file->swapped);
    return VW_OK;
}

void vw_ply_start_record(ply_file *file)
{
    if (file->is_text)
        skip_empty_lines(file);
}

vw_status vw_ply_end_record(ply_file *file)
{
    if (!file->is_text)
        return VW_OK;
    skip_blanks(file);
    return at_line_end(file)
               ? VW_OK
               : VW_FAIL(VW_ERROR_FORMAT, "it has more values than the header declares");
}

vw_status vw_ply_check_end(ply_file *file)
{
    vw_ply_start_record(file);
    if (file->is_text && file->next >= 0)
        return VW_FAIL(VW_ERROR_FORMAT, "there are more lines than the header declares");
    return VW_OK;
}
