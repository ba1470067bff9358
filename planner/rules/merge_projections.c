/* Removes the projections that only rename, merges others into their consumers, and flattens nested unions, so that
 * the joins and aggregates of different query blocks come to lie next to each other. */
#include "core/error.h"
#include "planner/rules/rules.h"

typedef struct Merger {
    SolRewriter *rewriter;
    SolPlanMap renamed; /* from the id that a projection no longer makes, to the column that it stood for */
} Merger;

static const SolExpr *original_column(void *state, const SolExpr *expr) {
    const Merger *merger = state;
    return expr->kind == SOL_EXPR_COLUMN ? sol_plan_map_get(&merger->renamed, expr->column.id) : NULL;
}

static void use_original_columns(void *state, const SolExpr **expr) {
    Merger *merger = state;
    *expr = sol_expr_replace(merger->rewriter->context, *expr, original_column, merger);
}

static void follow_renaming(Merger *merger, SolPlan *plan) {
    if (!merger->renamed.count || !plan->inputs.count)
        return;
    sol_plan_each_expr(plan, use_original_columns, merger);
    plan->output = sol_columns_copy(merger->rewriter->arena, plan->output);
    SOL_EACH (column, plan->output) {
        const SolExpr *original = sol_plan_map_get(&merger->renamed, column->id);
        if (original)
            *column = original->column;
    }
}

/* A computed column is named by its expression. Where it has an alias, notes and plans read better with that. */
static const SolExpr *adopt_alias(SolContext *context, SolPlan *project, SolColumn column, const char *alias) {
    if (strchr(column.name, '(')) {
        column.name = alias;
        for (SolPlan *plan = sol_plan_input(project); plan; plan = sol_plan_provider(plan, column.id))
            plan->output.items[sol_column_find(&plan->output, column.id)].name = alias;
    }
    return sol_expr_column(context, column);
}

/* Lets plain columns keep their ids. Returns whether nothing else is left. */
static bool keep_ids(Merger *merger, SolPlan *project) {
    project->output = sol_columns_copy(merger->rewriter->arena, project->output);
    bool all_kept = true;
    for (size_t i = 0; i < project->project.count; i++) {
        const SolExpr *expr = project->project.items[i];
        SolColumn *column = &project->output.items[i];
        if (expr->kind == SOL_EXPR_COLUMN) {
            if (!sol_columns_contain(&project->output, expr->column.id)) {
                expr = adopt_alias(merger->rewriter->context, project, expr->column, column->name);
                sol_plan_map_put(&merger->renamed, column->id, expr);
                project->project.items[i] = expr;
            }
            if (sol_plan_map_get(&merger->renamed, column->id) == expr)
                *column = expr->column;
        }
        all_kept &= expr->kind == SOL_EXPR_COLUMN && column->id == expr->column.id;
    }
    return all_kept;
}

typedef struct Uses {
    const SolPlan *project;
    bool *seen;
    bool repeats_work;
} Uses;

static void count_uses(void *state, const SolExpr **expr) {
    Uses *uses = state;
    sol_check_stack();
    SOL_EACH (arg, (*expr)->args)
        count_uses(uses, arg);
    long position = (*expr)->kind == SOL_EXPR_COLUMN ? sol_column_find(&uses->project->output, (*expr)->column.id) : -1;
    if (position >= 0 && uses->project->project.items[position]->args.count) {
        uses->repeats_work |= uses->seen[position];
        uses->seen[position] = true;
    }
}

static bool has_lambda(const SolExpr *expr) {
    sol_check_stack();
    SOL_EACH (arg, expr->args) {
        if (has_lambda(*arg))
            return true;
    }
    return expr->kind == SOL_EXPR_LAMBDA;
}

static void count_top_level_uses(void *state, const SolExpr **expr) {
    count_uses(state, expr);
    /* A lambda's body runs once for each element. */
    if (has_lambda(*expr))
        count_uses(state, expr);
}

/* Computes the input projection's expressions in `plan` itself, unless some would be computed twice. */
static void absorb_projection(SolRewriter *rewriter, SolPlan *plan) {
    SolPlan *project = sol_plan_input(plan);
    if (project->kind != SOL_PLAN_PROJECT || sol_exprs_are_volatile(project->project))
        return;
    Uses uses = {project, SOL_NEW_ARRAY(rewriter->arena, bool, project->output.count), false};
    sol_plan_each_expr(plan, count_top_level_uses, &uses);
    if (uses.repeats_work)
        return;
    sol_plan_substitute(rewriter->context, plan, project->output, project->project);
    sol_replace_plan(&plan->inputs.items[0], sol_plan_input(project));
    sol_rule_fired(rewriter, "merged projections into their consumers");
}

/* Whether the join's input is a projection between it and another join, of which it needs only plain columns. */
static bool separates_joins(SolArena *arena, const SolPlan *join, size_t side) {
    const SolPlan *project = join->inputs.items[side];
    if (project->kind != SOL_PLAN_PROJECT || project->hint || sol_plan_input(project)->kind != SOL_PLAN_JOIN ||
        (side ? join->join.kind != SOL_JOIN_INNER : sol_join_pads(join->join.kind, 0)) ||
        sol_exprs_are_volatile(project->project))
        return false;
    SolColumnList read = {0};
    sol_exprs_collect_columns(arena, sol_plan_exprs(arena, join), &read);
    for (size_t i = 0; i < project->output.count; i++) {
        SolColumnId id = project->output.items[i].id;
        if (sol_columns_contain(&read, id) && !sol_expr_is_column(project->project.items[i], id))
            return false;
    }
    return true;
}

static SolPlan *lift_projections(SolRewriter *rewriter, SolPlan *join) {
    bool lifts[2] = {separates_joins(rewriter->arena, join, 0), separates_joins(rewriter->arena, join, 1)};
    if (!lifts[0] && !lifts[1])
        return join;
    SolPlan *lifted =
        sol_plan_project(rewriter->context, join, sol_columns_as_exprs(rewriter->context, join->output), join->output);
    for (size_t side = 0; side < 2; side++) {
        const SolPlan *project = join->inputs.items[side];
        if (lifts[side]) {
            sol_plan_substitute(rewriter->context, lifted, project->output, project->project);
            join->inputs.items[side] = sol_plan_input(project);
        }
    }
    sol_join_pass_all(rewriter->arena, join);
    sol_rule_fired(rewriter, "lifted projections above joins");
    return lifted;
}

static bool is_identity(const SolPlan *project) {
    const SolColumnList *input = &sol_plan_input(project)->output;
    if (input->count != project->project.count)
        return false;
    for (size_t i = 0; i < input->count; i++) {
        const SolExpr *expr = project->project.items[i];
        if (expr->kind != SOL_EXPR_COLUMN || expr->column.id != input->items[i].id)
            return false;
    }
    return true;
}

static void collect_branches(SolArena *arena, SolPlan *plan, SolPlanList *branches) {
    sol_check_stack();
    SOL_EACH (input, plan->inputs) {
        SolPlan *branch = *input;
        while (branch->kind == SOL_PLAN_PROJECT && is_identity(branch))
            branch = sol_plan_input(branch);
        if (branch->kind == SOL_PLAN_UNION)
            collect_branches(arena, branch, branches);
        else
            SOL_PUSH(arena, branches, *input);
    }
}

static SolPlan *merge(Merger *merger, SolPlan *plan) {
    sol_check_stack();
    SolRewriter *rewriter = merger->rewriter;
    if (plan->kind == SOL_PLAN_UNION) {
        SolPlanList branches = {0};
        collect_branches(rewriter->arena, plan, &branches);
        plan->inputs = branches;
    }
    SOL_EACH (input, plan->inputs)
        sol_replace_plan(input, merge(merger, *input));
    follow_renaming(merger, plan);
    if (plan->kind == SOL_PLAN_JOIN)
        plan = lift_projections(rewriter, plan);
    if (plan->kind == SOL_PLAN_PROJECT || plan->kind == SOL_PLAN_AGGREGATE)
        absorb_projection(rewriter, plan);
    if (plan->kind != SOL_PLAN_PROJECT || !keep_ids(merger, plan))
        return plan;
    return sol_plan_with_output(rewriter->context, sol_plan_input(plan), plan->output);
}

static SolPlan *merge_root(SolRewriter *rewriter, SolPlan *root) {
    return merge(&(Merger){rewriter, {.arena = rewriter->arena}}, root);
}

void sol_merge_projections(SolRewriter *rewriter) { sol_rewrite_roots(rewriter, merge_root); }
