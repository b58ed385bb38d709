#include "fit/pyramid.h"

#include "core/elements.h"
#include "core/random.h"
#include "core/raster.h"
#include "fit/host.h"

#include <string.h>

enum {
    RANGE_SAMPLES = 1 << 16
};

static const double OUTLIERS = 0.002; /* at each end of the range */
static const double OCTAVE_BLUR = 0.4;
static const double LEVEL_BLUR = 0.6;

/* Into a lattice of the raster's shape. */
static vw_status copy_channel(const vw_raster *raster, int channel, const sample_lattice *to)
{
    const vw_tensor *samples = &raster->samples;
    vw_tensor from = *samples;
    from.shape[0] = 1;
    from.data = (char *)from.data + channel * from.strides[0] * vw_dtype_size(from.dtype);
    vw_tensor packed = from;
    packed.data = to->values;
    packed.dtype = VW_FLOAT32;
    packed.strides[0] = 1;
    for (int axis = 1; axis < packed.rank; axis++)
        packed.strides[axis] = packed.strides[axis - 1] * packed.shape[axis - 1];
    return vw_convert_elements(&from, &packed);
}

/* Of the values that are finite. */
static void find_extremes(const sample_lattice *lattice, float *least, float *most)
{
    const int64_t count = vw_lattice_samples(lattice);
    *least = INFINITY;
    *most = -INFINITY;
    for (int64_t i = 0; i < count; i++) {
        const float value = lattice->values[i];
        *least = isfinite(value) && value < *least ? value : *least;
        *most = isfinite(value) && value > *most ? value : *most;
    }
}

static vw_status make_grey(const vw_raster *raster, const char *name, vw_pyramid *pyramid)
{
    int shape[LATTICE_AXES];
    for (int axis = 0; axis < pyramid->domain.dimension; axis++)
        shape[axis] = (int)pyramid->grid.shape[axis];
    sample_lattice *grey = &pyramid->octaves[0];
    VW_LATTICE(channel);
    VW_TRY(vw_lattice_create(&pyramid->domain, shape, 1, grey));
    VW_TRY(vw_lattice_create(&pyramid->domain, shape, 1, &channel));
    const int64_t count = vw_lattice_samples(grey);
    int varied = 0;
    for (int index = 0; index < raster->samples.shape[0]; index++) {
        float least, most;
        VW_TRY(copy_channel(raster, index, &channel));
        find_extremes(&channel, &least, &most);
        if (!(least < most))
            continue;
        const float share = 1 / (float)++varied;
        for (int64_t i = 0; i < count; i++)
            grey->values[i] += share * (channel.values[i] - grey->values[i]);
    }
    return varied ? VW_OK
                  : VW_FAIL(VW_ERROR_ARGUMENT, "%s is blank: all its samples are alike", name);
}

static int compare_floats(const void *a, const void *b)
{
    return (*(const float *)a > *(const float *)b) - (*(const float *)a < *(const float *)b);
}

/* From samples at random places. A small thing on a plain ground is no outlier. */
static vw_status find_range(vw_pyramid *pyramid)
{
    const sample_lattice *grey = &pyramid->octaves[0];
    VW_HOST_ARRAYS(host);
    float *chosen;
    VW_TRY(VW_HOST_TAKE(&host, RANGE_SAMPLES, &chosen));
    int count = 0;
    for (int i = 0; i < RANGE_SAMPLES; i++) {
        const float value = grey->values[random_bits(0, i) % (uint64_t)vw_lattice_samples(grey)];
        if (isfinite(value))
            chosen[count++] = value;
    }
    qsort(chosen, count, sizeof *chosen, compare_floats);
    const int outliers = (int)(OUTLIERS * count);
    float low = chosen[outliers];
    float high = chosen[max_int(0, count - 1 - outliers)];
    if (low == high)
        find_extremes(grey, &low, &high);
    pyramid->low = low < high ? low : 0;
    pyramid->high = low < high ? high : 1;
    return VW_OK;
}

vw_status vw_pyramid_create(const vw_raster *raster, const char *name, vw_pyramid *pyramid)
{
    VW_TRY(vw_raster_check(raster, name));
    pyramid->grid = vw_raster_grid(raster);
    VW_TRY(vw_domain_of_grid(&pyramid->grid, name, &pyramid->domain));
    VW_TRY(make_grey(raster, name, pyramid));
    VW_TRY(find_range(pyramid));

    /* A wild sample would spread through every level. */
    sample_lattice *grey = &pyramid->octaves[0];
    const int64_t count = vw_lattice_samples(grey);
    const float least = (float)(2 * pyramid->low - pyramid->high);
    const float most = (float)(2 * pyramid->high - pyramid->low);
    for (int64_t i = 0; i < count; i++) {
        const float value = isfinite(grey->values[i]) ? grey->values[i] : (float)pyramid->low;
        grey->values[i] = value < least ? least : value > most ? most : value;
    }
    for (int axis = 0; axis < grey->dimension; axis++)
        pyramid->resolution = fmax(pyramid->resolution, grey->per_unit[axis]);
    return VW_OK;
}

void vw_pyramid_release(vw_pyramid *pyramid)
{
    for (int octave = 0; octave < VW_MAX_OCTAVES; octave++)
        vw_lattice_release(&pyramid->octaves[octave]);
}

vw_status vw_pyramid_level(vw_pyramid *pyramid, double resolution, sample_lattice *level)
{
    sample_lattice *octave = pyramid->octaves;
    const sample_lattice *last = octave + VW_MAX_OCTAVES - 1;
    double next = pyramid->resolution / 2;
    for (; next >= 2 * resolution && octave < last; octave++) {
        if (!octave[1].values)
            VW_TRY(vw_lattice_shrink(octave, next, OCTAVE_BLUR, octave + 1));
        next /= 2;
    }
    VW_TRY(vw_lattice_shrink(octave, resolution, LEVEL_BLUR, level));
    const int64_t count = vw_lattice_samples(level);
    const double scale = 1 / (pyramid->high - pyramid->low);
    for (int64_t i = 0; i < count; i++)
        level->values[i] = (float)((level->values[i] - pyramid->low) * scale);
    return VW_OK;
}
