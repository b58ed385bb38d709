/* voxweld warp: applies a saved warp, or random ones, to points, a raster or a mesh. */
#include "commands.h"
#include "context.h"
#include "files.h"
#include "flags.h"

#include <voxweld/deformation.h>
#include <voxweld/io.h>

#include <stdio.h>
#include <stdlib.h>

static const char ABOUT[] =
    "Applies the warp in FILE, as `voxweld register` writes it. Points and meshes go from the\n"
    "fixed frame to the moving one, and an image or volume of the moving frame is laid on the\n"
    "fixed one; --inverse turns both round. With nothing to apply it to, describes the warp.\n"
    "With --random, writes N smooth random warps, and what each gives, into the folder OUT.";

static const char EXAMPLES[] =
    "  voxweld warp pair/warp.vwarp --points fixed.csv -o in_moving.csv\n"
    "  voxweld warp pair/warp.vwarp --image labels.png --nearest -o labels_on_fixed.png\n"
    "  voxweld warp brain/warp.vwarp --mesh cortex.ply --world --inverse -o cortex_on_fixed.ply\n"
    "  voxweld warp --random 10 --image cell.png -o augmented";

enum {
    MAX_DRAWS = 1000
};

typedef struct warp_run {
    const char *file, *output;
    const char *points_path, *raster_path, *mesh_path;
    int draws;
    vw_deform_options options;
    vw_random_options drawing;

    vw_context *context;
    vw_points *points;
    vw_raster *raster;
    vw_mesh *mesh;
} warp_run;

/* Points and meshes are moved in place, so each warp reads them again. */
static vw_status read_data(warp_run *run, int dimension)
{
    vw_points_destroy(&run->points);
    vw_mesh_destroy(&run->mesh);
    if (run->points_path)
        return vw_points_read(run->points_path, dimension, &run->points);
    if (run->mesh_path)
        return vw_mesh_read(run->mesh_path, &run->mesh);
    return run->raster ? VW_OK : vw_raster_read(run->raster_path, &run->raster);
}

static bool apply_to_raster(const warp_run *run, const vw_deformation *deformation,
                            const char *path)
{
    cli_progress progress = cli_progress_start("resampling", NULL);
    vw_deform_options options = run->options;
    options.progress = cli_progress_update;
    options.user = &progress;
    vw_raster *warped;
    const bool done = cli_check(vw_deform_raster(deformation, &options, run->raster, &warped)) &&
                      cli_check(vw_raster_write(path, warped));
    cli_progress_clear();
    vw_raster_destroy(&warped);
    return done;
}

static bool apply(warp_run *run, const vw_deformation *deformation, const char *path)
{
    if (!cli_check(read_data(run, vw_deformation_get_info(deformation)->dimension)))
        return false;
    if (run->points)
        return cli_check(vw_deform_points(deformation, &run->options, run->points)) &&
               cli_check(vw_points_write(path, run->points));
    if (run->mesh)
        return cli_check(vw_deform_mesh(deformation, &run->options, run->mesh)) &&
               cli_check(vw_mesh_write(path, run->mesh));
    return apply_to_raster(run, deformation, path);
}

static void print_grid(const char *name, const vw_grid *grid, int dimension)
{
    if (!grid->shape[0])
        return;
    printf("%-8s", name);
    for (int axis = 0; axis < dimension; axis++)
        printf("%s%lld", axis ? "x" : "", (long long)grid->shape[axis]);
    printf(" samples%s\n", grid->placement.space ? ", with a NIfTI placement" : "");
}

static bool describe(const vw_deformation *deformation)
{
    const vw_deformation_info *info = vw_deformation_get_info(deformation);
    const vw_warp_space_info *space = vw_warp_space_get_info(info->space);
    const int n = info->dimension;
    printf("flow    %lld cells, %lld parameters\n", (long long)space->cells,
           (long long)space->parameters);
    for (int axis = 0; axis < n; axis++)
        printf("axis %d  %d boxes from %g to %g\n", axis, space->options->boxes[axis],
               space->options->lower[axis], space->options->upper[axis]);
    for (int row = 0; row < n; row++) {
        printf("%-7s", row ? "" : "affine");
        for (int column = 0; column <= n; column++)
            printf(" %-12.6g", info->frames->affine[row * (n + 1) + column]);
        putchar('\n');
    }
    print_grid("fixed", &info->frames->fixed, n);
    print_grid("moving", &info->frames->moving, n);
    return cli_flush_output();
}

static bool use_file(warp_run *run)
{
    vw_deformation *deformation;
    if (!cli_check(vw_deformation_read(run->context, run->file, &deformation)))
        return false;
    const bool done = run->output
                          ? cli_prepare_file(run->output) && apply(run, deformation, run->output)
                          : describe(deformation);
    if (done && run->output)
        cli_say("wrote %s", run->output);
    vw_deformation_destroy(&deformation);
    return done;
}

static bool draw(warp_run *run, vw_deformation **deformations)
{
    vw_points vertices = {.dimension = 3};
    if (run->mesh) {
        vertices.count = (int64_t)run->mesh->vertex_count;
        vertices.coordinates = calloc(3 * vertices.count + 1, sizeof(double));
        for (int64_t i = 0; vertices.coordinates && i < 3 * vertices.count; i++)
            vertices.coordinates[i] = run->mesh->positions[i];
    }
    vw_random_options options = run->drawing;
    options.grid = vw_raster_grid(run->raster);
    options.points = run->mesh ? &vertices : run->points;
    options.zero_boundary = run->raster != NULL; /* points have no frame to stay in */
    const vw_status status =
        vw_deformation_random(run->context, &options, run->draws, deformations);
    free(vertices.coordinates);
    return cli_check(status);
}

static bool use_random(warp_run *run)
{
    vw_deformation *deformations[MAX_DRAWS] = {0};
    bool done = cli_check(read_data(run, 0)) && draw(run, deformations) &&
                cli_check(vw_folder_prepare(run->output));
    for (int i = 0; i < run->draws && done; i++) {
        const char *suffix = run->raster ? cli_raster_suffix(run->raster_path, run->raster)
                             : run->mesh ? ".ply"
                                         : cli_points_suffix(run->points_path);
        char name[16];
        snprintf(name, sizeof name, "%03d", i);
        done = cli_check(vw_deformation_write(cli_path_in(run->output, name, ".vwarp").text,
                                              deformations[i])) &&
               apply(run, deformations[i], cli_path_in(run->output, name, suffix).text);
    }
    if (done)
        cli_say("wrote %d warps, and what each gives, in %s", run->draws, run->output);
    for (int i = 0; i < run->draws; i++)
        vw_deformation_destroy(&deformations[i]);
    return done;
}

static bool shapes_draws(const vw_random_options *given)
{
    const vw_random_options usual = vw_random_defaults();
    return given->strength != usual.strength || given->length_scale != usual.length_scale ||
           given->boxes || given->volume_preserving || given->seed;
}

static const char *find_misuse(const warp_run *run)
{
    const int inputs = !!run->raster_path + !!run->points_path + !!run->mesh_path;
    if (!run->file == !run->draws)
        return "give either FILE or --random";
    if (inputs > 1 || (inputs == 0 && (run->output || run->draws)))
        return "give one of --points, --image and --mesh";
    if (inputs && !run->output)
        return "--output is missing";
    if (run->mesh_path && run->file && vw_mesh_check_name(run->output) != VW_OK)
        return vw_last_error();
    if (!run->raster_path && (run->options.nearest || run->options.extend))
        return "--nearest and --extend are for an image or a volume";
    if (run->options.world && (run->raster_path || run->draws))
        return "--world is for the points or the mesh of a saved warp";
    if (run->file && shapes_draws(&run->drawing))
        return "the flags of random warps need --random";
    return NULL;
}

int cli_warp(int argc, char **argv)
{
    warp_run run = {.options = vw_deform_defaults(), .drawing = vw_random_defaults()};
    vw_context_options context = vw_context_defaults();
    const cli_flag flags[] = {
        CLI_FLAG("--points", "IN", "CSV, TSV, TXT or NPY; other columns are kept", cli_text,
                 &run.points_path),
        CLI_FLAG("--image", "IN", "or a volume: PNG, JPEG, NIfTI or NPY", cli_text,
                 &run.raster_path),
        CLI_FLAG("--mesh", "IN", "PLY", cli_text, &run.mesh_path),
        CLI_FLAG("--output", "OUT", "the file to write, whose name gives its format", cli_text,
                 &run.output, .alias = "-o"),
        CLI_FLAG("--inverse", NULL, "apply the inverse", cli_set_true, &run.options.inverse),
        CLI_FLAG("--world", NULL, "points or a mesh are in NIfTI's millimetres, not in voxels",
                 cli_set_true, &run.options.world),
        CLI_FLAG("--nearest", NULL, "take the nearest sample, as labels need", cli_set_true,
                 &run.options.nearest),
        CLI_FLAG("--extend", NULL, "outside the image, go on as at its edge, not with zeros",
                 cli_set_true, &run.options.extend),
        CLI_HEADING("Random warps"),
        CLI_FLAG("--random", "N", "how many to draw", cli_integer, &run.draws, .min = 1,
                 .max = MAX_DRAWS),
        CLI_FLAG("--strength", "X", "how far points move, as a share of the longest side (0.03)",
                 cli_number, &run.drawing.strength, .max = 10),
        CLI_FLAG("--length-scale", "X", "how far apart they still move alike; likewise (0.2)",
                 cli_number, &run.drawing.length_scale, .min = 1e-6, .max = 10),
        CLI_FLAG(
            "--boxes", "N",
            "of the tessellation, along that side (8; for volumes 5).\nUp to 22, or 7, always fit",
            cli_integer, &run.drawing.boxes, .min = 1, .max = 4096),
        CLI_FLAG("--volume-preserving", NULL, "keep areas, or volumes", cli_set_true,
                 &run.drawing.volume_preserving),
        CLI_FLAG("--seed", "N", "picks the warps (0)", cli_seed, &run.drawing.seed),
    };
    const cli_syntax syntax = {
        .usage = "warp FILE|--random N [--points|--image|--mesh IN -o OUT] [options]",
        .about = ABOUT,
        .examples = EXAMPLES,
        .flags = flags,
        .flag_count = sizeof flags / sizeof *flags,
        .operands = {{"FILE", &run.file, .optional = true}},
        .context = &context,
    };
    int exit_status;
    if (!cli_parse(&syntax, argc, argv, &exit_status))
        return exit_status;
    if (find_misuse(&run)) {
        cli_error("%s; usage: voxweld %s", find_misuse(&run), syntax.usage);
        return CLI_WRONG_USAGE;
    }
    if (run.options.nearest &&
        (cli_has_suffix(run.output, ".jpg") || cli_has_suffix(run.output, ".jpeg")))
        cli_warn("JPEG changes values; labels need PNG or NPY");
    exit_status = cli_open_context(&context, &run.context);
    if (exit_status == CLI_DONE && !(run.file ? use_file(&run) : use_random(&run)))
        exit_status = CLI_FAILED;
    vw_points_destroy(&run.points);
    vw_raster_destroy(&run.raster);
    vw_mesh_destroy(&run.mesh);
    vw_context_close(&run.context);
    return exit_status;
}
