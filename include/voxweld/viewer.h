/* A viewer: meshes, points, voxels, images, warps and growing scans, in a window or with no
 * display. docs/view.md is the guide, and lists the keys. */
#ifndef VOXWELD_VIEWER_H
#define VOXWELD_VIEWER_H

#include <voxweld/deformation.h>
#include <voxweld/fusion.h>
#include <voxweld/sharing.h>
#include <voxweld/trajectory.h>

/* It has an OpenGL context of its own, which its calls make current. It serves the thread that
 * opened it, and all the windows of a process must belong to one thread. Opening one resets GLFW's
 * window hints. */
typedef struct vw_viewer vw_viewer;

typedef enum vw_view_mode {
    VW_VIEW_COLOR, /* or shaded, where there is no colour */
    VW_VIEW_SHADED,
    VW_VIEW_NORMALS, /* red to the right, green upwards and blue towards the eye */
} vw_view_mode;

/* Surfaces that face away from the eye. */
typedef enum vw_backs {
    VW_BACKS_AUTO, /* hidden where the normals point inwards, as a room's do */
    VW_BACKS_SHOWN,
    VW_BACKS_HIDDEN,
} vw_backs;

typedef struct vw_viewer_options {
    size_t size;
    int width, height; /* pixels; 1280 by 720 */
    bool headless;     /* no window: pictures are only read or written */
    vw_view_mode mode;
    vw_backs backs;
    double up[3];      /* the vertical; all zeros, the default, guesses it from the scene */
    double point_size; /* pixels, up to 64; zero, the default, follows the points' spacing */
    const char *title;
    /* As in vw_sharing_options. */
    vw_context *context;
    const vw_context_options *context_options;
} vw_viewer_options;

VW_API void vw_viewer_options_init(vw_viewer_options *options, size_t size);

static inline vw_viewer_options vw_viewer_defaults(void)
{
    vw_viewer_options options;
    vw_viewer_options_init(&options, sizeof options);
    return options;
}

/* Without OpenGL, or without a display for a window, it is VW_ERROR_UNAVAILABLE. Null options are
 * the defaults. */
VW_API vw_status vw_viewer_open(const vw_viewer_options *options, vw_viewer **viewer);

/* Its layers go with it. Release first what you have made from its sharing. */
VW_API void vw_viewer_close(vw_viewer **viewer);

/* Owned by the viewer. Its info has the context. */
VW_API vw_sharing *vw_viewer_sharing(vw_viewer *viewer);

/* Tensors are on the host or the viewer's device, with any dtype and strides. They have a row for
 * each of N points, and may be [height, width, columns] in place of [N, columns]. */
typedef struct vw_drawing {
    size_t size;
    const vw_tensor *positions; /* [N, 3] or [N, 2]. One that is not finite is left out. */
    const vw_tensor *triangles; /* [T, 3]; null for points or voxels */
    const vw_tensor *normals;   /* [N, 3], or null */

    /* At most one of these three. */
    const vw_tensor *colors; /* [N, 3] or [N, 4]: RGB up to 1, 255 or 65535 */
    /* [N] or [N, 1] on a ramp from blue to red, or [N, C] by three principal components. */
    const vw_tensor *features;
    const vw_tensor *labels; /* [N]: a colour for each number, and grey for the negative ones */

    const vw_tensor
        *batches; /* [N], or null: each item of a batch stands to the right of the last */
    /* Above zero, each point is a cube. Integer positions are then a sparse tensor's coordinates,
     * and others are put in the voxel that holds them. */
    double voxel_size;
    int64_t stride; /* that tensor's, which is a cube's side in voxels; 1 */
} vw_drawing;

/* The colour that a label is drawn in. */
VW_API void vw_label_color(int64_t label, uint8_t rgb[3]);

VW_API void vw_drawing_init(vw_drawing *drawing, size_t size);

static inline vw_drawing vw_drawing_of(const vw_tensor *positions)
{
    vw_drawing drawing;
    vw_drawing_init(&drawing, sizeof drawing);
    drawing.positions = positions;
    return drawing;
}

/* What a drawing became; owned by the viewer. Map its buffers to change it. They may be resized,
 * as long as every row that is drawn is there. */
typedef struct vw_layer {
    vw_shared *positions; /* float32 [N, 3], from `origin` */
    vw_shared *normals;   /* float32 [N, 3], or null */
    vw_shared *colors;    /* uint8 [N, 4], RGB and a byte that is ignored; or null */
    vw_shared *triangles; /* uint32 [T, 3], or null */
    double origin[3];     /* zeros, unless the positions were too far from there for float32 */
} vw_layer;

/* Each of these adds to the scene, and has read its input when it returns. `added` may be null. */
VW_API vw_status vw_viewer_add(vw_viewer *viewer, const vw_drawing *drawing,
                               const vw_layer **added);

VW_API vw_status vw_viewer_add_mesh(vw_viewer *viewer, const vw_mesh *mesh);

VW_API vw_status vw_viewer_add_trajectory(vw_viewer *viewer, const vw_trajectory *trajectory);

/* Shows pixels or a texture of the viewer's sharing, as they are at each drawing. They are
 * borrowed, and may be destroyed once the viewer is cleared or will draw no more. */
VW_API vw_status vw_viewer_add_image(vw_viewer *viewer, vw_shared *image);

typedef struct vw_animation {
    size_t size;
    /* Of the moving frame, or with `inverse` of the fixed one; null shows a grid alone. */
    const vw_raster *image;
    bool inverse;
    double time; /* at which it starts, and stays if there is no window; 1 */
} vw_animation;

VW_API void vw_animation_init(vw_animation *animation, size_t size);

static inline vw_animation vw_animation_defaults(void)
{
    vw_animation animation;
    vw_animation_init(&animation, sizeof animation);
    return animation;
}

/* Plays the flow of a deformation of one to three dimensions, from time 0 to 1 and back, in its
 * fixed frame. It may be of any context, and is copied. Null is the default animation. */
VW_API vw_status vw_viewer_add_warp(vw_viewer *viewer, const vw_deformation *deformation,
                                    const vw_animation *animation);

/* Removes all that was added. The camera stays where it is. */
VW_API void vw_viewer_clear(vw_viewer *viewer);

/* The camera sees 45 degrees from top to bottom. Until this is called, or the user moves it, it is
 * fitted to the scene. A null `target` is the scene's middle, and with both null it is fitted
 * again. */
VW_API vw_status vw_viewer_look(vw_viewer *viewer, const double eye[3], const double target[3]);

/* Follows the user's input, and draws. A window then shows the picture, at the display's pace.
 * It is an error while any of the scene's objects is mapped. */
VW_API vw_status vw_viewer_draw(vw_viewer *viewer);

/* False once the user has closed the window, and always if there is none. */
VW_API bool vw_viewer_is_open(const vw_viewer *viewer);

/* Sleeps until the window needs drawing again, and then returns true; or for at most `seconds`. */
VW_API bool vw_viewer_wait(vw_viewer *viewer, double seconds);

/* The latest picture, drawn first if the scene has changed: uint8 [height, width, 3] in host
 * memory, RGB, top row first. The viewer owns it until its next call. */
VW_API vw_status vw_viewer_read(vw_viewer *viewer, vw_tensor *picture);

/* The same into a file: JPEG if the name ends in .jpg or .jpeg, and otherwise PNG. */
VW_API vw_status vw_viewer_write(vw_viewer *viewer, const char *path);

/* A scan that is being watched as it grows. */
typedef struct vw_watch vw_watch;

typedef struct vw_watch_options {
    size_t size;
    /* A folder for a picture of each frame, frame-000000.png and so on, or null. They replace
     * those of an earlier recording. Fusion then goes
     * only as fast as they are written. */
    const char *record;
    int64_t frames; /* that are expected, for the caption; zero if that is not known */
} vw_watch_options;

VW_API void vw_watch_options_init(vw_watch_options *options, size_t size);

static inline vw_watch_options vw_watch_defaults(void)
{
    vw_watch_options options;
    vw_watch_options_init(&options, sizeof options);
    return options;
}

typedef void vw_scan_fn(void *user, vw_watch *watch);

/* Runs `scan` on a new thread, and draws on this one until it returns. The viewer's layers are not
 * drawn meanwhile. The scan must fuse on the viewer's device, but on another context than the
 * viewer's. If drawing fails, the scan goes on unseen, and the error is returned afterwards. Null
 * options are the defaults. */
VW_API vw_status vw_viewer_watch(vw_viewer *viewer, const vw_watch_options *options,
                                 vw_scan_fn *scan, void *user);

typedef enum vw_watch_order {
    VW_WATCH_GO_ON,
    VW_WATCH_RESET, /* start again with an empty volume */
    VW_WATCH_STOP,  /* the window was closed */
} vw_watch_order;

/* For `scan` to call after each frame. If the display is ready for another picture, this writes the
 * fusion's maps into its buffers. It waits only while the user has paused, or to record. */
VW_API vw_watch_order vw_watch_frame(vw_watch *watch, vw_fusion *fusion);

/* After the last frame: lets the user look round the model until they reset or close. With no
 * window it is VW_WATCH_STOP at once. */
VW_API vw_watch_order vw_watch_linger(vw_watch *watch, vw_fusion *fusion);

#endif
