/* A glyph is strokes with spaces between them, and a stroke is points of two digits each, x and y.
 * x runs from 0 to at most 6. y runs up from 0, which descenders reach, through 2 at the baseline
 * and 7 at the top of small letters, to 9 at that of capitals. */
#include "io/font.h"

#include <math.h>
#include <stdbool.h>

enum {
    BASELINE = 2,
    CAPITAL_HEIGHT = 7,
};

/* In the grid's units. */
static const float PEN_WIDTH = 0.85f, DOT_WIDTH = 1.35f, LETTER_GAP = 1.9f, SPACE_WIDTH = 1.6f;

static const char *const GLYPHS['~' + 1] = {
    [' '] = "",
    ['!'] = "0905 0202",
    ['"'] = "0907 2927",
    ['#'] = "1229 3249 0757 0454",
    ['$'] = "48180706153544331303 2921",
    ['%'] = "0269 0929270709 4464624244",
    ['&'] = "5217182938370403123255",
    ['\''] = "0907",
    ['('] = "2917151321",
    [')'] = "0917151301",
    ['*'] = "2824 0745 0547",
    ['+'] = "2723 0545",
    [','] = "131201",
    ['-'] = "0535",
    ['.'] = "0202",
    ['/'] = "0139",
    ['0'] = "120308193948433212",
    ['1'] = "072922 0242",
    ['2'] = "08193948460242",
    ['3'] = "08193948473626 364543321203",
    ['4'] = "32390444",
    ['5'] = "490906364543321203",
    ['6'] = "3929070312324345361605",
    ['7'] = "094912",
    ['8'] = "16070819394847361605031232434536",
    ['9'] = "1222444839190806153546",
    [':'] = "0606 0202",
    [';'] = "1616 131201",
    ['<'] = "470543",
    ['='] = "0646 0444",
    ['>'] = "074503",
    ['?'] = "08193948472524 2222",
    ['@'] = "5212030819596864444737262544",
    ['A'] = "023962 1454",
    ['B'] = "02093948473606 4655534202 3646",
    ['C'] = "5849190803124253",
    ['D'] = "02093957543202",
    ['E'] = "49090242 0636",
    ['F'] = "490902 0636",
    ['G'] = "58491908031242535535",
    ['H'] = "0209 5259 0656",
    ['I'] = "0929 1912 0222",
    ['J'] = "3933221203",
    ['K'] = "0209 5904 2652",
    ['L'] = "090242",
    ['M'] = "0209346962",
    ['N'] = "02095259",
    ['O'] = "120308194958534212",
    ['P'] = "02094958564505",
    ['Q'] = "120308194958534212 3451",
    ['R'] = "02094958564505 3552",
    ['S'] = "584919080716465553421203",
    ['T'] = "0969 3932",
    ['U'] = "090312425359",
    ['V'] = "093269",
    ['W'] = "0912375269",
    ['X'] = "0259 0952",
    ['Y'] = "093569 3532",
    ['Z'] = "09590252",
    ['['] = "29090121",
    ['\\'] = "0931",
    [']'] = "09292101",
    ['^'] = "062946",
    ['_'] = "0151",
    ['`'] = "0918",
    ['a'] = "17374642 45150403123243",
    ['b'] = "0902 0617374643321203",
    ['c'] = "4637170603123243",
    ['d'] = "4942 4637170603123243",
    ['e'] = "054546371706031242",
    ['f'] = "39291812 0737",
    ['g'] = "47413010 4637170603123243",
    ['h'] = "0902 0617374642",
    ['i'] = "0702 0909",
    ['j'] = "171100 1919",
    ['k'] = "0902 4704 2542",
    ['l'] = "090312",
    ['m'] = "0702 0617273632 3647576662",
    ['n'] = "0702 0617374642",
    ['o'] = "120306173746433212",
    ['p'] = "0700 0617374643321203",
    ['q'] = "4740 4637170603123243",
    ['r'] = "0702 052737",
    ['s'] = "471706153544433202",
    ['t'] = "19132232 0737",
    ['u'] = "0703123243 4742",
    ['v'] = "072247",
    ['w'] = "0712365267",
    ['x'] = "0247 0742",
    ['y'] = "0722 47221000",
    ['z'] = "07470242",
    ['{'] = "29181605141221",
    ['|'] = "0900",
    ['}'] = "09181625141201",
    ['~'] = "051626344455",
};

static const char *glyph_of(char c)
{
    return GLYPHS[c >= ' ' && c <= '~' ? c : '?'];
}

/* From a glyph's left edge to the next one's, in the grid's units. */
static float advance_of(const char *glyph)
{
    float width = *glyph ? 0 : SPACE_WIDTH;
    for (const char *point = glyph; *point; point += point[2] == ' ' ? 3 : 2)
        width = fmaxf(width, (float)(point[0] - '0'));
    return width + LETTER_GAP;
}

static void place(const char *point, float x, float y, float unit, float at[2])
{
    at[0] = x + unit * (float)(point[0] - '0');
    at[1] = y - unit * (float)(point[1] - '0' - BASELINE);
}

void vw_font_trace(float x, float y, float size, const char *text, vw_stroke_fn *draw, void *user)
{
    const float unit = size / CAPITAL_HEIGHT;
    for (; *text; x += unit * advance_of(glyph_of(*text++))) {
        for (const char *point = glyph_of(*text); *point; point += point[2] == ' ' ? 3 : 2) {
            if (point[2] == ' ' || !point[2])
                continue;
            const bool is_dot = point[0] == point[2] && point[1] == point[3];
            vw_stroke stroke = {.thickness = unit * (is_dot ? DOT_WIDTH : PEN_WIDTH)};
            place(point, x, y, unit, stroke.from);
            place(point + 2, x, y, unit, stroke.to);
            draw(user, &stroke);
        }
    }
}

float vw_font_width(float size, const char *text)
{
    float units = *text ? -LETTER_GAP : 0;
    for (; *text; text++)
        units += advance_of(glyph_of(*text));
    return units * size / CAPITAL_HEIGHT;
}
