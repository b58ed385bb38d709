/* What the two threads of a watch have in common: watch.c is the display's, and watch_scan.c the
 * fusion's. There are two snapshots, so that one can be drawn while the other is lent. */
#ifndef VW_VIEW_WATCH_H
#define VW_VIEW_WATCH_H

#include "core/status.h"
#include "view/snapshot.h"

#include <pthread.h>

typedef enum vw_loan {
    VW_LOAN_NONE,
    VW_LOAN_OFFERED, /* the snapshot is mapped, and the fusion's to fill */
    VW_LOAN_FILLED,
} vw_loan;

/* What the caption says of the scan. */
typedef struct vw_scan_news {
    double rate; /* frames a second */
    bool has_ended;
} vw_scan_news;

struct vw_watch {
    vw_watch_options options;
    bool has_window;
    const vw_context *display_context;

    /* The fusion's alone. */
    vw_trajectory *path;
    int64_t frames;
    bool was_skipped;
    int64_t frames_seen;      /* of the fusion's count */
    int64_t corrections_seen; /* of the fusion's path */
    int64_t granted;          /* the changes of the wish that it last filled for */
    bool owes_picture;        /* of a later frame than it last filled for, or a finer one */
    double rested_at;         /* vw_seconds() from when it can spare time for another */
    double counted_at;        /* since when it has fused ... */
    int counted;              /* ... so many frames */

    pthread_mutex_t lock; /* for the rest */
    pthread_cond_t changed;
    vw_camera sensor; /* of zero width until the first frame */
    vw_loan loan;
    vw_snapshot *lent;
    bool is_new_frame; /* the filled one is the first of its frame */
    vw_wish wish;
    vw_scan_news news;
    bool is_paused;
    int steps; /* that it may take while paused */
    vw_watch_order order;
    bool has_returned;
    vw_status status; /* the first failure of either thread, after which nothing is drawn */
    char error[VW_MESSAGE_SIZE];
};

/* These need the lock. The second keeps this thread's error message, and takes VW_OK too. */
void vw_watch_signal(vw_watch *watch);
void vw_watch_fail(vw_watch *watch, vw_status status);

#endif
