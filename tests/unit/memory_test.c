/* Scopes, arenas and the huge-page pool. */
#include "core/fault.h"
#include "tests/unit/support.h"

static void allocate_a_mebibyte(void *memory) { sol_alloc(memory, SOL_MIB); }

static void the_limit_counts_every_scope(SOL_UNUSED void **state) {
    SolMemory *root = sol_memory_create_root(3 * SOL_MIB);
    SolMemory *first = sol_memory_create(root);
    SolMemory *second = sol_memory_create(root);
    allocate_a_mebibyte(first);
    allocate_a_mebibyte(sol_memory_create(second));
    assert_raises(SOL_OUT_OF_MEMORY, allocate_a_mebibyte, first);
    sol_memory_destroy(second);
    allocate_a_mebibyte(first);
    assert_int_equal(sol_memory_used(root), sol_memory_used(first));
    sol_memory_destroy(first);
    assert_int_equal(sol_memory_used(root), 0);
    assert_in_range(sol_memory_peak(root), 2 * SOL_MIB, 3 * SOL_MIB);
    sol_memory_destroy(root);
}

static void blocks_never_overlap_and_zeroed_ones_are_zero(void **state) {
    SolMemory *memory = ((SolContext *)*state)->memory;
    struct {
        uint8_t *bytes;
        size_t size;
    } blocks[48] = {0};
    uint64_t seed = 1;
    for (int step = 0; step < 1500; step++) {
        size_t slot = test_random(&seed) % SOL_COUNT_OF(blocks);
        for (size_t i = 0; i < blocks[slot].size; i += 509)
            assert_int_equal(blocks[slot].bytes[i], slot + 1);
        sol_free(blocks[slot].bytes);
        size_t size = test_random(&seed) % ((size_t)1 << (10 + test_random(&seed) % 13));
        uint8_t *bytes = sol_alloc_zero(memory, size);
        assert_int_equal((uintptr_t)bytes % SOL_PADDING, 0);
        for (size_t i = 0; i < size; i += 509)
            assert_int_equal(bytes[i], 0);
        blocks[slot].bytes = memset(bytes, (int)slot + 1, size);
        blocks[slot].size = size;
    }
}

static void a_rewound_arena_reuses_its_blocks(void **state) {
    SolMemory *memory = sol_memory_create(((SolContext *)*state)->memory);
    SolArena *arena = sol_arena_create(memory);
    const char *kept = sol_sprintf(arena, "%s %0100d", "kept", 7);
    size_t used_by_one_round = 0;
    for (int round = 0; round < 20; round++) {
        SolArenaMark mark = sol_arena_mark(arena);
        for (size_t size = 1; size < SOL_MIB; size *= 3)
            memset(sol_arena_alloc(arena, size), 0xFF, size);
        sol_arena_rewind(arena, mark);
        used_by_one_round = round ? used_by_one_round : sol_memory_used(memory);
    }
    assert_int_equal(sol_memory_used(memory), used_by_one_round);
    assert_int_equal(strlen(kept), 105);
}

static void count_call(void *calls) { ++*(int *)calls; }

typedef struct Deferring {
    SolMemory *memory;
    int calls;
} Deferring;

static void defer_count(void *argument) {
    Deferring *deferring = argument;
    sol_memory_defer(deferring->memory, count_call, &deferring->calls);
}

static void a_cleanup_runs_once_even_if_it_cannot_be_recorded(void **state) {
    Deferring deferring = {sol_memory_create(((SolContext *)*state)->memory), 0};
    defer_count(&deferring);
    sol_fault_countdown[SOL_FAULT_ALLOC] = 1;
    assert_raises(SOL_OUT_OF_MEMORY, defer_count, &deferring);
    assert_int_equal(deferring.calls, 1);
    sol_memory_destroy(deferring.memory);
    assert_int_equal(deferring.calls, 2);
}

static void raise_while_locked(void *mutex) {
    sol_lock(mutex);
    sol_raise("SOME_CLASS", "while locked");
}

static void a_raise_releases_held_mutexes(SOL_UNUSED void **state) {
    SolMutex mutex = {0};
    assert_raises("SOME_CLASS", raise_while_locked, &mutex);
    assert_int_equal(pthread_mutex_trylock(&mutex.native), 0);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        TEST(the_limit_counts_every_scope), TEST(blocks_never_overlap_and_zeroed_ones_are_zero),
        TEST(a_rewound_arena_reuses_its_blocks), TEST(a_cleanup_runs_once_even_if_it_cannot_be_recorded),
        TEST(a_raise_releases_held_mutexes)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
