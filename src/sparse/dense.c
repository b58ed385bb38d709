/* Between sparse tensors and dense ones. */
#include <voxweld/sparse.h>

#include "core/options.h"
#include "device/tensor.h"
#include "sparse/dense_steps.h"
#include "sparse/points.h"
#include "sparse/reduce.h"

VW_OPTIONS_END_WITH(vw_dense_options, corner);

void vw_dense_options_init(vw_dense_options *options, size_t size)
{
    const vw_dense_options defaults = {0};
    vw_options_init(options, size, &defaults, sizeof defaults);
}

/* The dense tensor's axis for a column of the coordinates. */
static int axis_of(int column)
{
    return column ? column + 1 : 0;
}

static vw_status describe(vw_call *call, int dimension, const vw_tensor *dense, dense_pass *pass)
{
    VW_TRY(vw_check_on_device(call->context, dense, "dense"));
    VW_TRY(vw_check_dtype(call, dense, "dense"));
    bool usable = dense->rank == 2 + dimension;
    for (int axis = 0; usable && axis < dense->rank; axis++)
        usable = dense->shape[axis] <= INT32_MAX;
    if (!usable)
        return VW_FAIL(VW_ERROR_ARGUMENT,
                       "dense is %s; it must have a batch axis, a channel axis and %d more, each "
                       "shorter than 2^31",
                       vw_shape_of(dense).text, dimension);
    *pass = (dense_pass){.data = dense->data, .dtype = dense->dtype, .width = 1 + dimension};
    pass->channels = (int)dense->shape[1];
    pass->channel_stride = dense->strides[1];
    for (int i = 0; i < pass->width; i++) {
        pass->shape[i] = (int)dense->shape[axis_of(i)];
        pass->strides[i] = dense->strides[axis_of(i)];
        pass->spacing[i] = 1;
    }
    return VW_OK;
}

static vw_status count_sites(const dense_pass *pass, int *sites)
{
    double count = 1;
    for (int i = 0; i < pass->width; i++)
        count *= pass->shape[i];
    if (count > COORD_MAX_ROWS)
        return VW_FAIL(VW_ERROR_ARGUMENT, "dense has %.0f sites, and the most is %d", count,
                       COORD_MAX_ROWS);
    *sites = (int)count;
    return VW_OK;
}

static vw_status check_fit(vw_coords *coords, const dense_pass *pass)
{
    int32_t least[MAX_WIDTH];
    int32_t greatest[MAX_WIDTH];
    VW_TRY(vw_coords_get_bounds(coords, least, greatest));
    for (int i = 0; i < pass->width && coords->info.rows > 0; i++) {
        const int64_t corner = pass->corner[i];
        if (corner < 2LL * INT32_MIN || least[i] < corner ||
            (greatest[i] - corner) / pass->spacing[i] >= pass->shape[i])
            return VW_FAIL(VW_ERROR_ARGUMENT,
                           "the set does not fit in dense: column %d of its coordinates spans %d "
                           "to %d, and axis %d has %d sites, %d apart from a corner of %lld",
                           i, least[i], greatest[i], axis_of(i), pass->shape[i], pass->spacing[i],
                           (long long)corner);
    }
    return VW_OK;
}

static vw_status check_copy(vw_coords *coords, const vw_tensor *features,
                            const vw_dense_options *given, const vw_tensor *dense, dense_pass *pass)
{
    vw_dense_options options = vw_dense_defaults();
    vw_call call = {.context = vw_coords_context(coords)};
    VW_TRY(vw_options_read(&options, sizeof options, given, "vw_dense_defaults"));
    VW_TRY(describe(&call, coords->info.dimension, dense, pass));
    VW_TRY(vw_check_features(&call, features, "features", coords->info.rows, VW_ANY_CHANNELS,
                             &pass->features));
    if (pass->features.columns != pass->channels)
        return VW_FAIL(VW_ERROR_ARGUMENT, "dense has %d channels, but features has %d",
                       pass->channels, pass->features.columns);
    pass->coordinates = (int32_t *)coords->table.coordinates;
    for (int i = 1; i < pass->width; i++) {
        pass->corner[i] = options.corner[i - 1];
        pass->spacing[i] = options.keep_stride ? 1 : max_int(1, coords->info.tensor_stride[i - 1]);
    }
    return check_fit(coords, pass);
}

static vw_status clear(vw_context *context, const vw_tensor *dense, const dense_pass *pass)
{
    const size_t bytes = vw_tensor_elements(dense) * vw_dtype_size(dense->dtype);
    if (vw_tensor_span(dense) < bytes)
        return VW_FAIL(VW_ERROR_ARGUMENT, "the strides of dense make its elements overlap");
    if (vw_tensor_span(dense) == bytes)
        return vw_fill(context, dense->data, 0, bytes);
    int sites;
    VW_TRY(count_sites(pass, &sites));
    return VW_FOR_DTYPE(vw_each_clear_site, context, pass->dtype)(context, pass, sites,
                                                                  pass->channels);
}

vw_status vw_sparse_to_dense(vw_coords *coords, const vw_tensor *features,
                             const vw_dense_options *options, const vw_tensor *dense)
{
    VW_REQUIRE(coords);
    VW_REQUIRE(features);
    vw_context *context = vw_coords_context(coords);
    dense_pass pass;
    VW_TRY(check_copy(coords, features, options, dense, &pass));
    for (int axis = 0; axis < coords->info.dimension; axis++)
        if (pass.spacing[1 + axis] > 1 && coords->off_stride)
            return VW_FAIL(
                VW_ERROR_ARGUMENT,
                "the set has coordinates that are no multiple of its tensor stride, so "
                "two could share a site; use keep_stride, or insert with round_to_stride");
    VW_TRY(clear(context, dense, &pass));
    pass.to_dense = true;
    return VW_EACH_PIECE(copy_site, context, &pass, coords->info.rows, pass.features);
}

vw_status vw_sparse_from_dense(vw_coords *coords, const vw_tensor *dense,
                               const vw_dense_options *options, const vw_tensor *features)
{
    VW_REQUIRE(coords);
    VW_REQUIRE(features);
    dense_pass pass;
    VW_TRY(check_copy(coords, features, options, dense, &pass));
    return VW_EACH_PIECE(copy_site, vw_coords_context(coords), &pass, coords->info.rows,
                         pass.features);
}

vw_status vw_coords_insert_dense(vw_coord_manager *manager, const vw_tensor *dense, bool keep_zeros,
                                 const vw_insert_options *options, vw_coords **coords)
{
    VW_REQUIRE(coords);
    *coords = NULL;
    VW_REQUIRE(manager);
    vw_context *context = manager->context;
    vw_insert_options full;
    dense_pass pass;
    int sites;
    VW_TRY(vw_insert_options_read(manager, options, &full));
    VW_TRY(describe(&(vw_call){.context = context}, manager->dimension, dense, &pass));
    VW_TRY(count_sites(&pass, &sites));
    for (int i = 1; i < pass.width; i++) {
        pass.spacing[i] = full.tensor_stride[i - 1];
        if ((int64_t)(pass.shape[i] - 1) * pass.spacing[i] > INT32_MAX)
            return VW_FAIL(VW_ERROR_ARGUMENT,
                           "at that tensor_stride, the far end of dense is out of range for int32");
    }

    VW_SCRATCH(scratch, context);
    vw_draft draft = {manager, &scratch, .origin = "dense"};
    VW_TRY(vw_draft_start_marks(&draft, sites));
    pass.marks = draft.proposed.marks;
    pass.keep_zeros = keep_zeros;
    VW_TRY(VW_FOR_DTYPE(vw_each_mark_site, context, pass.dtype)(context, &pass, sites, 1));
    VW_TRY(vw_draft_count(&draft));
    pass.coordinates = (int32_t *)draft.table.coordinates;
    VW_TRY(VW_FOR_DTYPE(vw_each_pack_site, context, pass.dtype)(context, &pass, sites, pass.width));
    return vw_draft_insert(&draft, &full, coords);
}
