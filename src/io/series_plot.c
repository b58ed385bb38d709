/* A picture of an alignment: a row for each class, with its series before and after. */
#include "core/number.h"
#include "core/series.h"
#include "core/status.h"
#include "io/canvas.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

enum {
    MAX_ROWS = 8,
    MAX_DRAWN_SERIES = 60, /* in a panel */
    MAX_LABEL_BYTES = 24,
    TEXT_BYTES = 160,
    MEAN_POINTS = 1024,
    AXIS_DIGITS = 3,
};

/* The layout, in pixels. */
enum {
    PANEL_WIDTH = 560,
    PANEL_HEIGHT = 200,
    AXIS_WIDTH = 76,   /* left of the panels, for their range */
    TITLE_HEIGHT = 44, /* above each */
    FOOTER_HEIGHT = 40,
    GAP = 24,
    TEXT_GAP = 10,
    TITLE_SIZE = 12,
    NOTE_SIZE = 10,
    ROW_HEIGHT = TITLE_HEIGHT + PANEL_HEIGHT,
    WIDTH = AXIS_WIDTH + 2 * (PANEL_WIDTH + GAP),
};

static const float THIN = 1, BOLD = 2.6f;
static const float PAPER[3] = {255, 255, 255};
static const float INK[3] = {34, 38, 46};
static const float FAINT_INK[3] = {104, 110, 122};
static const float FRAME[3] = {206, 210, 218};

typedef struct style {
    const char *name;
    float series[3], average[3];
} style;

static const style BEFORE = {"before", {188, 194, 204}, {44, 50, 62}};
static const style AFTER = {"after", {160, 198, 234}, {12, 76, 160}};

/* The first channel of a series. */
typedef struct curve {
    const double *values;
    int64_t length, stride;
} curve;

/* The series of a set that have one label. */
typedef struct group {
    const vw_series_set *set;
    const char *label;
    int64_t count;
} group;

typedef struct panel {
    vw_canvas *canvas;
    float left, top;
    double low, high; /* the range of the values */
} panel;

static curve curve_of(const vw_series_set *set, int64_t index)
{
    return (curve){set->series[index].values, set->series[index].length, set->channels};
}

/* An average without a label stands for all the series. */
static bool is_member(const group *of, int64_t index)
{
    const char *label = of->set->series[index].label;
    return !of->label || (label && strcmp(label, of->label) == 0);
}

static group group_of(const vw_series_set *set, const char *label)
{
    group made = {.set = set, .label = label};
    for (int64_t i = 0; i < set->count; i++)
        made.count += is_member(&made, i);
    return made;
}

/* `along` runs from 0 to 1. */
static double value_along(curve line, double along)
{
    const double position = along * (double)(line.length - 1);
    const int64_t before = (int64_t)position;
    const double share = position - (double)before;
    const double value = line.values[before * line.stride];
    return share > 0 ? (1 - share) * value + share * line.values[(before + 1) * line.stride]
                     : value;
}

static void take_mean(const group *of, double mean[MEAN_POINTS])
{
    int64_t counts[MEAN_POINTS] = {0};
    memset(mean, 0, MEAN_POINTS * sizeof *mean);
    for (int64_t i = 0; i < of->set->count; i++) {
        if (!is_member(of, i))
            continue;
        for (int at = 0; at < MEAN_POINTS; at++) {
            const double value = value_along(curve_of(of->set, i), at / (MEAN_POINTS - 1.0));
            mean[at] += isfinite(value) ? value : 0;
            counts[at] += isfinite(value) != 0;
        }
    }
    for (int at = 0; at < MEAN_POINTS; at++)
        mean[at] = counts[at] ? mean[at] / (double)counts[at] : NAN;
}

static void widen_to_curve(panel *frame, curve line)
{
    for (int64_t at = 0; at < line.length; at++) {
        const double value = line.values[at * line.stride];
        if (isfinite(value)) {
            frame->low = fmin(frame->low, value);
            frame->high = fmax(frame->high, value);
        }
    }
}

static void widen_to_group(panel *frame, const group *of)
{
    for (int64_t i = 0; i < of->set->count; i++)
        if (is_member(of, i))
            widen_to_curve(frame, curve_of(of->set, i));
}

/* A flat series runs through the middle. Halves are subtracted, so that no range overflows. */
static float height_of(const panel *frame, double value)
{
    const double range = frame->high / 2 - frame->low / 2;
    const double share = range > 0 ? (value / 2 - frame->low / 2) / range : 0.5;
    return frame->top + PANEL_HEIGHT - TEXT_GAP - (float)share * (PANEL_HEIGHT - 2 * TEXT_GAP);
}

static void draw_line(vw_canvas *canvas, float x0, float y0, float x1, float y1, float thickness,
                      const float color[3])
{
    vw_canvas_line(canvas, &(vw_canvas_point){.x = x0, .y = y0, .nearness = 1},
                   &(vw_canvas_point){.x = x1, .y = y1, .nearness = 1}, thickness, color);
}

/* Draws a pixel's column at a time, as the range of its values, so that a long series costs little
 * and keeps its spikes. A missing value leaves a gap. */
static void draw_curve(const panel *frame, curve line, float thickness, const float color[3])
{
    const int64_t per_column = line.length / PANEL_WIDTH + 1;
    const float pitch = PANEL_WIDTH / fmaxf((float)line.length - 1, 1);
    float last_x = 0;
    float last_y = NAN;
    for (int64_t start = 0; start < line.length; start += per_column) {
        const float x = frame->left + pitch * (float)start;
        float top = NAN;
        float bottom = NAN;
        float y = NAN;
        for (int64_t at = start; at < start + per_column && at < line.length; at++) {
            const double value = line.values[at * line.stride];
            y = isfinite(value) ? height_of(frame, value) : NAN;
            if (at == start && !isnan(y) && !isnan(last_y))
                draw_line(frame->canvas, last_x, last_y, x, y, thickness, color);
            top = fminf(top, y);
            bottom = fmaxf(bottom, y);
        }
        if (!isnan(top))
            draw_line(frame->canvas, x, top, x, bottom, thickness, color);
        last_x = x;
        last_y = y;
    }
}

static void draw_title(const panel *frame, const group *of, const style *look)
{
    char name[TEXT_BYTES / 2] = "All";
    if (of->label)
        snprintf(name, sizeof name, "Class %.*s%s", MAX_LABEL_BYTES, of->label,
                 strlen(of->label) > MAX_LABEL_BYTES ? "..." : "");
    char text[TEXT_BYTES];
    snprintf(text, sizeof text, "%s, %s", name, look->name);
    const float baseline = frame->top - TEXT_GAP;
    vw_canvas_text(frame->canvas, frame->left, baseline, TITLE_SIZE, INK, text);

    if (of->count > MAX_DRAWN_SERIES)
        snprintf(text, sizeof text, "%lld series, %d drawn", (long long)of->count,
                 MAX_DRAWN_SERIES);
    else
        snprintf(text, sizeof text, "%lld series", (long long)of->count);
    const float x = frame->left + PANEL_WIDTH - vw_font_width(NOTE_SIZE, text);
    vw_canvas_text(frame->canvas, x, baseline, NOTE_SIZE, FAINT_INK, text);
}

static void draw_panel(const panel *frame, const group *of, curve average, const style *look)
{
    const float right = frame->left + PANEL_WIDTH;
    const float bottom = frame->top + PANEL_HEIGHT;
    draw_line(frame->canvas, frame->left, frame->top, right, frame->top, THIN, FRAME);
    draw_line(frame->canvas, frame->left, bottom, right, bottom, THIN, FRAME);
    draw_line(frame->canvas, frame->left, frame->top, frame->left, bottom, THIN, FRAME);
    draw_line(frame->canvas, right, frame->top, right, bottom, THIN, FRAME);
    draw_title(frame, of, look);

    /* Those drawn are spread evenly over the group. */
    for (int64_t i = 0, seen = 0, drawn = 0; i < of->set->count; i++) {
        if (is_member(of, i) && seen++ * MAX_DRAWN_SERIES >= drawn * of->count) {
            draw_curve(frame, curve_of(of->set, i), THIN, look->series);
            drawn++;
        }
    }
    draw_curve(frame, average, BOLD, look->average);
}

static void draw_tick(const panel *frame, double value)
{
    if (!isfinite(value))
        return;
    const bool shows_as_zero = fabsf(height_of(frame, value) - height_of(frame, 0)) < 0.1f;
    const vw_real_text number = vw_real_as_text(shows_as_zero ? 0 : value, AXIS_DIGITS);
    const float y = height_of(frame, value);
    const float x = frame->left - TEXT_GAP - vw_font_width(NOTE_SIZE, number.text);
    draw_line(frame->canvas, frame->left - TEXT_GAP / 2.0f, y, frame->left, y, THIN, FAINT_INK);
    vw_canvas_text(frame->canvas, x, y + NOTE_SIZE / 2.0f, NOTE_SIZE, FAINT_INK, number.text);
}

static void draw_row(vw_canvas *canvas, int row, const vw_series_set *before,
                     const vw_series_set *after, const vw_series_set *averages)
{
    const group unaligned = group_of(before, averages->series[row].label);
    const group aligned = group_of(after, averages->series[row].label);
    panel frame = {canvas, AXIS_WIDTH, (float)(row * ROW_HEIGHT + TITLE_HEIGHT), .low = INFINITY,
                   .high = -INFINITY};
    widen_to_group(&frame, &unaligned);
    widen_to_group(&frame, &aligned);
    widen_to_curve(&frame, curve_of(averages, row));
    draw_tick(&frame, frame.low);
    draw_tick(&frame, frame.high);

    double mean[MEAN_POINTS];
    take_mean(&unaligned, mean);
    draw_panel(&frame, &unaligned, (curve){mean, MEAN_POINTS, 1}, &BEFORE);
    frame.left += PANEL_WIDTH + GAP;
    draw_panel(&frame, &aligned, curve_of(averages, row), &AFTER);
}

static void draw_footer(vw_canvas *canvas, int rows, const vw_series_set *averages)
{
    char text[TEXT_BYTES] = "Bold: the plain mean before, and the average after.";
    size_t used = strlen(text);
    if (averages->channels > 1)
        used += snprintf(text + used, sizeof text - used, "  Showing the first of %d channels.",
                         averages->channels);
    if (averages->count > rows)
        snprintf(text + used, sizeof text - used, "  Showing the first %d of %lld classes.", rows,
                 (long long)averages->count);
    const float baseline = (float)(rows * ROW_HEIGHT) + (FOOTER_HEIGHT + NOTE_SIZE) / 2.0f;
    vw_canvas_text(canvas, AXIS_WIDTH, baseline, NOTE_SIZE, FAINT_INK, text);
}

vw_status vw_series_plot(const char *path, const vw_series_set *before, const vw_series_set *after,
                         const vw_series_set *averages)
{
    VW_REQUIRE(path);
    VW_TRY(vw_series_check(before, "`before`"));
    VW_TRY(vw_series_check(after, "`after`"));
    VW_TRY(vw_series_check(averages, "`averages`"));
    const int rows = averages->count < MAX_ROWS ? (int)averages->count : MAX_ROWS;
    vw_canvas *canvas;
    VW_TRY(vw_canvas_create(WIDTH, rows * ROW_HEIGHT + FOOTER_HEIGHT, PAPER, PAPER, &canvas));
    for (int row = 0; row < rows; row++)
        draw_row(canvas, row, before, after, averages);
    draw_footer(canvas, rows, averages);

    const vw_status status = vw_canvas_write(canvas, path);
    vw_canvas_destroy(&canvas);
    return status;
}
