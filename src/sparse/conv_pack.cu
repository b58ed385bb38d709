/* Lays the weights out as the convolution kernels read them, in their dtype and padded with zeros.
 */
#include "sparse/affine.h"
#include "sparse/staging.h"

/* Tensor cores leave a lane with two adjacent columns of every eight. Columns are dealt so that its
 * shares of four such tiles are one piece of the output. */
VW_INLINE int output_of_column(int column)
{
    const int tile = column / 8 % 4;
    const int lane = column / 2 % 4;
    return column / 32 * 32 + lane * PIECE + tile * 2 + column % 2;
}

/* Every load is made, of the last value if need be, so that all are under way at once. */
VW_INLINE piece read_run(const char *data, int dtype, int64_t start, int stride, int count)
{
    piece values;
    if (is_narrow(dtype)) {
        FOR_PIECE (i)
            values.at[i] =
                __uint_as_float(((const uint16_t *)data)[start + min_int(i, count - 1) * stride]);
        FOR_PIECE (i)
            values.at[i] = widen_pair(dtype, __float_as_uint(values.at[i])).x;
    } else {
        FOR_PIECE (i)
            values.at[i] = ((const real *)data)[start + min_int(i, count - 1) * stride];
    }
    FOR_PIECE (i)
        values.at[i] = i < count ? values.at[i] : 0;
    return values;
}

VW_INLINE piece read_weights(const pack_pass *pass, int slot, int first_input, int output)
{
    const weight_view *from = &pass->weights;
    const int count = pass->inputs - first_input;
    if (count <= 0 || output >= pass->outputs)
        return piece_of(0);
    piece weights = read_run(from->data, from->dtype, weight_index(from, slot, first_input, output),
                             from->input_stride, count);
    if (from->input_scale.data)
        multiply_piece(&weights, read_run(from->input_scale.data, from->input_scale.dtype,
                                          first_input, 1, count));
#if __CUDA_ARCH__ >= 800
    if (pass->tf32)
        FOR_PIECE (i)
            weights.at[i] = __uint_as_float(to_tf32(__float_as_uint(weights.at[i])));
#endif
    return weights;
}

VW_INLINE void pack_affine(const pack_pass *pass, int column, int padded_outputs)
{
    const matrix folded = {pass->affine, padded_outputs * (int64_t)sizeof(real), padded_outputs,
                           sizeof(real) == sizeof(float) ? ELEMENT_FLOAT32 : ELEMENT_FLOAT64, true};
    fold_affine(&pass->channels, column, &folded);
}

/* A thread for each vector. */
VW_KERNEL(PACK_THREADS) pack_weights(VW_ARGUMENT pack_pass pass)
{
    const panel_layout *layout = &pass.layout;
    const uint32_t index = blockIdx.x * PACK_THREADS + threadIdx.x;
    const int padded_outputs = layout->column_tiles * layout->columns;
    if (index == 0)
        *pass.next_tile = 0;
    if (pass.affine && index < padded_outputs / PIECE)
        pack_affine(&pass, index * PIECE, padded_outputs);

    const int column = index % layout->columns;
    const int vector = index / layout->columns % layout->vectors;
    const uint32_t panel = index / layout->columns / layout->vectors;
    const int step = panel % layout->steps;
    const int column_tile = panel / layout->steps % layout->column_tiles;
    const int slot = panel / layout->steps / layout->column_tiles;
    if (slot >= pass.slots)
        return;

    const int count = VECTOR_BYTES / element_size(pass.dtype);
    const int first_input = (step * layout->vectors + vector) * count;
    const int output = column_tile * layout->columns + output_of_column(column);
    const piece weights = read_weights(&pass, slot, first_input, output);
    char *to = pass.panels + (int64_t)panel * layout->columns * layout->vectors * VECTOR_BYTES +
               swizzled(layout->vectors * VECTOR_BYTES, 0, column, vector);
    const matrix target = {to, 0, count, pass.dtype, true};
    store_piece(&target, 0, 0, &weights);
}
