/* Walking a group of queries with a rule, and noting what it did. */
#include "planner/rules/rewriter.h"

#include "core/error.h"

enum { MAX_NOTES_OF_A_RULE = 12, MAX_SHOWN_BYTES = 200 };

static void add_note(SolRewriter *rewriter, bool is_refusal, const char *format, va_list arguments) {
    if (rewriter->note_counts[rewriter->rule] == MAX_NOTES_OF_A_RULE)
        return;
    SolText text = {.arena = rewriter->arena};
    sol_text_vprintf(&text, format, arguments);
    SolNote added = {rewriter->rule, is_refusal, sol_text_string(&text)};
    SOL_EACH (note, rewriter->notes) {
        if (note->rule == added.rule && !strcmp(note->text, added.text))
            return;
    }
    rewriter->note_counts[rewriter->rule]++;
    SOL_PUSH(rewriter->arena, &rewriter->notes, added);
}

void sol_rule_fired(SolRewriter *rewriter, const char *format, ...) {
    rewriter->firings++;
    va_list arguments;
    va_start(arguments, format);
    add_note(rewriter, false, format, arguments);
    va_end(arguments);
}

void sol_rule_refused(SolRewriter *rewriter, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    add_note(rewriter, true, format, arguments);
    va_end(arguments);
}

const char *sol_show_exprs(SolRewriter *rewriter, SolExprList exprs) {
    SolText text = {.arena = rewriter->arena};
    for (size_t i = 0; i < exprs.count; i++) {
        if (text.length > MAX_SHOWN_BYTES) {
            sol_text_printf(&text, " and %zu more", exprs.count - i);
            break;
        }
        sol_text_puts(&text, i ? ", " : "");
        sol_expr_print(&text, exprs.items[i]);
    }
    return sol_text_string(&text);
}

const char *sol_show_expr(SolRewriter *rewriter, const SolExpr *expr) {
    return sol_show_exprs(rewriter, sol_one_expr(&expr));
}

const char *sol_show_call(SolRewriter *rewriter, const SolAggregateCall *call) {
    SolText text = {.arena = rewriter->arena};
    sol_aggregate_print(&text, call);
    return sol_text_string(&text);
}

const char *sol_show_source(const SolPlan *plan) {
    while (plan->inputs.count)
        plan = sol_plan_input(plan);
    switch (plan->kind) {
    case SOL_PLAN_SCAN: return plan->scan.table->name;
    case SOL_PLAN_SHARED_READ: return plan->read.shared->name;
    case SOL_PLAN_RANGE: return "range";
    default: return "values";
    }
}

typedef struct Run {
    const SolOptimizer *optimizer;
    SolPlan *plan;
    SolTable *rows;
} Run;

static void run_plan(void *argument) {
    Run *run = argument;
    run->rows = run->optimizer->run_early(run->optimizer->run_early_state, run->plan);
}

SolTable *sol_run_while_planning(SolRewriter *rewriter, const SolPlan *plan) {
    Run run = {rewriter->optimizer, sol_plan_clone(rewriter->context, plan), NULL};
    if (plan->inputs.count)
        sol_plan_physical(rewriter->optimizer, &(SolPlanList){&run.plan, 1, 1});
    if (sol_succeeds(run_plan, &run))
        run.rows->name = sol_show_source(plan);
    return run.rows;
}

uint64_t sol_rows_of_run(SolContext *context, SolTable *table) {
    return (uint64_t)table->class->estimate_rows(table, context, &(SolScanRequest){0});
}

SolExprList sol_only_row_of_run(SolContext *context, SolTable *table) {
    const SolPlan *plan = sol_plan_scan(context, table);
    SolCounters uncounted = {0};
    SolScan *scan =
        table->class->open_scan(table, &(SolScanOptions){context, context->memory, 1, &uncounted}, &plan->scan.request);
    SolBatch batch;
    SOL_ASSERT(scan->morsel_count == 1);
    scan->begin_morsel(scan, 0, 0);
    bool has_row = scan->next_batch(scan, 0, context->arena, &batch);
    SOL_ASSERT(has_row && batch.rows == 1);
    SolExprList values = {0};
    for (size_t i = 0; i < batch.column_count; i++) {
        const SolType *type = plan->output.items[i].type;
        SolValue value = sol_vector_get(&batch.columns[i], 0);
        SOL_PUSH(context->arena, &values,
                 sol_expr_constant(context, type, sol_value_copy(context->arena, type, &value)));
    }
    return values;
}

void sol_replace_plan(SolPlan **slot, SolPlan *replacement) {
    if ((*slot)->hint)
        replacement->hint = (*slot)->hint;
    *slot = replacement;
}

SolShared *sol_share(SolContext *context, const char *kind, SolPlan *plan) {
    SolShared shared = {sol_sprintf(context->arena, "%s %u", kind, ++context->last_column_id), plan};
    return sol_arena_copy(context->arena, &shared, sizeof shared);
}

void sol_read_instead(SolContext *context, SolPlan **slot, SolShared *shared) {
    SolPlan *read = sol_plan_shared_read(context, shared);
    read->output = (*slot)->output;
    sol_replace_plan(slot, read);
}

void sol_rewrite_inputs(SolRewriter *rewriter, SolPlan *plan, SolPlanRule *rule) {
    sol_check_stack();
    SOL_EACH (input, plan->inputs)
        sol_replace_plan(input, rule(rewriter, *input));
}

void sol_rewrite_roots(SolRewriter *rewriter, SolPlanRule *rule) {
    SolPlanSlotList roots = sol_plan_roots(rewriter->arena, rewriter->queries);
    for (size_t i = roots.count; i-- > 0;)
        sol_replace_plan(roots.items[i], rule(rewriter, *roots.items[i]));
}

static void rewrite_upwards(SolRewriter *rewriter, SolPlan **slot, SolPlanRule *rule, bool in_recursions) {
    sol_check_stack();
    if ((*slot)->kind == SOL_PLAN_RECURSION && !in_recursions)
        return;
    SOL_EACH (input, (*slot)->inputs)
        rewrite_upwards(rewriter, input, rule, in_recursions);
    sol_replace_plan(slot, rule(rewriter, *slot));
}

static void rewrite_all(SolRewriter *rewriter, SolPlanRule *rule, bool in_recursions) {
    SolPlanSlotList roots = sol_plan_roots(rewriter->arena, rewriter->queries);
    for (size_t i = roots.count; i-- > 0;)
        rewrite_upwards(rewriter, roots.items[i], rule, in_recursions);
}

void sol_rewrite_nodes(SolRewriter *rewriter, SolPlanRule *rule) { rewrite_all(rewriter, rule, true); }

void sol_rewrite_outside_recursions(SolRewriter *rewriter, SolPlanRule *rule) { rewrite_all(rewriter, rule, false); }
