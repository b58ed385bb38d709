/* Matrices of doubles on the host. They hold features, and also coordinates and row numbers, which
 * they hold exactly and cannot overflow. The fixture owns them. */
#ifndef VW_TESTS_SUPPORT_MATRIX_H
#define VW_TESTS_SUPPORT_MATRIX_H

#include "support/fixture.h"

typedef struct matrix {
    int64_t rows, columns;
    double *values;
} matrix;

#define MATRIX(columns, ...)                                                                       \
    ((matrix){COUNT(((double[]){__VA_ARGS__})) / (columns), (columns), (double[]){__VA_ARGS__}})

static inline double *row_of(matrix m, int64_t row)
{
    return m.values + row * m.columns;
}

static inline int64_t size_of(matrix m)
{
    return m.rows * m.columns;
}

matrix filled(int64_t rows, int64_t columns, double value);
matrix random_integers(int64_t rows, int64_t columns, int least, int greatest);

/* Between -1 and 1, and exact in `dtype`. */
matrix random_matrix(int64_t rows, int64_t columns, vw_dtype dtype);

/* One row or one column of `b` stands for all. */
matrix add(matrix a, matrix b);
matrix subtract(matrix a, matrix b);
matrix multiply(matrix a, matrix b);

matrix apply(double (*function)(double), matrix m);
matrix column_sums(matrix m);
matrix take_rows(matrix m, matrix rows);
matrix keep_rows(matrix m, matrix keep);
matrix stack(matrix above, matrix below);

/* Transposes each of the blocks that lie one above another. */
matrix transpose_blocks(matrix m, int64_t blocks);

/* To and from packed elements, rounding to the nearest and from halfway to the even. */
void encode(vw_dtype dtype, const double *values, int64_t count, void *elements);
void decode(vw_dtype dtype, const void *elements, int64_t count, double *values);
matrix rounded(matrix m, vw_dtype dtype);

/* The norm of the difference is at most `tolerance` times that of `expected`. NaN fails. */
#define assert_close(actual, expected, tolerance) compare(#actual, actual, expected, tolerance)
#define assert_same(actual, expected) compare(#actual, actual, expected, 0)

void compare(const char *name, matrix actual, matrix expected, double tolerance);

#endif
