/* libFuzzer's targets, one for each parser. VOXWELD_FUZZ names the target, and VOXWELD_FUZZ_DIR an
 * empty folder for its files. Whatever is accepted is also used, and whatever is refused must say
 * why. run.py has the seeds. */
#include <voxweld/voxweld.h>

#include "core/archive.h"
#include "core/cgroup.h"
#include "core/path.h"
#include "device/entry.h"
#include "io/calibration_file.h"
#include "io/image.h"

#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>
#include <zlib.h>

VW_API int LLVMFuzzerInitialize(int *argc, char ***argv);
VW_API int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size);

typedef struct input {
    const uint8_t *bytes;
    size_t size;
} input;

typedef vw_status target_fn(input data);

static const char *folder;
static vw_context *context;
static target_fn *target;

static void require(bool holds)
{
    if (!holds)
        abort();
}

/* Valid until the next call. */
static const char *as_file(const char *name, input data)
{
    static vw_path path;
    require(vw_path_join(folder, name, &path) == VW_OK);
    const int file = open(path.text, O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0600);
    require(file >= 0 && write(file, data.bytes, data.size) == (ssize_t)data.size);
    close(file);
    return path.text;
}

/* Takes off the first byte, which picks the options. */
static unsigned take_choice(input *data)
{
    if (data->size == 0)
        return 0;
    data->size--;
    return *data->bytes++;
}

static vw_status poses(input data)
{
    vw_trajectory *trajectory;
    vw_pose pose;
    const char *path = as_file("poses", data);
    vw_pose_read(path, &pose);
    VW_TRY(vw_trajectory_read(path, &trajectory));
    vw_trajectory_at(trajectory, trajectory->poses[0].time + 0.01, &pose);
    vw_trajectory_destroy(&trajectory);
    return VW_OK;
}

static vw_status calibration(input data)
{
    vw_calibration_file file;
    VW_TRY(vw_calibration_file_read(as_file("calibration", data), &file));
    require(file.lens.camera.fx != 0 && file.lens.camera.fy != 0);
    return VW_OK;
}

static vw_status image(input data)
{
    const char *path = as_file("image", data);
    vw_image read = {0};
    vw_image_read(path, VW_IMAGE_DEPTH, &read);
    const vw_status status = vw_image_read(path, VW_IMAGE_COLOR, &read);
    vw_image_release(&read);
    return status;
}

static vw_status raster(input data)
{
    vw_raster *read;
    VW_TRY(vw_raster_read(as_file("raster", data), &read));
    vw_raster_write(as_file("raster.nii", (input){0}), read);
    vw_raster_destroy(&read);
    return VW_OK;
}

static vw_status array(input data)
{
    static const char *const NAMES[] = {"array.npy", "array.bin", "array.label", "array"};
    const char *name = NAMES[take_choice(&data) % 4];
    vw_tensor *read;
    VW_TRY(vw_array_read(as_file(name, data), 0, &read));
    vw_array_destroy(&read);
    return VW_OK;
}

static vw_status ply(input data)
{
    vw_mesh *meshes[2];
    VW_TRY(vw_mesh_read(as_file("mesh", data), &meshes[0]));
    vw_mesh_without_small_pieces(meshes[0], 2, &meshes[1]);
    vw_mesh_write(as_file("mesh.glb", (input){0}), meshes[0]);
    vw_mesh_destroy(&meshes[0]);
    vw_mesh_destroy(&meshes[1]);
    return VW_OK;
}

static vw_status points(input data)
{
    const int dimension = (int)(take_choice(&data) % 4);
    vw_points *read;
    VW_TRY(vw_points_read(as_file("points", data), dimension, &read));
    vw_points_write(as_file("points.csv", (input){0}), read);
    vw_points_destroy(&read);
    return VW_OK;
}

static vw_status series(input data)
{
    const unsigned choice = take_choice(&data);
    vw_series_options options = vw_series_defaults();
    options.in_columns = choice & 1;
    options.label_column = (vw_label_column)(choice / 2 % 4);
    vw_series_set *sets[2] = {0};
    const char *path = as_file("series", data);
    VW_TRY(vw_series_read(path, &options, &sets[0]));
    options.like = sets[0];
    options.label_path = choice & 8 ? path : NULL;
    vw_series_read(path, &options, &sets[1]);
    vw_series_destroy(&sets[0]);
    vw_series_destroy(&sets[1]);
    return VW_OK;
}

/* The input is what lies between the signature and the checksum. */
static vw_status warp(input data)
{
    const size_t size = data.size / sizeof(double) * sizeof(double);
    const double checksum = (double)crc32_z(0, data.bytes, size);
    const char *path = as_file("warp", (input){(const uint8_t *)"VWARP\r\n\x1a", 8});
    FILE *file = fopen(path, "abe");
    require(file && fwrite(data.bytes, 1, size, file) == size &&
            fwrite(&checksum, sizeof checksum, 1, file) == 1 && fclose(file) == 0);
    vw_deformation *read;
    VW_TRY(vw_deformation_read(context, path, &read));
    vw_deformation_destroy(&read);
    return VW_OK;
}

static vw_status archive(input data)
{
    vw_volume *read;
    VW_TRY(vw_volume_read(context, as_file("archive", data), &read));
    vw_volume_destroy(&read);
    return VW_OK;
}

static void go_on(vw_fusion *fusion)
{
    enum {
        SIDE = 16
    }; /* as in the seeds */
    uint16_t depth[SIDE * SIDE];
    for (int i = 0; i < SIDE * SIDE; i++)
        depth[i] = (uint16_t)(1000 + 20 * abs(i % SIDE - SIDE / 2) + 10 * abs(i / SIDE - SIDE / 2));
    const vw_tensor frame = vw_tensor_image(depth, VW_UINT16, SIDE, SIDE, 1);
    vw_mesh *mesh;
    vw_fusion_push(fusion, &frame, NULL, NULL);
    vw_fusion_settle(fusion);
    vw_volume_mesh(vw_fusion_volume(fusion), 1, &mesh);
    vw_mesh_destroy(&mesh);
}

/* The input is a saved volume's content, which gets a valid checksum. */
static vw_status volume(input data)
{
    static const vw_archive_format FORMAT = {"", {'V', 'W', 'V', 'O', 'L', '\r', '\n', 26}, 1};
    const bool resumes = take_choice(&data) % 4;
    const char *path = as_file("volume", (input){0});
    vw_archive *file;
    require(remove(path) == 0);
    require(vw_archive_create(path, &FORMAT, &file) == VW_OK);
    vw_archive_bytes(file, (void *)data.bytes, data.size);
    require(vw_archive_close(&file, VW_OK) == VW_OK);
    vw_fusion *fusion;
    VW_TRY((resumes ? vw_fusion_resume : vw_fusion_continue)(context, path, NULL, &fusion));
    go_on(fusion);
    vw_fusion_destroy(&fusion);
    return VW_OK;
}

static void read_frames(vw_source *source)
{
    const int most_frames = 8;
    const vw_frame *frame;
    vw_source_check_poses(source);
    for (int i = 0; i < most_frames; i++)
        vw_source_next(source, &frame);
    vw_source_close(&source);
}

/* The input is files, each after a form feed and a line with its name. Names are made safe, and may
 * lie in depth/, rgb/ or pose/. */
static vw_status recording(input data)
{
    enum {
        MAX_FILES = 12
    };
    static const char *const FOLDERS[] = {"depth/", "rgb/", "pose/", ""};
    static vw_path made[MAX_FILES];
    int count = 0;
    for (const uint8_t *end = data.bytes + data.size, *at = data.bytes;
         at < end && count < MAX_FILES;) {
        const uint8_t *next = memchr(at, '\f', (size_t)(end - at));
        next = next ? next : end;
        const uint8_t *line_end = memchr(at, '\n', (size_t)(next - at));
        char name[64];
        snprintf(name, sizeof name, "%.*s", (int)((line_end ? line_end : at) - at), at);
        const char *const *inside = FOLDERS;
        while (strncmp(name, *inside, strlen(*inside)) != 0)
            inside++;
        const char *own = name + strlen(*inside);
        if (line_end && own[0] && own[0] != '.' && !strchr(own, '/') && strchr(own, '.'))
            snprintf(made[count++].text, sizeof made->text, "%s",
                     as_file(name, (input){line_end + 1, (size_t)(next - line_end - 1)}));
        at = next + (next < end);
    }
    vw_source_options options = vw_source_defaults();
    options.threads = 1;
    options.require_intrinsics = false;
    vw_source *source;
    const vw_status status = vw_source_open(folder, &options, &source);
    if (status == VW_OK)
        read_frames(source);
    while (count > 0)
        remove(made[--count].text);
    return status;
}

static vw_status stream(input data)
{
    vw_source_options options = vw_source_defaults();
    options.depth_format = (vw_depth_format)(take_choice(&data) % 5);
    options.color_format = (vw_color_format)(take_choice(&data) % 5);
    options.depth_width = (int)(take_choice(&data) % 8);
    options.depth_height = (int)(take_choice(&data) % 8);
    options.color_width = options.color_height = (int)(take_choice(&data) % 4);
    options.depth_intrinsics[0] = options.depth_intrinsics[1] = 4;
    options.depth_distortion[take_choice(&data) % VW_DISTORTION_TERMS] = -1;
    const int file = open(as_file("stream", data), O_RDONLY | O_CLOEXEC);
    vw_source *source;
    const vw_status status = vw_source_open_pipe(file, &options, &source);
    if (status == VW_OK)
        read_frames(source);
    close(file);
    return status;
}

/* What the library reads of its own accord: a kernel in the cache, and a container's limits. */
static vw_status system_files(input data)
{
    vw_blob blob;
    as_file("0000000000000001.kernel", data);
    if (vw_entry_read(folder, 1, false, &blob))
        free(blob.bytes);
    as_file("cpu.max", data);
    vw_cgroup_cores(folder, as_file("cgroup", data));
    return VW_OK;
}

int LLVMFuzzerInitialize(int *argc, char ***argv)
{
    (void)argc, (void)argv;
    static const struct {
        const char *name;
        target_fn *run;
    } TARGETS[] = {{"archive", archive}, {"array", array},   {"calibration", calibration},
                   {"image", image},     {"ply", ply},       {"points", points},
                   {"poses", poses},     {"raster", raster}, {"recording", recording},
                   {"series", series},   {"stream", stream}, {"system", system_files},
                   {"volume", volume},   {"warp", warp}};
    const char *name = getenv("VOXWELD_FUZZ");
    folder = getenv("VOXWELD_FUZZ_DIR");
    for (size_t i = 0; name && i < sizeof TARGETS / sizeof *TARGETS; i++)
        target = strcmp(name, TARGETS[i].name) == 0 ? TARGETS[i].run : target;
    vw_context_options options = vw_context_defaults();
    options.device = "cpu";
    options.threads = 1;
    require(target && folder && chdir(folder) == 0 && vw_context_open(&options, &context) == VW_OK);
    require(mkdir("depth", 0700) == 0 && mkdir("rgb", 0700) == 0 && mkdir("pose", 0700) == 0);
    return 0;
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size)
{
    vw_set_error("%s", "");
    require(target((input){bytes, size}) == VW_OK || vw_last_error()[0]);
    return 0;
}
