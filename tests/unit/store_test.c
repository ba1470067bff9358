/* Stores give back what went in, whether or not it was spilled on the way. */
#include "io/store.h"
#include "tests/unit/random_vectors.h"

enum { COLUMNS = 3, BATCHES = 12 };

static void assert_holds(SolArena *arena, const SolStore *store, const SolBatch *batches) {
    size_t row = 0;
    uint64_t total = 0;
    for (size_t chunk = 0; chunk < sol_store_chunk_count(store); chunk++) {
        SolBatch read = sol_store_read(store, chunk, arena);
        for (size_t i = 0; i < read.rows; i++, row++, total++) {
            for (; row == batches->rows; row = 0)
                batches++;
            for (size_t column = 0; column < COLUMNS; column++) {
                SolValue expected = sol_vector_get(&batches->columns[column], row);
                SolValue actual = sol_vector_get(&read.columns[column], i);
                assert_int_equal(sol_value_compare(read.columns[column].type, &expected, &actual), 0);
            }
        }
    }
    assert_int_equal(total, sol_store_rows(store));
}

static void two_writers_give_back_their_rows_in_order(void **state) {
    SolContext *context = *state;
    SolArena *arena = context->arena;
    SolSpillFile *file = sol_spill_create(context, context->memory);
    uint64_t seed = 3;
    for (int round = 0; round < 90; round++) {
        context->settings.batch_rows = 1 + (int64_t)(test_random(&seed) % 150);
        SolTypeList types = {0};
        while (types.count < COLUMNS)
            SOL_PUSH(arena, &types, random_type(arena, &seed));
        SolStore *stores[] = {sol_store_create(context, context->memory, file, types),
                              sol_store_create(context, context->memory, file, types)};
        SolBatch batches[BATCHES];
        uint64_t rows = 0;
        for (size_t i = 0; i < BATCHES; i++) {
            batches[i] = sol_batch_new(arena, COLUMNS, test_random(&seed) % 70);
            for (size_t column = 0; column < COLUMNS; column++)
                batches[i].columns[column] = random_vector(arena, types.items[column], batches[i].rows, &seed);
            if (round % 3 && test_random(&seed) % 8 == 0)
                sol_store_spill(stores[i % 2]);
            sol_store_append(stores[i / 3 % 2], &batches[i], i / 3);
            rows += batches[i].rows;
        }
        sol_store_absorb(stores[0], stores[1]);
        sol_store_seal(stores[0]);
        assert_int_equal(sol_store_rows(stores[0]), rows);
        assert_holds(arena, stores[0], batches);
        sol_store_destroy(stores[0]);
    }
    assert_true(context->counters.spilled_bytes > 0);
}

static void released_chunks_give_their_memory_back(void **state) {
    enum { CHUNKS = 4000 };
    SolContext *context = *state;
    SolTypeList types = {0};
    SOL_PUSH(context->arena, &types, sol_type(SOL_BIGINT));
    SolMemory *memory = sol_memory_create(context->memory);
    SolStore *store = sol_store_create(context, memory, sol_spill_create(context, memory), types);
    SolBatch batch = sol_batch_new(context->arena, 1, SOL_BATCH_ROWS);
    for (int64_t chunk = 0; chunk < CHUNKS; chunk++) {
        batch.columns[0] = sol_vector_constant(context->arena, types.items[0], &(SolValue){.i64 = chunk});
        sol_store_append(store, &batch, 0);
    }
    sol_store_seal(store);
    for (size_t chunk = 0; chunk < CHUNKS; chunk++) {
        assert_int_equal(SOL_SLOTS(int64_t, sol_store_read(store, chunk, context->arena).columns)[7], chunk);
        sol_store_release(store, chunk);
    }
    assert_true(sol_memory_used(memory) < sol_store_bytes(store) / 50);
}

int main(void) {
    const struct CMUnitTest tests[] = {TEST(two_writers_give_back_their_rows_in_order),
                                       TEST(released_chunks_give_their_memory_back)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
