/* The vectorized aggregate operator. */
#include "kernels/aggregate/count.h"
#include "kernels/expr/eval.h"
#include "kernels/filter.h"
#include "runtime/aggregate/grouping.h"
#include "runtime/aggregate/inputs.h"
#include "runtime/classes.h"

/* What a value takes in a state that keeps every row, with the room to grow and to merge. */
enum { KEPT_ROW_BYTES = 32 };

typedef struct Aggregate {
    SolOperator op;
    SolAggregateInputs inputs;
    SolGrouping *groups;
    SolGrouping **distinct_rows; /* one for each distinct set */
    SolAggregateCall count_all;
    const SolStateLayout *counting; /* for the sets that count */
    size_t draining;                /* the distinct set that is being fed to `groups` */
    size_t part_count;
} Aggregate;

static SolGrouping *create_grouping(const SolOperator *op, SolTypeList key_types, const SolStateLayout *layout) {
    const SolAggregatePlan *plan = &op->plan->aggregate;
    return sol_grouping_create((SolGroupingSpec){
        .context = op->context,
        .memory = op->memory,
        .threads = op->threads,
        .key_types = key_types,
        .key_hints = plan->key_statistics,
        .hint_count = plan->key_statistics ? plan->keys.count : 0,
        .layout = layout,
        .expected_rows = op->plan->inputs.items[0]->estimated_rows,
    });
}

static void start(SolOperator *op) {
    Aggregate *aggregate = (Aggregate *)op;
    SolAggregateInputs *inputs = &aggregate->inputs;
    bool rows_fit = op->plan->inputs.items[0]->estimated_rows * KEPT_ROW_BYTES < (double)sol_memory_limit(op->memory);
    SolAggregatePlan plan = sol_aggregate_over_distinct(op->arena, &op->plan->aggregate, rows_fit);
    *inputs = sol_aggregate_inputs(op->arena, &plan);
    aggregate->count_all = sol_count_all();
    aggregate->counting = sol_state_layout(op->arena, &aggregate->count_all, 1);
    aggregate->groups = create_grouping(op, inputs->key_types, inputs->layout);
    aggregate->distinct_rows = SOL_BUFFER(op->arena, SolGrouping *, inputs->distinct_sets.count);
    for (size_t i = 0; i < inputs->distinct_sets.count; i++) {
        const SolDistinctSet *set = &inputs->distinct_sets.items[i];
        const SolStateLayout *layout = set->counts ? aggregate->counting : sol_state_layout(op->arena, NULL, 0);
        aggregate->distinct_rows[i] = create_grouping(op, set->key_types, layout);
    }
    sol_start_input(op, 0);
}

static void open_local(SolOperator *op, void *local, SolArena *arena) {
    *(SolEvaluator **)local =
        sol_evaluator_create(op->context, arena, ((Aggregate *)op)->inputs.exprs, op->plan->inputs.items[0]->output);
}

static void add_distinct_rows(const SolDistinctSet *set, SolGrouping *grouping, SolWorker *worker,
                              const SolBatch *values) {
    static const SolFeedCall count_all = {.filter = -1};
    static const SolFeed counting = {.calls = {(SolFeedCall *)&count_all, 1, 1}};
    static const SolFeed no_calls;
    SolArena *scratch = worker->scratch;
    SolBatch keys = sol_batch_new(scratch, set->keys.count, values->rows);
    for (size_t i = 0; i < set->keys.count; i++)
        keys.columns[i] = values->columns[set->keys.items[i]];
    if (set->filter >= 0) {
        const uint8_t *mask = sol_true_rows(scratch, &values->columns[set->filter], keys.rows);
        uint32_t *positions = sol_positions_new(scratch, keys.rows);
        size_t count = sol_select_mask(mask, keys.rows, positions);
        if (!count)
            return;
        keys = sol_batch_compact(scratch, &keys, positions, count);
    }
    sol_grouping_add(grouping, worker, sol_operands(scratch, &keys), keys.rows, set->counts ? &counting : &no_calls,
                     NULL);
}

/* The batch has the keys and then the feed's columns. */
static void add_rows(Aggregate *aggregate, SolWorker *worker, const SolBatch *batch, const SolFeed *feed) {
    SolOperand **columns = sol_operands(worker->scratch, batch);
    sol_grouping_add(aggregate->groups, worker, columns, batch->rows, feed,
                     columns + aggregate->inputs.key_types.count);
}

static void push(SolOperator *op, SolWorker *worker, SOL_UNUSED size_t input, const SolBatch *batch) {
    Aggregate *aggregate = (Aggregate *)op;
    const SolAggregateInputs *inputs = &aggregate->inputs;
    SolEvaluator *evaluator = *(SolEvaluator **)sol_local(op, worker);
    sol_evaluator_seek(evaluator, sol_morsel_seed(op, worker));
    SolBatch values = sol_evaluate(evaluator, worker->scratch, batch);
    if (inputs->needs_feed)
        add_rows(aggregate, worker, &values, &inputs->feed);
    for (size_t i = 0; i < inputs->distinct_sets.count; i++)
        add_distinct_rows(&inputs->distinct_sets.items[i], aggregate->distinct_rows[i], worker, &values);
}

/* The keys, with room after them for `more` columns. */
static SolBatch extend(SolArena *arena, const SolBatch *keys, size_t more) {
    SolBatch batch = sol_batch_new(arena, keys->column_count + more, keys->rows);
    for (size_t i = 0; i < keys->column_count; i++)
        batch.columns[i] = keys->columns[i];
    return batch;
}

static bool feed_distinct_rows(void *state, SolWorker *worker, const SolBatch *keys, SolStates states) {
    Aggregate *aggregate = state;
    const SolDistinctSet *set = &aggregate->inputs.distinct_sets.items[aggregate->draining];
    SolBatch batch = extend(worker->scratch, keys, set->counts);
    if (set->counts)
        sol_states_results(aggregate->counting, worker->scratch, states, keys->rows,
                           batch.columns + keys->column_count);
    add_rows(aggregate, worker, &batch, &set->feed);
    return true;
}

static void drain_distinct_part(SolOperator *op, SolWorker *worker, size_t part) {
    Aggregate *aggregate = (Aggregate *)op;
    SolGroupSink sink = {feed_distinct_rows, aggregate};
    sol_grouping_read(aggregate->distinct_rows[aggregate->draining], worker, part, sink);
}

static void input_ended(SolOperator *op, SOL_UNUSED size_t input) {
    Aggregate *aggregate = (Aggregate *)op;
    for (; aggregate->draining < aggregate->inputs.distinct_sets.count; aggregate->draining++) {
        SolGrouping *distinct_rows = aggregate->distinct_rows[aggregate->draining];
        sol_run_tasks(op, sol_grouping_seal(distinct_rows), drain_distinct_part);
        sol_grouping_destroy(distinct_rows);
    }
    aggregate->part_count = sol_grouping_seal(aggregate->groups);
    op->metrics->path = sol_grouping_path(aggregate->groups);
    sol_schedule(op, aggregate->inputs.key_types.count ? aggregate->part_count : 1);
}

static bool emit_groups(void *state, SolWorker *worker, const SolBatch *keys, SolStates states) {
    Aggregate *aggregate = state;
    SolOperator *op = &aggregate->op;
    SolBatch batch = extend(worker->scratch, keys, aggregate->inputs.layout->call_count);
    bool is_partial = op->plan->aggregate.phase == SOL_AGGREGATE_PARTIAL;
    (is_partial ? sol_states_serialize : sol_states_results)(aggregate->inputs.layout, worker->scratch, states,
                                                             keys->rows, batch.columns + keys->column_count);
    return sol_emit(op, worker, &batch);
}

static void produce(SolOperator *op, SolWorker *worker, size_t morsel) {
    Aggregate *aggregate = (Aggregate *)op;
    if (aggregate->part_count) {
        sol_grouping_read(aggregate->groups, worker, morsel, (SolGroupSink){emit_groups, aggregate});
        return;
    }
    SolStates empty = {sol_arena_calloc(worker->scratch, 1, aggregate->inputs.layout->size), 0, &(uint32_t){0}};
    emit_groups(aggregate, worker, &(SolBatch){.rows = 1}, empty);
}

const SolOperatorClass sol_aggregate_class = {
    .size = sizeof(Aggregate),
    .local_size = sizeof(SolEvaluator *),
    .start = start,
    .open_local = open_local,
    .push = push,
    .input_ended = input_ended,
    .produce = produce,
};
