/* Hashing, key filters, and building and searching join tables. A table has as many rows as the run. */
#include "kernels/filter.h"
#include "kernels/hash.h"
#include "kernels/join/table.h"
#include "kernels/key_filter.h"
#include "perf/micro/micro.h"

typedef enum KeyKind { DENSE, SPARSE, TEXT } KeyKind;

/* Distinct keys in random order. */
static SolVector make_keys(MicroRun *run, KeyKind kind) {
    SolArena *arena = run->context->arena;
    SolVector numbers = sol_vector_new(arena, sol_type(SOL_BIGINT), run->rows);
    int64_t *slots = numbers.data;
    for (size_t row = 0; row < run->rows; row++) {
        size_t other = micro_random() % (row + 1);
        slots[row] = kind == SPARSE ? (int64_t)sol_hash_integer((int64_t)row) : 3 * (int64_t)row;
        SOL_SWAP(slots[row], slots[other]);
    }
    if (kind != TEXT)
        return numbers;
    SolVector texts = sol_vector_new(arena, sol_type(SOL_STRING), run->rows);
    for (size_t row = 0; row < run->rows; row++) {
        const char *text = sol_sprintf(arena, "id%d", (int)slots[row]);
        SOL_SLOTS(SolString, &texts)[row] = sol_string(text, strlen(text));
    }
    return texts;
}

static const SolJoinTable *build_table(const MicroRun *run, SolMemory *memory, SolVector *keys) {
    static const bool no[] = {false};
    SolBatch rows = {run->rows, 1, keys};
    SolJoinTableRequest request = {.index = {rows, no, false}, .rows = rows, .is_payload = no};
    return sol_join_table_build(&(SolJoinBuilder){run->context, sol_arena_create(memory), 1}, &request);
}

static void time_building(MicroRun *run, KeyKind kind) {
    SolVector keys = make_keys(run, kind);
    while (micro_keep_running(run)) {
        SolMemory *memory = sol_memory_create(run->context->memory);
        build_table(run, memory, &keys);
        sol_memory_destroy(memory);
    }
}

typedef void BatchStep(const void *state, SolArena *scratch, const SolVector *keys, size_t rows);

static void time_batches(MicroRun *run, KeyKind kind, BatchStep *step, const void *state) {
    SolVector keys = make_keys(run, kind);
    SolArena *scratch = sol_arena_create(run->context->memory);
    while (micro_keep_running(run)) {
        for (size_t first = 0; first < run->rows; first += SOL_BATCH_ROWS) {
            SolVector slice = sol_vector_slice(&keys, first);
            step(state, scratch, &slice, SOL_MIN(run->rows - first, SOL_BATCH_ROWS));
            sol_arena_reset(scratch);
        }
    }
}

static void hash_batch(const void *state SOL_UNUSED, SolArena *scratch, const SolVector *keys, size_t rows) {
    sol_hash_columns(scratch, keys, 1, rows, SOL_BUFFER(scratch, uint64_t, rows));
}

static void find_batch(const void *index, SolArena *scratch, const SolVector *keys, size_t rows) {
    sol_join_index_find(index, scratch, keys, rows, SOL_BUFFER(scratch, uint32_t, rows));
}

static void filter_batch(const void *filter, SolArena *scratch, const SolVector *keys, size_t rows) {
    sol_key_filter_select(filter, scratch, keys, rows, sol_positions_new(scratch, rows));
}

static void time_finding(MicroRun *run, KeyKind kind) {
    SolVector keys = make_keys(run, kind);
    time_batches(run, kind, find_batch, &build_table(run, run->context->memory, &keys)->index);
}

static void time_filtering(MicroRun *run, KeyKind kind) {
    SolVector keys = make_keys(run, kind);
    time_batches(run, kind, filter_batch,
                 sol_key_filter_create(run->context, run->context->arena, &keys, run->rows / 8, 0));
}

MICRO_BENCHMARK(hash_integers) { time_batches(run, SPARSE, hash_batch, NULL); }
MICRO_BENCHMARK(hash_strings) { time_batches(run, TEXT, hash_batch, NULL); }
MICRO_BENCHMARK(key_filter_bitmap) { time_filtering(run, DENSE); }
MICRO_BENCHMARK(key_filter_bloom) { time_filtering(run, SPARSE); }
MICRO_BENCHMARK(join_build_dense) { time_building(run, DENSE); }
MICRO_BENCHMARK(join_build_sparse) { time_building(run, SPARSE); }
MICRO_BENCHMARK(join_build_strings) { time_building(run, TEXT); }
MICRO_BENCHMARK(join_find_dense) { time_finding(run, DENSE); }
MICRO_BENCHMARK(join_find_sparse) { time_finding(run, SPARSE); }
MICRO_BENCHMARK(join_find_strings) { time_finding(run, TEXT); }
