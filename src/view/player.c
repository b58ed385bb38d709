#include "view/player.h"

#include "core/raster.h"
#include "core/tensor.h"
#include "fit/deformation.h"
#include "view/palette.h"
#include "view/sharing.h"

#include <voxweld/memory.h>

#include <stdlib.h>

enum {
    LINE_POINTS = 129, /* along each of a grid's lines */
    SHEET_SIDE = 257,  /* vertices */
};

/* Of a grid along the longest side, by dimension. */
static const int GRID_CELLS[] = {[1] = 1, [2] = 24, [3] = 4};

struct vw_player {
    vw_deformation *deformation; /* on the viewer's context */
    vw_buffers memory;
    vw_tensor theta;
    vw_warp flow;
    float *rest; /* [count][3] on the device: the positions at time zero */
    int count;
    double direction, time;
};

typedef struct box {
    int dimension;
    double low[3], size[3];
} box;

/* To the outer edges of the fixed grid's samples, or else the flow's domain. */
static box find_box(const vw_deformation *deformation)
{
    const vw_warp_space_options *domain = vw_warp_space_get_info(deformation->info.space)->options;
    const int64_t *shape = deformation->frames.fixed.shape;
    box found = {.dimension = domain->dimension};
    for (int axis = 0; axis < found.dimension; axis++) {
        found.low[axis] = shape[0] ? -0.5 : domain->lower[axis];
        found.size[axis] =
            shape[0] ? (double)shape[axis] : domain->upper[axis] - domain->lower[axis];
    }
    return found;
}

/* An image is pulled along the flow, so what it shows moves against it. */
static vw_status start(vw_sharing *sharing, const vw_deformation *deformation,
                       const vw_animation *animation, const float *rest, int count, layer *made)
{
    vw_context *context = sharing->info.context;
    vw_player *self = made->player = malloc(sizeof *self);
    if (!self)
        return VW_OUT_OF_MEMORY();
    *self = (vw_player){.memory = {.context = context},
                        .count = count,
                        .direction = animation->inverse != (animation->image != NULL) ? -1 : 1,
                        .time = NAN};
    const vw_deformation_info *info = &deformation->info;
    const vw_warp_space_info *space = vw_warp_space_get_info(info->space);
    VW_TRY(vw_deformation_build(context, space->options, info->velocities, space->vertices,
                                info->frames, &self->deformation));
    vw_route route;
    VW_TRY(vw_route_plan(self->deformation, NULL, "the grid", info->dimension, &route));
    VW_TRY(vw_route_flow(self->deformation, &route, VW_FLOAT32, &self->memory, &self->theta,
                         &self->flow));
    VW_TRY(VW_UPLOAD(&self->memory, rest, 3 * count, &self->rest));
    return vw_shared_create(sharing, VW_SHARED_VERTICES, VW_FLOAT32, 2, (int64_t[]){count, 3},
                            &made->buffers.positions);
}

void vw_player_destroy(vw_player **player)
{
    if (!*player)
        return;
    vw_buffers_release(&(*player)->memory);
    vw_deformation_destroy(&(*player)->deformation);
    free(*player);
    *player = NULL;
}

/* In one dimension it is a graph, so y moves and x stays. */
static vw_status move(vw_player *self, const vw_tensor *mapped, double time)
{
    const int n = self->deformation->info.dimension;
    const vw_tensor rest = {self->rest, mapped->device, VW_FLOAT32, 2, {self->count, n}, {3, 1}};
    const vw_tensor moved = {
        (float *)mapped->data + (n == 1), mapped->device, VW_FLOAT32, 3, {1, self->count, n},
        {3 * self->count, 3, 1}};
    VW_TRY(vw_copy(self->memory.context, mapped->data, self->rest, self->count * sizeof(float[3])));
    self->flow.time = self->direction * time;
    return vw_warp_points(&self->flow, &rest, &moved);
}

vw_status vw_player_seek(vw_player *player, vw_shared *positions, double time)
{
    if (time == player->time)
        return VW_OK;
    vw_tensor mapped;
    VW_TRY(vw_shared_map(&positions, 1, VW_ACCESS_WRITE, &mapped));
    const vw_status status = move(player, &mapped, time);
    VW_TRY(vw_shared_unmap(&positions, 1));
    player->time = status == VW_OK ? time : NAN;
    return status;
}

/* Those that run along one axis. */
static void add_grid_lines(const box *bounds, const int cells[3], int along, vw_polyline *grid)
{
    const int first = (along + 1) % 3, second = (along + 2) % 3;
    for (int line = 0; line < (cells[first] + 1) * (cells[second] + 1); line++) {
        const int index[2] = {line % (cells[first] + 1), line / (cells[first] + 1)};
        double share[3];
        share[first] = (double)index[0] / max_int(cells[first], 1);
        share[second] = (double)index[1] / max_int(cells[second], 1);
        for (int i = 0; i < LINE_POINTS; i++) {
            share[along] = i / (LINE_POINTS - 1.0);
            double point[3];
            for (int axis = 0; axis < 3; axis++)
                point[axis] = bounds->low[axis] + share[axis] * bounds->size[axis];
            point[1] = bounds->dimension == 1 ? point[0] : point[1];
            vw_polyline_add(grid, vector_of(point));
        }
        vw_polyline_lift(grid);
    }
}

static vw_status outline_box(const box *bounds, vw_outline *outline)
{
    const int n = bounds->dimension;
    outline->up = n == 3 ? (vw_vector){0, 0, 1} : (vw_vector){0, n == 1 ? 1 : -1, 0};
    outline->forward = n == 3 ? (vw_vector){-0.4, 1, -0.45} : (vw_vector){0, 0, n == 1 ? -1 : 1};
    for (int corner = 0; corner < 1 << n; corner++) {
        double point[3];
        for (int axis = 0; axis < 3; axis++)
            point[axis] = bounds->low[axis] + (corner >> axis & 1) * bounds->size[axis];
        point[1] = n == 1 ? point[0] : point[1];
        VW_TRY(vw_outline_add(outline, vector_of(point)));
    }
    return VW_OK;
}

/* How far points may leave the box: no further than the greatest speed takes them. */
static double find_overflow(const vw_deformation *deformation)
{
    const vw_warp_space_info *space = vw_warp_space_get_info(deformation->info.space);
    double fastest = 0;
    for (int64_t i = 0; i < space->vertices * space->dimension; i++)
        fastest = fmax(fastest, fabs(deformation->info.velocities[i]));
    return space->options->zero_boundary ? 0 : fastest;
}

vw_status vw_layer_from_grid(vw_sharing *sharing, const vw_deformation *deformation,
                             const vw_animation *animation, vw_outline *outline, layer *made)
{
    const int n = deformation->info.dimension;
    if (n > 3)
        return VW_FAIL(VW_ERROR_ARGUMENT, "the warp has %d dimensions; up to 3 can be drawn", n);
    const box bounds = find_box(deformation);
    const double longest = fmax(bounds.size[0], fmax(bounds.size[1], bounds.size[2]));
    int cells[3] = {0};
    for (int axis = 0; axis < n; axis++)
        cells[axis] = max_int(1, (int)lround(GRID_CELLS[n] * bounds.size[axis] / longest));
    VW_POLYLINE(grid);
    for (int axis = 0; axis < n; axis++)
        add_grid_lines(&bounds, cells, axis, &grid);
    if (grid.is_incomplete)
        return VW_OUT_OF_MEMORY();
    for (size_t i = 0; i < grid.count; i++) { /* the flow needs them from the world's origin */
        grid.points[i][0] += (float)grid.origin.x;
        grid.points[i][1] += (float)grid.origin.y;
        grid.points[i][2] += (float)grid.origin.z;
    }

    made->kind = VW_LAYER_LINES;
    made->ink = animation->image ? (vw_ink){{0.05f, 0.55f, 0.95f, 1}, 1.1f} : VW_CAMERA_INK;
    VW_TRY(outline_box(&bounds, outline));
    outline->margin = fmax(outline->margin, fmin(find_overflow(deformation), longest / 4));
    return start(sharing, deformation, animation, (float *)grid.points, (int)grid.count, made);
}

static vw_status paint_image(vw_sharing *sharing, const vw_raster *image, layer *made)
{
    VW_SCRATCH(scratch, sharing->info.context);
    const vw_tensor pixels = vw_tensor_reversed(&image->samples);
    number_table table;
    vw_tensor mapped;
    VW_TRY(vw_table_stage(&scratch, &pixels, "the image's samples", &table));
    VW_TRY(vw_shared_create(sharing, VW_SHARED_TEXTURE, VW_UINT8, 3,
                            (int64_t[]){pixels.shape[0], pixels.shape[1], 4}, &made->image));
    VW_TRY(vw_shared_map(&made->image, 1, VW_ACCESS_WRITE, &mapped));
    VW_TRY(vw_paint(scratch.context, &table, VW_MEANS_COLORS, mapped.data));
    VW_TRY(vw_shared_unmap(&made->image, 1));
    vw_glBindTexture(GL_TEXTURE_2D, made->image->texture);
    vw_glGenerateMipmap(GL_TEXTURE_2D);
    vw_glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_MIN_FILTER, GL_LINEAR_MIPMAP_LINEAR);
    return vw_opengl_check("make the image's texture");
}

typedef struct sheet {
    float rest[SHEET_SIDE * SHEET_SIDE][3], places[SHEET_SIDE * SHEET_SIDE][2];
    uint32_t triangles[(SHEET_SIDE - 1) * (SHEET_SIDE - 1) * 2][3];
} sheet;

/* An image of another size than its frame's grid is the same view at another resolution. */
static void weave(const vw_deformation *deformation, const vw_animation *animation, sheet *woven)
{
    const box bounds = find_box(deformation);
    const vw_deformation_frames *frames = &deformation->frames;
    const vw_affine to_image =
        animation->inverse ? vw_affine_identity(2) : vw_affine_unpack(2, frames->affine);
    const int64_t *grid = animation->inverse ? frames->fixed.shape : frames->moving.shape;
    const int64_t *shape = grid[0] ? grid : animation->image->samples.shape + 1;
    uint32_t(*triangle)[3] = woven->triangles;
    for (uint32_t i = 0; i < SHEET_SIDE * SHEET_SIDE; i++) {
        const uint32_t at[2] = {i % SHEET_SIDE, i / SHEET_SIDE};
        double point[2], in_image[2];
        for (int axis = 0; axis < 2; axis++)
            point[axis] = bounds.low[axis] + bounds.size[axis] * at[axis] / (SHEET_SIDE - 1);
        vw_affine_apply(&to_image, point, in_image);
        for (int axis = 0; axis < 2; axis++) {
            woven->rest[i][axis] = (float)point[axis];
            woven->places[i][axis] = (float)((in_image[axis] + 0.5) / (double)shape[axis]);
        }
        for (int half = 0; half < 2 && at[0] > 0 && at[1] > 0; half++, triangle++) {
            (*triangle)[0] = i;
            (*triangle)[1] = i - SHEET_SIDE - 1;
            (*triangle)[2] = half ? i - 1 : i - SHEET_SIDE;
        }
    }
}

vw_status vw_layer_from_sheet(vw_sharing *sharing, const vw_deformation *deformation,
                              const vw_animation *animation, layer *made)
{
    VW_TRY(vw_raster_check(animation->image, "the image"));
    if (deformation->info.dimension != 2 || vw_raster_dimension(animation->image) != 2)
        return VW_FAIL(VW_ERROR_ARGUMENT,
                       "the warp has %d dimensions and the image %d; only with two each can it be "
                       "shown, so leave it out to see the grid",
                       deformation->info.dimension, vw_raster_dimension(animation->image));
    VW_HOST_ARRAYS(host);
    sheet *woven;
    VW_TRY(VW_HOST_TAKE(&host, 1, &woven));
    weave(deformation, animation, woven);
    const int vertices = SHEET_SIDE * SHEET_SIDE;
    const int triangles = sizeof woven->triangles / sizeof *woven->triangles;
    made->kind = VW_LAYER_SHEET;
    VW_TRY(paint_image(sharing, animation->image, made));
    VW_TRY(vw_layer_upload(sharing, VW_FLOAT32, vertices, 2, woven->places, &made->places));
    VW_TRY(vw_layer_upload(sharing, VW_UINT32, triangles, 3, woven->triangles,
                           &made->buffers.triangles));
    return start(sharing, deformation, animation, (float *)woven->rest, vertices, made);
}
