/* Deformations: single warps that know where they act, so that they can be saved and applied to
 * data in host memory. docs/fitting.md is the guide.
 *
 * A deformation takes a point of a "fixed" frame along a CPAB flow, and then through an affine map,
 * into a "moving" frame. So it carries points and meshes from the fixed frame to the moving one,
 * and pulls rasters the other way. */
#ifndef VOXWELD_DEFORMATION_H
#define VOXWELD_DEFORMATION_H

#include <voxweld/mesh.h>
#include <voxweld/points.h>
#include <voxweld/raster.h>
#include <voxweld/warp_space.h>

typedef struct vw_deformation vw_deformation;

/* The raster whose samples are a frame's coordinates. All zeros if there is none. */
typedef struct vw_grid {
    int64_t shape[3]; /* x first, and zero beyond the dimension */
    vw_placement placement;
} vw_grid;

VW_API vw_grid vw_raster_grid(const vw_raster *raster);

typedef struct vw_deformation_frames {
    size_t size;
    const double *affine; /* [n, n + 1], with the offset last; null is the identity */
    vw_grid fixed, moving;
} vw_deformation_frames;

VW_API void vw_deformation_frames_init(vw_deformation_frames *frames, size_t size);

static inline vw_deformation_frames vw_deformation_frames_defaults(void)
{
    vw_deformation_frames frames;
    vw_deformation_frames_init(&frames, sizeof frames);
    return frames;
}

/* Copies the field of `theta`, in any basis, and runs on the space's context. The space need not
 * outlive it. Null frames are the defaults. */
VW_API vw_status vw_deformation_create(const vw_warp_space *space, const double *theta,
                                       const vw_deformation_frames *frames,
                                       vw_deformation **deformation);

VW_API void vw_deformation_destroy(vw_deformation **deformation);

typedef struct vw_deformation_info {
    int dimension;
    vw_warp_space *space; /* with a basis of vertices */
    const double *theta;
    const double *velocities;            /* [vertices, n] */
    const vw_deformation_frames *frames; /* whose affine is not null */
    /* From vw_register_rasters(): how well their edges then correlate, from 0 to 1, with a warning
     * in the log if that is poor. Otherwise NaN; files do not keep it. */
    double correlation;
} vw_deformation_info;

/* Owned by the deformation. */
VW_API const vw_deformation_info *vw_deformation_get_info(const vw_deformation *deformation);

/* .vwarp files, as docs/formats.md describes them. What is read gives the same bits as what was
 * written. */
VW_API vw_status vw_deformation_write(const char *path, const vw_deformation *deformation);
VW_API vw_status vw_deformation_read(vw_context *context, const char *path,
                                     vw_deformation **deformation);

typedef struct vw_deform_options {
    size_t size;
    bool inverse;
    /* Points and meshes are in the millimetres of the grids' placements, and not in samples. */
    bool world;
    /* Rasters take the nearest sample, as labels need, and not a multilinear blend. */
    bool nearest;
    /* Rasters go on as at their edges. By default they are zero outside. */
    bool extend;
    /* Of a raster's samples. */
    vw_progress_fn *progress;
    void *user;
} vw_deform_options;

VW_API void vw_deform_options_init(vw_deform_options *options, size_t size);

static inline vw_deform_options vw_deform_defaults(void)
{
    vw_deform_options options;
    vw_deform_options_init(&options, sizeof options);
    return options;
}

/* Moves the points in place. One that is not finite becomes NaN. In these three calls, null options
 * are the defaults. */
VW_API vw_status vw_deform_points(const vw_deformation *deformation,
                                  const vw_deform_options *options, vw_points *points);

/* Moves the vertices in place, and turns the normals with them. */
VW_API vw_status vw_deform_mesh(const vw_deformation *deformation, const vw_deform_options *options,
                                vw_mesh *mesh);

/* Resamples a raster of the moving frame on the fixed grid, keeping its dtype and channels.
 *
 * It need not be on the moving grid. If both are placed, they are matched in millimetres. Otherwise
 * a raster of another size is taken for the same view at another resolution, and the result is
 * scaled alike. Where the deformation has no grids, the result is on the raster's own. */
VW_API vw_status vw_deform_raster(const vw_deformation *deformation,
                                  const vw_deform_options *options, const vw_raster *raster,
                                  vw_raster **deformed);

typedef struct vw_random_options {
    size_t size;
    /* Where it acts: on a grid, or else on the box round some points of at most three dimensions.
     */
    vw_grid grid;
    const vw_points *points;
    /* The next two are shares of the longest side. */
    double strength;     /* the deviation of the velocity along each axis; 0.03 by default */
    double length_scale; /* how far apart two places still move alike; 0.2 by default */
    int boxes;           /* along the longest side; zero is 8, or 5 in three dimensions */
    bool zero_boundary;  /* true by default, so that nothing enters or leaves a picture */
    bool volume_preserving;
    uint64_t seed;
} vw_random_options;

VW_API void vw_random_options_init(vw_random_options *options, size_t size);

static inline vw_random_options vw_random_defaults(void)
{
    vw_random_options options;
    vw_random_options_init(&options, sizeof options);
    return options;
}

/* Draws `count` smooth random deformations, for augmenting data. Number i depends only on the
 * options and i. The field may have 2,048 parameters, as 22 x 22 or 7 x 7 x 7 boxes have. */
VW_API vw_status vw_deformation_random(vw_context *context, const vw_random_options *options,
                                       int count, vw_deformation **deformations);

/* What a picture of a deformation shows. Either pair may be null. */
typedef struct vw_overlay {
    size_t size;
    const vw_raster *fixed, *moving;
    const vw_points *fixed_points, *moving_points;
} vw_overlay;

VW_API void vw_overlay_init(vw_overlay *overlay, size_t size);

static inline vw_overlay vw_overlay_defaults(void)
{
    vw_overlay overlay;
    vw_overlay_init(&overlay, sizeof overlay);
    return overlay;
}

/* Draws a PNG of the fixed frame, with the moving data laid over it before and after, and with the
 * deformed grid. Of three dimensions it shows the three middle slices. A null overlay gives the
 * grid alone. */
VW_API vw_status vw_overlay_write(const char *path, const vw_deformation *deformation,
                                  const vw_overlay *overlay);

#endif
