/* Limited-memory BFGS with a backtracking line search. Every item is its own search, and takes one
 * evaluation a round until it has settled. */
#include "fit/host.h"
#include "fit/objective.h"
#include "warp/dense.h"

#include <math.h>
#include <string.h>

enum {
    MEMORY = 10, /* steps whose curvature is remembered */
    MAX_BACKTRACKS = 5,
    SETTLED_STEPS = 3, /* slight ones in a row */
};

static const double SUFFICIENT = 1e-4; /* share of the promised decrease that a step must give */
static const double SLIGHT = 0.01;     /* decrease of an energy */
static const double MAX_GROWTH = 8;    /* of a step, over first_step */

typedef struct search {
    double *x, *gradient, *direction; /* [size] each */
    double *steps, *changes;          /* [MEMORY, size]: of x and of the gradient, in a ring */
    double curvatures[MEMORY];        /* their dot products */
    int remembered;                   /* in all */
    double energy;
    double length; /* of the next trial, along the direction */
    int backtracks, slight_steps;
} search;

static double *remembered_row(double *ring, int index, int size)
{
    return ring + (size_t)(index % MEMORY) * size;
}

static void scale(double *vector, double factor, int size)
{
    for (int i = 0; i < size; i++)
        vector[i] *= factor;
}

/* The two-loop recursion: multiplies the direction by the estimate of the inverse Hessian. */
static void apply_memory(search *self, int size)
{
    const int newest = self->remembered - 1;
    const int oldest = newest >= MEMORY ? newest - MEMORY + 1 : 0;
    double shares[MEMORY];
    for (int i = newest; i >= oldest; i--) {
        const double *step = remembered_row(self->steps, i, size);
        shares[i % MEMORY] = vw_dot(step, self->direction, size) / self->curvatures[i % MEMORY];
        vw_add_multiple(self->direction, -shares[i % MEMORY],
                        remembered_row(self->changes, i, size), size);
    }
    const double *latest = remembered_row(self->changes, newest, size);
    scale(self->direction, self->curvatures[newest % MEMORY] / vw_dot(latest, latest, size), size);
    for (int i = oldest; i <= newest; i++) {
        const double *change = remembered_row(self->changes, i, size);
        const double back = vw_dot(change, self->direction, size) / self->curvatures[i % MEMORY];
        vw_add_multiple(self->direction, shares[i % MEMORY] - back,
                        remembered_row(self->steps, i, size), size);
    }
}

/* False if there is no way down. */
static bool choose_direction(search *self, const vw_objective *objective)
{
    const int size = objective->size;
    for (int i = 0; i < size; i++)
        self->direction[i] = -self->gradient[i];
    if (self->remembered > 0)
        apply_memory(self, size);
    double greatest = 0;
    for (int i = 0; i < size; i++)
        greatest = fmax(greatest, fabs(self->direction[i]));
    const double first = objective->first_step / greatest;
    self->length = self->remembered > 0 ? fmin(1, MAX_GROWTH * first) : first;
    self->backtracks = 0;
    return vw_dot(self->direction, self->gradient, size) < 0 && isfinite(self->length);
}

static void accept(search *self, int size, const double *x, double energy, const double *gradient)
{
    double curvature = 0;
    for (int i = 0; i < size; i++)
        curvature += (x[i] - self->x[i]) * (gradient[i] - self->gradient[i]);
    if (curvature > 0) {
        double *step = remembered_row(self->steps, self->remembered, size);
        double *change = remembered_row(self->changes, self->remembered, size);
        for (int i = 0; i < size; i++) {
            step[i] = x[i] - self->x[i];
            change[i] = gradient[i] - self->gradient[i];
        }
        self->curvatures[self->remembered++ % MEMORY] = curvature;
    } else {
        self->remembered = 0; /* on a concave slope, what was learnt would keep the steps short */
    }
    self->slight_steps = self->energy - energy < SLIGHT ? self->slight_steps + 1 : 0;
    self->energy = energy;
    memcpy(self->x, x, size * sizeof *x);
    memcpy(self->gradient, gradient, size * sizeof *gradient);
}

/* Takes in the result of a trial. Returns whether the search goes on. */
static bool advance(search *self, const vw_objective *objective, const double *x, double energy,
                    const double *gradient)
{
    const int size = objective->size;
    const double promised = self->length * vw_dot(self->direction, self->gradient, size);
    if (energy <= self->energy + SUFFICIENT * promised &&
        isfinite(vw_dot(gradient, gradient, size))) {
        accept(self, size, x, energy, gradient);
        return self->slight_steps < SETTLED_STEPS && choose_direction(self, objective);
    }
    /* To the lowest point of the parabola that fits, within reason. */
    const double lowest = -promised / (2 * (energy - self->energy - promised));
    self->length *= fmin(fmax(lowest, 0.1), 0.5);
    return ++self->backtracks <= MAX_BACKTRACKS;
}

static vw_status start_searches(const vw_objective *objective, double *x, vw_host_arrays *host,
                                search **searches)
{
    const size_t size = objective->size;
    const size_t each = (2 + 2 * MEMORY) * size;
    double *room;
    VW_TRY(VW_HOST_TAKE(host, objective->items, searches));
    VW_TRY(VW_HOST_TAKE(host, objective->items * each, &room));
    for (int item = 0; item < objective->items; item++, room += each)
        (*searches)[item] = (search){x + item * size,
                                     room,
                                     room + size,
                                     room + 2 * size,
                                     .changes = room + (2 + MEMORY) * size,
                                     .energy = INFINITY};
    return VW_OK;
}

vw_status vw_minimise(const vw_objective *objective, double *x, double *energies)
{
    const size_t size = objective->size;
    VW_HOST_ARRAYS(host);
    search *searches;
    int *active;
    double *proposals;
    vw_trial trial = {.count = objective->items};
    VW_TRY(start_searches(objective, x, &host, &searches));
    VW_TRY(VW_HOST_TAKE(&host, trial.count, &active));
    VW_TRY(VW_HOST_TAKE(&host, trial.count * size, &proposals));
    VW_TRY(VW_HOST_TAKE(&host, trial.count, &trial.energies));
    VW_TRY(VW_HOST_TAKE(&host, trial.count * size, &trial.gradients));
    trial.items = active;
    trial.x = proposals;
    for (int item = 0; item < trial.count; item++)
        active[item] = item;

    /* With no direction yet, the first trial is the start itself. */
    for (int round = 0; round < objective->evaluations && trial.count > 0; round++) {
        for (int i = 0; i < trial.count; i++) {
            const search *self = &searches[active[i]];
            for (size_t j = 0; j < size; j++)
                proposals[i * size + j] = self->x[j] + self->length * self->direction[j];
        }
        VW_TRY(objective->evaluate(objective->user, &trial));
        int kept = 0;
        for (int i = 0; i < trial.count; i++)
            if (advance(&searches[active[i]], objective, proposals + i * size, trial.energies[i],
                        trial.gradients + i * size))
                active[kept++] = active[i];
        trial.count = kept;
    }
    for (int item = 0; item < objective->items; item++)
        energies[item] = searches[item].energy;
    return VW_OK;
}
