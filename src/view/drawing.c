/* From a vw_drawing to a layer. Only samples of its tensors come to the host. */
#include "core/options.h"
#include "core/tensor.h"
#include "view/sharing.h"
#include "view/survey.h"

#include <voxweld/memory.h>

VW_OPTIONS_END_WITH(vw_drawing, stride);

void vw_drawing_init(vw_drawing *drawing, size_t size)
{
    const vw_drawing defaults = {.stride = 1};
    vw_options_init(drawing, size, &defaults, sizeof defaults);
}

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
static vw_status stage(const vw_conversion *self, const vw_tensor *tensor, const char *name,
                       int rows, int least_columns, int most_columns, number_table *table)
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

static vw_status stage_all(vw_conversion *self)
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

static void plan_voxels(vw_conversion *self)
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

static vw_status copy_corners(const vw_conversion *self, uint32_t *to)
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

static vw_status convert(vw_conversion *self)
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
static vw_status fill_buffers(vw_conversion *self, vw_sharing *sharing)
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
    VW_TRY(vw_shared_map(present, count, VW_ACCESS_WRITE, mapped));
    VW_TRY(convert(self));
    return vw_shared_unmap(present, count);
}

vw_status vw_layer_from_drawing(vw_sharing *sharing, const vw_drawing *drawing, vw_outline *outline,
                                layer *made)
{
    VW_SCRATCH(scratch, sharing->info.context);
    vw_conversion self = {vw_drawing_of(NULL), &scratch, .placing = {.scale = 1}, .made = made};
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
    VW_TRY(vw_survey(&self, outline));
    return fill_buffers(&self, sharing);
}
