/* Writes a simulation as a TUM folder. */
#include "sim/simulation.h"

#include "core/output_file.h"
#include "core/path.h"
#include "io/image.h"

#include <voxweld/io.h>

#include <dirent.h>
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

/* The first line of the marker file and of the lists, by which we know our own work. */
static const char SIGNATURE[] = "# simulated by Voxweld\n";

static const char MARKER[] = "simulation.txt";
static const char POSES[] = "groundtruth.txt";
static const char INTRINSICS[] = "camera-intrinsics.txt";

enum {
    NAME_DIGITS = 6, /* enough for VW_MAX_SIMULATED_FRAMES */
    NAME_SIZE = 32,
    MAX_BATCH = 16, /* frames held in memory, to be compressed side by side */
    IMAGE_KINDS = 2,
};

/* Noisy colour takes several times the time and the space as PNG. */
static const struct stream {
    const char *folder, *extension, *list;
} STREAMS[IMAGE_KINDS] = {
    [VW_IMAGE_DEPTH] = {"depth", ".png", "depth.txt"},
    [VW_IMAGE_COLOR] = {"rgb", ".jpg", "rgb.txt"},
};

static void name_image(int kind, int frame, char name[NAME_SIZE])
{
    snprintf(name, NAME_SIZE, "%s/%0*d%s", STREAMS[kind].folder, NAME_DIGITS, frame,
             STREAMS[kind].extension);
}

/* Whole microseconds, as TUM's files have them. */
static double timestamp(const vw_simulation *simulation, int frame)
{
    return round(1e6 * frame / simulation->info.frame_rate) / 1e6;
}

/* Taking over the folder */

static bool is_signed(const char *path)
{
    char line[sizeof SIGNATURE];
    FILE *file = fopen(path, "re");
    if (!file)
        return false;
    const bool matches = fgets(line, sizeof line, file) && strcmp(line, SIGNATURE) == 0;
    fclose(file);
    return matches;
}

static vw_status check_empty(const char *folder)
{
    DIR *listing = opendir(folder);
    if (!listing)
        return vw_file_error("list the folder", folder, errno);
    const struct dirent *entry = readdir(listing);
    while (entry && (strcmp(entry->d_name, ".") == 0 || strcmp(entry->d_name, "..") == 0))
        entry = readdir(listing);
    if (entry)
        vw_set_error("%s holds files that are not from a simulation, such as %s; choose a new or "
                     "empty folder",
                     folder, entry->d_name);
    const vw_status status = entry ? VW_ERROR_FILE : VW_OK;
    closedir(listing);
    return status;
}

/* The lists are checked as well as the marker, in case a recording was copied over our files. */
static vw_status check_ours(const char *folder)
{
    vw_path path;
    VW_TRY(vw_path_join(folder, MARKER, &path));
    if (!is_signed(path.text))
        return check_empty(folder);
    for (int kind = 0; kind < IMAGE_KINDS; kind++) {
        VW_TRY(vw_path_join(folder, STREAMS[kind].list, &path));
        if (vw_path_exists(path.text) && !is_signed(path.text))
            return VW_FAIL(VW_ERROR_FILE,
                           "%s is not from a simulation; choose a new or empty folder", path.text);
    }
    return VW_OK;
}

static vw_status remove_file(const char *folder, const char *name)
{
    vw_path path;
    VW_TRY(vw_path_join(folder, name, &path));
    if (unlink(path.text) != 0 && errno != ENOENT)
        return vw_file_error("remove", path.text, errno);
    return VW_OK;
}

/* Leaves the stream's folder there, with none of the names that name_image() gives. */
static vw_status clear_images(const char *folder, int kind)
{
    vw_path images;
    VW_TRY(vw_path_join(folder, STREAMS[kind].folder, &images));
    VW_TRY(vw_folder_prepare(images.text));
    DIR *listing = opendir(images.text);
    if (!listing)
        return vw_file_error("list the folder", images.text, errno);
    vw_status status = VW_OK;
    for (const struct dirent *entry; status == VW_OK && (entry = readdir(listing));)
        if (strspn(entry->d_name, "0123456789") == NAME_DIGITS &&
            strcmp(entry->d_name + NAME_DIGITS, STREAMS[kind].extension) == 0)
            status = remove_file(images.text, entry->d_name);
    closedir(listing);
    return status;
}

static vw_status open_text(const char *folder, const char *name, vw_output **output)
{
    vw_path path;
    VW_TRY(vw_path_join(folder, name, &path));
    return vw_output_open(path.text, output);
}

static vw_status write_marker(const vw_simulation *simulation, const char *folder)
{
    const vw_sensor *sensor = &simulation->sensor;
    vw_output *output;
    VW_TRY(open_text(folder, MARKER, &output));
    vw_output_print(output, "%sversion %s\nsize %dx%d\nframes %d\nloop-frames %d\n", SIGNATURE,
                    vw_version(), sensor->camera.width, sensor->camera.height,
                    simulation->info.frames, simulation->loop_frames);
    vw_output_print(output, "scene %s\nnoise %.15g\ndepth-bias %.15g\nseed %llu\n",
                    simulation->site->name, sensor->noise, sensor->depth_bias,
                    (unsigned long long)sensor->seed);
    return vw_output_commit(&output);
}

/* The old lists go first, so that they never name a mix of old frames and new. */
static vw_status take_over(const vw_simulation *simulation, const char *folder)
{
    VW_TRY(vw_folder_prepare(folder));
    VW_TRY(check_ours(folder));
    for (int kind = 0; kind < IMAGE_KINDS; kind++)
        VW_TRY(remove_file(folder, STREAMS[kind].list));
    VW_TRY(remove_file(folder, POSES));
    VW_TRY(remove_file(folder, INTRINSICS));
    VW_TRY(write_marker(simulation, folder));
    for (int kind = 0; kind < IMAGE_KINDS; kind++)
        VW_TRY(clear_images(folder, kind));
    return VW_OK;
}

/* Images */

typedef struct slot {
    const char *folder;
    int frame;
    vw_image images[IMAGE_KINDS];
    vw_status status;
    char message[VW_MESSAGE_SIZE]; /* of a failure, carried back from the thread that met it */
} slot;

static vw_status render_slot(vw_simulation *simulation, slot *held)
{
    const vw_camera *camera = &simulation->info.camera;
    for (int kind = 0; kind < IMAGE_KINDS; kind++)
        VW_TRY(vw_image_reserve(&held->images[kind], kind, camera->width, camera->height));
    return vw_simulation_render(simulation, held->frame, held->images[VW_IMAGE_DEPTH].pixels.data,
                                held->images[VW_IMAGE_COLOR].pixels.data);
}

static vw_status save_slot(const slot *held)
{
    for (int kind = 0; kind < IMAGE_KINDS; kind++) {
        char name[NAME_SIZE];
        name_image(kind, held->frame, name);
        vw_path path;
        VW_TRY(vw_path_join(held->folder, name, &path));
        VW_TRY(vw_image_write(path.text, &held->images[kind].pixels));
    }
    return VW_OK;
}

static void save_task(void *slots, int task)
{
    slot *held = (slot *)slots + task;
    held->status = save_slot(held);
    if (held->status != VW_OK)
        snprintf(held->message, sizeof held->message, "%s", vw_last_error());
}

static vw_status write_batch(vw_simulation *simulation, const char *folder, int first, int count,
                             slot *slots)
{
    for (int i = 0; i < count; i++) {
        slots[i].folder = folder;
        slots[i].frame = first + i;
        VW_TRY(render_slot(simulation, &slots[i]));
    }
    vw_pool_run(simulation->pool, count, save_task, slots);
    for (int i = 0; i < count; i++)
        if (slots[i].status != VW_OK)
            return VW_FAIL(slots[i].status, "%s", slots[i].message);
    return VW_OK;
}

static vw_status write_images(vw_simulation *simulation, const char *folder,
                              vw_progress_fn *progress, void *user)
{
    const int frames = simulation->info.frames;
    const int batch = min_int(vw_pool_threads(simulation->pool), MAX_BATCH);
    slot *slots = calloc((size_t)batch, sizeof *slots);
    if (!slots)
        return VW_OUT_OF_MEMORY();
    vw_status status = VW_OK;
    for (int done = 0; done < frames && status == VW_OK;) {
        const int count = min_int(batch, frames - done);
        status = write_batch(simulation, folder, done, count, slots);
        done += count;
        if (status == VW_OK && progress && !progress(user, done, frames))
            status = VW_FAIL(VW_ERROR_CANCELLED, "cancelled after %d of %d frames", done, frames);
    }
    for (int i = 0; i < batch; i++)
        for (int kind = 0; kind < IMAGE_KINDS; kind++)
            vw_image_release(&slots[i].images[kind]);
    free(slots);
    return status;
}

/* Text files */

static vw_status write_intrinsics(const vw_camera *camera, const char *folder)
{
    vw_output *output;
    VW_TRY(open_text(folder, INTRINSICS, &output));
    vw_output_print(output, "%.17g 0 %.17g\n0 %.17g %.17g\n0 0 1\n", camera->fx, camera->cx,
                    camera->fy, camera->cy);
    return vw_output_commit(&output);
}

static vw_status write_poses(const vw_simulation *simulation, const char *folder)
{
    vw_path path;
    VW_TRY(vw_path_join(folder, POSES, &path));
    const int frames = simulation->info.frames;
    const vw_trajectory truth = {(size_t)frames, malloc((size_t)frames * sizeof *truth.poses)};
    if (!truth.poses)
        return VW_OUT_OF_MEMORY();
    for (int frame = 0; frame < frames; frame++)
        truth.poses[frame] =
            (vw_timed_pose){timestamp(simulation, frame), simulated_pose(simulation, frame)};
    const vw_status status = vw_trajectory_write(path.text, &truth);
    free(truth.poses);
    return status;
}

static vw_status write_list(const vw_simulation *simulation, const char *folder, int kind)
{
    vw_output *output;
    VW_TRY(open_text(folder, STREAMS[kind].list, &output));
    vw_output_print(output, "%s# timestamp filename\n", SIGNATURE);
    for (int frame = 0; frame < simulation->info.frames; frame++) {
        char name[NAME_SIZE];
        name_image(kind, frame, name);
        vw_output_print(output, "%.6f %s\n", timestamp(simulation, frame), name);
    }
    return vw_output_commit(&output);
}

vw_status vw_simulation_write(vw_simulation *simulation, const char *folder,
                              vw_progress_fn *progress, void *user)
{
    VW_REQUIRE(simulation);
    VW_REQUIRE(folder);
    VW_TRY(take_over(simulation, folder));
    VW_TRY(write_images(simulation, folder, progress, user));
    VW_TRY(write_intrinsics(&simulation->info.camera, folder));
    VW_TRY(write_poses(simulation, folder));
    VW_TRY(write_list(simulation, folder, VW_IMAGE_COLOR));
    return write_list(simulation, folder, VW_IMAGE_DEPTH);
}
