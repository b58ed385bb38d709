/* Series on the host, made ready to be aligned. Time runs from 0 to 1 along each. */
#ifndef VW_FIT_SIGNALS_H
#define VW_FIT_SIGNALS_H

#include "core/series.h"
#include "fit/lattice.h"

/* NOLINTNEXTLINE(bugprone-macro-parentheses): it declares `name` */
#define VW_SERIES_SET(name) __attribute__((cleanup(vw_series_destroy))) vw_series_set *name = NULL

/* A copy whose gaps are bridged, and with `standardize` whose every channel has a mean of 0 and a
 * variance of 1. Refuses, by `name`, a series that is infinite somewhere or missing everywhere. */
vw_status vw_signals_clean(const vw_series_set *set, const char *name, bool standardize,
                           vw_series_set **clean);

bool vw_is_same_label(const char *a, const char *b);

/* Of all the values in a channel; 1 if they are alike. */
double vw_signals_deviation(const vw_series_set *set, int channel);

static inline double vw_time_of(int64_t sample, int64_t length)
{
    return length > 1 ? (double)sample / (double)(length - 1) : 0;
}

/* By linear interpolation, and beyond the ends as at them. `values` is [channels]. */
void vw_signal_at(const vw_series *series, int channels, double time, double *values);

/* A lattice with a row for each series, stretched to `length`. Each channel is centred and scaled
 * as would standardise that of `model`. */
vw_status vw_signals_stack(const vw_series_set *set, const vw_series_set *model, int length,
                           sample_lattice *lattice);

#endif
