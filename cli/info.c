/* voxweld info: what was recognised in a recording, and what was assumed. */
#include "commands.h"
#include "files.h"
#include "json.h"
#include "source_flags.h"

#include <voxweld/voxweld.h>

#include <stdio.h>

static const char ABOUT[] =
    "Prints how `voxweld fuse` would read the recording in the folder INPUT: its layout,\n"
    "the files that it takes, and each assumption that it makes. It also holds the\n"
    "reference poses against the frames. INPUT may be a saved volume too.";

static const char EXAMPLES[] = "  voxweld info scan\n"
                               "  voxweld info scan --poses colmap.txt --world-to-camera --json";

/* Lists of the library's messages. */
typedef struct remarks {
    json_t *assumptions, *warnings;
} remarks;

static void collect(void *user, vw_log_level level, const char *message)
{
    const remarks *lists = user;
    if (level != VW_LOG_DEBUG)
        json_array_append_new(level == VW_LOG_WARNING ? lists->warnings : lists->assumptions,
                              cli_json_text(message));
}

static json_t *json_recording(const vw_source_info *info, const remarks *lists)
{
    const cli_member members[] = {
        {"layout", json_string(info->layout)},
        {"frames", json_integer(info->frames)},
        {"depth_file", cli_json_text(info->depth_file)},
        {"depth_scale", json_real(info->depth_scale)},
        {"depth_camera", cli_json_camera(&info->depth_camera)},
        {"depth_distortion", cli_json_distortion(info->depth_distortion)},
        {"intrinsics_file", cli_json_text(info->intrinsics_file)},
        {"color_file", cli_json_text(info->color_file)},
        {"color_camera", cli_json_camera(&info->color_camera)},
        {"color_distortion", cli_json_distortion(info->color_distortion)},
        {"color_intrinsics_file", cli_json_text(info->color_intrinsics_file)},
        {"poses_file", cli_json_text(info->poses_file)},
        {"assumptions", json_incref(lists->assumptions)},
        {"warnings", json_incref(lists->warnings)},
    };
    return cli_json_object(members, sizeof members / sizeof *members);
}

static void print_lens(const vw_camera *camera, const double *distortion, const char *file)
{
    if (camera->fx == 0) {
        puts("         intrinsics unknown: fusing needs --intrinsics fx,fy,cx,cy or a file");
        return;
    }
    printf("         fx %g, fy %g, cx %g, cy %g%s%s\n", camera->fx, camera->fy, camera->cx,
           camera->cy, file ? ", from " : "", file ? file : "");
    if (!cli_distorts(distortion))
        return;
    fputs("         distortion taken out:", stdout);
    for (int i = 0; i < VW_DISTORTION_TERMS; i++)
        printf(" %g", distortion[i]);
    putchar('\n');
}

static void print_remarks(const char *label, const json_t *list)
{
    for (size_t i = 0; i < json_array_size(list); i++)
        printf("%-8s %s\n", label, json_string_value(json_array_get(list, i)));
}

static void print_recording(const vw_source_info *info, const remarks *lists)
{
    const vw_camera *depth = &info->depth_camera;
    const vw_camera *color = &info->color_camera;
    printf("layout   %s\nframes   %lld\n", info->layout, (long long)info->frames);
    printf("depth    %dx%d at %g units per metre, starting with %s\n", depth->width, depth->height,
           info->depth_scale, info->depth_file);
    print_lens(depth, info->depth_distortion, info->intrinsics_file);
    if (color->width) {
        printf("colour   %dx%d, starting with %s\n", color->width, color->height, info->color_file);
        if (depth->fx != 0)
            print_lens(color, info->color_distortion, info->color_intrinsics_file);
    } else {
        puts("colour   none");
    }
    printf("poses    %s\n", info->poses_file ? info->poses_file : "none");
    print_remarks("note", lists->assumptions);
    print_remarks("warning", lists->warnings);
}

static bool print_json(json_t *json)
{
    const bool is_printed = json_dumpf(json, stdout, JSON_INDENT(2) | JSON_REAL_PRECISION(12)) == 0;
    json_decref(json);
    if (!is_printed)
        cli_error("cannot write the JSON");
    return is_printed && putchar('\n') != EOF;
}

static int describe_recording(const char *path, const vw_source_options *options, bool as_json)
{
    remarks lists = {json_array(), json_array()};
    vw_source *source;
    vw_set_log(collect, &lists);
    const vw_status status = vw_source_open(path, options, &source);
    vw_source_check_poses(source);
    cli_console_open();
    int exit_status = cli_exit_status(status);
    if (source && !as_json)
        print_recording(vw_source_get_info(source), &lists);
    else if (source && !print_json(json_recording(vw_source_get_info(source), &lists)))
        exit_status = CLI_FAILED;
    vw_source_close(&source);
    json_decref(lists.assumptions);
    json_decref(lists.warnings);
    return exit_status;
}

static bool print_volume(const vw_volume_info *info, bool as_json)
{
    if (as_json)
        return print_json(json_pack("{sf sf sI}", "voxel", info->voxel_size, "truncation",
                                    info->truncation, "volume_blocks", (json_int_t)info->blocks));
    printf("volume   %lld blocks of 8x8x8 voxels\nvoxel    %g m, with a truncation of %g m\n",
           (long long)info->blocks, info->voxel_size, info->truncation);
    return true;
}

static int describe_volume(const char *path, bool as_json)
{
    vw_context_options options = vw_context_defaults();
    options.device = "cpu";
    vw_context *context;
    vw_volume *volume = NULL;
    const bool is_done = cli_check(vw_context_open(&options, &context)) &&
                         cli_check(vw_volume_read(context, path, &volume)) &&
                         print_volume(vw_volume_get_info(volume), as_json);
    vw_volume_destroy(&volume);
    vw_context_close(&context);
    return is_done ? CLI_DONE : CLI_FAILED;
}

int cli_info(int argc, char **argv)
{
    const char *input = NULL;
    bool as_json = false;
    vw_source_options options = vw_source_defaults();
    options.require_intrinsics = false;
    options.threads = 1;
    cli_flag source_flags[CLI_SOURCE_FLAGS];
    cli_source_flags(&options, source_flags);
    const cli_syntax syntax = {
        .usage = "info INPUT [options]",
        .about = ABOUT,
        .examples = EXAMPLES,
        .flags = &(cli_flag)CLI_FLAG("--json", NULL, "print an object", cli_set_true, &as_json),
        .flag_count = 1,
        .shared_flags = source_flags,
        .shared_count = CLI_SOURCE_FLAGS,
        .operands = {{"INPUT", &input}},
    };
    int exit_status;
    if (!cli_parse(&syntax, argc, argv, &exit_status))
        return exit_status;
    exit_status = cli_is_folder(input) ? describe_recording(input, &options, as_json)
                                       : describe_volume(input, as_json);
    return cli_flush_output() ? exit_status : CLI_FAILED;
}
