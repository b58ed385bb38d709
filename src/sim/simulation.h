#ifndef VW_SIM_SIMULATION_H
#define VW_SIM_SIMULATION_H

#include "sim/sensor.h"
#include "sim/site.h"

#include <voxweld/simulate.h>

struct vw_simulation {
    vw_simulation_info info;
    const vw_site *site;
    int loop_frames;
    vw_scene scene;
    vw_sensor sensor;
    vw_lighting *lighting; /* null until colour is first asked for */
    vw_hit *hits;          /* [height, width], scratch */
    vw_pool *pool;
};

static inline vw_pose simulated_pose(const vw_simulation *simulation, int frame)
{
    return vw_walk_pose(&simulation->site->walk, (double)frame / simulation->loop_frames);
}

#endif
