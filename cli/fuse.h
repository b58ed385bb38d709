/* The parts of `voxweld fuse`. Each prints its own errors. */
#ifndef VW_CLI_FUSE_H
#define VW_CLI_FUSE_H

#include <voxweld/voxweld.h>

/* The unit of --max-memory, and of memory in the report. */
#define MEGABYTE 1000000

/* What the command line asks for. The strings are the arguments themselves. */
typedef struct fuse_settings {
    const char *input, *output;
    bool is_stream;
    vw_context_options context;
    vw_source_options source;
    vw_fusion_options fusion; /* without what the source supplies: cameras and depth scale */
    double voxel;             /* like the next three, zero unless it is given */
    double rate;
    int min_weight, min_piece;
    bool assumes_range; /* neither the depth's scale nor its range is given */
    bool uses_poses, first_pose_given;
    const char *save, *continued, *checkpoint, *resumed; /* files, or null */
    int checkpoint_every;                                /* frames, or zero to go by the clock */
    bool print_poses, view;
    const char *record; /* a folder, or null */
    vw_viewer_options viewer;
} fuse_settings;

/* A frame that was read. */
typedef struct fuse_frame {
    int64_t number; /* in the recording */
    double time;
    int64_t push; /* the fusion's number for it, or NOT_PUSHED for want of a pose */
    vw_tracking tracking;
} fuse_frame;

#define NOT_PUSHED (-1)

/* Why the frames stopped. */
typedef enum fuse_ending {
    FUSE_INPUT_ENDED,
    FUSE_WINDOW_CLOSED,
    FUSE_INTERRUPTED,
    FUSE_FAILED,
} fuse_ending;

/* What a run has made so far. */
typedef struct fuse_run {
    const fuse_settings *settings;
    vw_source *source;
    vw_context *context;
    vw_fusion *fusion;
    vw_viewer *viewer; /* or null */
    vw_watch *watch;

    fuse_frame *log; /* [frames] */
    int64_t log_capacity;
    vw_trajectory *path; /* of the frames that were fused, once they have all been read */
    vw_mesh *mesh;

    int64_t frames;              /* read and dealt with: fused, or lost */
    int64_t frames_without_pose; /* the lost ones that needed a known pose */
    int64_t frames_dropped;      /* from a stream, unread */
    int64_t number_offset;       /* of a stream's frames, after those of a checkpoint */
    uint32_t fingerprint;        /* of the latest frame */
    fuse_ending ending;
    vw_watch_order order; /* from the user, in the window */
    int exit_status;
    double started, checkpointed; /* cli_seconds() */
    double compute_seconds, second_pass_seconds, mesh_seconds;
    uint64_t depth_counts[UINT16_MAX + 1]; /* a histogram of raw readings */
} fuse_run;

/* As cli_parse(). Also reads the poses that flags name. */
bool cli_fuse_parse(int argc, char **argv, fuse_settings *settings, int *exit_status);

/* fuse_frames.c */

/* Pushes frames until they end, and sets `ending`. What came before a failure is kept. */
void cli_fuse_frames(fuse_run *run);

/* Corrects the path for the last time and sets `path`. If loops have moved it, fuses the frames
 * again. */
bool cli_fuse_settle(fuse_run *run);

/* Makes room in the log for one more frame. */
bool cli_fuse_reserve(fuse_run *run);

/* Null if it was fused. */
const char *cli_fuse_loss(const fuse_frame *frame);

/* fuse_checkpoint.c */

/* Makes the fusion: new, on a saved volume, or from a checkpoint, after which the source and the
 * log are where that was written. Returns an exit status. */
int cli_fuse_start(fuse_run *run);

/* Counts the frame's depths, and hashes them with any pose that it is given. */
uint32_t cli_fuse_fingerprint(fuse_run *run, const vw_frame *frame);

/* Writes one if the settings ask for it. */
bool cli_fuse_checkpoint(fuse_run *run);

/* fuse_results.c */

/* Writes all the outputs. An empty or implausible result replaces no earlier one. */
bool cli_fuse_write_results(fuse_run *run);

/* fuse_advice.c */

/* Adds a sample of a depth image's readings to `depth_counts`. Returns a hash of them. */
uint32_t cli_fuse_count_depths(fuse_run *run, const vw_tensor *depth);

/* Whether so little of the depth was in range that its unit is probably not the one assumed. */
bool cli_fuse_is_implausible(const fuse_run *run);

/* For such a run, or one that gave no mesh: prints the likeliest cause, and the flag for it. */
void cli_fuse_explain_failure(const fuse_run *run);

/* For any other: warns if it is unlikely to be what the user wanted. */
void cli_fuse_warn(const fuse_run *run);

/* fuse_report.c */

/* Writes report.json to `path`, and prints the summary. */
bool cli_fuse_report(const fuse_run *run, const char *path);

static inline int64_t fuse_frames_fused(const fuse_run *run)
{
    return (int64_t)vw_fusion_trajectory(run->fusion)->count;
}

static inline int64_t fuse_frames_lost(const fuse_run *run)
{
    return run->frames - fuse_frames_fused(run);
}

#endif
