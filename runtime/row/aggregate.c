/* The row engine's aggregate operator. */
#include "kernels/expr/eval.h"
#include "runtime/classes.h"
#include "runtime/row/groups.h"

typedef struct Local {
    SolEvaluator *evaluator;
    SolValue *values; /* of the expressions */
} Local;

static void start(SolOperator *op) {
    SolRowAggregate *aggregate = (SolRowAggregate *)op;
    SolAggregateInputs *inputs = &aggregate->inputs;
    *inputs = sol_aggregate_inputs(op->arena, &op->plan->aggregate);
    aggregate->groups =
        sol_row_table_set_create(op, inputs->key_types, inputs->layout->call_count, inputs->layout->size);
    aggregate->distinct_rows = SOL_BUFFER(op->arena, SolRowTableSet *, inputs->distinct_sets.count);
    for (size_t i = 0; i < inputs->distinct_sets.count; i++)
        aggregate->distinct_rows[i] = sol_row_table_set_create(op, inputs->distinct_sets.items[i].key_types, 0, 0);
    aggregate->file = sol_spill_create(op->context, op->memory);
    op->metrics->path = "row at a time";
    sol_start_input(op, 0);
}

static void open_local(SolOperator *op, void *local, SolArena *arena) {
    SolExprList exprs = ((SolRowAggregate *)op)->inputs.exprs;
    *(Local *)local = (Local){sol_evaluator_create(op->context, arena, exprs, op->plan->inputs.items[0]->output),
                              SOL_NEW_ARRAY(arena, SolValue, exprs.count)};
}

/* Counts a row that a worker's table has taken, and now and then spills the table if it must. */
static void count_row(SolRowAggregate *aggregate, SolArena *scratch, SolRowTable *table) {
    if (table->rows++ % SOL_ROWS_PER_CHECK || !table->set->key_types.count)
        return;
    sol_check_interrupt(aggregate->op.context);
    bool is_forced = aggregate->op.context->settings.force_spill == SOL_ON;
    if (is_forced || sol_row_table_is_pressed(aggregate, table))
        sol_row_table_spill(aggregate, scratch, table);
}

static void add_row(SolRowAggregate *aggregate, SolWorker *worker, const SolFeed *feed, const SolValue *row) {
    SolRowTable *table = &aggregate->groups->tables[worker->index];
    sol_row_table_feed(aggregate, table, worker->scratch, feed, row);
    count_row(aggregate, worker->scratch, table);
}

static void push_row(SolOperator *op, SolWorker *worker, SOL_UNUSED size_t input, const SolValue *row) {
    SolRowAggregate *aggregate = (SolRowAggregate *)op;
    const SolAggregateInputs *inputs = &aggregate->inputs;
    Local *local = sol_local(op, worker);
    sol_evaluator_seek(local->evaluator, sol_morsel_seed(op, worker));
    sol_evaluate_row(local->evaluator, worker->scratch, row, local->values);
    if (inputs->needs_feed)
        add_row(aggregate, worker, &inputs->feed, local->values);
    for (size_t i = 0; i < inputs->distinct_sets.count; i++) {
        const SolDistinctSet *distinct = &inputs->distinct_sets.items[i];
        if (!sol_row_passes(local->values, distinct->filter))
            continue;
        SolRowTable *table = &aggregate->distinct_rows[i]->tables[worker->index];
        sol_row_table_find(aggregate, table, sol_row_pick(worker->scratch, local->values, distinct->keys));
        count_row(aggregate, worker->scratch, table);
    }
}

static void seal_table(SolOperator *op, SolWorker *worker, size_t index) {
    SolRowAggregate *aggregate = (SolRowAggregate *)op;
    SolRowTable *table = &aggregate->sealing->tables[index];
    sol_row_table_spill(aggregate, worker->scratch, table);
    for (size_t partition = 0; partition < SOL_ROW_PARTITIONS; partition++)
        if (table->spilled[partition])
            sol_store_seal(table->spilled[partition]);
}

/* If memory has been short, the rest is spilled too, to leave room for merging. */
static void seal(SolRowAggregate *aggregate, SolRowTableSet *set) {
    aggregate->sealing = set;
    if (set->has_spilled)
        sol_run_tasks(&aggregate->op, aggregate->op.threads, seal_table);
}

static bool feed_distinct_row(SolRowAggregate *aggregate, SolWorker *worker, SolKeyedGroup *group) {
    add_row(aggregate, worker, &aggregate->inputs.distinct_sets.items[aggregate->draining].feed, group->keys);
    return true;
}

static void drain_distinct_partition(SolOperator *op, SolWorker *worker, size_t partition) {
    SolRowAggregate *aggregate = (SolRowAggregate *)op;
    sol_row_merge_partition(aggregate, worker, aggregate->distinct_rows[aggregate->draining], partition,
                            feed_distinct_row);
}

static void input_ended(SolOperator *op, SOL_UNUSED size_t input) {
    SolRowAggregate *aggregate = (SolRowAggregate *)op;
    for (; aggregate->draining < aggregate->inputs.distinct_sets.count; aggregate->draining++) {
        SolRowTableSet *distinct_rows = aggregate->distinct_rows[aggregate->draining];
        seal(aggregate, distinct_rows);
        sol_run_tasks(op, SOL_ROW_PARTITIONS, drain_distinct_partition);
        for (size_t i = 0; i < op->threads; i++)
            sol_row_table_empty(&distinct_rows->tables[i]);
    }
    if (!aggregate->inputs.key_types.count)
        sol_row_table_find(aggregate, aggregate->groups->tables, NULL);
    seal(aggregate, aggregate->groups);
    sol_schedule(op, aggregate->inputs.key_types.count ? SOL_ROW_PARTITIONS : 1);
}

static bool emit_group(SolRowAggregate *aggregate, SolWorker *worker, SolKeyedGroup *group) {
    bool is_partial = aggregate->op.plan->aggregate.phase == SOL_AGGREGATE_PARTIAL;
    return sol_emit_row(&aggregate->op, worker,
                        sol_group_output(aggregate, worker->scratch, aggregate->groups, group, is_partial));
}

static void produce(SolOperator *op, SolWorker *worker, size_t partition) {
    SolRowAggregate *aggregate = (SolRowAggregate *)op;
    sol_row_merge_partition(aggregate, worker, aggregate->groups, partition, emit_group);
}

const SolOperatorClass sol_row_aggregate_class = {
    .size = sizeof(SolRowAggregate),
    .local_size = sizeof(Local),
    .start = start,
    .open_local = open_local,
    .push_row = push_row,
    .input_ended = input_ended,
    .produce = produce,
};
