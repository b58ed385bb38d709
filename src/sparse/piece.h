/* Pieces: a few adjacent channels of one row, as REAL numbers, whatever the dtype in memory. A
 * GPU's float is read from any of three dtypes; otherwise the dtype is REAL's own. */
#ifndef VW_SPARSE_PIECE_H
#define VW_SPARSE_PIECE_H

#include "core/real.h"
#include "sparse/element.h"

#ifdef __CUDACC_RTC__
#include "sparse/half.h"
#define PIECE GPU_PIECE
#else
#define PIECE CPU_PIECE
#endif

typedef struct piece {
    vreal at[PIECE / SIMD_LANES];
} piece;

/* Over a piece's vectors; and over its channels, of which CHANNEL() is one. */
/* NOLINTBEGIN(bugprone-macro-parentheses) */
#define FOR_PIECE(i)                                                                               \
    VW_UNROLL                                                                                      \
    for (int i = 0; i < PIECE / SIMD_LANES; i++)
#define FOR_CHANNELS(i)                                                                            \
    VW_UNROLL                                                                                      \
    for (int i = 0; i < PIECE; i++)
/* NOLINTEND(bugprone-macro-parentheses) */
#define CHANNEL(vectors, i) LANE((vectors)[(i) / SIMD_LANES], (i) % SIMD_LANES)

#ifdef __CUDACC_RTC__

VW_INLINE bool is_narrow(int dtype)
{
    return sizeof(real) == sizeof(float) && dtype != ELEMENT_FLOAT32;
}

VW_INLINE real load_value(const char *data, int dtype, int64_t index)
{
    return is_narrow(dtype) ? widen_pair(dtype, ((const uint16_t *)data)[index]).x
                            : ((const real *)data)[index];
}

VW_INLINE void store_value(char *data, int dtype, int64_t index, real value)
{
    if (is_narrow(dtype))
        ((uint16_t *)data)[index] = narrow_pair(dtype, value, 0);
    else
        ((real *)data)[index] = value;
}

typedef struct __align__(VECTOR_BYTES) aligned_piece
{
    piece values;
}
aligned_piece;

typedef struct __align__(VECTOR_BYTES) narrow_piece
{
    uint32_t pairs[PIECE / 2];
}
narrow_piece;

VW_INLINE bool is_whole_piece(const matrix *of, int column)
{
    return of->aligned && column + PIECE <= of->columns;
}

VW_INLINE piece load_whole_piece(const char *row, int dtype, int column)
{
    if (!is_narrow(dtype))
        return ((const aligned_piece *)row)[column / PIECE].values;
    const narrow_piece narrow = ((const narrow_piece *)row)[column / PIECE];
    piece values;
    VW_UNROLL
    for (int i = 0; i < PIECE / 2; i++) {
        const float2 pair = widen_pair(dtype, narrow.pairs[i]);
        values.at[2 * i] = pair.x;
        values.at[2 * i + 1] = pair.y;
    }
    return values;
}

VW_INLINE void store_whole_piece(char *row, int dtype, int column, const piece *values)
{
    if (!is_narrow(dtype)) {
        ((aligned_piece *)row)[column / PIECE] = aligned_piece{*values};
        return;
    }
    narrow_piece narrow;
    VW_UNROLL
    for (int i = 0; i < PIECE / 2; i++)
        narrow.pairs[i] = narrow_pair(dtype, values->at[2 * i], values->at[2 * i + 1]);
    ((narrow_piece *)row)[column / PIECE] = narrow;
}

#else

VW_INLINE real load_value(const char *data, int dtype, int64_t index)
{
    (void)dtype;
    return ((const real *)data)[index];
}

VW_INLINE void store_value(char *data, int dtype, int64_t index, real value)
{
    (void)dtype;
    ((real *)data)[index] = value;
}

VW_INLINE bool is_whole_piece(const matrix *of, int column)
{
    return column + PIECE <= of->columns;
}

VW_INLINE piece load_whole_piece(const char *row, int dtype, int column)
{
    (void)dtype;
    piece values;
    FOR_PIECE (i)
        values.at[i] = load_vreal((const real *)row + column + i * SIMD_LANES);
    return values;
}

VW_INLINE void store_whole_piece(char *row, int dtype, int column, const piece *values)
{
    (void)dtype;
    FOR_PIECE (i)
        store_vreal((real *)row + column + i * SIMD_LANES, values->at[i]);
}

#endif

VW_INLINE piece piece_of(real value)
{
    piece values;
    FOR_PIECE (i)
        values.at[i] = vreal_of(value);
    return values;
}

/* `column` is a multiple of PIECE. Columns past the last are zeros. */
VW_INLINE piece load_piece(const matrix *from, int64_t row, int column)
{
    const char *start = from->data + row * from->pitch;
    if (is_whole_piece(from, column))
        return load_whole_piece(start, from->dtype, column);
    piece values = piece_of(0);
    FOR_CHANNELS (i) {
        if (column + i >= from->columns)
            break;
        CHANNEL(values.at, i) = load_value(start, from->dtype, column + i);
    }
    return values;
}

VW_INLINE void store_piece(const matrix *to, int64_t row, int column, const piece *values)
{
    char *start = to->data + row * to->pitch;
    if (is_whole_piece(to, column)) {
        store_whole_piece(start, to->dtype, column, values);
        return;
    }
    FOR_CHANNELS (i)
        if (column + i < to->columns)
            store_value(start, to->dtype, column + i, CHANNEL(values->at, i));
}

VW_INLINE void add_piece(piece *sum, piece term)
{
    FOR_PIECE (i)
        sum->at[i] += term.at[i];
}

VW_INLINE void subtract_piece(piece *difference, piece term)
{
    FOR_PIECE (i)
        difference->at[i] -= term.at[i];
}

VW_INLINE void multiply_piece(piece *product, piece factor)
{
    FOR_PIECE (i)
        product->at[i] *= factor.at[i];
}

#endif
