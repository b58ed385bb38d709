/* Measure: from a sensor's images to a pyramid of vertex and normal maps. */
#ifndef VW_FUSION_MEASURE_H
#define VW_FUSION_MEASURE_H

#include <voxweld/fusion.h>

#include "core/pool.h"
#include "core/simd.h"
#include "device/upload.h"
#include "fusion/frame_maps.h"

/* Starts as all zeros, and can be destroyed after a failed creation. */
typedef struct vw_measurer {
    frame_maps maps;
    vw_upload depth, color;
    char *storage; /* of all the planes */
} vw_measurer;

/* `format` is in device memory, and the caller sets it for each frame. */
vw_status vw_measurer_create(vw_context *context, const vw_fusion_options *options, int detail,
                             const frame_format *format, vw_measurer *measurer);

void vw_measurer_destroy(vw_context *context, vw_measurer *measurer);

/* Checks a frame's images and queues their copies. `color` may be null. */
vw_status vw_measurer_upload(vw_context *context, vw_measurer *measurer, const vw_tensor *depth,
                             const vw_tensor *color);

vw_status vw_measure(vw_context *context, const frame_maps *maps);

vw_status vw_measured_map(const vw_context *context, const frame_maps *maps, vw_frame_map map,
                          int level, vw_tensor *view);

VW_SIMD_DECLARE(vw_measure_cpu, vw_pool *pool, const frame_maps *maps);

#endif
