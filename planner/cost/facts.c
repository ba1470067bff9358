/* Follows a column down to where it is made, and works out its bounds and its number of values on the way back. */
#include "planner/cost/estimate.h"

#include "core/error.h"

#include <math.h>

enum { MAX_INSPECTED_ROWS = 1024 };

typedef struct ColumnEntry {
    uint32_t generation;
    SolColumnId id;
    const SolPlan *plan;
    SolColumnFacts facts;
} ColumnEntry;

static bool is_exact_number(const SolType *type) { return sol_type_is_int64_backed(type) || type->id == SOL_DECIMAL; }

static double as_number(const SolType *type, const SolValue *value) {
    if (sol_type_is_floating(type))
        return type->id == SOL_FLOAT ? value->f32 : value->f64;
    double units = (double)sol_value_to_integer(type, value);
    return type->id == SOL_DECIMAL ? units / (double)sol_powers_of_ten[type->scale] : units;
}

bool sol_bounds_as_numbers(const SolType *type, const SolBounds *bounds, double *low, double *high) {
    if (!bounds->has_min || !bounds->has_max || !(is_exact_number(type) || sol_type_is_floating(type)))
        return false;
    *low = as_number(type, &bounds->min);
    *high = as_number(type, &bounds->max);
    return isfinite(*low) && isfinite(*high);
}

/* No column has more values than its range has room for. */
static void limit_by_range(SolColumnFacts *facts, const SolType *type) {
    const SolBounds *bounds = &facts->bounds;
    double room = type->id == SOL_BOOLEAN ? 2 : INFINITY;
    if (bounds->has_min && bounds->has_max) {
        if (is_exact_number(type))
            room =
                (double)sol_value_to_integer(type, &bounds->max) - (double)sol_value_to_integer(type, &bounds->min) + 1;
        else if (!sol_value_compare(type, &bounds->min, &bounds->max))
            room = 1;
    }
    facts->domain = fmax(1, fmin(facts->domain, room));
    facts->distinct = fmax(1, fmin(facts->distinct, facts->domain));
}

static SolColumnFacts unknown_facts(double rows) {
    return (SolColumnFacts){.distinct = rows, .domain = rows, .source_rows = rows, .guessed = true};
}

static SolColumnFacts table_facts(SolEstimator *estimator, const SolPlan *scan, SolColumn column) {
    const SolColumnStatistics *statistics = sol_scan_statistics(estimator, scan, column.id);
    SolColumnFacts facts = unknown_facts(sol_scan_rows_read(estimator, scan));
    facts.bounds = statistics->bounds;
    facts.width = statistics->width;
    facts.guessed = !statistics->unique && statistics->distinct <= 0;
    if (statistics->distinct > 0)
        facts.domain = fmin(facts.domain, statistics->distinct);
    limit_by_range(&facts, column.type);
    return facts;
}

static SolColumnFacts incoming_facts(SolEstimator *estimator, const SolPlan *plan, SolColumn column) {
    if (plan->kind == SOL_PLAN_SCAN)
        return table_facts(estimator, plan, column);
    const SolPlan *provider = sol_plan_provider(plan, column.id);
    SOL_ASSERT(provider);
    return sol_column_facts(estimator, provider, column);
}

typedef SolColumnFacts ColumnSource(SolEstimator *estimator, const SolPlan *plan, SolColumn column);

/* Gives the bounds of the columns that `expr` reads, and in `combined` the facts of all of them taken as one. */
static SolKnownBounds gather(SolEstimator *estimator, const SolPlan *plan, const SolExpr *expr, ColumnSource *source,
                             SolColumnFacts *combined) {
    SolColumnList columns = {0};
    sol_expr_collect_columns(estimator->context->arena, expr, &columns);
    SolBounds *bounds = SOL_BUFFER(estimator->context->arena, SolBounds, columns.count);
    *combined = (SolColumnFacts){.distinct = 1, .domain = 1, .source_rows = 1, .guessed = columns.count > 1};
    for (size_t i = 0; i < columns.count; i++) {
        SolColumnFacts facts = source(estimator, plan, columns.items[i]);
        bounds[i] = facts.bounds;
        combined->source_rows = fmax(combined->source_rows, facts.source_rows);
        combined->domain = fmin(combined->domain * facts.domain, combined->source_rows);
        combined->distinct = fmin(combined->distinct * facts.distinct, combined->domain);
        combined->guessed |= facts.guessed;
    }
    return (SolKnownBounds){columns, bounds};
}

static SolColumnFacts expression_facts(SolEstimator *estimator, const SolPlan *plan, const SolExpr *expr,
                                       ColumnSource *source) {
    if (expr->kind == SOL_EXPR_COLUMN)
        return source(estimator, plan, expr->column);
    if (expr->is_volatile)
        return unknown_facts(plan->inputs.count ? sol_estimate_rows(estimator, sol_plan_input(plan)) : 1);
    SolColumnFacts facts;
    SolKnownBounds known = gather(estimator, plan, expr, source, &facts);
    facts.bounds = sol_expr_bounds(estimator->context, estimator->context->arena, expr, &known);
    limit_by_range(&facts, expr->type);
    return facts;
}

SolColumnFacts sol_expr_facts(SolEstimator *estimator, const SolPlan *plan, const SolExpr *expr) {
    return expression_facts(estimator, plan, expr, incoming_facts);
}

SolColumnFacts sol_output_facts(SolEstimator *estimator, const SolPlan *plan, const SolExpr *expr) {
    return expression_facts(estimator, plan, expr, sol_column_facts);
}

SolKnownBounds sol_known_bounds(SolEstimator *estimator, const SolPlan *plan, const SolExpr *expr) {
    SolColumnFacts combined;
    return gather(estimator, plan, expr, incoming_facts, &combined);
}

/* The next value in `direction`, where the type has one and it is known to lie within the type. */
static SolValue step(const SolType *type, SolValue value, int direction) {
    if (!is_exact_number(type) || type->id == SOL_BOOLEAN)
        return value;
    SolValue next = sol_value_from_integer(type, sol_value_to_integer(type, &value) + direction);
    return sol_value_compare(type, &next, &value) == direction ? next : value;
}

static void narrow_by_comparison(SolBounds *bounds, const SolType *type, SolComparison comparison, SolValue limit) {
    if (comparison == SOL_EQ || comparison == SOL_GE || comparison == SOL_GT) {
        SolValue min = comparison == SOL_GT ? step(type, limit, 1) : limit;
        if (!bounds->has_min || sol_value_compare(type, &min, &bounds->min) > 0)
            bounds->min = min;
        bounds->has_min = true;
    }
    if (comparison == SOL_EQ || comparison == SOL_LE || comparison == SOL_LT) {
        SolValue max = comparison == SOL_LT ? step(type, limit, -1) : limit;
        if (!bounds->has_max || sol_value_compare(type, &max, &bounds->max) < 0)
            bounds->max = max;
        bounds->has_max = true;
    }
}

void sol_narrow_bounds(SolBounds *bounds, SolColumn column, SolExprList conjuncts) {
    SolBounds narrowed = *bounds;
    SOL_EACH (conjunct, conjuncts) {
        const SolExpr *expr = *conjunct;
        const SolExpr *const *args = expr->args.items;
        if (expr->kind == SOL_EXPR_NOT && args[0]->kind == SOL_EXPR_IS_NULL) {
            narrowed.no_nulls |= sol_expr_is_column(args[0]->args.items[0], column.id);
        } else if (expr->kind == SOL_EXPR_IN) {
            narrowed.no_nulls |= sol_expr_is_column(args[0], column.id);
        } else if (expr->kind == SOL_EXPR_COMPARE && expr->comparison != SOL_NULL_SAFE_EQ) {
            narrowed.no_nulls |= sol_expr_is_column(args[0], column.id) || sol_expr_is_column(args[1], column.id);
            if (sol_expr_is_column(args[0], column.id) && args[1]->kind == SOL_EXPR_CONSTANT &&
                !args[1]->constant.is_null && !sol_type_is_nested(column.type))
                narrow_by_comparison(&narrowed, column.type, expr->comparison, args[1]->constant);
        }
    }
    /* Bounds cannot say that there are no rows at all; the wider ones are true of none. */
    bool crossed =
        narrowed.has_min && narrowed.has_max && sol_value_compare(column.type, &narrowed.min, &narrowed.max) > 0;
    if (!crossed && !narrowed.only_nulls)
        *bounds = narrowed;
}

static SolColumnFacts filtered_facts(SolEstimator *estimator, const SolPlan *plan, SolColumn column,
                                     SolExprList conjuncts) {
    SolColumnFacts facts = incoming_facts(estimator, plan, column);
    SolExprList own = {0};
    SOL_EACH (conjunct, conjuncts) {
        const SolExpr *expr = *conjunct;
        bool with_constants = expr->kind == SOL_EXPR_IN ||
                              (expr->kind == SOL_EXPR_COMPARE && expr->args.items[1]->kind == SOL_EXPR_CONSTANT);
        if (with_constants && sol_expr_is_column(expr->args.items[0], column.id))
            SOL_PUSH(estimator->context->arena, &own, expr);
    }
    double domain = facts.domain;
    facts.domain *= sol_selectivity(estimator, plan, own);
    facts.distinct *= facts.domain / domain;
    sol_narrow_bounds(&facts.bounds, column, conjuncts);
    limit_by_range(&facts, column.type);
    return facts;
}

static SolColumnFacts joined_facts(SolEstimator *estimator, const SolPlan *join, SolColumn column) {
    SolColumnFacts facts = incoming_facts(estimator, join, column);
    SolJoinKind kind = join->join.kind;
    size_t side = !sol_columns_contain(&sol_join_left(join)->output, column.id);
    if (sol_join_pads(kind, side))
        facts.bounds.no_nulls = false;
    if (kind != SOL_JOIN_INNER && kind != SOL_JOIN_SEMI && kind != SOL_JOIN_RIGHT_SEMI)
        return facts;
    SOL_EACH (key, join->join.keys) {
        const SolExpr *other = sol_key_on(key, !side);
        if (!sol_expr_is_column(sol_key_on(key, side), column.id) || key->equality != SOL_KEY_EQUAL)
            continue;
        facts.bounds.no_nulls = !facts.bounds.only_nulls;
        double matched = sol_expr_facts(estimator, join, other).distinct;
        facts.distinct = fmin(facts.distinct, matched);
        if (kind != SOL_JOIN_INNER) /* a semi join is a filter on the key itself */
            facts.domain = fmin(facts.domain, matched);
    }
    return facts;
}

/* A bound of the terms that is on the side of zero that they grow towards is a bound of their sum. */
static SolBounds sum_bounds(const SolType *type, const SolType *term_type, const SolBounds *terms) {
    SolBounds bounds = {0};
    if (type->id == SOL_DOUBLE && term_type->id == SOL_DOUBLE) {
        bounds.has_min = terms->has_min && terms->min.f64 >= 0;
        bounds.min = terms->min;
    } else if (is_exact_number(type) && is_exact_number(term_type) && type->scale == term_type->scale) {
        SolInt128 min = sol_value_to_integer(term_type, &terms->min);
        SolInt128 max = sol_value_to_integer(term_type, &terms->max);
        bounds.has_min = terms->has_min && min >= 0;
        bounds.has_max = terms->has_max && max <= 0;
        bounds.min = sol_value_from_integer(type, min);
        bounds.max = sol_value_from_integer(type, max);
    }
    return bounds;
}

static SolBounds call_bounds(SolEstimator *estimator, const SolPlan *plan, const SolAggregateCall *call) {
    const char *name = sol_aggregate_name(call);
    bool is_count = !strcmp(name, "count");
    bool is_sum = !strcmp(name, "sum");
    if (!is_count && !is_sum && strcmp(name, "min") && strcmp(name, "max"))
        return (SolBounds){0};
    SolBounds argument = {.no_nulls = !call->args.count};
    if (call->args.count == 1)
        argument = sol_expr_facts(estimator, plan, call->args.items[0]).bounds;
    bool sees_a_value = plan->aggregate.keys.count && !call->filter && argument.no_nulls;
    if (is_count)
        return (SolBounds){.has_min = true, .min = {.i64 = sees_a_value}, .no_nulls = true};
    SolBounds bounds = is_sum ? sum_bounds(call->type, call->args.items[0]->type, &argument) : argument;
    bounds.no_nulls = sees_a_value;
    return bounds;
}

static SolColumnFacts aggregate_facts(SolEstimator *estimator, const SolPlan *plan, size_t position) {
    const SolAggregatePlan *aggregate = &plan->aggregate;
    if (position < aggregate->keys.count) {
        SolColumnFacts key = sol_expr_facts(estimator, plan, aggregate->keys.items[position]);
        key.source_rows = fmin(key.source_rows, fmax(key.domain, sol_estimate_rows(estimator, plan)));
        return key;
    }
    SolColumnFacts facts = unknown_facts(sol_estimate_rows(estimator, plan));
    if (aggregate->phase == SOL_AGGREGATE_WHOLE)
        facts.bounds = call_bounds(estimator, plan, &aggregate->calls.items[position - aggregate->keys.count]);
    return facts;
}

static SolColumnFacts range_facts(SolEstimator *estimator, const SolPlan *plan) {
    SolColumnFacts facts = unknown_facts(sol_estimate_rows(estimator, plan));
    const SolRangePlan *range = &plan->range;
    facts.guessed = false;
    facts.bounds.no_nulls = true;
    if (range->step > 0 ? range->start < range->end : range->start > range->end) {
        facts.bounds.has_min = facts.bounds.has_max = true;
        facts.bounds.min.i64 = range->step > 0 ? range->start : range->end + 1;
        facts.bounds.max.i64 = range->step > 0 ? range->end - 1 : range->start;
    }
    return facts;
}

/* For a column that takes its values from each row of VALUES, projection of an EXPAND or input of a UNION. */
static SolColumnFacts merged_facts(SolEstimator *estimator, const SolPlan *plan, size_t position) {
    const SolType *type = plan->output.items[position].type;
    const SolExprRows *rows = plan->kind == SOL_PLAN_VALUES ? &plan->values : &plan->expand;
    size_t count = plan->kind == SOL_PLAN_UNION ? plan->inputs.count : rows->count;
    SolColumnFacts merged = unknown_facts(sol_estimate_rows(estimator, plan));
    if (plan->kind == SOL_PLAN_VALUES && count > MAX_INSPECTED_ROWS)
        return merged;
    double largest = 1, constants = 0;
    for (size_t i = 0; i < count; i++) {
        const SolPlan *input = plan->kind == SOL_PLAN_UNION ? plan->inputs.items[i] : NULL;
        SolColumnFacts facts = input ? sol_column_facts(estimator, input, input->output.items[position])
                                     : sol_expr_facts(estimator, plan, rows->items[i].items[position]);
        if (i)
            sol_bounds_merge(type, &merged.bounds, &facts.bounds);
        else
            merged.bounds = facts.bounds;
        largest = fmax(largest, facts.domain);
        constants += facts.domain <= 1;
    }
    merged.domain = fmin(merged.domain, fmax(largest, constants));
    limit_by_range(&merged, type);
    return merged;
}

static SolColumnFacts made_facts(SolEstimator *estimator, const SolPlan *plan, SolColumn column) {
    long position = sol_column_find(&plan->output, column.id);
    SOL_ASSERT(position >= 0);
    switch (plan->kind) {
    case SOL_PLAN_SCAN: return filtered_facts(estimator, plan, column, plan->scan.request.filters);
    case SOL_PLAN_RANGE: return range_facts(estimator, plan);
    case SOL_PLAN_PROJECT: return sol_expr_facts(estimator, plan, plan->project.items[position]);
    case SOL_PLAN_AGGREGATE: return aggregate_facts(estimator, plan, position);
    case SOL_PLAN_VALUES:
    case SOL_PLAN_EXPAND:
    case SOL_PLAN_UNION: return merged_facts(estimator, plan, position);
    case SOL_PLAN_SHARED_READ: {
        const SolPlan *shared = plan->read.shared->plan;
        return sol_column_facts(estimator, shared, shared->output.items[plan->read.positions.items[position]]);
    }
    default: {
        SolColumnFacts facts = unknown_facts(sol_estimate_rows(estimator, plan));
        limit_by_range(&facts, column.type);
        return facts;
    }
    }
}

static SolColumnFacts node_facts(SolEstimator *estimator, const SolPlan *plan, SolColumn column) {
    bool passes =
        sol_plan_passes_columns(plan) || plan->kind == SOL_PLAN_EXCHANGE || plan->kind == SOL_PLAN_PARTITIONED;
    if (!passes || !sol_plan_provider(plan, column.id))
        return made_facts(estimator, plan, column);
    switch (plan->kind) {
    case SOL_PLAN_FILTER: return filtered_facts(estimator, plan, column, plan->filter);
    case SOL_PLAN_JOIN: return joined_facts(estimator, plan, column);
    default: return incoming_facts(estimator, plan, column);
    }
}

/* How many values are left when so many of the source's rows are drawn at random. */
static double values_left(const SolColumnFacts *facts, double rows) {
    if (rows >= facts->source_rows)
        return rows;
    double missed = pow(1 - rows / facts->source_rows, facts->source_rows / facts->domain);
    return fmax(1, fmin(rows, facts->domain * (1 - missed)));
}

SolColumnFacts sol_column_facts(SolEstimator *estimator, const SolPlan *plan, SolColumn column) {
    uint64_t key = (uintptr_t)plan ^ ((uint64_t)column.id << 40);
    ColumnEntry *entry = sol_plan_map_ensure(&estimator->columns, key, sizeof *entry);
    if (entry->generation != estimator->generation || entry->plan != plan || entry->id != column.id) {
        sol_check_stack();
        SolColumnFacts facts = node_facts(estimator, plan, column);
        facts.distinct = fmin(facts.distinct, values_left(&facts, sol_estimate_rows(estimator, plan)));
        *entry = (ColumnEntry){estimator->generation, column.id, plan, facts};
    }
    return entry->facts;
}
