/* Reading data at one moved point, and the gradients of that. */
#ifndef VW_WARP_SAMPLING_H
#define VW_WARP_SAMPLING_H

#include "warp/sums.h"

/* The two samples round a position on each axis, and their weights. */
typedef struct stencil {
    int indices[AXES][2];
    real weights[AXES][2];
    real slopes[AXES][2]; /* of those, by the position in the domain */
} stencil;

/* `position` is from the domain's lower corner. NaN gives NaN weights at samples that exist. */
VW_INLINE stencil stencil_at(const field *in, const resampling *image, const real *position)
{
    stencil around;
    FOR_AXES (i) {
        const real scale = real_of(image->samples_per_unit[i]);
        const int last = image->data.shape[i] - 1;
        const real margin = image->zero_outside ? 1 : 0;
        const real at = position[i] * scale;
        const bool within = at >= -margin && at <= (real)last + margin;
        const real kept = within ? at : at > 0 ? (real)last + margin : -margin;
        const int highest = max_int(last - 1 + (int)margin, 0);
        const int below = min_int((int)kept - (kept < 0), highest);
        const real along = isnan(at) ? at : kept - (real)below;
        VW_UNROLL
        for (int side = 0; side < 2; side++) {
            const bool exists = below + side >= 0 && below + side <= last;
            around.indices[i][side] = exists ? below + side : 0;
            around.weights[i][side] = (real)exists * (side ? along : 1 - along);
            around.slopes[i][side] = exists && within ? (side ? scale : -scale) : 0 * along;
        }
    }
    return around;
}

/* Bit i of a corner is its side on axis i. */
VW_INLINE int64_t corner_offset(const field *in, const stencil *around, const int64_t *strides,
                                int corner)
{
    int64_t offset = 0;
    FOR_AXES (i)
        offset += around->indices[i][corner >> i & 1] * strides[i];
    return offset;
}

/* With the slope in place of the weight on one axis, or on none for -1. */
VW_INLINE real corner_weight(const field *in, const stencil *around, int corner, int sloped_axis)
{
    real weight = 1;
    FOR_AXES (i)
        weight *= (i == sloped_axis ? around->slopes : around->weights)[i][corner >> i & 1];
    return weight;
}

/* A sample of no weight is left out, even one that is not finite. */
VW_INLINE real weighed(real weight, real value)
{
    return weight == 0 ? 0 : weight * value;
}

/* NOLINTBEGIN(bugprone-macro-parentheses) */
#define FOR_CORNERS(c)                                                                             \
    UNROLL_IF_SMALL                                                                                \
    for (int c = 0, corners = 1 << DIMENSION_OF(in); c < corners; c++)
/* NOLINTEND(bugprone-macro-parentheses) */

/* Here and below, `target` is the offset of the point's first channel in the output. */
VW_INLINE void sample_linear(const field *in, const resampling *image, int item,
                             const real *position, int64_t target)
{
    const stencil around = stencil_at(in, image, position);
    const real *data = (const real *)image->data.data + item * image->data.item_stride;
    for (int channel = 0; channel < image->channels;
         channel++, data += image->data.channel_stride) {
        real sum = 0;
        FOR_CORNERS (corner)
            sum += weighed(corner_weight(in, &around, corner, -1),
                           data[corner_offset(in, &around, image->data.strides, corner)]);
        ((real *)image->output.data)[target + channel * image->output.channel_stride] = sum;
    }
}

#define COPY_AS(type)                                                                              \
    (((type *)image->output.data)[to] = found ? ((const type *)image->data.data)[from] : 0)

VW_INLINE void sample_nearest(const field *in, const resampling *image, int item,
                              const real *position, int64_t target)
{
    int64_t from = item * image->data.item_stride;
    bool found = true;
    FOR_AXES (i) {
        const real at = position[i] * real_of(image->samples_per_unit[i]) + (real)0.5;
        const int count = image->data.shape[i];
        const bool within = at >= 0 && at < (real)count;
        found &= within || (!image->zero_outside && !isnan(at));
        from += (within   ? min_int((int)at, count - 1)
                 : at > 0 ? count - 1
                          : 0) *
                image->data.strides[i];
    }
    for (int channel = 0; channel < image->channels;
         channel++, from += image->data.channel_stride) {
        const int64_t to = target + channel * image->output.channel_stride;
        if (image->element_bytes == 1)
            COPY_AS(uint8_t);
        else if (image->element_bytes == 2)
            COPY_AS(uint16_t);
        else if (image->element_bytes == 4)
            COPY_AS(uint32_t);
        else
            COPY_AS(uint64_t);
    }
}

/* Writes the loss's gradient by the position, and adds to that by the data if it is wanted. */
VW_INLINE void sample_backward(const field *in, const resampling *image, int item,
                               const real *position, int64_t target, real *gradient)
{
    const int n = DIMENSION_OF(in);
    const stencil around = stencil_at(in, image, position);
    int64_t packed[AXES];
    int64_t samples = 1;
    FOR_AXES (i) {
        gradient[i] = 0;
        packed[n - 1 - i] = samples;
        samples *= image->data.shape[n - 1 - i];
    }
    const real *data = (const real *)image->data.data + item * image->data.item_stride;
    for (int channel = 0; channel < image->channels;
         channel++, data += image->data.channel_stride) {
        const real upstream =
            ((const real *)image->output.data)[target + channel * image->output.channel_stride];
        if (upstream == 0)
            continue;
        FOR_CORNERS (corner) {
            const real value =
                upstream * data[corner_offset(in, &around, image->data.strides, corner)];
            FOR_AXES (i)
                gradient[i] += weighed(corner_weight(in, &around, corner, i), value);
        }
        if (!image->gradient.limbs)
            continue;
        const sum_target sums = target_of(&image->gradient, 0);
        const int64_t first =
            ((image->is_shared ? 0 : (int64_t)item) * image->channels + channel) * samples;
        FOR_CORNERS (corner)
            add_exactly(&sums, first + corner_offset(in, &around, packed, corner),
                        upstream * corner_weight(in, &around, corner, -1));
    }
}

#endif
