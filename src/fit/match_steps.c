#define VW_STEPS_FILE "fit/match_steps.c"

#include "fit/match_steps.h"

/* Beyond its ends an average goes on as at them. */
VW_INLINE void square_residuals(const match_pass *pass, int row, int part)
{
    const int channels = pass->channels;
    const int64_t size = (int64_t)pass->length * channels;
    const float *series = pass->series + pass->pairs[row].series * size;
    const float *average = pass->averages + pass->pairs[row].average * size;
    const float last = (float)(pass->length - 1);
    const int end = pass->length * (part + 1) / MATCH_PARTS;
    float squares = 0;
    for (int i = pass->length * part / MATCH_PARTS; i < end; i++) {
        const int64_t at = (int64_t)row * pass->length + i;
        const float place = pass->times[at] * last;
        const float held = place > 0 ? (place < last ? place : last) : 0;
        const int index = min_int((int)held, pass->length - 2);
        const float *before = average + index * channels;
        float slope = 0;
        for (int channel = 0; channel < channels; channel++) {
            const float rise = before[channels + channel] - before[channel];
            const float residual =
                before[channel] + (held - (float)index) * rise - series[i * channels + channel];
            squares += residual * residual;
            slope += residual * rise;
        }
        if (pass->gradient)
            pass->gradient[at] = held == place ? slope * last : 0;
    }
    pass->squares[(int64_t)row * MATCH_PARTS + part] = squares;
}
VW_SPLIT_STEP(square_residuals, match_pass)
