/* Narrows a scanned struct to the fields that are read, where nothing uses the struct whole. */
#include "core/error.h"
#include "planner/rules/rules.h"

/* How a struct, or one of its fields, is used. */
typedef struct Usage {
    bool whole;
    struct Usage **fields; /* NULL where unused */
    const SolType *pruned;
    size_t position; /* in the pruned parent */
} Usage;

typedef struct FieldPruner {
    SolRewriter *rewriter;
    SolPlanMap columns; /* Usage by id, for the structs that scans could narrow */
} FieldPruner;

/* The usage of a column or of a chain of fields of one, or NULL for any other expression. */
static Usage *usage_of(FieldPruner *pruner, const SolExpr *expr) {
    sol_check_stack();
    if (expr->kind == SOL_EXPR_COLUMN)
        return sol_plan_map_get(&pruner->columns, expr->column.id);
    Usage *parent = expr->kind == SOL_EXPR_FIELD ? usage_of(pruner, expr->args.items[0]) : NULL;
    if (!parent)
        return NULL;
    SolArena *arena = pruner->rewriter->arena;
    if (!parent->fields)
        parent->fields = SOL_NEW_ARRAY(arena, Usage *, expr->args.items[0]->type->field_count);
    if (!parent->fields[expr->field])
        parent->fields[expr->field] = SOL_NEW(arena, Usage);
    return parent->fields[expr->field];
}

static void note_use(void *state, const SolExpr **expr) {
    Usage *usage = usage_of(state, *expr);
    if (usage) {
        usage->whole = true;
        return;
    }
    SOL_EACH (arg, (*expr)->args)
        note_use(state, arg);
}

/* With `by_position`, the consumer takes the output as it is. */
static void note_uses(FieldPruner *pruner, SolPlan *plan, bool by_position) {
    sol_check_stack();
    SOL_EACH (input, plan->inputs)
        note_uses(pruner, *input, plan->kind == SOL_PLAN_UNION || plan->kind == SOL_PLAN_RECURSION);
    if (plan->kind == SOL_PLAN_SCAN && plan->scan.table->class->prunes_nested_fields) {
        SOL_EACH (column, plan->scan.request.columns) {
            if (column->type->id == SOL_STRUCT)
                sol_plan_map_ensure(&pruner->columns, column->id, sizeof(Usage));
        }
    }
    if (!pruner->columns.count)
        return;
    for (size_t i = 0; i < plan->output.count; i++) {
        Usage *usage = sol_plan_map_get(&pruner->columns, plan->output.items[i].id);
        if (usage)
            usage->whole |= by_position;
        else if (plan->kind == SOL_PLAN_PROJECT)
            note_use(pruner, &plan->project.items[i]);
    }
    if (plan->kind != SOL_PLAN_PROJECT)
        sol_plan_each_expr(plan, note_use, pruner);
}

static const SolType *pruned_type(SolArena *arena, Usage *usage, const SolType *type) {
    if (usage->pruned)
        return usage->pruned;
    usage->whole |= !usage->fields;
    SolFieldList fields = {0};
    for (size_t i = 0; usage->fields && i < type->field_count; i++) {
        Usage *field = usage->fields[i];
        if (!field)
            continue;
        field->whole |= usage->whole;
        field->position = usage->whole ? i : fields.count;
        SOL_PUSH(arena, &fields, (SolField){type->fields[i].name, pruned_type(arena, field, type->fields[i].type)});
    }
    usage->pruned = usage->whole ? type : sol_type_struct(arena, fields.items, fields.count);
    return usage->pruned;
}

static SolColumn pruned_column(FieldPruner *pruner, SolColumn column) {
    Usage *usage = sol_plan_map_get(&pruner->columns, column.id);
    if (usage)
        column.type = pruned_type(pruner->rewriter->arena, usage, column.type);
    return column;
}

/* Two nodes may share a list of expressions, whose fields must not be renumbered twice. */
static bool reads_pruned_struct(const FieldPruner *pruner, const SolExpr *expr) {
    while (expr->kind == SOL_EXPR_FIELD)
        expr = expr->args.items[0];
    const Usage *usage = expr->kind == SOL_EXPR_COLUMN ? sol_plan_map_get(&pruner->columns, expr->column.id) : NULL;
    return usage && usage->pruned == expr->column.type;
}

static const SolExpr *over_pruned_struct(void *state, const SolExpr *expr) {
    FieldPruner *pruner = state;
    if (reads_pruned_struct(pruner, expr))
        return expr;
    const Usage *usage = usage_of(pruner, expr);
    if (!usage)
        return NULL;
    if (expr->kind == SOL_EXPR_COLUMN)
        return sol_expr_column(pruner->rewriter->context, pruned_column(pruner, expr->column));
    const SolExpr *parent = over_pruned_struct(pruner, expr->args.items[0]);
    return sol_expr_field(pruner->rewriter->context, parent, usage->position);
}

static void retype_expr(void *state, const SolExpr **expr) {
    FieldPruner *pruner = state;
    *expr = sol_expr_replace(pruner->rewriter->context, *expr, over_pruned_struct, pruner);
}

static SolColumnList retype_columns(FieldPruner *pruner, SolColumnList columns) {
    SolColumnList retyped = {0};
    SOL_EACH (column, columns)
        SOL_PUSH(pruner->rewriter->arena, &retyped, pruned_column(pruner, *column));
    return retyped;
}

static void retype(FieldPruner *pruner, SolPlan *plan) {
    sol_check_stack();
    SOL_EACH (input, plan->inputs)
        retype(pruner, *input);
    if (plan->kind == SOL_PLAN_SCAN) {
        SolColumnList before = plan->scan.request.columns;
        plan->scan.request.columns = retype_columns(pruner, before);
        for (size_t i = 0; i < before.count; i++) {
            const SolType *type = plan->scan.request.columns.items[i].type;
            if (!sol_type_equal(type, before.items[i].type))
                sol_rule_fired(pruner->rewriter, "reads %s as %s", before.items[i].name,
                               sol_type_name(pruner->rewriter->arena, type));
        }
    }
    plan->output = retype_columns(pruner, plan->output);
    sol_plan_each_expr(plan, retype_expr, pruner);
}

static SolPlan *prune_root(SolRewriter *rewriter, SolPlan *root) {
    FieldPruner pruner = {rewriter, {.arena = rewriter->arena}};
    note_uses(&pruner, root, true);
    if (pruner.columns.count)
        retype(&pruner, root);
    return root;
}

void sol_prune_fields(SolRewriter *rewriter) { sol_rewrite_roots(rewriter, prune_root); }
