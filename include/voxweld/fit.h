/* Fitting CPAB warps to data: registration, monotone regression and the alignment of time series.
 * docs/fitting.md is the guide.
 *
 * Each fit goes from a coarse tessellation to a fine one, under a prior that favours smooth fields.
 * Data is in host memory. The same input gives the same bits on a device, at any thread count. */
#ifndef VOXWELD_FIT_H
#define VOXWELD_FIT_H

#include <voxweld/deformation.h>
#include <voxweld/series.h>

typedef enum vw_fit_method {
    VW_FIT_GRADIENT, /* finds the most probable warp */
    /* Draws a warp from the posterior, which differs with the seed. It is far slower, so its
     * tessellation is coarser by default. */
    VW_FIT_METROPOLIS,
} vw_fit_method;

/* How two rasters are compared. Each is first made grey. */
typedef enum vw_fit_measure {
    VW_MEASURE_AUTO,      /* the library's choice, which is the next */
    VW_MEASURE_GRADIENTS, /* edges should lie along edges, whatever their contrast */
    VW_MEASURE_MUTUAL,    /* mutual information: a grey level should predict the other's */
    VW_MEASURE_SQUARED,   /* grey levels should be equal */
} vw_fit_measure;

typedef struct vw_fit_options {
    size_t size;
    vw_fit_method method;
    /* Of the finest tessellation, along the longest side. Zero suits it to the data. */
    int boxes;
    /* The most evaluations for each tessellation. Zero suits them to the method. */
    int iterations;
    /* How far the prior outweighs the data, beside the default of 1. Try steps of ten. */
    double stiffness;
    bool zero_boundary;     /* nothing crosses the domain's sides: series keep their two ends */
    bool volume_preserving; /* in two or three dimensions */
    uint64_t seed;

    /* For registration. Both stages are on by default. */
    bool affine, flow;
    vw_fit_measure measure;

    /* For landmarks: the least error to expect of one, in the moving frame's units. Zero is 0.2% of
     * their spread. Greater errors are estimated. */
    double noise;
    /* For landmarks in rasters: [2], the fixed grid and the moving one; or null. */
    const vw_grid *grids;
    /* For landmarks: [n] each, the corners of the domain. If they are null, it is the fixed grid,
     * or else a box round the fixed landmarks. */
    const double *lower, *upper;

    /* For series: first give each channel of each a mean of 0 and a variance of 1. */
    bool standardize;

    vw_progress_fn *progress;
    void *user;
} vw_fit_options;

VW_API void vw_fit_options_init(vw_fit_options *options, size_t size);

static inline vw_fit_options vw_fit_defaults(void)
{
    vw_fit_options options;
    vw_fit_options_init(&options, sizeof options);
    return options;
}

/* Finds the deformation that takes each place in `fixed` to the same place in `moving`. They are
 * both images or both volumes, and may differ in size, dtype and channels. A sample that is NaN
 * counts as dark. In all these calls, null options are the defaults. */
VW_API vw_status vw_register_rasters(vw_context *context, const vw_raster *fixed,
                                     const vw_raster *moving, const vw_fit_options *options,
                                     vw_deformation **deformation);

/* The same for pairs of landmarks, in one to three dimensions. A pair with a NaN is left out.
 *
 * In one dimension this is monotone regression of `moving` on `fixed`. For a distribution function,
 * map the samples to 0..1, give that as the domain, and set zero_boundary and not affine. */
VW_API vw_status vw_register_points(vw_context *context, const vw_points *fixed,
                                    const vw_points *moving, const vw_fit_options *options,
                                    vw_deformation **deformation);

/* Only the library makes one. Its sets have a series for each one given, apart from the averages.
 */
typedef struct vw_alignment {
    /* One for each label, in order of first appearance, and as long as the longest series. */
    vw_series_set *averages;
    /* Each series as it was fitted: with its gaps bridged, and perhaps standardised. */
    vw_series_set *unaligned;
    /* Each series in its average's time, and with its average's label. */
    vw_series_set *aligned;
    /* For each sample of a series, where it falls among its average's samples, counted from zero.
     * These always rise, and without zero_boundary may pass either end. */
    vw_series_set *paths;
    /* The root mean square distance of the series from those averages: when they are only stretched
     * to one length, and when they are aligned. */
    double distance_before, distance_after;
    bool is_standardized;
} vw_alignment;

/* Aligns the series that share a label to one another, and averages them. Those with no label are
 * one class. Lengths may differ, and missing values are bridged by straight lines. */
VW_API vw_status vw_align_jointly(vw_context *context, const vw_series_set *set,
                                  const vw_fit_options *options, vw_alignment **alignment);

/* Aligns each series to every average of `training`, which vw_align_jointly() made with the same
 * options, and keeps the nearest. The result's labels are then a nearest-centroid classification;
 * those of `set` are not used. Differences of shape and of timing both count, and those less that
 * are usual within the training classes. */
VW_API vw_status vw_align_to_nearest(vw_context *context, const vw_series_set *set,
                                     const vw_alignment *training, const vw_fit_options *options,
                                     vw_alignment **alignment);

VW_API void vw_alignment_destroy(vw_alignment **alignment);

#endif
