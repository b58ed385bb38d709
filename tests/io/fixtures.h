/* Small files to read. */
#ifndef VW_TESTS_IO_FIXTURES_H
#define VW_TESTS_IO_FIXTURES_H

#include "support/test.h"

/* Images of one value, in folders that are made as needed. */
void write_flat_depth(const char *path, int width, int height, uint16_t value);
void write_flat_color(const char *path, int width, int height, uint8_t value);

/* The path of a scratch file, table.txt, that holds `text` until the next call. */
const char *file_with(const char *text);

/* The same for array.npy, with a header that is given without its braces. */
const char *npy_with(int version, const char *header, const void *elements, size_t size);

/* Reads a file, checks whatever came of it, and frees that. */
typedef vw_status read_fn(const char *path);

/* Has `read` try the file cut at every length, and with seeded damage. Each failure must name the
 * file. Returns how many of the cuts it accepted. */
int read_damaged_copies(const char *path, read_fn *read);

#endif
