#include "fusion/film.h"

film open_film(vw_simulated_scene place, int width, int loop_frames, int frames, double depth_bias)
{
    vw_simulation_options options = vw_simulation_defaults();
    options.scene = place;
    options.width = width;
    options.height = width * 3 / 4;
    options.loop_frames = loop_frames;
    options.frames = frames;
    options.depth_bias = depth_bias;
    film reel = {.frames = frames, .pixels = (size_t)width * options.height};
    assert_ok(vw_simulation_create(&options, &reel.simulation));
    reel.camera = vw_simulation_get_info(reel.simulation)->camera;
    reel.rendered = calloc(frames, sizeof *reel.rendered);
    return reel;
}

void close_film(film *reel)
{
    for (int frame = 0; frame < reel->frames; frame++)
        free(reel->rendered[frame]);
    free(reel->rendered);
    vw_simulation_destroy(&reel->simulation);
}

vw_pose true_pose(const film *reel, int frame)
{
    vw_pose pose;
    assert_ok(vw_simulation_pose(reel->simulation, frame, &pose));
    return pose;
}

static uint8_t *render(const film *reel, int frame)
{
    uint8_t **bytes = &reel->rendered[frame];
    if (!*bytes) {
        *bytes = malloc(5 * reel->pixels);
        assert_ok(vw_simulation_render(reel->simulation, frame, (uint16_t *)*bytes,
                                       *bytes + 2 * reel->pixels));
    }
    return *bytes;
}

vw_tensor film_depth(const film *reel, int frame)
{
    return vw_tensor_image(render(reel, frame), VW_UINT16, reel->camera.width, reel->camera.height,
                           1);
}

vw_tensor film_color(const film *reel, int frame)
{
    return vw_tensor_image(render(reel, frame) + 2 * reel->pixels, VW_UINT8, reel->camera.width,
                           reel->camera.height, 3);
}

vw_fusion_options film_options(const film *reel)
{
    vw_fusion_options options = vw_fusion_defaults();
    options.depth_camera = options.color_camera = reel->camera;
    options.depth_scale = vw_simulation_get_info(reel->simulation)->depth_scale;
    options.voxel_size = 0.01 * 640 / reel->camera.width;
    return options;
}

take start_take(vw_context *context, const film *reel, vw_fusion_options options, int first)
{
    options.first_pose = true_pose(reel, first);
    take run = {.context = context,
                .reel = reel,
                .fusion = make_fusion(context, &options),
                .has_color = options.color_camera.width};
    run.state = vw_fusion_get_state(run.fusion);
    assert_ok(vw_trajectory_create(&run.truth));
    return run;
}

void end_take(take *run)
{
    vw_fusion_destroy(&run->fusion);
    vw_trajectory_destroy(&run->truth);
}

bool push_frame(const take *run, int frame)
{
    const film *reel = run->reel;
    uint8_t *copy = calloc(reel->pixels, 5);
    vw_tensor depth = film_depth(reel, 0);
    vw_tensor color = film_color(reel, 0);
    depth.data = copy;
    color.data = copy + 2 * reel->pixels;
    if (frame != BLANK) {
        const vw_pose truth = true_pose(reel, frame);
        assert_ok(vw_trajectory_append(run->truth, (double)run->state->frames, &truth));
        memcpy(copy, render(reel, frame), 5 * reel->pixels);
        if (run->filter)
            run->filter(reel, frame, color.data);
    }
    assert_ok(vw_fusion_push(run->fusion, &depth, run->has_color ? &color : NULL, NULL));
    free(copy);
    return run->state->tracking == VW_TRACKING_OK;
}

void push_frames(const take *run, int first, int end)
{
    for (int frame = first; frame < end; frame++)
        if (!push_frame(run, frame))
            fail_now("frame %d is lost, with the verdict %d", frame, run->state->tracking);
}

double take_ate(const take *run)
{
    vw_trajectory_error error;
    assert_ok(vw_fusion_settle(run->fusion));
    assert_ok(vw_trajectory_compare(vw_fusion_trajectory(run->fusion), run->truth, &error));
    assert_int_equal(error.pairs, run->state->frames - run->state->frames_lost);
    return error.rmse;
}

double take_error(const take *run, int frame)
{
    const vw_pose truth = true_pose(run->reel, frame);
    return pose_distance(&run->state->pose, &truth);
}

void replay_take(const take *run)
{
    assert_ok(vw_fusion_rewind(run->fusion));
    for (int frame = 0; frame < run->state->frames; frame++) {
        const vw_tensor depth = film_depth(run->reel, frame);
        const vw_tensor color = film_color(run->reel, frame);
        assert_ok(vw_fusion_replay(run->fusion, frame, &depth, run->has_color ? &color : NULL));
    }
}

double take_area(const take *run)
{
    vw_mesh *mesh = make_mesh(run->fusion, 0);
    double area = 0;
    for (size_t i = 0; i < mesh->triangle_count; i++) {
        double corners[3][3];
        for (int corner = 0; corner < 3; corner++)
            widen(mesh->positions, mesh->triangles[3 * i + corner], corners[corner]);
        for (int axis = 0; axis < 3; axis++) {
            corners[1][axis] -= corners[0][axis];
            corners[2][axis] -= corners[0][axis];
        }
        double normal[3];
        cross(corners[1], corners[2], normal);
        area += sqrt(dot(normal, normal)) / 2;
    }
    vw_mesh_destroy(&mesh);
    return area;
}
