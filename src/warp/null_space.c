/* Sparse Gaussian elimination. Each constraint that says something new decides one unknown, in
 * terms of some that were still free then. */
#include "warp/space.h"

#include <math.h>
#include <stdlib.h>

typedef struct elimination {
    vw_row_sum sum;
    vw_linear rules; /* row r: the unknown that it decides, as a sum of others */
    int *rule_of;    /* [unknowns], or -1 */
    int *decided_by; /* [rules]: that unknown */
    int *column_of;  /* [unknowns], for those that stay free */
} elimination;

static void release(elimination *work)
{
    vw_row_sum_release(&work->sum);
    vw_linear_release(&work->rules);
    free(work->rule_of);
}

/* Earliest first, since a rule mentions only unknowns that later rules decide. */
static void apply_rules(elimination *work)
{
    vw_row_sum *sum = &work->sum;
    for (;;) {
        int earliest = work->rules.rows;
        for (int i = 0; i < sum->count; i++) {
            const int rule = work->rule_of[sum->touched[i]];
            if (rule >= 0 && rule < earliest && vw_row_sum_has(sum, sum->touched[i]))
                earliest = rule;
        }
        if (earliest == work->rules.rows)
            return;
        double *factor = &sum->values[work->decided_by[earliest]];
        vw_row_sum_add_row(sum, &work->rules, earliest, *factor);
        *factor = 0;
    }
}

/* The last of those with a large factor, or -1. Factors are mostly simple fractions of each other,
 * and the threshold is none, so rounding does not sway the choice. */
static int choose_pivot(const vw_row_sum *sum)
{
    const double large = 0.3183;
    double greatest = 0;
    int pivot = -1;
    for (int i = 0; i < sum->count; i++)
        greatest = fmax(greatest, fabs(sum->values[sum->touched[i]]));
    for (int i = 0; i < sum->count; i++) {
        const int unknown = sum->touched[i];
        if (unknown > pivot && vw_row_sum_has(sum, unknown) &&
            fabs(sum->values[unknown]) > large * greatest)
            pivot = unknown;
    }
    return pivot;
}

static void add_rule(elimination *work)
{
    vw_row_sum *sum = &work->sum;
    const int pivot = choose_pivot(sum);
    if (pivot >= 0) {
        const double scale = -1 / sum->values[pivot];
        for (int i = 0; i < sum->count; i++)
            sum->values[sum->touched[i]] *= scale;
        sum->greatest_term *= fabs(scale);
        sum->values[pivot] = 0;
        work->rule_of[pivot] = work->rules.rows;
        work->decided_by[work->rules.rows] = pivot;
    }
    vw_row_sum_finish(sum, pivot >= 0 ? &work->rules : NULL);
}

/* Adds an unknown in terms of the free ones. `solved` has the rules so, last first. */
static void add_unknown(elimination *work, const vw_linear *solved, int unknown, double factor)
{
    const int rule = work->rule_of[unknown];
    if (rule < 0)
        vw_row_sum_add(&work->sum, work->column_of[unknown], factor);
    else
        vw_row_sum_add_row(&work->sum, solved, work->rules.rows - 1 - rule, factor);
}

static vw_status substitute_back(elimination *work, int unknowns, vw_linear *basis)
{
    *basis = (vw_linear){0};
    for (int unknown = 0; unknown < unknowns; unknown++)
        if (work->rule_of[unknown] < 0)
            work->column_of[unknown] = basis->columns++;
    VW_LINEAR(solved, basis->columns);
    for (int rule = work->rules.rows - 1; rule >= 0; rule--) {
        const vw_linear_row terms = vw_linear_get(&work->rules, rule);
        for (int i = 0; i < terms.count; i++)
            add_unknown(work, &solved, terms.indices[i], terms.values[i]);
        vw_row_sum_finish(&work->sum, &solved);
        VW_TRY(vw_linear_check(&solved));
    }
    for (int unknown = 0; unknown < unknowns; unknown++) {
        add_unknown(work, &solved, unknown, 1);
        vw_row_sum_finish(&work->sum, basis);
    }
    return vw_linear_check(basis);
}

/* NOLINTBEGIN(clang-analyzer-unix.Malloc): the analyser does not see a cleanup */
vw_status vw_null_space(const vw_linear *constraints, vw_linear *basis)
{
    const int unknowns = constraints->columns;
    __attribute__((cleanup(release))) elimination work = {.rules = {.columns = unknowns}};
    VW_TRY(vw_row_sum_start(&work.sum, unknowns));
    work.rule_of = calloc(3 * (size_t)unknowns, sizeof(int));
    if (!work.rule_of)
        return VW_OUT_OF_MEMORY();
    work.decided_by = work.rule_of + unknowns;
    work.column_of = work.decided_by + unknowns;
    for (int unknown = 0; unknown < unknowns; unknown++)
        work.rule_of[unknown] = -1;

    for (int row = 0; row < constraints->rows; row++) {
        vw_row_sum_add_row(&work.sum, constraints, row, 1);
        apply_rules(&work);
        add_rule(&work);
        VW_TRY(vw_linear_check(&work.rules));
    }
    return substitute_back(&work, unknowns, basis);
}
/* NOLINTEND(clang-analyzer-unix.Malloc) */
