/* Settling what a source's sensor is: from the options, or else the recording's files, or else
 * what its data set publishes. */
#ifndef VW_IO_CALIBRATION_H
#define VW_IO_CALIBRATION_H

#include "io/recording.h"

#include <voxweld/source.h>

typedef enum vw_depth_unit {
    VW_UNIT_OF_LAYOUT, /* integers */
    VW_UNIT_METRES,    /* floats */
    VW_UNIT_DISPARITY, /* which is turned into millimetres */
} vw_depth_unit;

/* Sets the cameras, their distortion and the depth scale in `info`, which has the cameras' sizes.
 * Puts the options' files in place of the recording's. `name` is the source's, for messages. */
vw_status vw_calibrate(const char *name, vw_recording *recording, const vw_source_options *options,
                       vw_depth_unit unit, vw_source_info *info);

#endif
