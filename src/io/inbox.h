/* Reads records of one size from a file descriptor, on a thread of its own, so that the writer does
 * not wait while the caller works on the one before. */
#ifndef VW_IO_INBOX_H
#define VW_IO_INBOX_H

#include <voxweld/core.h>

typedef struct vw_inbox vw_inbox;

typedef struct vw_inbox_options {
    int descriptor;
    size_t record_bytes;
    int64_t start, stop, step; /* the records that are wanted */
    bool keeps_newest;         /* a record replaces the one that waits, and does not wait itself */
} vw_inbox_options;

vw_status vw_inbox_create(const vw_inbox_options *options, vw_inbox **inbox);

void vw_inbox_destroy(vw_inbox **inbox);

/* Waits for a record, which is valid until the next call; null after the last. If the input failed
 * or ended within a record, one call fails before that. */
vw_status vw_inbox_take(vw_inbox *inbox, const uint8_t **record, int64_t *number);

/* Stops the reading. Safe in a signal handler. */
void vw_inbox_interrupt(const vw_inbox *inbox);

#endif
