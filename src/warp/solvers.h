/* Following a field: exactly, segment by segment, or in equal steps. */
#ifndef VW_WARP_SOLVERS_H
#define VW_WARP_SOLVERS_H

#include "warp/region.h"

#if GEOMETRY == LINE
#include "warp/segment_line.h"
#else
#include "warp/segment_series.h"
#endif

enum {
    /* A path may have this many segments, and some for each box along the axes. Then it is lost. */
    SPARE_SEGMENTS = 4096,
    SEGMENTS_PER_BOX = 8,
};

/* A path under way. Loop on next_segment(), which sets `around` and `piece` each time. */
typedef struct walk {
    place *at;
    vreal remaining;
    int segments_left;
    vindex moving; /* along `piece` */
    region around;
    segment piece;
} walk;

VW_INLINE void start_walk(const field *in, place *at, vreal time, walk *path)
{
    path->at = at;
    path->remaining = time;
    path->moving = vindex_of(0);
    path->segments_left = SPARE_SEGMENTS;
    FOR_AXES (i)
        path->segments_left += SEGMENTS_PER_BOX * (int)in->last_box[i];
}

VW_INLINE void lose(const field *in, vindex lost, place *at)
{
    FOR_AXES (i)
        at->local.at[i] = pick(lost, vreal_of((real)nan("")), at->local.at[i]);
}

/* Without faces, the walk keeps to the matrix of the cell that it starts in. */
COMPILED_ONCE bool next_segment(const field *in, bool stop_at_faces, walk *path)
{
    place *at = path->at;
    const bool started = any_lane(path->moving);
    if (started) {
        FOR_AXES (i)
            at->local.at[i] += pick(path->moving, path->piece.shift.at[i], vreal_of(0));
        path->remaining -= pick(path->moving, path->piece.duration, vreal_of(0));
        if (stop_at_faces)
            settle(in, at);
    }
    const vindex in_sight = reach_of(in, &at->local) < FARTHEST;
    path->moving = (path->remaining > 0) & in_sight;
    if (!any_lane(path->moving) || path->segments_left-- == 0) {
        lose(in, path->moving | (in_sight == 0), at);
        return false;
    }
    if (stop_at_faces || !started)
        find_region(in, at, &path->around);
    find_segment(in, &path->around, &at->local, pick(path->moving, path->remaining, vreal_of(0)),
                 stop_at_faces, &path->piece);
    return true;
}

VW_INLINE vector velocity_of(const field *in, const place *at)
{
    region around;
    find_region(in, at, &around);
    return velocity_at(in, &around, &at->local);
}

VW_INLINE void take_midpoint_step(const field *in, real time, place *at)
{
    place probe = *at;
    for (int half = 0; half < 2; half++) {
        const vector velocity = velocity_of(in, &probe);
        probe = *at;
        FOR_AXES (i)
            probe.local.at[i] += velocity.at[i] * (half ? time : time / 2);
        settle(in, &probe);
    }
    *at = probe;
    lose(in, (reach_of(in, &at->local) < FARTHEST) == 0, at);
}

/* `time` is a share of the warp's, which the table includes. */
VW_INLINE void follow(const field *in, int solver, int steps, real time, place *at)
{
    const int count = solver == SOLVER_EXACT ? 1 : steps;
    for (int step = 0; step < count; step++) {
        if (solver == SOLVER_MIDPOINT) {
            take_midpoint_step(in, time / (real)count, at);
            continue;
        }
        walk path;
        start_walk(in, at, vreal_of(time / (real)count), &path);
        while (next_segment(in, solver == SOLVER_EXACT, &path))
            ;
        if (solver == SOLVER_LIBCPAB)
            settle(in, at);
    }
}

#endif
