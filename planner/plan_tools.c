/* Small questions about plans and their expressions, and small edits. */
#include "planner/plan_tools.h"

#include "core/error.h"
#include "io/file_table.h"
#include "planner/plan_map.h"

/* The parameters of the lambdas around an expression. */
typedef struct LambdaScope {
    const SolColumnList *parameters;
    const struct LambdaScope *outer;
} LambdaScope;

/* Whether `expr` reads a column that is among `columns`, or with `among` false one that is not. */
static bool reads_column(const SolExpr *expr, const SolColumnList *columns, bool among, const LambdaScope *scope) {
    if (expr->kind == SOL_EXPR_COLUMN) {
        for (; scope; scope = scope->outer) {
            if (sol_columns_contain(scope->parameters, expr->column.id))
                return false;
        }
        return sol_columns_contain(columns, expr->column.id) == among;
    }
    sol_check_stack();
    LambdaScope inner = {&expr->parameters, scope};
    SOL_EACH (arg, expr->args) {
        if (reads_column(*arg, columns, among, expr->kind == SOL_EXPR_LAMBDA ? &inner : scope))
            return true;
    }
    return false;
}

bool sol_expr_reads_only(const SolExpr *expr, const SolColumnList *columns) {
    return !reads_column(expr, columns, false, NULL);
}

bool sol_expr_reads_any(const SolExpr *expr, const SolColumnList *columns) {
    return reads_column(expr, columns, true, NULL);
}

bool sol_expr_reads_columns(const SolExpr *expr) { return !sol_expr_reads_only(expr, &(SolColumnList){0}); }

typedef struct Substitution {
    SolContext *context;
    SolColumnList columns;
    SolExprList values;
} Substitution;

static const SolExpr *substitute_column(void *state, const SolExpr *expr) {
    const Substitution *substitution = state;
    if (expr->kind != SOL_EXPR_COLUMN)
        return NULL;
    long position = sol_column_find(&substitution->columns, expr->column.id);
    return position < 0 ? expr : substitution->values.items[position];
}

const SolExpr *sol_expr_substitute(SolContext *context, const SolExpr *expr, SolColumnList columns,
                                   SolExprList values) {
    return sol_expr_replace(context, expr, substitute_column, &(Substitution){context, columns, values});
}

static void substitute_in_place(void *state, const SolExpr **expr) {
    Substitution *substitution = state;
    *expr = sol_expr_replace(substitution->context, *expr, substitute_column, substitution);
}

void sol_plan_substitute(SolContext *context, SolPlan *plan, SolColumnList columns, SolExprList values) {
    sol_plan_each_expr(plan, substitute_in_place, &(Substitution){context, columns, values});
}

long sol_exprs_find(const SolExprList *exprs, const SolExpr *expr) {
    for (size_t i = 0; i < exprs->count; i++) {
        if (sol_expr_equal(exprs->items[i], expr))
            return (long)i;
    }
    return -1;
}

bool sol_exprs_read_only(SolExprList exprs, const SolColumnList *columns) {
    SOL_EACH (expr, exprs) {
        if (!sol_expr_reads_only(*expr, columns))
            return false;
    }
    return true;
}

bool sol_exprs_are_harmless(SolExprList exprs) {
    SOL_EACH (expr, exprs) {
        if (!sol_expr_is_harmless(*expr))
            return false;
    }
    return true;
}

bool sol_exprs_are_volatile(SolExprList exprs) {
    SOL_EACH (expr, exprs) {
        if ((*expr)->is_volatile)
            return true;
    }
    return false;
}

SolColumnList sol_columns_copy(SolArena *arena, SolColumnList columns) {
    SolColumnList copy = {0};
    SOL_EACH (column, columns)
        SOL_PUSH(arena, &copy, *column);
    return copy;
}

SolExprList sol_exprs_concat(SolArena *arena, SolExprList first, SolExprList second) {
    SolExprList all = {0};
    SOL_EACH (expr, first)
        SOL_PUSH(arena, &all, *expr);
    SOL_EACH (expr, second)
        SOL_PUSH(arena, &all, *expr);
    return all;
}

SolExprList sol_columns_as_exprs(SolContext *context, SolColumnList columns) {
    SolExprList exprs = {0};
    SOL_EACH (column, columns)
        SOL_PUSH(context->arena, &exprs, sol_expr_column(context, *column));
    return exprs;
}

/* The digits before the point that an integer or decimal type may need. */
static int whole_digits(const SolType *type) {
    switch (type->id) {
    case SOL_TINYINT: return 3;
    case SOL_SMALLINT: return 5;
    case SOL_INT: return 10;
    case SOL_BIGINT: return 19;
    default: return type->precision - type->scale;
    }
}

bool sol_cast_is_widening(const SolExpr *expr) {
    if (expr->kind != SOL_EXPR_CAST)
        return false;
    const SolType *from = expr->args.items[0]->type;
    const SolType *to = expr->type;
    if (sol_type_is_integer(to))
        return sol_type_is_integer(from) && from->id <= to->id;
    if (to->id != SOL_DECIMAL)
        return false;
    bool keeps_fraction = sol_type_is_integer(from) || (from->id == SOL_DECIMAL && from->scale <= to->scale);
    return keeps_fraction && whole_digits(from) <= whole_digits(to);
}

SolPlan *sol_plan_provider(const SolPlan *plan, SolColumnId id) {
    SOL_EACH (input, plan->inputs) {
        if (sol_columns_contain(&(*input)->output, id))
            return *input;
    }
    return NULL;
}

bool sol_plan_passes_columns(const SolPlan *plan) {
    switch (plan->kind) {
    case SOL_PLAN_FILTER:
    case SOL_PLAN_JOIN:
    case SOL_PLAN_SORT:
    case SOL_PLAN_LIMIT:
    case SOL_PLAN_WINDOW:
    case SOL_PLAN_GENERATE: return true;
    default: return false;
    }
}

SolJoinHint sol_input_hint(const SolPlan *input) {
    while (!input->hint && (input->kind == SOL_PLAN_FILTER || input->kind == SOL_PLAN_PROJECT))
        input = sol_plan_input(input);
    return input->hint;
}

bool sol_join_pads(SolJoinKind kind, size_t side) {
    return kind == SOL_JOIN_FULL || (side ? kind == SOL_JOIN_LEFT || kind == SOL_JOIN_SINGLE : kind == SOL_JOIN_RIGHT);
}

bool sol_join_drops_unmatched(SolJoinKind kind, size_t side) {
    if (side)
        return kind != SOL_JOIN_RIGHT && kind != SOL_JOIN_FULL && kind != SOL_JOIN_RIGHT_ANTI;
    return kind == SOL_JOIN_INNER || kind == SOL_JOIN_SEMI || kind == SOL_JOIN_RIGHT || kind == SOL_JOIN_RIGHT_SEMI ||
           kind == SOL_JOIN_RIGHT_ANTI;
}

void sol_join_swap(SolPlan *join) {
    static const SolJoinKind swapped_kinds[] = {
        [SOL_JOIN_INNER] = SOL_JOIN_INNER,     [SOL_JOIN_LEFT] = SOL_JOIN_RIGHT,
        [SOL_JOIN_RIGHT] = SOL_JOIN_LEFT,      [SOL_JOIN_FULL] = SOL_JOIN_FULL,
        [SOL_JOIN_SEMI] = SOL_JOIN_RIGHT_SEMI, [SOL_JOIN_ANTI] = SOL_JOIN_RIGHT_ANTI,
        [SOL_JOIN_RIGHT_SEMI] = SOL_JOIN_SEMI, [SOL_JOIN_RIGHT_ANTI] = SOL_JOIN_ANTI,
    };
    SOL_ASSERT(join->join.kind < SOL_COUNT_OF(swapped_kinds));
    join->join.kind = swapped_kinds[join->join.kind];
    SOL_SWAP(join->inputs.items[0], join->inputs.items[1]);
    SOL_EACH (key, join->join.keys)
        SOL_SWAP(key->left, key->right);
}

SolExprList sol_join_conjuncts(SolContext *context, const SolPlan *join) {
    SolExprList keys = {0};
    SOL_EACH (key, join->join.keys) {
        SOL_ASSERT(key->equality != SOL_KEY_NULL_AWARE);
        SolComparison comparison = key->equality == SOL_KEY_EQUAL ? SOL_EQ : SOL_NULL_SAFE_EQ;
        SOL_PUSH(context->arena, &keys, sol_expr_compare(context, comparison, key->left, key->right));
    }
    return sol_exprs_concat(context->arena, keys, join->join.conditions);
}

void sol_join_pass_all(SolArena *arena, SolPlan *join) {
    SolJoinKind kind = join->join.kind;
    bool passes_right = kind != SOL_JOIN_SEMI && kind != SOL_JOIN_ANTI && kind != SOL_JOIN_MARK;
    join->output = (SolColumnList){0};
    for (size_t side = 0; side <= passes_right; side++) {
        SOL_EACH (column, join->inputs.items[side]->output)
            SOL_PUSH(arena, &join->output, *column);
    }
    if (kind == SOL_JOIN_MARK)
        SOL_PUSH(arena, &join->output, join->join.mark);
}

SolExprList sol_expand_common_values(SolArena *arena, const SolPlan *expand, SolColumnList *columns) {
    SolExprList values = {0};
    for (size_t i = 0; i < expand->output.count; i++) {
        const SolExpr *value = expand->expand.items[0].items[i];
        bool is_common = !value->is_volatile;
        SOL_EACH (projection, expand->expand)
            is_common &= sol_expr_equal(projection->items[i], value);
        if (is_common) {
            SOL_PUSH(arena, columns, expand->output.items[i]);
            SOL_PUSH(arena, &values, value);
        }
    }
    return values;
}

typedef struct ExprCollector {
    SolArena *arena;
    SolExprList exprs;
} ExprCollector;

static void collect_expr(void *state, const SolExpr **expr) {
    ExprCollector *collector = state;
    SOL_PUSH(collector->arena, &collector->exprs, *expr);
}

SolExprList sol_plan_exprs(SolArena *arena, const SolPlan *plan) {
    ExprCollector collector = {.arena = arena};
    sol_plan_each_expr((SolPlan *)plan, collect_expr, &collector);
    return collector.exprs;
}

void sol_exprs_collect_columns(SolArena *arena, SolExprList exprs, SolColumnList *columns) {
    SOL_EACH (expr, exprs)
        sol_expr_collect_columns(arena, *expr, columns);
}

bool sol_plan_is_empty(const SolPlan *plan) { return plan->kind == SOL_PLAN_VALUES && !plan->values.count; }

SolPlan *sol_plan_empty(SolContext *context, SolColumnList output) {
    SolPlan *plan = sol_plan_new(context, SOL_PLAN_VALUES, NULL, NULL);
    plan->output = output;
    return plan;
}

bool sol_plan_is_constant_row(const SolPlan *plan) {
    if (plan->kind != SOL_PLAN_PROJECT)
        return false;
    SOL_EACH (expr, plan->project) {
        if ((*expr)->kind != SOL_EXPR_CONSTANT)
            return false;
    }
    return sol_plan_input(plan)->kind == SOL_PLAN_VALUES && sol_plan_input(plan)->values.count == 1;
}

bool sol_is_partitioned_scan(const SolPlan *plan) {
    const SolFileTable *table = plan->kind == SOL_PLAN_SCAN ? sol_as_file_table(plan->scan.table) : NULL;
    const SolPartitionSpec *spec = table && table->files.count ? table->files.items[0].spec : NULL;
    return spec && spec->count;
}

bool sol_plan_has_node(const SolPlan *plan, bool (*test)(const SolPlan *node)) {
    sol_check_stack();
    SOL_EACH (input, plan->inputs) {
        if (sol_plan_has_node(*input, test))
            return true;
    }
    return test(plan);
}

SolPlan *sol_plan_one_row(SolContext *context) {
    SolPlan *plan = sol_plan_new(context, SOL_PLAN_VALUES, NULL, NULL);
    SOL_PUSH(context->arena, &plan->values, (SolExprList){0});
    return plan;
}

static bool same_columns(SolColumnList a, SolColumnList b) {
    if (a.count != b.count)
        return false;
    for (size_t i = 0; i < a.count; i++) {
        if (a.items[i].id != b.items[i].id)
            return false;
    }
    return true;
}

static bool has_repeats(SolColumnList columns) {
    for (size_t i = 0; i < columns.count; i++) {
        if (sol_column_find(&columns, columns.items[i].id) != (long)i)
            return true;
    }
    return false;
}

/* Makes the request read `columns`, and after them whatever else its filters need. */
static void choose_scan_columns(SolArena *arena, SolScanRequest *request, SolColumnList columns) {
    SolColumnList read = sol_columns_copy(arena, columns);
    sol_exprs_collect_columns(arena, request->filters, &read);
    SolIndexList fields = {0};
    SOL_EACH (column, read)
        SOL_PUSH(arena, &fields, request->fields.items[sol_column_find(&request->columns, column->id)]);
    request->columns = read;
    request->fields = fields;
    request->output_count = columns.count;
}

SolPlan *sol_plan_with_output(SolContext *context, SolPlan *plan, SolColumnList columns) {
    if (same_columns(plan->output, columns))
        return plan;
    columns.capacity = columns.count;
    if (plan->kind == SOL_PLAN_PROJECT) {
        SolExprList exprs = {0};
        SOL_EACH (column, columns)
            SOL_PUSH(context->arena, &exprs, plan->project.items[sol_column_find(&plan->output, column->id)]);
        plan->project = exprs;
    } else if (plan->kind == SOL_PLAN_SCAN && !has_repeats(columns)) {
        choose_scan_columns(context->arena, &plan->scan.request, columns);
    } else if (plan->kind == SOL_PLAN_SHARED_READ && !has_repeats(columns)) {
        SolIndexList positions = {0};
        SOL_EACH (column, columns)
            SOL_PUSH(context->arena, &positions,
                     plan->read.positions.items[sol_column_find(&plan->output, column->id)]);
        plan->read.positions = positions;
    } else if (!sol_plan_passes_columns(plan) || has_repeats(columns)) {
        return sol_plan_project(context, plan, sol_columns_as_exprs(context, columns), columns);
    }
    plan->output = columns;
    return plan;
}

static void collect_uses(SolPlanMap *seen, SolPlan *plan, SolSharedUseList *uses) {
    sol_check_stack();
    SOL_EACH (input, plan->inputs)
        collect_uses(seen, *input, uses);
    if (plan->kind != SOL_PLAN_SHARED_READ)
        return;
    SolSharedUse *use = sol_plan_map_ensure(seen, (uintptr_t)plan->read.shared, sizeof *use);
    if (!use->shared) {
        use->shared = plan->read.shared;
        collect_uses(seen, use->shared->plan, uses);
        SOL_PUSH(seen->arena, uses, use);
    }
    SOL_PUSH(seen->arena, &use->readers, plan);
}

SolSharedUseList sol_shared_uses(SolArena *arena, SolPlanList queries) {
    SolPlanMap seen = {.arena = arena};
    SolSharedUseList uses = {0};
    SOL_EACH (query, queries)
        collect_uses(&seen, *query, &uses);
    return uses;
}

SolPlanSlotList sol_plan_roots(SolArena *arena, SolPlanList queries) {
    SolPlanSlotList roots = {0};
    SOL_EACH (query, queries)
        SOL_PUSH(arena, &roots, query);
    SolSharedUseList uses = sol_shared_uses(arena, queries);
    for (size_t i = uses.count; i-- > 0;)
        SOL_PUSH(arena, &roots, &uses.items[i]->shared->plan);
    return roots;
}
