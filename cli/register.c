/* voxweld register: finds the warp between two images, volumes or lists of landmarks. */
#include "commands.h"
#include "context.h"
#include "files.h"
#include "fit_flags.h"
#include "json.h"

#include <voxweld/io.h>

#include <math.h>
#include <stdlib.h>
#include <string.h>

static const char ABOUT[] =
    "Finds a smooth, invertible warp that takes each place in FIXED to the same place in\n"
    "MOVING. Both are images (PNG, JPEG, NPY), volumes (NIfTI, NPY) or lists of landmarks\n"
    "(CSV, TSV, TXT, NPY). Writes warp.vwarp, for `voxweld warp`; warped.*, which is MOVING\n"
    "laid on FIXED; overlay.png; and report.json.";

static const char EXAMPLES[] =
    "  voxweld register stain_a.jpg stain_b.jpg -o pair\n"
    "  voxweld register t1.nii.gz t2.nii.gz -o brain --stiffness 10\n"
    "  voxweld register face_a.csv face_b.csv -o faces\n"
    "  voxweld register a.png b.png -o pair --fixed-points a.csv --moving-points b.csv";

enum {
    FIXED,
    MOVING,
};

typedef struct registration {
    const char *inputs[2], *point_inputs[2];
    const char *output;
    bool fit_points;
    vw_fit_options options;

    vw_context *context;
    vw_raster *rasters[2];
    vw_points *points[2];
    vw_deformation *deformation;
    double seconds;
} registration;

/* An NPY array is landmarks if it is a few columns wide, as no picture is. */
static bool read_input(registration *run, int which)
{
    static const char *const TABLES[] = {".csv", ".tsv", ".txt", ".dat", ".xyz"};
    const char *path = run->inputs[which];
    for (size_t i = 0; i < sizeof TABLES / sizeof *TABLES; i++)
        if (cli_has_suffix(path, TABLES[i]))
            return cli_check(vw_points_read(path, 0, &run->points[which]));
    if (cli_has_suffix(path, ".npy") && vw_points_read(path, 0, &run->points[which]) == VW_OK) {
        if (run->points[which]->dimension <= 3)
            return true;
        vw_points_destroy(&run->points[which]);
    }
    return cli_check(vw_raster_read(path, &run->rasters[which]));
}

static bool read_inputs(registration *run)
{
    if (!read_input(run, FIXED) || !read_input(run, MOVING))
        return false;
    if (!run->points[FIXED] != !run->points[MOVING]) {
        const int listed = run->points[FIXED] ? FIXED : MOVING;
        cli_error("%s holds landmarks, but %s does not", run->inputs[listed], run->inputs[!listed]);
        return false;
    }
    if (!run->point_inputs[FIXED])
        return true;
    if (run->points[FIXED]) {
        cli_error("--fixed-points goes with images or volumes, and %s holds landmarks itself",
                  run->inputs[FIXED]);
        return false;
    }
    for (int which = FIXED; which <= MOVING; which++)
        if (!cli_check(vw_points_read(run->point_inputs[which],
                                      run->rasters[which]->samples.rank - 1, &run->points[which])))
            return false;
    if (run->points[FIXED]->count != run->points[MOVING]->count) {
        cli_error("%s has %lld landmarks and %s has %lld; they must come in pairs",
                  run->point_inputs[FIXED], (long long)run->points[FIXED]->count,
                  run->point_inputs[MOVING], (long long)run->points[MOVING]->count);
        return false;
    }
    return true;
}

static bool fits_points(const registration *run)
{
    return !run->rasters[FIXED] || run->fit_points;
}

static bool fit(registration *run)
{
    if (run->options.noise && !fits_points(run))
        cli_warn("--noise has no effect without --fit-points");
    cli_progress progress = cli_progress_start("registering", NULL);
    vw_fit_options options = run->options;
    options.progress = cli_progress_update;
    options.user = &progress;
    const vw_grid grids[] = {vw_raster_grid(run->rasters[FIXED]),
                             vw_raster_grid(run->rasters[MOVING])};
    options.grids = grids;
    const vw_status status =
        fits_points(run) ? vw_register_points(run->context, run->points[FIXED], run->points[MOVING],
                                              &options, &run->deformation)
                         : vw_register_rasters(run->context, run->rasters[FIXED],
                                               run->rasters[MOVING], &options, &run->deformation);
    cli_progress_clear();
    run->seconds = cli_seconds() - progress.started;
    return cli_check(status);
}

static int compare_doubles(const void *a, const void *b)
{
    return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

/* Between the pairs that are whole; NaN if there is none. */
static double median_distance(const vw_points *a, const vw_points *b)
{
    double *distances = calloc(a->count + 1, sizeof *distances);
    size_t count = 0;
    for (int64_t i = 0; distances && i < a->count; i++) {
        double distance = 0;
        for (int64_t at = i * a->dimension; at < (i + 1) * a->dimension; at++)
            distance = hypot(distance, a->coordinates[at] - b->coordinates[at]);
        if (isfinite(distance))
            distances[count++] = distance;
    }
    if (count)
        qsort(distances, count, sizeof *distances, compare_doubles);
    const double median = count ? (distances[count / 2] + distances[(count - 1) / 2]) / 2 : NAN;
    free(distances);
    return median;
}

/* In the moving frame, where it leaves the fixed points. */
static bool score_points(const registration *run, double *error)
{
    if (!cli_check(vw_deform_points(run->deformation, NULL, run->points[FIXED])))
        return false;
    *error = median_distance(run->points[FIXED], run->points[MOVING]);
    cli_say("error   %.3g %sat the %s landmarks, as a median", *error,
            run->rasters[MOVING] ? "samples " : "", fits_points(run) ? "fitted" : "unseen");
    return true;
}

static bool write_warped(const registration *run, const char **suffix)
{
    if (!run->rasters[MOVING]) {
        vw_deform_options back = vw_deform_defaults();
        back.inverse = true;
        *suffix = cli_points_suffix(run->inputs[MOVING]);
        return cli_check(vw_deform_points(run->deformation, &back, run->points[MOVING])) &&
               cli_check(vw_points_write(cli_path_in(run->output, "warped", *suffix).text,
                                         run->points[MOVING]));
    }
    vw_raster *warped;
    if (!cli_check(vw_deform_raster(run->deformation, NULL, run->rasters[MOVING], &warped)))
        return false;
    *suffix = cli_raster_suffix(run->inputs[MOVING], warped);
    const bool written =
        cli_check(vw_raster_write(cli_path_in(run->output, "warped", *suffix).text, warped));
    vw_raster_destroy(&warped);
    return written;
}

static json_t *json_numbers(const double *numbers, int count)
{
    json_t *list = json_array();
    for (int i = 0; i < count; i++)
        json_array_append_new(list, json_real(numbers[i]));
    return list;
}

static bool write_report(const registration *run, double error)
{
    const vw_deformation_info *info = vw_deformation_get_info(run->deformation);
    const int n = info->dimension;
    json_t *affine = json_array();
    for (int row = 0; row < n; row++)
        json_array_append_new(affine, json_numbers(info->frames->affine + row * (n + 1), n + 1));
    const cli_member members[] = {
        {"version", json_string(vw_version())},
        {"fixed", cli_json_text(run->inputs[FIXED])},
        {"moving", cli_json_text(run->inputs[MOVING])},
        {"device", json_string(vw_context_name(run->context))},
        {"affine", affine},
        {"parameters", json_integer(vw_warp_space_get_info(info->space)->parameters)},
        {"correlation", cli_json_number(info->correlation)},
        {"landmarks_fitted", json_boolean(fits_points(run))},
        {"landmark_error", cli_json_number(error)},
        {"compute_seconds", json_real(run->seconds)},
    };
    return cli_json_write(cli_path_in(run->output, "report", ".json").text,
                          cli_json_object(members, sizeof members / sizeof *members));
}

/* The later steps move the landmarks, so the order matters. */
static bool write_results(const registration *run)
{
    const vw_deformation_info *info = vw_deformation_get_info(run->deformation);
    vw_overlay overlay = vw_overlay_defaults();
    overlay.fixed = run->rasters[FIXED];
    overlay.moving = run->rasters[MOVING];
    overlay.fixed_points = run->points[FIXED];
    overlay.moving_points = run->points[MOVING];
    const bool is_drawn = info->dimension > 1;
    double error = NAN;
    const char *suffix;
    cli_say("fitted  %lld parameters in %.1f s on %s (%s)",
            (long long)vw_warp_space_get_info(info->space)->parameters, run->seconds,
            vw_context_name(run->context), vw_context_description(run->context));
    if (!fits_points(run))
        cli_say("match   the edges correlate by %.2f", info->correlation);
    if (!cli_check(vw_deformation_write(cli_path_in(run->output, "warp", ".vwarp").text,
                                        run->deformation)))
        return false;
    if (is_drawn && !cli_check(vw_overlay_write(cli_path_in(run->output, "overlay", ".png").text,
                                                run->deformation, &overlay)))
        return false;
    if (run->points[FIXED] && !score_points(run, &error))
        return false;
    if (!write_warped(run, &suffix) || !write_report(run, error))
        return false;
    cli_say("wrote   warp.vwarp, warped%s%s and report.json in %s", suffix,
            is_drawn ? ", overlay.png" : "", run->output);
    return true;
}

static bool are_flags_consistent(const registration *run)
{
    if (!run->point_inputs[FIXED] != !run->point_inputs[MOVING])
        cli_error("--fixed-points and --moving-points go together");
    else if (run->fit_points && !run->point_inputs[FIXED])
        cli_error("--fit-points needs --fixed-points and --moving-points");
    else if (!run->options.affine && !run->options.flow)
        cli_error("--no-affine and --affine-only leave nothing to fit");
    else
        return true;
    return false;
}

static int parse(int argc, char **argv, registration *run, vw_context_options *context, bool *runs)
{
    vw_fit_options *options = &run->options;
    const cli_flag flags[] = {
        CLI_FLAG("--output", "DIR", "the folder to write", cli_text, &run->output, .alias = "-o",
                 .required = true),
        CLI_FLAG("--measure", "auto|gradients|mutual|squared",
                 "gradients, as auto does, matches edges; mutual is mutual\n"
                 "information; squared needs equal grey levels (auto)",
                 cli_choice, &options->measure),
        CLI_HEADING("The warp"),
        CLI_FIT_FLAGS(*options, "(images 32, volumes 16; landmarks 64, 16 or 8)"),
        CLI_FLAG("--affine-only", NULL, "stop after the affine stage", cli_set_false,
                 &options->flow),
        CLI_FLAG("--no-affine", NULL, "leave that stage out", cli_set_false, &options->affine),
        CLI_FLAG("--zero-boundary", NULL, "the flow moves nothing across FIXED's sides",
                 cli_set_true, &options->zero_boundary),
        CLI_FLAG("--volume-preserving", NULL, "the flow keeps areas, or volumes", cli_set_true,
                 &options->volume_preserving),
        CLI_HEADING("Landmarks"),
        CLI_FLAG("--fixed-points", "FILE", "landmarks in FIXED's pixels, to score and draw",
                 cli_text, &run->point_inputs[FIXED]),
        CLI_FLAG("--moving-points", "FILE", "the same ones in MOVING's", cli_text,
                 &run->point_inputs[MOVING]),
        CLI_FLAG("--fit-points", NULL, "fit the warp to those, and not to the pixels", cli_set_true,
                 &run->fit_points),
        CLI_FLAG("--noise", "X", "the least error of a landmark (0.2% of their spread)", cli_number,
                 &options->noise, .min = 1e-30, .max = 1e30),
    };
    const cli_syntax syntax = {
        .usage = "register FIXED MOVING -o DIR [options]",
        .about = ABOUT,
        .examples = EXAMPLES,
        .flags = flags,
        .flag_count = sizeof flags / sizeof *flags,
        .operands = {{"FIXED", &run->inputs[FIXED]}, {"MOVING", &run->inputs[MOVING]}},
        .context = context,
    };
    int exit_status;
    *runs = cli_parse(&syntax, argc, argv, &exit_status) && are_flags_consistent(run);
    return exit_status;
}

int cli_register(int argc, char **argv)
{
    registration run = {.options = vw_fit_defaults()};
    vw_context_options context = vw_context_defaults();
    bool runs;
    int exit_status = parse(argc, argv, &run, &context, &runs);
    if (!runs)
        return exit_status;
    exit_status = read_inputs(&run) ? cli_open_context(&context, &run.context) : CLI_FAILED;
    if (exit_status == CLI_DONE &&
        !(cli_check(vw_folder_prepare(run.output)) && fit(&run) && write_results(&run)))
        exit_status = CLI_FAILED;
    vw_deformation_destroy(&run.deformation);
    for (int which = FIXED; which <= MOVING; which++) {
        vw_raster_destroy(&run.rasters[which]);
        vw_points_destroy(&run.points[which]);
    }
    vw_context_close(&run.context);
    return exit_status;
}
