/* The matcher works on keyframes' images: it measures them again, and aligns one to another. It
 * holds two at a time, the one that is loaded and the target. The target's texels also serve the
 * tracker as its guide. */
#ifndef VW_FUSION_MATCHER_H
#define VW_FUSION_MATCHER_H

#include "device/buffers.h"
#include "fusion/frame_state.h"
#include "fusion/measure.h"
#include "fusion/sketch.h"

/* A frame at its detail level, in one piece of device memory: 16-bit depth, then room for RGB. */
typedef struct vw_images {
    void *memory;
    bool has_color;
} vw_images;

/* Starts as all zeros, and can be destroyed after a failed creation. */
typedef struct vw_matcher {
    vw_buffers buffers;
    size_t image_bytes; /* of a vw_images */
    vw_measurer measurer;
    frame_format format; /* of what is loaded */
    int level;           /* the finest that is aligned */
    track_pass pass;
    bool target_has_color;
    frame_state *on_device;
    float *on_host; /* depth and brightness at that level */
} vw_matcher;

/* For frames that are measured like `frames`. */
vw_status vw_matcher_create(vw_context *context, const vw_fusion_options *options,
                            const frame_maps *frames, vw_matcher *matcher);

void vw_matcher_destroy(vw_matcher *matcher);

/* Fills images that have their memory. */
vw_status vw_matcher_store(const vw_matcher *matcher, const frame_maps *frame, bool has_color,
                           vw_images *images);

/* The same from what a camera like the keyframes' sees of a volume. `share` becomes that of the
 * pixels which have a depth. */
vw_status vw_matcher_store_picture(const vw_matcher *matcher, const vw_raycast *picture,
                                   bool has_color, vw_images *images, double *share);

/* Measures them, for integration as `weight` frames or for the calls below. */
vw_status vw_matcher_load(vw_matcher *matcher, const vw_images *images, int weight);

/* Brings what is loaded to the host, until the next call. */
vw_status vw_matcher_download(vw_matcher *matcher, vw_planes *planes);

/* Makes what is loaded the target. */
vw_status vw_matcher_aim(vw_matcher *matcher);

typedef struct vw_match {
    bool is_verified; /* the two show the same place, and fix the motion between them */
    vw_pose relative; /* from the loaded camera to the target's */
    double information[SUM_GRADIENT]; /* as in track_job */
    float likeness;                   /* 0 to 1, to choose among those that are verified */
} vw_match;

typedef struct vw_match_query {
    vw_pose guess;
    int starts;         /* as in icp_rules */
    float color_weight; /* likewise */
    float least_correlation;
    float depth; /* metres to the middle of what the target shows */
} vw_match_query;

/* Aligns what is loaded to the target. */
vw_status vw_matcher_align(vw_matcher *matcher, const vw_match_query *query, vw_match *match);

#endif
