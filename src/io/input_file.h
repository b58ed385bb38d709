/* A binary file that is read from start to end, and may be gzipped. Only vw_input_open() names the
 * file in its messages; the others give a cause, to which vw_input_close() adds the name. */
#ifndef VW_IO_INPUT_FILE_H
#define VW_IO_INPUT_FILE_H

#include "core/status.h"

#include <voxweld/tensor.h>

enum {
    VW_SIGNATURE_BYTES = 132,    /* DICOM's comes last, and ends here */
    VW_MAX_DEFLATE_RATIO = 1032, /* no deflated byte stands for more than this many */
};

/* The most that one array in a file may take. */
#define VW_MAX_ARRAY_BYTES ((uint64_t)64 << 30)

typedef struct vw_input {
    const char *path;
    struct gzFile_s *file;
    uint64_t most_left;                /* bytes; exact unless the file is gzipped */
    uint8_t start[VW_SIGNATURE_BYTES]; /* the first bytes, padded with zeros */
} vw_input;

/* Refuses a pipe, against whose size no declared count could be checked. */
vw_status vw_input_open(const char *path, vw_input *input);

/* Returns `status`, the outcome of the reading, or else that of gzip's checksum. */
vw_status vw_input_close(vw_input *input, vw_status status);

bool vw_input_starts_with(const vw_input *input, const char *signature);

/* Fails if the file cannot hold `bytes` more. Call it before allocating for a declared count. */
vw_status vw_input_expect(const vw_input *input, double bytes);

vw_status vw_input_read(vw_input *input, void *bytes, size_t size);
vw_status vw_input_skip(vw_input *input, uint64_t size);

/* The next byte, or -1 at the end or at damage. */
int vw_input_byte(vw_input *input);

/* How a file stores an array's elements. */
typedef struct vw_stored_type {
    vw_dtype dtype;
    bool swapped;   /* from the host's byte order */
    bool is_uint64; /* read as VW_INT64, and refused if a value does not fit */
} vw_stored_type;

/* Reads a densely packed, row-major array that is not empty. The caller frees its data. */
vw_status vw_input_array(vw_input *input, vw_stored_type type, int rank, const int64_t *shape,
                         vw_tensor *array);

#endif
