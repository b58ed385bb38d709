/* Times fusion on frames that are already in host memory: the plain tracker on depth alone, or
 * the default settings with colour.
 * Prints `key value` lines, which bench/fusion.py puts beside the peer's. */
#include <voxweld/voxweld.h>

#include "common.h"
#include "core/clock.h"
#include "fusion/fusion.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum {
    PASSES = 5, /* the median is reported */
    PICTURES = 20,
};

typedef struct workload {
    vw_fusion_options options;
    int count;
    vw_tensor *depths, *colors; /* [count]; a colour may have no data */
} workload;

static vw_tensor copy_of(vw_context *context, const vw_tensor *image, size_t bytes)
{
    vw_tensor copy = *image;
    copy.data = malloc(bytes);
    check(vw_tensor_read(context, image, copy.data, bytes));
    return copy;
}

static workload load(vw_context *context, const char *folder, int most_frames, bool fast)
{
    vw_source_options options = vw_source_defaults();
    options.color = !fast;
    options.stop = most_frames;
    vw_source *source;
    check(vw_source_open(folder, &options, &source));
    const vw_source_info *info = vw_source_get_info(source);
    const vw_camera *camera = &info->depth_camera;
    printf("camera %d %d %.17g %.17g %.17g %.17g %.17g\n", camera->width, camera->height,
           camera->fx, camera->fy, camera->cx, camera->cy, info->depth_scale);

    workload work = {vw_fusion_defaults(), 0, calloc(info->frames, sizeof *work.depths),
                     calloc(info->frames, sizeof *work.colors)};
    work.options.depth_camera = *camera;
    work.options.color_camera = info->color_camera;
    work.options.fast = fast;
    work.options.depth_scale = info->depth_scale;
    const size_t depth_bytes = sizeof(uint16_t) * camera->width * camera->height;
    const size_t color_bytes =
        sizeof(uint8_t[3]) * info->color_camera.width * info->color_camera.height;
    const vw_frame *frame;
    while (check(vw_source_next(source, &frame)), frame) {
        if (frame->color)
            work.colors[work.count] = copy_of(context, frame->color, color_bytes);
        work.depths[work.count++] = copy_of(context, frame->depth, depth_bytes);
        printf("frame %s\n", frame->name);
    }
    vw_source_close(&source);
    return work;
}

/* Returns the seconds until the device has finished the last frame. */
static double push_all(vw_fusion *fusion, const workload *work)
{
    check(vw_context_wait(fusion->context));
    const double start = vw_seconds();
    for (int i = 0; i < work->count; i++)
        check(vw_fusion_push(fusion, &work->depths[i],
                             work->colors[i].data ? &work->colors[i] : NULL, NULL));
    check(vw_fusion_settle(fusion));
    check(vw_context_wait(fusion->context));
    return vw_seconds() - start;
}

static void time_whole(vw_context *context, const workload *work)
{
    double seconds[PASSES];
    for (int pass = 0; pass < PASSES; pass++) {
        vw_fusion *fusion;
        check(vw_fusion_create(context, &work->options, &fusion));
        seconds[pass] = push_all(fusion, work);
        vw_fusion_destroy(&fusion);
    }
    printf("frames_per_second %.1f\n", work->count / median(seconds, PASSES));
}

/* What the tracker does not need: the four images of vw_volume_raycast(), at full size. */
static void time_picture(vw_fusion *fusion, const workload *work)
{
    double start = 0;
    for (int i = -1; i < PICTURES; i++) { /* the first one allocates */
        if (i == 0)
            start = vw_seconds();
        const vw_raycast *images;
        check(vw_volume_raycast(vw_fusion_volume(fusion), &work->options.depth_camera,
                                &fusion->state.pose, work->options.max_depth, &images));
    }
    printf("extra picture %.3f\n", 1e3 * (vw_seconds() - start) / PICTURES);
}

/* With a wait after each stage, so on a GPU they add up to more than a frame. */
static void time_stages(vw_context *context, const workload *work)
{
    static const char *const names[VW_STAGE_COUNT] = {
        [VW_STAGE_UPLOAD] = "upload",       [VW_STAGE_MEASURE] = "measure",
        [VW_STAGE_TRACK] = "track",         [VW_STAGE_ALLOCATE] = "allocate",
        [VW_STAGE_INTEGRATE] = "integrate", [VW_STAGE_RAYCAST] = "raycast",
        [VW_STAGE_KEYFRAMES] = "keyframes",
    };
    double seconds[VW_STAGE_COUNT] = {0};
    vw_fusion *fusion;
    check(vw_fusion_create(context, &work->options, &fusion));
    fusion->stage_seconds = seconds;
    push_all(fusion, work);
    printf("frames_lost %lld\n", (long long)fusion->state.frames_lost);
    for (int stage = 0; stage < VW_STAGE_COUNT; stage++)
        printf("stage %s %.3f\n", names[stage], 1e3 * seconds[stage] / work->count);
    time_picture(fusion, work);
    vw_fusion_destroy(&fusion);
}

int main(int argc, char **argv)
{
    if (argc != 6) {
        fprintf(stderr, "usage: %s RECORDING FRAMES DEVICE THREADS fast|full\n", argv[0]);
        return 2;
    }
    vw_context_options options = vw_context_defaults();
    options.device = argv[3];
    options.threads = (int)strtol(argv[4], NULL, 10);
    vw_context *context;
    check(vw_context_open(&options, &context));
    printf("device %s (%s)\n", vw_context_name(context), vw_context_description(context));

    const workload work =
        load(context, argv[1], (int)strtol(argv[2], NULL, 10), strcmp(argv[5], "fast") == 0);
    time_stages(context, &work); /* also the warm-up */
    time_whole(context, &work);
    for (int i = 0; i < work.count; i++) {
        free(work.depths[i].data);
        free(work.colors[i].data);
    }
    free(work.depths);
    free(work.colors);
    vw_context_close(&context);
}
