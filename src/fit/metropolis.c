/* Random-walk Metropolis. Proposals move one unknown, and every few steps all of them. The sizes of
 * both kinds adapt during the first half of the steps and then hold, which makes the rest a true
 * Markov chain. */
#include "core/random.h"
#include "fit/host.h"
#include "fit/objective.h"

#include <math.h>
#include <string.h>

enum {
    GLOBAL_EVERY = 4
};

static const double ADAPTATION = 0.1; /* of a proposal's log size, in a step */

/* The rates of acceptance at which a random walk mixes best, in one dimension and in many. */
static const double BEST_RATES[2] = {0.44, 0.234};

/* Uniform noise of unit variance. */
static double random_step(uint64_t key, int unknown)
{
    return sqrt(12) * (random_share(key, 2 + unknown) - 0.5);
}

static void propose(const double *x, int size, bool is_global, double spread, uint64_t key,
                    double *proposal)
{
    const int chosen = (int)(random_share(key, 0) * size);
    for (int i = 0; i < size; i++)
        proposal[i] = x[i] + (is_global || i == chosen ? spread * random_step(key, i) : 0);
}

vw_status vw_metropolis(const vw_objective *objective, uint64_t seed, double *x, double *energies)
{
    const size_t size = objective->size;
    VW_HOST_ARRAYS(host);
    int *items;
    double *proposals;
    double *proposed_energies;
    double(*spreads)[2];
    VW_TRY(VW_HOST_TAKE(&host, objective->items, &items));
    VW_TRY(VW_HOST_TAKE(&host, objective->items * size, &proposals));
    VW_TRY(VW_HOST_TAKE(&host, objective->items, &proposed_energies));
    VW_TRY(VW_HOST_TAKE(&host, objective->items, &spreads));
    for (int item = 0; item < objective->items; item++) {
        items[item] = item;
        spreads[item][0] = spreads[item][1] = objective->first_step;
    }
    const vw_trial start = {objective->items, items, x, energies, NULL};
    const vw_trial trial = {objective->items, items, proposals, proposed_energies, NULL};
    VW_TRY(objective->evaluate(objective->user, &start));

    for (int step = 1; step < objective->evaluations; step++) {
        const bool is_global = step % GLOBAL_EVERY == 0;
        for (int item = 0; item < objective->items; item++)
            propose(x + item * size, objective->size, is_global, spreads[item][is_global],
                    random_bits(random_bits(seed, item), step), proposals + item * size);
        VW_TRY(objective->evaluate(objective->user, &trial));
        for (int item = 0; item < objective->items; item++) {
            const double chance = exp(energies[item] - proposed_energies[item]);
            const bool accepted =
                random_share(random_bits(random_bits(seed, item), step), 1) < chance;
            if (accepted) {
                memcpy(x + item * size, proposals + item * size, size * sizeof *x);
                energies[item] = proposed_energies[item];
            }
            if (2 * step < objective->evaluations)
                spreads[item][is_global] *= exp(ADAPTATION * (accepted - BEST_RATES[is_global]));
        }
    }
    return VW_OK;
}
