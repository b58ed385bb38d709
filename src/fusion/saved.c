/* Saved volumes: the options, the capture, and in a checkpoint the rest of the fusion. */
#include "core/options.h"
#include "fusion/fusion.h"
#include "fusion/options.h"

#include <string.h>

static const vw_archive_format FORMAT = {
    "a saved volume", {'V', 'W', 'V', 'O', 'L', '\r', '\n', 26}, 1};

typedef struct stored_option {
    const char *name;
    size_t offset, size;
} stored_option;

#define OPTION(name)                                                                               \
    {                                                                                              \
#name, offsetof(vw_fusion_options, name), sizeof((vw_fusion_options){0}.name)              \
    }

/* In the file's order. */
static const stored_option OPTIONS[] = {
    OPTION(voxel_size),
    OPTION(truncation),
    OPTION(max_weight),
    OPTION(bounded),
    OPTION(bounds_min),
    OPTION(bounds_max),
    OPTION(depth_camera),
    OPTION(color_camera),
    OPTION(depth_to_color),
    OPTION(depth_scale),
    OPTION(min_depth),
    OPTION(max_depth),
    OPTION(first_pose),
    OPTION(fast),
    OPTION(close_loops),
    OPTION(keyframe_memory),
    {0},
};

static vw_status archive_options(vw_archive *archive, vw_fusion_options *options)
{
    for (const stored_option *option = OPTIONS; option->name; option++) {
        void *value = (char *)options + option->offset;
        if (option->size == sizeof(bool))
            vw_archive_flag(archive, value);
        else
            vw_archive_bytes(archive, value, option->size);
    }
    VW_TRY(vw_archive_status(archive));
    vw_fusion_options resolved;
    const bool is_valid =
        options->truncation > 0 && vw_fusion_options_resolve(options, &resolved) == VW_OK;
    vw_archive_check(archive, is_valid, "an option");
    return vw_archive_status(archive);
}

/* `resumable` is the volume's fusion for a checkpoint, and otherwise null. */
static vw_status write_content(vw_archive *archive, const vw_volume *volume, vw_fusion *resumable)
{
    VW_CAPTURE(capture) = {0};
    bool is_checkpoint = resumable != NULL;
    vw_fusion_options options = volume->options;
    VW_TRY(archive_options(archive, &options));
    VW_TRY(vw_capture_take(volume, &capture));
    VW_TRY(vw_capture_archive(archive, &capture));
    vw_capture_release(&capture);
    vw_archive_flag(archive, &is_checkpoint);
    return is_checkpoint ? vw_checkpoint_archive(archive, resumable) : VW_OK;
}

static vw_status write_file(const vw_volume *volume, const char *path, vw_fusion *resumable)
{
    vw_archive *archive;
    VW_TRY(vw_archive_create(path, &FORMAT, &archive));
    return vw_archive_close(&archive, write_content(archive, volume, resumable));
}

vw_status vw_volume_write(const char *path, const vw_volume *volume)
{
    VW_REQUIRE(volume);
    VW_REQUIRE(path);
    return write_file(volume, path, NULL);
}

vw_status vw_fusion_checkpoint(vw_fusion *fusion, const char *path, const char *notes)
{
    VW_REQUIRE(fusion);
    VW_REQUIRE(path);
    char *own_notes = fusion->notes;
    fusion->notes = (char *)notes;
    const vw_status status = write_file(&fusion->volume, path, fusion);
    fusion->notes = own_notes;
    return status;
}

/* A file that has been read as far as its capture. */
typedef struct saved {
    const char *path;
    vw_archive *archive;
    vw_fusion_options options;
    vw_capture capture;
} saved;

/* Close it after a failure too. */
static vw_status open_saved(const char *path, saved *file)
{
    *file = (saved){.path = path, .options = vw_fusion_defaults()};
    VW_TRY(vw_archive_open(path, &FORMAT, &file->archive));
    VW_TRY(archive_options(file->archive, &file->options));
    return vw_capture_archive(file->archive, &file->capture);
}

static vw_status close_saved(saved *file, vw_status status)
{
    vw_capture_release(&file->capture);
    return file->archive ? vw_archive_close(&file->archive, status) : status;
}

vw_status vw_volume_read(vw_context *context, const char *path, vw_volume **volume)
{
    VW_REQUIRE(volume);
    *volume = NULL;
    VW_REQUIRE(context);
    VW_REQUIRE(path);
    saved file;
    vw_status status = open_saved(path, &file);
    if (status == VW_OK)
        status = vw_volume_of_capture(context, &file.options, &file.capture, volume);
    status = close_saved(&file, status);
    if (status != VW_OK)
        vw_volume_destroy(volume);
    return status;
}

static vw_status continue_capture(vw_context *context, saved *file, const vw_fusion_options *given,
                                  vw_fusion **fusion)
{
    vw_fusion_options wanted = vw_fusion_defaults();
    VW_TRY(vw_options_read(&wanted, sizeof wanted, given ? given : &file->options,
                           "vw_fusion_defaults"));
    wanted.voxel_size = file->options.voxel_size;
    wanted.truncation = file->options.truncation;
    vw_fusion_options options;
    VW_TRY(vw_fusion_options_resolve(&wanted, &options));
    VW_TRY(vw_fusion_make(context, &options, file->capture.volume.has_color, fusion));
    return vw_inherit(*fusion, &file->capture);
}

static vw_status check_same_options(saved *file, const vw_fusion_options *given)
{
    vw_fusion_options wanted = vw_fusion_defaults();
    VW_TRY(vw_options_read(&wanted, sizeof wanted, given, "vw_fusion_defaults"));
    wanted.voxel_size = wanted.voxel_size != 0 ? wanted.voxel_size : file->options.voxel_size;
    if (wanted.truncation == 0 && wanted.voxel_size == file->options.voxel_size)
        wanted.truncation = file->options.truncation;
    vw_fusion_options options;
    VW_TRY(vw_fusion_options_resolve(&wanted, &options));
    for (const stored_option *option = OPTIONS; option->name; option++)
        if (memcmp((char *)&options + option->offset, (char *)&file->options + option->offset,
                   option->size) != 0)
            return VW_FAIL(VW_ERROR_ARGUMENT,
                           "%s was made with another setting of %s; resume with the same options",
                           file->path, option->name);
    file->options.memory_limit = options.memory_limit;
    return VW_OK;
}

static vw_status resume(vw_context *context, saved *file, const vw_fusion_options *given,
                        vw_fusion **fusion)
{
    bool is_checkpoint = false;
    vw_archive_flag(file->archive, &is_checkpoint);
    VW_TRY(vw_archive_status(file->archive));
    if (!is_checkpoint)
        return VW_FAIL(
            VW_ERROR_FORMAT,
            "%s is a finished volume and no checkpoint: it can be continued, but not resumed",
            file->path);
    if (given)
        VW_TRY(check_same_options(file, given));
    VW_TRY(vw_fusion_make(context, &file->options, file->capture.volume.has_color, fusion));
    VW_TRY(vw_host_volume_restore(&file->capture.volume, &(*fusion)->volume));
    vw_capture_release(&file->capture);
    return vw_checkpoint_archive(file->archive, *fusion);
}

typedef vw_status revive_fn(vw_context *context, saved *file, const vw_fusion_options *given,
                            vw_fusion **fusion);

static vw_status load_fusion(revive_fn *revive, vw_context *context, const char *path,
                             const vw_fusion_options *options, vw_fusion **fusion)
{
    VW_REQUIRE(fusion);
    *fusion = NULL;
    VW_REQUIRE(context);
    VW_REQUIRE(path);
    saved file;
    vw_status status = open_saved(path, &file);
    status = close_saved(&file, status == VW_OK ? revive(context, &file, options, fusion) : status);
    if (status != VW_OK)
        vw_fusion_destroy(fusion);
    return status;
}

vw_status vw_fusion_continue(vw_context *context, const char *path,
                             const vw_fusion_options *options, vw_fusion **fusion)
{
    return load_fusion(continue_capture, context, path, options, fusion);
}

vw_status vw_fusion_resume(vw_context *context, const char *path, const vw_fusion_options *options,
                           vw_fusion **fusion)
{
    return load_fusion(resume, context, path, options, fusion);
}
