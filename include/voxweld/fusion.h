/* Fusion: depth frames in; camera poses and a volume out. docs/fusion.md has the method.
 *
 * The same frames and options on the same device give the same bits, at any thread count. */
#ifndef VOXWELD_FUSION_H
#define VOXWELD_FUSION_H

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
 * A lost frame is not an error: see vw_fusion_state. One with a known pose is never lost.
 * On VW_ERROR_ARGUMENT and VW_ERROR_MEMORY the
 * frame is left out and all that was fused before stays usable. */
VW_API vw_status vw_fusion_push(vw_fusion *fusion, const vw_tensor *depth, const vw_tensor *color,
                                const vw_pose *pose);

typedef enum vw_tracking {
    VW_TRACKING_OK = 0,        /* the frame has a pose and is fused */
    VW_TRACKING_NO_DEPTH,      /* lost: too few pixels have a depth in range */
    VW_TRACKING_NO_OVERLAP,    /* lost: too little of the frame falls on the model */
    VW_TRACKING_NOT_CONVERGED, /* lost: no pose was found at which frame and model agree */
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
} vw_fusion_state;

/* Owned by the fusion, and kept up to date by it. */
VW_API const vw_fusion_state *vw_fusion_get_state(const vw_fusion *fusion);

/* The volume, to raycast or mesh at any time. Owned by the fusion. */
VW_API vw_volume *vw_fusion_volume(vw_fusion *fusion);

/* Level 0 has the depth camera's size, and each further level half of it, rounded down. */
#define VW_PYRAMID_LEVELS 3

/* The maps measured from a frame, in the camera's axes, zero where they are not defined. */
typedef enum vw_frame_map {
    VW_MAP_RAW_DEPTH, /* float32 [height, width], metres, as integrated; level 0 only */
    VW_MAP_DEPTH,     /* float32 [height, width], metres, after the bilateral filter */
    VW_MAP_VERTICES,  /* float32 [height, width, 3] */
    VW_MAP_NORMALS,   /* float32 [height, width, 3], unit length, facing the camera */
    VW_MAP_VALID,     /* uint8 [height, width], 1 where there is both a vertex and a normal */
} vw_frame_map;

/* A view of one map of the latest frame, on the fusion's device, valid until the next push. Heed
 * its strides: rows are padded and channels are separate planes. */
VW_API vw_status vw_fusion_map(vw_fusion *fusion, vw_frame_map map, int level, vw_tensor *view);

#endif
