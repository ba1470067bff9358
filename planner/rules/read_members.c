/* A part of `prune_fields`: reads a member of a struct in a file as a column of its own. It then has bounds, indexes
 * and dictionary codes, takes key filters, and passes through joins without the rest of its struct. */
#include "core/error.h"
#include "io/scan/members.h"
#include "planner/rules/rules.h"

typedef struct Member {
    SolColumn root;
    SolNameList names; /* from the root down */
    const SolType *type;
} Member;

/* Whether `expr` is a column or a chain of fields of one, in which each field is the one that its name finds. */
static bool trace_member(SolArena *arena, const SolExpr *expr, Member *member) {
    sol_check_stack();
    if (expr->kind == SOL_EXPR_COLUMN)
        member->root = expr->column;
    if (expr->kind != SOL_EXPR_FIELD || !trace_member(arena, expr->args.items[0], member))
        return expr->kind == SOL_EXPR_COLUMN;
    const SolType *parent = expr->args.items[0]->type;
    const char *name = parent->fields[expr->field].name;
    SOL_PUSH(arena, &member->names, name);
    return sol_type_find_field(parent, name) == (long)expr->field;
}

/* The member's column in the scan's request, to which it is added if need be. Its id is 0 if there can be none. */
static SolColumn request_member(SolRewriter *rewriter, SolScanPlan *scan, const Member *member) {
    SolScanRequest *request = &scan->request;
    const SolFileTable *table = sol_as_file_table(scan->table);
    long root = sol_column_find(&request->columns, member->root.id);
    long number = table && root >= 0 ? sol_member_number(table, request->fields.items[root], member->names) : -1;
    if (number < 0)
        return (SolColumn){0};
    for (size_t i = 0; i < request->fields.count; i++) {
        if (request->fields.items[i] == (size_t)number)
            return request->columns.items[i];
    }
    const char *name = request->columns.items[root].name;
    SOL_EACH (step, member->names)
        name = sol_sprintf(rewriter->arena, "%s.%s", name, *step);
    SolColumn column = sol_column_new(rewriter->context, name, member->type);
    request->columns = sol_columns_copy(rewriter->arena, request->columns);
    request->fields.capacity = request->fields.count;
    SOL_PUSH(rewriter->arena, &request->columns, column);
    SOL_PUSH(rewriter->arena, &request->fields, (size_t)number);
    sol_rule_fired(rewriter, "reads %s alone", name);
    return column;
}

static SolColumn pass_member(SolRewriter *rewriter, SolPlan *plan, Member member);

/* Makes the member a column that the node's own expressions can read. */
static SolColumn fetch_member(SolRewriter *rewriter, SolPlan *plan, Member member) {
    sol_check_stack();
    if (plan->kind == SOL_PLAN_SCAN)
        return request_member(rewriter, &plan->scan, &member);
    SolPlan *provider = sol_plan_provider(plan, member.root.id);
    return provider ? pass_member(rewriter, provider, member) : (SolColumn){0};
}

/* Makes it a column of the node's output. */
static SolColumn pass_member(SolRewriter *rewriter, SolPlan *plan, Member member) {
    if (plan->kind == SOL_PLAN_PROJECT) {
        SolNameList below = member.names;
        member.names = (SolNameList){0};
        if (!trace_member(rewriter->arena, plan->project.items[sol_column_find(&plan->output, member.root.id)],
                          &member))
            return (SolColumn){0};
        SOL_EACH (name, below)
            SOL_PUSH(rewriter->arena, &member.names, *name);
    } else if (plan->kind != SOL_PLAN_SCAN && !sol_plan_passes_columns(plan)) {
        return (SolColumn){0};
    }
    SolColumn column = fetch_member(rewriter, plan, member);
    if (!column.id || sol_columns_contain(&plan->output, column.id))
        return column;
    SolColumnList output = sol_columns_copy(rewriter->arena, plan->output);
    SOL_PUSH(rewriter->arena, &output, column);
    if (plan->kind == SOL_PLAN_PROJECT) {
        const SolExpr *passed = sol_expr_column(rewriter->context, column);
        plan->project = sol_exprs_concat(rewriter->arena, plan->project, sol_one_expr(&passed));
        plan->output = output;
    } else {
        sol_plan_with_output(rewriter->context, plan, output);
    }
    return column;
}

typedef struct Reader {
    SolRewriter *rewriter;
    SolPlan *plan;
} Reader;

static const SolExpr *as_column(void *state, const SolExpr *expr) {
    const Reader *reader = state;
    Member member = {.type = expr->type};
    if (expr->kind != SOL_EXPR_FIELD || sol_type_is_nested(expr->type) ||
        !trace_member(reader->rewriter->arena, expr, &member))
        return NULL;
    SolColumn column = fetch_member(reader->rewriter, reader->plan, member);
    return column.id ? sol_expr_column(reader->rewriter->context, column) : NULL;
}

static void replace_members(void *state, const SolExpr **expr) {
    const Reader *reader = state;
    *expr = sol_expr_replace(reader->rewriter->context, *expr, as_column, state);
}

static SolPlan *read_members(SolRewriter *rewriter, SolPlan *plan) {
    sol_plan_each_expr(plan, replace_members, &(Reader){rewriter, plan});
    return plan;
}

void sol_read_members(SolRewriter *rewriter) { sol_rewrite_nodes(rewriter, read_members); }
