/* Random numbers that are functions of a key and a counter, so that no order of work matters. */
#ifndef VW_CORE_RANDOM_H
#define VW_CORE_RANDOM_H

#include <stdint.h>

/* Output number `counter` of the SplitMix64 generator seeded with `key`. It serves as a key too. */
static inline uint64_t random_bits(uint64_t key, uint64_t counter)
{
    uint64_t bits = key + (counter + 1) * 0x9e3779b97f4a7c15U;
    bits = (bits ^ bits >> 30) * 0xbf58476d1ce4e5b9U;
    bits = (bits ^ bits >> 27) * 0x94d049bb133111ebU;
    return bits ^ bits >> 31;
}

/* Uniform in [0, 1). */
static inline double random_share(uint64_t key, uint64_t counter)
{
    return (double)(int64_t)(random_bits(key, counter) >> 11) * 0x1p-53;
}

/* Uniform in [0, 1), for a cell of a grid. */
static inline double random_cell(uint64_t key, int column, int row)
{
    return random_share(key, (uint64_t)(uint32_t)row << 32 | (uint32_t)column);
}

/* floor() without the call, for values well inside an int's range. */
static inline int cell_of(double value)
{
    const int whole = (int)value;
    return whole - (value < whole);
}

/* A smooth field in [0, 1) whose features are about one unit across. */
static inline double random_field(uint64_t key, double u, double v)
{
    const int column = cell_of(u);
    const int row = cell_of(v);
    const double s = u - column;
    const double t = v - row;
    const double across = s * s * (3 - 2 * s);
    const double down = t * t * (3 - 2 * t);
    const double above =
        (1 - across) * random_cell(key, column, row) + across * random_cell(key, column + 1, row);
    const double below = (1 - across) * random_cell(key, column, row + 1) +
                         across * random_cell(key, column + 1, row + 1);
    return (1 - down) * above + down * below;
}

#endif
