/* A pipe as a source: raw frames, one after another. */
#include "core/elements.h"
#include "io/calibration.h"
#include "io/calibration_file.h"
#include "io/inbox.h"
#include "io/source.h"

#include <fcntl.h>
#include <stdio.h>

static const int DEPTH_BITS[] = {[VW_DEPTH_UINT16] = 16,
                                 [VW_DEPTH_UINT16_BIG] = 16,
                                 [VW_DEPTH_FLOAT32] = 32,
                                 [VW_DEPTH_KINECT11] = 16,
                                 [VW_DEPTH_KINECT11_PACKED] = 11};

typedef struct color_layout {
    int bytes;
    int offsets[3]; /* of red, green and blue */
} color_layout;

static const color_layout COLOR_LAYOUTS[] = {[VW_COLOR_RGB] = {3, {0, 1, 2}},
                                             [VW_COLOR_BGR] = {3, {2, 1, 0}},
                                             [VW_COLOR_RGBA] = {4, {0, 1, 2}},
                                             [VW_COLOR_BGRA] = {4, {2, 1, 0}},
                                             [VW_COLOR_GRAY] = {1, {0, 0, 0}}};

typedef struct pipe_source {
    vw_source base;
    vw_inbox *inbox;
    vw_depth_format depth_format;
    color_layout color_layout;
    size_t depth_bytes;
    vw_frame frame;
    vw_image depth, color, spare;
    char name[sizeof "frame -9223372036854775808"];
} pipe_source;

static size_t pixels_of(const vw_camera *camera)
{
    return (size_t)camera->width * (size_t)camera->height;
}

static void unpack_bits(const uint8_t *bytes, int bits, size_t count, uint16_t *values)
{
    uint32_t held = 0;
    int held_bits = 0;
    for (size_t i = 0; i < count; i++) {
        for (; held_bits < bits; held_bits += CHAR_BIT)
            held = held << CHAR_BIT | *bytes++;
        held_bits -= bits;
        values[i] = (uint16_t)(held >> held_bits & ((1U << bits) - 1));
    }
}

static vw_status take_depth(pipe_source *self, const uint8_t *bytes)
{
    const vw_camera *camera = &self->base.info.depth_camera;
    const vw_dtype dtype = self->depth_format == VW_DEPTH_FLOAT32 ? VW_FLOAT32 : VW_UINT16;
    VW_TRY(vw_image_reserve_as(&self->depth, dtype, camera->width, camera->height, 1));
    if (self->depth_format == VW_DEPTH_KINECT11_PACKED)
        unpack_bits(bytes, DEPTH_BITS[self->depth_format], pixels_of(camera),
                    self->depth.pixels.data);
    else
        memcpy(self->depth.pixels.data, bytes, self->depth_bytes);
    return vw_develop_depth(&self->base.developer, &self->depth, &self->spare);
}

static vw_status take_color(pipe_source *self, const uint8_t *bytes)
{
    const vw_camera *camera = &self->base.info.color_camera;
    const color_layout layout = self->color_layout;
    VW_TRY(vw_image_reserve(&self->color, VW_IMAGE_COLOR, camera->width, camera->height));
    uint8_t *color = self->color.pixels.data;
    for (size_t left = pixels_of(camera); left > 0; left--, bytes += layout.bytes)
        for (int channel = 0; channel < 3; channel++)
            *color++ = bytes[layout.offsets[channel]];
    return vw_develop_color(&self->base.developer, &self->color, &self->spare);
}

static vw_status next(vw_source *source, const vw_frame **frame)
{
    pipe_source *self = (pipe_source *)source;
    const bool has_color = source->info.color_camera.width;
    const uint8_t *record;
    int64_t number;
    VW_TRY(vw_inbox_take(self->inbox, &record, &number));
    if (!record)
        return VW_OK;
    VW_TRY(take_depth(self, record));
    if (has_color)
        VW_TRY(take_color(self, record + self->depth_bytes));
    snprintf(self->name, sizeof self->name, "frame %lld", (long long)number);
    self->frame = (vw_frame){number, (double)number, self->name, &self->depth.pixels,
                             .color = has_color ? &self->color.pixels : NULL};
    *frame = &self->frame;
    return VW_OK;
}

static bool is_size(int width, int height)
{
    return width >= 1 && width <= VW_MAX_IMAGE_SIDE && height >= 1 && height <= VW_MAX_IMAGE_SIDE;
}

static vw_status find_sizes(const vw_source_options *options, vw_camera *depth, vw_camera *color)
{
    *depth = (vw_camera){.width = options->depth_width, .height = options->depth_height};
    *color = (vw_camera){.width = options->color_width, .height = options->color_height};
    if (depth->width == 0 && options->intrinsics_file) {
        vw_calibration_file file;
        VW_TRY(vw_calibration_file_read(options->intrinsics_file, &file));
        *depth = (vw_camera){.width = file.lens.camera.width, .height = file.lens.camera.height};
    }
    if (!is_size(depth->width, depth->height))
        return VW_FAIL(VW_ERROR_ARGUMENT,
                       "raw frames need their size (--depth-size WxH), of 1 to %d pixels a side",
                       VW_MAX_IMAGE_SIDE);
    if ((color->width || color->height) && !is_size(color->width, color->height))
        return VW_FAIL(VW_ERROR_ARGUMENT, "the colour is %dx%d pixels; each side must be 1 to %d",
                       color->width, color->height, VW_MAX_IMAGE_SIDE);
    return VW_OK;
}

static vw_status start(pipe_source *self, int descriptor, const vw_source_options *options)
{
    vw_source *source = &self->base;
    vw_source_info *info = &source->info;
    const vw_depth_format format = self->depth_format = options->depth_format;
    if (fcntl(descriptor, F_GETFD) < 0)
        return VW_FAIL(VW_ERROR_FILE, "cannot read frames from descriptor %d: it is not open",
                       descriptor);
    if (options->start < 0 || options->stop < 0)
        return VW_FAIL(VW_ERROR_ARGUMENT, "a stream has no end to count from (--frames)");
    if (options->poses || options->require_poses)
        return VW_FAIL(VW_ERROR_ARGUMENT, "raw frames have no reference poses, and are tracked");
    VW_TRY(find_sizes(options, &info->depth_camera, &info->color_camera));
    self->color_layout = COLOR_LAYOUTS[options->color_format];
    self->depth_bytes =
        (pixels_of(&info->depth_camera) * DEPTH_BITS[format] + CHAR_BIT - 1) / CHAR_BIT;
    const vw_inbox_options reading = {
        descriptor,
        self->depth_bytes + pixels_of(&info->color_camera) * self->color_layout.bytes,
        options->start,
        options->stop,
        options->step,
        options->drop_frames};

    info->layout = source->recording.layout = "pipe";
    if (!options->color)
        info->color_camera = (vw_camera){0};
    source->developer.swaps_bytes = format != VW_DEPTH_KINECT11_PACKED &&
                                    (format == VW_DEPTH_UINT16_BIG) != VW_HOST_IS_BIG_ENDIAN;
    const vw_depth_unit unit = source->developer.has_disparity ? VW_UNIT_DISPARITY
                               : format == VW_DEPTH_FLOAT32    ? VW_UNIT_METRES
                                                               : VW_UNIT_OF_LAYOUT;
    VW_TRY(vw_calibrate("the stream", &source->recording, options, unit, info));
    VW_TRY(vw_developer_prepare(&source->developer, info));
    return vw_inbox_create(&reading, &self->inbox);
}

static void interrupt(vw_source *source)
{
    vw_inbox_interrupt(((pipe_source *)source)->inbox);
}

static void release(vw_source *source)
{
    pipe_source *self = (pipe_source *)source;
    vw_inbox_destroy(&self->inbox);
    vw_image_release(&self->depth);
    vw_image_release(&self->color);
    vw_image_release(&self->spare);
}

vw_status vw_source_open_pipe(int descriptor, const vw_source_options *options, vw_source **source)
{
    static const vw_source_kind KIND = {sizeof(pipe_source), next, NULL, interrupt, release};
    VW_REQUIRE(source);
    *source = NULL;
    vw_source_options full;
    VW_TRY(vw_source_create(&KIND, options, &full, source));
    const vw_status status = start((pipe_source *)*source, descriptor, &full);
    if (status != VW_OK)
        vw_source_close(source);
    return status;
}
