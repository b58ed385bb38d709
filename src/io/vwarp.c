/* Deformations in .vwarp files; docs/formats.md gives the layout. They hold the velocities at the
 * vertices, which mean the same whatever becomes of the bases. */
#include "core/elements.h"
#include "core/output_file.h"
#include "core/path.h"
#include "fit/deformation.h"

#include <zlib.h>

#include <errno.h>
#include <math.h>
#include <stdio.h>

/* The last three bytes show a transfer that took the file for text. */
static const char SIGNATURE[8] = "VWARP\r\n\x1a";

enum {
    VERSION = 1,
    GRID_NUMBERS = 3 + 1 + 12,
    MAX_HEAD_NUMBERS = 6 + VW_WARP_MAX_DIMENSION * (VW_WARP_MAX_DIMENSION + 4) + 2 * GRID_NUMBERS,
    MAX_NUMBERS = MAX_HEAD_NUMBERS + (1 << 24) + 1, /* no space has more velocities */
};

/* Everything after the signature is a little-endian double. */
static void swap_on_big_endian(double *numbers, size_t count)
{
    if (VW_HOST_IS_BIG_ENDIAN)
        vw_swap_bytes(numbers, count, sizeof *numbers);
}

static double checksum_of(const double *stored, size_t count)
{
    return (double)crc32_z(0, (const Bytef *)stored, count * sizeof *stored);
}

static double *put_grid(double *to, const vw_grid *grid)
{
    for (int axis = 0; axis < 3; axis++)
        *to++ = (double)grid->shape[axis];
    *to++ = grid->placement.space;
    return mempcpy(to, grid->placement.to_world, sizeof grid->placement.to_world);
}

static double *put_deformation(double *to, const vw_deformation_info *info)
{
    const vw_warp_space_info *space = vw_warp_space_get_info(info->space);
    const vw_warp_space_options *options = space->options;
    const int n = info->dimension;
    *to++ = VERSION;
    *to++ = n;
    *to++ = options->tessellation;
    *to++ = options->zero_boundary;
    *to++ = options->valid_outside;
    *to++ = (double)space->vertices;
    for (int axis = 0; axis < n; axis++) {
        *to++ = options->boxes[axis];
        *to++ = options->lower[axis];
        *to++ = options->upper[axis];
    }
    to = mempcpy(to, info->frames->affine, n * (n + 1) * sizeof *to);
    to = put_grid(put_grid(to, &info->frames->fixed), &info->frames->moving);
    return mempcpy(to, info->velocities, space->vertices * n * sizeof *to);
}

vw_status vw_deformation_write(const char *path, const vw_deformation *deformation)
{
    VW_REQUIRE(path);
    VW_REQUIRE(deformation);
    const vw_deformation_info *info = &deformation->info;
    const int64_t velocities = vw_warp_space_get_info(info->space)->vertices * info->dimension;
    VW_HOST_ARRAYS(host);
    double *numbers;
    VW_TRY(VW_HOST_TAKE(&host, MAX_HEAD_NUMBERS + velocities + 1, &numbers));
    const size_t count = put_deformation(numbers, info) - numbers;
    swap_on_big_endian(numbers, count);
    numbers[count] = checksum_of(numbers, count);
    swap_on_big_endian(numbers + count, 1);

    vw_output *output;
    VW_TRY(vw_output_open(path, &output));
    vw_output_write(output, SIGNATURE, sizeof SIGNATURE);
    vw_output_write(output, numbers, (count + 1) * sizeof *numbers);
    return vw_output_commit(&output);
}

/* The numbers are followed by enough zeros for any head, so taking one needs no check. */
typedef struct cursor {
    const double *next;
    bool is_sound;
} cursor;

static int take_whole(cursor *from, int least, int most)
{
    const double number = *from->next++;
    const bool is_sound = number >= least && number <= most && number == floor(number);
    from->is_sound = from->is_sound && is_sound;
    return is_sound ? (int)number : least;
}

static vw_grid take_grid(cursor *from)
{
    vw_grid grid = {0};
    for (int axis = 0; axis < 3; axis++)
        grid.shape[axis] = take_whole(from, 0, INT32_MAX);
    grid.placement.space = take_whole(from, INT32_MIN, INT32_MAX);
    memcpy(grid.placement.to_world, from->next, sizeof grid.placement.to_world);
    from->next += sizeof grid.placement.to_world / sizeof *from->next;
    return grid;
}

/* Checked before the space is built, so that a short file cannot ask for a vast one. */
static double fewest_vertices(const vw_warp_space_options *options)
{
    double sum = 0;
    double product = 1;
    for (int axis = 0; axis < options->dimension; axis++) {
        sum += options->boxes[axis];
        product *= options->boxes[axis];
    }
    return options->tessellation == VW_BOXES ? sum : product;
}

static vw_status take_deformation(vw_context *context, const double *numbers, size_t count,
                                  vw_deformation **deformation)
{
    cursor from = {numbers + 1, true};
    vw_warp_space_options options = vw_warp_space_defaults();
    const int n = options.dimension = take_whole(&from, 1, VW_WARP_MAX_DIMENSION);
    options.tessellation = take_whole(&from, VW_SIMPLICES, VW_BOXES);
    options.zero_boundary = take_whole(&from, 0, 1);
    options.valid_outside = take_whole(&from, 0, 1);
    const int64_t vertices = take_whole(&from, 1, INT32_MAX);
    for (int axis = 0; axis < n; axis++) {
        options.boxes[axis] = take_whole(&from, 1, INT32_MAX);
        options.lower[axis] = *from.next++;
        options.upper[axis] = *from.next++;
    }
    vw_deformation_frames frames = vw_deformation_frames_defaults();
    frames.affine = from.next;
    from.next += n * (n + 1);
    frames.fixed = take_grid(&from);
    frames.moving = take_grid(&from);
    if (!from.is_sound || from.next - numbers + vertices * n != (int64_t)count ||
        (double)vertices < fewest_vertices(&options))
        return VW_FAIL(VW_ERROR_FORMAT, "its head does not describe what follows");
    return vw_deformation_build(context, &options, from.next, vertices, &frames, deformation);
}

static vw_status read_file(vw_context *context, FILE *file, vw_deformation **deformation)
{
    char signature[sizeof SIGNATURE] = {0};
    double version = VERSION;
    if (fread(signature, sizeof signature, 1, file) != 1 && ferror(file))
        return VW_FAIL(VW_ERROR_FILE, "%s", strerror(errno));
    if (memcmp(signature, SIGNATURE, sizeof signature) != 0)
        return VW_FAIL(VW_ERROR_FORMAT, "it is not a .vwarp file");
    if (fread(&version, sizeof version, 1, file) == 1)
        swap_on_big_endian(&version, 1);
    if (version > VERSION && version == floor(version) && version < INT32_MAX)
        return VW_FAIL(VW_ERROR_FORMAT, "it is of version %.0f, and needs a newer Voxweld",
                       version);

    const long bytes = fseek(file, 0, SEEK_END) == 0 ? ftell(file) - (long)sizeof signature : -1;
    if (bytes < 0 || fseek(file, sizeof signature, SEEK_SET) != 0)
        return VW_FAIL(VW_ERROR_FILE, "%s", strerror(errno));
    const size_t count = (size_t)bytes / sizeof(double);
    if (count < 2 || count > MAX_NUMBERS || bytes % sizeof(double))
        return VW_FAIL(VW_ERROR_FORMAT, "it is damaged: no warp has its length");
    VW_HOST_ARRAYS(host);
    double *numbers;
    VW_TRY(VW_HOST_TAKE(&host, count + MAX_HEAD_NUMBERS, &numbers));
    if (fread(numbers, sizeof *numbers, count, file) != count)
        return VW_FAIL(VW_ERROR_FILE, "%s", ferror(file) ? strerror(errno) : "it has shrunk");
    const double checksum = checksum_of(numbers, count - 1);
    swap_on_big_endian(numbers, count);
    if (checksum != numbers[count - 1] || version != VERSION)
        return VW_FAIL(VW_ERROR_FORMAT, "it is damaged or cut short: its checksum is wrong");
    return take_deformation(context, numbers, count - 1, deformation);
}

vw_status vw_deformation_read(vw_context *context, const char *path, vw_deformation **deformation)
{
    VW_REQUIRE(deformation);
    *deformation = NULL;
    VW_REQUIRE(context);
    VW_REQUIRE(path);
    FILE *file = fopen(path, "rbe");
    if (!file)
        return vw_file_error("open", path, errno);
    const vw_status status = read_file(context, file, deformation);
    fclose(file);
    if (status != VW_OK)
        return VW_FAIL(status == VW_ERROR_ARGUMENT ? VW_ERROR_FORMAT : status, "cannot read %s: %s",
                       path, vw_last_error());
    return VW_OK;
}
