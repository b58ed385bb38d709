/* One picture's worth of a scan, in shared buffers. The display's thread maps them, the fusion's
 * fills them, and the display's unmaps and draws them. */
#ifndef VW_VIEW_SNAPSHOT_H
#define VW_VIEW_SNAPSHOT_H

#include "view/layer.h"

/* The buffers. Each raycast's four are in the order of vw_raycast. */
enum {
    VW_INPUT_COLORS, /* of the depth, on a ramp */
    VW_MEASURED_VERTICES,
    VW_MEASURED_NORMALS,
    VW_MODEL_DEPTH, /* from the sensor's place */
    VW_MODEL_VERTICES,
    VW_MODEL_NORMALS,
    VW_MODEL_COLORS,
    VW_FREE_DEPTH, /* from the user's */
    VW_FREE_VERTICES,
    VW_FREE_NORMALS,
    VW_FREE_COLORS,
    VW_SNAPSHOT_MAPS,
};

/* Where the user's camera is, or how it is to be placed. */
typedef struct vw_wish {
    vw_rig rig;
    vw_vector up;    /* or zero, for the sensor's */
    bool aims, fits; /* whether the rig's direction, and its place, follow the scan */
    int64_t changes; /* to any of this so far */
} vw_wish;

/* Starts as all zeros. */
typedef struct vw_snapshot {
    vw_shared *buffers[VW_SNAPSHOT_MAPS];
    vw_tensor maps[VW_SNAPSHOT_MAPS]; /* their data is valid while they are mapped */
    vw_area free_area;
    vw_camera sensor;

    vw_wish wish;     /* as it was granted */
    int coarseness;   /* pixels along the side of one ray's, in both raycasts */
    int64_t frame;    /* from one, with those that were not pushed */
    bool was_skipped; /* as that one was not */
    vw_fusion_state state;
    bool has_color;
    vw_polyline path;
} vw_snapshot;

/* On the display's thread: sizes the buffers for a picture, and maps them. */
vw_status vw_snapshot_lend(vw_sharing *sharing, vw_area picture, const vw_camera *sensor,
                           vw_snapshot *snapshot);

/* On the fusion's. The wish and the coarseness are set. It has finished when it returns. */
vw_status vw_snapshot_fill(vw_snapshot *snapshot, vw_fusion *fusion, const vw_trajectory *path);

/* On the display's, once they are unmapped: begins and flattens a picture. `rig` is null for the
 * snapshot's own. */
vw_status vw_snapshot_draw(vw_renderer *renderer, const vw_snapshot *snapshot, vw_area picture,
                           const vw_rig *rig, const vw_style *style, float text_scale);

void vw_snapshot_release(vw_snapshot *snapshot);

/* The part of a picture that is beside the three panels. */
vw_area vw_free_area(vw_area picture, const vw_camera *sensor);

#endif
