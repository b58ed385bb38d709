/* A Kinect v1: turns what a perfect camera sees into what the sensor reports. */
#ifndef VW_SIM_SENSOR_H
#define VW_SIM_SENSOR_H

#include "sim/view.h"

#define VW_SENSOR_DEPTH_SCALE 5000 /* units per metre, as in the TUM recordings */
#define VW_SENSOR_FRAME_RATE 30
#define VW_SENSOR_DRAWS 4096  /* values that one random draw can take */
#define VW_SENSOR_SLANTS 4096 /* steps in the cosine of the angle between a ray and a normal */

typedef struct vw_sensor {
    vw_camera camera;
    double noise;      /* 1 for the real sensor, 0 for a perfect one */
    double depth_bias; /* as in vw_simulation_options */
    uint64_t seed;
    float deviates[VW_SENSOR_DRAWS];    /* equally likely values of a standard normal */
    float slants[VW_SENSOR_SLANTS + 1]; /* angle / (90 degrees - angle), by the angle's cosine */
} vw_sensor;

void vw_sensor_init(vw_sensor *sensor, int width, int height, double noise, uint64_t seed);

/* Reads the view's hits into `depth`, [height, width], and adds noise to its colour, if any. */
void vw_sensor_capture(const vw_sensor *sensor, int frame, const vw_view *view, uint16_t *depth,
                       vw_pool *pool);

#endif
