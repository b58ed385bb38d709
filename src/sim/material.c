/* Each pattern gives the share of the accent colour at a spot. Their numbers are chosen by eye. */
#include "sim/material.h"

#include "core/random.h"

/* A place on a face, from its middle, in units of the material's scale. On an upright face v
 * points up. */
typedef struct spot {
    double u, v;
    double half_u, half_v; /* the face's reach; zero if it has no end */
    uint64_t key;
} spot;

static double fraction(double value)
{
    return value - cell_of(value);
}

/* 0 at whole numbers and 1 half way between them. */
static double zigzag(double value)
{
    return 1 - fabs(2 * fraction(value) - 1);
}

/* From 0 to 1 as `value` passes zero, over `width`. Soft edges keep patterns from aliasing. */
static double edge(double value, double width)
{
    return clamp(0.5 + value / width, 0, 1);
}

static double mottled(spot at)
{
    return random_field(at.key, at.u, at.v);
}

static double grain(uint64_t key, double along, double across)
{
    const double rings = 0.6 * across + 2.5 * random_field(key, 0.07 * along, 0.5 * across);
    return zigzag(rings);
}

static double wood(spot at)
{
    return at.half_u >= at.half_v ? grain(at.key, at.u, at.v) : grain(at.key, at.v, at.u);
}

static double boards(spot at)
{
    const double length = 9; /* of a board, in widths */
    const int row = cell_of(at.v);
    const double along = at.u / length + random_cell(at.key, 0, row);
    const double tone = random_cell(at.key + 1, cell_of(along), row);
    const double joint = edge(0.05 - lesser(zigzag(at.v), length * zigzag(along)), 0.08);
    return mix(0.5 * tone + 0.25 * grain(at.key, 4 * at.u + 99 * tone, 4 * at.v), 1, joint);
}

/* Columns of diamonds between pinstripes, unevenly faded so that no two places look alike. */
static double wallpaper(spot at)
{
    const double stagger = 0.5 * cell_of(at.u);
    const double diamond = edge(zigzag(at.u) + 0.7 * zigzag(at.v + stagger) - 1.35, 0.1);
    const double pinstripe = edge(0.1 - zigzag(at.u), 0.1);
    return 0.6 * diamond + 0.35 * pinstripe + 0.3 * mottled(at);
}

static double stripes(spot at)
{
    return edge(zigzag(at.u) - 0.6, 0.2);
}

static double rug(spot at)
{
    const double inset = lesser(at.half_u - fabs(at.u), at.half_v - fabs(at.v));
    const double figure = inset < 0.6 ? zigzag(3.3 * inset) : zigzag(zigzag(at.u) + zigzag(at.v));
    const double pile = random_field(at.key, 14 * at.u, 14 * at.v);
    return 0.75 * edge(figure - 0.68, 0.15) + 0.25 * pile;
}

/* A band near each end, and lettering between them. */
static double spine(spot at)
{
    const double from_end = at.half_v - fabs(at.v);
    const double band = edge(0.3 - fabs(from_end - 2), 0.3);
    const bool is_title = from_end > 5 && fabs(at.u) < 0.45 * at.half_u;
    return is_title ? edge(mottled(at) - 0.5, 0.3) : band;
}

/* Ridges one behind another, each paler than the one before. */
static double landscape(spot at)
{
    const int ridges = 4;
    const double height = at.v / at.half_v;
    for (int ridge = 0; ridge < ridges; ridge++) {
        const double outline =
            random_field(at.key, at.u, ridge) + 0.25 * random_field(at.key, 4 * at.u, -1 - ridge);
        if (height < 0.3 * ridge - 0.9 + 0.5 * outline)
            return 0.17 * ridge + 0.1 * random_field(at.key, 9 * at.u, 9 * at.v);
    }
    return 0.85 + 0.35 * random_field(at.key, at.u, 3 * at.v);
}

/* Squares cut into triangles of random tones. */
static double mosaic(spot at)
{
    return random_cell(at.key + (fraction(at.u) > fraction(at.v)), cell_of(at.u), cell_of(at.v));
}

static double (*const PATTERNS[])(spot) = {
    [VW_PATTERN_MOTTLED] = mottled, [VW_PATTERN_WOOD] = wood,
    [VW_PATTERN_BOARDS] = boards,   [VW_PATTERN_WALLPAPER] = wallpaper,
    [VW_PATTERN_STRIPES] = stripes, [VW_PATTERN_RUG] = rug,
    [VW_PATTERN_SPINE] = spine,     [VW_PATTERN_LANDSCAPE] = landscape,
    [VW_PATTERN_MOSAIC] = mosaic,
};

/* Drops the coordinate that is nearest to the normal. */
static spot flatten(vw_vector point, vw_vector half, vw_vector normal, uint64_t key)
{
    const vw_vector n = vector_abs(normal);
    if (n.z >= n.x && n.z >= n.y)
        return (spot){point.x, point.y, half.x, half.y, key};
    if (n.y >= n.x)
        return (spot){point.x, point.z, half.x, half.z, key};
    return (spot){point.y, point.z, half.y, half.z, key};
}

static vw_vector unpack(uint32_t color)
{
    return (vw_vector){color >> 16, color >> 8 & 0xff, color & 0xff};
}

vw_vector vw_material_color(const vw_material *material, const vw_solid *solid, uint64_t key,
                            vw_vector point, vw_vector normal)
{
    const double per_metre = 1 / material->scale;
    const spot at =
        flatten(vector_scale(point, per_metre), vector_scale(solid->half, per_metre), normal, key);
    const vw_vector base = unpack(material->base);
    const vw_vector change = vector_subtract(unpack(material->accent), base);
    return vector_step(base, change, PATTERNS[material->pattern](at));
}
