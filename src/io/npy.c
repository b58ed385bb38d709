/* A file is the signature, a version, the header's length, the header and the elements. The header
 * is a Python dictionary: {'descr': '<f4', 'fortran_order': False, 'shape': (2, 3), } */
#include "io/npy.h"

#include "core/elements.h"
#include "io/array_output.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum {
    SIGNATURE_BYTES = sizeof VW_NPY_SIGNATURE - 1,
    MAX_HEADER_BYTES = 16384,
    DATA_ALIGNMENT = 64,
};

/* A dtype's first entry is the one that is written. */
static const struct {
    char code[3];
    vw_dtype dtype;
} TYPES[] = {
    {"u1", VW_UINT8},   {"u2", VW_UINT16},  {"u4", VW_UINT32}, {"i1", VW_INT8},
    {"i2", VW_INT16},   {"i4", VW_INT32},   {"i8", VW_INT64},  {"f2", VW_FLOAT16},
    {"f4", VW_FLOAT32}, {"f8", VW_FLOAT64}, {"b1", VW_UINT8},  {"u8", VW_INT64},
};

bool vw_is_npy(const char *path)
{
    vw_input input;
    if (vw_input_open(path, &input) != VW_OK)
        return false;
    const bool is_npy = vw_input_starts_with(&input, VW_NPY_SIGNATURE);
    vw_input_close(&input, VW_OK);
    return is_npy;
}

static vw_status read_header(vw_input *input, char header[MAX_HEADER_BYTES])
{
    if (!vw_input_starts_with(input, VW_NPY_SIGNATURE))
        return VW_FAIL(VW_ERROR_FORMAT, "it is not an NPY file");
    uint8_t version[2];
    VW_TRY(vw_input_skip(input, SIGNATURE_BYTES));
    VW_TRY(vw_input_read(input, version, sizeof version));
    if (version[0] < 1 || version[0] > 3)
        return VW_FAIL(VW_ERROR_FORMAT, "it is NPY version %d; 1 to 3 are read", version[0]);

    uint8_t little_endian[4] = {0};
    VW_TRY(vw_input_read(input, little_endian, version[0] == 1 ? 2 : 4));
    const size_t length = (size_t)vw_load_element(VW_UINT32, little_endian, VW_HOST_IS_BIG_ENDIAN);
    if (length >= MAX_HEADER_BYTES)
        return VW_FAIL(VW_ERROR_FORMAT, "its header has %zu bytes; it must be under %d", length,
                       MAX_HEADER_BYTES);
    header[length] = '\0';
    return vw_input_read(input, header, length);
}

/* The text after a key, which is empty if there is none. */
static const char *value_of(const char *header, const char *key)
{
    const char *found = strstr(header, key);
    if (!found)
        return "";
    found += strlen(key);
    return found + strspn(found, "'\": ");
}

static vw_status parse_type(const char *text, vw_stored_type *type)
{
    const char foreign_order = VW_HOST_IS_BIG_ENDIAN ? '<' : '>';
    const char *code = text + strspn(text, "<>|=");
    const size_t length = strcspn(code, "'\"");
    for (size_t i = 0; i < sizeof TYPES / sizeof *TYPES; i++) {
        if (length == 2 && memcmp(code, TYPES[i].code, 2) == 0) {
            *type = (vw_stored_type){TYPES[i].dtype, .swapped = text[0] == foreign_order,
                                     .is_uint64 = memcmp(code, "u8", 2) == 0};
            return VW_OK;
        }
    }
    if (!text[0])
        return VW_FAIL(VW_ERROR_FORMAT, "its header is damaged: it gives no type");
    return VW_FAIL(VW_ERROR_FORMAT,
                   "its elements are %s; integers, bool and floats of up to 64 bits are read",
                   code[0] == '['                     ? "records"
                   : code[0] == 'O'                   ? "Python objects"
                   : code[0] == 'U' || code[0] == 'S' ? "text"
                                                      : "of another type");
}

static vw_status parse_shape(const char *text, int *rank, int64_t shape[VW_MAX_RANK])
{
    *rank = 0;
    const bool opens = text[0] == '(';
    for (text += strspn(text, "( "); *text >= '0' && *text <= '9';) {
        if (*rank == VW_MAX_RANK)
            return VW_FAIL(VW_ERROR_FORMAT, "its array has more than %d axes", VW_MAX_RANK);
        char *end;
        shape[(*rank)++] = strtoll(text, &end, 10);
        text = end + strspn(end, "L, "); /* Python 2 put an L after long integers */
    }
    if (!opens || *text != ')')
        return VW_FAIL(VW_ERROR_FORMAT, "its header is damaged: it gives no shape");
    return VW_OK;
}

vw_status vw_npy_decode(vw_input *input, vw_tensor *array)
{
    char header[MAX_HEADER_BYTES];
    vw_stored_type type;
    int rank;
    int64_t shape[VW_MAX_RANK];
    VW_TRY(read_header(input, header));
    VW_TRY(parse_type(value_of(header, "descr"), &type));
    VW_TRY(parse_shape(value_of(header, "shape"), &rank, shape));
    const char *order = value_of(header, "fortran_order");
    const bool fortran_order = strncmp(order, "True", strlen("True")) == 0;
    if (!fortran_order && strncmp(order, "False", strlen("False")) != 0)
        return VW_FAIL(VW_ERROR_FORMAT, "its header is damaged: it gives no order");

    VW_TRY(vw_input_array(input, type, rank, shape, array));
    int64_t stride = 1;
    for (int axis = 0; fortran_order && axis < rank; stride *= shape[axis++])
        array->strides[axis] = stride;
    return VW_OK;
}

vw_status vw_npy_read(const char *path, vw_tensor *array)
{
    vw_input input;
    VW_TRY(vw_input_open(path, &input));
    vw_tensor read = {0};
    const vw_status status = vw_input_close(&input, vw_npy_decode(&input, &read));
    if (status == VW_OK)
        *array = read;
    else
        free(read.data);
    return status;
}

vw_status vw_npy_read_doubles(const char *path, vw_tensor *array)
{
    vw_tensor stored;
    VW_TRY(vw_npy_read(path, &stored));
    const vw_status status = vw_pack_elements(&stored, VW_FLOAT64, array);
    free(stored.data);
    return status;
}

vw_status vw_npy_write(const char *path, const vw_tensor *array)
{
    const vw_dtype dtype = array->dtype == VW_BFLOAT16 ? VW_FLOAT32 : array->dtype;
    size_t type = 0;
    while (TYPES[type].dtype != dtype)
        type++;
    const int order = vw_dtype_size(dtype) == 1 ? '|' : VW_HOST_IS_BIG_ENDIAN ? '>' : '<';
    const vw_shape_text shape = vw_shape_of(array);
    const int bare_length = (int)strlen(shape.text) - 2; /* without its brackets */

    /* Version 1.0, and then two bytes for the length of the rest. */
    char header[8 * DATA_ALIGNMENT] = VW_NPY_SIGNATURE "\x01";
    const size_t start = SIGNATURE_BYTES + 4;
    size_t size = start;
    size += snprintf(header + start, sizeof header - start,
                     "{'descr': '%c%s', 'fortran_order': False, 'shape': (%.*s%s), }", order,
                     TYPES[type].code, bare_length, shape.text + 1, array->rank == 1 ? "," : "");
    while ((size + 1) % DATA_ALIGNMENT)
        header[size++] = ' ';
    header[size++] = '\n';
    header[start - 2] = (char)((size - start) % 256);
    header[start - 1] = (char)((size - start) / 256);
    return vw_array_file_write(path, header, size, array, dtype);
}
