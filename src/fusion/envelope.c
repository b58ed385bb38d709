#include "fusion/envelope.h"

#include "core/portable.h"
#include "core/status.h"

#include <stdlib.h>
#include <string.h>

vw_status vw_envelope_create(int size, vw_envelope *system)
{
    *system = (vw_envelope){
        .size = size,
        .first = calloc(size, sizeof *system->first),
        .diagonal = calloc(size, sizeof *system->diagonal),
        .values = calloc(size, sizeof *system->values),
    };
    if (!system->first || !system->diagonal || !system->values)
        return VW_OUT_OF_MEMORY();
    for (int row = 0; row < size; row++)
        system->first[row] = row;
    return VW_OK;
}

void vw_envelope_destroy(vw_envelope *system)
{
    free(system->first);
    free(system->diagonal);
    free(system->entries);
    free(system->values);
}

vw_status vw_envelope_clear(vw_envelope *system)
{
    size_t count = 0;
    for (int row = 0; row < system->size; row++) {
        count += (size_t)(row - system->first[row]) + 1;
        system->diagonal[row] = count - 1;
    }
    memset(system->values, 0, system->size * sizeof *system->values);
    free(system->entries);
    system->entries = calloc(count + 1, sizeof *system->entries);
    return system->entries ? VW_OK : VW_OUT_OF_MEMORY();
}

static double dot(const double *a, const double *b, int count)
{
    double sum = 0;
    for (int i = 0; i < count; i++)
        sum += a[i] * b[i];
    return sum;
}

/* Replaces a row with that of L, where the matrix is L L^T. */
static bool factor_row(vw_envelope *system, int row)
{
    for (int column = system->first[row]; column <= row; column++) {
        const int from = max_int(system->first[row], system->first[column]);
        double *entry = envelope_at(system, row, column);
        *entry -=
            dot(envelope_at(system, row, from), envelope_at(system, column, from), column - from);
        if (column < row)
            *entry /= *envelope_at(system, column, column);
    }
    double *pivot = envelope_at(system, row, row);
    *pivot = sqrt(*pivot);
    return *pivot > 0;
}

bool vw_envelope_solve(vw_envelope *system)
{
    double *x = system->values;
    for (int row = 0; row < system->size; row++) {
        if (!factor_row(system, row))
            return false;
        const int first = system->first[row];
        x[row] -= dot(envelope_at(system, row, first), x + first, row - first);
        x[row] /= *envelope_at(system, row, row);
    }
    for (int row = system->size - 1; row >= 0; row--) {
        x[row] /= *envelope_at(system, row, row);
        for (int column = system->first[row]; column < row; column++)
            x[column] -= *envelope_at(system, row, column) * x[row];
    }
    return true;
}
