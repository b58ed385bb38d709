/* Times sharing against copying, the drawing of large scenes at 1080p, and what watching costs a
 * scan. There is no display, so each frame ends when OpenGL has finished it. */
#include "common.h"
#include "core/clock.h"
#include "core/random.h"
#include "view/sharing.h"
#include "view/snapshot.h"
#include "view/viewer.h"

#include <voxweld/voxweld.h>

enum {
    REPEATS = 31,
    SCAN_FRAMES = 150,
};

typedef struct scan {
    vw_context *context;
    vw_fusion_options options;
    vw_tensor depths[SCAN_FRAMES];
    int passes; /* there and back, through the frames */
    double rate;
} scan;

static void prepare_scan(scan *self)
{
    vw_simulation *simulation;
    vw_simulation_options options = vw_simulation_defaults();
    options.frames = SCAN_FRAMES;
    check(vw_simulation_create(&options, &simulation));
    self->options = vw_fusion_defaults();
    const vw_simulation_info *info = vw_simulation_get_info(simulation);
    const vw_camera *camera = &info->camera;
    self->options.depth_camera = *camera;
    self->options.depth_scale = info->depth_scale;
    for (int i = 0; i < SCAN_FRAMES; i++) {
        uint16_t *depth = allocated(calloc((size_t)camera->width * camera->height, sizeof *depth));
        check(vw_simulation_render(simulation, i, depth, NULL));
        self->depths[i] = vw_tensor_image(depth, VW_UINT16, camera->width, camera->height, 1);
    }
    vw_simulation_destroy(&simulation);
}

static void run_scan(void *user, vw_watch *watch)
{
    scan *self = user;
    vw_fusion *fusion;
    check(vw_fusion_create(self->context, &self->options, &fusion));
    const int frames = self->passes * SCAN_FRAMES;
    const double start = vw_seconds();
    for (int i = 0; i < frames; i++) {
        const int frame = i / SCAN_FRAMES % 2 ? SCAN_FRAMES - 1 - i % SCAN_FRAMES : i % SCAN_FRAMES;
        check(vw_fusion_push(fusion, &self->depths[frame], NULL, NULL));
        if (watch)
            vw_watch_frame(watch, fusion);
    }
    check(vw_context_wait(self->context));
    self->rate = frames / (vw_seconds() - start);
    vw_fusion_destroy(&fusion);
}

static vw_viewer *open_viewer(int width, int height)
{
    vw_viewer *viewer;
    vw_viewer_options options = vw_viewer_defaults();
    options.headless = true;
    options.width = width;
    options.height = height;
    check(vw_viewer_open(&options, &viewer));
    return viewer;
}

static void time_watching(scan *self)
{
    vw_viewer *viewer = open_viewer(1280, 720);
    self->passes = 1;
    check(vw_viewer_watch(viewer, NULL, run_scan, self)); /* which compiles all that is needed */
    self->passes = vw_context_device(self->context).type == VW_DEVICE_CUDA ? 60 : 2;
    run_scan(self, NULL);
    const double alone = self->rate;
    const int64_t earlier = viewer->sharing->writes;
    check(vw_viewer_watch(viewer, NULL, run_scan, self));
    const double pictures = (double)(viewer->sharing->writes - earlier) / VW_SNAPSHOT_MAPS;
    printf("fusion alone %.0f frames/s; watched at 720p %.0f, with %.0f pictures a second\n", alone,
           self->rate, pictures * self->rate / (self->passes * SCAN_FRAMES));
    vw_viewer_close(&viewer);
}

/* A raycast's vertex and normal maps, into two buffers. */
static double time_maps(vw_context *context, const vw_raycast *images, bool copy)
{
    vw_sharing *sharing;
    vw_sharing_options options = vw_sharing_defaults();
    options.headless = true;
    options.context = context;
    options.copy = copy;
    check(vw_sharing_open(&options, &sharing));
    const vw_tensor *sources[] = {&images->vertices, &images->normals};
    const size_t bytes = sources[0]->shape[0] * sources[0]->shape[1] * sizeof(float[3]);
    vw_shared *buffers[2];
    for (int i = 0; i < 2; i++)
        check(vw_shared_create(sharing, VW_SHARED_VERTICES, VW_FLOAT32, 3, sources[i]->shape,
                               &buffers[i]));
    double seconds[REPEATS];
    for (int repeat = 0; repeat < REPEATS; repeat++) {
        const double start = vw_seconds();
        vw_tensor mapped[2];
        check(vw_shared_map(buffers, 2, VW_ACCESS_WRITE, mapped));
        for (int i = 0; i < 2; i++)
            check(vw_copy(context, mapped[i].data, sources[i]->data, bytes));
        check(vw_shared_unmap(buffers, 2));
        check(vw_context_wait(context));
        vw_glFinish();
        seconds[repeat] = vw_seconds() - start;
    }
    const vw_sharing_info *info = vw_sharing_get_info(sharing);
    printf("640x480 vertex and normal maps, %s: %.3f ms, %lld bytes through the host\n",
           info->copy_reason ? "copied" : "shared", 1e3 * median(seconds, REPEATS),
           (long long)info->bytes_copied / REPEATS);
    for (int i = 0; i < 2; i++)
        vw_shared_destroy(&buffers[i]);
    vw_sharing_close(&sharing);
    return median(seconds, REPEATS);
}

static void time_sharing(scan *self)
{
    vw_fusion *fusion;
    const vw_raycast *images;
    check(vw_fusion_create(self->context, &self->options, &fusion));
    check(vw_fusion_push(fusion, &self->depths[0], NULL, NULL));
    check(vw_volume_raycast(vw_fusion_volume(fusion), &self->options.depth_camera,
                            &vw_fusion_get_state(fusion)->pose, 5, &images));
    const double copied = time_maps(self->context, images, true);
    if (vw_context_device(self->context).type == VW_DEVICE_CUDA)
        printf("sharing is %.1f times as fast\n", copied / time_maps(self->context, images, false));
    vw_fusion_destroy(&fusion);
}

/* The camera turns, and with `remaps` the colours are mapped and written for each frame too. */
static void time_drawing(vw_viewer *viewer, const vw_layer *remaps, const char *name, int count)
{
    const int repeats = vw_sharing_get_info(viewer->sharing)->copy_reason ? 3 : REPEATS;
    double seconds[REPEATS];
    for (int repeat = 0; repeat < repeats; repeat++) {
        const double start = vw_seconds();
        vw_tensor mapped;
        if (remaps) {
            check(vw_shared_map(&remaps->colors, 1, VW_ACCESS_WRITE, &mapped));
            check(vw_fill(vw_sharing_get_info(viewer->sharing)->context, mapped.data, 200,
                          4 * (size_t)count));
            check(vw_shared_unmap(&remaps->colors, 1));
        }
        check(vw_viewer_draw(viewer));
        vw_glFinish();
        seconds[repeat] = vw_seconds() - start;
        vw_rig_follow(&viewer->rig, &(vw_user_input){.orbit = {0.01}});
    }
    printf("%8d %-42s %7.1f frames/s\n", count, name, 1 / median(seconds, repeats));
}

/* In no order, which is the worst for the caches. */
static void time_points(int count, bool fills_volume)
{
    float *points = allocated(malloc(count * sizeof(float[3])));
    for (float *point = points; point < points + 3 * (size_t)count; point += 3) {
        for (int axis = 0; axis < 3; axis++)
            point[axis] = (float)random_share(1, point - points + axis);
        if (!fills_volume)
            point[2] = 0.1f * sinf(9 * point[0]) * cosf(7 * point[1]);
    }
    const vw_tensor positions = vw_tensor_image(points, VW_FLOAT32, 3, count, 1);
    vw_drawing drawing = vw_drawing_of(&positions);
    drawing.colors = &positions;
    vw_viewer *viewer = open_viewer(1920, 1080);
    const vw_layer *hills;
    check(vw_viewer_add(viewer, &drawing, &hills));
    free(points);
    time_drawing(viewer, NULL, fills_volume ? "points in a cube" : "points on hills", count);
    time_drawing(viewer, hills, "  recoloured for each frame", count);
    viewer->renderer.most_splats = 0;
    time_drawing(viewer, NULL, "  as GL_POINTS", count);
    vw_viewer_close(&viewer);
}

int main(void)
{
    static scan recording;
    check(vw_context_open(NULL, &recording.context));
    vw_viewer *viewer = open_viewer(1, 1);
    printf("%s, drawing on %s\n", vw_context_description(recording.context),
           vw_sharing_get_info(viewer->sharing)->renderer);
    vw_viewer_close(&viewer);
    prepare_scan(&recording);
    time_sharing(&recording);
    time_points(1000000, false);
    time_points(10000000, false);
    time_points(10000000, true);
    time_watching(&recording);
    for (int i = 0; i < SCAN_FRAMES; i++)
        free(recording.depths[i].data);
    vw_context_close(&recording.context);
}
