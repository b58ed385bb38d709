/* Drawing each kind of layer. */
#include "core/portable.h"
#include "core/tensor.h"
#include "view/layer.h"
#include "view/pixels.h"
#include "view/sharing.h"

/* Where the shaders have them, as attributes and as storage buffers alike. */
enum {
    POSITIONS,
    NORMALS,
    COLORS,
    WINNERS,
    PLACES = NORMALS,
};

enum {
    SPLAT_THREADS = 256,
    SPLAT_GROUPS_ACROSS = 1024,
    CUBE_FAN = 8,
};

static const double LARGEST_AUTOMATIC_POINT = 8; /* pixels */

/* Those of a map are its pixels. */
static int rows_of(const vw_shared *shared)
{
    const vw_tensor *form = &shared->tensor;
    return (int)(form->shape[0] * (form->rank == 3 ? form->shape[1] : 1));
}

static int columns_of(const vw_shared *shared)
{
    return (int)shared->tensor.shape[shared->tensor.rank - 1];
}

/* Takes null. A caller may have mapped it, or resized it. */
static vw_status check_buffer(const vw_shared *shared, int least_rows, int columns)
{
    unsigned name;
    if (!shared)
        return VW_OK;
    VW_TRY(vw_shared_use(shared, &name));
    if (rows_of(shared) < least_rows || columns_of(shared) != columns)
        return VW_FAIL(VW_ERROR_ARGUMENT, "a layer has a buffer of %s, and needs %d rows of %d",
                       vw_shape_of(&shared->tensor).text, least_rows, columns);
    return VW_OK;
}

static vw_status check_buffers(const layer *drawn)
{
    const vw_layer *buffers = &drawn->buffers;
    const int rows = rows_of(buffers->positions);
    VW_TRY(check_buffer(buffers->positions, rows, 3));
    VW_TRY(check_buffer(buffers->normals, rows, 3));
    VW_TRY(check_buffer(buffers->colors, rows, drawn->has_holes ? 3 : 4));
    return check_buffer(buffers->triangles, 0, 3);
}

/* Takes null. With a `divisor` of one it has a row for each instance. */
static void bind_attribute(unsigned location, const vw_shared *shared, unsigned divisor)
{
    if (!shared)
        return;
    const bool is_bytes = shared->tensor.dtype == VW_UINT8;
    vw_glBindBuffer(GL_ARRAY_BUFFER, shared->buffer);
    vw_glEnableVertexAttribArray(location);
    vw_glVertexAttribPointer(location, columns_of(shared), is_bytes ? GL_UNSIGNED_BYTE : GL_FLOAT,
                             is_bytes, 0, NULL);
    vw_glVertexAttribDivisor(location, divisor);
}

static void bind_attributes(const layer *drawn, unsigned divisor)
{
    bind_attribute(POSITIONS, drawn->buffers.positions, divisor);
    bind_attribute(NORMALS, drawn->buffers.normals, divisor);
    bind_attribute(COLORS, drawn->buffers.colors, divisor);
}

static bool hides_backs(const vw_style *style, const layer *drawn)
{
    const bool has_sides = drawn->buffers.normals || drawn->kind == VW_LAYER_TRIANGLES;
    const bool usually =
        style->backs == VW_BACKS_AUTO ? drawn->hides_backs : style->backs == VW_BACKS_HIDDEN;
    return has_sides && usually != style->flips_backs;
}

static vw_status use(vw_renderer *renderer, vw_shader shader, const vw_sight *sight,
                     const vw_style *style, const layer *drawn)
{
    const vw_layer *buffers = &drawn->buffers;
    VW_TRY(vw_renderer_use(renderer, shader, sight, vector_of(buffers->origin)));
    const bool lacks_color = style->mode == VW_VIEW_COLOR && !buffers->colors;
    vw_set_int(renderer, "mode", lacks_color ? VW_VIEW_SHADED : (int)style->mode);
    vw_set_int(renderer, "has_normals", buffers->normals != NULL);
    vw_set_int(renderer, "has_holes", drawn->has_holes);
    vw_set_int(renderer, "hides_backs", hides_backs(style, drawn));

    const double scale = drawn->kind == VW_LAYER_POINTS ? style->point_scale : 1;
    const double fixed = style->point_size;
    const double least = fixed > 0 ? fixed : 1, most = fixed > 0 ? fixed : LARGEST_AUTOMATIC_POINT;
    vw_set_float(renderer, "spacing", drawn->spacing * scale);
    vw_set_pair(renderer, "point_sizes", clamp(least * scale, 1, VW_LARGEST_POINT),
                clamp(most * scale, 1, VW_LARGEST_POINT));
    return VW_OK;
}

static void bind_storage(unsigned binding, const vw_shared *shared, const layer *drawn)
{
    const vw_shared *bound = shared ? shared : drawn->buffers.positions; /* which is not read */
    vw_glBindBufferBase(GL_SHADER_STORAGE_BUFFER, binding, bound->buffer);
}

static size_t winner_bytes(const vw_area *area)
{
    return (size_t)area->width * area->height * sizeof(uint32_t[2]);
}

static void clear_winners(vw_renderer *renderer, const vw_area *area)
{
    vw_glBindBufferBase(GL_SHADER_STORAGE_BUFFER, WINNERS, renderer->winners);
    if (renderer->winner_bytes != winner_bytes(area)) {
        renderer->winner_bytes = winner_bytes(area);
        vw_glBufferData(GL_SHADER_STORAGE_BUFFER, (long)renderer->winner_bytes, NULL,
                        GL_DYNAMIC_DRAW);
    }
    vw_glMemoryBarrier(GL_BUFFER_UPDATE_BARRIER_BIT);
    vw_glClearBufferData(GL_SHADER_STORAGE_BUFFER, GL_R32UI, GL_RED_INTEGER, GL_UNSIGNED_INT,
                         &(uint32_t){UINT32_MAX});
}

static vw_status draw_splats(vw_renderer *renderer, const vw_sight *sight, const vw_style *style,
                             const layer *drawn)
{
    const int count = rows_of(drawn->buffers.positions);
    bind_storage(POSITIONS, drawn->buffers.positions, drawn);
    bind_storage(NORMALS, drawn->buffers.normals, drawn);
    bind_storage(COLORS, drawn->buffers.colors, drawn);
    clear_winners(renderer, &sight->area);

    VW_TRY(use(renderer, VW_SHADER_SPLATS_COMPUTE, sight, style, drawn));
    vw_set_int(renderer, "count", count);
    for (int pass = 0; pass < 2; pass++) {
        const int groups = groups_of(count, SPLAT_THREADS);
        vw_set_int(renderer, "knows_depths", pass);
        vw_glDispatchCompute(min_int(groups, SPLAT_GROUPS_ACROSS),
                             groups_of(groups, SPLAT_GROUPS_ACROSS), 1);
        vw_glMemoryBarrier(GL_SHADER_STORAGE_BARRIER_BIT);
    }
    VW_TRY(use(renderer, VW_SHADER_SPLATS, sight, style, drawn));
    vw_glDrawArrays(GL_TRIANGLES, 0, 3);
    return VW_OK;
}

static vw_status draw_points(vw_renderer *renderer, const vw_sight *sight, const vw_style *style,
                             const layer *drawn)
{
    const int count = rows_of(drawn->buffers.positions);
    if (!drawn->has_holes && count >= renderer->least_splats && count <= renderer->most_splats &&
        winner_bytes(&sight->area) <= renderer->most_splats * sizeof(float[3]))
        return draw_splats(renderer, sight, style, drawn);
    VW_TRY(use(renderer, VW_SHADER_POINTS, sight, style, drawn));
    bind_attributes(drawn, 0);
    vw_glDrawArrays(GL_POINTS, 0, count);
    return VW_OK;
}

static void draw_elements(const vw_shared *triangles)
{
    vw_glBindBuffer(GL_ELEMENT_ARRAY_BUFFER, triangles->buffer);
    vw_glDrawElements(GL_TRIANGLES, 3 * rows_of(triangles), GL_UNSIGNED_INT, NULL);
}

static vw_status use_image(vw_renderer *renderer, const vw_sight *sight, const layer *drawn)
{
    const vw_shared *image = drawn->image;
    unsigned name;
    VW_TRY(vw_shared_use(image, &name));
    if (image->kind == VW_SHARED_PIXELS) {
        vw_pixels_reserve(drawn->texture, &image->tensor, false);
        vw_pixels_to_texture(name, drawn->texture, &image->tensor);
        name = drawn->texture;
    }
    VW_TRY(vw_renderer_use(renderer, VW_SHADER_SHEET, sight, vector_of(drawn->buffers.origin)));
    vw_set_int(renderer, "is_grey", vw_pixels_channels(&image->tensor) == 1);
    vw_glBindTexture(GL_TEXTURE_2D, name);
    return VW_OK;
}

static vw_status draw_image(vw_renderer *renderer, const vw_sight *sight, const layer *drawn)
{
    VW_TRY(use_image(renderer, sight, drawn));
    const int64_t *shape = drawn->image->tensor.shape;
    const float width = (float)shape[1], height = (float)shape[0];
    const float corners[4][5] = {
        {0, 0, 0, 0, 0}, {width, 0, 0, 1, 0}, {0, height, 0, 0, 1}, {width, height, 0, 1, 1}};
    vw_glBindBuffer(GL_ARRAY_BUFFER, renderer->lines);
    vw_glBufferData(GL_ARRAY_BUFFER, sizeof corners, corners, GL_DYNAMIC_DRAW);
    for (unsigned location = POSITIONS; location <= PLACES; location++) {
        vw_glEnableVertexAttribArray(location);
        vw_glVertexAttribPointer(location, location == PLACES ? 2 : 3, GL_FLOAT, false,
                                 sizeof *corners, (void *)(location * sizeof(float[3])));
        vw_glVertexAttribDivisor(location, 0);
    }
    vw_glDrawArrays(GL_TRIANGLE_STRIP, 0, 4);
    return VW_OK;
}

vw_status vw_layer_draw(vw_renderer *renderer, const vw_sight *sight, const vw_style *style,
                        const layer *drawn)
{
    const vw_layer *buffers = &drawn->buffers;
    if (drawn->kind != VW_LAYER_IMAGE && drawn->kind != VW_LAYER_PATH)
        VW_TRY(check_buffers(drawn));
    switch (drawn->kind) {
    case VW_LAYER_POINTS:
        return draw_points(renderer, sight, style, drawn);
    case VW_LAYER_TRIANGLES:
        VW_TRY(use(renderer, VW_SHADER_TRIANGLES, sight, style, drawn));
        bind_attributes(drawn, 0);
        draw_elements(buffers->triangles);
        return VW_OK;
    case VW_LAYER_VOXELS:
        VW_TRY(use(renderer, VW_SHADER_VOXELS, sight, style, drawn));
        bind_attributes(drawn, 1);
        vw_glDrawArraysInstanced(GL_TRIANGLE_FAN, 0, CUBE_FAN, rows_of(buffers->positions));
        return VW_OK;
    case VW_LAYER_IMAGE:
        return draw_image(renderer, sight, drawn);
    case VW_LAYER_SHEET:
        VW_TRY(use_image(renderer, sight, drawn));
        bind_attribute(POSITIONS, buffers->positions, 0);
        bind_attribute(PLACES, drawn->places, 0);
        draw_elements(buffers->triangles);
        return VW_OK;
    case VW_LAYER_LINES:
        return vw_draw_lines(renderer, sight, buffers->positions->buffer,
                             rows_of(buffers->positions), vector_of(buffers->origin), &drawn->ink);
    default:
        VW_TRY(vw_draw_polyline(renderer, sight, &drawn->path, &VW_PATH_INK));
        return vw_draw_polyline(renderer, sight, &drawn->cameras, &VW_CAMERA_INK);
    }
}

vw_status vw_layer_draw_relief(vw_renderer *renderer, const vw_sight *sight, const vw_style *style,
                               const layer *drawn)
{
    VW_TRY(use(renderer, VW_SHADER_RELIEF, sight, style, drawn));
    if (style->mode == VW_VIEW_NORMALS)
        vw_glBlendFunc(GL_ONE_MINUS_DST_ALPHA, GL_DST_ALPHA);
    else
        vw_glBlendFunc(GL_ZERO, GL_SRC_COLOR);
    vw_glBindTexture(GL_TEXTURE_2D, renderer->depths);
    vw_glDrawArrays(GL_TRIANGLES, 0, 3);
    vw_glBindTexture(GL_TEXTURE_2D, 0);
    vw_glBlendFunc(GL_SRC_ALPHA, GL_ONE_MINUS_SRC_ALPHA);
    return VW_OK;
}
