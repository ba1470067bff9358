/* Turns plans into the scheduler's nodes. */
#include "runtime/node.h"

typedef struct Sink {
    SolOperator base;
    SolSink sink;
} Sink;

static void sink_push(SolOperator *op, SolWorker *worker, SOL_UNUSED size_t input, const SolBatch *batch) {
    const SolSink *sink = &((Sink *)op)->sink;
    sink->consume(sink->state, worker, batch);
}

static const SolOperatorClass sink_class = {.size = sizeof(Sink), .push = sink_push};

static SolNode *new_node(SolExecution *execution, const SolOperatorClass *class, const SolPlan *plan) {
    SolNode *node = SOL_NEW(execution->arena, SolNode);
    const SolExecutionOptions *options = &execution->options;
    node->op = sol_arena_calloc(execution->arena, 1, class->size);
    *node->op = (SolOperator){.class = class,
                              .plan = plan,
                              .context = options->context,
                              .options = options,
                              .threads = options->threads,
                              .node = node};
    node->execution = execution;
    node->rank = execution->nodes.count;
    node->unwanted_from = UINT64_MAX;
    SOL_PUSH(execution->arena, &execution->nodes, node);
    return node;
}

static void add_input(SolNode *consumer, SolNode *input) {
    if (input) {
        input->consumer = consumer;
        input->input_index = consumer->inputs.count;
    }
    SOL_PUSH(consumer->execution->arena, &consumer->inputs, input);
}

static SolNode *build(SolExecution *execution, const SolPlan *plan);

static void set_tier(SolNode *node, size_t tier) {
    node->tier = tier;
    SOL_EACH (input, node->inputs)
        if (*input)
            set_tier(*input, tier);
}

/* A shared subplan runs after all else that can, so that as many readers as possible are ready for its rows.
 * One that another reads is completed here first, and so gets the later tier. */
static SolNode *find_tee(SolExecution *execution, const SolShared *shared) {
    SOL_EACH (tee, execution->tees)
        if ((*tee)->op->plan == shared->plan)
            return *tee;
    SolNode *tee = new_node(execution, &sol_tee_class, shared->plan);
    add_input(tee, build(execution, shared->plan));
    set_tier(tee, SIZE_MAX - execution->tees.count);
    SOL_PUSH(execution->arena, &execution->tees, tee);
    return tee;
}

static bool runs_nested(const SolPlan *plan, size_t input) {
    return plan->kind == SOL_PLAN_RECURSION || (plan->kind == SOL_PLAN_PARTITIONED && input == 0);
}

static SolNode *build(SolExecution *execution, const SolPlan *plan) {
    sol_check_stack();
    while (plan->kind == SOL_PLAN_EXCHANGE && !plan->exchange.id)
        plan = plan->inputs.items[0];
    bool reads_shared = plan->kind == SOL_PLAN_SHARED_READ;
    SolNode *node = new_node(
        execution, reads_shared ? &sol_shared_read_class : sol_operator_class(execution->options.context, plan), plan);
    node->op->metrics = sol_profile_metrics(execution->options.profile, plan);
    if (reads_shared)
        sol_tee_add_reader(find_tee(execution, plan->read.shared), node);
    for (size_t i = 0; i < plan->inputs.count; i++)
        add_input(node, runs_nested(plan, i) ? NULL : build(execution, plan->inputs.items[i]));
    return node;
}

/* Each node has seeds of its own, since how many morsels the others run can depend on timing. Those of the first
 * source start at 0, like Spark's partitions. */
static void assign_seeds(SolExecution *execution) {
    bool has_source = false;
    SOL_EACH (each, execution->nodes) {
        SolNode *node = *each;
        bool is_source = !node->inputs.count && !node->tee;
        node->seed_base = is_source && !has_source ? 0 : (node->rank + 1) * 0xD6E8FEB86659FD93U;
        has_source |= is_source;
    }
}

void sol_graph_build(SolExecution *execution, const SolPlan *const *plans, const SolSink *sinks, size_t count) {
    for (size_t i = 0; i < count; i++) {
        SolNode *node = new_node(execution, &sink_class, plans[i]);
        ((Sink *)node->op)->sink = sinks[i];
        add_input(node, build(execution, plans[i]));
        SOL_PUSH(execution->arena, &execution->sinks, node);
    }
    assign_seeds(execution);
}
