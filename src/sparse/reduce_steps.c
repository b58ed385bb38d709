#define VW_STEPS_FILE "sparse/reduce_steps.c"

#include "sparse/reduce_steps.h"
#include "sparse/piece.h"

/* For each channel of a piece, a row. */
typedef struct row_piece {
    vindex at[PIECE / SIMD_LANES];
} row_piece;

/* What has been combined so far, of one piece of one row. */
typedef struct tally {
    piece value;
    row_piece winners;
    int count;
} tally;

/* One piece of one row, and the entries that go into it. */
typedef struct job {
    int row, column;
    int first, end;
    bool is_max;
} job;

VW_INLINE row_piece row_piece_of(int row)
{
    row_piece rows;
    FOR_PIECE (i)
        rows.at[i] = vindex_of(row);
    return rows;
}

VW_INLINE row_piece load_winners(const int32_t *winners, int channels, int row, int column)
{
    const int32_t *start = winners + (int64_t)row * channels + column;
    row_piece rows = row_piece_of(-1);
    if (column + PIECE <= channels) {
        FOR_CHANNELS (i)
            CHANNEL(rows.at, i) = start[i];
    } else {
        FOR_CHANNELS (i)
            if (column + i < channels)
                CHANNEL(rows.at, i) = start[i];
    }
    return rows;
}

VW_INLINE piece factor_of(const reduce_term *term, piece value, int slot, int entry, int source,
                          int column)
{
    if (term->factor_by == FACTOR_ITSELF)
        return value;
    const int row = term->factor_by == FACTOR_OF_SLOT      ? slot
                    : term->factor_by == FACTOR_OF_PARTNER ? term->partners[entry]
                                                           : source;
    return load_piece(&term->factor, row, column);
}

/* Makes a term of the input's value. */
VW_INLINE void adjust(const reduce_pass *pass, const job *of, int position, int source,
                      piece *value)
{
    const reduce_term *term = &pass->term;
    const int entry = entry_at(&pass->over, of->first, of->end, position);
    if (term->centre.data)
        subtract_piece(value, load_piece(&term->centre, of->row, of->column));
    if (term->factor_by != FACTOR_NONE)
        multiply_piece(value,
                       factor_of(term, *value, position - of->first, entry, source, of->column));
    if (pass->over.weights)
        multiply_piece(value, piece_of((real)pass->over.weights[entry]));
    if (term->counts)
        multiply_piece(value, piece_of(1 / (real)term->counts[source]));
    if (term->firsts && term->firsts[source] != of->row)
        *value = piece_of(0);
    if (term->winners) {
        const row_piece winners =
            load_winners(term->winners, pass->output.columns, source, of->column);
        FOR_PIECE (i)
            value->at[i] = pick(winners.at[i] == of->row, value->at[i], vreal_of(0));
    }
}

VW_INLINE bool has_adjustments(const reduce_pass *pass)
{
    const reduce_term *term = &pass->term;
    return term->centre.data || term->factor_by != FACTOR_NONE || pass->over.weights ||
           term->counts || term->firsts || term->winners;
}

VW_INLINE void combine(tally *so_far, const tally *more, bool is_max)
{
    if (!is_max) {
        add_piece(&so_far->value, more->value);
    } else {
        FOR_PIECE (i) {
            const vreal held = so_far->value.at[i];
            const vreal other = more->value.at[i];
            const vindex stays = ((other <= held) | is_nan(held)) & (so_far->winners.at[i] >= 0);
            so_far->value.at[i] = pick(stays, held, other);
            so_far->winners.at[i] = pick_index(stays, so_far->winners.at[i], more->winners.at[i]);
        }
    }
    so_far->count += more->count;
}

VW_INLINE int source_at(const reduce_pass *pass, const job *of, int position)
{
    return source_of(&pass->over, entry_at(&pass->over, of->first, of->end, position));
}

/* A bit for each of up to 32 positions that has a source. Going by these costs a CPU no wrong guess
 * at each empty slot, and a GPU no idle lanes. */
VW_INLINE uint32_t filled_positions(const reduce_pass *pass, const job *of, int first, int count)
{
    if (pass->over.starts)
        return 0xffffffffU >> (32 - count);
    uint32_t filled = 0;
    for (int i = count - 1; i >= 0; i--)
        filled = 2 * filled + (source_at(pass, of, first + i) >= 0);
    return filled;
}

VW_INLINE void add_entries(const reduce_pass *pass, const job *of, int first, int end, tally *total)
{
    const bool adjusted = has_adjustments(pass);
    for (; first < end; first += 32) {
        uint32_t filled = filled_positions(pass, of, first, min_int(32, end - first));
        for (; filled; filled &= filled - 1) {
            const int position = first + lowest_bit(filled);
            const int source = source_at(pass, of, position);
            tally one = {load_piece(&pass->term.input, source, of->column), row_piece_of(source),
                         1};
            if (adjusted)
                adjust(pass, of, position, source, &one.value);
            combine(total, &one, of->is_max);
        }
    }
}

VW_INLINE void add_blocks(const reduce_pass *pass, const job *of, int level, int first, int end,
                          tally *total)
{
    const pyramid *partial = &pass->partial;
    const int shift = block_shift(partial, level);
    for (; first < end; first += 1 << shift) {
        const int block = partial->first_block[level] + (first >> shift);
        tally one = {load_piece(&partial->blocks, block, of->column), row_piece_of(-1), 1 << shift};
        if (of->is_max)
            one.winners = load_winners(partial->winners, pass->output.columns, block, of->column);
        combine(total, &one, of->is_max);
    }
}

/* The highest level with a block that starts at `first` and stays within `end`, or -1 for single
 * entries. `stop` is how far such blocks go, before larger ones fit or they themselves do not. */
VW_INLINE int fitting_level(const pyramid *partial, int first, int end, int *stop)
{
    *stop = end;
    for (int level = 0; level < partial->levels; level++) {
        const int mask = (1 << block_shift(partial, level)) - 1;
        if (first & mask || end - first <= mask) {
            *stop = min_int(*stop - 1, first | mask) + 1;
            return level - 1;
        }
        *stop = end & ~mask;
    }
    return partial->levels - 1;
}

VW_INLINE tally fold_as(const reduce_pass *pass, job of, bool is_max)
{
    of.is_max = is_max;
    tally total = {piece_of(0), row_piece_of(-1), 0};
    for (int position = of.first, stop; position < of.end; position = stop) {
        const int level = fitting_level(&pass->partial, position, of.end, &stop);
        if (pass->mode == REDUCE_FIRST)
            stop = position + 1;
        if (level < 0)
            add_entries(pass, &of, position, stop, &total);
        else
            add_blocks(pass, &of, level, position, stop, &total);
        if (pass->mode == REDUCE_FIRST && total.count)
            break;
    }
    return total;
}

/* The two calls let the compiler leave the winners out of sums. */
VW_INLINE tally fold(const reduce_pass *pass, job of)
{
    return pass->mode == REDUCE_MAX ? fold_as(pass, of, true) : fold_as(pass, of, false);
}

VW_INLINE void store_tally(const tally *total, const matrix *values, int32_t *winners, int row,
                           int column)
{
    store_piece(values, row, column, &total->value);
    if (!winners)
        return;
    FOR_CHANNELS (i)
        if (column + i < values->columns)
            winners[(int64_t)row * values->columns + column + i] =
                (int32_t)CHANNEL(total->winners.at, i);
}

VW_INLINE void reduce_block(const reduce_pass *pass, int block, int part)
{
    const pyramid *partial = &pass->partial;
    const int shift = block_shift(partial, partial->levels);
    const int first = block << shift;
    const job of = {row_of(&pass->over, first), part * PIECE, first, first + (1 << shift), false};
    if (of.row == pass->over.rows || first_entry(&pass->over, of.row + 1) < of.end)
        return;
    const tally total = fold(pass, of);
    store_tally(&total, &partial->blocks, partial->winners,
                partial->first_block[partial->levels] + block, of.column);
}
VW_SPLIT_STEP(reduce_block, reduce_pass)

VW_INLINE void reduce_row(const reduce_pass *pass, int row, int part)
{
    const job of = {row, part * PIECE, first_entry(&pass->over, row),
                    first_entry(&pass->over, row + 1), false};
    tally total = fold(pass, of);
    if (pass->mode == REDUCE_AVERAGE && total.count > 1)
        FOR_PIECE (i)
            total.value.at[i] /= (real)total.count;
    if (pass->addend.data)
        add_piece(&total.value, load_piece(&pass->addend, row, of.column));
    store_tally(&total, &pass->output, pass->winners, row, of.column);
}
VW_SPLIT_STEP(reduce_row, reduce_pass)
