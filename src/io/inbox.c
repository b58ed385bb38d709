#include "io/inbox.h"

#include "core/status.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <sys/eventfd.h>
#include <unistd.h>

enum {
    PIPE_BYTES = 1 << 20 /* the most that Linux lets anyone ask for; its default is a sixteenth */
};

struct vw_inbox {
    vw_inbox_options options;
    int alarm; /* an eventfd, readable once the reading is to stop */
    pthread_t thread;
    bool has_thread;
    uint8_t *filling; /* the thread's */
    uint8_t *taken;   /* the caller's */

    pthread_mutex_t lock; /* guards all that follows */
    pthread_cond_t changed;
    uint8_t *waiting;
    int64_t waiting_number; /* negative if none waits */
    bool is_closing, has_ended;

    /* How it ended; the thread's until then. */
    int64_t whole_records;
    size_t leftover_bytes;
    int error_number;
};

static void trade(uint8_t **a, uint8_t **b)
{
    uint8_t *held = *a;
    *a = *b;
    *b = held;
}

/* Returns whether it got a whole one. */
static bool read_record(vw_inbox *self)
{
    const vw_inbox_options *options = &self->options;
    struct pollfd watched[] = {{.fd = options->descriptor, .events = POLLIN},
                               {.fd = self->alarm, .events = POLLIN}};
    for (size_t done = 0; done < options->record_bytes;) {
        const bool is_ready = poll(watched, 2, -1) > 0;
        if (is_ready && watched[1].revents)
            return false;
        const ssize_t got =
            is_ready ? read(options->descriptor, self->filling + done, options->record_bytes - done)
                     : -1;
        if (got < 0 && (errno == EINTR || errno == EAGAIN))
            continue;
        if (got <= 0) {
            self->error_number = got < 0 ? errno : 0;
            self->leftover_bytes = done;
            return false;
        }
        done += (size_t)got;
    }
    return true;
}

static void hand_over(vw_inbox *self, int64_t number)
{
    pthread_mutex_lock(&self->lock);
    while (self->waiting_number >= 0 && !self->options.keeps_newest && !self->is_closing)
        pthread_cond_wait(&self->changed, &self->lock);
    trade(&self->filling, &self->waiting);
    self->waiting_number = number;
    pthread_cond_broadcast(&self->changed);
    pthread_mutex_unlock(&self->lock);
}

static void *read_all(void *argument)
{
    vw_inbox *self = argument;
    const vw_inbox_options *options = &self->options;
    while (self->whole_records < options->stop && read_record(self)) {
        const int64_t number = self->whole_records++;
        if (number >= options->start && (number - options->start) % options->step == 0)
            hand_over(self, number);
    }
    pthread_mutex_lock(&self->lock);
    self->has_ended = true;
    pthread_cond_broadcast(&self->changed);
    pthread_mutex_unlock(&self->lock);
    return NULL;
}

vw_status vw_inbox_create(const vw_inbox_options *options, vw_inbox **inbox)
{
    vw_inbox *self = *inbox = malloc(sizeof *self);
    if (!self)
        return VW_OUT_OF_MEMORY();
    *self = (vw_inbox){
        .options = *options,
        .alarm = eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK),
        .filling = malloc(options->record_bytes),
        .taken = malloc(options->record_bytes),
        .waiting = malloc(options->record_bytes),
        .waiting_number = -1,
    };
    pthread_mutex_init(&self->lock, NULL);
    pthread_cond_init(&self->changed, NULL);
    fcntl(options->descriptor, F_SETPIPE_SZ, PIPE_BYTES); /* fails harmlessly on what is no pipe */
    self->has_thread = self->alarm >= 0 && self->filling && self->taken && self->waiting &&
                       pthread_create(&self->thread, NULL, read_all, self) == 0;
    if (self->has_thread)
        return VW_OK;
    vw_inbox_destroy(inbox);
    return VW_FAIL(VW_ERROR_MEMORY, "cannot start a thread to read frames of %zu bytes",
                   options->record_bytes);
}

void vw_inbox_interrupt(const vw_inbox *inbox)
{
    const int interrupted_errno = errno;
    eventfd_write(inbox->alarm, 1);
    errno = interrupted_errno;
}

void vw_inbox_destroy(vw_inbox **inbox)
{
    vw_inbox *self = *inbox;
    if (!self)
        return;
    if (self->has_thread) {
        vw_inbox_interrupt(self);
        pthread_mutex_lock(&self->lock);
        self->is_closing = true;
        pthread_cond_broadcast(&self->changed);
        pthread_mutex_unlock(&self->lock);
        pthread_join(self->thread, NULL);
    }
    if (self->alarm >= 0)
        close(self->alarm);
    pthread_cond_destroy(&self->changed);
    pthread_mutex_destroy(&self->lock);
    free(self->filling);
    free(self->taken);
    free(self->waiting);
    free(self);
    *inbox = NULL;
}

static vw_status explain_end(vw_inbox *self)
{
    vw_status status = VW_OK;
    if (self->error_number)
        status = VW_FAIL(VW_ERROR_FILE, "cannot read frame %lld of the stream: %s",
                         (long long)self->whole_records, strerror(self->error_number));
    else if (self->leftover_bytes)
        status = VW_FAIL(VW_ERROR_FORMAT,
                         "the stream ended within frame %lld, after %zu of its %zu bytes: the pipe "
                         "broke, or the frames have another size or format",
                         (long long)self->whole_records, self->leftover_bytes,
                         self->options.record_bytes);
    self->leftover_bytes = self->error_number = 0;
    return status;
}

vw_status vw_inbox_take(vw_inbox *inbox, const uint8_t **record, int64_t *number)
{
    pthread_mutex_lock(&inbox->lock);
    while (inbox->waiting_number < 0 && !inbox->has_ended)
        pthread_cond_wait(&inbox->changed, &inbox->lock);
    *number = inbox->waiting_number;
    trade(&inbox->taken, &inbox->waiting);
    inbox->waiting_number = -1;
    pthread_cond_broadcast(&inbox->changed);
    pthread_mutex_unlock(&inbox->lock);
    *record = *number >= 0 ? inbox->taken : NULL;
    return *record ? VW_OK : explain_end(inbox);
}
