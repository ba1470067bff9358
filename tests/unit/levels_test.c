/* The level kernels on every instruction set, against a walk over the entries. */
#include "core/vector.h"
#include "kernels/decode/levels.h"
#include "tests/unit/support.h"

static const uint8_t *random_levels(SolArena *arena, uint64_t *seed, size_t count, unsigned limit) {
    uint32_t *wide = SOL_DECODE_BUFFER(arena, uint32_t, count);
    uint8_t *levels = SOL_DECODE_BUFFER(arena, uint8_t, count);
    for (size_t i = 0; i < count + SOL_DECODE_SLACK / sizeof *wide; i++)
        wide[i] = (uint32_t)(test_random(seed) % limit);
    sol_level_kernels()->narrow(levels, wide, count);
    for (size_t i = 0; i < count; i++)
        assert_int_equal(levels[i], wide[i]);
    return levels;
}

static bool is_at(SolLevels levels, size_t entry, SolDepth depth) {
    return levels.definitions[entry] >= depth.definition && levels.repetitions[entry] <= depth.repetition;
}

static void check_slots(SolArena *arena, SolLevels levels, SolDepth slots) {
    const SolLevelKernels *kernels = sol_level_kernels();
    SolDepth elements = {slots.definition + 2, slots.repetition + 1};
    SolVector fields;
    uint8_t *valid = SOL_DECODE_BUFFER(arena, uint8_t, levels.count);
    SolNested *lists = SOL_DECODE_BUFFER(arena, SolNested, levels.count);
    kernels->validity(valid, levels, slots, slots.definition + 1);
    kernels->lists(lists, &fields, levels, slots, elements);
    size_t slot = 0;
    size_t offset = 0;
    for (size_t i = 0; i < levels.count; offset += is_at(levels, i++, elements)) {
        if (!is_at(levels, i, slots))
            continue;
        assert_int_equal(valid[slot], levels.definitions[i] > slots.definition);
        assert_ptr_equal(lists[slot].fields, &fields);
        assert_int_equal(lists[slot].offset, offset);
        assert_true(!slot || lists[slot - 1].offset + lists[slot - 1].length == offset);
        slot++;
    }
    assert_true(!slot || lists[slot - 1].offset + lists[slot - 1].length == offset);
    assert_int_equal(kernels->count(levels, slots), slot);
}

static void check_span(SolLevels levels, uint64_t wanted) {
    uint64_t expected_left = wanted;
    size_t expected = 0;
    for (; expected < levels.count && (expected_left || levels.repetitions[expected]); expected++)
        expected_left -= !levels.repetitions[expected];
    assert_int_equal(sol_level_kernels()->span_rows(levels, &wanted), expected);
    assert_int_equal(wanted, expected_left);
}

static void levels_give_slots_lists_and_rows(void **state) {
    SolArena *arena = ((SolContext *)*state)->arena;
    uint64_t seed = 1;
    FOR_EACH_ISA (isa) {
        for (size_t count = 1; count < 3300; count += count < 140 ? 1 : 221) {
            SolLevels levels = {random_levels(arena, &seed, count, 1 + count % 4),
                                random_levels(arena, &seed, count, 5), count};
            check_slots(arena, levels, (SolDepth){0, 0});
            check_slots(arena, levels, (SolDepth){2, 1});
            check_span(levels, 0);
            check_span(levels, test_random(&seed) % count);
        }
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {TEST(levels_give_slots_lists_and_rows)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
