/* Fusion: depth frames in; camera poses and a volume out. docs/fusion.md has the method.
 *
 * The same frames and options on the same device give the same bits, at any thread count. */
#ifndef VOXWELD_FUSION_H
#define VOXWELD_FUSION_H

#include <voxweld/trajectory.h>
#include <voxweld/volume.h>

typedef struct vw_fusion vw_fusion;

typedef struct vw_fusion_options {
    size_t size;

    /* The sensor. */
    vw_camera depth_camera; /* required */
    vw_camera color_camera; /* a width of zero, the default, fuses no colour */
    vw_pose depth_to_color; /* takes points from the depth camera's frame to the colour camera's */
    double depth_scale;     /* depth units per metre, for integers and floats alike; 1000 */
    double min_depth;       /* metres; nearer readings count as missing; 0.1 */
    double max_depth;       /* metres; missing where the filtered depth is further; 3 */

    /* The volume. */
    double voxel_size; /* metres; 0.01. Halving it takes four to eight times the memory. */
    /* Metres that the field reaches either side of a surface: 2 to 64 voxels. Raise it for a noisy
     * sensor, lower it to keep thin things. Zero, the default, picks five voxels, or up to ten
     * to reach 5 cm. */
    double truncation;
    /* Frames after which a voxel's average starts to forget: 1 to 65535. Lower it for a scene
     * that changes. */
    int max_weight;
    bool bounded; /* keep only the voxels whose centres are in the box below; false */
    double bounds_min[3], bounds_max[3]; /* in the world */
    size_t memory_limit;                 /* bytes that the volume may reserve; zero for no limit */

    vw_pose first_pose; /* of the first frame that is fused, unless it brings its own; identity */

    /* The tracker. */
    /* Plain KinectFusion: depth alone is tracked, with no keyframes and so no relocalisation and no
     * loops. It also suits frames whose poses are all known; false */
    bool fast;
    bool close_loops; /* true */
    /* Bytes on the device for the keyframes' images; 256 MB, which is 660 of them at 640x480 with
     * colour. Beyond it, each new one replaces the one that adds least. */
    size_t keyframe_memory;
} vw_fusion_options;

VW_API void vw_fusion_options_init(vw_fusion_options *options, size_t size);

static inline vw_fusion_options vw_fusion_defaults(void)
{
    vw_fusion_options options;
    vw_fusion_options_init(&options, sizeof options);
    return options;
}

/* On a GPU, the first call on a machine compiles the kernels, which takes a few seconds. */
VW_API vw_status vw_fusion_create(vw_context *context, const vw_fusion_options *options,
                                  vw_fusion **fusion);

VW_API void vw_fusion_destroy(vw_fusion **fusion);

/* Measures a frame, finds its pose and fuses it.
 *
 * depth  uint16 or float32 [height, width]. 0, 65535 (as an integer), NaN and infinity are missing.
 * color  uint8 [height, width, 3], RGB, or null for a frame without.
 * pose   the frame's pose if it is known, or null to track.
 *
 * The images are in host memory or on the context's GPU, with their pixels adjacent within a row.
 * Work that writes them on a GPU must come earlier on the current stream, or have finished.
 * They are free again when the call returns. A GPU may then still be integrating: later calls wait
 * for it as they need, and so does vw_context_wait().
 *
 * A frame that closes a loop may move all earlier poses, and then takes longer: the volume is made
 * anew from the keyframes.
 *
 * A lost frame is not an error: see vw_fusion_state. One with a known pose is never lost, and
 * closes a loop for those that were tracked before it. On VW_ERROR_ARGUMENT and VW_ERROR_MEMORY the
 * frame is left out and all that was fused before stays usable. */
VW_API vw_status vw_fusion_push(vw_fusion *fusion, const vw_tensor *depth, const vw_tensor *color,
                                const vw_pose *pose);

typedef enum vw_tracking {
    VW_TRACKING_OK = 0,        /* the frame has a pose and is fused */
    VW_TRACKING_NO_DEPTH,      /* lost: too few pixels have a depth in range */
    VW_TRACKING_NO_OVERLAP,    /* lost: too little of the frame falls on the model */
    VW_TRACKING_NOT_CONVERGED, /* lost: no pose was found at which frame and model agree */
    VW_TRACKING_UNKNOWN_PLACE, /* lost for several frames, and no keyframe matches this one */
} vw_tracking;

typedef struct vw_fusion_state {
    vw_tracking tracking; /* of the latest frame */
    vw_pose pose;         /* of the latest frame that was fused */
    int64_t frames;       /* pushed, the lost ones included */
    int64_t frames_lost;
    /* Of the latest frame; zero if it was not aligned to the model. */
    int iterations;         /* of ICP, over all levels */
    double inlier_fraction; /* of the pixels that fall on the model, those that agree with it */
    double residual;        /* weighted RMS point-to-plane distance, metres */
    /* Of the latest frame's brightness with the earlier picture that it was aligned to, up to 1;
     * zero if its colour had no part in its pose. */
    double color_correlation;

    /* False while the edges in the colour images miss those in depth. Colour then only steers where
     * the scene has too little shape. */
    bool color_is_registered;
    int64_t keyframes; /* that have their images */
    size_t keyframe_bytes;
    int64_t
        relocalisations; /* times that tracking resumed at a keyframe after lost frames or a jump */
    int64_t loops;       /* see vw_fusion_loop() */
    int64_t corrections; /* times that loops have moved the path */
} vw_fusion_state;

/* Owned by the fusion, and kept up to date by it. */
VW_API const vw_fusion_state *vw_fusion_get_state(const vw_fusion *fusion);

/* The poses of all fused frames, as they lie in the volume. Their times are frame numbers, which
 * count every push from zero. Owned by the fusion, and kept up to date by it. */
VW_API const vw_trajectory *vw_fusion_trajectory(const vw_fusion *fusion);

/* A verified revisit. */
typedef struct vw_loop {
    int64_t frame, earlier_frame;
    double drift;       /* metres by which the path had missed the place */
    double drift_angle; /* radians */
    bool is_outvoted;   /* other loops contradict it, so it has little effect */
} vw_loop;

/* Null unless `index` is below vw_fusion_state.loops. Valid until the next push. */
VW_API const vw_loop *vw_fusion_loop(const vw_fusion *fusion, int64_t index);

/* While frames come, corrections under two voxels are put off. This makes them, so call it before
 * taking the final path and mesh. More frames may follow. */
VW_API vw_status vw_fusion_settle(vw_fusion *fusion);

/* A second pass, for frames that can be read again. After a correction the volume holds the
 * keyframes alone, and is noisier than all the frames would make it. So if
 * vw_fusion_state.corrections is not zero after settling, call vw_fusion_rewind(), which empties
 * the volume, and give each frame and its number to vw_fusion_replay(), which fuses it at its place
 * on the path, or skips it if it was lost.
 *
 * If the pass cannot be finished, vw_fusion_settle() brings back the keyframes' volume. */
VW_API vw_status vw_fusion_rewind(vw_fusion *fusion);
VW_API vw_status vw_fusion_replay(vw_fusion *fusion, int64_t frame, const vw_tensor *depth,
                                  const vw_tensor *color);

/* Makes a fusion that adds another recording to a saved volume, perhaps from another sensor. Frames
 * are lost until one is relocalised in it, or brings its pose; a fast fusion only looks where the
 * last recording ended. The saved surface never moves. Its frames are not on the new path, and a
 * loop to one has an `earlier_frame` of -1.
 *
 * voxel_size and truncation are the file's, and first_pose has no effect. Null options are those
 * that it was saved with. */
VW_API vw_status vw_fusion_continue(vw_context *context, const char *path,
                                    const vw_fusion_options *options, vw_fusion **fusion);

/* As vw_volume_write(), with all that is needed to resume: the path, the keyframes and the loops.
 * `notes` is text of the caller's own, or null. */
VW_API vw_status vw_fusion_checkpoint(vw_fusion *fusion, const char *path, const char *notes);

/* Makes the fusion of a checkpoint again, on any device. On the same one, later frames give the
 * same bits as if there had been no break. Options, unless null, must be those that it was made
 * with, apart from memory_limit. A voxel_size or truncation of zero stands for the file's. */
VW_API vw_status vw_fusion_resume(vw_context *context, const char *path,
                                  const vw_fusion_options *options, vw_fusion **fusion);

/* Those of the checkpoint that it was resumed from; else empty. Owned by the fusion. */
VW_API const char *vw_fusion_notes(const vw_fusion *fusion);

/* The options in effect. Owned by the fusion. */
VW_API const vw_fusion_options *vw_fusion_get_options(const vw_fusion *fusion);

/* The volume, to raycast or mesh at any time. Owned by the fusion. */
VW_API vw_volume *vw_fusion_volume(vw_fusion *fusion);

/* Level 0 has the depth camera's size, and each further level half of it, rounded down. */
#define VW_PYRAMID_LEVELS 3

/* The maps measured from a frame, in the camera's axes, zero where they are not defined. */
typedef enum vw_frame_map {
    VW_FRAME_RAW_DEPTH, /* float32 [height, width], metres, as integrated; level 0 only */
    VW_FRAME_DEPTH,     /* float32 [height, width], metres, after the bilateral filter */
    VW_FRAME_VERTICES,  /* float32 [height, width, 3] */
    VW_FRAME_NORMALS,   /* float32 [height, width, 3], unit length, facing the camera */
    VW_FRAME_VALID,     /* uint8 [height, width], 1 where there is both a vertex and a normal */
} vw_frame_map;

/* A view of one map of the latest frame, on the fusion's device, valid until the next push. Heed
 * its strides: rows are padded and channels are separate planes. */
VW_API vw_status vw_fusion_map(vw_fusion *fusion, vw_frame_map map, int level, vw_tensor *view);

#endif
