/* Numbers in text, whatever the process's locale. */
#ifndef VW_CORE_NUMBER_H
#define VW_CORE_NUMBER_H

#include <locale.h>
#include <stdbool.h>
#include <stddef.h>

/* The "C" locale, for strtod_l() and uselocale(). It lasts as long as the process. */
locale_t vw_c_locale(void);

/* The fewest decimals, `at_least` or more, with which "%.*f" reads back as `value`. */
int vw_exact_decimals(double value, int at_least);

typedef struct vw_real_text {
    char text[32];
} vw_real_text;

/* Asks for as many digits as it takes to read the same double back. */
#define VW_EXACT_DIGITS 0

/* With up to `digits` significant digits, and always a point or an exponent, so that a reader does
 * not take it for an index or a label: "2.0", "1e-07", "NaN". */
vw_real_text vw_real_as_text(double value, int digits);

/* Exact, and a whole number without a point: "2", "0.5". */
vw_real_text vw_number_as_text(double value);

bool vw_all_finite(const double *numbers, int count);

/* Sorts `values`, none of which is NaN. Zero if there are none. */
double vw_quantile(double *values, size_t count, double fraction);

#endif
