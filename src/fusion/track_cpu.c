#include "fusion/track.h"

typedef struct job {
    const track_pass *pass;
    icp_round round;
} job;

VW_INLINE void accumulate_band(const job *work, int band, bool with_color)
{
    const pinhole *camera = &work->pass->levels[work->round.level].camera;
    const int end = min_int(TRACK_BAND_ROWS * (band + 1), camera->height);
    vfloat sums[SUMS] = {0};
    for (int y = TRACK_BAND_ROWS * band; y < end; y++)
        for (int x = 0; x < camera->width; x += LANES)
            accumulate_pixels(work->pass, &work->round, with_color, x, y, sums);

    double(*partial_sums)[SUMS] = work->pass->partial_sums;
    for (int i = 0; i < SUMS; i++)
        partial_sums[band][i] = with_color || i < DEPTH_SUMS ? vsum(sums[i]) : 0;
}

static void accumulate_depth(void *argument, int band)
{
    accumulate_band(argument, band, false);
}

static void accumulate_both(void *argument, int band)
{
    accumulate_band(argument, band, true);
}

void VW_SIMD_NAME(vw_track_cpu)(vw_pool *pool, const track_pass *pass)
{
    double(*partial_sums)[SUMS] = pass->partial_sums;
    icp state;
    icp_begin(&state, &pass->job->relative, &pass->job->rules);
    job work = {pass, first_round(pass, &state)};
    while (!state.done) {
        const int bands = groups_of(pass->levels[state.level].camera.height, TRACK_BAND_ROWS);
        vw_pool_run(pool, bands, state.rules.color_weight > 0 ? accumulate_both : accumulate_depth,
                    &work);

        double sums[SUMS] = {0};
        for (int band = 0; band < bands; band++)
            for (int i = 0; i < SUMS; i++)
                sums[i] += partial_sums[band][i];
        track_advance(pass, pass->job->mode, &state, sums);
        update_round(&work.round, &state);
    }
    track_conclude(pass, &state);
}
