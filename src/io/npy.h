/* NumPy's NPY files. */
#ifndef VW_IO_NPY_H
#define VW_IO_NPY_H

#include "io/input_file.h"

#define VW_NPY_SIGNATURE "\x93NUMPY"

/* Whether `path` is a file that starts as NPY does. A pipe is not, and is left unread. */
bool vw_is_npy(const char *path);

/* Reads an array of numbers, whose data the caller frees. Its strides give the file's order. bool
 * becomes uint8, and uint64 becomes int64. */
vw_status vw_npy_read(const char *path, vw_tensor *array);

/* As vw_npy_read(), from the start of a file that is open. */
vw_status vw_npy_decode(vw_input *input, vw_tensor *array);

/* As vw_npy_read(), but converted to row-major float64. */
vw_status vw_npy_read_doubles(const char *path, vw_tensor *array);

/* Writes a host tensor with any strides, in C order. bfloat16, which NumPy lacks, is widened. */
vw_status vw_npy_write(const char *path, const vw_tensor *array);

#endif
