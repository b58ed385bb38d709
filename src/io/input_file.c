#include "io/input_file.h"

#include "core/elements.h"
#include "core/path.h"

#include <errno.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <zlib.h>

enum {
    BUFFER_BYTES = 1 << 17
};

static vw_status explain_short_read(const vw_input *input)
{
    int code;
    gzerror(input->file, &code);
    if (code == Z_ERRNO)
        return VW_FAIL(VW_ERROR_FILE, "%s", strerror(errno));
    if (code == Z_MEM_ERROR)
        return VW_OUT_OF_MEMORY();
    return VW_FAIL(VW_ERROR_FORMAT,
                   code == Z_DATA_ERROR ? "its gzip data is damaged" : "the file is cut short");
}

static vw_status read_signature(vw_input *input)
{
    if (input->most_left == 0)
        return VW_FAIL(VW_ERROR_FORMAT, "the file is empty");
    gzbuffer(input->file, BUFFER_BYTES);
    if (gzread(input->file, input->start, sizeof input->start) <= 0 || gzrewind(input->file) != 0)
        return explain_short_read(input);
    if (!gzdirect(input->file))
        input->most_left *= VW_MAX_DEFLATE_RATIO;
    return VW_OK;
}

vw_status vw_input_open(const char *path, vw_input *input)
{
    struct stat about;
    if (stat(path, &about) != 0)
        return vw_file_error("open", path, errno);
    if (!S_ISREG(about.st_mode))
        return VW_FAIL(VW_ERROR_FILE, "cannot read %s: it is a %s, not a file", path,
                       S_ISDIR(about.st_mode) ? "folder" : "pipe or a device");
    *input = (vw_input){.path = path, .file = gzopen(path, "rbe"), .most_left = about.st_size};
    if (!input->file)
        return vw_file_error("open", path, errno);
    const vw_status status = read_signature(input);
    return status == VW_OK ? VW_OK : vw_input_close(input, status);
}

/* The checksum follows the last byte, so zlib must be asked for one more. */
static vw_status check_end(vw_input *input)
{
    int code;
    gzgetc(input->file);
    gzerror(input->file, &code);
    return code == Z_OK ? VW_OK : explain_short_read(input);
}

vw_status vw_input_close(vw_input *input, vw_status status)
{
    if (status == VW_OK)
        status = check_end(input);
    gzclose(input->file);
    input->file = NULL;
    if (status != VW_OK)
        vw_set_error("cannot read %s: %s", input->path, vw_last_error());
    return status;
}

bool vw_input_starts_with(const vw_input *input, const char *signature)
{
    return memcmp(input->start, signature, strlen(signature)) == 0;
}

vw_status vw_input_expect(const vw_input *input, double bytes)
{
    if (bytes > (double)input->most_left)
        return VW_FAIL(VW_ERROR_FORMAT,
                       "the file is cut short or damaged: it is too small for the %.15g bytes that "
                       "it declares",
                       bytes);
    return VW_OK;
}

vw_status vw_input_read(vw_input *input, void *bytes, size_t size)
{
    if (size > input->most_left || gzfread(bytes, 1, size, input->file) != size)
        return explain_short_read(input);
    input->most_left -= size;
    return VW_OK;
}

vw_status vw_input_skip(vw_input *input, uint64_t size)
{
    char unused[4096];
    for (; size > sizeof unused; size -= sizeof unused)
        VW_TRY(vw_input_read(input, unused, sizeof unused));
    return vw_input_read(input, unused, size);
}

int vw_input_byte(vw_input *input)
{
    if (input->most_left == 0)
        return -1;
    input->most_left--;
    return gzgetc(input->file);
}

static vw_status read_elements(vw_input *input, vw_stored_type type, const vw_tensor *array)
{
    const size_t count = (size_t)vw_tensor_elements(array);
    VW_TRY(vw_input_read(input, array->data, vw_tensor_span(array)));
    if (type.swapped)
        vw_swap_bytes(array->data, count, vw_dtype_size(type.dtype));
    for (size_t i = 0; type.is_uint64 && i < count; i++)
        if (((const int64_t *)array->data)[i] < 0)
            return VW_FAIL(VW_ERROR_FORMAT, "element %zu is a uint64 that no int64 holds", i);
    return VW_OK;
}

vw_status vw_input_array(vw_input *input, vw_stored_type type, int rank, const int64_t *shape,
                         vw_tensor *array)
{
    double bytes = (double)vw_dtype_size(type.dtype); /* which cannot overflow */
    for (int axis = 0; axis < rank; axis++) {
        if (shape[axis] < 1)
            return VW_FAIL(VW_ERROR_FORMAT, "its array is empty: it is %s",
                           vw_shape_as_text(rank, shape).text);
        bytes *= (double)shape[axis];
    }
    if (bytes > (double)VW_MAX_ARRAY_BYTES)
        return VW_FAIL(VW_ERROR_FORMAT, "it declares %.3g bytes, and the limit is %d GiB", bytes,
                       (int)(VW_MAX_ARRAY_BYTES >> 30));
    VW_TRY(vw_input_expect(input, bytes));

    const vw_tensor made =
        vw_tensor_packed(VW_HOST, malloc((size_t)bytes), type.dtype, rank, shape);
    if (!made.data)
        return VW_OUT_OF_MEMORY();
    const vw_status status = read_elements(input, type, &made);
    if (status == VW_OK)
        *array = made;
    else
        free(made.data);
    return status;
}
