#include "core/raster.h"

#include "core/elements.h"
#include "core/number.h"
#include "core/status.h"

#include <stdlib.h>

static vw_status check_shape(const vw_tensor *samples, const char *name)
{
    VW_TRY(vw_tensor_check_form(samples, name));
    if (samples->rank != 3 && samples->rank != 4)
        return VW_FAIL(VW_ERROR_ARGUMENT,
                       "%s is %s; a raster is [channels, X, Y] or [channels, X, Y, Z]", name,
                       vw_shape_of(samples).text);
    if (vw_tensor_elements(samples) == 0)
        return VW_FAIL(VW_ERROR_ARGUMENT, "%s is empty: it is %s", name, vw_shape_of(samples).text);
    return VW_OK;
}

/* Takes the samples' data, even on failure. */
static vw_status wrap(const vw_tensor *samples, vw_raster **raster)
{
    *raster = malloc(sizeof **raster);
    if (!*raster) {
        free(samples->data);
        return VW_OUT_OF_MEMORY();
    }
    **raster = (vw_raster){.samples = *samples};
    return VW_OK;
}

vw_status vw_raster_create(vw_dtype dtype, int channels, int dimension, const int64_t *shape,
                           vw_raster **raster)
{
    *raster = NULL;
    if (dimension != 2 && dimension != 3)
        return VW_FAIL(VW_ERROR_ARGUMENT, "a raster has 2 or 3 dimensions, not %d", dimension);
    int64_t slowest_first[4];
    for (int axis = 0; axis < dimension; axis++)
        slowest_first[axis] = shape[dimension - 1 - axis];
    slowest_first[dimension] = channels;
    const vw_tensor packed = vw_tensor_packed(VW_HOST, NULL, dtype, dimension + 1, slowest_first);
    vw_tensor samples = vw_tensor_reversed(&packed);
    VW_TRY(check_shape(&samples, "the raster"));

    samples.data = malloc(vw_tensor_span(&samples));
    if (!samples.data)
        return VW_FAIL(VW_ERROR_MEMORY, "out of host memory for a raster of %s",
                       vw_shape_of(&samples).text);
    return wrap(&samples, raster);
}

vw_status vw_raster_adopt(const vw_tensor *samples, vw_raster **raster)
{
    *raster = NULL;
    const vw_tensor given = vw_tensor_reversed(samples);
    vw_tensor packed = vw_tensor_packed(VW_HOST, given.data, given.dtype, given.rank, given.shape);
    if (!vw_tensor_is_packed(&given)) {
        const vw_status status = vw_pack_elements(&given, given.dtype, &packed);
        free(given.data);
        VW_TRY(status);
    }
    const vw_tensor ordered = vw_tensor_reversed(&packed);
    return wrap(&ordered, raster);
}

vw_status vw_raster_check(const vw_raster *raster, const char *name)
{
    if (!raster)
        return VW_FAIL(VW_ERROR_ARGUMENT, "%s is null", name);
    VW_TRY(check_shape(&raster->samples, name));
    if (!raster->samples.data || raster->samples.device.type != VW_DEVICE_CPU)
        return VW_FAIL(VW_ERROR_ARGUMENT, "%s has no samples on the host", name);
    for (int row = 0; row < 3 && raster->placement.space; row++)
        if (!vw_all_finite(raster->placement.to_world[row], 4))
            return VW_FAIL(VW_ERROR_ARGUMENT, "the placement of %s is not finite", name);
    return VW_OK;
}

void vw_raster_destroy(vw_raster **raster)
{
    if (!raster || !*raster)
        return;
    free((*raster)->samples.data);
    free(*raster);
    *raster = NULL;
}
