/* Whether time is linear and memory follows the surface: the simulated room ten times over, side by
 * side, near the origin and 10 km from it. Prints a row for each room. */
#include <voxweld/voxweld.h>

#include "common.h"
#include "core/clock.h"

#include <math.h>

enum {
    ROOMS = 10,
    FRAMES = 150, /* once round a room */
};

static const double ROOM_SPACING = 8; /* metres */

typedef struct film {
    vw_simulation *simulation;
    vw_tensor depths[FRAMES], colors[FRAMES];
} film;

static void render(film *room)
{
    vw_simulation_options options = vw_simulation_defaults();
    options.loop_frames = FRAMES;
    check(vw_simulation_create(&options, &room->simulation));
    const size_t pixels = (size_t)options.width * options.height;
    for (int i = 0; i < FRAMES; i++) {
        room->depths[i] = vw_tensor_image(allocated(calloc(pixels, sizeof(uint16_t))), VW_UINT16,
                                          options.width, options.height, 1);
        room->colors[i] = vw_tensor_image(allocated(calloc(pixels, 3)), VW_UINT8, options.width,
                                          options.height, 3);
        check(
            vw_simulation_render(room->simulation, i, room->depths[i].data, room->colors[i].data));
    }
}

/* Metres from the true surface, on average. */
static double mesh_error(const film *room, const vw_mesh *mesh, double offset)
{
    const size_t step = 101;
    double sum = 0;
    double count = 0;
    for (size_t i = 0; i < mesh->vertex_count; i += step) {
        const float *at = mesh->positions + 3 * i;
        const double point[3] = {remainder(at[0] - offset, ROOM_SPACING), at[1] - offset, at[2]};
        sum += vw_simulation_distance(room->simulation, point);
        count++;
    }
    return sum / count;
}

/* When tracking, only the first frame in each room has its pose. */
static void run(vw_context *context, const film *room, bool tracks, double offset)
{
    const vw_simulation_info *sensor = vw_simulation_get_info(room->simulation);
    vw_fusion_options options = vw_fusion_defaults();
    options.depth_camera = options.color_camera = sensor->camera;
    options.depth_scale = sensor->depth_scale;
    options.fast = !tracks;
    vw_fusion *fusion;
    check(vw_fusion_create(context, &options, &fusion));
    const vw_volume_info *volume = vw_volume_get_info(vw_fusion_volume(fusion));
    printf("%s, %s, %g m out along x and y\n", vw_context_description(context),
           tracks ? "tracked" : "given poses", offset);
    for (int copy = 0; copy < ROOMS; copy++) {
        const double start = vw_seconds();
        for (int i = 0; i < FRAMES; i++) {
            vw_pose pose;
            check(vw_simulation_pose(room->simulation, i, &pose));
            pose.translation[0] += offset + copy * ROOM_SPACING;
            pose.translation[1] += offset;
            check(vw_fusion_push(fusion, &room->depths[i], &room->colors[i],
                                 tracks && i > 0 ? NULL : &pose));
        }
        check(vw_context_wait(context));
        printf("  room %2d  %7.3f ms a frame  %7lld blocks  %5.0f MB reserved\n", copy + 1,
               1e3 * (vw_seconds() - start) / FRAMES, (long long)volume->blocks,
               1e-6 * (double)volume->bytes);
    }
    vw_mesh *mesh;
    check(vw_volume_mesh(vw_fusion_volume(fusion), 0, &mesh));
    printf("  %lld lost, %zu vertices, %.2f mm from the true surface\n",
           (long long)vw_fusion_get_state(fusion)->frames_lost, mesh->vertex_count,
           1e3 * mesh_error(room, mesh, offset));
    fflush(stdout);
    vw_mesh_destroy(&mesh);
    vw_fusion_destroy(&fusion);
}

int main(int argc, char **argv)
{
    vw_context_options options = vw_context_defaults();
    options.device = argc > 1 ? argv[1] : options.device;
    vw_context *context;
    check(vw_context_open(&options, &context));
    static film room;
    render(&room);
    run(context, &room, false, 0);
    run(context, &room, false, 10000);
    run(context, &room, true, 0);
    for (int i = 0; i < FRAMES; i++) {
        free(room.depths[i].data);
        free(room.colors[i].data);
    }
    vw_simulation_destroy(&room.simulation);
    vw_context_close(&context);
    return 0;
}
