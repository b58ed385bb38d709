/* The parts of `voxweld fuse`. Each prints its own errors. */
#ifndef VW_CLI_FUSE_H
#define VW_CLI_FUSE_H

#include <voxweld/voxweld.h>

/* The unit of --max-memory, and of memory in the report. */
#define MEGABYTE 1000000

/* What the command line asks for. The strings are the arguments themselves. */
typedef struct fuse_settings {
    const char *input, *output;
    vw_context_options context;
    vw_source_options source;
    vw_fusion_options fusion; /* without what the source supplies: cameras and depth scale */
    int min_weight;           /* zero for the default */
    const char *poses;        /* null to track; "given", or a file */
    bool poses_given;
    bool first_pose_given;
    bool view;
    const char *record; /* a folder, or null */
    vw_viewer_options viewer;
} fuse_settings;

/* What a run has made so far. */
typedef struct fuse_run {
    const fuse_settings *settings;
    vw_source *source;
    vw_context *context;
    vw_fusion *fusion;
    vw_trajectory *known_poses; /* from --poses FILE */
    vw_viewer *viewer;          /* or null */
    vw_watch *watch;

    vw_trajectory *path;      /* of the frames that were fused */
    vw_trajectory *reference; /* the recording's own poses */
    vw_mesh *mesh;

    int64_t frames;              /* read and dealt with: fused, or lost */
    int64_t frames_without_pose; /* the lost ones that needed a known pose */
    bool stopped_early;
    vw_watch_order order; /* from the user, which ended the frames */
    int exit_status;
    double started; /* cli_seconds() */
    double compute_seconds, mesh_seconds;
    uint64_t depth_counts[UINT16_MAX + 1]; /* a histogram of raw readings */
} fuse_run;

/* As cli_parse(). Also reads the files that flags name. */
bool cli_fuse_parse(int argc, char **argv, fuse_settings *settings, int *exit_status);

/* Pushes every frame, unless the user orders otherwise. If one cannot be, sets `stopped_early` and
 * keeps what came before. */
void cli_fuse_frames(fuse_run *run);

/* Adds a sample of a depth image's readings to `depth_counts`. */
void cli_fuse_count_depths(fuse_run *run, const vw_tensor *depth);

/* For a run that gave no mesh: prints the likeliest cause, and the flag that deals with it. */
void cli_fuse_explain_failure(const fuse_run *run);

/* For a run that gave one: warns if it is unlikely to be what the user wanted. */
void cli_fuse_warn(const fuse_run *run);

/* Writes report.json to `path`, and prints the summary. */
bool cli_fuse_report(const fuse_run *run, const char *path);

static inline bool fuse_is_complete(const fuse_run *run)
{
    return !run->stopped_early && run->frames == vw_source_get_info(run->source)->frames;
}

static inline int64_t fuse_frames_lost(const fuse_run *run)
{
    return run->frames - (int64_t)run->path->count;
}

#endif
