/* The fusion's side of a watch. */
#include "core/clock.h"
#include "fusion/fusion.h"
#include "view/watch.h"

#include <stdio.h>

/* Of a running scan's time, the most that goes into filling snapshots. */
static const double SPARE_SHARE = 0.05;

void vw_watch_signal(vw_watch *watch)
{
    pthread_cond_broadcast(&watch->changed);
    if (watch->has_window)
        vw_window_wake();
}

void vw_watch_fail(vw_watch *watch, vw_status status)
{
    if (status == VW_OK || watch->status != VW_OK)
        return;
    watch->status = status;
    snprintf(watch->error, sizeof watch->error, "%s", vw_last_error());
    vw_watch_signal(watch);
}

/* A negative fy means that the sensor's y points up, so it is rolled to stand upright. */
static vw_status follow_path(vw_watch *watch, const vw_fusion *fusion)
{
    const vw_pose roll = {.rotation = {{-1, 0, 0}, {0, -1, 0}, {0, 0, 1}}};
    const vw_trajectory *path = vw_fusion_trajectory(fusion);
    if (fusion->state.corrections != watch->corrections_seen || path->count < watch->path->count)
        watch->path->count = 0;
    watch->frames_seen = fusion->state.frames;
    watch->corrections_seen = fusion->state.corrections;
    for (size_t i = watch->path->count; i < path->count; i++) {
        const vw_timed_pose *next = &path->poses[i];
        const vw_pose pose =
            watch->sensor.fy < 0 ? vw_pose_compose(&next->pose, &roll) : next->pose;
        VW_TRY(vw_trajectory_append(watch->path, next->time, &pose));
    }
    return VW_OK;
}

static void note_frame(vw_watch *watch, const vw_fusion *fusion)
{
    const pinhole *lens = &fusion->measurer.maps.levels[0].camera;
    const bool is_first = watch->sensor.width == 0;
    watch->sensor = (vw_camera){lens->width, lens->height, lens->fx, lens->fy, lens->cx, lens->cy};
    if (is_first)
        vw_watch_signal(watch);
    if (fusion->context == watch->display_context)
        vw_watch_fail(watch,
                      VW_FAIL(VW_ERROR_ARGUMENT, "the scan fuses on the viewer's context, "
                                                 "which is another thread's; open one more"));
    vw_watch_fail(watch, follow_path(watch, fusion));
    watch->owes_picture = true;
}

static void measure_rate(vw_watch *watch)
{
    const double now = vw_seconds(), span = 0.5;
    if (watch->counted++ == 0)
        watch->counted_at = now;
    else if (now - watch->counted_at > span || watch->news.rate == 0)
        watch->news.rate = (watch->counted - 1) / (now - watch->counted_at);
    if (now - watch->counted_at > span)
        watch->counted = 0;
}

/* Lets go of the lock while it works. A CPU casts a quarter of the rays while it is in a hurry. */
static void fill(vw_watch *watch, vw_fusion *fusion, bool is_hurried, bool is_new_frame)
{
    vw_snapshot *snapshot = watch->lent;
    const double start = vw_seconds();
    const bool fits_sensor = snapshot->sensor.width == watch->sensor.width &&
                             snapshot->sensor.height == watch->sensor.height;
    snapshot->wish = watch->wish;
    snapshot->frame = watch->frames;
    snapshot->was_skipped = watch->was_skipped;
    snapshot->coarseness = is_hurried && !vw_on_gpu(fusion->context) ? 2 : 1;
    pthread_mutex_unlock(&watch->lock);
    const vw_status status =
        fits_sensor ? vw_snapshot_fill(snapshot, fusion, watch->path)
                    : VW_FAIL(VW_ERROR_ARGUMENT, "the watched frames have changed their size");
    pthread_mutex_lock(&watch->lock);
    vw_watch_fail(watch, status);
    watch->rested_at = start + (vw_seconds() - start) / SPARE_SHARE;
    watch->granted = snapshot->wish.changes;
    watch->owes_picture = snapshot->coarseness > 1;
    watch->is_new_frame = is_new_frame;
    watch->loan = VW_LOAN_FILLED;
    vw_watch_signal(watch);
}

static bool goes_on(const vw_watch *watch)
{
    return watch->order == VW_WATCH_GO_ON && watch->status == VW_OK;
}

/* Serves the display for as long as the scan stands still. */
static void idle(vw_watch *watch, vw_fusion *fusion)
{
    while (goes_on(watch) && (watch->news.has_ended || (watch->is_paused && !watch->steps))) {
        const bool has_moved = watch->granted != watch->wish.changes;
        watch->counted = 0;
        if (watch->loan == VW_LOAN_OFFERED && (has_moved || watch->owes_picture))
            fill(watch, fusion, has_moved, false);
        else
            pthread_cond_wait(&watch->changed, &watch->lock);
    }
    watch->steps -= watch->steps > 0 && goes_on(watch);
}

/* Lets go of the lock. */
static vw_watch_order take_order(vw_watch *watch)
{
    const vw_watch_order order = watch->order;
    if (order == VW_WATCH_RESET) {
        watch->order = VW_WATCH_GO_ON;
        watch->news = (vw_scan_news){0};
        watch->path->count = 0;
        watch->frames = watch->frames_seen = 0;
        watch->rested_at = 0;
    }
    pthread_mutex_unlock(&watch->lock);
    return order;
}

vw_watch_order vw_watch_frame(vw_watch *watch, vw_fusion *fusion)
{
    if (!watch || !fusion)
        return VW_WATCH_STOP;
    pthread_mutex_lock(&watch->lock);
    watch->frames++;
    watch->was_skipped = fusion->state.frames == watch->frames_seen;
    note_frame(watch, fusion);
    measure_rate(watch);
    const bool records = watch->options.record != NULL;
    while (records && goes_on(watch) && watch->loan != VW_LOAN_OFFERED)
        pthread_cond_wait(&watch->changed, &watch->lock);
    if (goes_on(watch) && watch->loan == VW_LOAN_OFFERED &&
        (records || vw_seconds() >= watch->rested_at))
        fill(watch, fusion, !records, true);
    idle(watch, fusion);
    return take_order(watch);
}

vw_watch_order vw_watch_linger(vw_watch *watch, vw_fusion *fusion)
{
    if (!watch || !fusion || !watch->has_window)
        return VW_WATCH_STOP;
    pthread_mutex_lock(&watch->lock);
    note_frame(watch, fusion);
    watch->news.has_ended = true;
    idle(watch, fusion);
    const vw_watch_order order = take_order(watch);
    return order == VW_WATCH_RESET ? order : VW_WATCH_STOP;
}
