/* Unnests any subquery, after Neumann and Kemper. The distinct values of the outer columns, the domain, are pushed down
 * through the subquery until nothing below reads them, and every node on the way keeps their rows apart. */
#include "planner/bind/correlation.h"

typedef struct Unnesting {
    const SolCorrelation *correlation;
    SolContext *context;
    SolPlan *outer; /* copied for each use of the domain */
} Unnesting;

/* A plan that gives its old columns for every row of the domain, and that row too. */
typedef struct Pushed {
    SolPlan *plan;
    SolColumnList domain;
} Pushed;

static Pushed push(const Unnesting *unnesting, SolPlan *plan);

static Pushed read_domain(const Unnesting *unnesting) {
    SolContext *context = unnesting->context;
    SolPlan *copy = sol_plan_clone(context, unnesting->outer);
    SolExprList keys = {0};
    SOL_EACH (column, unnesting->correlation->outer_columns) {
        long position = sol_column_find(&unnesting->outer->output, column->id);
        SOL_PUSH(context->arena, &keys, sol_expr_column(context, copy->output.items[position]));
    }
    SolPlan *distinct = sol_plan_aggregate(context, copy, keys, (SolAggregateCallList){0});
    return (Pushed){distinct, distinct->output};
}

/* Makes the node read the domain in place of the outer columns. */
static void redirect(const Unnesting *unnesting, SolPlan *node, SolColumnList domain) {
    sol_plan_substitute(unnesting->context, node, unnesting->correlation->outer_columns,
                        sol_columns_as_exprs(unnesting->context, domain));
}

static Pushed pass_on_domain(const Unnesting *unnesting, SolPlan *node, SolColumnList domain) {
    SOL_EACH (column, domain)
        sol_pass_on(unnesting->context, node, *column);
    return (Pushed){node, domain};
}

static void append_exprs(SolContext *context, SolExprList *list, SolExprList more) {
    *list = sol_exprs_concat(context->arena, *list, more);
}

/* Gives the node new columns for the domain, after its own. */
static Pushed add_domain_columns(const Unnesting *unnesting, SolPlan *node) {
    SolColumnList domain = sol_fresh_columns(unnesting->context, unnesting->correlation->outer_columns);
    SolColumnList output = {0};
    for (size_t i = 0; i < node->output.count + domain.count; i++)
        SOL_PUSH(unnesting->context->arena, &output,
                 i < node->output.count ? node->output.items[i] : domain.items[i - node->output.count]);
    node->output = output;
    return (Pushed){node, domain};
}

/* With no keys, a domain row that has no input still gets the aggregate's row. */
static Pushed push_aggregate(const Unnesting *unnesting, SolPlan *node, SolColumnList domain) {
    SolContext *context = unnesting->context;
    bool keeps_empty_groups = !node->aggregate.keys.count;
    SolColumnList results = node->output;
    Pushed grouped = {.plan = node};
    if (keeps_empty_groups)
        node->output = sol_fresh_columns(context, results);
    SOL_EACH (column, domain)
        SOL_PUSH(context->arena, &grouped.domain, sol_add_group_key(context, node, sol_expr_column(context, *column)));
    if (!keeps_empty_groups)
        return grouped;
    Pushed all = read_domain(unnesting);
    SolPlan *join = sol_plan_join(context, SOL_JOIN_LEFT, all.plan, node,
                                  sol_null_safe_equalities(context, all.domain, grouped.domain));
    SolExprList values = {0};
    for (size_t i = 0; i < results.count; i++)
        SOL_PUSH(context->arena, &values,
                 sol_or_empty_result(context, &node->aggregate.calls.items[i],
                                     node->output.items[node->aggregate.keys.count + i]));
    return pass_on_domain(unnesting, sol_plan_project(context, join, values, results), all.domain);
}

static Pushed merge_domains(const Unnesting *unnesting, SolPlan *join, SolColumnList left, SolColumnList right) {
    SolContext *context = unnesting->context;
    Pushed merged = {join, sol_fresh_columns(context, left)};
    pass_on_domain(unnesting, join, left);
    pass_on_domain(unnesting, join, right);
    for (size_t i = 0; i < left.count; i++) {
        SolExprList sides =
            SOL_EXPRS(context, sol_expr_column(context, left.items[i]), sol_expr_column(context, right.items[i]));
        merged.plan =
            sol_extend(context, merged.plan, merged.domain.items[i], sol_expr_call(context, "coalesce", sides));
    }
    return merged;
}

/* A side needs the domain if it reads it, or if its rows come out without a match. */
static Pushed push_join(const Unnesting *unnesting, SolPlan *join) {
    SolJoinKind kind = join->join.kind;
    SolPlan **inputs = join->inputs.items;
    bool needs[] = {sol_is_correlated(unnesting->correlation, inputs[0]),
                    sol_is_correlated(unnesting->correlation, inputs[1])};
    needs[1] |= kind == SOL_JOIN_RIGHT || kind == SOL_JOIN_FULL;
    needs[0] |= kind == SOL_JOIN_INNER ? !needs[1] : kind != SOL_JOIN_RIGHT;
    SolColumnList domains[2] = {0};
    for (size_t side = 0; side < 2; side++)
        if (needs[side]) {
            Pushed pushed = push(unnesting, inputs[side]);
            inputs[side] = pushed.plan;
            domains[side] = pushed.domain;
        }
    SolColumnList domain = domains[kind == SOL_JOIN_RIGHT || !needs[0]];
    if (needs[1])
        SOL_EACH (key, join->join.keys)
            key->right = sol_expr_substitute(unnesting->context, key->right, unnesting->correlation->outer_columns,
                                             sol_columns_as_exprs(unnesting->context, domains[1]));
    redirect(unnesting, join, domain);
    if (needs[0] && needs[1])
        append_exprs(unnesting->context, &join->join.conditions,
                     sol_null_safe_equalities(unnesting->context, domains[0], domains[1]));
    return kind == SOL_JOIN_FULL ? merge_domains(unnesting, join, domains[0], domains[1])
                                 : pass_on_domain(unnesting, join, domain);
}

static Pushed push_union(const Unnesting *unnesting, SolPlan *node) {
    SolContext *context = unnesting->context;
    SOL_EACH (input, node->inputs) {
        SolColumnList columns = (*input)->output;
        Pushed pushed = push(unnesting, *input);
        *input = sol_plan_project(context, pushed.plan, sol_columns_as_exprs(context, columns), columns);
        pass_on_domain(unnesting, *input, pushed.domain);
    }
    return add_domain_columns(unnesting, node);
}

/* VALUES that read the outer columns are projections of the domain, just as an EXPAND's rows are of its input. */
static Pushed push_expand(const Unnesting *unnesting, SolPlan *node, Pushed input) {
    node->kind = SOL_PLAN_EXPAND;
    node->inputs = (SolPlanList){0};
    SOL_PUSH(unnesting->context->arena, &node->inputs, input.plan);
    redirect(unnesting, node, input.domain);
    SOL_EACH (row, node->expand)
        append_exprs(unnesting->context, row, sol_columns_as_exprs(unnesting->context, input.domain));
    return add_domain_columns(unnesting, node);
}

static SolColumnList push_input(const Unnesting *unnesting, SolPlan *node) {
    Pushed input = push(unnesting, node->inputs.items[0]);
    node->inputs.items[0] = input.plan;
    redirect(unnesting, node, input.domain);
    return input.domain;
}

static Pushed push(const Unnesting *unnesting, SolPlan *plan) {
    SolContext *context = unnesting->context;
    sol_check_stack();
    if (!sol_is_correlated(unnesting->correlation, plan)) {
        Pushed domain = read_domain(unnesting);
        return (Pushed){sol_plan_join(context, SOL_JOIN_INNER, plan, domain.plan, (SolExprList){0}), domain.domain};
    }
    switch (plan->kind) {
    case SOL_PLAN_JOIN: return push_join(unnesting, plan);
    case SOL_PLAN_UNION: return push_union(unnesting, plan);
    case SOL_PLAN_VALUES: return push_expand(unnesting, plan, read_domain(unnesting));
    case SOL_PLAN_EXPAND: return push_expand(unnesting, plan, push(unnesting, plan->inputs.items[0]));
    case SOL_PLAN_RECURSION: sol_raise(SOL_UNSUPPORTED, "A recursive CTE cannot read the columns of an outer query.");
    default: break;
    }
    SolColumnList domain = push_input(unnesting, plan);
    if (plan->kind == SOL_PLAN_AGGREGATE)
        return push_aggregate(unnesting, plan, domain);
    if (plan->kind == SOL_PLAN_LIMIT)
        return (Pushed){
            sol_limit_each(context, plan->inputs.items[0], plan->limit, sol_columns_as_exprs(context, domain)), domain};
    if (plan->kind == SOL_PLAN_WINDOW)
        append_exprs(context, &plan->window.partition_keys, sol_columns_as_exprs(context, domain));
    return pass_on_domain(unnesting, plan, domain);
}

/* A read, under the plan's own ids, of a shared copy of it. */
static SolPlan *share(SolContext *context, SolPlan *plan) {
    SolShared *shared = SOL_NEW(context->arena, SolShared);
    *shared = (SolShared){.name = "outer", .plan = sol_plan_clone(context, plan)};
    SolPlan *read = sol_plan_shared_read(context, shared);
    for (size_t i = 0; i < plan->output.count; i++)
        read->output.items[i] = plan->output.items[i];
    return read;
}

SolUnnested sol_unnest_by_domain(const SolCorrelation *correlation, SolPlan *outer, SolPlan *inner) {
    SolContext *context = correlation->context;
    SOL_EACH (column, correlation->outer_columns)
        if (!sol_type_is_orderable(column->type))
            sol_raise("UNSUPPORTED_SUBQUERY_EXPRESSION_CATEGORY.UNSUPPORTED_CORRELATED_REFERENCE_DATA_TYPE",
                      "This subquery cannot read `%s`, since its values cannot be compared.", column->name);
    Unnesting unnesting = {correlation, context, sol_plan_is_closed(context, outer) ? share(context, outer) : outer};
    Pushed pushed = push(&unnesting, inner);
    return (SolUnnested){unnesting.outer, pushed.plan,
                         sol_null_safe_equalities(context, correlation->outer_columns, pushed.domain)};
}
