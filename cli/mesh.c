/* voxweld mesh: extracts the mesh of a saved volume, or cleans and converts one. */
#include "mesh.h"

#include "commands.h"
#include "context.h"
#include "files.h"
#include "flags.h"

#include <voxweld/voxweld.h>

static const char ABOUT[] =
    "Extracts the mesh of a volume from `voxweld fuse --save` or --checkpoint. INPUT may\n"
    "also be a .ply mesh or cloud, to convert. FILE ends in .ply, .obj or .glb.";

static const char EXAMPLES[] = "  voxweld mesh room.vwvol -o room.glb --min-piece 200\n"
                               "  voxweld mesh desk/mesh.ply -o desk.obj\n"
                               "  voxweld mesh room.vwvol -o cloud.ply --cloud";

typedef struct mesh_settings {
    const char *input, *output;
    vw_context_options context;
    int min_weight, min_piece;
    bool points;
} mesh_settings;

bool cli_remove_small_pieces(vw_mesh **mesh, int min_triangles)
{
    vw_mesh *cleaned;
    if (min_triangles == 0 || (*mesh)->vertex_count == 0)
        return true;
    if (!cli_check(vw_mesh_without_small_pieces(*mesh, (size_t)min_triangles, &cleaned)))
        return false;
    if (cleaned->triangle_count == 0) {
        cli_warn("no piece has %d triangles (--min-piece), so all are kept", min_triangles);
        vw_mesh_destroy(&cleaned);
        return true;
    }
    cli_say("pieces  the small ones took %zu of %zu triangles with them",
            (*mesh)->triangle_count - cleaned->triangle_count, (*mesh)->triangle_count);
    vw_mesh_destroy(mesh);
    *mesh = cleaned;
    return true;
}

static int extract(const mesh_settings *settings, vw_mesh **mesh)
{
    vw_context *context;
    vw_volume *volume = NULL;
    const int exit_status = cli_open_context(&settings->context, &context);
    if (exit_status != CLI_DONE)
        return exit_status;
    const bool is_made = cli_check(vw_volume_read(context, settings->input, &volume)) &&
                         cli_check(vw_volume_mesh(volume, settings->min_weight, mesh));
    vw_volume_destroy(&volume);
    vw_context_close(&context);
    return is_made ? CLI_DONE : CLI_FAILED;
}

static int load(const mesh_settings *settings, vw_mesh **mesh)
{
    if (!cli_has_suffix(settings->input, ".ply") && !cli_has_suffix(settings->input, ".ply.gz"))
        return extract(settings, mesh);
    if (settings->min_weight) {
        cli_error("--min-weight is for a saved volume; a .ply has no weights");
        return CLI_WRONG_USAGE;
    }
    return cli_exit_status(vw_mesh_read(settings->input, mesh));
}

static bool finish(const mesh_settings *settings, vw_mesh **mesh)
{
    if ((*mesh)->vertex_count == 0) {
        cli_error("%s has no surface%s", settings->input,
                  settings->min_weight ? " that was seen so often; lower --min-weight" : "");
        return false;
    }
    if (!cli_remove_small_pieces(mesh, settings->min_piece))
        return false;
    vw_mesh shown = **mesh;
    shown.triangle_count = settings->points ? 0 : shown.triangle_count;
    if (!cli_prepare_file(settings->output) || !cli_check(vw_mesh_write(settings->output, &shown)))
        return false;
    cli_say("wrote   %zu vertices and %zu triangles to %s", shown.vertex_count,
            shown.triangle_count, settings->output);
    return true;
}

int cli_mesh(int argc, char **argv)
{
    mesh_settings settings = {.context = vw_context_defaults()};
    const cli_flag flags[] = {
        CLI_FLAG("--output", "FILE", "where to write", cli_text, &settings.output, .alias = "-o",
                 .required = true),
        CLI_FLAG("--min-weight", "N", "mesh only voxels seen in this many frames (3)", cli_integer,
                 &settings.min_weight, .min = 1, .max = UINT16_MAX),
        CLI_FLAG("--min-piece", "TRIANGLES", "leave out loose pieces with fewer (keep all)",
                 cli_integer, &settings.min_piece, .max = INT32_MAX),
        CLI_FLAG("--cloud", NULL, "write the vertices alone, as a point cloud", cli_set_true,
                 &settings.points),
    };
    const cli_syntax syntax = {
        .usage = "mesh INPUT -o FILE [options]",
        .about = ABOUT,
        .examples = EXAMPLES,
        .flags = flags,
        .flag_count = sizeof flags / sizeof *flags,
        .operands = {{"INPUT", &settings.input}},
        .context = &settings.context,
    };
    int exit_status;
    if (!cli_parse(&syntax, argc, argv, &exit_status))
        return exit_status;
    vw_mesh *mesh = NULL;
    exit_status = cli_exit_status(vw_mesh_check_name(settings.output));
    if (exit_status == CLI_DONE)
        exit_status = load(&settings, &mesh);
    if (exit_status == CLI_DONE && !finish(&settings, &mesh))
        exit_status = CLI_FAILED;
    vw_mesh_destroy(&mesh);
    return exit_status;
}
