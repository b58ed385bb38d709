/* What `voxweld fuse` tells the user when the result is empty or doubtful. */
#include "console.h"
#include "fuse.h"

#include <math.h>
#include <string.h>

/* A reading's bin is its float without the sign and the last bits: 0.4% wide. */
enum {
    DROPPED_BITS = 15
};

static float reading_in(uint32_t bin)
{
    const uint32_t bits = bin << DROPPED_BITS;
    float reading;
    memcpy(&reading, &bits, sizeof reading);
    return reading;
}

uint32_t cli_fuse_count_depths(fuse_run *run, const vw_tensor *depth)
{
    const int64_t stride = 29; /* a prime, so that the samples do not line up in columns */
    const int64_t count = depth->shape[0] * depth->shape[1];
    uint32_t hash = 0;
    for (int64_t i = 0; i < count; i += stride) {
        const float reading = depth->dtype == VW_FLOAT32
                                  ? ((const float *)depth->data)[i]
                                  : (float)((const uint16_t *)depth->data)[i];
        uint32_t bits;
        memcpy(&bits, &reading, sizeof bits);
        if (reading > 0 && isfinite(reading) && reading != UINT16_MAX)
            run->depth_counts[bits >> DROPPED_BITS]++;
        hash = (hash << 5 | hash >> 27) + bits;
    }
    return hash;
}

/* Metres, or NaN if there was no reading. */
static double depth_quantile(const fuse_run *run, double share)
{
    uint64_t total = 0;
    for (int bin = 0; bin <= UINT16_MAX; bin++)
        total += run->depth_counts[bin];
    uint64_t below = 0;
    for (int bin = 0; bin <= UINT16_MAX; bin++) {
        below += run->depth_counts[bin];
        if ((double)below > share * (double)total)
            return reading_in(bin) / vw_source_get_info(run->source)->depth_scale;
    }
    return NAN;
}

static double median_depth(const fuse_run *run)
{
    return depth_quantile(run, 0.5);
}

/* A stream cannot be read again, so whatever it gave is kept. A resumed run has seen only a part.
 */
bool cli_fuse_is_implausible(const fuse_run *run)
{
    const fuse_settings *settings = run->settings;
    const double least_share = 0.1;
    return settings->assumes_range && !settings->is_stream && !settings->resumed &&
           (depth_quantile(run, least_share) > settings->fusion.max_depth ||
            depth_quantile(run, 1 - least_share) < settings->fusion.min_depth);
}

static bool is_in_range(const fuse_run *run, double depth)
{
    return depth >= run->settings->fusion.min_depth && depth <= run->settings->fusion.max_depth;
}

static bool has_faint_surface(const fuse_run *run)
{
    vw_mesh *mesh;
    if (vw_volume_mesh(vw_fusion_volume(run->fusion), 1, &mesh) != VW_OK)
        return false;
    const bool found = mesh->triangle_count > 0;
    vw_mesh_destroy(&mesh);
    return found;
}

static const char *likeliest_remedy(const fuse_run *run, double median)
{
    if (!is_in_range(run, median))
        return "check --depth-scale, or widen --min-depth and --max-depth";
    if (has_faint_surface(run))
        return "no surface was seen in enough frames; lower --min-weight";
    if (run->settings->fusion.bounded)
        return "check that --bounds holds the scene";
    return "check --depth-scale, --max-depth and --voxel";
}

void cli_fuse_explain_failure(const fuse_run *run)
{
    const fuse_settings *settings = run->settings;
    const char *outcome = run->path->count == 0          ? "no frame could be fused"
                          : cli_fuse_is_implausible(run) ? "hardly any depth is in range"
                                                         : "the mesh is empty";
    const double median = median_depth(run);
    if (run->frames == 0)
        cli_error("%s: %s", outcome,
                  settings->is_stream ? "none came on standard input" : "none was read");
    else if (run->frames_without_pose == run->frames)
        cli_error("%s: %s has no usable pose for any frame", outcome,
                  vw_source_get_info(run->source)->poses_file);
    else if (run->path->count == 0 && settings->continued && is_in_range(run, median))
        cli_error(
            "%s: none shows a place in %s; start where that was scanned, looking the same way",
            outcome, settings->continued);
    else if (isnan(median))
        cli_error("%s: the depth images in %s hold no readings, only 0 or 65535, so no "
                  "--depth-scale or --max-depth can help",
                  outcome, settings->input);
    else
        cli_error(
            "%s: the median depth is %.3g m at %g units per metre, and %g to %g m is used; %s",
            outcome, median, vw_source_get_info(run->source)->depth_scale,
            settings->fusion.min_depth, settings->fusion.max_depth, likeliest_remedy(run, median));
}

/* The tracker sees only what the volume holds. */
static const char *tracking_handicap(const fuse_run *run)
{
    const double coarsest_for_rooms = 0.1;
    if (run->settings->fusion.voxel_size > coarsest_for_rooms)
        return "; a --voxel this large also leaves little shape to track";
    if (run->settings->fusion.bounded)
        return "; and only what lies within --bounds is tracked";
    return "";
}

void cli_fuse_warn(const fuse_run *run)
{
    const double median = median_depth(run);
    const double nearest_usual = 0.35; /* metres, for the depth cameras in common use */
    if (run->settings->assumes_range && median < nearest_usual && is_in_range(run, median))
        cli_warn("the median depth is only %.3g m at %g units per metre; check --depth-scale",
                 median, vw_source_get_info(run->source)->depth_scale);
    if (!is_in_range(run, median) && !isnan(median))
        cli_warn("most readings were left out: the median depth is %.3g m, and %g to %g m is used; "
                 "check --depth-scale and --max-depth",
                 median, run->settings->fusion.min_depth, run->settings->fusion.max_depth);
    if (run->frames_without_pose > 0)
        cli_warn("skipped %lld of %lld frames for want of a pose",
                 (long long)run->frames_without_pose, (long long)run->frames);
    const int64_t untracked = fuse_frames_lost(run) - run->frames_without_pose;
    if (10 * untracked >= run->frames)
        cli_warn("lost %lld of %lld frames (--verbose says why); the usual causes are fast motion, "
                 "a bare scene, and wrong --intrinsics or --depth-scale%s",
                 (long long)untracked, (long long)run->frames, tracking_handicap(run));
}
