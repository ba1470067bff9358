/* Small questions about plans, and small edits. */
#include "planner/plan_tools.h"

#include "core/error.h"
#include "io/file_table.h"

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

SolJoinKind sol_join_swapped_kind(SolJoinKind kind) {
    static const SolJoinKind swapped_kinds[] = {
        [SOL_JOIN_INNER] = SOL_JOIN_INNER,     [SOL_JOIN_LEFT] = SOL_JOIN_RIGHT,
        [SOL_JOIN_RIGHT] = SOL_JOIN_LEFT,      [SOL_JOIN_FULL] = SOL_JOIN_FULL,
        [SOL_JOIN_SEMI] = SOL_JOIN_RIGHT_SEMI, [SOL_JOIN_ANTI] = SOL_JOIN_RIGHT_ANTI,
        [SOL_JOIN_RIGHT_SEMI] = SOL_JOIN_SEMI, [SOL_JOIN_RIGHT_ANTI] = SOL_JOIN_ANTI,
    };
    SOL_ASSERT(sol_join_can_swap(kind));
    return swapped_kinds[kind];
}

void sol_join_swap(SolPlan *join) {
    join->join.kind = sol_join_swapped_kind(join->join.kind);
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

typedef struct Substitution {
    SolContext *context;
    SolColumnList columns;
    SolExprList values;
} Substitution;

static void substitute_in_place(void *state, const SolExpr **expr) {
    const Substitution *substitution = state;
    *expr = sol_expr_substitute(substitution->context, *expr, substitution->columns, substitution->values);
}

void sol_plan_substitute(SolContext *context, SolPlan *plan, SolColumnList columns, SolExprList values) {
    sol_plan_each_expr(plan, substitute_in_place, &(Substitution){context, columns, values});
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
