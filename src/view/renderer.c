#include "view/renderer.h"

#include "core/portable.h"
#include "view/opengl.h"

enum {
    SAMPLES = 4,
    /* Below this, the splats' two passes over the whole picture cost more than they save. */
    LEAST_SPLATS = 500000,
};

void vw_renderer_start(vw_renderer *renderer)
{
    unsigned vertex_array;
    vw_glGenVertexArrays(1, &vertex_array);
    vw_glBindVertexArray(vertex_array);
    vw_glGenTextures(1, &renderer->colors);
    vw_glGenTextures(1, &renderer->depths);
    vw_glGenTextures(2, renderer->map_textures);
    vw_glGenFramebuffers(1, &renderer->solid);
    vw_glGenFramebuffers(1, &renderer->flat);
    vw_glGenFramebuffers(1, &renderer->multisampled.framebuffer);
    vw_glGenRenderbuffers(1, &renderer->multisampled.colors);
    vw_glGenRenderbuffers(1, &renderer->multisampled.depths);
    vw_glGenBuffers(1, &renderer->lines);
    vw_glGenBuffers(1, &renderer->winners);
    vw_glEnable(GL_PROGRAM_POINT_SIZE);
    vw_glFrontFace(GL_CW); /* since the top row is first */
    vw_glPixelStorei(GL_PACK_ALIGNMENT, 1);
    renderer->least_splats = LEAST_SPLATS;
    if (vw_opengl_version() >= VW_COMPUTE_OPENGL)
        renderer->most_splats =
            (unsigned)vw_opengl_integer(GL_MAX_SHADER_STORAGE_BLOCK_SIZE) / (3 * sizeof(float));
}

static void reserve_texture(const vw_renderer *renderer, unsigned texture, int format,
                            unsigned layout)
{
    vw_glBindTexture(GL_TEXTURE_2D, texture);
    vw_glTexImage2D(GL_TEXTURE_2D, 0, format, renderer->width, renderer->height, 0, layout,
                    GL_UNSIGNED_BYTE, NULL);
    vw_glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_MIN_FILTER, GL_NEAREST);
    vw_glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_MAG_FILTER, GL_NEAREST);
    vw_glBindTexture(GL_TEXTURE_2D, 0);
}

static vw_status resize(vw_renderer *renderer, int width, int height)
{
    const int longest = vw_opengl_integer(GL_MAX_TEXTURE_SIZE);
    if (width > longest || height > longest)
        return VW_FAIL(VW_ERROR_ARGUMENT, "the picture is %dx%d, and this OpenGL draws %d a side",
                       width, height, longest);
    renderer->width = width;
    renderer->height = height;
    renderer->multisampled.has_storage = false;
    reserve_texture(renderer, renderer->colors, GL_RGBA8, GL_RGBA);
    reserve_texture(renderer, renderer->depths, GL_DEPTH_COMPONENT24, GL_DEPTH_COMPONENT);
    vw_glBindFramebuffer(GL_FRAMEBUFFER, renderer->flat);
    vw_glFramebufferTexture(GL_FRAMEBUFFER, GL_COLOR_ATTACHMENT0, renderer->colors, 0);
    vw_glBindFramebuffer(GL_FRAMEBUFFER, renderer->solid);
    vw_glFramebufferTexture(GL_FRAMEBUFFER, GL_COLOR_ATTACHMENT0, renderer->colors, 0);
    vw_glFramebufferTexture(GL_FRAMEBUFFER, GL_DEPTH_ATTACHMENT, renderer->depths, 0);
    vw_status status = vw_opengl_check("make a picture of that size");
    if (status == VW_OK && vw_glCheckFramebufferStatus(GL_FRAMEBUFFER) != GL_FRAMEBUFFER_COMPLETE)
        status = VW_FAIL(VW_ERROR_MEMORY, "OpenGL cannot make a picture of %dx%d", width, height);
    if (status != VW_OK)
        renderer->width = renderer->height = 0;
    return status;
}

static void attach_samples(const vw_renderer *renderer, unsigned storage, unsigned format,
                           unsigned attachment)
{
    const int samples = min_int(SAMPLES, vw_opengl_integer(GL_MAX_SAMPLES));
    vw_glBindRenderbuffer(GL_RENDERBUFFER, storage);
    vw_glRenderbufferStorageMultisample(GL_RENDERBUFFER, samples, format, renderer->width,
                                        renderer->height);
    vw_glFramebufferRenderbuffer(GL_FRAMEBUFFER, attachment, GL_RENDERBUFFER, storage);
}

/* False where there is no room, which only costs the smoothing. */
static bool bind_multisampled(vw_renderer *renderer)
{
    vw_glBindFramebuffer(GL_FRAMEBUFFER, renderer->multisampled.framebuffer);
    if (!renderer->multisampled.has_storage) {
        attach_samples(renderer, renderer->multisampled.colors, GL_RGBA8, GL_COLOR_ATTACHMENT0);
        attach_samples(renderer, renderer->multisampled.depths, GL_DEPTH_COMPONENT24,
                       GL_DEPTH_ATTACHMENT);
        renderer->multisampled.has_storage = true;
        vw_opengl_clear_errors();
    }
    return vw_glCheckFramebufferStatus(GL_FRAMEBUFFER) == GL_FRAMEBUFFER_COMPLETE;
}

vw_status vw_renderer_begin(vw_renderer *renderer, int width, int height, bool smooth)
{
    if (width != renderer->width || height != renderer->height)
        VW_TRY(resize(renderer, width, height));
    renderer->multisampled.is_in_use = smooth && bind_multisampled(renderer);
    if (!renderer->multisampled.is_in_use)
        vw_glBindFramebuffer(GL_FRAMEBUFFER, renderer->solid);
    vw_glClearColor(36 / 255.0f, 39 / 255.0f, 46 / 255.0f, 1);
    vw_glClear(GL_COLOR_BUFFER_BIT | GL_DEPTH_BUFFER_BIT);
    vw_glEnable(GL_DEPTH_TEST);
    vw_glDisable(GL_BLEND);
    return VW_OK;
}

static void blit(const vw_renderer *renderer, unsigned from, unsigned to, bool flipped)
{
    const int width = renderer->width, height = renderer->height;
    vw_glBindFramebuffer(GL_READ_FRAMEBUFFER, from);
    vw_glBindFramebuffer(GL_DRAW_FRAMEBUFFER, to);
    vw_glBlitFramebuffer(0, 0, width, height, 0, flipped ? height : 0, width, flipped ? 0 : height,
                         GL_COLOR_BUFFER_BIT, GL_NEAREST);
}

void vw_renderer_flatten(vw_renderer *renderer)
{
    if (renderer->multisampled.is_in_use)
        blit(renderer, renderer->multisampled.framebuffer, renderer->flat, false);
    vw_glBindFramebuffer(GL_FRAMEBUFFER, renderer->flat);
    vw_glDisable(GL_DEPTH_TEST);
    vw_glEnable(GL_BLEND);
    vw_glBlendFunc(GL_SRC_ALPHA, GL_ONE_MINUS_SRC_ALPHA);
}

/* Our alpha is no opacity, and a compositor may take the window's for one. */
void vw_renderer_show(const vw_renderer *renderer)
{
    vw_glBindFramebuffer(GL_FRAMEBUFFER, renderer->flat);
    vw_glColorMask(false, false, false, true);
    vw_glClear(GL_COLOR_BUFFER_BIT);
    vw_glColorMask(true, true, true, true);
    blit(renderer, renderer->flat, 0, true);
}

vw_status vw_renderer_read(const vw_renderer *renderer, uint8_t *rgb)
{
    vw_glBindFramebuffer(GL_READ_FRAMEBUFFER, renderer->flat);
    vw_glReadPixels(0, 0, renderer->width, renderer->height, GL_RGB, GL_UNSIGNED_BYTE, rgb);
    return vw_opengl_check("read the picture");
}

static int find_uniform(const vw_renderer *renderer, const char *name)
{
    return vw_glGetUniformLocation(renderer->program, name);
}

void vw_set_int(const vw_renderer *renderer, const char *name, int value)
{
    vw_glUniform1i(find_uniform(renderer, name), value);
}

void vw_set_float(const vw_renderer *renderer, const char *name, double value)
{
    vw_glUniform1f(find_uniform(renderer, name), (float)value);
}

void vw_set_pair(const vw_renderer *renderer, const char *name, double x, double y)
{
    vw_glUniform2f(find_uniform(renderer, name), (float)x, (float)y);
}

static void set_camera(const vw_renderer *renderer, const vw_sight *sight, vw_vector origin)
{
    const vw_pose to_eye = vw_pose_inverse(&sight->pose);
    const vw_vector offset = pose_move(&to_eye, origin);
    float rows[4][4] = {
        {[3] = (float)offset.x}, {[3] = (float)offset.y}, {[3] = (float)offset.z}, {[3] = 1}};
    for (int i = 0; i < 9; i++)
        rows[i / 3][i % 3] = (float)to_eye.rotation[i / 3][i % 3];
    vw_glUniformMatrix4fv(find_uniform(renderer, "to_eye"), 1, true, rows[0]);

    const vw_area *area = &sight->area;
    const float viewport[4] = {(float)area->left, (float)area->top, (float)area->width,
                               (float)area->height};
    vw_glViewport(area->left, area->top, area->width, area->height);
    vw_glUniform4fv(find_uniform(renderer, "viewport"), 1, viewport);
    vw_set_float(renderer, "focal", sight->focal);
    vw_set_float(renderer, "nearest", sight->nearest);
}

vw_status vw_renderer_use(vw_renderer *renderer, vw_shader shader, const vw_sight *sight,
                          vw_vector origin)
{
    if (!renderer->programs[shader])
        VW_TRY(vw_shader_build(shader, &renderer->programs[shader]));
    renderer->program = renderer->programs[shader];
    vw_glUseProgram(renderer->program);
    set_camera(renderer, sight, origin);
    for (unsigned attribute = 0; attribute < 3; attribute++)
        vw_glDisableVertexAttribArray(attribute);
    return VW_OK;
}

vw_status vw_draw_lines(vw_renderer *renderer, const vw_sight *sight, unsigned buffer,
                        int64_t count, vw_vector origin, const vw_ink *ink)
{
    if (count < 2)
        return VW_OK;
    VW_TRY(vw_renderer_use(renderer, VW_SHADER_LINES, sight, origin));
    vw_glUniform4fv(find_uniform(renderer, "ink"), 1, ink->color);
    vw_set_float(renderer, "thickness", ink->thickness);
    vw_glBindBuffer(GL_ARRAY_BUFFER, buffer);
    for (unsigned end = 0; end < 2; end++) {
        vw_glEnableVertexAttribArray(end);
        vw_glVertexAttribPointer(end, 3, GL_FLOAT, false, 0, (void *)(end * sizeof(float[3])));
        vw_glVertexAttribDivisor(end, 1);
    }
    vw_glDrawArraysInstanced(GL_TRIANGLE_STRIP, 0, 4, (int)count - 1);
    return VW_OK;
}

vw_status vw_draw_polyline(vw_renderer *renderer, const vw_sight *sight, const vw_polyline *line,
                           const vw_ink *ink)
{
    if (line->is_incomplete)
        return VW_OUT_OF_MEMORY();
    vw_glBindBuffer(GL_ARRAY_BUFFER, renderer->lines);
    vw_glBufferData(GL_ARRAY_BUFFER, (long)(line->count * sizeof *line->points), line->points,
                    GL_DYNAMIC_DRAW);
    return vw_draw_lines(renderer, sight, renderer->lines, (int64_t)line->count, line->origin, ink);
}

void vw_draw_backdrop(vw_area area)
{
    vw_glEnable(GL_SCISSOR_TEST);
    vw_glScissor(area.left, area.top, area.width, area.height);
    vw_glClearColor(16 / 255.0f, 17 / 255.0f, 21 / 255.0f, 1);
    vw_glClear(GL_COLOR_BUFFER_BIT);
    vw_glDisable(GL_SCISSOR_TEST);
}
