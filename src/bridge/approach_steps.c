#define VW_STEPS_FILE "bridge/approach_steps.c"

#include "bridge/approach_steps.h"

/* The squared tangent of the angle by which a point may be off its sample's normal. */
#define MOST_SLANT 0.25f

/* Of a point that has no surface near it. Below one, or points would be held back from the edge of
 * what was scanned. */
#define COST_OF_NOTHING 0.5f

VW_INLINE float dot_product(const float *a, const float *b)
{
    return a[0] * b[0] + a[1] * b[1] + a[2] * b[2];
}

VW_INLINE void sample_surface(const sampling_pass *pass, int row)
{
    const int64_t first = 3 * (row * pass->stride % pass->vertices);
    for (int axis = 0; axis < 3; axis++) {
        pass->samples[row].position[axis] =
            (float)((pass->positions[first + axis] - pass->corner[axis]) / pass->metres);
        pass->samples[row].normal[axis] = pass->normals[first + axis];
    }
}
VW_STEP(sample_surface, sampling_pass)

/* `slope` is the distance's gradient. */
VW_INLINE void store_cost(const approach_pass *pass, int row, float distance, const float *slope)
{
    const float reach = pass->reach * pass->reach;
    const float total = distance * distance + reach;
    pass->costs[row] = distance * distance / total;
    for (int axis = 0; pass->gradient && axis < 3; axis++)
        pass->gradient[3 * row + axis] = 2 * reach * distance / (total * total) * slope[axis];
}

VW_INLINE void store_miss(const approach_pass *pass, int row)
{
    pass->costs[row] = COST_OF_NOTHING;
    for (int axis = 0; pass->gradient && axis < 3; axis++)
        pass->gradient[3 * row + axis] = 0;
}

/* Of the point from a sample. */
VW_INLINE void find_offset(const surface_sample *sample, const float *point, float *offset)
{
    VW_UNROLL
    for (int axis = 0; axis < 3; axis++)
        offset[axis] = point[axis] - sample->position[axis];
}

/* The nearest sample that faces the same way. A point beyond the rim of what was scanned lies to
 * one side of its nearest, and gets none; or the mesh would shrink to fit. */
VW_INLINE void match_point(const approach_pass *pass, int row)
{
    const float *point = pass->moved + 3 * row;
    float offset[3];
    float least = 0;
    int nearest = -1;
    for (int i = 0; i < pass->sample_count; i++) {
        find_offset(&pass->samples[i], point, offset);
        const float squared = dot_product(offset, offset);
        if ((nearest < 0 || squared < least) &&
            dot_product(pass->samples[i].normal, pass->normals + 3 * row) >= 0) {
            least = squared;
            nearest = i;
        }
    }
    if (nearest >= 0) {
        find_offset(&pass->samples[nearest], point, offset);
        const float across = dot_product(offset, pass->samples[nearest].normal);
        const float sideways = least - across * across;
        if (sideways > pass->spacing * pass->spacing + MOST_SLANT * across * across)
            nearest = -1;
    }
    pass->matches[row] = nearest;
}
VW_STEP(match_point, approach_pass)

VW_INLINE void approach_samples(const approach_pass *pass, int row)
{
    if (pass->matches[row] < 0) {
        store_miss(pass, row);
        return;
    }
    const surface_sample *sample = &pass->samples[pass->matches[row]];
    float offset[3];
    find_offset(sample, pass->moved + 3 * row, offset);
    store_cost(pass, row, dot_product(offset, sample->normal), sample->normal);
}
VW_STEP(approach_samples, approach_pass)

VW_INLINE void approach_field(const approach_pass *pass, int row)
{
    const float distance = pass->distances[row] / pass->metres;
    const float *slope = pass->slopes + 3 * row;
    if (isnan(distance) || dot_product(slope, pass->normals + 3 * row) < 0) {
        store_miss(pass, row);
        return;
    }
    store_cost(pass, row, distance, slope);
}
VW_STEP(approach_field, approach_pass)

VW_INLINE void sum_costs(const approach_pass *pass, int row)
{
    double sum = 0;
    for (int point = row; point < pass->count; point += COST_PARTS)
        sum += pass->costs[point];
    pass->sums[row] = (float)sum;
}
VW_STEP(sum_costs, approach_pass)
