#include "sim/simulation.h"

#include "core/options.h"
#include "core/status.h"
#include "sim/distance.h"

#include <stdlib.h>

static const vw_simulation_options DEFAULTS = {
    .size = sizeof DEFAULTS,
    .width = 640,
    .height = 480,
    .noise = 1,
    .seed = 1,
};

static const vw_site *const SITES[] = {
    [VW_SCENE_ROOM] = &VW_ROOM, [VW_SCENE_HALL] = &VW_HALL, [VW_SCENE_WALL] = &VW_WALL};

VW_OPTIONS_END_WITH(vw_simulation_options, seed);

void vw_simulation_options_init(vw_simulation_options *options, size_t size)
{
    vw_options_init(options, size, &DEFAULTS, sizeof DEFAULTS);
}

static vw_status check_range(const char *name, double value, double least, double most)
{
    if (value >= least && value <= most)
        return VW_OK;
    return VW_FAIL(VW_ERROR_ARGUMENT, "the simulation's %s is %.10g; it must be %.10g to %.10g",
                   name, value, least, most);
}

static vw_status check_options(const vw_simulation_options *options)
{
    VW_TRY(check_range("width", options->width, 1, VW_MAX_IMAGE_SIDE));
    VW_TRY(check_range("height", options->height, 1, VW_MAX_IMAGE_SIDE));
    VW_TRY(check_range("scene", options->scene, VW_SCENE_ROOM, VW_SCENE_WALL));
    VW_TRY(check_range("loop_frames", options->loop_frames, 0, VW_MAX_SIMULATED_FRAMES));
    VW_TRY(check_range("frames", options->frames, 0, VW_MAX_SIMULATED_FRAMES));
    VW_TRY(check_range("noise", options->noise, 0, VW_MAX_SIMULATED_NOISE));
    VW_TRY(check_range("depth_bias", options->depth_bias, -VW_MAX_SIMULATED_BIAS,
                       VW_MAX_SIMULATED_BIAS));
    return check_range("threads", options->threads, 0, VW_MAX_THREADS);
}

static vw_status set_up(vw_simulation *simulation, const vw_simulation_options *options)
{
    const vw_site *site = SITES[options->scene];
    simulation->site = site;
    simulation->loop_frames = options->loop_frames ? options->loop_frames : site->loop_frames;
    vw_sensor_init(&simulation->sensor, options->width, options->height, options->noise,
                   options->seed);
    simulation->sensor.depth_bias = options->depth_bias;
    simulation->info = (vw_simulation_info){
        .camera = simulation->sensor.camera,
        .depth_scale = VW_SENSOR_DEPTH_SCALE,
        .frame_rate = VW_SENSOR_FRAME_RATE,
        .frames = options->frames ? options->frames : simulation->loop_frames,
    };
    simulation->hits = malloc((size_t)options->width * options->height * sizeof(vw_hit));
    if (!simulation->hits)
        return VW_OUT_OF_MEMORY();
    VW_TRY(site->build(&simulation->scene));
    return vw_pool_create(options->threads, &simulation->pool);
}

vw_status vw_simulation_create(const vw_simulation_options *options, vw_simulation **simulation)
{
    VW_REQUIRE(simulation);
    *simulation = NULL;
    vw_simulation_options full = DEFAULTS;
    VW_TRY(vw_options_read(&full, sizeof full, options, "vw_simulation_defaults"));
    VW_TRY(check_options(&full));

    vw_simulation *made = calloc(1, sizeof *made);
    if (!made)
        return VW_OUT_OF_MEMORY();
    const vw_status status = set_up(made, &full);
    if (status != VW_OK)
        vw_simulation_destroy(&made);
    *simulation = made;
    return status;
}

void vw_simulation_destroy(vw_simulation **simulation)
{
    if (!simulation || !*simulation)
        return;
    vw_simulation *old = *simulation;
    vw_pool_destroy(&old->pool);
    vw_lighting_destroy(&old->lighting);
    free(old->hits);
    free(old);
    *simulation = NULL;
}

const vw_simulation_info *vw_simulation_get_info(const vw_simulation *simulation)
{
    return simulation ? &simulation->info : NULL;
}

vw_status vw_simulation_pose(const vw_simulation *simulation, int frame, vw_pose *pose)
{
    VW_REQUIRE(simulation);
    VW_REQUIRE(pose);
    if (frame < 0 || frame >= simulation->info.frames)
        return VW_FAIL(VW_ERROR_ARGUMENT, "there is no frame %d; the simulation has frames 0 to %d",
                       frame, simulation->info.frames - 1);
    *pose = simulated_pose(simulation, frame);
    return VW_OK;
}

vw_status vw_simulation_render(vw_simulation *simulation, int frame, uint16_t *depth,
                               uint8_t *color)
{
    VW_REQUIRE(simulation);
    VW_REQUIRE(depth);
    vw_pose pose;
    VW_TRY(vw_simulation_pose(simulation, frame, &pose));
    if (color && !simulation->lighting)
        VW_TRY(vw_lighting_create(&simulation->scene, &simulation->lighting));
    const vw_view view = {.scene = &simulation->scene,
                          .lighting = simulation->lighting,
                          .camera = simulation->info.camera,
                          .pose = pose,
                          .hits = simulation->hits,
                          .color = color};
    VW_TRY(vw_view_render(&view, simulation->pool));
    vw_sensor_capture(&simulation->sensor, frame, &view, depth, simulation->pool);
    return VW_OK;
}

double vw_simulation_distance(const vw_simulation *simulation, const double point[3])
{
    if (!simulation || !point || !isfinite(point[0] + point[1] + point[2]))
        return NAN;
    return vw_scene_distance(&simulation->scene, (vw_vector){point[0], point[1], point[2]});
}
