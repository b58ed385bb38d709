#include "view/shader.h"

#include "view/opengl.h"

/* From cmake/EmbedShaders.cmake. */
extern const char vw_glsl_common[], vw_glsl_lines[], vw_glsl_maps[], vw_glsl_points[],
    vw_glsl_relief[], vw_glsl_sheet[], vw_glsl_splats[], vw_glsl_triangles[], vw_glsl_voxels[];

static const char *const SOURCES[VW_SHADER_COUNT] = {
    [VW_SHADER_LINES] = vw_glsl_lines,   [VW_SHADER_MAPS] = vw_glsl_maps,
    [VW_SHADER_POINTS] = vw_glsl_points, [VW_SHADER_RELIEF] = vw_glsl_relief,
    [VW_SHADER_SHEET] = vw_glsl_sheet,   [VW_SHADER_TRIANGLES] = vw_glsl_triangles,
    [VW_SHADER_VOXELS] = vw_glsl_voxels, [VW_SHADER_SPLATS_COMPUTE] = vw_glsl_splats,
    [VW_SHADER_SPLATS] = vw_glsl_splats,
};

enum {
    LOG_BYTES = 2048
};

static vw_status attach(unsigned program, vw_shader shader, unsigned stage, const char *definition)
{
    const char *version =
        shader >= VW_SHADER_SPLATS_COMPUTE ? "#version 430 core\n" : "#version 330 core\n";
    const char *const parts[] = {version, definition, vw_glsl_common, "#line 1\n", SOURCES[shader]};
    const unsigned object = vw_glCreateShader(stage);
    vw_glShaderSource(object, sizeof parts / sizeof *parts, parts, NULL);
    vw_glCompileShader(object);
    int compiled = 0;
    char log[LOG_BYTES] = "";
    vw_glGetShaderiv(object, GL_COMPILE_STATUS, &compiled);
    vw_glGetShaderInfoLog(object, sizeof log, NULL, log);
    vw_glAttachShader(program, object);
    vw_glDeleteShader(object);
    return compiled ? VW_OK
                    : VW_FAIL(VW_ERROR_COMPILE, "OpenGL refuses shader %d: %s", shader, log);
}

vw_status vw_shader_build(vw_shader shader, unsigned *program)
{
    const unsigned made = vw_glCreateProgram();
    if (shader == VW_SHADER_SPLATS_COMPUTE) {
        VW_TRY(attach(made, shader, GL_COMPUTE_SHADER, "#define COMPUTE\n"));
    } else {
        VW_TRY(attach(made, shader, GL_VERTEX_SHADER, "#define VERTEX\n"));
        VW_TRY(attach(made, shader, GL_FRAGMENT_SHADER, "#define FRAGMENT\n"));
    }
    vw_glLinkProgram(made);
    int linked = 0;
    char log[LOG_BYTES] = "";
    vw_glGetProgramiv(made, GL_LINK_STATUS, &linked);
    vw_glGetProgramInfoLog(made, sizeof log, NULL, log);
    if (!linked)
        return VW_FAIL(VW_ERROR_COMPILE, "OpenGL cannot link shader %d: %s", shader, log);
    *program = made;
    return VW_OK;
}
