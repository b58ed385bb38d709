/* Lowering, or sampling, a batch of independent energies. They are evaluated together, as a device
 * wants, but no item's result depends on the others. */
#ifndef VW_FIT_OBJECTIVE_H
#define VW_FIT_OBJECTIVE_H

#include <voxweld/core.h>

/* Some items of the batch, each at its own point. */
typedef struct vw_trial {
    int count;
    const int *items;  /* [count] */
    const double *x;   /* [count, size] */
    double *energies;  /* [count]; NaN counts as too high */
    double *gradients; /* [count, size], or null if they are not wanted */
} vw_trial;

/* Energies are negative logarithms of probabilities, so a change of 0.01 is slight in any of them.
 */
typedef struct vw_objective {
    int items, size;
    int evaluations;   /* the most to make */
    double first_step; /* a change of an unknown that is surely not too great */
    vw_status (*evaluate)(void *user, const vw_trial *trial);
    void *user;
} vw_objective;

/* Both start from `x`, [items, size], and leave their result there, with its `energies`. */

/* Limited-memory BFGS. */
vw_status vw_minimise(const vw_objective *objective, double *x, double *energies);

/* Random-walk Metropolis. */
vw_status vw_metropolis(const vw_objective *objective, uint64_t seed, double *x, double *energies);

#endif
