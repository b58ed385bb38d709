/* What an alignment's matrix says of how well the pose is known. The matrix is a lower triangle
 * over a small rotation and a shift, as in track_job. */
#ifndef VW_FUSION_INFORMATION_H
#define VW_FUSION_INFORMATION_H

#include "core/geometry.h"
#include "fusion/normal_equations.h"

typedef struct vw_matrix6 {
    double at[UNKNOWNS][UNKNOWNS];
} vw_matrix6;

/* About the mean squared error that the least constrained motion causes, when it moves the scene,
 * `depth` metres away, by one. Near zero for a bare wall; a few hundredths for furniture. */
double vw_firmness(const double matrix[SUM_GRADIENT], double depth);

/* Along a bare wall the tracker holds still while the camera moves on, by an unknown distance for
 * each frame. This adds up the frames in which that may have happened. Starts as all zeros. */
typedef struct vw_slip {
    int frames;
    double spread[3][3]; /* the sum of their open directions, each times its own transpose */
} vw_slip;

/* Counts a frame that was aligned with that matrix, if it leaves a shift open. */
void vw_slip_add(vw_slip *slip, const double matrix[SUM_GRADIENT]);

/* How far the camera may have slipped, as a standard deviation. */
double vw_slip_metres(const vw_slip *slip);

/* The inverse covariance of a motion whose end was found with that matrix. */
vw_matrix6 vw_motion_information(const double matrix[SUM_GRADIENT], vw_gap motion,
                                 const vw_slip *slip);

#endif
