/* Compares two plans from their leaves up, pairing their columns on the way. */
#include "planner/rules/plan_equality.h"

#include "core/error.h"
#include "planner/plan_map.h"

uint64_t sol_plan_hash_combine(uint64_t hash, uint64_t value) {
    hash = (hash ^ value) * 0x9E3779B97F4A7C15ULL;
    return hash ^ (hash >> 29);
}

static void hash_expr(void *state, const SolExpr **slot) {
    sol_check_stack();
    uint64_t *hash = state;
    const SolExpr *expr = *slot;
    *hash = sol_plan_hash_combine(*hash, (uint64_t)expr->kind << 8 | expr->type->id);
    if (expr->kind == SOL_EXPR_CONSTANT && !expr->constant.is_null) {
        if (expr->type->layout == SOL_LAYOUT_STRING) {
            for (size_t i = 0; i < expr->constant.string.length; i++)
                *hash = sol_plan_hash_combine(*hash, (uint8_t)sol_string_data(&expr->constant.string)[i]);
        } else if (!sol_type_is_nested(expr->type)) {
            *hash = sol_plan_hash_combine(*hash, expr->constant.i64);
        }
    }
    SOL_EACH (arg, expr->args)
        hash_expr(hash, arg);
}

uint64_t sol_plan_node_hash(const SolPlan *plan) {
    uint64_t hash = sol_plan_hash_combine(plan->kind, plan->output.count);
    if (plan->kind == SOL_PLAN_SCAN) {
        hash = sol_plan_hash_combine(hash, (uintptr_t)plan->scan.table);
        SOL_EACH (field, plan->scan.request.fields)
            hash = sol_plan_hash_combine(hash, *field);
    } else if (plan->kind == SOL_PLAN_SHARED_READ) {
        hash = sol_plan_hash_combine(hash, (uintptr_t)plan->read.shared);
    } else if (plan->kind == SOL_PLAN_RANGE) {
        hash = sol_plan_hash_combine(sol_plan_hash_combine(hash, plan->range.start), plan->range.end);
    }
    sol_plan_each_expr((SolPlan *)plan, hash_expr, &hash);
    return hash;
}

typedef struct Pairing {
    SolContext *context;
    SolPlanMap partners; /* from the second plan's ids to the first one's columns */
} Pairing;

static bool pair_column(Pairing *pairing, SolColumn a, SolColumn b) {
    if (!a.id || !b.id)
        return a.id == b.id;
    const SolExpr *partner = sol_plan_map_get(&pairing->partners, b.id);
    if (partner)
        return partner->column.id == a.id;
    sol_plan_map_put(&pairing->partners, b.id, sol_expr_column(pairing->context, a));
    return sol_type_equal(a.type, b.type);
}

static bool pair_columns(Pairing *pairing, SolColumnList a, SolColumnList b) {
    bool equal = a.count == b.count;
    for (size_t i = 0; equal && i < a.count; i++)
        equal = pair_column(pairing, a.items[i], b.items[i]);
    return equal;
}

static const SolExpr *partner_of(void *state, const SolExpr *expr) {
    const Pairing *pairing = state;
    return expr->kind == SOL_EXPR_COLUMN ? sol_plan_map_get(&pairing->partners, expr->column.id) : NULL;
}

static bool exprs_equal(Pairing *pairing, SolExprList a, SolExprList b) {
    bool equal = a.count == b.count && !sol_exprs_are_volatile(a);
    for (size_t i = 0; equal && i < a.count; i++)
        equal = sol_expr_equal(a.items[i], sol_expr_replace(pairing->context, b.items[i], partner_of, pairing));
    return equal;
}

static bool indexes_equal(SolIndexList a, SolIndexList b) {
    return a.count == b.count && (!a.count || !memcmp(a.items, b.items, a.count * sizeof *a.items));
}

/* The functions from here to shapes_equal compare all but the expressions. */
static bool calls_equal(const SolAggregateCall *a, const SolAggregateCall *b) {
    if (a->args.count != b->args.count || !a->filter != !b->filter)
        return false;
    SolAggregateCall with_same_args = *b;
    with_same_args.args = a->args;
    with_same_args.filter = a->filter;
    return sol_aggregate_equal(a, &with_same_args);
}

static bool aggregates_equal(const SolAggregatePlan *a, const SolAggregatePlan *b) {
    bool equal = a->keys.count == b->keys.count && a->calls.count == b->calls.count && a->phase == b->phase;
    for (size_t i = 0; equal && i < a->calls.count; i++)
        equal = calls_equal(&a->calls.items[i], &b->calls.items[i]);
    return equal;
}

static bool joins_equal(Pairing *pairing, const SolJoinPlan *a, const SolJoinPlan *b) {
    bool equal = a->kind == b->kind && a->keys.count == b->keys.count &&
                 (a->kind != SOL_JOIN_MARK || pair_column(pairing, a->mark, b->mark));
    for (size_t i = 0; equal && i < a->keys.count; i++)
        equal = a->keys.items[i].equality == b->keys.items[i].equality;
    return equal;
}

static bool limits_equal(SolLimit a, SolLimit b) { return a.count == b.count && a.offset == b.offset; }

static bool orders_equal(SolSortKeyList a, SolSortKeyList b) {
    bool equal = a.count == b.count;
    for (size_t i = 0; equal && i < a.count; i++)
        equal = a.items[i].descending == b.items[i].descending && a.items[i].nulls_first == b.items[i].nulls_first;
    return equal;
}

static bool edges_equal(SolFrameEdge a, SolFrameEdge b) { return a.kind == b.kind && a.rows == b.rows; }

static bool window_calls_equal(Pairing *pairing, const SolWindowCall *a, const SolWindowCall *b) {
    return a->function == b->function && a->args.count == b->args.count && a->parameter == b->parameter &&
           a->ignore_nulls == b->ignore_nulls && edges_equal(a->start, b->start) && edges_equal(a->end, b->end) &&
           (a->function != SOL_WINDOW_AGGREGATE || calls_equal(&a->aggregate, &b->aggregate)) &&
           pair_column(pairing, a->column, b->column);
}

static bool windows_equal(Pairing *pairing, const SolWindowPlan *a, const SolWindowPlan *b) {
    bool equal = a->partition_keys.count == b->partition_keys.count && orders_equal(a->order_keys, b->order_keys) &&
                 a->calls.count == b->calls.count && a->rank_limit == b->rank_limit;
    for (size_t i = 0; equal && i < a->calls.count; i++)
        equal = window_calls_equal(pairing, &a->calls.items[i], &b->calls.items[i]);
    return equal;
}

static bool shapes_equal(Pairing *pairing, const SolPlan *a, const SolPlan *b) {
    switch (a->kind) {
    case SOL_PLAN_SCAN:
        return a->scan.table == b->scan.table && indexes_equal(a->scan.request.fields, b->scan.request.fields) &&
               pair_columns(pairing, a->scan.request.columns, b->scan.request.columns);
    case SOL_PLAN_VALUES: return a->values.count == b->values.count;
    case SOL_PLAN_EXPAND: return a->expand.count == b->expand.count;
    case SOL_PLAN_RANGE: return !memcmp(&a->range, &b->range, sizeof a->range);
    case SOL_PLAN_FILTER:
    case SOL_PLAN_PROJECT:
    case SOL_PLAN_UNION: return true;
    case SOL_PLAN_AGGREGATE: return aggregates_equal(&a->aggregate, &b->aggregate);
    case SOL_PLAN_JOIN: return joins_equal(pairing, &a->join, &b->join);
    case SOL_PLAN_SORT: return orders_equal(a->sort.keys, b->sort.keys) && limits_equal(a->sort.limit, b->sort.limit);
    case SOL_PLAN_LIMIT: return limits_equal(a->limit, b->limit);
    case SOL_PLAN_WINDOW: return windows_equal(pairing, &a->window, &b->window);
    case SOL_PLAN_GENERATE:
        return a->generate.outer == b->generate.outer &&
               pair_column(pairing, a->generate.position, b->generate.position) &&
               pair_columns(pairing, a->generate.entries, b->generate.entries);
    case SOL_PLAN_SHARED_READ:
        return a->read.shared == b->read.shared && indexes_equal(a->read.positions, b->read.positions);
    default: return false;
    }
}

static bool plans_equal(Pairing *pairing, const SolPlan *a, const SolPlan *b) {
    sol_check_stack();
    bool equal = a->kind == b->kind && a->inputs.count == b->inputs.count && a->hint == b->hint;
    for (size_t i = 0; equal && i < a->inputs.count; i++)
        equal = plans_equal(pairing, a->inputs.items[i], b->inputs.items[i]);
    SolArena *arena = pairing->context->arena;
    return equal && shapes_equal(pairing, a, b) &&
           exprs_equal(pairing, sol_plan_exprs(arena, a), sol_plan_exprs(arena, b)) &&
           pair_columns(pairing, a->output, b->output);
}

bool sol_plans_equal(SolContext *context, const SolPlan *a, const SolPlan *b) {
    return plans_equal(&(Pairing){context, {.arena = context->arena}}, a, b);
}

long sol_scan_find_field(const SolScanRequest *request, size_t field) {
    for (size_t i = 0; i < request->fields.count; i++) {
        if (request->fields.items[i] == field)
            return (long)i;
    }
    return -1;
}

bool sol_scan_filters_equal(SolContext *context, const SolScanRequest *a, const SolScanRequest *b) {
    Pairing pairing = {context, {.arena = context->arena}};
    for (size_t i = 0; i < b->columns.count; i++) {
        long position = sol_scan_find_field(a, b->fields.items[i]);
        if (position >= 0 && !pair_column(&pairing, a->columns.items[position], b->columns.items[i]))
            return false;
    }
    return exprs_equal(&pairing, a->filters, b->filters);
}
