/* Makes plan nodes. */
#include "planner/plan.h"

#include "planner/expr_tools.h"

SolPlan *sol_plan_new(SolContext *context, SolPlanKind kind, SolPlan *first, SolPlan *second) {
    SolPlan *plan = SOL_NEW(context->arena, SolPlan);
    plan->kind = kind;
    if (first)
        SOL_PUSH(context->arena, &plan->inputs, first);
    if (second)
        SOL_PUSH(context->arena, &plan->inputs, second);
    return plan;
}

static void pass_on(SolContext *context, SolPlan *plan, const SolPlan *input) {
    SOL_EACH (column, input->output)
        SOL_PUSH(context->arena, &plan->output, *column);
}

SolPlan *sol_plan_scan(SolContext *context, SolTable *table) {
    SolPlan *plan = sol_plan_new(context, SOL_PLAN_SCAN, NULL, NULL);
    SolScanRequest *request = &plan->scan.request;
    plan->scan.table = table;
    for (size_t i = 0; i < table->schema->field_count; i++) {
        SolColumn column = sol_column_new(context, table->schema->fields[i].name, table->schema->fields[i].type);
        SOL_PUSH(context->arena, &plan->output, column);
        SOL_PUSH(context->arena, &request->columns, column);
        SOL_PUSH(context->arena, &request->fields, i);
    }
    request->output_count = plan->output.count;
    return plan;
}

SolPlan *sol_plan_filter(SolContext *context, SolPlan *input, SolExprList conjuncts) {
    if (!conjuncts.count)
        return input;
    SolPlan *plan = sol_plan_new(context, SOL_PLAN_FILTER, input, NULL);
    plan->filter = conjuncts;
    pass_on(context, plan, input);
    return plan;
}

SolPlan *sol_plan_join(SolContext *context, SolJoinKind kind, SolPlan *left, SolPlan *right, SolExprList conditions) {
    SolPlan *plan = sol_plan_new(context, SOL_PLAN_JOIN, left, right);
    plan->join = (SolJoinPlan){.kind = kind, .conditions = conditions};
    if (kind != SOL_JOIN_RIGHT_SEMI && kind != SOL_JOIN_RIGHT_ANTI)
        pass_on(context, plan, left);
    if (kind == SOL_JOIN_MARK) {
        plan->join.mark = sol_column_new(context, "exists", sol_type(SOL_BOOLEAN));
        SOL_PUSH(context->arena, &plan->output, plan->join.mark);
    } else if (kind != SOL_JOIN_SEMI && kind != SOL_JOIN_ANTI) {
        pass_on(context, plan, right);
    }
    return plan;
}

SolPlan *sol_plan_project(SolContext *context, SolPlan *input, SolExprList exprs, SolColumnList output) {
    SOL_ASSERT(exprs.count == output.count);
    SolPlan *plan = sol_plan_new(context, SOL_PLAN_PROJECT, input, NULL);
    plan->project = sol_expr_list(context, exprs.items, exprs.count);
    plan->output = sol_columns_copy(context->arena, output);
    return plan;
}

SolPlan *sol_plan_aggregate(SolContext *context, SolPlan *input, SolExprList keys, SolAggregateCallList calls) {
    SolPlan *plan = sol_plan_new(context, SOL_PLAN_AGGREGATE, input, NULL);
    plan->aggregate = (SolAggregatePlan){.keys = keys, .calls = calls};
    SOL_EACH (key, keys) {
        const char *name = (*key)->kind == SOL_EXPR_COLUMN ? (*key)->column.name : "key";
        SOL_PUSH(context->arena, &plan->output, sol_column_new(context, name, (*key)->type));
    }
    SOL_EACH (call, calls)
        SOL_PUSH(context->arena, &plan->output, sol_column_new(context, sol_aggregate_name(call), call->type));
    return plan;
}

SolPlan *sol_plan_shared_read(SolContext *context, SolShared *shared) {
    SolPlan *plan = sol_plan_new(context, SOL_PLAN_SHARED_READ, NULL, NULL);
    plan->read.shared = shared;
    SOL_EACH (column, shared->plan->output) {
        SOL_PUSH(context->arena, &plan->read.positions, plan->output.count);
        SOL_PUSH(context->arena, &plan->output, sol_column_new(context, column->name, column->type));
    }
    return plan;
}

SolTypeList sol_plan_types(SolArena *arena, const SolPlan *plan) {
    SolTypeList types = {0};
    SOL_EACH (column, plan->output)
        SOL_PUSH(arena, &types, column->type);
    return types;
}

const SolType *sol_plan_schema(SolArena *arena, const SolPlan *plan) {
    SolFieldList fields = {0};
    SOL_EACH (column, plan->output)
        SOL_PUSH(arena, &fields, (SolField){column->name, column->type});
    return sol_type_struct(arena, fields.items, fields.count);
}
