/* Tells whether the first or the last number of each series is its label. Labels are whole, are
 * few, and do not continue the series beside them. */
#include "core/number.h"
#include "core/series.h"
#include "io/series_labels.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

typedef enum verdict {
    VALUES,
    DOUBTFUL_VALUES, /* worth a notice */
    LABELS,
    AMBIGUOUS,
} verdict;

/* The value `inward` places from one end; NaN beyond the other. */
static double value_at(const vw_series *series, vw_label_column end, int64_t inward)
{
    if (inward >= series->length)
        return NAN;
    return series->values[end == VW_LABELS_FIRST ? inward : series->length - 1 - inward];
}

/* What is known of the column at one end, and of the values beside it. */
typedef struct evidence {
    int64_t distinct;
    bool rest_is_whole;
    /* Mean distances: from the column to its neighbour, from that to the next, and from that to
     * the other values. */
    double jump, step, spread;
} evidence;

static bool is_whole(const vw_series_set *set, vw_label_column end)
{
    for (int64_t i = 0; i < set->count; i++) {
        const double value = value_at(&set->series[i], end, 0);
        if (value != floor(value) || set->series[i].length < 2)
            return false;
    }
    return true;
}

static int compare_numbers(const void *a, const void *b)
{
    const double first = *(const double *)a;
    const double second = *(const double *)b;
    return (first > second) - (first < second);
}

static vw_status count_distinct(const vw_series_set *set, vw_label_column end, int64_t *distinct)
{
    *distinct = 1;
    if (set->count < 2)
        return VW_OK;
    double *sorted = calloc((size_t)set->count, sizeof *sorted);
    if (!sorted)
        return VW_OUT_OF_MEMORY();
    for (int64_t i = 0; i < set->count; i++)
        sorted[i] = value_at(&set->series[i], end, 0);
    qsort(sorted, (size_t)set->count, sizeof *sorted, compare_numbers);
    for (int64_t i = 1; i < set->count; i++)
        *distinct += sorted[i] != sorted[i - 1];
    free(sorted);
    return VW_OK;
}

/* Zero if either is missing. */
static double distance(double a, double b)
{
    return fmax(fabs(a - b), 0);
}

static vw_status gather(const vw_series_set *set, vw_label_column end, evidence *found)
{
    *found = (evidence){.rest_is_whole = true};
    for (int64_t i = 0; i < set->count; i++) {
        const vw_series *series = &set->series[i];
        const double neighbour = value_at(series, end, 1);
        found->jump += distance(value_at(series, end, 0), neighbour);
        found->step += distance(neighbour, value_at(series, end, 2));
        for (int64_t inward = 1; inward < series->length; inward++) {
            const double value = value_at(series, end, inward);
            found->rest_is_whole &= isnan(value) || value == floor(value);
            found->spread += distance(neighbour, value) / (double)series->length;
        }
    }
    return count_distinct(set, end, &found->distinct);
}

static bool stands_apart(const evidence *found)
{
    const double least_jump = 3; /* in steps */
    return found->jump > least_jump * found->step;
}

static bool is_smooth(const evidence *found)
{
    const double most_step = 0.25; /* of the spread */
    return found->step <= most_step * found->spread;
}

static verdict judge_first(const vw_series_set *set, const evidence *found)
{
    const bool repeats = 2 * found->distinct <= set->count;
    const bool few = repeats || found->distinct <= VW_FEW_SERIES;
    if (!stands_apart(found)) {
        if (is_smooth(found))
            return found->rest_is_whole && !repeats ? VALUES : DOUBTFUL_VALUES;
        /* Rough series that all start from one value, as sums do from zero, are not one class. */
        if (found->distinct == 1 && (found->rest_is_whole || set->series[0].values[0] == 0))
            return DOUBTFUL_VALUES;
    }
    if (!found->rest_is_whole)
        return few ? LABELS : AMBIGUOUS;
    if (few && stands_apart(found))
        return LABELS;
    return repeats && found->distinct <= VW_FEW_SERIES ? AMBIGUOUS : VALUES;
}

/* Labels seldom come last, so it takes more to believe it. */
static verdict judge_last(const vw_series_set *set, const evidence *found)
{
    const bool repeats = found->distinct > 1 && 2 * found->distinct <= set->count;
    return repeats && !found->rest_is_whole && stands_apart(found) ? LABELS : VALUES;
}

/* The length that all the series have, or zero. */
static int64_t common_length(const vw_series_set *set)
{
    for (int64_t i = 1; i < set->count; i++)
        if (set->series[i].length != set->series[0].length)
            return 0;
    return set->series[0].length;
}

/* A missing one may stand for any, as in a test set whose labels are withheld. */
static bool is_label_of(const vw_series_set *like, double number)
{
    if (isnan(number))
        return like->series[0].label != NULL;
    const vw_real_text spelt = vw_number_as_text(number);
    for (int64_t i = 0; i < like->count; i++)
        if (like->series[i].label && strcmp(like->series[i].label, spelt.text) == 0)
            return true;
    return false;
}

static bool has_labels_of(const vw_series_set *set, vw_label_column end, const vw_series_set *like)
{
    for (int64_t i = 0; i < set->count; i++)
        if (set->series[i].length < 2 || !is_label_of(like, value_at(&set->series[i], end, 0)))
            return false;
    return true;
}

/* Where the labels are, or VW_LABELS_AUTO if `like` does not tell. */
static vw_label_column follow(const vw_series_set *set, const vw_series_set *like)
{
    const int64_t length = common_length(like);
    if (length && common_length(set) == length)
        return VW_LABELS_NONE;
    if (has_labels_of(set, VW_LABELS_FIRST, like))
        return VW_LABELS_FIRST;
    if (has_labels_of(set, VW_LABELS_LAST, like))
        return VW_LABELS_LAST;
    if (length && common_length(set) == length + 1 && is_whole(set, VW_LABELS_FIRST))
        return VW_LABELS_FIRST;
    return like->series[0].label ? VW_LABELS_AUTO : VW_LABELS_NONE;
}

static void drop_values(vw_series_set *set, vw_label_column end)
{
    for (vw_series *series = set->series; series < set->series + set->count; series++) {
        series->length--;
        if (end == VW_LABELS_FIRST)
            memmove(series->values, series->values + 1, (size_t)series->length * sizeof(double));
    }
}

static vw_status judge(const vw_series_set *set, vw_label_column end, verdict *result)
{
    *result = VALUES;
    if (!is_whole(set, end))
        return VW_OK;
    evidence found;
    VW_TRY(gather(set, end, &found));
    *result = end == VW_LABELS_FIRST ? judge_first(set, &found) : judge_last(set, &found);
    return VW_OK;
}

/* Where the labels are, by the values alone. */
static vw_status guess(const char *path, const vw_series_set *set, vw_label_column *end)
{
    verdict first;
    VW_TRY(judge(set, VW_LABELS_FIRST, &first));
    if (first == AMBIGUOUS)
        return VW_FAIL(VW_ERROR_FORMAT,
                       "%s is ambiguous: each series starts with a whole number that may be its "
                       "label or its first value; say whether the labels come first or there are "
                       "none",
                       path);
    verdict last = VALUES;
    if (first != LABELS)
        VW_TRY(judge(set, VW_LABELS_LAST, &last));
    *end = first == LABELS ? VW_LABELS_FIRST : last == LABELS ? VW_LABELS_LAST : VW_LABELS_NONE;
    if (first == DOUBTFUL_VALUES)
        vw_log(VW_LOG_NOTICE, "%s: each series starts with a whole number, taken as a value", path);
    return VW_OK;
}

vw_status vw_labels_take_from_values(const char *path, const vw_series_options *options,
                                     vw_series_set *set)
{
    vw_label_column end = options->label_column;
    if (end == VW_LABELS_AUTO && options->like)
        end = follow(set, options->like);
    if (end == VW_LABELS_AUTO)
        VW_TRY(guess(path, set, &end));
    if (options->label_column == VW_LABELS_AUTO)
        vw_log(VW_LOG_NOTICE, "%s: %s", path,
               end == VW_LABELS_FIRST  ? "the first number of each series is taken as its label"
               : end == VW_LABELS_LAST ? "the last number of each series is taken as its label"
                                       : "taken to have no labels");
    if (end == VW_LABELS_NONE)
        return VW_OK;
    for (int64_t i = 0; i < set->count; i++) {
        const double label = value_at(&set->series[i], end, 0);
        if (isnan(label) && options->like)
            continue;
        if (isnan(label))
            return VW_FAIL(VW_ERROR_FORMAT, "%s: series %lld has no label", path, (long long)i + 1);
        VW_TRY(vw_label_by_number(set, i, label));
    }
    drop_values(set, end);
    return VW_OK;
}
