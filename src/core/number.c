#include "core/number.h"

#include <float.h>
#include <math.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static locale_t c_locale;

/* The C library holds this locale as a constant, so making it cannot fail. */
static void make_c_locale(void)
{
    c_locale = newlocale(LC_ALL_MASK, "C", (locale_t)0);
}

locale_t vw_c_locale(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, make_c_locale);
    return c_locale;
}

int vw_exact_decimals(double value, int at_least)
{
    enum {
        MAX_DECIMALS = 30
    };
    int decimals = at_least;
    for (; decimals < MAX_DECIMALS; decimals++) {
        char text[DBL_MAX_10_EXP + MAX_DECIMALS + 8];
        snprintf(text, sizeof text, "%.*f", decimals, value);
        if (strtod(text, NULL) == value) /* both follow the locale, so it cancels */
            break;
    }
    return decimals;
}

static vw_real_text spell(double value, int digits)
{
    vw_real_text spelt = {"NaN"};
    if (isnan(value))
        return spelt;
    const locale_t previous = uselocale(vw_c_locale());
    const bool exact = digits == VW_EXACT_DIGITS;
    snprintf(spelt.text, sizeof spelt.text, "%.*g", exact ? DBL_DIG : digits, value);
    for (int more = DBL_DIG + 1; exact && more <= DBL_DECIMAL_DIG; more++) {
        if (strtod(spelt.text, NULL) == value)
            break;
        snprintf(spelt.text, sizeof spelt.text, "%.*g", more, value);
    }
    uselocale(previous);
    return spelt;
}

vw_real_text vw_real_as_text(double value, int digits)
{
    vw_real_text spelt = spell(value, digits);
    if (isfinite(value) && !strpbrk(spelt.text, ".e"))
        memcpy(spelt.text + strlen(spelt.text), ".0", sizeof ".0");
    return spelt;
}

vw_real_text vw_number_as_text(double value)
{
    return spell(value == 0 ? 0 : value, VW_EXACT_DIGITS); /* zero has no sign */
}

bool vw_all_finite(const double *numbers, int count)
{
    for (int i = 0; i < count; i++)
        if (!isfinite(numbers[i]))
            return false;
    return true;
}

static int compare_numbers(const void *left, const void *right)
{
    const double a = *(const double *)left;
    const double b = *(const double *)right;
    return (a > b) - (a < b);
}

double vw_quantile(double *values, size_t count, double fraction)
{
    if (count == 0)
        return 0;
    qsort(values, count, sizeof *values, compare_numbers);
    return values[lround(fraction * (double)(count - 1))];
}
