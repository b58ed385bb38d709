/* A picture of a deformation: a row of three panels for each slice of the fixed frame. */
#include "core/options.h"
#include "core/points.h"
#include "fit/deformation.h"
#include "fit/pyramid.h"
#include "io/canvas.h"

#include <stdio.h>

enum {
    BEFORE,
    AFTER,
    GRID,
    PANELS,
};

/* In pixels. */
enum {
    IMAGE_SIDE = 640,
    SLICE_SIDE = 420,
    GAP = 12,
    TITLE_HEIGHT = 28,
    TITLE_WIDTH = 320,
    GRID_SPACING = 24,
};

static const float PAPER[3] = {255, 255, 255};
static const float INK[3] = {40, 40, 40};
static const float MAGENTA[3] = {225, 0, 190};
static const float GREEN[3] = {0, 170, 60};
static const float GRID_COLOR[3] = {255, 120, 0};
static const float EMPTY_GREY = 0.95f;
static const float ROOMY_DOTS = 80; /* more are drawn smaller */

/* A picture in its own frame; without one, `lattice` has no values. */
typedef struct layer {
    sample_lattice lattice;
    vw_affine to_unit;
} layer;

typedef struct scene {
    const vw_deformation *deformation;
    const vw_overlay *given;
    vw_domain domain; /* of the flow */
    vw_affine to_unit, from_unit;
    vw_affine at_first; /* from the fixed frame to the moving one, in the first panel */
    double side;        /* pixels in a unit */
    layer fixed, moving;
    vw_canvas *canvas;
} scene;

/* One row of panels. */
typedef struct slice {
    int across, down; /* axes; a volume's second one is drawn upwards */
    int width, height, top;
} slice;

VW_OPTIONS_END_WITH(vw_overlay, moving_points);

void vw_overlay_init(vw_overlay *overlay, size_t size)
{
    const vw_overlay defaults = {0};
    vw_options_init(overlay, size, &defaults, sizeof defaults);
}

static void release_scene(scene *self)
{
    vw_lattice_release(&self->fixed.lattice);
    vw_lattice_release(&self->moving.lattice);
    vw_canvas_destroy(&self->canvas);
}

static vw_status make_layer(const scene *self, const vw_raster *raster, layer *made)
{
    VW_PYRAMID(pyramid);
    VW_TRY(vw_pyramid_create(raster, "a raster of the overlay", &pyramid));
    if (pyramid.domain.dimension != self->domain.dimension)
        return VW_FAIL(VW_ERROR_ARGUMENT, "the overlay's rasters must have the warp's dimension");
    made->to_unit = vw_domain_to_unit(&pyramid.domain);
    return vw_pyramid_level(&pyramid, 2 * self->side, &made->lattice);
}

/* From 0 to 1; outside the picture, 0. */
static float grey_at(const layer *picture, const double *point)
{
    const sample_lattice *lattice = &picture->lattice;
    if (!lattice->values)
        return EMPTY_GREY;
    double unit[LATTICE_AXES] = {0};
    float place[LATTICE_AXES] = {0};
    vw_affine_apply(&picture->to_unit, point, unit);
    for (int axis = 0; axis < lattice->dimension; axis++) {
        const double sample = unit[axis] * lattice->per_unit[axis];
        if (!(sample > -0.5 && sample < lattice->shape[axis] - 0.5))
            return 0;
        place[axis] = (float)unit[axis];
    }
    const lattice_reading reading = lattice->dimension == 2 ? read_lattice(lattice, place, 2, 1)
                                                            : read_lattice(lattice, place, 3, 1);
    return fminf(fmaxf(reading.values[0], 0), 1);
}

static int left_of(const slice *view, int panel)
{
    return GAP + panel * (max_int(view->width, TITLE_WIDTH) + GAP);
}

static int row_of(const scene *self, const slice *view, int y)
{
    return view->top + (self->domain.dimension == 3 ? view->height - 1 - y : y);
}

static void find_pixel(const scene *self, const slice *view, int x, int y, double *point)
{
    for (int axis = 0; axis < self->domain.dimension; axis++)
        point[axis] = self->domain.sides[axis] / 2;
    point[view->across] = (x + 0.5) / self->side;
    point[view->down] = (y + 0.5) / self->side;
    vw_affine_apply(&self->from_unit, point, point);
}

/* How much of a pixel a line of the grid covers. `cells` are its place in the grid, and those of
 * the pixels to its right and below. */
static float grid_cover(const slice *view, const double *cells[3])
{
    const int axes[] = {view->across, view->down};
    double cover = 0;
    for (int i = 0; i < 2; i++) {
        const double here = cells[0][axes[i]];
        const double rate = hypot(cells[1][axes[i]] - here, cells[2][axes[i]] - here);
        cover = fmax(cover, 1.1 - fabs(here - round(here)) / rate);
    }
    return (float)fmin(cover, 1);
}

static void paint_pixel(const scene *self, const slice *view, int x, int y, const double *moved,
                        float cover)
{
    double point[LATTICE_AXES];
    find_pixel(self, view, x, y, point);
    const float fixed = 255 * grey_at(&self->fixed, point);
    vw_affine_apply(&self->at_first, point, point);
    const float before = 255 * grey_at(&self->moving, point);
    const float after = 255 * grey_at(&self->moving, moved);
    float colors[PANELS][3] = {{fixed, before, fixed}, {fixed, after, fixed}};
    for (int i = 0; i < 3; i++)
        colors[GRID][i] = after + cover * (GRID_COLOR[i] - after);
    for (int panel = 0; panel < PANELS; panel++)
        vw_canvas_pixel(self->canvas, left_of(view, panel) + x, row_of(self, view, y),
                        colors[panel]);
}

/* The grid is even where the flow ends, so it bends with the moving picture. */
static vw_status paint_slice(const scene *self, const slice *view)
{
    const int n = self->domain.dimension;
    const int line = view->width + 1;
    VW_HOST_ARRAYS(host);
    vw_points moved = {(int64_t)line * (view->height + 1), .dimension = n};
    double *cells;
    VW_TRY(VW_HOST_TAKE(&host, moved.count * n, &moved.coordinates));
    VW_TRY(VW_HOST_TAKE(&host, moved.count * n, &cells));
    for (int i = 0; i < moved.count; i++)
        find_pixel(self, view, i % line, i / line, moved.coordinates + i * n);
    VW_TRY(vw_deform_points(self->deformation, NULL, &moved));
    const vw_affine undo = vw_affine_then(
        vw_affine_inverse(vw_affine_unpack(n, self->deformation->affine)), self->to_unit);
    for (int i = 0; i < moved.count; i++)
        vw_affine_apply(&undo, moved.coordinates + i * n, cells + i * n);
    for (int i = 0; i < moved.count * n; i++)
        cells[i] *= self->side / GRID_SPACING;

    for (int y = 0; y < view->height; y++) {
        for (int x = 0; x < view->width; x++) {
            const int at = (y * line + x) * n;
            const double *near[] = {cells + at, cells + at + n, cells + at + line * n};
            paint_pixel(self, view, x, y, moved.coordinates + at, grid_cover(view, near));
        }
    }
    return VW_OK;
}

/* `to_fixed` takes the points to the fixed frame. Those of a volume are projected on the slice. */
static void paint_dots(const scene *self, const slice *view, int panel, const vw_points *points,
                       vw_affine to_fixed, float diameter, const float *color)
{
    const vw_affine to_unit = vw_affine_then(to_fixed, self->to_unit);
    const float scale = fmaxf(fminf(sqrtf(ROOMY_DOTS / (float)points->count), 1), 0.3f);
    for (int64_t i = 0; i < points->count; i++) {
        double unit[LATTICE_AXES];
        vw_affine_apply(&to_unit, points->coordinates + i * points->dimension, unit);
        const double x = unit[view->across] * self->side;
        const double y = unit[view->down] * self->side;
        if (!(x >= 0 && x <= view->width && y >= 0 && y <= view->height))
            continue;
        const double row = self->domain.dimension == 3 ? view->height - y : y;
        const vw_canvas_point dot = {(float)(left_of(view, panel) + x), (float)(view->top + row),
                                     .nearness = 1};
        vw_canvas_line(self->canvas, &dot, &dot, scale * (diameter + 2), PAPER);
        vw_canvas_line(self->canvas, &dot, &dot, scale * diameter, color);
    }
}

static vw_status paint_landmarks(const scene *self, const slice *view)
{
    const vw_points *moving = self->given->moving_points;
    const vw_affine same = vw_affine_identity(self->domain.dimension);
    VW_HOST_ARRAYS(host);
    vw_points pulled = *moving;
    VW_TRY(VW_HOST_TAKE(&host, pulled.count * pulled.dimension, &pulled.coordinates));
    for (int64_t i = 0; i < pulled.count * pulled.dimension; i++)
        pulled.coordinates[i] = moving->coordinates[i];
    vw_deform_options options = vw_deform_defaults();
    options.inverse = true;
    VW_TRY(vw_deform_points(self->deformation, &options, &pulled));
    for (int panel = BEFORE; panel <= AFTER; panel++)
        paint_dots(self, view, panel, self->given->fixed_points, same, 8, MAGENTA);
    paint_dots(self, view, BEFORE, moving, vw_affine_inverse(self->at_first), 4, GREEN);
    paint_dots(self, view, AFTER, &pulled, same, 4, GREEN);
    return VW_OK;
}

static void paint_titles(const scene *self, const slice *view)
{
    const char *const titles[PANELS] = {
        self->given->fixed ? "Before" : "Affine map alone",
        "After: fixed is magenta, moving green",
        "Grid of the flow",
    };
    for (int panel = 0; panel < PANELS; panel++) {
        char title[64];
        snprintf(title, sizeof title,
                 panel == BEFORE && self->domain.dimension == 3 ? "%s (%c, %c)" : "%s",
                 titles[panel], 'x' + view->across, 'x' + view->down);
        vw_canvas_text(self->canvas, (float)left_of(view, panel), (float)view->top - 8, 11, INK,
                       title);
    }
}

static vw_status paint(scene *self)
{
    slice views[] = {{0, .down = 1}, {0, .down = 2}, {1, .down = 2}};
    const int count = self->domain.dimension == 3 ? 3 : 1;
    int width = 0, height = 0;
    for (slice *view = views; view < views + count; view++) {
        view->width = (int)ceil(self->domain.sides[view->across] * self->side);
        view->height = (int)ceil(self->domain.sides[view->down] * self->side);
        view->top = height + TITLE_HEIGHT;
        height = view->top + view->height;
        width = max_int(width, left_of(view, PANELS));
    }
    VW_TRY(vw_canvas_create(width, height + GAP, PAPER, PAPER, &self->canvas));
    for (const slice *view = views; view < views + count; view++) {
        VW_TRY(paint_slice(self, view));
        if (self->given->fixed_points)
            VW_TRY(paint_landmarks(self, view));
        paint_titles(self, view);
    }
    return VW_OK;
}

static vw_status check_overlay(const vw_overlay *overlay, int dimension)
{
    if (dimension != 2 && dimension != 3)
        return VW_FAIL(VW_ERROR_ARGUMENT, "an overlay shows 2 or 3 dimensions, not %d", dimension);
    if (!overlay->fixed != !overlay->moving || !overlay->fixed_points != !overlay->moving_points)
        return VW_FAIL(VW_ERROR_ARGUMENT, "the overlay has only half of a pair");
    if (!overlay->fixed_points)
        return VW_OK;
    VW_TRY(vw_points_check(overlay->fixed_points, "the fixed points"));
    VW_TRY(vw_points_check(overlay->moving_points, "the moving points"));
    if (overlay->fixed_points->dimension != dimension ||
        overlay->moving_points->dimension != dimension)
        return VW_FAIL(VW_ERROR_ARGUMENT, "the overlay's points must have the warp's dimension");
    return VW_OK;
}

vw_status vw_overlay_write(const char *path, const vw_deformation *deformation,
                           const vw_overlay *overlay)
{
    VW_REQUIRE(path);
    VW_REQUIRE(deformation);
    vw_overlay given = vw_overlay_defaults();
    VW_TRY(vw_options_read(&given, sizeof given, overlay, "vw_overlay_defaults"));
    overlay = &given;
    const int n = deformation->info.dimension;
    VW_TRY(check_overlay(overlay, n));
    const vw_deformation_frames *frames = &deformation->frames;
    const vw_warp_space_options *space = vw_warp_space_get_info(deformation->info.space)->options;
    double spacing[LATTICE_AXES];
    for (int axis = 0; axis < n; axis++)
        spacing[axis] = vw_grid_spacing(&frames->fixed, axis);

    __attribute__((cleanup(release_scene))) scene self = {
        .deformation = deformation,
        .given = overlay,
        .domain = vw_domain_between(n, space->lower, space->upper, spacing),
        .at_first = vw_affine_unpack(n, frames->affine),
        .side = n == 2 ? IMAGE_SIDE : SLICE_SIDE,
    };
    self.to_unit = vw_domain_to_unit(&self.domain);
    self.from_unit = vw_affine_inverse(self.to_unit);
    if (overlay->fixed) {
        self.at_first = vw_grid_meeting(&frames->fixed, &frames->moving, n);
        VW_TRY(make_layer(&self, overlay->fixed, &self.fixed));
        VW_TRY(make_layer(&self, overlay->moving, &self.moving));
    }
    VW_TRY(paint(&self));
    return vw_canvas_write(self.canvas, path);
}
