#include "view/survey.h"

#include "core/number.h"
#include "core/status.h"

#include <float.h>
#include <string.h>

/* Where position_row() will put them, but for their batches. */
static vw_status sample_points(const vw_conversion *self, const double *far_from, vw_sample *points)
{
    VW_TRY(vw_table_sample_points(self->scratch->context, &self->placing.from, far_from, points));
    for (int i = 0; i < 3 * points->count; i++)
        points->values[i] = place_coordinate(&self->placing, points->values[i], i % 3);
    return VW_OK;
}

static vw_status spread_batches(vw_conversion *self, vw_sample *points)
{
    const double gap = 0.15; /* of the widest one's width */
    VW_SAMPLE(batches);
    VW_TRY(vw_table_sample(self->scratch->context, &self->placing.batches, &batches));
    double low = INFINITY, high = -INFINITY;
    for (int row = 0; row < points->count; row++) {
        low = fmin(low, vw_sample_row(points, row)[0]);
        high = fmax(high, vw_sample_row(points, row)[0]);
    }
    const double width = isfinite(high - low) ? high - low : 0;
    self->placing.batch_shift = (1 + gap) * width + 2 * self->made->spacing;
    for (int row = 0; row < points->count; row++)
        vw_sample_row(points, row)[0] += self->placing.batch_shift * batches.values[row];
    return VW_OK;
}

static vw_vector sample_point(const vw_sample *sample, int row)
{
    return vector_of(vw_sample_row(sample, row));
}

/* The median, which rows of zeros for missing points do not move. */
static vw_vector find_centre(const vw_sample *points)
{
    double values[VW_MAX_SAMPLES], centre[3];
    for (int axis = 0; axis < 3; axis++) {
        int count = 0;
        for (int row = 0; row < points->count; row++)
            if (vw_all_finite(vw_sample_row(points, row), 3))
                values[count++] = vw_sample_row(points, row)[axis];
        centre[axis] = vw_quantile(values, count, 0.5);
    }
    return vector_of(centre);
}

/* A room's normals point inwards. Some programs write zeros for none. */
static vw_status study_normals(vw_conversion *self, const vw_sample *points, vw_outline *outline)
{
    VW_SAMPLE(normals);
    VW_TRY(vw_table_sample(self->scratch->context, &self->normals, &normals));
    const vw_vector centre = find_centre(points);
    double outwardness = 0;
    int count = 0;
    for (int row = 0; row < normals.count; row++) {
        const vw_vector normal = vector_unit(sample_point(&normals, row));
        const vw_vector outward = vector_subtract(sample_point(points, row), centre);
        if (!isfinite(vector_dot(normal, outward)))
            continue;
        outwardness += vector_dot(normal, outward) / fmax(vector_length(outward), DBL_MIN);
        outline->normal_sum = vector_step(outline->normal_sum, normal, 1);
        count++;
    }
    outline->normals += count;
    const double of_a_room = -0.15; /* mean cosine; it is zero for a wall, and one for a ball */
    self->made->hides_backs = outwardness < of_a_room * count;
    if (count == 0 && normals.count > 0)
        self->normals = (number_table){0};
    return VW_OK;
}

/* On a surface, distances between neighbours go with the root of the count. Squares of about three
 * times their median leave few gaps. */
static double find_spacing(const vw_sample *points, int rows)
{
    enum {
        PROBES = 128
    };
    double distances[PROBES];
    const int probes = min_int(PROBES, points->count);
    for (int probe = 0; probe < probes; probe++) {
        const vw_vector from = sample_point(points, probe * points->count / probes);
        double least = INFINITY;
        for (int row = 0; row < points->count; row++) {
            const vw_vector to = vector_subtract(sample_point(points, row), from);
            least = vector_dot(to, to) > 0 ? fmin(least, vector_dot(to, to)) : least;
        }
        distances[probe] = isfinite(least) ? sqrt(least) : 1;
    }
    return 3.2 * vw_quantile(distances, probes, 0.5) *
           sqrt((double)points->count / max_int(rows, 1));
}

/* float32 would lose the detail of a small thing far away, such as a surveyed building. */
static void choose_origin(vw_conversion *self, const vw_sample *points)
{
    const vw_vector centre = find_centre(points);
    double distances[VW_MAX_SAMPLES];
    for (int row = 0; row < points->count; row++)
        distances[row] = vector_length(vector_subtract(sample_point(points, row), centre));
    const double radius = vw_quantile(distances, points->count, 0.5) + self->made->spacing;
    if (vector_length(centre) <= 100 * radius)
        return;
    double *origin = self->made->buffers.origin;
    memcpy(origin, (double[]){centre.x, centre.y, centre.z}, sizeof(double[3]));
    for (int axis = 0; axis < 3; axis++)
        self->placing.offset[axis] -= origin[axis];
}

/* A few vertices can make most of a mesh, as a floor's four do, and a sample would miss them. */
static vw_status outline_extremes(const vw_conversion *self, const vw_sample *points,
                                  vw_outline *outline)
{
    const vw_vector centre = find_centre(points);
    VW_SAMPLE(placed);
    VW_TRY(sample_points(self, (double[]){centre.x, centre.y, centre.z}, &placed));
    for (int row = 0; row < placed.count; row++)
        VW_TRY(vw_outline_add(outline, sample_point(&placed, row)));
    outline->has_no_strays = true;
    return VW_OK;
}

vw_status vw_survey(vw_conversion *self, vw_outline *outline)
{
    VW_SAMPLE(points);
    VW_TRY(sample_points(self, NULL, &points));
    if (self->placing.batches.columns)
        VW_TRY(spread_batches(self, &points));
    if (self->normals.columns)
        VW_TRY(study_normals(self, &points, outline));
    const int sampled = points.count;
    vw_sample_keep_finite(&points);
    const double finite_rows = (double)self->placing.from.rows * points.count / max_int(sampled, 1);
    if (self->made->kind == VW_LAYER_POINTS)
        self->made->spacing = find_spacing(&points, (int)finite_rows);
    if (self->made->kind == VW_LAYER_VOXELS)
        outline->margin = fmax(outline->margin, self->made->spacing * sqrt(3) / 2);
    if (self->placing.from.columns == 2) {
        outline->up = (vw_vector){0, 1, 0};
        outline->forward = (vw_vector){0, 0, -1};
    }
    if (self->made->kind == VW_LAYER_TRIANGLES)
        VW_TRY(outline_extremes(self, &points, outline));
    if (sampled > 0 && points.count == 0)
        vw_log(VW_LOG_WARNING, "hardly any of the %d positions is finite", self->placing.from.rows);
    choose_origin(self, &points);
    for (int row = 0; row < points.count; row++)
        VW_TRY(vw_outline_add(outline, sample_point(&points, row)));
    return VW_OK;
}
