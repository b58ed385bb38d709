/* A batch of flows that are being fitted, on ever finer tessellations of one domain. */
#ifndef VW_FIT_FLOWS_H
#define VW_FIT_FLOWS_H

#include "fit/domain.h"
#include "fit/job.h"
#include "fit/objective.h"
#include "fit/roughness.h"

/* Set the first five, and then tessellate. */
typedef struct vw_flows {
    const vw_job *job;
    vw_domain domain;
    vw_roughness roughness; /* before the options' stiffness */
    int items;
    int first_item; /* in some larger batch, so that each has a random walk of its own */

    vw_warp_space *space;
    int size;         /* its parameters */
    double *theta;    /* [items, size] */
    double *energies; /* [items], prior included, once they have been improved */
    vw_linear prior;
} vw_flows;

#define VW_FLOWS(name) __attribute__((cleanup(vw_flows_release))) vw_flows name

void vw_flows_release(vw_flows *flows);

/* Carries the fields over to a new tessellation. The first time, they are zero. */
vw_status vw_flows_tessellate(vw_flows *flows, int boxes);

/* Where a trial's flows take some points. */
typedef struct vw_motion {
    const float *moved; /* [count, points, n] on the device */
    /* Null, or else to be written: the energies' gradient by those is this, of the same shape,
     * times each item's gain. So an energy can be any function of a sum over the points. */
    float *gradient;
    double *gains; /* [count] */
} vw_motion;

/* How well flows fit the data. */
typedef struct vw_data_term {
    const float *points; /* [point_count, n] on the device, in unit coordinates */
    int point_count;
    /* Writes the trial's energies. */
    vw_status (*compare)(void *user, const vw_trial *trial, const vw_motion *motion);
    void *user;
    int evaluations; /* that gradients usually need */
    double detail;   /* the size of the data's smallest features */
} vw_data_term;

/* The energies of the data alone, and with the prior. */
vw_status vw_flows_compare(const vw_flows *flows, const vw_data_term *term, const vw_trial *trial);
vw_status vw_flows_evaluate(const vw_flows *flows, const vw_data_term *term, const vw_trial *trial);

/* By the options' method. */
vw_status vw_flows_improve(vw_flows *flows, const vw_data_term *term);

#endif
