#ifndef VW_IO_ARRAY_OUTPUT_H
#define VW_IO_ARRAY_OUTPUT_H

#include <voxweld/tensor.h>

/* Writes a file that is a header and then an array: as `dtype`, in row-major order and the host's
 * byte order. It is gzipped if its name ends in .gz. */
vw_status vw_array_file_write(const char *path, const void *header, size_t header_size,
                              const vw_tensor *array, vw_dtype dtype);

#endif
