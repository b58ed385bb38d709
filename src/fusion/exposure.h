/* How a frame's brightness relates to the guide's, from one iteration's sums. Matching means and
 * deviations needs no good alignment, so it serves from the first iteration on. */
#ifndef VW_FUSION_EXPOSURE_H
#define VW_FUSION_EXPOSURE_H

#include "fusion/normal_equations.h"

/* Levels of 255. Brightness is summed from mid grey, which keeps single precision exact enough. */
#define MID_GREY 128.0f
#define BRIGHTNESS_NOISE 1.5f
#define MIN_CONTRAST 3.0f /* a picture whose deviation is less shows nothing */

enum {
    MIN_SHARED_PIXELS = 50
};

typedef struct exposure_fit {
    bool is_known;      /* both pictures show something; the rest is zero otherwise */
    float gain, offset; /* guide = gain * frame + offset, from mid grey */
    float variance;     /* to be expected of a difference, in the guide's levels */
    float correlation;
} exposure_fit;

VW_INLINE exposure_fit fit_exposure(const double sums[SUMS])
{
    /* Most of what is unexplained lies at edges, whose pixels get a tolerance of their own. */
    const float share_away_from_edges = 0.25f;
    exposure_fit fit = {false, 0, 0, 0, 0};
    if (sums[SUM_SHARED] < MIN_SHARED_PIXELS)
        return fit;
    const float per_pixel = 1 / (float)sums[SUM_SHARED];
    const float frame_mean = (float)sums[SUM_F] * per_pixel;
    const float guide_mean = (float)sums[SUM_G] * per_pixel;
    const float frame_variance = (float)sums[SUM_FF] * per_pixel - frame_mean * frame_mean;
    const float guide_variance = (float)sums[SUM_GG] * per_pixel - guide_mean * guide_mean;
    const float covariance = (float)sums[SUM_FG] * per_pixel - frame_mean * guide_mean;
    if (fminf(frame_variance, guide_variance) < MIN_CONTRAST * MIN_CONTRAST)
        return fit;

    fit.is_known = true;
    fit.gain = sqrtf(guide_variance / frame_variance);
    fit.offset = guide_mean - fit.gain * frame_mean;
    fit.correlation = covariance * fit.gain / guide_variance;
    const float unexplained = 2 * guide_variance * (1 - fit.correlation);
    fit.variance = BRIGHTNESS_NOISE * BRIGHTNESS_NOISE + share_away_from_edges * unexplained;
    return fit;
}

#endif
