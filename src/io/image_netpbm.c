/* PGM and PPM, as text or binary, and PFM. The header is the format's two letters, the width, the
 * height and one more number, with blanks and comments between them. */
#include "core/elements.h"
#include "io/field.h"
#include "io/image_codec.h"

#include <voxweld/geometry.h>

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum {
    MAX_WORD_BYTES = 40
};

static bool is_blank(int byte)
{
    return byte > 0 && strchr(" \t\r\n\f\v", byte);
}

/* Also takes the byte after the number, and gives it as `end`. */
static vw_status read_number(vw_input *input, double *number, int *end)
{
    int byte = vw_input_byte(input);
    for (bool in_comment = false; byte >= 0; byte = vw_input_byte(input)) {
        in_comment = byte == '#' || (in_comment && byte != '\n' && byte != '\r');
        if (!in_comment && !is_blank(byte))
            break;
    }
    char word[MAX_WORD_BYTES];
    int length = 0;
    for (; byte >= 0 && !is_blank(byte) && length < MAX_WORD_BYTES; byte = vw_input_byte(input))
        word[length++] = (char)byte;
    *end = byte;
    *number =
        length < MAX_WORD_BYTES ? vw_field_value((vw_field){.text = word, .length = length}) : NAN;
    if (!isfinite(*number))
        return VW_FAIL(VW_ERROR_FORMAT,
                       length ? "it is damaged: a number is not one" : "the file is cut short");
    return VW_OK;
}

static bool is_whole(double number, double least, double most)
{
    return number >= least && number <= most && number == floor(number);
}

static vw_status read_text_samples(vw_input *input, const vw_tensor *array)
{
    const int64_t count = vw_tensor_elements(array);
    for (int64_t i = 0; i < count; i++) {
        double sample;
        int end;
        VW_TRY(read_number(input, &sample, &end));
        if (!is_whole(sample, 0, UINT16_MAX))
            return VW_FAIL(VW_ERROR_FORMAT, "it holds the sample %g; they are 0 to 65535", sample);
        vw_store_elements(array->dtype, (char *)array->data + i * vw_dtype_size(array->dtype), 1, 1,
                          &sample);
    }
    return VW_OK;
}

static void flip_rows(const vw_tensor *array)
{
    const int64_t row = array->strides[0];
    uint32_t *top = array->data;
    for (uint32_t *bottom = top + (array->shape[0] - 1) * row; top < bottom; bottom -= row) {
        for (int64_t i = 0; i < row; i++, top++) {
            const uint32_t held = *top;
            *top = bottom[i];
            bottom[i] = held;
        }
    }
}

vw_status vw_netpbm_decode(vw_input *input, vw_tensor *array, double *white)
{
    const char format = (char)input->start[1];
    const bool is_float = format == 'f' || format == 'F';
    double width;
    double height;
    double last; /* the greatest sample; or for floats a scale, whose sign gives the byte order */
    int end;
    VW_TRY(vw_input_skip(input, 2));
    VW_TRY(read_number(input, &width, &end));
    VW_TRY(read_number(input, &height, &end));
    VW_TRY(read_number(input, &last, &end));
    if (!is_whole(width, 1, VW_MAX_IMAGE_SIDE) || !is_whole(height, 1, VW_MAX_IMAGE_SIDE))
        return VW_FAIL(VW_ERROR_FORMAT,
                       "the image is %.10gx%.10g pixels; each side must be 1 to %d", width, height,
                       VW_MAX_IMAGE_SIDE);
    if (!is_float && !is_whole(last, 1, UINT16_MAX))
        return VW_FAIL(VW_ERROR_FORMAT, "its greatest sample is %g; it must be 1 to 65535", last);

    const int64_t shape[3] = {(int64_t)height, (int64_t)width, strchr("36F", format) ? 3 : 1};
    const double samples = width * height * (double)shape[2];
    const vw_stored_type type = {is_float           ? VW_FLOAT32
                                 : last > UINT8_MAX ? VW_UINT16
                                                    : VW_UINT8,
                                 .swapped = (last > 0) != VW_HOST_IS_BIG_ENDIAN};
    const double bytes = samples * (double)vw_dtype_size(type.dtype);
    *white = is_float ? 1 : last;
    if (format == '2' || format == '3') {
        VW_TRY(vw_input_expect(input, samples));
        *array = vw_tensor_packed(VW_HOST, malloc((size_t)bytes), type.dtype, 3, shape);
        return array->data ? read_text_samples(input, array) : VW_OUT_OF_MEMORY();
    }
    /* One byte ends the header, but programs on Windows write two. */
    if (end == '\r' && (double)input->most_left > bytes)
        VW_TRY(vw_input_skip(input, 1));
    VW_TRY(vw_input_array(input, type, 3, shape, array));
    if (is_float)
        flip_rows(array);
    return VW_OK;
}
