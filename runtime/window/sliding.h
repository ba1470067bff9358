/* Aggregates over frames that overlap. A frame is a queue, kept as two stacks: one state for each suffix of its older
 * rows, and one state for its newer rows. So any aggregate that can merge slides at a constant cost for each row. */
#pragma once

#include "kernels/aggregate/function.h"
#include "runtime/window/functions.h"

/* The state that the frames of the rows from `first` up to `end` have outside the rows at hand. */
typedef struct SolBeyond {
    const void *state;
    size_t first, end;
} SolBeyond;

SOL_INLINE const void *sol_beyond_row(const SolBeyond *beyond, size_t row) {
    return row >= beyond->first && row < beyond->end ? beyond->state : NULL;
}

typedef struct SolSliding {
    const SolWindowRows *rows;
    const SolAggregateCall *call;
    const SolWindowArguments *arguments;
    SolFrames frames;
    SolBeyond before, after;
} SolSliding;

/* For small states, of which it keeps three for each row. */
SolVector sol_slide_in_batches(const SolSliding *sliding);
/* For a function that needs only the order of its values. It sorts them once, and keeps no states. */
SolVector sol_slide_by_ranks(const SolSliding *sliding);
/* For large states, of which it keeps one for each row of a frame at most. */
SolVector sol_slide_by_rows(const SolSliding *sliding);

/* The groups of `states` are those of the rows from `first` up to `end`. What states grow goes to `arena`. */
void sol_window_update(const SolWindowRows *rows, SolArena *arena, const SolAggregateCall *call,
                       const SolWindowArguments *arguments, SolStates states, size_t first, size_t end);
