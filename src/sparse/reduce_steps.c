#define VW_STEPS_FILE "sparse/reduce_steps.c"

#include "sparse/reduce_steps.h"
#include "sparse/piece.h"

/* What has been combined so far, of one piece of one row. */
typedef struct tally {
    piece value;
    int winners[PIECE];
    int count;
} tally;

typedef struct place {
    int row, column;
} place;

VW_INLINE int64_t winner_index(const reduce_pass *pass, int row, int column)
{
    return (int64_t)row * pass->output.columns + column;
}

VW_INLINE bool has_column(const reduce_pass *pass, int column)
{
    return column < pass->output.columns;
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

VW_INLINE piece term_of(const reduce_pass *pass, place at, int slot, int entry, int source)
{
    const reduce_term *term = &pass->term;
    piece value = load_piece(&term->input, source, at.column);
    if (term->centre.data)
        subtract_piece(&value, load_piece(&term->centre, at.row, at.column));
    if (term->factor_by != FACTOR_NONE)
        multiply_piece(&value, factor_of(term, value, slot, entry, source, at.column));
    if (pass->over.weights)
        multiply_piece(&value, piece_of((real)pass->over.weights[entry]));
    if (term->counts)
        multiply_piece(&value, piece_of(1 / (real)term->counts[source]));
    if (term->firsts && term->firsts[source] != at.row)
        value = piece_of(0);
    if (term->winners) {
        const int32_t *winners = term->winners + winner_index(pass, source, at.column);
        FOR_PIECE (i)
            if (has_column(pass, at.column + i) && winners[i] != at.row)
                value.at[i] = 0;
    }
    return value;
}

VW_INLINE void combine(tally *so_far, const tally *more, bool greatest)
{
    if (greatest) {
        FOR_PIECE (i) {
            const real held = so_far->value.at[i];
            const real other = more->value.at[i];
            const bool wins = (so_far->count == 0) | (!(other <= held) & (held == held));
            so_far->value.at[i] = wins ? other : held;
            so_far->winners[i] = wins ? more->winners[i] : so_far->winners[i];
        }
    } else {
        add_piece(&so_far->value, more->value);
    }
    so_far->count += more->count;
}

/* The highest level with a block that starts at `entry` and stays within `end`, or -1. */
VW_INLINE int fitting_level(const pyramid *partial, int entry, int end)
{
    int level = 0;
    for (; level < partial->levels; level++) {
        const int size = 1 << block_shift(partial, level);
        if (entry & (size - 1) || end - entry < size)
            break;
    }
    return level - 1;
}

VW_INLINE tally read_block(const reduce_pass *pass, int level, int entry, int column, bool greatest)
{
    const int shift = block_shift(&pass->partial, level);
    const int block = pass->partial.first_block[level] + (entry >> shift);
    tally read = {load_piece(&pass->partial.blocks, block, column), {0}, 1 << shift};
    FOR_PIECE (i)
        if (greatest && has_column(pass, column + i))
            read.winners[i] = pass->partial.winners[winner_index(pass, block, column + i)];
    return read;
}

VW_INLINE tally tally_of(piece value, int source, int count)
{
    tally made = {value, {0}, count};
    FOR_PIECE (i)
        made.winners[i] = source;
    return made;
}

VW_INLINE tally fold_as(const reduce_pass *pass, place at, int first, int end, bool greatest)
{
    tally total = tally_of(piece_of(0), -1, 0);
    for (int position = first; position < end;) {
        const int level = fitting_level(&pass->partial, position, end);
        if (level >= 0) {
            const tally block = read_block(pass, level, position, at.column, greatest);
            combine(&total, &block, greatest);
            position += block.count;
            continue;
        }
        const int entry = entry_at(&pass->over, first, end, position);
        const int source = source_of(&pass->over, entry);
        const int slot = position++ - first;
        if (source < 0)
            continue;
        const tally one = tally_of(term_of(pass, at, slot, entry, source), source, 1);
        combine(&total, &one, greatest);
        if (pass->mode == REDUCE_FIRST)
            break;
    }
    return total;
}

/* The two calls let the compiler leave the winners out of sums. */
VW_INLINE tally fold(const reduce_pass *pass, place at, int first, int end)
{
    return pass->mode == REDUCE_MAX ? fold_as(pass, at, first, end, true)
                                    : fold_as(pass, at, first, end, false);
}

VW_INLINE void store_tally(const reduce_pass *pass, const tally *total, const matrix *values,
                           int32_t *winners, place at)
{
    store_piece(values, at.row, at.column, &total->value);
    FOR_PIECE (i)
        if (winners && has_column(pass, at.column + i))
            winners[winner_index(pass, at.row, at.column + i)] = total->winners[i];
}

VW_INLINE void reduce_block(const reduce_pass *pass, int block, int part)
{
    const pyramid *partial = &pass->partial;
    const int shift = block_shift(partial, partial->levels);
    const int first = block << shift;
    const int end = first + (1 << shift);
    const place at = {row_of(&pass->over, first), part * PIECE};
    if (at.row == pass->over.rows || first_entry(&pass->over, at.row + 1) < end)
        return;
    const tally total = fold(pass, at, first, end);
    const place result = {partial->first_block[partial->levels] + block, at.column};
    store_tally(pass, &total, &partial->blocks, partial->winners, result);
}
VW_SPLIT_STEP(reduce_block, reduce_pass)

VW_INLINE void reduce_row(const reduce_pass *pass, int row, int part)
{
    const place at = {row, part * PIECE};
    tally total = fold(pass, at, first_entry(&pass->over, row), first_entry(&pass->over, row + 1));
    if (pass->mode == REDUCE_AVERAGE && total.count > 1)
        FOR_PIECE (i)
            total.value.at[i] /= (real)total.count;
    if (pass->addend.data)
        add_piece(&total.value, load_piece(&pass->addend, row, at.column));
    store_tally(pass, &total, &pass->output, pass->winners, at);
}
VW_SPLIT_STEP(reduce_row, reduce_pass)
