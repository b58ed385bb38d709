/* Sets of series in files: the entry points, NPY, and the writing of text. */
#include "core/elements.h"
#include "core/number.h"
#include "core/options.h"
#include "core/output_file.h"
#include "core/path.h"
#include "core/series.h"
#include "io/npy.h"
#include "io/series_labels.h"
#include "io/series_text.h"

#include <math.h>
#include <stdlib.h>

VW_OPTIONS_END_WITH(vw_series_options, like);

static const vw_series_options DEFAULTS = {.size = sizeof DEFAULTS};

void vw_series_options_init(vw_series_options *options, size_t size)
{
    vw_options_init(options, size, &DEFAULTS, sizeof DEFAULTS);
}

static vw_status append_array(const char *path, vw_tensor array, bool in_columns,
                              vw_series_set *set)
{
    if (array.rank < 1 || array.rank > 3 || (array.rank == 3 && array.shape[2] > INT_MAX))
        return VW_FAIL(VW_ERROR_FORMAT,
                       "%s is %s; series are [count, length] or [count, length, channels]", path,
                       vw_shape_of(&array).text);
    if (array.rank == 3 && array.shape[2] > array.shape[!in_columns])
        vw_log(VW_LOG_WARNING,
               "%s is %s: its last axis is taken as channels, though it is longer "
               "than the series",
               path, vw_shape_of(&array).text);
    in_columns = in_columns || array.rank == 1;
    for (; array.rank < 3; array.rank++)
        array.shape[array.rank] = array.strides[array.rank] = 1;
    if (in_columns)
        array = vw_tensor_permuted(&array, (const int[]){1, 0, 2});

    set->channels = (int)array.shape[2];
    for (int64_t i = 0; i < array.shape[0]; i++) {
        vw_tensor to = vw_tensor_packed(VW_HOST, NULL, VW_FLOAT64, 2, &array.shape[1]);
        vw_tensor from = vw_tensor_permuted(&array, (const int[]){1, 2, 0});
        from.rank = 2;
        from.data = (char *)array.data + i * array.strides[0] * vw_dtype_size(array.dtype);
        double *values;
        VW_TRY(vw_series_append(set, array.shape[1], NULL, &values));
        to.data = values;
        VW_TRY(vw_convert_elements(&from, &to));
    }
    return VW_OK;
}

static vw_status read_npy(const char *path, const vw_series_options *options, vw_series_set *set,
                          bool *labels_settled)
{
    vw_tensor array;
    VW_TRY(vw_npy_read(path, &array));
    const vw_status status = append_array(path, array, options->in_columns, set);
    free(array.data);
    VW_TRY(status);
    const vw_label_column asked = options->label_column;
    if (set->channels > 1 && (asked == VW_LABELS_FIRST || asked == VW_LABELS_LAST))
        return VW_FAIL(VW_ERROR_FORMAT,
                       "%s has %d channels, so its labels must come from a file of their own", path,
                       set->channels);
    *labels_settled = array.rank != 2 && asked == VW_LABELS_AUTO;
    return VW_OK;
}

/* Ends each series at its last value, and refuses one that has none or an infinite one. */
static vw_status trim_padding(const char *path, vw_series_set *set)
{
    for (int64_t i = 0; i < set->count; i++) {
        vw_series *series = &set->series[i];
        int64_t used = 0;
        for (int64_t at = 0; at < series->length * set->channels; at++) {
            if (isinf(series->values[at]))
                return VW_FAIL(VW_ERROR_FORMAT, "%s: series %lld has an infinite value", path,
                               (long long)i + 1);
            if (!isnan(series->values[at]))
                used = at / set->channels + 1;
        }
        if (used == 0)
            return VW_FAIL(VW_ERROR_FORMAT, "%s: series %lld has no values", path,
                           (long long)i + 1);
        series->length = used;
    }
    return VW_OK;
}

static vw_status read_set(const char *path, const vw_series_options *options, vw_series_set *set)
{
    bool labels_settled;
    VW_TRY(vw_is_npy(path) ? read_npy(path, options, set, &labels_settled)
                           : vw_series_read_text(path, options, set, &labels_settled));
    if (set->count == 0)
        return VW_FAIL(VW_ERROR_FORMAT, "%s holds no series: no row has numbers", path);
    if (!labels_settled)
        VW_TRY(vw_labels_take_from_values(path, options, set));
    VW_TRY(trim_padding(path, set));
    return options->label_path ? vw_labels_read(options->label_path, set) : VW_OK;
}

vw_status vw_series_read(const char *path, const vw_series_options *options, vw_series_set **set)
{
    VW_REQUIRE(set);
    *set = NULL;
    VW_REQUIRE(path);
    vw_series_options full = DEFAULTS;
    VW_TRY(vw_options_read(&full, sizeof full, options, "vw_series_defaults"));
    if ((unsigned)full.label_column > VW_LABELS_NONE)
        return VW_FAIL(VW_ERROR_ARGUMENT, "label_column is %d", (int)full.label_column);
    if (full.like)
        VW_TRY(vw_series_check(full.like, "`like`"));
    if (full.label_path)
        full.label_column = VW_LABELS_NONE;

    VW_TRY(vw_series_create(1, set));
    const vw_status status = read_set(path, &full, *set);
    if (status != VW_OK)
        vw_series_destroy(set);
    return status;
}

static vw_status write_npy(const char *path, const vw_series_set *set)
{
    const int64_t longest = vw_series_longest(set);
    const int64_t shape[] = {set->count, longest, set->channels};
    vw_tensor array = vw_tensor_packed(VW_HOST, NULL, VW_FLOAT64, set->channels > 1 ? 3 : 2, shape);
    VW_TRY(vw_tensor_check_form(&array, "the set"));
    double *padded = array.data = malloc(vw_tensor_span(&array));
    if (!padded)
        return VW_OUT_OF_MEMORY();
    const int64_t row_size = array.strides[0];
    for (int64_t i = 0; i < set->count; i++) {
        const vw_series *series = &set->series[i];
        for (int64_t at = 0; at < row_size; at++)
            padded[i * row_size + at] =
                at < series->length * set->channels ? series->values[at] : NAN;
    }
    const vw_status status = vw_npy_write(path, &array);
    free(padded);
    return status;
}

/* Quoted if a reader could split it, trim it, or take it for a comment. */
static void print_label(vw_output *output, const char *label)
{
    if (!strpbrk(label, VW_BLANKS ",;\"'#%/\r\n")) {
        vw_output_print(output, "%s", label);
        return;
    }
    vw_output_print(output, "\"");
    for (; *label; label++)
        vw_output_print(output, *label == '"' ? "\"%c" : "%c", *label);
    vw_output_print(output, "\"");
}

static vw_status write_text(const char *path, const vw_series_set *set)
{
    if (set->channels > 1)
        return VW_FAIL(VW_ERROR_ARGUMENT,
                       "cannot write %s: text holds one channel, not %d; use .npy", path,
                       set->channels);
    bool labelled = false;
    for (int64_t i = 0; i < set->count; i++)
        labelled = labelled || set->series[i].label;
    const char *separator = vw_path_ends_in(path, ".csv") ? "," : "\t";

    vw_output *output;
    VW_TRY(vw_output_open(path, &output));
    for (const vw_series *series = set->series; series < set->series + set->count; series++) {
        if (series->label)
            print_label(output, series->label);
        for (int64_t at = 0; at < series->length; at++)
            vw_output_print(output, "%s%s", labelled || at > 0 ? separator : "",
                            vw_real_as_text(series->values[at], VW_EXACT_DIGITS).text);
        vw_output_print(output, "\n");
    }
    return vw_output_commit(&output);
}

vw_status vw_series_write(const char *path, const vw_series_set *set)
{
    VW_REQUIRE(path);
    VW_TRY(vw_series_check(set, "the set"));
    return vw_path_ends_in(path, ".npy") ? write_npy(path, set) : write_text(path, set);
}
