/* The programs of the folder shaders/. */
#ifndef VW_VIEW_SHADER_H
#define VW_VIEW_SHADER_H

#include <voxweld/core.h>

typedef enum vw_shader {
    VW_SHADER_LINES,
    VW_SHADER_MAPS,
    VW_SHADER_POINTS,
    VW_SHADER_RELIEF,
    VW_SHADER_SHEET,
    VW_SHADER_TRIANGLES,
    VW_SHADER_VOXELS,
    /* These need OpenGL 4.3. */
    VW_SHADER_SPLATS_COMPUTE,
    VW_SHADER_SPLATS,
    VW_SHADER_COUNT,
} vw_shader;

/* In the current context, with which the program goes. */
vw_status vw_shader_build(vw_shader shader, unsigned *program);

#endif
