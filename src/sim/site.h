/* The places that are simulated, each with its way round. */
#ifndef VW_SIM_SITE_H
#define VW_SIM_SITE_H

#include "sim/scene.h"
#include "sim/walk.h"

typedef struct vw_site {
    const char *name;
    vw_status (*build)(vw_scene *scene); /* fills an empty one */
    vw_walk walk;
    int loop_frames; /* at an easy pace */
} vw_site;

extern const vw_site VW_ROOM, VW_HALL, VW_WALL;

#endif
