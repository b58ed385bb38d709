/* Makes items 0 to count - 1 ahead of their use, on worker threads, and hands them over in order.
 * Item i is made in slot i % slots, so memory does not depend on the count. The slots are the
 * caller's: this only says who may touch each, and when. */
#ifndef VW_IO_PREFETCH_H
#define VW_IO_PREFETCH_H

#include <voxweld/core.h>

typedef struct vw_prefetch vw_prefetch;

/* Runs on a worker, for several slots at once. */
typedef void vw_make_fn(void *user, int64_t item, int slot);

/* Starts the work at once. */
vw_status vw_prefetch_create(int64_t count, int slots, int threads, vw_make_fn *make, void *user,
                             vw_prefetch **prefetch);

/* Waits for the items that are being made. */
void vw_prefetch_destroy(vw_prefetch **prefetch);

/* Gives the previous item's slot back, and waits for the next item. Returns its slot, or -1 after
 * the last. */
int vw_prefetch_next(vw_prefetch *prefetch);

/* Makes `item` the next. */
void vw_prefetch_seek(vw_prefetch *prefetch, int64_t item);

#endif
