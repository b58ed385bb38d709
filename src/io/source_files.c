/* A recording as a source: its lists of files, decoded in order by a prefetcher. */
#include "core/portable.h"
#include "io/calibration.h"
#include "io/prefetch.h"
#include "io/source.h"

#include <stdio.h>

enum {
    MAX_DECODERS = 16,
    SPARE_SLOTS = 2, /* beyond one a decoder: the caller's frame, and the next */
};

/* A decoded frame. Messages are per thread, so a worker leaves its own here. */
typedef struct frame_slot {
    vw_frame frame;
    vw_image depth, color, spare;
    vw_pose pose;
    vw_status status;
    vw_status pose_status; /* of a frame that is otherwise whole */
    char message[VW_MESSAGE_SIZE];
} frame_slot;

/* Workers read all but `warned_of_pose`, and write only to their slots. */
typedef struct file_source {
    vw_source base;
    int64_t first, step; /* of the frames to deliver, in the recording */
    bool require_poses;
    bool warned_of_pose;
    vw_prefetch *prefetch;
    frame_slot slots[MAX_DECODERS + SPARE_SLOTS];
} file_source;

static size_t frame_of(const file_source *self, int64_t item)
{
    return (size_t)(self->first + item * self->step);
}

static vw_status read_image(const char *path, vw_image_kind kind, const vw_camera *camera,
                            vw_image *image)
{
    VW_TRY(vw_image_read(path, kind, image));
    const int width = (int)image->pixels.shape[1];
    const int height = (int)image->pixels.shape[0];
    if (width != camera->width || height != camera->height)
        return VW_FAIL(VW_ERROR_FORMAT, "%s is %dx%d pixels, where the images before it are %dx%d",
                       path, width, height, camera->width, camera->height);
    return VW_OK;
}

vw_status vw_source_read_depth(const vw_source *source, size_t frame, vw_image *depth,
                               vw_image *spare)
{
    const char *path = source->recording.depths.files[frame].path;
    VW_TRY(read_image(path, VW_IMAGE_DEPTH, &source->info.depth_camera, depth));
    const vw_status status = vw_develop_depth(&source->developer, depth, spare);
    return status == VW_OK ? VW_OK : VW_FAIL(status, "%s: %s", path, vw_last_error());
}

static vw_status blame_color(vw_status status)
{
    return status == VW_OK ? VW_OK
                           : VW_FAIL(status, "%s (--no-color does without it)", vw_last_error());
}

static vw_status read_images(const vw_source *source, size_t frame, frame_slot *slot)
{
    const char *color = vw_listed_path(&source->recording.colors, frame);
    VW_TRY(vw_source_read_depth(source, frame, &slot->depth, &slot->spare));
    if (!color)
        return VW_OK;
    VW_TRY(
        blame_color(read_image(color, VW_IMAGE_COLOR, &source->info.color_camera, &slot->color)));
    return vw_develop_color(&source->developer, &slot->color, &slot->spare);
}

static void decode_frame(void *user, int64_t item, int slot_index)
{
    file_source *self = user;
    const vw_recording *recording = &self->base.recording;
    const size_t frame = frame_of(self, item);
    frame_slot *slot = &self->slots[slot_index];

    slot->status = read_images(&self->base, frame, slot);
    slot->pose_status = slot->status == VW_OK
                            ? vw_reference_pose(&self->base.reference, frame, &slot->pose)
                            : VW_OK;
    if (slot->status != VW_OK || slot->pose_status != VW_OK)
        snprintf(slot->message, sizeof slot->message, "%s", vw_last_error());
    slot->frame = (vw_frame){
        .number = (int64_t)frame,
        .time = recording->depths.files[frame].time,
        .name = recording->depths.files[frame].path,
        .depth = &slot->depth.pixels,
        .color = vw_listed_path(&recording->colors, frame) ? &slot->color.pixels : NULL,
        .pose = vw_is_hole(&slot->pose) ? NULL : &slot->pose,
    };
}

static int64_t slice_end(int64_t position, int64_t count)
{
    if (position < 0)
        return position + count < 0 ? 0 : position + count;
    return position < count ? position : count;
}

static vw_status select_frames(file_source *self, const char *path,
                               const vw_source_options *options)
{
    const int64_t count = (int64_t)self->base.recording.depths.count;
    const int64_t stop = slice_end(options->stop, count);
    self->first = slice_end(options->start, count);
    self->step = options->step;
    if (self->first >= stop)
        return VW_FAIL(VW_ERROR_ARGUMENT,
                       "the range (--frames) picks none of the %lld frames in %s", (long long)count,
                       path);
    self->base.info.frames = (stop - self->first - 1) / self->step + 1;
    return VW_OK;
}

/* Of the frames to deliver; null if none has one. */
static const char *first_path(const file_source *self, const vw_file_list *list)
{
    const char *path = NULL;
    for (int64_t item = 0; item < self->base.info.frames && !path; item++)
        path = vw_listed_path(list, frame_of(self, item));
    return path;
}

static vw_status read_size(const char *path, vw_image_kind kind, vw_image *image, vw_camera *camera)
{
    VW_TRY(vw_image_read(path, kind, image));
    camera->width = (int)image->pixels.shape[1];
    camera->height = (int)image->pixels.shape[0];
    return VW_OK;
}

static vw_status find_sensor(file_source *self, const char *path, const vw_source_options *options)
{
    vw_source *source = &self->base;
    vw_source_info *info = &source->info;
    frame_slot *slot = &self->slots[0];
    info->depth_file = first_path(self, &source->recording.depths);
    info->color_file = first_path(self, &source->recording.colors);
    VW_TRY(read_size(info->depth_file, VW_IMAGE_DEPTH, &slot->depth, &info->depth_camera));
    if (info->color_file)
        VW_TRY(blame_color(
            read_size(info->color_file, VW_IMAGE_COLOR, &slot->color, &info->color_camera)));
    vw_developer_examine(&source->developer, &slot->depth, info->depth_file);
    const vw_depth_unit unit = source->developer.has_disparity ? VW_UNIT_DISPARITY
                               : slot->depth.had_fractions     ? VW_UNIT_METRES
                                                               : VW_UNIT_OF_LAYOUT;
    VW_TRY(vw_calibrate(path, &source->recording, options, unit, info));
    return vw_developer_prepare(&source->developer, info);
}

static vw_status find_poses(file_source *self, const char *path)
{
    vw_source_info *info = &self->base.info;
    const char *file = self->base.recording.trajectory_file.text;
    const vw_status status = vw_reference_load(&self->base.reference);
    if (status != VW_OK && self->require_poses)
        return status;
    if (status != VW_OK)
        vw_log(VW_LOG_WARNING, "going on without reference poses: %s", vw_last_error());

    for (int64_t item = 0; item < info->frames && !info->has_poses; item++)
        info->has_poses = vw_reference_has(&self->base.reference, frame_of(self, item));
    if (info->has_poses)
        info->poses_file = file[0] ? file : first_path(self, &self->base.recording.poses);
    if (info->has_poses || status != VW_OK || (!file[0] && !self->require_poses))
        return VW_OK;
    if (!file[0])
        return VW_FAIL(VW_ERROR_FORMAT,
                       "%s has no reference poses, such as groundtruth.txt, poses.txt or a file "
                       "for each frame; --poses takes any other",
                       path);
    vw_set_error("%s has no usable pose at the time of any frame", file);
    if (!self->require_poses)
        vw_log(VW_LOG_WARNING, "%s", vw_last_error());
    return self->require_poses ? VW_ERROR_FORMAT : VW_OK;
}

static vw_status start(file_source *self, const char *path, const vw_source_options *options)
{
    vw_recording *recording = &self->base.recording;
    if (options->depth_format != VW_DEPTH_UINT16 && options->depth_format != VW_DEPTH_KINECT11)
        return VW_FAIL(VW_ERROR_ARGUMENT, "that depth format is for a pipe; a file gives its own");
    VW_TRY(vw_recording_list(path, options->color, recording));
    if (options->poses)
        VW_TRY(vw_recording_take_poses(recording, options->poses));
    self->base.info.layout = recording->layout;
    self->require_poses = options->require_poses || options->poses;
    VW_TRY(select_frames(self, path, options));
    VW_TRY(find_sensor(self, path, options));
    VW_TRY(find_poses(self, path));
    const int decoders =
        min_int(options->threads > 0 ? options->threads : vw_cpu_threads(), MAX_DECODERS);
    return vw_prefetch_create(self->base.info.frames, decoders + SPARE_SLOTS, decoders,
                              decode_frame, self, &self->prefetch);
}

static vw_status next(vw_source *source, const vw_frame **frame)
{
    file_source *self = (file_source *)source;
    const int slot_index = vw_prefetch_next(self->prefetch);
    if (slot_index < 0)
        return VW_OK;
    const frame_slot *slot = &self->slots[slot_index];
    if (slot->status != VW_OK)
        return VW_FAIL(slot->status, "%s", slot->message);
    if (slot->pose_status != VW_OK && self->require_poses)
        return VW_FAIL(slot->pose_status, "%s", slot->message);
    if (slot->pose_status != VW_OK && !self->warned_of_pose) {
        vw_log(VW_LOG_WARNING, "leaving out damaged reference poses, starting with %s",
               slot->message);
        self->warned_of_pose = true;
    }
    *frame = &slot->frame;
    return VW_OK;
}

static vw_status seek(vw_source *source, int64_t index)
{
    vw_prefetch_seek(((file_source *)source)->prefetch, index);
    return VW_OK;
}

static void release(vw_source *source)
{
    file_source *self = (file_source *)source;
    vw_prefetch_destroy(&self->prefetch);
    for (size_t i = 0; i < sizeof self->slots / sizeof *self->slots; i++) {
        vw_image_release(&self->slots[i].depth);
        vw_image_release(&self->slots[i].color);
        vw_image_release(&self->slots[i].spare);
    }
}

vw_status vw_source_open(const char *path, const vw_source_options *options, vw_source **source)
{
    static const vw_source_kind KIND = {sizeof(file_source), next, seek, NULL, release};
    VW_REQUIRE(source);
    *source = NULL;
    VW_REQUIRE(path);
    vw_source_options full;
    VW_TRY(vw_source_create(&KIND, options, &full, source));
    const vw_status status = start((file_source *)*source, path, &full);
    if (status != VW_OK)
        vw_source_close(source);
    return status;
}
