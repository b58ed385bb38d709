/* The point clouds that the sparse benchmark and tests run on. */
#ifndef VW_BENCH_CLOUDS_H
#define VW_BENCH_CLOUDS_H

#include <stdint.h>

/* Reads little-endian floats, `columns` to a point, that follow a binary PLY's header or fill a raw
 * file. Returns [count, 3] for the caller to free, or null. */
float *read_cloud(const char *path, int columns, int64_t *count);

#endif
