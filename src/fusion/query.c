#include "core/status.h"
#include "device/buffers.h"
#include "device/tensor.h"
#include "fusion/query_steps.h"
#include "fusion/volume.h"

enum {
    MAX_POINTS = 1 << 30
};

vw_status vw_query(vw_context *context, const query_pass *pass)
{
    const int lanes = vw_on_gpu(context) ? 1 : LANES;
    return vw_each_query_points(context, pass, groups_of(pass->count, lanes));
}

static vw_status check_result(const vw_context *context, const vw_tensor *result, const char *name,
                              int count, int rank, float **data)
{
    if (!result)
        return VW_OK;
    VW_TRY(vw_check_on_device(context, result, name));
    const int64_t shape[] = {count, 3};
    if (result->dtype != VW_FLOAT32 || result->rank != rank || result->shape[0] != count ||
        (rank == 2 && result->shape[1] != 3) || !vw_tensor_is_packed(result))
        return VW_FAIL(VW_ERROR_ARGUMENT, "%s is %s %s; it must be densely packed float32 %s", name,
                       vw_dtype_name(result->dtype), vw_shape_of(result).text,
                       vw_shape_as_text(rank, shape).text);
    *data = result->data;
    return VW_OK;
}

vw_status vw_volume_query(vw_volume *volume, const vw_tensor *points, const vw_tensor *distances,
                          const vw_tensor *gradients, const vw_tensor *weights,
                          const vw_tensor *colors)
{
    VW_REQUIRE(volume);
    vw_context *context = volume->context;
    VW_TRY(vw_check_given(context, points, "points"));
    if ((points->dtype != VW_FLOAT32 && points->dtype != VW_FLOAT64) || points->rank != 2 ||
        points->shape[1] != 3 || points->shape[0] > MAX_POINTS)
        return VW_FAIL(VW_ERROR_ARGUMENT,
                       "points is %s %s; it must be float32 or float64 [N, 3], with N at most %d",
                       vw_dtype_name(points->dtype), vw_shape_of(points).text, MAX_POINTS);
    query_pass pass = {
        .grid = volume->grid,
        .are_doubles = points->dtype == VW_FLOAT64,
        .point_stride = points->strides[0],
        .axis_stride = points->strides[1],
        .count = (int)points->shape[0],
        .scale = 1,
    };
    VW_TRY(check_result(context, distances, "distances", pass.count, 1, &pass.distances));
    VW_TRY(check_result(context, gradients, "gradients", pass.count, 2, &pass.gradients));
    VW_TRY(check_result(context, weights, "weights", pass.count, 1, &pass.weights));
    VW_TRY(check_result(context, colors, "colors", pass.count, 2, &pass.colors));
    VW_SCRATCH(scratch, context);
    VW_TRY(vw_bring_to_device(&scratch, points, &pass.points));
    return vw_query(context, &pass);
}
