#define VW_STEPS_FILE "view/table_steps.c"
#include "view/table_steps.h"

#ifndef __CUDACC_RTC__
#include <voxweld/viewer.h>
#endif

#include "core/atomic.h"

/* The 16-bit floats differ only in where the exponent ends. */
VW_INLINE double widen(uint32_t bits, int fraction_bits)
{
    const int all_ones = (1 << (15 - fraction_bits)) - 1;
    const int exponent = (int)(bits >> fraction_bits) & all_ones;
    const uint32_t one = 1u << fraction_bits;
    const double digits = (bits & (one - 1)) + (exponent ? one : 0);
    const int shift = max_int(exponent, 1) - all_ones / 2 - fraction_bits;
    const double size = exponent == all_ones ? nan("") : ldexp(digits, shift);
    return bits >> 15 ? -size : size;
}

VW_INLINE double read_integer(const number_table *table, int64_t at)
{
    if (table->bytes == 8)
        return (double)((const int64_t *)table->data)[at];
    const uint32_t bits = table->bytes == 1   ? ((const uint8_t *)table->data)[at]
                          : table->bytes == 2 ? ((const uint16_t *)table->data)[at]
                                              : ((const uint32_t *)table->data)[at];
    const uint32_t sign = table->kind == NUMBER_SIGNED ? 1u << (8 * table->bytes - 1) : 0;
    return (double)(bits ^ sign) - sign;
}

VW_INLINE int64_t row_start(const number_table *table, int row)
{
    return row / table->width * table->strides[0] + row % table->width * table->strides[1];
}

/* Zero beyond the last column. */
VW_INLINE double read_number(const number_table *table, int64_t start, int column)
{
    const int64_t at = start + column * table->strides[2];
    if (column >= table->columns)
        return 0;
    if (table->kind == NUMBER_UNSIGNED || table->kind == NUMBER_SIGNED)
        return read_integer(table, at);
    if (table->bytes == 2)
        return widen(((const uint16_t *)table->data)[at], table->kind == NUMBER_FLOAT ? 10 : 7);
    return table->bytes == 4 ? ((const float *)table->data)[at] : ((const double *)table->data)[at];
}

/* One row from each equal share, at a place that varies, so as not to fall in step with a scanner.
 */
VW_INLINE int scattered_row(const sample_pass *pass, int sample)
{
    const int64_t first = (int64_t)sample * pass->from.rows / pass->count;
    const int64_t end = (int64_t)(sample + 1) * pass->from.rows / pass->count;
    const uint32_t scrambled = ((uint32_t)sample * 0x9e3779b9u) >> 8;
    return (int)(first + scrambled % (end - first));
}

/* The shares are interleaved, so that neighbours do not compete. */
VW_INLINE int furthest_row(const sample_pass *pass, int sample)
{
    int furthest = sample;
    double greatest = 0;
    for (int row = sample; row < pass->from.rows; row += pass->count) {
        double squared = 0;
        for (int axis = 0; axis < 3; axis++) {
            const double away =
                read_number(&pass->from, row_start(&pass->from, row), axis) - pass->centre[axis];
            squared += away * away;
        }
        if (squared > greatest) {
            greatest = squared;
            furthest = row;
        }
    }
    return furthest;
}

VW_INLINE void sample_row(const sample_pass *pass, int sample)
{
    const int row = pass->goes_far ? furthest_row(pass, sample) : scattered_row(pass, sample);
    const int64_t start = row_start(&pass->from, row);
    for (int column = 0; column < pass->columns; column++)
        pass->to[(int64_t)sample * pass->columns + column] =
            read_number(&pass->from, start, column);
}
VW_STEP(sample_row, sample_pass)

VW_INLINE void position_row(const position_pass *pass, int row)
{
    const int64_t start = row_start(&pass->from, row);
    for (int axis = 0; axis < 3; axis++) {
        double value = place_coordinate(pass, read_number(&pass->from, start, axis), axis);
        if (axis == 0 && pass->batches.data)
            value +=
                pass->batch_shift * read_number(&pass->batches, row_start(&pass->batches, row), 0);
        pass->to[(int64_t)row * 3 + axis] = (float)value;
    }
}
VW_STEP(position_row, position_pass)

VW_INLINE void interleave_pixel(const interleave_pass *pass, int y, int x)
{
    for (int channel = 0; channel < 3; channel++)
        pass->to[((int64_t)y * pass->width + x) * 3 + channel] =
            pass->from[channel * pass->plane + y * pass->stride + x];
}
VW_SPLIT_STEP(interleave_pixel, interleave_pass)

VW_INLINE void corner_row(const corner_pass *pass, int row)
{
    for (int corner = 0; corner < 3; corner++) {
        const double index = read_number(&pass->from, row_start(&pass->from, row), corner);
        const bool is_vertex = index >= 0 && index < pass->vertices && index == floor(index);
        pass->to[(int64_t)row * 3 + corner] = is_vertex ? (uint32_t)index : 0;
        if (!is_vertex)
            lower_to(pass->first_bad, row);
    }
}
VW_STEP(corner_row, corner_pass)

#define UNKNOWN_GREY 0.35

/* NaN gives zero. */
VW_INLINE double saturate(double value)
{
    return value > 0 ? (value < 1 ? value : 1) : 0;
}

/* Deep blue, sky blue, green, yellow and red. */
VW_INLINE double ramp_color(double place, int channel)
{
    const double stops[5][3] = {{0.3, 0.4, 0.95},
                                {0.15, 0.72, 0.92},
                                {0.3, 0.8, 0.4},
                                {0.98, 0.85, 0.2},
                                {0.9, 0.25, 0.15}};
    if (place != place)
        return UNKNOWN_GREY;
    const double along = 4 * saturate(place);
    const int below = min_int((int)along, 3);
    return stops[below][channel] +
           (along - below) * (stops[below + 1][channel] - stops[below][channel]);
}

/* Steps of the golden ratio round the circle of hues keep any few labels far apart. */
VW_INLINE double label_color(double label, int channel)
{
    if (!(label >= 0))
        return UNKNOWN_GREY;
    const double blue = 0.58, golden = 0.6180339887;
    const double from_channel = blue + golden * label - channel / 3.0;
    const double hue_distance = fabs(from_channel - floor(from_channel + 0.5));
    const double brightness = 1 - 0.15 * fmod(label, 3.0);
    return brightness * (0.3 + 0.7 * saturate(2 - 6 * hue_distance));
}

VW_INLINE double mixed_color(const paint_pass *pass, int64_t start, int channel)
{
    const int columns = pass->from.columns;
    const double *weights = pass->weights + channel * (columns + 1);
    double sum = weights[columns];
    for (int column = 0; column < columns; column++)
        sum += weights[column] * read_number(&pass->from, start, column);
    return sum == sum ? sum : UNKNOWN_GREY;
}

VW_INLINE double painted(const paint_pass *pass, int64_t start, double first, int channel)
{
    switch (pass->kind) {
    case PAINT_COLORS:
        return pass->gain * read_number(&pass->from, start, pass->from.columns < 3 ? 0 : channel) +
               pass->bias;
    case PAINT_RAMP:
        if (pass->zero_is_missing && first == 0)
            return 0;
        return ramp_color(pass->gain * first + pass->bias, channel);
    case PAINT_MIXTURE:
        return mixed_color(pass, start, channel);
    default:
        return label_color(first, channel);
    }
}

VW_INLINE uint8_t to_byte(double brightness)
{
    return (uint8_t)(int)(255 * saturate(brightness) + 0.5);
}

VW_INLINE void paint_row(const paint_pass *pass, int row)
{
    const int64_t start = row_start(&pass->from, row);
    const double first = read_number(&pass->from, start, 0);
    uint8_t *color = pass->to + (int64_t)row * 4;
    for (int channel = 0; channel < 3; channel++)
        color[channel] = to_byte(painted(pass, start, first, channel));
    color[3] = 255;
}
VW_STEP(paint_row, paint_pass)

#ifndef __CUDACC_RTC__
void vw_label_color(int64_t label, uint8_t rgb[3])
{
    for (int channel = 0; channel < 3; channel++)
        rgb[channel] = to_byte(label_color((double)label, channel));
}
#endif

VW_INLINE void reach_block(const reach_pass *pass, int row)
{
    const int32_t *block = pass->blocks + (int64_t)row * 4;
    for (int i = 0; i < REACH_PLANES && block[3]; i++) {
        const double *plane = pass->planes[i];
        const int value =
            (int)ceil(plane[0] * block[0] + plane[1] * block[1] + plane[2] * block[2] + plane[3]);
        if (value > peek_int(&pass->greatest[i]))
            raise_to(&pass->greatest[i], value);
    }
}
VW_STEP(reach_block, reach_pass)
