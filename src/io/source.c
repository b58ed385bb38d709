/* What all kinds of source share. */
#include "io/source.h"

#include "core/options.h"

VW_OPTIONS_END_WITH(vw_source_options, step);

void vw_source_options_init(vw_source_options *options, size_t size)
{
    const vw_source_options defaults = {
        .color = true, .require_intrinsics = true, .stop = INT64_MAX, .step = 1};
    vw_options_init(options, size, &defaults, sizeof defaults);
}

vw_status vw_source_create(const vw_source_kind *kind, const vw_source_options *options,
                           vw_source_options *full, vw_source **source)
{
    *full = vw_source_defaults();
    VW_TRY(vw_options_read(full, sizeof *full, options, "vw_source_defaults"));
    if (full->step < 1)
        return VW_FAIL(VW_ERROR_ARGUMENT, "step is %lld; it must be at least 1",
                       (long long)full->step);
    if (!(full->depth_scale >= 0) || isinf(full->depth_scale))
        return VW_FAIL(VW_ERROR_ARGUMENT, "depth_scale is %g; it must be positive, or zero",
                       full->depth_scale);
    if ((unsigned)full->depth_format > VW_DEPTH_KINECT11_PACKED ||
        (unsigned)full->color_format > VW_COLOR_GRAY)
        return VW_FAIL(VW_ERROR_ARGUMENT, "depth_format or color_format is none of its enum's");

    vw_source *made = *source = calloc(1, kind->size);
    if (!made)
        return VW_OUT_OF_MEMORY();
    made->kind = kind;
    made->reference = (vw_reference){.recording = &made->recording,
                                     .convention = {full->world_to_camera, full->opengl_axes}};
    made->developer.has_disparity = full->depth_format >= VW_DEPTH_KINECT11;
    return VW_OK;
}

void vw_source_close(vw_source **source)
{
    if (!source || !*source)
        return;
    vw_source *self = *source;
    self->kind->release(self);
    vw_developer_release(&self->developer);
    free(self->reference.poses);
    vw_recording_release(&self->recording);
    free(self);
    *source = NULL;
}

const vw_source_info *vw_source_get_info(const vw_source *source)
{
    return source ? &source->info : NULL;
}

vw_status vw_source_next(vw_source *source, const vw_frame **frame)
{
    VW_REQUIRE(frame);
    *frame = NULL;
    VW_REQUIRE(source);
    return source->kind->next(source, frame);
}

vw_status vw_source_seek(vw_source *source, int64_t index)
{
    VW_REQUIRE(source);
    if (!source->kind->seek)
        return VW_FAIL(VW_ERROR_ARGUMENT, "the frames of a pipe cannot be read again");
    if (index < 0 || index > source->info.frames)
        return VW_FAIL(VW_ERROR_ARGUMENT, "there is no frame %lld in a pass of %lld",
                       (long long)index, (long long)source->info.frames);
    return source->kind->seek(source, index);
}

void vw_source_interrupt(vw_source *source)
{
    if (source && source->kind->interrupt)
        source->kind->interrupt(source);
}

bool vw_source_pose(const vw_source *source, int64_t number, vw_pose *pose)
{
    vw_pose found;
    if (!source || !pose || number < 0 || (size_t)number >= source->recording.depths.count ||
        vw_reference_pose(&source->reference, (size_t)number, &found) != VW_OK ||
        vw_is_hole(&found))
        return false;
    *pose = found;
    return true;
}
