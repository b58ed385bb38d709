/* Spaces of CPAB warps: continuous velocity fields that are affine in each cell of a tessellation.
 * docs/warp.md is the guide.
 *
 * In n dimensions, the velocity in cell c is A_c [x; 1], where A_c is n x (n + 1) with the offset
 * last. A field's "matrices" are those, row by row and cell after cell. They are a linear function
 * of its parameters, theta, and so are its velocities at the vertices.
 *
 * Arrays in this header are densely packed doubles in host memory. */
#ifndef VOXWELD_WARP_SPACE_H
#define VOXWELD_WARP_SPACE_H

#include <voxweld/tensor.h>

#define VW_WARP_MAX_DIMENSION 8

typedef struct vw_warp_space vw_warp_space;

/* The domain is cut into equal boxes, numbered with the first axis varying fastest. */
typedef enum vw_tessellation {
    /* Type I, to three dimensions: a box is one cell, four triangles or five tetrahedra, numbered
     * as in libcpab. The vertices are the boxes' corners, in the same order as the boxes, and then
     * in two dimensions their centres. */
    VW_SIMPLICES,
    /* Type II: a box is a cell. A field is then a sum of functions of one coordinate each, so its
     * vertices are the domain's lower corner and then those along each axis from it. */
    VW_BOXES,
} vw_tessellation;

typedef enum vw_basis {
    /* Each parameter is one component of one vertex's velocity, in their order; the components that
     * the constraints decide are left out. It is sparse, so it suits fine tessellations. */
    VW_BASIS_VERTICES,
    /* That basis after Gram-Schmidt on the matrices, so standard normal parameters give the same
     * fields as in libcpab. It is dense, and has at most VW_WARP_MAX_DENSE parameters. */
    VW_BASIS_ORTHONORMAL,
    /* difw's two, for one dimension with no constraint but perhaps a zero boundary. */
    VW_BASIS_DIFW_SPARSE,
    VW_BASIS_DIFW_RREF,
    VW_BASIS_GIVEN,
} vw_basis;

#define VW_WARP_MAX_DENSE 6144

typedef struct vw_warp_space_options {
    size_t size;
    int dimension;                    /* 2 by default */
    int boxes[VW_WARP_MAX_DIMENSION]; /* along each axis; 4 by default */
    vw_tessellation tessellation;
    double lower[VW_WARP_MAX_DIMENSION]; /* the domain; 0 to 1 by default */
    double upper[VW_WARP_MAX_DIMENSION];

    /* No velocity across the domain's sides, so points slide along them. True by default. */
    bool zero_boundary;
    bool volume_preserving;
    /* libcpab's constraints for a free boundary. Outside the domain a field goes on as in the
     * nearest box if that is continuous: for boxes, in one dimension, and with this in two.
     * Otherwise it is that of the domain's nearest point. */
    bool valid_outside;
    /* In one dimension: both ends have the same velocity. */
    bool equal_ends;
    /* Only the last coordinate moves: a warp of one dimension that varies with the others. */
    bool scalar;
    vw_basis basis;
    /* [n, n + 1], or null: the entries that are zero in every cell's matrix. */
    const bool *fixed;

    /* For VW_BASIS_GIVEN: [matrix values, basis_columns], as libcpab and difw keep it. Its columns
     * must be continuous fields that meet the constraints above, to float32's precision. */
    const double *basis_matrix;
    int64_t basis_columns;
} vw_warp_space_options;

VW_API void vw_warp_space_options_init(vw_warp_space_options *options, size_t size);

static inline vw_warp_space_options vw_warp_space_defaults(void)
{
    vw_warp_space_options options;
    vw_warp_space_options_init(&options, sizeof options);
    return options;
}

/* Its warps run on the context, which must outlive it. A large orthonormal basis is kept in the
 * kernels' cache. Constraints may leave no parameters, and then the only warp is the identity. Null
 * options are the defaults. */
VW_API vw_status vw_warp_space_create(vw_context *context, const vw_warp_space_options *options,
                                      vw_warp_space **space);

VW_API void vw_warp_space_destroy(vw_warp_space **space);

typedef struct vw_warp_space_info {
    vw_context *context;
    int dimension;
    int64_t cells, vertices, parameters;
    int64_t matrix_values;          /* cells * n * (n + 1) */
    const double *vertex_positions; /* [vertices, n] */
    /* [cells, n + 1]: those of each simplex. Null for boxes in more than one dimension. */
    const int32_t *cell_vertices;
    /* What it was made from, without any basis_matrix. */
    const vw_warp_space_options *options;
} vw_warp_space_info;

/* Owned by the space. */
VW_API const vw_warp_space_info *vw_warp_space_get_info(const vw_warp_space *space);

/* Three ways to give a field. */
typedef enum vw_field_form {
    VW_FIELD_THETA,    /* [parameters] */
    VW_FIELD_VERTICES, /* [vertices, n] */
    VW_FIELD_MATRICES, /* [cells, n, n + 1] */
} vw_field_form;

/* Converts `count` fields. Where the result cannot be exact, because matrices are not continuous or
 * a field is not in the space, it is a least-squares projection. The matrices of the unit vectors
 * are the basis, transposed. */
VW_API vw_status vw_warp_space_convert(const vw_warp_space *space, int64_t count,
                                       vw_field_form from_form, const double *from,
                                       vw_field_form to_form, double *to);

/* Carries `count` fields to another space on the same domain, through their velocities at its
 * vertices. That is exact if it has the same constraints and tessellation, with twice the boxes
 * along every axis. */
VW_API vw_status vw_warp_space_refine(const vw_warp_space *coarse, const vw_warp_space *fine,
                                      int64_t count, const double *coarse_theta,
                                      double *fine_theta);

/* Gaussian priors that favour smooth fields. With r the distance between two places, l the length
 * scale and s the deviation: */
typedef enum vw_prior_kind {
    /* Like components of two vertices' velocities have the covariance s^2 exp(-r^2 / 2 l^2), and
     * the field is then converted to theta. It means the same in any basis. */
    VW_PRIOR_VERTICES,
    /* The others are B^T S B, for the basis B and a covariance S of the matrices' entries, with r
     * between cells' centres. In libcpab's, like entries have s^2 exp(-r^2 / 2 l^2), and unlike
     * ones the same with 100 times the greatest r^2. difw's has r in place of r^2. */
    VW_PRIOR_LIBCPAB,
    VW_PRIOR_DIFW,
    /* cpabDiffeo's: like entries have s^2 exp(-r / l), with offset_deviation for s among the
     * offsets, and unlike ones are independent. */
    VW_PRIOR_EXPONENTIAL,
} vw_prior_kind;

typedef struct vw_prior_options {
    size_t size;
    vw_prior_kind kind;
    double length_scale;     /* in the domain's units; 0.1 by default */
    double deviation;        /* 1 by default; the peers call it output_variance */
    double offset_deviation; /* 1 by default */
} vw_prior_options;

VW_API void vw_prior_options_init(vw_prior_options *options, size_t size);

static inline vw_prior_options vw_prior_defaults(void)
{
    vw_prior_options options;
    vw_prior_options_init(&options, sizeof options);
    return options;
}

/* Writes theta's covariance, [parameters, parameters], for at most VW_WARP_MAX_DENSE of them. Null
 * options are the defaults. */
VW_API vw_status vw_warp_space_prior(const vw_warp_space *space, const vw_prior_options *options,
                                     double *covariance);

/* Draws `count` parameter vectors from a normal distribution. A null mean is zeros, and a null
 * covariance the identity; one that is singular will do. Vector i depends only on the seed and i.
 */
VW_API vw_status vw_warp_space_sample(const vw_warp_space *space, const double *mean,
                                      const double *covariance, uint64_t seed, int64_t count,
                                      double *theta);

#endif
