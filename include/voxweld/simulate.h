/* A simulated recording with exact ground truth: a scene, seen by a Kinect-like sensor that is
 * carried round it by hand. docs/simulate.md has the scenes, the paths and the noise model.
 *
 * The world's origin is the middle of the floor, and z points up. The same options give the same
 * bytes at any thread count, whatever the order in which frames are rendered. */
#ifndef VOXWELD_SIMULATE_H
#define VOXWELD_SIMULATE_H

#include <voxweld/geometry.h>

typedef struct vw_simulation vw_simulation;

#define VW_MAX_SIMULATED_FRAMES 1000000
#define VW_MAX_SIMULATED_NOISE 10
#define VW_MAX_SIMULATED_BIAS 0.2

typedef enum vw_simulated_scene {
    VW_SCENE_ROOM, /* a furnished living room */
    VW_SCENE_HALL, /* a hallway, 20 m round, with two corners that look alike */
    VW_SCENE_WALL, /* one flat, papered wall */
} vw_simulated_scene;

typedef struct vw_simulation_options {
    size_t size;

    vw_simulated_scene scene; /* the room */
    /* Pixels; 640x480, where fx = fy = 525. Other sizes keep that field of view. */
    int width, height;
    /* Frames that take the camera once round; fewer give faster motion. Zero, the default, is 450,
     * or 1400 for the hall. */
    int loop_frames;
    /* Frames in the recording. Zero, the default, is one loop; fewer stop short; more go round
     * again. */
    int frames;
    int threads; /* zero, the default, uses every core */
    /* Scales the sensor's errors, 0 to 10. The default, 1, is a Kinect v1. Zero gives every pixel
     * its true depth, rounded to a depth unit. */
    double noise;
    /* Metres, -0.2 to 0.2, by which a reading at 2 m is too far in the image's corners. It bends
     * what is flat, as an uncalibrated sensor does, and makes a long path drift; zero. */
    double depth_bias;
    uint64_t seed; /* picks the noise; the scene and the path stay the same; 1 */
} vw_simulation_options;

VW_API void vw_simulation_options_init(vw_simulation_options *options, size_t size);

static inline vw_simulation_options vw_simulation_defaults(void)
{
    vw_simulation_options options;
    vw_simulation_options_init(&options, sizeof options);
    return options;
}

/* Null options mean the defaults. */
VW_API vw_status vw_simulation_create(const vw_simulation_options *options,
                                      vw_simulation **simulation);

VW_API void vw_simulation_destroy(vw_simulation **simulation);

typedef struct vw_simulation_info {
    vw_camera camera;   /* of depth and colour alike: the two images are registered */
    double depth_scale; /* depth units per metre */
    double frame_rate;  /* frames per second */
    int frames;
} vw_simulation_info;

/* Owned by the simulation. */
VW_API const vw_simulation_info *vw_simulation_get_info(const vw_simulation *simulation);

/* The true pose of a frame. Frames count from zero. */
VW_API vw_status vw_simulation_pose(const vw_simulation *simulation, int frame, vw_pose *pose);

/* Renders a frame into the caller's memory. One call at a time on a simulation.
 *
 * depth  [height, width], zero where the sensor has no reading.
 * color  [height, width, 3], RGB, or null to skip it, which is faster. */
VW_API vw_status vw_simulation_render(vw_simulation *simulation, int frame, uint16_t *depth,
                                      uint8_t *color);

/* Metres from a point in the world to the true surface, from either side. Faces that are buried in
 * other objects or pressed against them do not count. Never too low, and too high only from inside
 * a crease against a curved face. NaN for a null argument or a point that is not finite. Any number
 * of threads may call this at once. */
VW_API double vw_simulation_distance(const vw_simulation *simulation, const double point[3]);

/* Writes the recording as a TUM folder, which is made if need be. The lists of frames come last, so
 * a run that fails or is cancelled leaves nothing that passes for a recording.
 *
 * An earlier simulation in the folder is replaced. A folder that holds anything else is refused,
 * untouched, with VW_ERROR_FILE. `progress` may be null. */
VW_API vw_status vw_simulation_write(vw_simulation *simulation, const char *folder,
                                     vw_progress_fn *progress, void *user);

#endif
