/* A versioned, compressed and checksummed file of little-endian values. Each call moves a value in
 * the archive's direction, so one function describes a format for both writing and reading.
 *
 * The first failure is remembered. After it, reading gives zeros and writing does nothing. */
#ifndef VW_CORE_ARCHIVE_H
#define VW_CORE_ARCHIVE_H

#include "core/status.h"

#include <voxweld/geometry.h>

typedef struct vw_archive vw_archive;

typedef struct vw_archive_format {
    const char *name; /* "a saved volume" */
    char signature[8];
    uint32_t version; /* that is written, and the latest that is read */
} vw_archive_format;

/* `path` must outlast the archive. */
vw_status vw_archive_create(const char *path, const vw_archive_format *format,
                            vw_archive **archive);

/* Verifies the checksum of the whole file first. */
vw_status vw_archive_open(const char *path, const vw_archive_format *format, vw_archive **archive);

/* Returns the first failure, or else `status`. Only if that is VW_OK does a new file appear. */
vw_status vw_archive_close(vw_archive **archive, vw_status status);

bool vw_archive_reads(const vw_archive *archive);
vw_status vw_archive_status(const vw_archive *archive);

/* When reading, fails unless `holds`, saying that `what` is wrong. Returns whether all is well. */
bool vw_archive_check(vw_archive *archive, bool holds, const char *what);

void vw_archive_bytes(vw_archive *archive, void *bytes, size_t size);

/* A number, or an array or struct of numbers with no padding. */
#define VW_ARCHIVE(archive, value) vw_archive_bytes(archive, &(value), sizeof(value))

void vw_archive_flag(vw_archive *archive, bool *flag);

/* These check what they read: that it is finite; rigid; from `least` to `most`. */
void vw_archive_reals(vw_archive *archive, double *reals, int count);
void vw_archive_pose(vw_archive *archive, vw_pose *pose);
void vw_archive_int(vw_archive *archive, int *value, int least, int most);

/* A number of items, each of which takes at least `item_bytes` of what follows. After any failure
 * it reads as zero. */
void vw_archive_count(vw_archive *archive, size_t *count, size_t item_bytes);

/* When writing, returns `items`. When reading, returns new ones from vw_array_create(), which the
 * caller frees; or if memory runs out, null, and sets `*count` to zero. */
void *vw_archive_items(vw_archive *archive, void *items, size_t *count, size_t item_size);

#endif
