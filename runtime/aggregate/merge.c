/* One thread finds each group's place in the target. No two groups then share a state, so any thread can merge any. */
#include "runtime/aggregate/merge.h"

#include "core/parallel.h"

enum { PIECES_PER_THREAD = 8 };

typedef struct Piece {
    SolStates sources;
    const uint32_t *targets;
    size_t count;
} Piece;

typedef struct Merge {
    const SolStateLayout *layout;
    SolStates targets; /* where the target's states lie once it has all its groups */
    SOL_LIST(Piece) pieces;
    SolArena **arenas; /* one for each thread, for what states grow */
} Merge;

static void merge_piece(void *state, size_t index, size_t thread) {
    const Merge *merge = state;
    const Piece *piece = &merge->pieces.items[index];
    SolStates targets = {merge->targets.base, merge->targets.stride, piece->targets};
    sol_states_combine(merge->layout, merge->arenas[thread], targets, piece->sources, piece->count);
}

void sol_merge_in_parallel(const SolGroupingSpec *spec, SolGroupTable *target, const SolGroupTable *source) {
    SolArena *scratch = sol_arena_create(spec->memory);
    Merge merge = {.layout = spec->layout, .arenas = SOL_BUFFER(scratch, SolArena *, spec->threads)};
    size_t piece_size = source->limit / (spec->threads * PIECES_PER_THREAD) + 1;
    SolGroups groups;
    for (size_t position = 0; sol_group_table_read(source, scratch, &position, source->limit, &groups);) {
        size_t count = groups.keys.count;
        merge.targets = sol_group_table_find(target, scratch, groups.keys);
        sol_group_table_mark(target, merge.targets.groups, count);
        for (size_t first = 0; first < count; first += piece_size) {
            SolStates sources = {groups.states.base, groups.states.stride, groups.states.groups + first};
            SOL_PUSH(scratch, &merge.pieces,
                     (Piece){sources, merge.targets.groups + first, SOL_MIN(piece_size, count - first)});
        }
    }
    for (size_t i = 0; i < spec->threads; i++)
        merge.arenas[i] = sol_arena_create(target->memory);
    sol_parallel_for(spec->context, spec->threads, merge.pieces.count, merge_piece, &merge);
    sol_arena_destroy(scratch);
}
