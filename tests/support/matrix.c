#include "support/matrix.h"

matrix filled(int64_t rows, int64_t columns, double value)
{
    const matrix m = {rows, columns, host_memory(rows * columns, sizeof(double))};
    for (int64_t i = 0; value != 0 && i < size_of(m); i++)
        m.values[i] = value;
    return m;
}

matrix random_integers(int64_t rows, int64_t columns, int least, int greatest)
{
    const matrix m = filled(rows, columns, 0);
    for (int64_t i = 0; i < size_of(m); i++)
        m.values[i] = random_int(least, greatest);
    return m;
}

matrix random_matrix(int64_t rows, int64_t columns, vw_dtype dtype)
{
    const matrix m = filled(rows, columns, 0);
    for (int64_t i = 0; i < size_of(m); i++)
        m.values[i] = uniform(-1, 1);
    return rounded(m, dtype);
}

static matrix combine(matrix a, char operation, matrix b)
{
    const matrix result = filled(a.rows, a.columns, 0);
    for (int64_t row = 0; row < a.rows; row++) {
        for (int64_t column = 0; column < a.columns; column++) {
            const double x = row_of(a, row)[column];
            const double y = row_of(b, b.rows == 1 ? 0 : row)[b.columns == 1 ? 0 : column];
            row_of(result, row)[column] =
                operation == '*' ? x * y : x + (operation == '+' ? y : -y);
        }
    }
    return result;
}

matrix add(matrix a, matrix b)
{
    return combine(a, '+', b);
}

matrix subtract(matrix a, matrix b)
{
    return combine(a, '-', b);
}

matrix multiply(matrix a, matrix b)
{
    return combine(a, '*', b);
}

matrix apply(double (*function)(double), matrix m)
{
    const matrix result = filled(m.rows, m.columns, 0);
    for (int64_t i = 0; i < size_of(m); i++)
        result.values[i] = function(m.values[i]);
    return result;
}

matrix column_sums(matrix m)
{
    const matrix sums = filled(1, m.columns, 0);
    for (int64_t i = 0; i < size_of(m); i++)
        sums.values[i % m.columns] += m.values[i];
    return sums;
}

matrix take_rows(matrix m, matrix rows)
{
    const matrix taken = filled(rows.rows, m.columns, 0);
    for (int64_t i = 0; i < rows.rows; i++)
        memcpy(row_of(taken, i), row_of(m, (int64_t)rows.values[i]), m.columns * sizeof(double));
    return taken;
}

matrix keep_rows(matrix m, matrix keep)
{
    matrix rows = filled(m.rows, 1, 0);
    rows.rows = 0;
    for (int64_t i = 0; i < m.rows; i++)
        if (keep.values[i] != 0)
            rows.values[rows.rows++] = (double)i;
    return take_rows(m, rows);
}

matrix stack(matrix above, matrix below)
{
    const matrix both = filled(above.rows + below.rows, below.columns, 0);
    memcpy(both.values, above.values, size_of(above) * sizeof(double));
    memcpy(row_of(both, above.rows), below.values, size_of(below) * sizeof(double));
    return both;
}

matrix transpose_blocks(matrix m, int64_t blocks)
{
    const int64_t height = m.rows / blocks;
    const matrix turned = filled(blocks * m.columns, height, 0);
    for (int64_t row = 0; row < m.rows; row++)
        for (int64_t column = 0; column < m.columns; column++)
            row_of(turned, row / height * m.columns + column)[row % height] =
                row_of(m, row)[column];
    return turned;
}

/* The 16-bit dtypes differ only in how many of their bits are the fraction's. */
static int fraction_bits(vw_dtype dtype)
{
    return dtype == VW_FLOAT16 ? 10 : 7;
}

/* ldexp() would take most of the tests' time. */
static double two_to_the(int exponent)
{
    const uint64_t bits = (uint64_t)(1023 + exponent) << 52;
    double power;
    memcpy(&power, &bits, sizeof power);
    return power;
}

static uint16_t to_16_bits(double value, int fraction)
{
    const int bias = (1 << (14 - fraction)) - 1;
    const int sign = signbit(value) ? 0x8000 : 0;
    if (!(fabs(value) < two_to_the(bias + 1)))
        return sign | (2 * bias + 1) << fraction | (isnan(value) ? 1 << (fraction - 1) : 0);
    const int exponent = fabs(value) < two_to_the(1 - bias) ? 1 - bias : ilogb(value);
    /* The leading one, and any carry from rounding, add to the exponent. */
    const int steps = (int)rint(fabs(value) * two_to_the(fraction - exponent));
    return sign | (((exponent + bias - 1) << fraction) + steps);
}

static double from_16_bits(uint16_t bits, int fraction)
{
    const int bias = (1 << (14 - fraction)) - 1;
    const int exponent = (bits & 0x7FFF) >> fraction;
    const int steps = bits & ((1 << fraction) - 1);
    const double sign = 1 - 2 * (bits >> 15);
    if (exponent == 2 * bias + 1)
        return steps ? NAN : sign * INFINITY;
    return sign * (exponent ? (1 << fraction) + steps : 2 * steps) *
           two_to_the(exponent - bias - fraction);
}

void encode(vw_dtype dtype, const double *values, int64_t count, void *elements)
{
    for (int64_t i = 0; i < count; i++) {
        if (dtype == VW_FLOAT64)
            ((double *)elements)[i] = values[i];
        else if (dtype == VW_FLOAT32)
            ((float *)elements)[i] = (float)values[i];
        else if (dtype == VW_INT64)
            ((int64_t *)elements)[i] = (int64_t)values[i];
        else if (dtype == VW_INT32)
            ((int32_t *)elements)[i] = (int32_t)values[i];
        else if (dtype == VW_UINT8)
            ((uint8_t *)elements)[i] = (uint8_t)values[i];
        else
            ((uint16_t *)elements)[i] = to_16_bits(values[i], fraction_bits(dtype));
    }
}

void decode(vw_dtype dtype, const void *elements, int64_t count, double *values)
{
    for (int64_t i = 0; i < count; i++) {
        if (dtype == VW_FLOAT64)
            values[i] = ((const double *)elements)[i];
        else if (dtype == VW_FLOAT32)
            values[i] = ((const float *)elements)[i];
        else if (dtype == VW_INT64)
            values[i] = (double)((const int64_t *)elements)[i];
        else if (dtype == VW_INT32)
            values[i] = ((const int32_t *)elements)[i];
        else if (dtype == VW_UINT8)
            values[i] = ((const uint8_t *)elements)[i];
        else
            values[i] = from_16_bits(((const uint16_t *)elements)[i], fraction_bits(dtype));
    }
}

matrix rounded(matrix m, vw_dtype dtype)
{
    const matrix result = filled(m.rows, m.columns, 0);
    void *elements = host_memory(size_of(m), vw_dtype_size(dtype));
    encode(dtype, m.values, size_of(m), elements);
    decode(dtype, elements, size_of(m), result.values);
    return result;
}

void compare(const char *name, matrix actual, matrix expected, double tolerance)
{
    if (actual.rows != expected.rows || actual.columns != expected.columns)
        fail_now("%s is [%ld, %ld], not [%ld, %ld]", name, actual.rows, actual.columns,
                 expected.rows, expected.columns);
    double difference = 0;
    double norm = 0;
    double largest = 0;
    int64_t worst = 0;
    for (int64_t i = 0; i < size_of(actual) && !isnan(difference); i++) {
        const double error = fabs(actual.values[i] - expected.values[i]);
        difference += error * error;
        norm += expected.values[i] * expected.values[i];
        if (!(error <= largest)) {
            largest = error;
            worst = i;
        }
    }
    if (!(sqrt(difference) <= tolerance * sqrt(norm)))
        fail_now("%s is off by %.3g, more than %g: [%ld, %ld] of [%ld, %ld] is %.12g, not %.12g",
                 name, sqrt(difference / norm), tolerance, worst / actual.columns,
                 worst % actual.columns, actual.rows, actual.columns, actual.values[worst],
                 expected.values[worst]);
}
