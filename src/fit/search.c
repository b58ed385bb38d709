/* Many scales, turns and shifts are scored on tiny pictures. The best are improved by gradient on
 * ever larger ones, and fewer are kept each time. */
#include "fit/search.h"

#include "fit/grid.h"
#include "fit/host.h"
#include "fit/objective.h"

#include <string.h>

enum {
    MAX_SCALES = 7,
    MAX_TURNS = 27,
    MAX_CANDIDATES = MAX_SCALES * MAX_TURNS + 1,
    MAX_SHIFTS = 400, /* for each of those */
    EVALUATIONS = 30,
    POLAR_ROUNDS = 8,
    MAX_UNKNOWNS = LATTICE_AXES * (LATTICE_AXES + 1),
};

/* Distances between maps: within the first they are the same, and beyond the second unrelated. */
static const double SAME_MAP = 0.015;
static const double NEAR_MAP = 0.2;

static const double SCALE_STEP = 1.25;
static const double TILT = 0.3;        /* radians about each axis of a volume */
static const double SHIFT_STEP = 2;    /* samples */
static const double SHIFT_REACH = 0.2; /* of a side, beyond where one picture holds the other */

typedef struct search_round {
    int candidates;
    int sides[2]; /* samples along the smaller picture's longest: for images, and for volumes */
    int most_points;
} search_round;

static const search_round SCORING = {MAX_CANDIDATES, {32, 20}, 2048};
static const search_round ROUNDS[] = {
    {24, {40, 24}, 4096},
    {6, {80, 40}, 16384},
    {1, {160, 64}, 65536},
};

typedef struct candidate {
    vw_affine map;
    double energy;
    bool is_guess; /* it was refined from the first guess */
} candidate;

static vw_status start_round(const vw_picture_pair *pair, const search_round *round,
                             bool overlap_only, vw_comparison *comparison)
{
    const double side = round->sides[pair->affine.dimension - 2];
    const vw_comparison_plan plan = {side * fmax(1, vw_pair_scale(pair)), round->most_points,
                                     overlap_only, .edge = 1};
    return vw_comparison_start(pair, &plan, comparison);
}

static void find_centre(const vw_domain *domain, double *centre)
{
    for (int axis = 0; axis < domain->dimension; axis++)
        centre[axis] = domain->sides[axis] / 2;
}

static vw_affine rotation(int n, int from, int to, double angle)
{
    vw_affine map = vw_affine_identity(n);
    map.linear[from][from] = map.linear[to][to] = cos(angle);
    map.linear[to][from] = sin(angle);
    map.linear[from][to] = -sin(angle);
    return map;
}

/* An image may lie any way up. A volume is taken to be nearly upright. */
static vw_affine turn_of(int n, int index)
{
    if (n == 2)
        return rotation(n, 0, 1, 2 * M_PI * index / MAX_TURNS);
    vw_affine map = vw_affine_identity(n);
    for (int axis = 0; axis < n; axis++, index /= 3)
        map = vw_affine_then(map, rotation(n, axis, (axis + 1) % n, TILT * (index % 3 - 1)));
    return map;
}

/* Round that of the grids, and on to where the pictures cover each other. Placed volumes need only
 * their own. */
static int list_scales(const vw_picture_pair *pair, double *factors)
{
    const double to_cover = -log(vw_pair_scale(pair));
    const int steps = (int)fmin(round(fabs(to_cover) / log(SCALE_STEP)), MAX_SCALES - 3);
    const double step = steps ? to_cover / steps : log(SCALE_STEP);
    if (vw_grid_is_placed(&pair->fixed->grid) && vw_grid_is_placed(&pair->moving->grid)) {
        factors[0] = 1;
        return 1;
    }
    const double margin = copysign(log(SCALE_STEP), step);
    factors[0] = exp(-margin);
    for (int i = 0; i <= steps; i++)
        factors[1 + i] = exp(i * step);
    factors[steps + 2] = exp(steps * step + margin);
    return steps + 3;
}

/* Where in the moving picture the fixed one's centre may lie: [count, LATTICE_AXES]. */
static int list_centres(const vw_picture_pair *pair, double (*centres)[LATTICE_AXES])
{
    const int n = pair->affine.dimension;
    const double scale = vw_pair_scale(pair);
    double reaches[LATTICE_AXES];
    for (int axis = 0; axis < n; axis++) {
        const double fixed = scale * pair->fixed->domain.sides[axis];
        const double moving = pair->moving->domain.sides[axis];
        reaches[axis] = fabs(moving - fixed) / 2 + SHIFT_REACH * fmin(fixed, moving);
    }
    int each_way[LATTICE_AXES];
    double step = SHIFT_STEP * fmin(1, scale) / SCORING.sides[n - 2];
    double count;
    for (;; step *= 1.1) {
        count = 1;
        for (int axis = 0; axis < n; axis++) {
            each_way[axis] = (int)fmin(reaches[axis] / step, MAX_SHIFTS);
            count *= 2 * each_way[axis] + 1;
        }
        if (count <= MAX_SHIFTS)
            break;
    }
    for (int i = 0; i < count; i++) {
        find_centre(&pair->moving->domain, centres[i]);
        for (int axis = 0, rest = i; axis < n; rest /= 2 * each_way[axis++] + 1)
            centres[i][axis] += step * (rest % (2 * each_way[axis] + 1) - each_way[axis]);
    }
    return (int)count;
}

/* Gives each of the turns, at the pair's scale, with its best shift. */
static vw_status score_turns(const vw_picture_pair *pair, candidate *best)
{
    double centres[MAX_SHIFTS][LATTICE_AXES];
    double energies[MAX_SHIFTS];
    double centre[LATTICE_AXES];
    const int count = list_centres(pair, centres);
    find_centre(&pair->fixed->domain, centre);
    VW_HOST_ARRAYS(host);
    VW_COMPARISON(comparison);
    overlay_map *maps;
    VW_TRY(VW_HOST_TAKE(&host, count, &maps));
    VW_TRY(start_round(pair, &SCORING, false, &comparison));
    for (int turn = 0; turn < MAX_TURNS; turn++) {
        vw_affine map = vw_affine_then(turn_of(pair->affine.dimension, turn), pair->affine);
        for (int i = 0; i < count; i++) {
            vw_affine_pin(&map, centre, centres[i]);
            maps[i] = vw_overlay_map(&map, &map);
        }
        VW_TRY(vw_job_report(pair->job));
        VW_TRY(vw_compare_maps(&comparison, count, maps, energies, NULL));
        int lowest = 0;
        for (int i = 0; i < count; i++)
            lowest = energies[i] < energies[lowest] ? i : lowest;
        vw_affine_pin(&map, centre, centres[lowest]);
        best[turn] = (candidate){map, energies[lowest], false};
    }
    return VW_OK;
}

/* The unknowns are a change of the fixed picture before a candidate's map: [n, n + 1], about its
 * centre, and with the linear part scaled to move points about as far as the offset does. */
static const double LEVER = 3;

/* A weak prior on them, which holds what the pictures leave open, such as a shift along stripes. */
static const double HOLD = 1000;

typedef struct refinement {
    const vw_picture_pair *pair;
    const vw_comparison *comparison;
    const candidate *candidates;
} refinement;

static vw_affine changed_map(const refinement *self, int item, const double *x)
{
    const int n = self->pair->affine.dimension;
    vw_affine change = vw_affine_identity(n);
    double centre[LATTICE_AXES], target[LATTICE_AXES];
    find_centre(&self->pair->fixed->domain, centre);
    for (int i = 0; i < n; i++) {
        for (int j = 0; j < n; j++)
            change.linear[i][j] += LEVER * x[i * (n + 1) + j];
        target[i] = centre[i] + x[i * (n + 1) + n];
    }
    vw_affine_pin(&change, centre, target);
    return vw_affine_then(change, self->candidates[item].map);
}

/* From the gradient by the whole map to that by the unknowns, in place. */
static void pull_gradient(const refinement *self, int item, double *gradient)
{
    const int n = self->pair->affine.dimension;
    const vw_affine by_map = vw_affine_unpack(n, gradient);
    const vw_affine *map = &self->candidates[item].map;
    double centre[LATTICE_AXES];
    find_centre(&self->pair->fixed->domain, centre);
    vw_affine pulled = {.dimension = n};
    for (int i = 0; i < n; i++) {
        for (int k = 0; k < n; k++) {
            pulled.offset[i] += map->linear[k][i] * by_map.offset[k];
            for (int j = 0; j < n; j++)
                pulled.linear[i][j] += LEVER * map->linear[k][i] *
                                       (by_map.linear[k][j] - centre[j] * by_map.offset[k]);
        }
    }
    vw_affine_pack(&pulled, gradient);
}

static vw_status evaluate_changes(void *user, const vw_trial *trial)
{
    const refinement *self = user;
    const int n = self->pair->affine.dimension;
    const int size = n * (n + 1);
    overlay_map maps[MAX_CANDIDATES];
    for (int i = 0; i < trial->count; i++) {
        const vw_affine map = changed_map(self, trial->items[i], trial->x + i * size);
        maps[i] = vw_overlay_map(&map, &self->candidates[trial->items[i]].map);
    }
    VW_TRY(vw_job_report(self->pair->job));
    VW_TRY(
        vw_compare_maps(self->comparison, trial->count, maps, trial->energies, trial->gradients));
    for (int i = 0; i < trial->count; i++) {
        pull_gradient(self, trial->items[i], trial->gradients + i * size);
        for (int j = i * size; j < (i + 1) * size; j++) {
            trial->energies[i] += HOLD * trial->x[j] * trial->x[j] / 2;
            trial->gradients[j] += HOLD * trial->x[j];
        }
    }
    return VW_OK;
}

/* Several are judged at the same points, so that none gains by a small overlap. */
static vw_status refine(const vw_picture_pair *pair, const search_round *round, int count,
                        candidate *candidates)
{
    const int n = pair->affine.dimension;
    VW_COMPARISON(comparison);
    VW_TRY(start_round(pair, round, count == 1, &comparison));
    refinement self = {pair, &comparison, candidates};
    const vw_objective objective = {
        count, n * (n + 1), EVALUATIONS, 0.5 / round->sides[n - 2], evaluate_changes, &self};
    double x[MAX_CANDIDATES * MAX_UNKNOWNS] = {0};
    double energies[MAX_CANDIDATES];
    VW_TRY(vw_minimise(&objective, x, energies));
    for (int i = 0; i < count; i++) {
        candidates[i].map = changed_map(&self, i, x + i * objective.size);
        candidates[i].energy = energies[i];
    }
    return VW_OK;
}

/* Insertion, which keeps ties in their order. */
static void sort_by_energy(candidate *candidates, int count)
{
    for (int i = 1; i < count; i++) {
        const candidate next = candidates[i];
        int at = i;
        for (; at > 0 && next.energy < candidates[at - 1].energy; at--)
            candidates[at] = candidates[at - 1];
        candidates[at] = next;
    }
}

/* The farthest that they part at a corner of the fixed picture, in its own unit. */
static double distance_between(const vw_picture_pair *pair, const vw_affine *a, const vw_affine *b)
{
    const vw_affine there_and_back = vw_affine_then(*a, vw_affine_inverse(*b));
    double farthest = 0;
    for (int corner = 0; corner < 1 << a->dimension; corner++) {
        double point[LATTICE_AXES], moved[LATTICE_AXES];
        for (int axis = 0; axis < a->dimension; axis++)
            point[axis] = (corner >> axis & 1) * pair->fixed->domain.sides[axis];
        vw_affine_apply(&there_and_back, point, moved);
        for (int axis = 0; axis < a->dimension; axis++)
            farthest = fmax(farthest, fabs(moved[axis] - point[axis]));
    }
    return farthest;
}

/* A symmetric picture fits about as well in several ways. So the first guess goes to the front
 * unless another is clearly better, and otherwise stays among the `kept`. */
static void favour_guess(const vw_job *job, candidate *candidates, int kept)
{
    int at = 0;
    while (!candidates[at].is_guess)
        at++;
    const candidate guess = candidates[at];
    const double best = candidates[0].energy;
    const bool is_beaten = !(guess.energy <= best + vw_clear_margin(job, best));
    if (is_beaten && kept == 1)
        return;
    for (; at > (is_beaten ? kept - 1 : 0); at--)
        candidates[at] = candidates[at - 1];
    candidates[at] = guess;
}

/* The turn and scale alone, by Newton's iteration for the polar decomposition. */
static vw_affine without_shear(const vw_picture_pair *pair)
{
    const int n = pair->affine.dimension;
    const double squared_scale = pow(vw_pair_scale(pair), 2);
    vw_affine map = pair->affine;
    for (int round = 0; round < POLAR_ROUNDS; round++) {
        const vw_affine inverse = vw_affine_inverse(map);
        for (int i = 0; i < n; i++)
            for (int j = 0; j < n; j++)
                map.linear[i][j] = (map.linear[i][j] + squared_scale * inverse.linear[j][i]) / 2;
    }
    double centre[LATTICE_AXES], target[LATTICE_AXES];
    find_centre(&pair->fixed->domain, centre);
    vw_affine_apply(&pair->affine, centre, target);
    vw_affine_pin(&map, centre, target);
    return map;
}

static void list_rivals(const vw_picture_pair *pair, const vw_affine *guess, vw_rivals *rivals)
{
    const vw_affine plain = without_shear(pair);
    rivals->count = 0;
    if (distance_between(pair, &plain, &pair->affine) > SAME_MAP)
        rivals->maps[rivals->count++] = plain;
    const double distance = distance_between(pair, guess, &plain);
    if (distance > SAME_MAP && distance < NEAR_MAP)
        rivals->maps[rivals->count++] = *guess;
}

vw_status vw_search_affine(vw_picture_pair *pair, vw_rivals *rivals)
{
    const vw_affine guess = pair->affine;
    const int n = pair->affine.dimension;
    VW_HOST_ARRAYS(host);
    candidate *candidates;
    VW_TRY(VW_HOST_TAKE(&host, MAX_CANDIDATES, &candidates));
    candidates[0] = (candidate){guess, INFINITY, true};
    int count = 1;
    double factors[MAX_SCALES];
    const int scales = list_scales(pair, factors);
    for (int i = 0; i < scales; i++, count += MAX_TURNS) {
        vw_affine scaling = {.dimension = n};
        for (int axis = 0; axis < n; axis++)
            scaling.linear[axis][axis] = factors[i];
        vw_picture_pair scaled = *pair;
        scaled.affine = vw_affine_then(scaling, pair->affine);
        VW_TRY(score_turns(&scaled, candidates + count));
    }
    sort_by_energy(candidates, count);
    for (size_t round = 0; round < sizeof ROUNDS / sizeof *ROUNDS; round++) {
        count = min_int(count, ROUNDS[round].candidates);
        favour_guess(pair->job, candidates, count);
        pair->affine = candidates[0].map;
        VW_TRY(refine(pair, &ROUNDS[round], count, candidates));
        sort_by_energy(candidates, count);
    }
    pair->affine = candidates[0].map;
    list_rivals(pair, &guess, rivals);
    return VW_OK;
}
