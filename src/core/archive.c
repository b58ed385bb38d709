/* A file is the signature, the version, one Zstandard frame, the size of that frame's content in 64
 * bits, and zlib's CRC-32 of all that. */
#include "core/archive.h"

#include "core/array.h"
#include "core/elements.h"
#include "core/geometry.h"
#include "core/number.h"
#include "core/output_file.h"
#include "core/path.h"

#include <errno.h>
#include <stdio.h>
#include <sys/stat.h>
#include <zlib.h>
#include <zstd.h>

_Static_assert(!VW_HOST_IS_BIG_ENDIAN, "values are stored as they lie in memory");

enum {
    BUFFER_BYTES = 1 << 17,
    LEVEL = 1,         /* higher ones save a few percent of noisy voxels, in twice the time */
    MAX_RATIO = 32768, /* four bytes stand for a block of 128 KiB at most */
};

typedef struct header {
    char signature[8];
    uint32_t version;
} header;

typedef struct __attribute__((packed)) trailer {
    uint64_t content_bytes;
    uint32_t checksum;
} trailer;

struct vw_archive {
    const char *path;
    vw_status status;
    uint64_t content_bytes; /* written so far, or left to read */
    uint32_t checksum;

    vw_output *output;
    ZSTD_CCtx *packer;

    FILE *input;
    ZSTD_DCtx *unpacker;
    ZSTD_inBuffer packed; /* in the buffer */

    uint8_t buffer[BUFFER_BYTES];
};

static void put(vw_archive *self, const void *bytes, size_t size)
{
    self->checksum = (uint32_t)crc32_z(self->checksum, bytes, size);
    vw_output_write(self->output, bytes, size);
}

static vw_status pack(vw_archive *self, const void *bytes, size_t size, ZSTD_EndDirective directive)
{
    ZSTD_inBuffer from = {bytes, size, 0};
    for (size_t pending = 1; from.pos < from.size || (directive == ZSTD_e_end && pending);) {
        ZSTD_outBuffer to = {self->buffer, sizeof self->buffer, 0};
        pending = ZSTD_compressStream2(self->packer, &to, &from, directive);
        if (ZSTD_isError(pending))
            return VW_FAIL(VW_ERROR_MEMORY, "cannot compress %s: %s", self->path,
                           ZSTD_getErrorName(pending));
        put(self, to.dst, to.pos);
    }
    self->content_bytes += size;
    return VW_OK;
}

static vw_status damaged(const vw_archive *self, const char *what)
{
    return VW_FAIL(VW_ERROR_FORMAT, "%s is damaged: %s", self->path, what);
}

static vw_status unpack(vw_archive *self, void *bytes, size_t size)
{
    if (size > self->content_bytes)
        return damaged(self, "it ends too soon");
    self->content_bytes -= size;
    for (ZSTD_outBuffer to = {bytes, size, 0}; to.pos < to.size;) {
        if (self->packed.pos == self->packed.size)
            self->packed = (ZSTD_inBuffer){
                self->buffer, fread(self->buffer, 1, sizeof self->buffer, self->input), 0};
        const size_t before = to.pos;
        const size_t hint = ZSTD_decompressStream(self->unpacker, &to, &self->packed);
        if (ZSTD_isError(hint) || (self->packed.size == 0 && to.pos == before))
            return damaged(self, "it cannot be unpacked");
    }
    return VW_OK;
}

static vw_status start_writing(vw_archive *self, const vw_archive_format *format)
{
    header start = {.version = format->version};
    memcpy(start.signature, format->signature, sizeof start.signature);
    self->packer = ZSTD_createCCtx();
    if (!self->packer)
        return VW_OUT_OF_MEMORY();
    ZSTD_CCtx_setParameter(self->packer, ZSTD_c_compressionLevel, LEVEL);
    VW_TRY(vw_output_open(self->path, &self->output));
    put(self, &start, sizeof start);
    return VW_OK;
}

static vw_status finish_writing(vw_archive *self)
{
    VW_TRY(pack(self, NULL, 0, ZSTD_e_end));
    put(self, &self->content_bytes, sizeof self->content_bytes);
    vw_output_write(self->output, &self->checksum, sizeof self->checksum);
    return vw_output_commit(&self->output);
}

static vw_status verify(vw_archive *self, uint64_t file_bytes)
{
    trailer end;
    if (file_bytes < sizeof(header) + sizeof end)
        return damaged(self, "it is cut short");
    uint64_t left = file_bytes - sizeof end;
    size_t size = 1;
    for (fseeko(self->input, 0, SEEK_SET); left > 0 && size > 0; left -= size) {
        size = fread(self->buffer, 1, left < BUFFER_BYTES ? left : BUFFER_BYTES, self->input);
        self->checksum = (uint32_t)crc32_z(self->checksum, self->buffer, size);
    }
    if (fread(&end, sizeof end, 1, self->input) != 1 ||
        fseeko(self->input, sizeof(header), SEEK_SET) != 0)
        return vw_file_error("read", self->path, errno);
    if (crc32_z(self->checksum, (const uint8_t *)&end, sizeof end.content_bytes) != end.checksum ||
        end.content_bytes / MAX_RATIO > file_bytes)
        return damaged(self, "its checksum is wrong, so it was cut short or changed");
    self->content_bytes = end.content_bytes;
    return VW_OK;
}

static vw_status start_reading(vw_archive *self, const vw_archive_format *format)
{
    struct stat about;
    header start = {0};
    if (stat(self->path, &about) != 0)
        return vw_file_error("open", self->path, errno);
    if (S_ISREG(about.st_mode)) {
        self->input = fopen(self->path, "rbe");
        if (!self->input)
            return vw_file_error("open", self->path, errno);
    }
    if (!self->input || fread(&start, 1, sizeof start, self->input) < sizeof start.signature ||
        memcmp(start.signature, format->signature, sizeof start.signature) != 0)
        return VW_FAIL(VW_ERROR_FORMAT, "%s is not %s", self->path, format->name);
    if (start.version > format->version)
        return VW_FAIL(
            VW_ERROR_FORMAT,
            "%s has version %u of its format, and this Voxweld reads up to %u; upgrade it",
            self->path, start.version, format->version);
    VW_TRY(verify(self, (uint64_t)about.st_size));
    self->unpacker = ZSTD_createDCtx();
    return self->unpacker ? VW_OK : VW_OUT_OF_MEMORY();
}

typedef vw_status start_fn(vw_archive *self, const vw_archive_format *format);

static vw_status make(const char *path, const vw_archive_format *format, start_fn *start,
                      vw_archive **archive)
{
    *archive = calloc(1, sizeof **archive);
    if (!*archive)
        return VW_OUT_OF_MEMORY();
    (*archive)->path = path;
    const vw_status status = start(*archive, format);
    if (status != VW_OK)
        vw_archive_close(archive, status);
    return status;
}

vw_status vw_archive_create(const char *path, const vw_archive_format *format, vw_archive **archive)
{
    return make(path, format, start_writing, archive);
}

vw_status vw_archive_open(const char *path, const vw_archive_format *format, vw_archive **archive)
{
    return make(path, format, start_reading, archive);
}

vw_status vw_archive_close(vw_archive **archive, vw_status status)
{
    vw_archive *self = *archive;
    status = self->status != VW_OK ? self->status : status;
    if (self->output && status == VW_OK)
        status = finish_writing(self);
    vw_output_discard(&self->output);
    ZSTD_freeCCtx(self->packer);
    ZSTD_freeDCtx(self->unpacker);
    if (self->input)
        fclose(self->input);
    free(self);
    *archive = NULL;
    return status;
}

bool vw_archive_reads(const vw_archive *archive)
{
    return archive->input != NULL;
}

vw_status vw_archive_status(const vw_archive *archive)
{
    return archive->status;
}

bool vw_archive_check(vw_archive *archive, bool holds, const char *what)
{
    if (!holds && archive->input && archive->status == VW_OK)
        archive->status =
            VW_FAIL(VW_ERROR_FORMAT, "%s is damaged: %s is wrong", archive->path, what);
    return archive->status == VW_OK;
}

void vw_archive_bytes(vw_archive *archive, void *bytes, size_t size)
{
    if (archive->status == VW_OK)
        archive->status = archive->input ? unpack(archive, bytes, size)
                                         : pack(archive, bytes, size, ZSTD_e_continue);
    if (archive->status != VW_OK && archive->input)
        memset(bytes, 0, size);
}

void vw_archive_flag(vw_archive *archive, bool *flag)
{
    uint8_t byte = *flag;
    VW_ARCHIVE(archive, byte);
    *flag = byte != 0;
}

void vw_archive_reals(vw_archive *archive, double *reals, int count)
{
    vw_archive_bytes(archive, reals, (size_t)count * sizeof *reals);
    vw_archive_check(archive, vw_all_finite(reals, count), "a number");
}

void vw_archive_pose(vw_archive *archive, vw_pose *pose)
{
    vw_pose repaired;
    VW_ARCHIVE(archive, *pose);
    if (archive->input && archive->status == VW_OK)
        vw_archive_check(archive, vw_pose_check(pose, "", &repaired) == VW_OK, "a pose");
}

void vw_archive_int(vw_archive *archive, int *value, int least, int most)
{
    VW_ARCHIVE(archive, *value);
    if (!vw_archive_check(archive, *value >= least && *value <= most, "an index") && archive->input)
        *value = least;
}

void vw_archive_count(vw_archive *archive, size_t *count, size_t item_bytes)
{
    uint64_t stored = *count;
    VW_ARCHIVE(archive, stored);
    const bool fits = stored <= archive->content_bytes / item_bytes && stored <= INT32_MAX;
    *count = vw_archive_check(archive, fits, "a count") || !archive->input ? stored : 0;
}

void *vw_archive_items(vw_archive *archive, void *items, size_t *count, size_t item_size)
{
    if (!archive->input)
        return items;
    void *made = vw_array_create(*count, item_size);
    if (!made) {
        *count = 0;
        archive->status = archive->status == VW_OK ? VW_OUT_OF_MEMORY() : archive->status;
    }
    return made;
}
