#include "support/npy.h"

enum {
    PREAMBLE = 10, /* the magic, the version and the header's length */
};

static vw_dtype dtype_in(const char *header)
{
    static const char *const CODES[] = {[VW_UINT8] = "'|b1'",
                                        [VW_INT32] = "'<i4'",
                                        [VW_INT64] = "'<i8'",
                                        [VW_FLOAT32] = "'<f4'",
                                        [VW_FLOAT64] = "'<f8'"};
    for (int dtype = 0; dtype < COUNT(CODES); dtype++)
        if (CODES[dtype] && strstr(header, CODES[dtype]))
            return dtype;
    fail_now("an unknown dtype in %s", header);
}

npy read_npy(const char *path)
{
    size_t size;
    char *file = read_file(path, &size);
    if (size < PREAMBLE || memcmp(file, "\x93NUMPY\x01", 7) != 0)
        fail_now("%s is not NPY version 1", path);
    const size_t start = PREAMBLE + (uint8_t)file[8] + 256 * (uint8_t)file[9];
    assert_true(start <= size);
    file[start - 1] = '\0';
    char *header = file + PREAMBLE;
    assert_contains(header, "'fortran_order': False, 'shape': (");
    npy array = {.dtype = dtype_in(header)};
    int64_t count = 1;
    for (char *next = strchr(header, '('); *next != ')' && next[1] != ')';) {
        assert_true(array.rank < VW_MAX_RANK);
        count *= array.shape[array.rank++] = strtol(next + 1, &next, 10);
    }
    assert_int_equal(size - start, count * vw_dtype_size(array.dtype));
    const int64_t columns = array.rank > 1 ? array.shape[array.rank - 1] : 1;
    array.values = filled(count / columns, columns, 0);
    decode(array.dtype, file + start, count, array.values.values);
    free(file);
    return array;
}
