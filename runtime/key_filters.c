/* Carries a join's key filter down to the scans whose rows would only be dropped by that join. */
#include "planner/plan_tools.h"
#include "runtime/node.h"

static void offer(SolNode *node, SolColumnId column, const SolKeyFilter *filter);

static void offer_through(SolNode *node, const SolExpr *source, const SolKeyFilter *filter) {
    if (source->kind == SOL_EXPR_COLUMN)
        offer(node, source->column.id, filter);
}

/* A side that the join fills with NULLs is left alone, since dropping its rows would make new ones. A filter on one
 * side's key also holds for the other side's, whose failing rows could only match rows that are dropped. */
static void offer_to_join(SolNode *node, SolColumnId column, const SolKeyFilter *filter) {
    const SolPlan *plan = node->op->plan;
    SolJoinKind kind = plan->join.kind;
    bool keeps_right = kind == SOL_JOIN_RIGHT || kind == SOL_JOIN_RIGHT_SEMI || kind == SOL_JOIN_RIGHT_ANTI;
    size_t side = sol_column_find(&plan->inputs.items[0]->output, column) < 0;
    if (kind == SOL_JOIN_FULL || (kind != SOL_JOIN_INNER && side != keeps_right))
        return;
    offer(node->inputs.items[side], column, filter);
    SOL_EACH (key, plan->join.keys)
        if (key->equality == SOL_KEY_EQUAL && kind != SOL_JOIN_MARK &&
            sol_expr_is_column(sol_key_on(key, side), column))
            offer_through(node->inputs.items[!side], sol_key_on(key, !side), filter);
}

static bool has_filter(const SolNode *scan, SolColumnId column, const SolKeyFilter *filter) {
    SOL_EACH (known, scan->key_filters)
        if (known->column == column && known->filter == filter)
            return true;
    return false;
}

/* What rand() gives a row depends on the rows before it, so none may be dropped below such a node. */
static bool is_volatile(const SolNode *node) {
    return sol_exprs_are_volatile(sol_plan_exprs(node->execution->arena, node->op->plan));
}

static void offer(SolNode *node, SolColumnId column, const SolKeyFilter *filter) {
    if (!node || node->state > SOL_NODE_STARTING || is_volatile(node))
        return;
    const SolPlan *plan = node->op->plan;
    long position = sol_column_find(&plan->output, column);
    if (position < 0)
        return;
    SolNode *first_input = node->inputs.count ? node->inputs.items[0] : NULL;
    switch (plan->kind) {
    case SOL_PLAN_SCAN:
    case SOL_PLAN_PARTITIONED:
        if (!has_filter(node, column, filter))
            SOL_PUSH(node->execution->arena, &node->key_filters, (SolScanKeyFilter){column, filter});
        break;
    case SOL_PLAN_FILTER:
    case SOL_PLAN_GENERATE: offer(first_input, column, filter); break;
    case SOL_PLAN_PROJECT: offer_through(first_input, plan->project.items[position], filter); break;
    case SOL_PLAN_JOIN: offer_to_join(node, column, filter); break;
    case SOL_PLAN_AGGREGATE:
        if ((size_t)position < plan->aggregate.keys.count)
            offer_through(first_input, plan->aggregate.keys.items[position], filter);
        break;
    case SOL_PLAN_SORT:
        if (plan->sort.limit.count == SOL_NO_LIMIT && !plan->sort.limit.offset)
            offer(first_input, column, filter);
        break;
    case SOL_PLAN_WINDOW:
        SOL_EACH (key, plan->window.partition_keys)
            if (sol_expr_is_column(*key, column))
                offer(first_input, column, filter);
        break;
    case SOL_PLAN_UNION:
        for (size_t i = 0; i < plan->inputs.count; i++)
            offer(node->inputs.items[i], plan->inputs.items[i]->output.items[position].id, filter);
        break;
    default: break;
    }
}

void sol_offer_key_filter(SolOperator *op, size_t input, SolColumnId column, const SolKeyFilter *filter) {
    offer(op->node->inputs.items[input], column, filter);
}

SolScanKeyFilterList sol_offered_key_filters(const SolOperator *op) { return op->node->key_filters; }

void sol_execution_offer_key_filters(SolExecution *execution, SolScanKeyFilterList filters) {
    SOL_EACH (offered, filters)
        sol_offer_key_filter(execution->sinks.items[0]->op, 0, offered->column, offered->filter);
}

/* Whether leaving out rows of the first input takes away only rows that have the same value in `column`. */
static bool passes_cutoff(const SolPlan *plan, SolColumnId column) {
    if (plan->kind != SOL_PLAN_JOIN)
        return plan->kind == SOL_PLAN_PROJECT || plan->kind == SOL_PLAN_FILTER || plan->kind == SOL_PLAN_GENERATE;
    return !sol_join_pads(plan->join.kind, 0) && sol_columns_contain(&sol_join_left(plan)->output, column);
}

SolCutoff *sol_offer_cutoff(SolOperator *op, SolSortKey key) {
    const SolExpr *source = key.expr;
    for (SolNode *node = op->node->inputs.items[0]; node && node->state <= SOL_NODE_STARTING;
         node = node->inputs.items[0]) {
        const SolPlan *plan = node->op->plan;
        long position = source->kind == SOL_EXPR_COLUMN ? sol_column_find(&plan->output, source->column.id) : -1;
        if (position < 0 || sol_type_is_nested(source->type))
            break;
        if (plan->kind == SOL_PLAN_SCAN) {
            SolCutoff *cutoff =
                sol_cutoff_create(node->execution->memory, source->column, key.descending, key.nulls_first);
            node->cutoff = cutoff;
            return cutoff;
        }
        if (!passes_cutoff(plan, source->column.id) || is_volatile(node))
            break;
        if (plan->kind == SOL_PLAN_PROJECT)
            source = plan->project.items[position];
    }
    return NULL;
}

const SolCutoff *sol_offered_cutoff(const SolOperator *op) { return op->node->cutoff; }
