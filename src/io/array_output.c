#include "io/array_output.h"

#include "core/elements.h"
#include "core/output_file.h"
#include "core/path.h"

#include <stdlib.h>

#define ZLIB_CONST
#include <zlib.h>

enum {
    GZIP_WINDOW_BITS = MAX_WBITS + 16, /* zlib's way to ask for gzip's wrapper */
    DEFAULT_MEMORY_LEVEL = 8,
    PIECE_BYTES = 1 << 15,
};

static void deflate_piece(z_stream *stream, const uint8_t *bytes, size_t size, int flush,
                          vw_output *output)
{
    stream->next_in = bytes;
    stream->avail_in = (uInt)size;
    do {
        uint8_t deflated[PIECE_BYTES];
        stream->next_out = deflated;
        stream->avail_out = sizeof deflated;
        deflate(stream, flush);
        vw_output_write(output, deflated, sizeof deflated - stream->avail_out);
    } while (stream->avail_out == 0);
    stream->next_out = NULL;
}

static vw_status write_gzipped(vw_output *output, const void *header, size_t header_size,
                               const uint8_t *data, size_t size)
{
    z_stream stream = {0};
    if (deflateInit2(&stream, Z_BEST_SPEED, Z_DEFLATED, GZIP_WINDOW_BITS, DEFAULT_MEMORY_LEVEL,
                     Z_DEFAULT_STRATEGY) != Z_OK)
        return VW_OUT_OF_MEMORY();
    deflate_piece(&stream, header, header_size, Z_NO_FLUSH, output);
    for (; size > PIECE_BYTES; size -= PIECE_BYTES, data += PIECE_BYTES)
        deflate_piece(&stream, data, PIECE_BYTES, Z_NO_FLUSH, output);
    deflate_piece(&stream, data, size, Z_FINISH, output);
    deflateEnd(&stream);
    return VW_OK;
}

static vw_status write_packed(const char *path, const void *header, size_t header_size,
                              const vw_tensor *array)
{
    vw_output *output;
    VW_TRY(vw_output_open(path, &output));
    vw_status status = VW_OK;
    if (vw_path_ends_in(path, ".gz")) {
        status = write_gzipped(output, header, header_size, array->data, vw_tensor_span(array));
    } else {
        vw_output_write(output, header, header_size);
        vw_output_write(output, array->data, vw_tensor_span(array));
    }
    if (status == VW_OK)
        return vw_output_commit(&output);
    vw_output_discard(&output);
    return status;
}

vw_status vw_array_file_write(const char *path, const void *header, size_t header_size,
                              const vw_tensor *array, vw_dtype dtype)
{
    if (array->dtype == dtype && vw_tensor_is_packed(array))
        return write_packed(path, header, header_size, array);
    vw_tensor packed;
    VW_TRY(vw_pack_elements(array, dtype, &packed));
    const vw_status status = write_packed(path, header, header_size, &packed);
    free(packed.data);
    return status;
}
