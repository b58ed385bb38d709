#define VW_STEPS_FILE "fit/place_steps.c"

#include "fit/place_steps.h"

VW_INLINE void store_mapped(const place_pass *pass, int row, const double *point)
{
    for (int i = 0; i < pass->dimension; i++) {
        const double *map = pass->map[i];
        const double value = map[0] * point[0] + map[1] * point[1] + map[2] * point[2] + map[3];
        const int64_t at = (int64_t)row * pass->dimension + i;
        if (pass->is_double)
            ((double *)pass->points)[at] = value;
        else
            ((float *)pass->points)[at] = (float)value;
    }
}

VW_INLINE void place_sample(const place_pass *pass, int row)
{
    const int64_t sample = pass->first + row;
    const int64_t line = sample / pass->shape[0];
    const int64_t slice = line / pass->shape[1];
    const double point[3] = {(double)(sample - line * pass->shape[0]),
                             (double)(line - slice * pass->shape[1]), (double)slice};
    store_mapped(pass, row, point);
}
VW_STEP(place_sample, place_pass)

VW_INLINE void place_point(const place_pass *pass, int row)
{
    double point[3] = {0};
    for (int i = 0; i < pass->dimension; i++) {
        const int64_t at = (int64_t)row * pass->dimension + i;
        point[i] = pass->is_double ? ((double *)pass->points)[at] : ((float *)pass->points)[at];
    }
    store_mapped(pass, row, point);
}
VW_STEP(place_point, place_pass)
