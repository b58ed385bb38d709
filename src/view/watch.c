/* The display's side of a watch. */
#include "view/watch.h"

#include "core/clock.h"
#include "core/options.h"
#include "core/path.h"
#include "view/captions.h"
#include "view/sharing.h"
#include "view/viewer.h"

#include <voxweld/io.h>

#include <stdio.h>
#include <unistd.h>

VW_OPTIONS_END_WITH(vw_watch_options, frames);

void vw_watch_options_init(vw_watch_options *options, size_t size)
{
    const vw_watch_options defaults = {0};
    vw_options_init(options, size, &defaults, sizeof defaults);
}

typedef struct display {
    vw_viewer *viewer;
    vw_scan_fn *scan;
    void *user;
    vw_watch watch;

    vw_snapshot snapshots[2];
    vw_snapshot *shown; /* null until the first is filled */
    bool is_stale;
    double offered_at;
    int64_t recorded;

    /* The watch's, as they were when this thread last had the lock. */
    vw_scan_news news;
    int64_t changes;
    bool is_paused;
} display;

static void *run_scan(void *argument)
{
    display *self = argument;
    vw_watch *watch = &self->watch;
    self->scan(self->user, watch);
    pthread_mutex_lock(&watch->lock);
    watch->has_returned = true;
    vw_watch_signal(watch);
    pthread_mutex_unlock(&watch->lock);
    return NULL;
}

static void update_wish(const vw_viewer *viewer, vw_wish *wish)
{
    *wish = (vw_wish){viewer->rig, viewer->up, .aims = viewer->needs_aim && !viewer->is_placed,
                      .fits = !viewer->is_placed, .changes = wish->changes + 1};
}

static void take_input(display *self)
{
    vw_viewer *viewer = self->viewer;
    vw_watch *watch = &self->watch;
    const vw_area earlier = viewer->area;
    self->is_stale |= viewer->window && vw_window_wait(viewer->window, 0);
    const vw_user_input input = vw_viewer_take_input(viewer);
    const bool was_resized =
        earlier.width != viewer->area.width || earlier.height != viewer->area.height;
    self->is_stale |= *input.typed || was_resized;

    pthread_mutex_lock(&watch->lock);
    if (vw_input_moves(&input) || was_resized || strpbrk(input.typed, "fu")) {
        update_wish(viewer, &watch->wish);
        self->is_stale = true;
    }
    for (const char *key = input.typed; *key; key++) {
        watch->steps += *key == '.' && watch->is_paused;
        watch->is_paused = *key == '.' || watch->is_paused != (*key == ' ');
        if (*key == 'r' && watch->order == VW_WATCH_GO_ON)
            watch->order = VW_WATCH_RESET;
        watch->steps = *key == 'r' || !watch->is_paused ? 0 : watch->steps;
    }
    if (viewer->is_closed)
        watch->order = VW_WATCH_STOP;
    self->changes = watch->wish.changes;
    self->is_paused = watch->is_paused;
    self->news = watch->news;
    pthread_cond_broadcast(&watch->changed);
    pthread_mutex_unlock(&watch->lock);
}

/* Shows the lent snapshot from now on, if it has been filled. */
static vw_status collect(display *self, bool *is_new_frame)
{
    vw_watch *watch = &self->watch;
    vw_viewer *viewer = self->viewer;
    pthread_mutex_lock(&watch->lock);
    const bool is_filled = watch->loan == VW_LOAN_FILLED && watch->status == VW_OK;
    *is_new_frame = is_filled && watch->is_new_frame;
    if (is_filled) {
        self->shown = watch->lent;
        self->news = watch->news;
        watch->loan = VW_LOAN_NONE;
        const vw_area area = vw_free_area(viewer->area, &watch->sensor);
        if (self->shown->wish.changes == self->changes)
            viewer->rig = self->shown->wish.rig;
        if (area.width != self->shown->free_area.width ||
            area.height != self->shown->free_area.height)
            self->changes = ++watch->wish.changes; /* it was lent before a resize */
    }
    pthread_mutex_unlock(&watch->lock);
    self->is_stale |= is_filled;
    return is_filled ? vw_shared_unmap(self->shown->buffers, VW_SNAPSHOT_MAPS) : VW_OK;
}

/* Seconds until the next may be lent. Not every display makes a swap wait. */
static double until_due(const display *self)
{
    return self->watch.options.record ? 0 : self->offered_at + VW_FRAME_SECONDS - vw_seconds();
}

static vw_status offer(display *self)
{
    vw_watch *watch = &self->watch;
    pthread_mutex_lock(&watch->lock);
    const vw_camera sensor = watch->sensor;
    const bool is_wanted = watch->loan == VW_LOAN_NONE && sensor.width > 0 && !watch->has_returned;
    pthread_mutex_unlock(&watch->lock);
    if (!is_wanted || until_due(self) > 0)
        return VW_OK;
    vw_snapshot *spare = &self->snapshots[self->shown == &self->snapshots[0]];
    self->offered_at = vw_seconds();
    VW_TRY(vw_snapshot_lend(self->viewer->sharing, self->viewer->area, &sensor, spare));
    pthread_mutex_lock(&watch->lock);
    watch->lent = spare;
    watch->loan = VW_LOAN_OFFERED;
    pthread_cond_broadcast(&watch->changed);
    pthread_mutex_unlock(&watch->lock);
    return VW_OK;
}

static void describe(const display *self, char *text, size_t size)
{
    static const char *const TRACKING[] = {
        [VW_TRACKING_OK] = "tracking",
        [VW_TRACKING_NO_DEPTH] = "LOST: too little depth",
        [VW_TRACKING_NO_OVERLAP] = "LOST: off the model",
        [VW_TRACKING_NOT_CONVERGED] = "LOST: no pose fits",
        [VW_TRACKING_UNKNOWN_PLACE] = "LOST: show a place seen before",
    };
    const vw_fusion_state *state = &self->shown->state;
    char total[32] = "", pace[48] = "";
    if (self->watch.options.frames > 0)
        snprintf(total, sizeof total, " of %lld", (long long)self->watch.options.frames);
    if (self->news.has_ended || self->is_paused)
        snprintf(pace, sizeof pace, "    %s", self->news.has_ended ? "finished" : "paused");
    else if (!self->watch.options.record && self->news.rate > 0) /* which a recording would set */
        snprintf(pace, sizeof pace, "    fusing %.0f frames/s", self->news.rate);
    snprintf(text, size, "frame %lld%s    %s    %lld lost%s", (long long)self->shown->frame, total,
             self->shown->was_skipped ? "skipped" : TRACKING[state->tracking],
             (long long)state->frames_lost, pace);
}

static vw_status draw(display *self)
{
    vw_viewer *viewer = self->viewer;
    const vw_snapshot *shown = self->shown;
    const double started = vw_seconds();
    vw_area area = viewer->area;
    char caption[160] = "waiting for the first frame";
    if (shown) {
        const vw_rig *rig = shown->wish.changes == self->changes ? NULL : &viewer->rig;
        VW_TRY(vw_snapshot_draw(&viewer->renderer, shown, area, rig, &viewer->style,
                                viewer->text_scale));
        area = vw_free_area(area, &shown->sensor);
        describe(self, caption, sizeof caption);
    } else {
        VW_TRY(vw_renderer_begin(&viewer->renderer, area.width, area.height, false));
        vw_renderer_flatten(&viewer->renderer);
    }
    VW_TRY(vw_draw_caption(&viewer->renderer, area, VW_BOTTOM_LEFT, viewer->text_scale, caption,
                           shown && shown->state.tracking != VW_TRACKING_OK));
    self->is_stale = false;
    return vw_viewer_finish(viewer, area, started,
                            "\nspace\tpause\ndot (.)\tone frame\nR\tstart again");
}

static vw_status name_picture(const display *self, int64_t number, vw_path *path)
{
    char name[48];
    snprintf(name, sizeof name, "frame-%06lld.png", (long long)number);
    return vw_path_join(self->watch.options.record, name, path);
}

static vw_status record(display *self)
{
    vw_path path;
    VW_TRY(name_picture(self, self->recorded++, &path));
    return vw_viewer_write(self->viewer, path.text);
}

/* The end of a longer recording would pass for that of this one. */
static void remove_earlier_pictures(const display *self)
{
    vw_path path;
    for (int64_t number = self->recorded; number > 0; number++)
        if (name_picture(self, number, &path) != VW_OK || unlink(path.text) != 0)
            return;
}

static vw_status take_turn(display *self)
{
    bool is_new_frame;
    take_input(self);
    VW_TRY(collect(self, &is_new_frame));
    VW_TRY(offer(self));
    if (self->is_stale)
        VW_TRY(draw(self));
    return is_new_frame && self->watch.options.record ? record(self) : VW_OK;
}

/* Until there is something to do. Returns false if there never will be. */
static bool rest(display *self)
{
    vw_watch *watch = &self->watch;
    pthread_mutex_lock(&watch->lock);
    while (!watch->has_window && watch->status == VW_OK && !watch->has_returned &&
           (watch->loan == VW_LOAN_OFFERED || watch->sensor.width == 0))
        pthread_cond_wait(&watch->changed, &watch->lock);
    const bool is_filled = watch->loan == VW_LOAN_FILLED;
    const bool can_offer = watch->loan == VW_LOAN_NONE && watch->sensor.width > 0;
    const bool goes_on =
        watch->status == VW_OK && !self->viewer->is_closed && (is_filled || !watch->has_returned);
    pthread_mutex_unlock(&watch->lock);

    const double seconds = can_offer ? until_due(self) : 1;
    if (goes_on && !is_filled && watch->has_window)
        vw_window_wait(self->viewer->window, seconds);
    else if (goes_on && can_offer && seconds > 0)
        nanosleep(&(struct timespec){.tv_nsec = (long)(1e9 * seconds)}, NULL);
    return goes_on;
}

/* After a failure the scan goes on, and closing the window must still stop it. */
static void wait_unseen(display *self)
{
    vw_watch *watch = &self->watch;
    for (bool is_first = true; vw_viewer_is_open(self->viewer); is_first = false) {
        pthread_mutex_lock(&watch->lock);
        const bool has_returned = watch->has_returned;
        pthread_mutex_unlock(&watch->lock);
        if (has_returned)
            return;
        if (is_first)
            vw_log(VW_LOG_WARNING, "the scan goes on unseen: %s", watch->error);
        vw_window_wait(self->viewer->window, 1);
        take_input(self);
    }
}

static vw_status run(display *self)
{
    vw_watch *watch = &self->watch;
    pthread_t thread;
    update_wish(self->viewer, &watch->wish);
    const int refusal = pthread_create(&thread, NULL, run_scan, self);
    if (refusal)
        return VW_FAIL(VW_ERROR_MEMORY, "cannot start the scan's thread: %s", strerror(refusal));
    do {
        const vw_status status = take_turn(self);
        pthread_mutex_lock(&watch->lock);
        vw_watch_fail(watch, status);
        pthread_mutex_unlock(&watch->lock);
    } while (rest(self));
    wait_unseen(self);
    pthread_join(thread, NULL);
    if (watch->status == VW_OK)
        remove_earlier_pictures(self);
    return watch->status == VW_OK ? VW_OK : VW_FAIL(watch->status, "%s", watch->error);
}

vw_status vw_viewer_watch(vw_viewer *viewer, const vw_watch_options *options, vw_scan_fn *scan,
                          void *user)
{
    VW_REQUIRE(viewer);
    VW_REQUIRE(scan);
    display self = {
        .viewer = viewer,
        .scan = scan,
        .user = user,
        .watch = {.options = vw_watch_defaults(),
                  .has_window = viewer->window != NULL,
                  .display_context = viewer->sharing->info.context,
                  .lock = PTHREAD_MUTEX_INITIALIZER,
                  .changed = PTHREAD_COND_INITIALIZER},
    };
    vw_watch *watch = &self.watch;
    VW_TRY(vw_options_read(&watch->options, sizeof watch->options, options, "vw_watch_defaults"));
    VW_TRY(vw_sharing_enter(viewer->sharing));
    if (watch->options.record)
        VW_TRY(vw_folder_prepare(watch->options.record));
    VW_TRY(vw_trajectory_create(&watch->path));
    const vw_status status = run(&self);
    vw_trajectory_destroy(&watch->path);
    for (int i = 0; i < 2; i++)
        vw_snapshot_release(&self.snapshots[i]);
    viewer->drawn_writes = viewer->sharing->writes; /* so that the last picture can be read */
    return status;
}
