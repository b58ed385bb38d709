#include "view/captions.h"

#include "io/font.h"

#include <stdio.h>
#include <string.h>

/* In pixels, at a scale of one. */
static const float CAPITAL = 10.5f, ROW = 20, PADDING = 7, COLUMN_GAP = 20, PEN = 1.35f;

typedef struct cell {
    char text[128];
    int row, column;
} cell;

/* Starts from all zeros but for a row of -1. False after the last. */
static bool next_cell(const char **text, cell *found)
{
    if (!**text)
        return false;
    found->column = **text == '\t';
    found->row += !found->column;
    *text += **text == '\t' || **text == '\n';
    const int length = (int)strcspn(*text, "\t\n");
    snprintf(found->text, sizeof found->text, "%.*s", length, *text);
    *text += length;
    return true;
}

vw_status vw_draw_caption(vw_renderer *renderer, vw_area area, vw_corner corner, float scale,
                          const char *text, bool is_alarm)
{
    const float size = CAPITAL * scale, padding = PADDING * scale;
    float widths[2] = {0};
    cell each = {.row = -1};
    for (const char *rest = text; next_cell(&rest, &each);)
        widths[each.column] = fmaxf(widths[each.column], vw_font_width(size, each.text));
    const float second_column = widths[0] + (widths[1] > 0 ? COLUMN_GAP * scale : 0);
    vw_area backdrop = {area.left, area.top, (int)(second_column + widths[1] + 2 * padding),
                        (int)((float)each.row * ROW * scale + size + 2 * padding)};
    backdrop.left += corner == VW_TOP_RIGHT ? area.width - backdrop.width : 0;
    backdrop.top += corner == VW_BOTTOM_LEFT ? area.height - backdrop.height : 0;
    vw_draw_backdrop(backdrop);

    VW_POLYLINE(strokes);
    each = (cell){.row = -1};
    for (const char *rest = text; next_cell(&rest, &each);)
        vw_polyline_text(&strokes, padding + (float)each.column * second_column,
                         padding + size + (float)each.row * ROW * scale, size, each.text);
    const vw_ink plain = {{0.92f, 0.93f, 0.95f, 1}, PEN * scale};
    const vw_ink alarm = {{1, 0.4f, 0.35f, 1}, PEN * scale};
    const vw_sight sight = vw_sight_of_pixels(backdrop);
    return vw_draw_polyline(renderer, &sight, &strokes, is_alarm ? &alarm : &plain);
}
