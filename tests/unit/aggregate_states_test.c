/* States give the same result however their rows are split, serialized and merged; and the sketch keeps its bound. */
#include "kernels/aggregate/ordinal.h"
#include "kernels/aggregate/sketch.h"
#include "kernels/aggregate/states.h"
#include "tests/unit/support.h"

#include <math.h>

enum { ROWS = 600, PARTS = 5 };

typedef struct Attempt {
    SolContext *context;
    SolAggregateRequest request;
    SolAggregateCall call;
} Attempt;

static void bind_call(void *argument) {
    Attempt *attempt = argument;
    attempt->call = sol_aggregate_bind(attempt->context, &attempt->request);
}

static SolValue random_value(SolArena *arena, const SolType *type, uint64_t *seed) {
    int number = (int)(test_random(seed) % 400);
    if (number % 7 == 0)
        return SOL_NULL_VALUE;
    if (type->layout == SOL_LAYOUT_STRING) {
        const char *text = sol_sprintf(arena, "%0*d", number % 20, number);
        return (SolValue){.string = sol_string(text, strlen(text))};
    }
    if (type->id == SOL_DOUBLE)
        return sol_double_value(number / 4.0);
    SolInt128 factor = type->layout == SOL_LAYOUT_I128 ? (SolInt128)1 << 70 : 1;
    return sol_value_from_integer(type, type->id == SOL_BOOLEAN ? number % 2 : number * factor);
}

static void check_call(SolContext *context, const SolAggregateCall *call) {
    SolArena *arena = context->arena;
    SolArena *scratch = sol_arena_create(context->memory);
    size_t size = sol_aggregate_state_size(call);
    void *whole = sol_arena_calloc(arena, 1, size);
    void *merged = sol_arena_calloc(arena, 1, size);
    uint64_t seed = 3;
    for (size_t part = 0; part < PARTS; part++) {
        void *state = sol_arena_calloc(scratch, 1, size);
        for (size_t row = 0; row < (part % 2 ? ROWS / PARTS : part); row++) {
            SolValue args[3];
            for (size_t i = 0; i < call->args.count; i++)
                args[i] = random_value(arena, call->args.items[i]->type, &seed);
            sol_aggregate_update(call, arena, whole, args);
            sol_aggregate_update(call, scratch, state, args);
        }
        SolString bytes = sol_aggregate_serialize(call, arena, state);
        sol_arena_reset(scratch);
        sol_aggregate_merge_serialized(call, arena, scratch, merged, &bytes);
    }
    SolValue expected = sol_aggregate_result(call, arena, whole);
    SolValue actual = sol_aggregate_result(call, arena, merged);
    bool is_close = call->type->id == SOL_DOUBLE && fabs(actual.f64 - expected.f64) < 1e-9 * fabs(expected.f64);
    if (!is_close && sol_value_compare(call->type, &actual, &expected))
        fail_msg("%s of %s differs", sol_aggregate_name(call), sol_type_name(arena, call->type));
}

/* Returns whether the function takes a value of this type, followed by `second` if that is not NULL. */
static bool try_function(SolContext *context, const char *name, const SolExpr *value, const SolExpr *second) {
    Attempt attempt = {context, .request = {.name = name, .args = SOL_EXPRS(context, value, second)}};
    attempt.request.args.count -= !second;
    SolError error;
    if (!sol_try(bind_call, &attempt, &error)) {
        attempt.request.args = SOL_EXPRS(context, second);
        SOL_PUSH(context->arena, &attempt.request.within_group, (SolSortKey){.expr = value});
        if (!second || !sol_try(bind_call, &attempt, &error))
            return false;
    }
    check_call(context, &attempt.call);
    return true;
}

static void every_function_merges_through_bytes(void **state) {
    SolContext *context = *state;
    const SolType *types[] = {sol_type(SOL_INT),    sol_type(SOL_DOUBLE), sol_type_decimal(30, 2),
                              sol_type(SOL_STRING), sol_type(SOL_BINARY), sol_type(SOL_BOOLEAN)};
    const SolExpr *seconds[] = {NULL, sol_expr_column(context, sol_column_new(context, "y", sol_type(SOL_INT))),
                                sol_expr_constant(context, sol_type(SOL_DOUBLE), sol_double_value(0.25)),
                                sol_expr_integer(context, sol_type(SOL_INT), ROWS)};
    const char *name;
    for (size_t index = 0; (name = sol_aggregate_name_at(index)); index++) {
        bool was_checked = false;
        for (size_t type = 0; type < SOL_COUNT_OF(types); type++) {
            const SolExpr *value = sol_expr_column(context, sol_column_new(context, "x", types[type]));
            for (size_t second = 0; second < SOL_COUNT_OF(seconds); second++)
                was_checked |= try_function(context, name, value, seconds[second]);
        }
        if (!was_checked)
            fail_msg("%s took none of the arguments", name);
    }
}

static void ordinals_are_sorted_and_selected(void **state) {
    SolArena *arena = ((SolContext *)*state)->arena;
    uint64_t seed = 5;
    for (size_t count = 1; count < 40000; count = count * 3 + 1) {
        for (unsigned bits = 1; bits <= 64; bits += 9) {
            int64_t *items = SOL_BUFFER(arena, int64_t, count);
            uint64_t checksum = 0;
            for (size_t i = 0; i < count; i++) {
                items[i] = (int64_t)test_random(&seed) >> (i % 50 ? 64 - bits : 0);
                checksum += (uint64_t)items[i];
            }
            size_t rank = test_random(&seed) % count;
            int64_t selected =
                sol_ordinals_select(*state, sol_arena_copy(arena, items, count * sizeof *items), count, rank);
            sol_ordinals_sort(arena, items, count);
            for (size_t i = 0; i < count; i++) {
                assert_true(!i || items[i - 1] <= items[i]);
                checksum -= (uint64_t)items[i];
            }
            assert_int_equal(checksum, 0);
            assert_int_equal(selected, items[rank]);
        }
    }
}

static void a_sketch_keeps_its_bound_in_little_memory(void **state) {
    enum { COUNT = 1 << 21, ACCURACY = 128, SKETCHES = 7 };
    SolArena *arena = ((SolContext *)*state)->arena;
    static const uint64_t steps[] = {1, COUNT - 1, 1234567};
    for (size_t order = 0; order < SOL_COUNT_OF(steps); order++) {
        SolSketch sketches[SKETCHES] = {{0}};
        for (uint64_t i = 0; i < COUNT; i++)
            sol_sketch_add(arena, &sketches[i * i / COUNT * SKETCHES / COUNT], ACCURACY,
                           (int64_t)(i * steps[order] % COUNT) + 1);
        for (size_t i = 1; i < SKETCHES; i++)
            sol_sketch_merge(arena, sketches, &sketches[i], ACCURACY);
        assert_int_equal(sol_sketch_count(sketches), COUNT);
        assert_true(sol_buffer_length(sketches) < 128 * SOL_KIB);
        assert_int_equal(sol_sketch_find(*state, sketches, COUNT), COUNT);
        for (int64_t rank = 1; rank <= COUNT; rank += 4099)
            assert_in_range(sol_sketch_find(*state, sketches, (uint64_t)rank) - rank + COUNT / ACCURACY, 0,
                            2 * COUNT / ACCURACY);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        TEST(every_function_merges_through_bytes),
        TEST(ordinals_are_sorted_and_selected),
        TEST(a_sketch_keeps_its_bound_in_little_memory),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
