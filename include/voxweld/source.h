/* Frame sources: recordings on disk, recognised by their layout and decoded ahead on worker
 * threads, and raw frames from a pipe. docs/recordings.md describes both. What is assumed about
 * one goes to the log. */
#ifndef VOXWELD_SOURCE_H
#define VOXWELD_SOURCE_H

#include <voxweld/geometry.h>
#include <voxweld/tensor.h>

/* A source serves one thread at a time, and cannot be used or closed in a forked child. */
typedef struct vw_source vw_source;

/* OpenCV's k1, k2, p1, p2, k3, k4, k5 and k6. */
#define VW_DISTORTION_TERMS 8

typedef enum vw_depth_format {
    VW_DEPTH_UINT16,     /* little-endian in a pipe; a file says for itself what it holds */
    VW_DEPTH_UINT16_BIG, /* big-endian */
    VW_DEPTH_FLOAT32,    /* little-endian */
    VW_DEPTH_KINECT11,   /* a Kinect v1's raw disparity, in 16 bits; the only other for files */
    VW_DEPTH_KINECT11_PACKED, /* the same in 11 bits, the highest first */
} vw_depth_format;

/* A byte for each channel. */
typedef enum vw_color_format {
    VW_COLOR_RGB,
    VW_COLOR_BGR,
    VW_COLOR_RGBA,
    VW_COLOR_BGRA,
    VW_COLOR_GRAY,
} vw_color_format;

typedef struct vw_source_options {
    size_t size;

    /* fx, fy, cx, cy in pixels. All zeros, the default, takes them from the files below, or else
     * from the recording. Failing that, the colour camera has the depth camera's field of view. */
    double depth_intrinsics[4];
    double color_intrinsics[4];
    const char *intrinsics_file, *color_intrinsics_file; /* null */
    /* It is taken out of the frames. All zeros, the default, takes it from the intrinsics' file. */
    double depth_distortion[VW_DISTORTION_TERMS];
    double color_distortion[VW_DISTORTION_TERMS];
    double depth_scale; /* depth units per metre; zero, the default, takes the recording's */
    vw_depth_format depth_format;

    bool color; /* false never opens a colour file; true */
    /* False opens a recording whose intrinsics are unknown, with focal lengths of zero; true */
    bool require_intrinsics;

    const char *poses;    /* a file or a folder that stands in for the reference poses; null */
    bool world_to_camera; /* the poses in the files are; false */
    bool opengl_axes;     /* their cameras have y up and z backward; false */
    /* Makes it an error if the recording has no reference poses, or a file of them is damaged.
     * When false, the default, damage is a warning in the log. */
    bool require_poses;

    int threads; /* that decode; zero or less: vw_cpu_threads(). At most 16 are used. */

    /* For a pipe alone. Each frame is its depth image, then its colour image, with no header. */
    int depth_width, depth_height; /* zeros take them from `intrinsics_file` */
    int color_width, color_height; /* zeros for no colour */
    vw_color_format color_format;
    bool drop_frames; /* deliver the newest frame that has come, and never block the writer */

    /* Which frames to deliver, by position, as a Python slice picks them: `stop` is left out, and
     * a negative `start` or `stop` counts from the end. `step` is positive. 0, INT64_MAX and 1. */
    int64_t start, stop, step;
} vw_source_options;

VW_API void vw_source_options_init(vw_source_options *options, size_t size);

static inline vw_source_options vw_source_defaults(void)
{
    vw_source_options options;
    vw_source_options_init(&options, sizeof options);
    return options;
}

/* Opens the recording in the folder `path`. Null options are the defaults. */
VW_API vw_status vw_source_open(const char *path, const vw_source_options *options,
                                vw_source **source);

/* Reads raw frames from a file descriptor, which stays the caller's, until it ends. */
VW_API vw_status vw_source_open_pipe(int descriptor, const vw_source_options *options,
                                     vw_source **source);

VW_API void vw_source_close(vw_source **source);

typedef struct vw_source_info {
    /* "TUM", "7-Scenes", "Replica", "ScanNet", "Redwood", "folder" or "pipe" */
    const char *layout;
    int64_t frames; /* that one pass delivers: at least one; or zero for a pipe */
    vw_camera depth_camera;
    vw_camera color_camera; /* a width of zero if no frame comes with colour */
    double depth_scale;     /* depth units per metre */
    bool has_poses;         /* whether there are reference poses, for some frames at least */

    /* What is taken out of the frames. */
    double depth_distortion[VW_DISTORTION_TERMS];
    double color_distortion[VW_DISTORTION_TERMS];

    /* Where each came from: a file, or the first of several. Null if from none. */
    const char *depth_file, *color_file, *intrinsics_file, *color_intrinsics_file, *poses_file;
} vw_source_info;

/* Owned by the source. */
VW_API const vw_source_info *vw_source_get_info(const vw_source *source);

typedef struct vw_frame {
    int64_t number;         /* position in the whole recording or stream, from zero */
    double time;            /* seconds; the number in the file's name where there is no clock */
    const char *name;       /* the path of the depth image, or else words for a message */
    const vw_tensor *depth; /* uint16 or float32 [height, width], in host memory */
    const vw_tensor *color; /* uint8 [height, width, 3], RGB; null if none is near in time */
    const vw_pose *pose;    /* the recording's reference pose; null if it has no usable one */
} vw_frame;

/* Gives the next frame, or null after the last. The source owns it until the next call to this
 * function or to vw_source_seek(). After a frame fails, the next call goes on with the one that
 * follows it. */
VW_API vw_status vw_source_next(vw_source *source, const vw_frame **frame);

/* Goes on at one of the frames of a pass; zero starts another pass. Fails for a pipe. */
VW_API vw_status vw_source_seek(vw_source *source, int64_t index);

/* Ends a pipe's frames, even while vw_source_next() waits. Any thread or signal handler may call
 * it. A recording never waits for long, and goes on. */
VW_API void vw_source_interrupt(vw_source *source);

/* The reference pose of the frame with that number, if it has a usable one. */
VW_API bool vw_source_pose(const vw_source *source, int64_t number, vw_pose *pose);

/* Holds a few pairs of neighbouring depth frames against their reference poses. If they disagree,
 * it returns false and warns in the log, naming any other reading of the poses that fits. */
VW_API bool vw_source_check_poses(const vw_source *source);

#endif
