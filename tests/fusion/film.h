/* A simulated recording in memory, and fusions of it whose poses can be held against the truth. */
#ifndef VW_TESTS_FUSION_FILM_H
#define VW_TESTS_FUSION_FILM_H

#include <voxweld/simulate.h>

#include "fusion/scene.h"

/* Frames are rendered when they are first needed, and kept. */
typedef struct film {
    vw_simulation *simulation;
    vw_camera camera;
    int frames;
    size_t pixels;
    uint8_t **rendered; /* [frames]: depth, then colour */
} film;

/* Four wide to three high. */
film open_film(vw_simulated_scene place, int width, int loop_frames, int frames, double depth_bias);
void close_film(film *reel);

vw_pose true_pose(const film *reel, int frame);
vw_tensor film_depth(const film *reel, int frame);
vw_tensor film_color(const film *reel, int frame);

/* With colour, and voxels of 1 cm at 640 pixels and as many times larger as the film is smaller. */
vw_fusion_options film_options(const film *reel);

/* Changes a frame's colour in place. */
typedef void color_filter(const film *reel, int frame, uint8_t *color);

/* The frame that a covered lens gives. */
#define BLANK (-1)

typedef struct take {
    vw_context *context;
    const film *reel;
    vw_fusion *fusion;
    const vw_fusion_state *state;
    bool has_color;
    color_filter *filter; /* or null */
    vw_trajectory *truth; /* of the pushes, by their numbers */
} take;

/* The first frame that is pushed must be `first`, whose true pose the fusion starts from. */
take start_take(vw_context *context, const film *reel, vw_fusion_options options, int first);
void end_take(take *run);

/* Returns whether the frame was fused. */
bool push_frame(const take *run, int frame);

/* From `first` up to before `end`; none may be lost. */
void push_frames(const take *run, int first, int end);

/* After settling. */
double take_ate(const take *run);

/* Metres from the latest pose to the true one of `frame`. */
double take_error(const take *run, int frame);

/* A second pass, for a take that was given the film's frames from the first on. */
void replay_take(const take *run);

/* Square metres of mesh, which a doubled surface adds to. */
double take_area(const take *run);

#endif
