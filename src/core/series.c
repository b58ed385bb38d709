#include "core/series.h"

#include "core/array.h"
#include "core/status.h"

#include <string.h>

vw_status vw_series_create(int channels, vw_series_set **set)
{
    *set = calloc(1, sizeof **set);
    if (!*set)
        return VW_OUT_OF_MEMORY();
    (*set)->channels = channels;
    return VW_OK;
}

vw_status vw_series_append(vw_series_set *set, int64_t length, const char *label, double **values)
{
    vw_series *grown = vw_array_grow(set->series, (size_t)set->count, sizeof *grown);
    if (!grown)
        return VW_OUT_OF_MEMORY();
    set->series = grown;

    /* The label follows the values, in their allocation. */
    const size_t count = (size_t)length * (size_t)set->channels;
    const size_t label_size = label ? strlen(label) + 1 : 0;
    *values = calloc(count + label_size / sizeof **values + 1, sizeof **values);
    if (!*values)
        return VW_OUT_OF_MEMORY();
    grown[set->count++] =
        (vw_series){length, *values, label ? memcpy(*values + count, label, label_size) : NULL};
    return VW_OK;
}

vw_status vw_series_set_label(vw_series_set *set, int64_t index, const char *label)
{
    vw_series *series = &set->series[index];
    const size_t count = (size_t)series->length * (size_t)set->channels;
    const size_t label_size = strlen(label) + 1;
    double *values = realloc(series->values, count * sizeof *values + label_size);
    if (!values)
        return VW_OUT_OF_MEMORY();
    series->values = values;
    series->label = memcpy(values + count, label, label_size);
    return VW_OK;
}

vw_status vw_series_check(const vw_series_set *set, const char *name)
{
    if (!set || set->count < 1 || !set->series)
        return VW_FAIL(VW_ERROR_ARGUMENT, "%s has no series", name);
    if (set->channels < 1)
        return VW_FAIL(VW_ERROR_ARGUMENT, "%s has %d channels", name, set->channels);
    for (int64_t i = 0; i < set->count; i++)
        if (set->series[i].length < 1 || !set->series[i].values)
            return VW_FAIL(VW_ERROR_ARGUMENT, "series %lld of %s has no values", (long long)i + 1,
                           name);
    return VW_OK;
}

int64_t vw_series_longest(const vw_series_set *set)
{
    int64_t longest = 0;
    for (int64_t i = 0; i < set->count; i++)
        longest = set->series[i].length > longest ? set->series[i].length : longest;
    return longest;
}

void vw_series_destroy(vw_series_set **set)
{
    if (!set || !*set)
        return;
    for (int64_t i = 0; i < (*set)->count; i++)
        free((*set)->series[i].values);
    free((*set)->series);
    free(*set);
    *set = NULL;
}
