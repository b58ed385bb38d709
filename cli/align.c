/* voxweld align: aligns and averages time series, and labels others by the nearest average. */
#include "commands.h"
#include "context.h"
#include "files.h"
#include "fit_flags.h"
#include "json.h"

#include <voxweld/io.h>

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static const char ABOUT[] =
    "Aligns the time series of each class in TRAIN to one another, and averages them. TRAIN has\n"
    "a series to a row, perhaps after its label, as TSV, CSV or NPY; lengths may differ. Writes\n"
    "averages, aligned and paths (.tsv, or .npy for NPY input), alignment.png and\n"
    "report.json. Each series of TEST gets the label of the average that it fits best, in\n"
    "predictions.txt.";

static const char EXAMPLES[] = "  voxweld align Trace_TRAIN.tsv --test Trace_TEST.tsv -o trace\n"
                               "  voxweld align beats.csv -o beats --labels none --standardize\n"
                               "  voxweld align x.npy --labels y.npy -o out --stiffness 10";

enum {
    TRAIN,
    TEST,
};

typedef struct alignment_run {
    const char *inputs[2];
    const char *output;
    vw_series_options reading[2];
    vw_fit_options options;

    vw_context *context;
    vw_series_set *sets[2];
    vw_alignment *results[2];
    double seconds, accuracy;
} alignment_run;

static bool parse_labels(const cli_flag *flag, const char *text)
{
    static const char *const COLUMNS[] = {"auto", "first", "last", "none"};
    vw_series_options *reading = flag->target;
    *reading = vw_series_defaults();
    for (size_t i = 0; i < sizeof COLUMNS / sizeof *COLUMNS; i++) {
        if (strcmp(text, COLUMNS[i]) == 0) {
            reading->label_column = (vw_label_column)i;
            return true;
        }
    }
    reading->label_path = text;
    return text[0] || cli_refuse(flag, text, "auto, first, last, none or a file");
}

static bool read_sets(alignment_run *run)
{
    if (!cli_check(vw_series_read(run->inputs[TRAIN], &run->reading[TRAIN], &run->sets[TRAIN])))
        return false;
    run->reading[TEST].like = run->sets[TRAIN];
    return !run->inputs[TEST] ||
           cli_check(vw_series_read(run->inputs[TEST], &run->reading[TEST], &run->sets[TEST]));
}

static bool align(alignment_run *run, int which)
{
    cli_progress progress = cli_progress_start(which == TRAIN ? "aligning" : "labelling", NULL);
    run->options.progress = cli_progress_update;
    run->options.user = &progress;
    const vw_status status =
        which == TRAIN
            ? vw_align_jointly(run->context, run->sets[TRAIN], &run->options, &run->results[TRAIN])
            : vw_align_to_nearest(run->context, run->sets[TEST], run->results[TRAIN], &run->options,
                                  &run->results[TEST]);
    cli_progress_clear();
    run->seconds += cli_seconds() - progress.started;
    if (status != VW_OK)
        cli_error("%s: %s", run->inputs[which], vw_last_error());
    return status == VW_OK;
}

static bool write_set(const alignment_run *run, const char *name, const vw_series_set *set)
{
    const bool as_array = set->channels > 1 || cli_has_suffix(run->inputs[TRAIN], ".npy");
    return cli_check(
        vw_series_write(cli_path_in(run->output, name, as_array ? ".npy" : ".tsv").text, set));
}

static bool write_labels(const alignment_run *run, const char *name, const vw_series_set *set)
{
    char *text = NULL;
    size_t size = 0;
    FILE *stream = open_memstream(&text, &size);
    for (int64_t i = 0; stream && i < set->count; i++)
        fprintf(stream, "%s\n", set->series[i].label ? set->series[i].label : "");
    const bool made = stream && fclose(stream) == 0;
    if (!made)
        cli_error("out of memory for %s", name);
    const bool written =
        made && cli_check(vw_file_write(cli_path_in(run->output, name, "").text, text, size));
    free(text);
    return written;
}

static bool write_training(const alignment_run *run)
{
    const vw_alignment *result = run->results[TRAIN];
    const long long classes = result->averages->count;
    cli_say("aligned %lld series in %lld class%s; their distance from the average fell from %.3g "
            "to %.3g",
            (long long)result->aligned->count, classes, classes == 1 ? "" : "es",
            result->distance_before, result->distance_after);
    return write_set(run, "averages", result->averages) &&
           write_set(run, "aligned", result->aligned) && write_set(run, "paths", result->paths) &&
           cli_check(vw_series_plot(cli_path_in(run->output, "alignment", ".png").text,
                                    result->unaligned, result->aligned, result->averages));
}

static void score_predictions(alignment_run *run)
{
    const vw_series_set *predicted = run->results[TEST]->aligned;
    int64_t labelled = 0, right = 0;
    for (int64_t i = 0; i < predicted->count; i++) {
        const char *truth = run->sets[TEST]->series[i].label;
        const char *label = predicted->series[i].label;
        labelled += truth != NULL;
        right += truth && label && strcmp(truth, label) == 0;
    }
    if (!labelled)
        return;
    run->accuracy = (double)right / (double)labelled;
    cli_say("tested  %lld of %lld labels are right: an accuracy of %.3f", (long long)right,
            (long long)labelled, run->accuracy);
}

static bool write_test(alignment_run *run)
{
    const vw_alignment *result = run->results[TEST];
    if (!write_set(run, "test_aligned", result->aligned) ||
        !write_set(run, "test_paths", result->paths))
        return false;
    if (result->averages->count == 1 && !result->averages->series[0].label) {
        cli_warn("%s has no labels, so there are none to predict; see --labels",
                 run->inputs[TRAIN]);
        return true;
    }
    score_predictions(run);
    return write_labels(run, "predictions.txt", result->aligned);
}

static bool write_report(const alignment_run *run)
{
    const vw_alignment *result = run->results[TRAIN];
    json_t *labels = json_array();
    for (int64_t i = 0; i < result->averages->count; i++)
        json_array_append_new(labels, cli_json_text(result->averages->series[i].label));
    const cli_member members[] = {
        {"version", json_string(vw_version())},
        {"train", cli_json_text(run->inputs[TRAIN])},
        {"test", cli_json_text(run->inputs[TEST])},
        {"device", json_string(vw_context_name(run->context))},
        {"series", json_integer(result->aligned->count)},
        {"labels", labels},
        {"distance_before", cli_json_number(result->distance_before)},
        {"distance_after", cli_json_number(result->distance_after)},
        {"accuracy", cli_json_number(run->accuracy)},
        {"compute_seconds", json_real(run->seconds)},
    };
    return cli_json_write(cli_path_in(run->output, "report", ".json").text,
                          cli_json_object(members, sizeof members / sizeof *members));
}

static bool align_all(alignment_run *run)
{
    if (!cli_check(vw_folder_prepare(run->output)) || !align(run, TRAIN) || !write_training(run))
        return false;
    if (run->sets[TEST] && !(align(run, TEST) && write_test(run)))
        return false;
    const cli_path predictions = cli_path_in(run->output, "predictions", ".txt");
    if (!run->sets[TEST] && access(predictions.text, F_OK) == 0)
        cli_warn("%s and the test_ files are from an earlier run", predictions.text);
    if (!write_report(run))
        return false;
    cli_say("wrote   %s, after %.1f s on %s (%s)", run->output, run->seconds,
            vw_context_name(run->context), vw_context_description(run->context));
    return true;
}

int cli_align(int argc, char **argv)
{
    alignment_run run = {
        .reading = {vw_series_defaults()}, .options = vw_fit_defaults(), .accuracy = NAN};
    vw_context_options context = vw_context_defaults();
    bool in_columns = false;
    const cli_flag flags[] = {
        CLI_FLAG("--output", "DIR", "the folder to write", cli_text, &run.output, .alias = "-o",
                 .required = true),
        CLI_FLAG("--test", "TEST", "series to label", cli_text, &run.inputs[TEST]),
        CLI_FLAG("--labels", "WHERE", "auto, first or last column, none, or a file of them (auto)",
                 parse_labels, &run.reading[TRAIN]),
        CLI_FLAG("--test-labels", "WHERE", "the same for TEST, whose labels are only scored",
                 parse_labels, &run.reading[TEST]),
        CLI_FLAG("--in-columns", NULL, "each column is a series, and not each row", cli_set_true,
                 &in_columns),
        CLI_FLAG("--standardize", NULL, "give each series a mean of 0 and a variance of 1",
                 cli_set_true, &run.options.standardize),
        CLI_HEADING("The warps"),
        CLI_FIT_FLAGS(run.options, "(16)"),
        CLI_FLAG("--zero-boundary", NULL, "every series keeps its two ends in place", cli_set_true,
                 &run.options.zero_boundary),
    };
    const cli_syntax syntax = {
        .usage = "align TRAIN [--test TEST] -o DIR [options]",
        .about = ABOUT,
        .examples = EXAMPLES,
        .flags = flags,
        .flag_count = sizeof flags / sizeof *flags,
        .operands = {{"TRAIN", &run.inputs[TRAIN]}},
        .context = &context,
    };
    int exit_status;
    if (!cli_parse(&syntax, argc, argv, &exit_status))
        return exit_status;
    if (!run.reading[TEST].size) { /* no --test-labels */
        run.reading[TEST] = run.reading[TRAIN];
        run.reading[TEST].label_path = NULL;
    }
    run.reading[TRAIN].in_columns = run.reading[TEST].in_columns = in_columns;

    exit_status = read_sets(&run) ? cli_open_context(&context, &run.context) : CLI_FAILED;
    if (exit_status == CLI_DONE && !align_all(&run))
        exit_status = CLI_FAILED;
    for (int which = TRAIN; which <= TEST; which++) {
        vw_alignment_destroy(&run.results[which]);
        vw_series_destroy(&run.sets[which]);
    }
    vw_context_close(&run.context);
    return exit_status;
}
