/* The keyframes: where they are, how they are joined, and which the camera is near. */
#ifndef VW_FUSION_ATLAS_H
#define VW_FUSION_ATLAS_H

#include "fusion/history.h"
#include "fusion/matcher.h"
#include "fusion/registration.h"

/* The most that a tracked path drifts, in metres for each metre. */
#define MAX_DRIFT_RATE 0.1

/* The frame number of a keyframe that was drawn from a saved volume. */
#define DRAWN (-1)

typedef struct vw_keyframe {
    int64_t frame;
    int64_t followers; /* frames that were tracked from it, itself included */
    float depth;       /* metres to what it shows */
    bool is_bare;      /* its depth alone leaves some motion open; only found where that matters */
    /* Both null once the memory bound has taken them. The keyframe then only holds the graph
     * together. */
    vw_images images;
    vw_sketch *sketch;
} vw_keyframe;

/* Starts as all zeros, and can be destroyed after a failed creation. */
typedef struct vw_atlas {
    vw_context *context;
    vw_matcher matcher;
    vw_pose_graph graph;
    vw_keyframe *keyframes; /* [graph.node_count] */
    double *travel;         /* likewise; scratch */
    int kept, most_kept;    /* of those that have their images */
    int current;            /* from which frames are tracked, or NO_KEYFRAME */
    vw_slip slip;           /* since that one became current */
    vw_registration registration;
    double mismatch; /* one less the correlation, as it usually is from one keyframe to the next */

    vw_images glance; /* a frame that is no keyframe */
    vw_sketch sketch; /* of the frame that vw_atlas_glance() saw last */
    bool has_guide;   /* whether the matcher's target has colour, and is at this pose: */
    vw_pose guide_pose;
    bool guide_is_glance; /* or else it is the current keyframe */
} vw_atlas;

vw_status vw_atlas_create(vw_context *context, const vw_fusion_options *options,
                          const frame_maps *frames, vw_atlas *atlas);

void vw_atlas_destroy(vw_atlas *atlas);

/* Drops the images of all keyframes. */
void vw_atlas_forget(vw_atlas *atlas);

static inline const vw_pose *keyframe_pose(const vw_atlas *atlas, int keyframe)
{
    return &atlas->graph.nodes[keyframe].pose;
}

/* Radians by which the view from `pose` differs from a keyframe's, through turning or moving. */
double vw_atlas_view_change(const vw_atlas *atlas, int keyframe, const vw_pose *pose);

/* For tracking from the current keyframe, as in icp_rules. */
float vw_atlas_color_weight(const vw_atlas *atlas);

/* The keyframe from which to go on at `pose`, or NO_KEYFRAME if it calls for a new one. */
int vw_atlas_choose(vw_atlas *atlas, const vw_pose *pose, bool has_color);

/* Makes a keyframe the current one, and the guide. */
vw_status vw_atlas_visit(vw_atlas *atlas, int keyframe);

/* Makes a measured frame the matcher's target. With a pose it is then the guide; without, it is
 * sketched, and there is no guide. */
vw_status vw_atlas_glance(vw_atlas *atlas, const frame_maps *frame, bool has_color,
                          const vw_pose *pose);

/* Makes images the matcher's target. */
vw_status vw_atlas_aim(vw_atlas *atlas, const vw_images *images);

/* The same, and sketches them. `planes` are theirs until the matcher's next download. */
vw_status vw_atlas_sketch(vw_atlas *atlas, const vw_images *images, vw_planes *planes);

/* Keeps the frame that was just sketched, as the current keyframe and the guide. `job` is what
 * placed it. A frame that was aligned is joined to the current keyframe, and any other is fixed. */
vw_status vw_atlas_keep(vw_atlas *atlas, int64_t frame, const track_job *job);

/* Aligns a keyframe to the frame that was just sketched, from where it would be if that were at
 * `pose`; or, given none, from a wide search. */
vw_status vw_atlas_match(vw_atlas *atlas, int keyframe, const vw_pose *pose, vw_match *match);

/* Where a match puts that frame. */
vw_pose vw_atlas_place(const vw_atlas *atlas, int keyframe, const vw_match *match);

#endif
