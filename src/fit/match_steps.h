/* Comparing series with averages that are read at warped times. */
#ifndef VW_FIT_MATCH_STEPS_H
#define VW_FIT_MATCH_STEPS_H

#include "device/step.h"

enum {
    MATCH_PARTS = 16 /* of a series */
};

typedef struct match_pair {
    int series, average;
} match_pair;

typedef struct match_pass {
    int length, channels;
    const float *series, *averages; /* [any, length, channels] */
    const match_pair *pairs;        /* [rows] */
    const float *times;             /* [rows, length]: from 0 to 1 along the average */
    float *squares;                 /* [rows, MATCH_PARTS]: sums of squared residuals */
    float *gradient;                /* [rows, length]: of half their total, by the times; or null */
} match_pass;

/* With MATCH_PARTS parts. */
VW_DECLARE_SPLIT_STEP(square_residuals, match_pass);

#endif
