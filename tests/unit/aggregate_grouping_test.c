/* Grouping against a model, on keys whose range, form and NULLs change on the way; and aggregates in two phases. */
#include "runtime/aggregate/grouping.h"
#include "runtime/aggregate/inputs.h"
#include "tests/unit/support.h"

enum { MAX_KEYS = 3, WORKERS = 3, TRIALS = 60 };

/* A group is known by its number. Its keys follow from that: the first is one to one, and NULL for `null_group`. */
typedef struct Trial {
    SolContext *context;
    uint64_t seed;
    size_t key_count;
    const SolType *types[MAX_KEYS];
    uint64_t spacing;
    size_t groups;
    size_t null_group;
    size_t workers;
    const SolStateLayout *layout;
    SolInt128 *sums;
    int64_t *firsts; /* each group's first value, which is never 0 */
} Trial;

static uint64_t draw(Trial *trial, uint64_t limit) { return test_random(&trial->seed) % limit; }

static SolValue key_of(const Trial *trial, SolArena *arena, size_t key, size_t group) {
    const SolType *type = trial->types[key];
    uint64_t number = key ? group % (7 * key) : group;
    if (number == (key ? 3 : trial->null_group))
        return SOL_NULL_VALUE;
    if (type->id == SOL_STRING) {
        const char *text = sol_sprintf(arena, "%0*zu", (int)(number * 20 / trial->groups), (size_t)number);
        return (SolValue){.string = sol_string(text, strlen(text))};
    }
    if (type->id == SOL_DOUBLE)
        return sol_double_value((double)number / 8);
    SolInt128 value = (SolInt128)number * (type->id == SOL_INT ? 1 : trial->spacing) - 50;
    return sol_value_from_integer(type, type->id == SOL_BIGINT ? (int64_t)value : value);
}

static SolVector key_column(Trial *trial, SolArena *arena, size_t key, const size_t *groups, size_t rows, bool coded) {
    size_t entries = coded && !draw(trial, 3) ? 20 * rows : rows; /* no row uses the extra ones */
    SolVector flat = sol_vector_new_nulls(arena, trial->types[key], entries);
    for (size_t row = 0; row < rows; row++) {
        SolValue value = key_of(trial, arena, key, groups[row]);
        sol_vector_set(&flat, row, &value);
    }
    if (!coded)
        return flat;
    SolDictionary dictionary = {flat, entries, sol_dictionary_new_id()};
    return (SolVector){flat.type, SOL_CODED, .codes = sol_sequence(arena, 0, rows),
                       .dictionary = sol_arena_copy(arena, &dictionary, sizeof dictionary)};
}

/* A value holds its group's number in its low bits. */
static void add_batch(Trial *trial, SolGrouping *grouping, SolWorker *worker, const SolFeed *feed, size_t reach,
                      bool coded) {
    SolArena *scratch = worker->scratch;
    size_t rows = 1 + draw(trial, SOL_BATCH_ROWS);
    size_t *groups = SOL_BUFFER(scratch, size_t, rows);
    SolBatch batch = sol_batch_new(scratch, trial->key_count + 1, rows);
    SolVector *values = &batch.columns[trial->key_count];
    *values = sol_vector_new(scratch, sol_type(SOL_BIGINT), rows);
    uint64_t magnitude = draw(trial, 20) ? 4 : (uint64_t)1 << 30;
    bool in_runs = !draw(trial, 4);
    for (size_t row = 0; row < rows; row++) {
        size_t group = groups[row] = row && in_runs && draw(trial, 4) ? groups[row - 1] : draw(trial, reach);
        int64_t value = (int64_t)((1 + draw(trial, magnitude)) << 32 | group);
        SOL_SLOTS(int64_t, values)[row] = value;
        trial->sums[group] += value;
        trial->firsts[group] = trial->firsts[group] ? trial->firsts[group] : value;
    }
    for (size_t key = 0; key < trial->key_count; key++)
        batch.columns[key] = key_column(trial, scratch, key, groups, rows, coded);
    SolOperand **columns = sol_operands(scratch, &batch);
    sol_grouping_add(grouping, worker, columns, rows, feed, columns + trial->key_count);
    sol_arena_reset(scratch);
}

static bool check_groups(void *state, SolWorker *worker, const SolBatch *keys, SolStates states) {
    Trial *trial = state;
    SolVector results[2];
    sol_states_results(trial->layout, worker->scratch, states, keys->rows, results);
    for (size_t row = 0; row < keys->rows; row++) {
        int64_t first = sol_vector_get(&results[1], row).i64;
        size_t group = (uint32_t)first;
        assert_true(sol_vector_get(&results[0], row).i128 == trial->sums[group]);
        assert_true(trial->workers > 1 || first == trial->firsts[group]);
        trial->sums[group] = 0;
        for (size_t key = 0; key < trial->key_count; key++) {
            SolValue expected = key_of(trial, worker->scratch, key, group);
            SolValue actual = sol_vector_get(&keys->columns[key], row);
            assert_int_equal(sol_value_compare(trial->types[key], &actual, &expected), 0);
        }
    }
    return true;
}

static SolAggregateCall call_of(SolContext *context, const char *name, const SolExpr *argument) {
    return sol_aggregate_bind(context, &(SolAggregateRequest){.name = name, .args = SOL_EXPRS(context, argument)});
}

static void run_trial(Trial *trial) {
    SolContext *context = trial->context;
    SolArena *arena = context->arena;
    const SolExpr *value = sol_expr_column(context, sol_column_new(context, "v", sol_type(SOL_BIGINT)));
    SolAggregatePlan plan = {0};
    SOL_PUSH(arena, &plan.calls, sol_aggregate_sum_as(context, value, sol_type_decimal(38, 0)));
    SOL_PUSH(arena, &plan.calls, call_of(context, trial->workers > 1 ? "max" : "first", value));
    SolAggregateInputs inputs = sol_aggregate_inputs(arena, &plan);
    trial->layout = inputs.layout;
    trial->sums = SOL_NEW_ARRAY(arena, SolInt128, trial->groups);
    trial->firsts = SOL_NEW_ARRAY(arena, int64_t, trial->groups);
    SolGrouping *grouping = sol_grouping_create((SolGroupingSpec){
        context, context->memory, WORKERS, {trial->types, trial->key_count, 0}, .layout = inputs.layout});

    SolWorker worker = {.scratch = sol_arena_create(context->memory)};
    size_t batches = trial->groups / 700 + 5;
    size_t coded_batches = draw(trial, 2 * batches);
    for (size_t batch = 0; batch < batches; batch++) {
        worker.index = draw(trial, trial->workers);
        size_t reach = SOL_MIN(1 + trial->groups * 2 * batch / batches, trial->groups);
        add_batch(trial, grouping, &worker, &inputs.feed, reach, batch < coded_batches);
    }
    for (size_t part = 0, parts = sol_grouping_seal(grouping); part < parts; part++)
        sol_grouping_read(grouping, &worker, part, (SolGroupSink){check_groups, trial});
    for (size_t group = 0; group < trial->groups; group++)
        assert_true(trial->sums[group] == 0);
}

static void groups_match_a_model(void **state) {
    const SolContext *base = *state;
    const SolType *types[] = {sol_type(SOL_INT), sol_type(SOL_BIGINT), sol_type(SOL_STRING), sol_type(SOL_DOUBLE),
                              sol_type_decimal(30, 1)};
    static const size_t sizes[] = {5, 300, 4000, 50000, 250000};
    static const uint64_t spacings[] = {1, 1001, 0x9E3779B97F4A7C15U};
    for (uint64_t seed = 0; seed < TRIALS; seed++) {
        Trial trial = {.seed = seed, .groups = sizes[seed % SOL_COUNT_OF(sizes)]};
        trial.key_count = 1 + draw(&trial, MAX_KEYS);
        for (size_t key = 0; key < MAX_KEYS; key++)
            trial.types[key] = types[draw(&trial, SOL_COUNT_OF(types))];
        trial.spacing = spacings[draw(&trial, SOL_COUNT_OF(spacings))];
        trial.null_group = draw(&trial, 2 * trial.groups);
        trial.workers = draw(&trial, 2) ? WORKERS : 1;
        SolSettings settings = base->settings;
        settings.threads = WORKERS;
        settings.force_spill = draw(&trial, 4) ? SOL_OFF : SOL_ON;
        settings.colliding_hash = trial.groups < 1000 && draw(&trial, 2) ? SOL_ON : SOL_OFF;
        SolMemory *root = sol_memory_create_root(draw(&trial, 2) ? 24 * SOL_MIB : SOL_GIB);
        trial.context = sol_context_create(root, &settings);
        run_trial(&trial);
        sol_memory_destroy(root);
    }
}

static SolPlan *two_phases(SolContext *context, SolPlan *whole) {
    SolPlan *partial =
        sol_plan_aggregate(context, whole->inputs.items[0], whole->aggregate.keys, whole->aggregate.calls);
    partial->aggregate.phase = SOL_AGGREGATE_PARTIAL;
    size_t key_count = whole->aggregate.keys.count;
    SolAggregateCallList calls = {0};
    for (size_t i = 0; i < whole->aggregate.calls.count; i++) {
        partial->output.items[key_count + i].type = sol_type(SOL_BINARY);
        SolAggregateCall call = whole->aggregate.calls.items[i];
        call.args = SOL_EXPRS(context, sol_expr_column(context, partial->output.items[key_count + i]));
        SOL_PUSH(context->arena, &calls, call);
    }
    SolPlan *final = sol_plan_aggregate(context, partial, (SolExprList){0}, calls);
    final->aggregate.phase = SOL_AGGREGATE_FINAL;
    return final;
}

static void partial_states_merge_in_a_final_aggregate(void **state) {
    SolContext *context = *state;
    const SolType *bigint = sol_type(SOL_BIGINT);
    SolPlan *range = sol_plan_new(context, SOL_PLAN_RANGE, NULL, NULL);
    range->range = (SolRangePlan){0, 10001, 1};
    SOL_PUSH(context->arena, &range->output, sol_column_new(context, "id", bigint));
    const SolExpr *id = sol_expr_column(context, range->output.items[0]);
    const SolExpr *key = sol_expr_call(context, "%", SOL_EXPRS(context, id, sol_expr_integer(context, bigint, 97)));
    SolAggregateCallList calls = {0};
    SOL_PUSH(context->arena, &calls, call_of(context, "count", sol_expr_integer(context, bigint, 1)));
    SOL_PUSH(context->arena, &calls, call_of(context, "median", id));
    SOL_PUSH(context->arena, &calls, call_of(context, "avg", sol_expr_cast(context, id, sol_type_decimal(9, 2))));
    const SolPlan *plan = two_phases(context, sol_plan_aggregate(context, range, SOL_EXPRS(context, key), calls));
    for (SolEngine engine = SOL_ENGINE_VECTORIZED; engine <= SOL_ENGINE_ROW; engine++) {
        context->settings.engine = engine;
        SolExecutionOptions options = sol_execution_options(context, sol_profile_create(context));
        SolBatch result = sol_store_read(sol_execute_to_store(&options, plan, context->memory), 0, context->arena);
        assert_int_equal(result.rows, 1);
        assert_int_equal(sol_vector_get(&result.columns[0], 0).i64, 10001);
        assert_true(sol_vector_get(&result.columns[1], 0).f64 == 5000);
        assert_int_equal(sol_vector_get(&result.columns[2], 0).i64, 5000000000);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {TEST(groups_match_a_model), TEST(partial_states_merge_in_a_final_aggregate)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
