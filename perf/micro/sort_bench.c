/* The two halves of the sample sort, on random 64-bit keys. */
#include "kernels/sort/sort.h"
#include "perf/micro/micro.h"

static SolSortKeys random_keys(SolArena *arena, size_t rows) {
    SolSortColumn *column = SOL_NEW(arena, SolSortColumn);
    column->values = sol_vector_new(arena, sol_type(SOL_BIGINT), rows);
    for (size_t i = 0; i < rows; i++)
        SOL_SLOTS(uint64_t, &column->values)[i] = micro_random();
    return (SolSortKeys){column, 1, rows};
}

MICRO_BENCHMARK(sort_rows) {
    SolArena *arena = run->context->arena;
    SolSortKeys keys = random_keys(arena, run->rows);
    for (SolArenaMark mark = sol_arena_mark(arena); micro_keep_running(run); sol_arena_rewind(arena, mark))
        sol_sort_rows(run->context, arena, &keys);
}

MICRO_BENCHMARK(place_rows) {
    SolArena *arena = run->context->arena;
    SolSortKeys keys = random_keys(arena, run->rows);
    SolSortKeys sample = random_keys(arena, 1023);
    SolVector sorted =
        sol_vector_take(arena, &sample.columns->values, sol_sort_rows(run->context, arena, &sample), sample.rows);
    SolSortKeys splitters = {&(SolSortColumn){.values = sorted}, 1, sample.rows};
    uint32_t *places = SOL_BUFFER(arena, uint32_t, run->rows);
    while (micro_keep_running(run))
        sol_place_rows(arena, &keys, &splitters, places);
}
