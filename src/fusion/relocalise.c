#include "fusion/relocalise.h"

#include "core/status.h"

enum {
    FAVOURITES = 3, /* the keyframes that look most like the frame, which are always tried */
    OUTSIDERS = 2,  /* of the next best, which take turns */
    SHORTLIST = FAVOURITES + 5 * OUTSIDERS,
    MAX_TRIED = 1 + FAVOURITES + OUTSIDERS,
};

/* Poses further apart, in metres and radians, are different places. */
static const double SAME_PLACE = 0.25;

/* By which a match must be better than one at a different place. */
static const float CLEAR_LEAD = 0.05f;

/* The keyframes but the current one, the most alike first. Returns how many. */
static int make_shortlist(const vw_atlas *atlas, int shortlist[SHORTLIST + 1])
{
    float distances[SHORTLIST + 1];
    int count = 0;
    for (int keyframe = 0; keyframe < atlas->graph.node_count; keyframe++) {
        const vw_sketch *sketch = atlas->keyframes[keyframe].sketch;
        if (!sketch || keyframe == atlas->current)
            continue;
        const float distance = vw_sketch_distance(sketch, &atlas->sketch);
        int rank = count;
        for (; rank > 0 && distances[rank - 1] > distance; rank--) {
            distances[rank] = distances[rank - 1];
            shortlist[rank] = shortlist[rank - 1];
        }
        distances[rank] = distance;
        shortlist[rank] = keyframe;
        count = min_int(count + 1, SHORTLIST);
    }
    return count;
}

static int choose_candidates(const vw_atlas *atlas, int64_t lost, int candidates[MAX_TRIED])
{
    int shortlist[SHORTLIST + 1];
    const int listed = make_shortlist(atlas, shortlist);
    int count = 0;
    candidates[count++] = atlas->current;
    for (int rank = 0; rank < min_int(listed, FAVOURITES); rank++)
        candidates[count++] = shortlist[rank];
    const int others = listed - FAVOURITES;
    for (int i = 0; i < min_int(others, OUTSIDERS); i++)
        candidates[count++] = shortlist[FAVOURITES + (lost * OUTSIDERS + i) % others];
    return count;
}

static vw_place choose_place(const vw_place *findings, int count)
{
    const vw_place nowhere = {.keyframe = NO_KEYFRAME};
    if (count == 0)
        return nowhere;
    const vw_place *best = findings;
    for (const vw_place *other = findings; other < findings + count; other++)
        best = other->match.likeness > best->match.likeness ? other : best;
    for (const vw_place *other = findings; other < findings + count; other++)
        if (other->match.likeness > best->match.likeness - CLEAR_LEAD &&
            rigid_separation(&other->pose, &best->pose) > SAME_PLACE)
            return nowhere;
    return *best;
}

vw_status vw_relocalise(vw_atlas *atlas, int64_t lost, bool is_near, vw_place *place)
{
    int candidates[MAX_TRIED];
    const int count = choose_candidates(atlas, lost, candidates);
    vw_place findings[MAX_TRIED];
    int found = 0;
    for (const int *keyframe = candidates; keyframe < candidates + count; keyframe++) {
        vw_match match;
        VW_TRY(vw_atlas_match(atlas, *keyframe, NULL, &match));
        if (!match.is_verified)
            continue;
        findings[found++] = (vw_place){*keyframe, vw_atlas_place(atlas, *keyframe, &match), match};
        if (is_near && *keyframe == atlas->current)
            break;
    }
    *place = choose_place(findings, found);
    return VW_OK;
}
