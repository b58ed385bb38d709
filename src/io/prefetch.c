#include "io/prefetch.h"

#include "core/status.h"

#include <pthread.h>
#include <stdlib.h>
#include <string.h>

struct vw_prefetch {
    vw_make_fn *make;
    void *user;
    int64_t count;
    int slots;
    pthread_t *workers;
    int started; /* workers */

    pthread_mutex_t lock; /* guards all that follows */
    pthread_cond_t can_claim, item_made;
    int64_t claimed;   /* items that workers have begun */
    int64_t delivered; /* items that the caller has been given */
    int64_t limit;     /* the first item that has no free slot */
    int busy;          /* workers inside `make` */
    bool stopping;
    bool ready[]; /* [slots] */
};

static void *work(void *argument)
{
    vw_prefetch *self = argument;
    pthread_mutex_lock(&self->lock);
    while (!self->stopping) {
        if (self->claimed >= self->limit || self->claimed >= self->count) {
            pthread_cond_wait(&self->can_claim, &self->lock);
            continue;
        }
        const int64_t item = self->claimed++;
        const int slot = (int)(item % self->slots);
        self->busy++;
        pthread_mutex_unlock(&self->lock);
        self->make(self->user, item, slot);
        pthread_mutex_lock(&self->lock);
        self->busy--;
        self->ready[slot] = true;
        pthread_cond_signal(&self->item_made);
    }
    pthread_mutex_unlock(&self->lock);
    return NULL;
}

vw_status vw_prefetch_create(int64_t count, int slots, int threads, vw_make_fn *make, void *user,
                             vw_prefetch **prefetch)
{
    vw_prefetch *self = *prefetch = calloc(1, sizeof *self + (size_t)slots * sizeof *self->ready);
    if (!self)
        return VW_OUT_OF_MEMORY();
    self->make = make;
    self->user = user;
    self->count = count;
    self->limit = self->slots = slots;
    pthread_mutex_init(&self->lock, NULL);
    pthread_cond_init(&self->can_claim, NULL);
    pthread_cond_init(&self->item_made, NULL);

    /* Fewer threads than asked for are only slower. */
    self->workers = calloc((size_t)threads, sizeof *self->workers);
    while (self->workers && self->started < threads &&
           pthread_create(&self->workers[self->started], NULL, work, self) == 0)
        self->started++;
    if (self->started == 0) {
        vw_prefetch_destroy(prefetch);
        return VW_FAIL(VW_ERROR_MEMORY, "cannot start a thread to read frames");
    }
    return VW_OK;
}

void vw_prefetch_destroy(vw_prefetch **prefetch)
{
    vw_prefetch *self = *prefetch;
    if (!self)
        return;
    pthread_mutex_lock(&self->lock);
    self->stopping = true;
    pthread_cond_broadcast(&self->can_claim);
    pthread_mutex_unlock(&self->lock);
    for (int i = 0; i < self->started; i++)
        pthread_join(self->workers[i], NULL);
    pthread_cond_destroy(&self->item_made);
    pthread_cond_destroy(&self->can_claim);
    pthread_mutex_destroy(&self->lock);
    free(self->workers);
    free(self);
    *prefetch = NULL;
}

int vw_prefetch_next(vw_prefetch *prefetch)
{
    int slot = -1;
    pthread_mutex_lock(&prefetch->lock);
    if (prefetch->delivered < prefetch->count) {
        prefetch->limit = prefetch->delivered + prefetch->slots;
        pthread_cond_signal(&prefetch->can_claim);
        slot = (int)(prefetch->delivered++ % prefetch->slots);
        while (!prefetch->ready[slot])
            pthread_cond_wait(&prefetch->item_made, &prefetch->lock);
        prefetch->ready[slot] = false;
    }
    pthread_mutex_unlock(&prefetch->lock);
    return slot;
}

void vw_prefetch_seek(vw_prefetch *prefetch, int64_t item)
{
    pthread_mutex_lock(&prefetch->lock);
    prefetch->limit = 0;
    while (prefetch->busy > 0)
        pthread_cond_wait(&prefetch->item_made, &prefetch->lock);
    memset(prefetch->ready, 0, (size_t)prefetch->slots * sizeof *prefetch->ready);
    prefetch->claimed = prefetch->delivered = item;
    prefetch->limit = item + prefetch->slots;
    pthread_cond_broadcast(&prefetch->can_claim);
    pthread_mutex_unlock(&prefetch->lock);
}
