/* Calibration files: bare numbers, or the names that the usual tools give them. */
#include "io/calibration_file.h"

#include "core/number.h"
#include "core/path.h"
#include "core/text_file.h"
#include "io/folder.h"
#include "io/npy.h"
#include "io/settings_file.h"

#include <voxweld/io.h>

#include <math.h>
#include <stdlib.h>

enum {
    INTRINSICS = 4,
    CAMERA_MATRIX = 9,
    MAX_WORD_BYTES = 64,
    LEAST_SIDE = 16, /* pixels */
    LEAST_UNITS_PER_METRE = 100,
};

typedef enum sensor {
    UNNAMED,
    DEPTH,
    COLOR,
    SENSORS,
} sensor;

typedef struct findings {
    vw_lens lenses[SENSORS];
    double depth_scale;
    bool is_ambiguous; /* one lens has two focal lengths */
} findings;

/* The matrix is [fx 0 cx; 0 fy cy; 0 0 1], with entry (row, column) at row * down + column *
 * across. Its zeros tell that layout from any other. */
static bool take_matrix(const double *k, int down, int across, vw_camera *camera)
{
    const double most_skew = 0.002; /* of fx: under a pixel at the image's edge */
    if (!(fabs(k[across]) <= most_skew * fabs(k[0])) || k[down] != 0 || k[2 * down] != 0 ||
        k[2 * down + across] != 0 || k[2 * down + 2 * across] != 1)
        return false;
    *camera = (vw_camera){camera->width,    camera->height, k[0],
                          k[down + across], k[2 * across],  k[down + 2 * across]};
    return true;
}

static bool take_distortion(const double *terms, int count, vw_lens *lens)
{
    const double most_tangential = 0.1; /* real lenses have a tenth of it */
    if (count != 4 && count != 5 && count != VW_DISTORTION_TERMS)
        return count == 0;
    memcpy(lens->distortion, terms, count * sizeof *terms);
    return fabs(terms[2]) < most_tangential && fabs(terms[3]) < most_tangential;
}

/* Whether a width and a height are those of an image with that principal point. */
static bool is_size_for(const double size[2], const double centre[2])
{
    bool is = true;
    for (int axis = 0; axis < 2; axis++)
        is = is && size[axis] == floor(size[axis]) && size[axis] >= LEAST_SIDE &&
             size[axis] <= VW_MAX_IMAGE_SIDE && fabs(centre[axis] / size[axis] - 0.5) < 0.1;
    return is;
}

/* fx fy cx cy and any distortion, perhaps after the size; or the four before the size. */
static bool take_row(const double *at, int count, vw_lens *lens)
{
    vw_camera *camera = &lens->camera;
    const bool size_first = count >= INTRINSICS + 2 && is_size_for(at, at + 4);
    const bool size_last = count == INTRINSICS + 2 && is_size_for(at + 4, at + 2);
    if (size_first && size_last)
        return false;
    if (size_first || size_last) {
        camera->width = (int)at[size_first ? 0 : 4];
        camera->height = (int)at[size_first ? 1 : 5];
        at += size_first ? 2 : 0;
        count -= 2;
    }
    const double least_aspect = 0.2;
    if (count < INTRINSICS || fabs(at[1]) < least_aspect * fabs(at[0]) ||
        !take_distortion(at + INTRINSICS, count - INTRINSICS, lens))
        return false;
    *camera = (vw_camera){camera->width, camera->height, at[0], at[1], at[2], at[3]};
    return true;
}

static bool take_any(const double *at, int count, vw_lens *lens)
{
    vw_camera *camera = &lens->camera;
    if ((count == 16 || count == 12) && take_matrix(at, 4, 1, camera))
        return true;
    if (count == 16 && take_matrix(at, 1, 4, camera))
        return true;
    if (count >= CAMERA_MATRIX && (take_matrix(at, 3, 1, camera) || take_matrix(at, 1, 3, camera)))
        return take_distortion(at + CAMERA_MATRIX, count - CAMERA_MATRIX, lens);
    return take_row(at, count, lens);
}

/* Changes the lens only if it succeeds. */
static vw_status take_numbers(const vw_numbers *numbers, vw_lens *lens)
{
    const int count = numbers->count;
    vw_lens taken = *lens;
    if (take_any(numbers->at, count, &taken)) {
        *lens = taken;
        return VW_OK;
    }
    if (count == CAMERA_MATRIX || count == 16)
        return VW_FAIL(
            VW_ERROR_FORMAT,
            "it is not a camera matrix, whose rows are `fx 0 cx`, `0 fy cy` and `0 0 1`");
    return VW_FAIL(VW_ERROR_FORMAT,
                   "it holds %d numbers; intrinsics are `fx fy cx cy`, or a 3x3 matrix", count);
}

/* The last part of a name, as letters and digits, without the words that say whose it is. So
 * `Camera.fx`, `fx_depth` and `m_colorFx` all give `fx`. */
static vw_field quantity_of(const char *name, char word[MAX_WORD_BYTES])
{
    static const char *const OWNERS[] = {"m_",     "depth", "color", "colour",      "rgb",
                                         "camera", "cam_",  "image", "calibration", NULL};
    const char *end = name + strlen(name) - (vw_path_ends_in(name, ".data") ? strlen(".data") : 0);
    const char *dot = memrchr(name, '.', (size_t)(end - name));
    int length = 0;
    for (const char *at = dot ? dot + 1 : name; at < end && length < MAX_WORD_BYTES;) {
        const char *const *owner = OWNERS;
        while (*owner && strncasecmp(at, *owner, strlen(*owner)) != 0)
            owner++;
        if (!*owner && !strchr("_- ", *at))
            word[length++] = *at;
        at += *owner ? strlen(*owner) : 1;
    }
    return (vw_field){.text = word, .length = length};
}

/* By the innermost part of the name that says. */
static sensor sensor_of(const char *name)
{
    sensor found = UNNAMED;
    for (const char *at = name; *at; at++) {
        if (strncasecmp(at, "depth", strlen("depth")) == 0)
            found = DEPTH;
        else if (strncasecmp(at, "colo", strlen("colo")) == 0 ||
                 (strncasecmp(at, "rgb", strlen("rgb")) == 0 &&
                  !strchr("dD-", at[3] ? at[3] : ' ')))
            found = COLOR;
    }
    return found;
}

/* Tools give units per metre, or like RealSense metres per unit, or like BOP millimetres per unit.
 * For real sensors these lie far apart. */
static double units_per_metre(double scale)
{
    return scale < 0.01 ? 1 / scale : scale < LEAST_UNITS_PER_METRE ? 1000 / scale : scale;
}

static void take_number(findings *found, sensor owner, vw_field quantity, double number)
{
    static const char *const TERMS[VW_DISTORTION_TERMS] = {"k1", "k2", "p1", "p2",
                                                           "k3", "k4", "k5", "k6"};
    vw_camera *camera = &found->lenses[owner].camera;
    const bool is_side = number >= LEAST_SIDE && number <= VW_MAX_IMAGE_SIDE;
    if (vw_field_is(quantity, "fx|flx"))
        camera->fx = number;
    else if (vw_field_is(quantity, "fy|fly"))
        camera->fy = number;
    else if (vw_field_is(quantity, "cx|ppx|mx"))
        camera->cx = number;
    else if (vw_field_is(quantity, "cy|ppy|my"))
        camera->cy = number;
    else if (vw_field_is(quantity, "width|w") && is_side && camera->width == 0)
        camera->width = (int)number;
    else if (vw_field_is(quantity, "height|h") && is_side && camera->height == 0)
        camera->height = (int)number;
    else if (vw_field_is(quantity, "scale|pngscale|shift|factor|mapfactor|units") && number > 0 &&
             (owner == DEPTH || number >= LEAST_UNITS_PER_METRE)) /* not a scene's */
        found->depth_scale = units_per_metre(number);
    for (int i = 0; i < VW_DISTORTION_TERMS; i++)
        if (vw_field_is(quantity, TERMS[i]))
            found->lenses[owner].distortion[i] = number;
}

static vw_status take_setting(void *user, const char *name, const vw_numbers *numbers)
{
    findings *found = user;
    char word[MAX_WORD_BYTES];
    const vw_field quantity = quantity_of(name, word);
    const sensor owner = sensor_of(name);
    vw_lens *lens = &found->lenses[owner];
    const double earlier_focal = lens->camera.fx;
    if (vw_name_matches(name, "*extrinsic*|*board*|*roi.*|*viewer*"))
        return VW_OK;
    if (numbers->count == 1) {
        take_number(found, owner, quantity, numbers->at[0]);
    } else if (numbers->count == 2 && vw_field_is(quantity, "resolution|size")) {
        take_number(found, owner, (vw_field){"w", .length = 1}, numbers->at[0]);
        take_number(found, owner, (vw_field){"h", .length = 1}, numbers->at[1]);
    } else if (vw_field_is(
                   quantity,
                   "k|matrix|mtx|intrinsic|intrinsics|intrinsicmatrix|array|pinhole|opencv") ||
               (quantity.length == 0 && owner != UNNAMED)) {
        take_numbers(numbers, lens);
    } else if (vw_field_is(quantity,
                           "d|dist|distortion|coeffs|distcoef|distcoeff|distcoefs|distcoeffs|"
                           "distortioncoeffs|distortioncoefficients|distortionparameters") &&
               !take_distortion(numbers->at, numbers->count, lens)) {
        return VW_FAIL(VW_ERROR_FORMAT, "its distortion is not k1 k2 p1 p2 [k3 [k4 k5 k6]]");
    }
    found->is_ambiguous |= earlier_focal != 0 && earlier_focal != lens->camera.fx;
    return VW_OK;
}

static bool has_intrinsics(const vw_lens *lens)
{
    return lens->camera.fx != 0;
}

/* Gives the first lens that has intrinsics, or else the unnamed one. */
static vw_lens *main_lens(findings *found)
{
    vw_lens *lenses = found->lenses;
    if (has_intrinsics(&lenses[DEPTH]))
        return &lenses[DEPTH];
    return &lenses[!has_intrinsics(&lenses[UNNAMED]) && has_intrinsics(&lenses[COLOR]) ? COLOR
                                                                                       : UNNAMED];
}

static vw_status read_names(const char *path, const char *text, findings *found)
{
    const vw_settings_terms terms = {"fx|f_x|fl_x", "*depth*|*colo*r*|*rgb*"};
    VW_TRY(vw_settings_scan(path, text, &terms, take_setting, found));
    if (found->is_ambiguous)
        return VW_FAIL(
            VW_ERROR_FORMAT,
            "%s has several cameras, and does not call one depth or colour; give one's intrinsics",
            path);
    const vw_camera whole = found->lenses[UNNAMED].camera;
    for (vw_lens *lens = found->lenses; lens < found->lenses + SENSORS && whole.fx == 0; lens++) {
        lens->camera.width = lens->camera.width ? lens->camera.width : whole.width;
        lens->camera.height = lens->camera.height ? lens->camera.height : whole.height;
    }
    const vw_camera *camera = &main_lens(found)->camera;
    if (camera->fx == 0 || camera->cx == 0 || camera->cy == 0)
        return VW_FAIL(VW_ERROR_FORMAT,
                       "%s names neither all of fx, fy, cx and cy nor an intrinsic_matrix", path);
    return VW_OK;
}

/* A null text is that of NPY. */
static vw_status read_bare_numbers(const char *path, const char *text, findings *found)
{
    vw_numbers numbers;
    VW_TRY(text ? vw_numbers_parse(path, text, &numbers) : vw_numbers_read(path, &numbers));
    *found = (findings){0};
    if (take_numbers(&numbers, &found->lenses[UNNAMED]) != VW_OK)
        return VW_FAIL(VW_ERROR_FORMAT, "%s: %s", path, vw_last_error());
    return VW_OK;
}

/* Words that name no focal length are only titles. */
static vw_status read_text(const char *path, const char *text, findings *found)
{
    const bool is_fisheye = strcasestr(text, "fisheye") || strcasestr(text, "equidistant") ||
                            strcasestr(text, "kannala");
    vw_status status = read_names(path, text, found);
    if (status != VW_OK && !has_intrinsics(main_lens(found)) && !strchr(text, '{'))
        status = read_bare_numbers(path, text, found);
    if (status == VW_OK && is_fisheye && vw_distorts(main_lens(found)->distortion))
        return VW_FAIL(VW_ERROR_FORMAT,
                       "%s has a fisheye model of distortion; only OpenCV's usual one is corrected",
                       path);
    return status;
}

static vw_status read_file(const char *path, findings *found)
{
    if (vw_is_npy(path))
        return read_bare_numbers(path, NULL, found);
    char *text;
    VW_TRY(vw_text_read(path, &text));
    const vw_status status = read_text(path, text, found);
    free(text);
    return status;
}

static bool is_usable(const vw_lens *lens)
{
    const vw_camera *camera = &lens->camera;
    return vw_all_finite((const double[]){camera->fx, camera->fy, camera->cx, camera->cy},
                         INTRINSICS) &&
           vw_all_finite(lens->distortion, VW_DISTORTION_TERMS) && camera->fx != 0 &&
           camera->fy != 0;
}

vw_status vw_calibration_file_read(const char *path, vw_calibration_file *file)
{
    findings found = {0};
    VW_TRY(read_file(path, &found));
    const vw_lens *lens = main_lens(&found);
    const vw_lens *color = &found.lenses[COLOR];
    if (!is_usable(lens) || !isfinite(found.depth_scale))
        return VW_FAIL(VW_ERROR_FORMAT, "%s: intrinsics must be finite, and fx and fy not zero",
                       path);
    *file = (vw_calibration_file){*lens, .depth_scale = found.depth_scale};
    if (color != lens && is_usable(color))
        file->color = *color;
    return VW_OK;
}

vw_status vw_intrinsics_read(const char *path, double intrinsics[4])
{
    VW_REQUIRE(path);
    VW_REQUIRE(intrinsics);
    vw_calibration_file file;
    VW_TRY(vw_calibration_file_read(path, &file));
    const vw_camera *camera = &file.lens.camera;
    memcpy(intrinsics, (const double[]){camera->fx, camera->fy, camera->cx, camera->cy},
           INTRINSICS * sizeof *intrinsics);
    return VW_OK;
}
