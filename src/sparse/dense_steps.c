#define VW_STEPS_FILE "sparse/dense_steps.c"

#include "sparse/dense_steps.h"
#include "sparse/piece.h"

VW_INLINE void copy_site(const dense_pass *pass, int row, int part)
{
    const int column = part * PIECE;
    const int32_t *coordinate = pass->coordinates + (int64_t)row * pass->width;
    int64_t first = column * pass->channel_stride;
    for (int i = 0; i < pass->width; i++)
        first += (coordinate[i] - pass->corner[i]) / pass->spacing[i] * pass->strides[i];

    piece values = pass->to_dense ? load_piece(&pass->features, row, column) : piece_of(0);
    FOR_CHANNELS (i) {
        const int64_t index = first + i * pass->channel_stride;
        if (column + i < pass->channels && pass->to_dense)
            store_value(pass->data, pass->dtype, index, CHANNEL(values.at, i));
        else if (column + i < pass->channels)
            CHANNEL(values.at, i) = load_value(pass->data, pass->dtype, index);
    }
    if (!pass->to_dense)
        store_piece(&pass->features, row, column, &values);
}
VW_SPLIT_STEP(copy_site, dense_pass)

/* Sites are numbered with the last axis varying fastest. */
VW_INLINE int64_t site_start(const dense_pass *pass, int site)
{
    int64_t start = 0;
    for (int i = pass->width - 1; i >= 0; site /= pass->shape[i--])
        start += site % pass->shape[i] * pass->strides[i];
    return start;
}

VW_INLINE void clear_site(const dense_pass *pass, int site, int channel)
{
    store_value(pass->data, pass->dtype, site_start(pass, site) + channel * pass->channel_stride,
                0);
}
VW_SPLIT_STEP(clear_site, dense_pass)

/* In one part. */
VW_INLINE void mark_site(const dense_pass *pass, int site, int part)
{
    const int64_t start = site_start(pass, site);
    bool keep = pass->keep_zeros;
    for (int channel = part; channel < pass->channels && !keep; channel++)
        keep = load_value(pass->data, pass->dtype, start + channel * pass->channel_stride) != 0;
    pass->marks[site] = keep;
}
VW_SPLIT_STEP(mark_site, dense_pass)

VW_INLINE void pack_site(const dense_pass *pass, int site, int column)
{
    const int row = pass->marks[site];
    if (pass->marks[site + 1] == row)
        return;
    for (int i = pass->width - 1; i > column; i--)
        site /= pass->shape[i];
    pass->coordinates[(int64_t)row * pass->width + column] =
        site % pass->shape[column] * pass->spacing[column];
}
VW_SPLIT_STEP(pack_site, dense_pass)
