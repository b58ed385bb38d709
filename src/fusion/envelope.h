/* A sparse symmetric positive definite system, which stores each row from its first entry that is
 * not zero up to the diagonal. Cholesky's factor fills no more than that. */
#ifndef VW_FUSION_ENVELOPE_H
#define VW_FUSION_ENVELOPE_H

#include <voxweld/core.h>

typedef struct vw_envelope {
    int size;
    int *first;       /* [size], each row's first column */
    size_t *diagonal; /* [size], where each row ends among the entries */
    double *entries;
    double *values; /* [size], the right-hand side, and then the solution */
} vw_envelope;

/* Makes a diagonal pattern. It can be destroyed after a failure. */
vw_status vw_envelope_create(int size, vw_envelope *system);

void vw_envelope_destroy(vw_envelope *system);

/* Sets all entries and values to zero. `first` may be lowered before the first call. */
vw_status vw_envelope_clear(vw_envelope *system);

/* `column` is from the row's first up to `row`. */
static inline double *envelope_at(const vw_envelope *system, int row, int column)
{
    return &system->entries[system->diagonal[row] - (size_t)(row - column)];
}

/* Spoils the entries. False if they are not positive definite. */
bool vw_envelope_solve(vw_envelope *system);

#endif
