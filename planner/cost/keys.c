/* Uniqueness and functional dependencies. Both start from aggregates and from tables with exact statistics. */
#include "planner/cost/keys.h"

#include "core/error.h"

/* Rows that agree on all of `from` agree on all of `to`. */
typedef struct Dependency {
    SolColumnList from, to;
} Dependency;

typedef SOL_LIST(Dependency) DependencyList;

static bool contains_all(const SolColumnList *columns, SolColumnList wanted) {
    SOL_EACH (column, wanted) {
        if (!sol_columns_contain(columns, column->id))
            return false;
    }
    return true;
}

SolColumnList sol_plain_columns(SolArena *arena, SolExprList exprs) {
    SolColumnList columns = {0};
    SOL_EACH (expr, exprs) {
        const SolExpr *value = sol_cast_is_widening(*expr) ? (*expr)->args.items[0] : *expr;
        if (value->kind == SOL_EXPR_COLUMN)
            SOL_PUSH(arena, &columns, value->column);
    }
    return columns;
}

static SolColumnList side_columns(SolArena *arena, const SolPlan *join, size_t side) {
    SolExprList exprs = {0};
    SOL_EACH (key, join->join.keys) {
        if (key->equality != SOL_KEY_NULL_AWARE)
            SOL_PUSH(arena, &exprs, sol_key_on(key, side));
    }
    return sol_plain_columns(arena, exprs);
}

bool sol_join_side_is_unique(SolEstimator *estimator, const SolPlan *join, size_t side) {
    return sol_plan_is_unique_on(estimator, join->inputs.items[side],
                                 side_columns(estimator->context->arena, join, side));
}

/* Adds the columns of input `side` that an inner join equates with one of `columns`, or with `all` with anything. */
static SolColumnList with_equal_columns(SolArena *arena, const SolPlan *join, size_t side, SolColumnList columns,
                                        bool all) {
    SolExprList equated = {0};
    SOL_EACH (key, join->join.keys) {
        const SolExpr *other = sol_key_on(key, !side);
        if (all || (other->kind == SOL_EXPR_COLUMN && sol_columns_contain(&columns, other->column.id)))
            SOL_PUSH(arena, &equated, sol_key_on(key, side));
    }
    SolColumnList known = sol_plain_columns(arena, equated);
    SOL_EACH (column, columns)
        SOL_PUSH(arena, &known, *column);
    return known;
}

/* Once `columns` single out the row of one side, they also fix the other side's keys. A side that is itself a join is
 * asked only once, or a chain of joins would take exponential time. */
static bool inner_join_is_unique_on(SolEstimator *estimator, const SolPlan *join, SolColumnList columns) {
    SolArena *arena = estimator->context->arena;
    size_t side = sol_join_right(join)->kind != SOL_PLAN_JOIN;
    const SolPlan *input = join->inputs.items[side];
    bool leads = sol_plan_is_unique_on(estimator, input, with_equal_columns(arena, join, side, columns, false));
    if (!leads && !sol_plan_is_unique_on(estimator, input, with_equal_columns(arena, join, side, columns, true)))
        return false;
    return sol_plan_is_unique_on(estimator, join->inputs.items[!side],
                                 with_equal_columns(arena, join, !side, columns, leads));
}

static bool join_is_unique_on(SolEstimator *estimator, const SolPlan *join, SolColumnList columns) {
    switch (join->join.kind) {
    case SOL_JOIN_SEMI:
    case SOL_JOIN_ANTI:
    case SOL_JOIN_MARK:
    case SOL_JOIN_SINGLE: return sol_plan_is_unique_on(estimator, sol_join_left(join), columns);
    case SOL_JOIN_LEFT:
        return sol_plan_is_unique_on(estimator, sol_join_left(join), columns) &&
               sol_join_side_is_unique(estimator, join, 1);
    case SOL_JOIN_INNER: return inner_join_is_unique_on(estimator, join, columns);
    default: return false;
    }
}

/* What the node's `columns` are called in what it reads: its input, or a shared subplan. */
static SolColumnList source_columns(SolContext *context, const SolPlan *plan, SolColumnList columns) {
    SolExprList sources = {0};
    SOL_EACH (column, columns) {
        long position = sol_column_find(&plan->output, column->id);
        if (position < 0)
            continue;
        if (plan->kind == SOL_PLAN_PROJECT) {
            SOL_PUSH(context->arena, &sources, plan->project.items[position]);
        } else {
            SolColumn source = plan->read.shared->plan->output.items[plan->read.positions.items[position]];
            SOL_PUSH(context->arena, &sources, sol_expr_column(context, source));
        }
    }
    return sol_plain_columns(context->arena, sources);
}

bool sol_plan_is_unique_on(SolEstimator *estimator, const SolPlan *plan, SolColumnList columns) {
    sol_check_stack();
    SolContext *context = estimator->context;
    sol_check_interrupt(context);
    switch (plan->kind) {
    case SOL_PLAN_SCAN:
        SOL_EACH (column, columns) {
            if (sol_columns_contain(&plan->output, column->id) &&
                sol_scan_statistics(estimator, plan, column->id)->unique)
                return true;
        }
        return false;
    case SOL_PLAN_VALUES: return plan->values.count <= 1;
    case SOL_PLAN_RANGE: return plan->output.count && contains_all(&columns, plan->output);
    case SOL_PLAN_AGGREGATE: return contains_all(&columns, sol_aggregate_key_columns(plan));
    case SOL_PLAN_JOIN: return join_is_unique_on(estimator, plan, columns);
    case SOL_PLAN_PROJECT:
        return sol_plan_is_unique_on(estimator, sol_plan_input(plan), source_columns(context, plan, columns));
    case SOL_PLAN_SHARED_READ:
        return sol_plan_is_unique_on(estimator, plan->read.shared->plan, source_columns(context, plan, columns));
    case SOL_PLAN_LIMIT:
    case SOL_PLAN_SORT:
        if ((plan->kind == SOL_PLAN_LIMIT ? plan->limit : plan->sort.limit).count <= 1)
            return true;
        return sol_plan_is_unique_on(estimator, sol_plan_input(plan), columns);
    case SOL_PLAN_FILTER:
    case SOL_PLAN_WINDOW: return sol_plan_is_unique_on(estimator, sol_plan_input(plan), columns);
    default: return false;
    }
}

bool sol_expr_follows_equality(const SolExpr *expr) {
    sol_check_stack();
    SOL_EACH (arg, expr->args) {
        if (!sol_expr_follows_equality(*arg))
            return false;
    }
    return !expr->is_volatile && (expr->kind != SOL_EXPR_COLUMN || sol_equal_means_identical(expr->type));
}

static void add_computed(SolArena *arena, DependencyList *dependencies, const SolExpr *expr, SolColumn column) {
    if (!sol_expr_follows_equality(expr))
        return;
    SolColumnList from = {0};
    sol_expr_collect_columns(arena, expr, &from);
    SOL_PUSH(arena, dependencies, (Dependency){from, sol_columns_copy(arena, sol_one_column(&column))});
}

static void collect_dependencies(SolEstimator *estimator, const SolPlan *plan, DependencyList *dependencies);

static void collect_join_dependencies(SolEstimator *estimator, const SolPlan *join, DependencyList *dependencies) {
    SolArena *arena = estimator->context->arena;
    SolJoinKind kind = join->join.kind;
    if (!sol_join_pads(kind, 0))
        collect_dependencies(estimator, sol_join_left(join), dependencies);
    if (kind == SOL_JOIN_LEFT && !join->join.conditions.count && sol_join_side_is_unique(estimator, join, 1)) {
        SolColumnList from = side_columns(arena, join, 0);
        if (from.count == join->join.keys.count)
            SOL_PUSH(arena, dependencies, (Dependency){from, sol_join_right(join)->output});
    }
    if (kind != SOL_JOIN_INNER)
        return;
    collect_dependencies(estimator, sol_join_right(join), dependencies);
    SOL_EACH (key, join->join.keys) {
        if (key->left->kind == SOL_EXPR_COLUMN)
            add_computed(arena, dependencies, key->right, key->left->column);
        if (key->right->kind == SOL_EXPR_COLUMN)
            add_computed(arena, dependencies, key->left, key->right->column);
    }
}

static void collect_dependencies(SolEstimator *estimator, const SolPlan *plan, DependencyList *dependencies) {
    sol_check_stack();
    SolArena *arena = estimator->context->arena;
    switch (plan->kind) {
    case SOL_PLAN_SCAN:
    case SOL_PLAN_SHARED_READ:
        SOL_EACH (column, plan->output) {
            SolColumnList key = sol_columns_copy(arena, sol_one_column(column));
            if (sol_plan_is_unique_on(estimator, plan, key))
                SOL_PUSH(arena, dependencies, (Dependency){key, plan->output});
        }
        return;
    case SOL_PLAN_AGGREGATE:
        SOL_PUSH(arena, dependencies, (Dependency){sol_aggregate_key_columns(plan), plan->output});
        return;
    case SOL_PLAN_JOIN: collect_join_dependencies(estimator, plan, dependencies); return;
    case SOL_PLAN_PROJECT:
        for (size_t i = 0; i < plan->project.count; i++)
            add_computed(arena, dependencies, plan->project.items[i], plan->output.items[i]);
        collect_dependencies(estimator, sol_plan_input(plan), dependencies);
        return;
    default:
        if (sol_plan_passes_columns(plan))
            collect_dependencies(estimator, sol_plan_input(plan), dependencies);
    }
}

static void add_missing(SolArena *arena, SolColumnList *columns, SolColumnList more) {
    SOL_EACH (column, more) {
        if (!sol_columns_contain(columns, column->id))
            SOL_PUSH(arena, columns, *column);
    }
}

SolColumnList sol_determined_columns(SolEstimator *estimator, const SolPlan *plan, SolColumnList columns) {
    SolArena *arena = estimator->context->arena;
    DependencyList dependencies = {0};
    collect_dependencies(estimator, plan, &dependencies);
    SolColumnList determined = sol_columns_copy(arena, columns);
    for (size_t before = SIZE_MAX; before != determined.count;) {
        before = determined.count;
        SOL_EACH (dependency, dependencies) {
            if (contains_all(&determined, dependency->from))
                add_missing(arena, &determined, dependency->to);
        }
    }
    return determined;
}

bool sol_plan_has_one_row(const SolPlan *plan) {
    sol_check_stack();
    switch (plan->kind) {
    case SOL_PLAN_VALUES: return plan->values.count == 1;
    case SOL_PLAN_AGGREGATE: return !plan->aggregate.keys.count;
    case SOL_PLAN_PROJECT: return sol_plan_has_one_row(sol_plan_input(plan));
    case SOL_PLAN_SHARED_READ: return sol_plan_has_one_row(plan->read.shared->plan);
    case SOL_PLAN_JOIN: return plan->join.kind == SOL_JOIN_SINGLE && sol_plan_has_one_row(sol_join_left(plan));
    default: return false;
    }
}
