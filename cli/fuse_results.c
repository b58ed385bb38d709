/* The files that `voxweld fuse` leaves. */
#include "console.h"
#include "files.h"
#include "fuse.h"
#include "mesh.h"
#include "view.h"

enum {
    PREVIEW_WIDTH = 1280,
    PREVIEW_HEIGHT = 960,
};

static cli_path output_path(const fuse_run *run, const char *name)
{
    return cli_path_in(run->settings->output, name, "");
}

/* The path must have been written already. */
static vw_status write_preview(fuse_run *run)
{
    if (vw_source_get_info(run->source)->depth_camera.fy < 0)
        cli_roll_cameras(run->path);
    return vw_preview_write(output_path(run, "preview.png").text, run->mesh, run->path,
                            PREVIEW_WIDTH, PREVIEW_HEIGHT);
}

static bool make_mesh(fuse_run *run)
{
    const fuse_settings *settings = run->settings;
    const double before = cli_seconds();
    const bool made = cli_check(vw_volume_mesh(vw_fusion_volume(run->fusion), settings->min_weight,
                                               &run->mesh)) &&
                      cli_remove_small_pieces(&run->mesh, settings->min_piece);
    run->mesh_seconds = cli_seconds() - before;
    return made;
}

/* The mesh, which is the likeliest to fill the disk, comes first. If it fails, the path is still
 * worth having, unless it would stand beside an earlier run's mesh. */
static bool write_mesh_and_path(const fuse_run *run, bool has_mesh)
{
    const cli_path mesh = output_path(run, "mesh.ply");
    const bool is_written = has_mesh && cli_check(vw_mesh_write(mesh.text, run->mesh));
    if (!is_written && cli_exists(mesh.text))
        return false;
    return cli_check(vw_trajectory_write(output_path(run, "trajectory.txt").text, run->path)) &&
           is_written;
}

bool cli_fuse_write_results(fuse_run *run)
{
    const fuse_settings *settings = run->settings;
    if (run->ending == FUSE_FAILED && fuse_frames_fused(run) == 0)
        return false;
    if (!cli_fuse_settle(run))
        return false;
    const bool has_mesh = make_mesh(run);
    if (run->path->count == 0 || cli_fuse_is_implausible(run) ||
        (has_mesh && run->mesh->triangle_count == 0)) {
        cli_fuse_explain_failure(run);
        return false;
    }
    cli_fuse_warn(run);
    const bool is_saved = !settings->save ||
                          cli_check(vw_volume_write(settings->save, vw_fusion_volume(run->fusion)));
    return write_mesh_and_path(run, has_mesh) && cli_check(write_preview(run)) &&
           cli_fuse_report(run, output_path(run, "report.json").text) && is_saved;
}
