#ifndef VW_IO_CALIBRATION_FILE_H
#define VW_IO_CALIBRATION_FILE_H

#include "io/lens.h"

/* What is not given is zero. */
typedef struct vw_calibration_file {
    vw_lens lens;  /* the depth camera's, or the only one */
    vw_lens color; /* if the file has two */
    double depth_scale;
} vw_calibration_file;

vw_status vw_calibration_file_read(const char *path, vw_calibration_file *file);

#endif
