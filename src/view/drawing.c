/* From a vw_drawing to a layer. Only samples of its tensors come to the host. */
#include "core/number.h"
#include "core/options.h"
#include "core/tensor.h"
#include "view/layer.h"
#include "view/palette.h"
#include "view/sharing.h"

#include <voxweld/memory.h>

#include <stdlib.h>
#include <string.h>

VW_OPTIONS_END_WITH(vw_drawing, stride);

void vw_drawing_init(vw_drawing *drawing, size_t size)
{
    const vw_drawing defaults = {.stride = 1};
    vw_options_init(drawing, size, &defaults, sizeof defaults);
}

typedef struct builder {
    vw_drawing drawing;
    vw_buffers *scratch;
    position_pass placing;
    number_table normals, paints, triangles; /* with no columns if there are none */
    vw_meaning meaning;
    layer *made;
} builder;

static vw_status check_drawing(const vw_drawing *drawing)
{
    if (!!drawing->colors + !!drawing->features + !!drawing->labels > 1)
        return VW_FAIL(VW_ERROR_ARGUMENT, "give at most one of colors, features and labels");
    if (!(drawing->voxel_size >= 0 && isfinite(drawing->voxel_size)) || drawing->stride < 1)
        return VW_FAIL(VW_ERROR_ARGUMENT,
                       "the voxel size is %g and the stride %lld; they must be above zero",
                       drawing->voxel_size, (long long)drawing->stride);
    if (drawing->voxel_size > 0 && drawing->triangles)
        return VW_FAIL(VW_ERROR_ARGUMENT, "voxels cannot have triangles");
    return VW_OK;
}

/* Takes null. `rows` is negative for any number. */
static vw_status stage(const builder *self, const vw_tensor *tensor, const char *name, int rows,
                       int least_columns, int most_columns, number_table *table)
{
    if (!tensor)
        return VW_OK;
    vw_tensor shaped = *tensor;
    if (tensor->rank == 2 && tensor->shape[0] != rows && least_columns == 1 &&
        (double)tensor->shape[0] * (double)tensor->shape[1] == rows) { /* one for each pixel */
        shaped.rank = 3;
        shaped.shape[2] = shaped.strides[2] = 1;
    }
    VW_TRY(vw_table_stage(self->scratch, &shaped, name, table));
    if (table->columns < least_columns || table->columns > most_columns)
        return VW_FAIL(VW_ERROR_ARGUMENT, "%s are %s; they must have at %s %d column%s", name,
                       vw_shape_of(tensor).text, table->columns > most_columns ? "most" : "least",
                       table->columns > most_columns ? most_columns : least_columns,
                       least_columns == 1 ? "" : "s");
    if (rows >= 0 && table->rows != rows)
        return VW_FAIL(VW_ERROR_ARGUMENT, "%s are %s, and there are %d positions", name,
                       vw_shape_of(tensor).text, rows);
    return VW_OK;
}

static vw_status stage_all(builder *self)
{
    const vw_drawing *given = &self->drawing;
    if (!given->positions)
        return VW_FAIL(VW_ERROR_ARGUMENT, "the drawing's positions are null");
    VW_TRY(stage(self, given->positions, "the positions", -1, 2, 3, &self->placing.from));
    const int rows = self->placing.from.rows;
    self->meaning = given->labels     ? VW_MEANS_LABELS
                    : given->features ? VW_MEANS_FEATURES
                                      : VW_MEANS_COLORS;
    VW_TRY(stage(self, given->batches, "the batches", rows, 1, 1, &self->placing.batches));
    VW_TRY(stage(self, given->normals, "the normals", rows, 3, 3, &self->normals));
    VW_TRY(stage(self, given->colors, "the colors", rows, 3, 4, &self->paints));
    VW_TRY(stage(self, given->features, "the features", rows, 1, INT32_MAX, &self->paints));
    VW_TRY(stage(self, given->labels, "the labels", rows, 1, 1, &self->paints));
    return stage(self, given->triangles, "the triangles", -1, 3, 3, &self->triangles);
}

static void plan_voxels(builder *self)
{
    const double size = self->drawing.voxel_size;
    const number_kind kind = self->placing.from.kind;
    const bool are_coordinates = kind == NUMBER_SIGNED || kind == NUMBER_UNSIGNED;
    const double side = size * (double)self->drawing.stride;
    self->made->spacing = side;
    self->placing.divisor = are_coordinates ? 0 : side;
    self->placing.scale = are_coordinates ? size : side;
    for (int axis = 0; axis < 3; axis++)
        self->placing.offset[axis] = side / 2;
}

/* Gives the sample three columns, and puts it where position_row() will, but for batches. */
static vw_status place_sample(const position_pass *pass, const vw_sample *given, vw_sample *placed)
{
    *placed = (vw_sample){given->count, 3, calloc(3 * given->count + 1, sizeof(double))};
    if (!placed->values)
        return VW_OUT_OF_MEMORY();
    for (int row = 0; row < given->count; row++) {
        for (int axis = 0; axis < 3; axis++) {
            const double value = axis < given->columns ? vw_sample_row(given, row)[axis] : 0;
            vw_sample_row(placed, row)[axis] = place_coordinate(pass, value, axis);
        }
    }
    return VW_OK;
}

static vw_status spread_batches(builder *self, vw_sample *points)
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
static vw_status study_normals(builder *self, const vw_sample *points, vw_outline *outline)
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
        outwardness += vector_dot(normal, outward) / fmax(vector_length(outward), 1e-300);
        outline->normal_sum = vector_step(outline->normal_sum, normal, 1);
        count++;
    }
    outline->normals += count;
    self->made->hides_backs = outwardness < -0.15 * count;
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
static void choose_origin(builder *self, const vw_sample *points)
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
static vw_status outline_extremes(const builder *self, const vw_sample *points, vw_outline *outline)
{
    const vw_vector centre = find_centre(points);
    VW_SAMPLE(given);
    VW_SAMPLE(placed);
    VW_TRY(vw_table_sample_far(self->scratch->context, &self->placing.from,
                               (double[]){centre.x, centre.y, centre.z}, &given));
    VW_TRY(place_sample(&self->placing, &given, &placed));
    for (int row = 0; row < placed.count; row++)
        VW_TRY(vw_outline_add(outline, sample_point(&placed, row)));
    outline->has_no_strays = true;
    return VW_OK;
}

static vw_status study(builder *self, vw_outline *outline)
{
    VW_SAMPLE(given);
    VW_SAMPLE(points);
    VW_TRY(vw_table_sample(self->scratch->context, &self->placing.from, &given));
    VW_TRY(place_sample(&self->placing, &given, &points));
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
    if (given.columns == 2) {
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

static vw_status copy_corners(const builder *self, uint32_t *to)
{
    vw_context *context = self->scratch->context;
    corner_pass pass = {.from = self->triangles, .vertices = self->placing.from.rows, .to = to};
    uint32_t first_bad = UINT32_MAX;
    VW_TRY(VW_UPLOAD(self->scratch, &first_bad, 1, &pass.first_bad));
    VW_TRY(vw_each_corner_row(context, &pass, pass.from.rows));
    VW_TRY(vw_download(context, &first_bad, pass.first_bad, sizeof first_bad));
    if (first_bad != UINT32_MAX)
        return VW_FAIL(VW_ERROR_ARGUMENT, "triangle %u uses a vertex that is not among the %d",
                       first_bad, pass.vertices);
    return VW_OK;
}

static vw_status convert(builder *self)
{
    vw_context *context = self->scratch->context;
    const vw_layer *buffers = &self->made->buffers;
    const int rows = self->placing.from.rows;
    self->placing.to = buffers->positions->tensor.data;
    VW_TRY(vw_each_position_row(context, &self->placing, rows));
    if (buffers->normals) {
        const position_pass pass = {
            .from = self->normals, .scale = 1, .to = buffers->normals->tensor.data};
        VW_TRY(vw_each_position_row(context, &pass, rows));
    }
    if (buffers->colors)
        VW_TRY(vw_paint(context, &self->paints, self->meaning, buffers->colors->tensor.data));
    if (buffers->triangles)
        VW_TRY(copy_corners(self, buffers->triangles->tensor.data));
    return vw_stream_wait(vw_context_stream(context));
}

/* After a failure, destroying the layer unmaps. */
static vw_status fill_buffers(builder *self, vw_sharing *sharing)
{
    enum {
        MOST = 4
    };
    vw_layer *buffers = &self->made->buffers;
    const struct {
        const number_table *table;
        vw_dtype dtype;
        int columns;
        vw_shared **shared;
    } parts[MOST] = {
        {&self->placing.from, VW_FLOAT32, 3, &buffers->positions},
        {&self->normals, VW_FLOAT32, 3, &buffers->normals},
        {&self->paints, VW_UINT8, 4, &buffers->colors},
        {&self->triangles, VW_UINT32, 3, &buffers->triangles},
    };
    vw_shared *present[MOST];
    int count = 0;
    for (int i = 0; i < MOST; i++) {
        if (!parts[i].table->columns)
            continue;
        const int64_t shape[] = {parts[i].table->rows, parts[i].columns};
        VW_TRY(vw_shared_create(sharing, VW_SHARED_VERTICES, parts[i].dtype, 2, shape,
                                parts[i].shared));
        present[count++] = *parts[i].shared;
    }
    vw_tensor mapped[MOST];
    VW_TRY(vw_shared_map(count, present, VW_ACCESS_WRITE, mapped));
    VW_TRY(convert(self));
    return vw_shared_unmap(count, present);
}

vw_status vw_layer_from_drawing(vw_sharing *sharing, const vw_drawing *drawing, vw_outline *outline,
                                layer *made)
{
    VW_SCRATCH(scratch, sharing->info.context);
    builder self = {vw_drawing_of(NULL), &scratch, .placing = {.scale = 1}, .made = made};
    VW_TRY(vw_options_read(&self.drawing, sizeof self.drawing, drawing, "vw_drawing_of"));
    VW_TRY(check_drawing(&self.drawing));
    VW_TRY(stage_all(&self));
    if (self.triangles.rows == 0)
        self.triangles = (number_table){0};
    made->kind = self.drawing.voxel_size > 0 ? VW_LAYER_VOXELS
                 : self.triangles.rows       ? VW_LAYER_TRIANGLES
                                             : VW_LAYER_POINTS;
    if (made->kind == VW_LAYER_VOXELS)
        plan_voxels(&self);
    VW_TRY(study(&self, outline));
    return fill_buffers(&self, sharing);
}
