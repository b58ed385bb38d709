/* The inside of a vw_fusion. */
#ifndef VW_FUSION_FUSION_H
#define VW_FUSION_FUSION_H

#include "device/graph.h"
#include "fusion/capture.h"
#include "fusion/loops.h"
#include "fusion/track.h"

typedef enum vw_stage {
    VW_STAGE_UPLOAD,
    VW_STAGE_MEASURE,
    VW_STAGE_TRACK,
    VW_STAGE_ALLOCATE,
    VW_STAGE_INTEGRATE,
    VW_STAGE_RAYCAST,
    VW_STAGE_KEYFRAMES,
    VW_STAGE_COUNT,
} vw_stage;

/* After more lost frames the camera may be anywhere, and only a keyframe can vouch for a pose. */
enum {
    SHORT_GAP = 5
};

struct vw_fusion {
    vw_context *context;
    vw_fusion_options options;
    char *notes; /* or null */
    vw_capture
        earlier; /* of other recordings; its volume is kept only while a correction may need it */
    vw_fusion_state state;
    vw_volume volume;
    vw_history history;

    /* The stages. */
    vw_measurer measurer;
    vw_raycaster model; /* what frames are aligned to: the volume as seen from model_pose */
    vw_pose model_pose;
    bool model_is_stale; /* the raycast is left until it is needed */
    void *partial_sums;
    frame_format format; /* of the frame that is uploaded */
    frame_state *on_device;
    frame_state *sent, *received; /* pinned */
    vw_graph locate, integrate, raycast;
    vw_event *located; /* between the first of those and the rest */

    /* What the next frame is judged by. */
    vw_pose prediction; /* of its motion */
    float agreement;    /* of the last frame that was aligned and fused */
    float widest_view;  /* the greatest share of valid pixels in a frame that was fused */
    int64_t lost_in_a_row;
    bool has_model;      /* a frame with depth has been fused */
    bool has_known_pose; /* a later one has brought its own */

    /* Unless it is fast. */
    vw_atlas atlas;
    vw_loops loops;
    int loops_heeded;   /* those that the path already fits */
    int64_t unreplayed; /* frames that a second pass has yet to bring */

    /* For benchmarks: if set, each stage runs outside a graph, is waited for and adds its seconds
     * here, [VW_STAGE_COUNT]. */
    double *stage_seconds;
    double stage_start;
};

/* fusion.c */

/* For options that are resolved. The volume has room for colour if they or `has_color` ask. */
vw_status vw_fusion_make(vw_context *context, const vw_fusion_options *options, bool has_color,
                         vw_fusion **fusion);

/* Brings the state's figures of the keyframes and loops up to date. */
void vw_fusion_count_keyframes(vw_fusion *fusion);

/* earlier.c */

/* Fills a fusion that is new, and takes over the capture. */
vw_status vw_inherit(vw_fusion *fusion, vw_capture *capture);

/* checkpoint.c */

/* Moves all but the options and the volume. A fusion that is read into is new. */
vw_status vw_checkpoint_archive(vw_archive *archive, vw_fusion *fusion);

/* pipeline.c */

/* Checks a frame's images, and queues their copies. */
vw_status vw_pipeline_upload(vw_fusion *fusion, const vw_tensor *depth, const vw_tensor *color);

/* Takes the uploaded frame through the stages, and leaves the outcome in `received`. A frame that
 * is not placed changes nothing, and can be run again. */
vw_status vw_pipeline_run(vw_fusion *fusion, const track_job *job);

/* After a frame's blocks did not fit. */
vw_status vw_pipeline_grow(vw_fusion *fusion);

/* Drops the recorded graphs. */
void vw_pipeline_reset(vw_fusion *fusion);

/* Charges the time since the previous stage ended to this one, if a benchmark is watching. */
vw_status vw_pipeline_end_stage(vw_fusion *fusion, vw_stage stage);

/* locate.c */

/* Runs the uploaded frame, at `pose` if there is one, until it is placed or given up. Sets the
 * state's figures for it. */
vw_status vw_locate(vw_fusion *fusion, const vw_pose *pose);

/* correct.c */

/* Fits the path to the loops and makes the volume anew, unless no surface would move by `least`
 * voxels. */
vw_status vw_correct(vw_fusion *fusion, double least);

#endif
