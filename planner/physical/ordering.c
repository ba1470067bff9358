/* Follows keys down through the operators that keep their input's order, to a sort or to the files. */
#include "planner/physical/ordering.h"

#include "core/error.h"
#include "io/file_table.h"
#include "planner/plan_tools.h"

static bool scan_ascends(SolContext *context, const SolScanPlan *scan, SolExprList keys, bool in_partition) {
    SolFileTable *table = sol_as_file_table(scan->table);
    if (!table)
        return false;
    SolIndexList files = sol_file_table_prune(table, context, &scan->request);
    SOL_EACH (file, files) {
        SolIndexList fields = {0};
        SOL_EACH (key, keys) {
            if ((*key)->kind != SOL_EXPR_COLUMN)
                return false;
            size_t field = scan->request.fields.items[sol_column_find(&scan->request.columns, (*key)->column.id)];
            if (!in_partition || !sol_data_file_constant(&table->files.items[*file], field))
                SOL_PUSH(context->arena, &fields, field);
        }
        if (!fields.count || !sol_file_table_declares_order(table, context, *file, fields))
            return false;
    }
    return true;
}

static bool sort_ascends(SolSortKeyList order, SolExprList keys) {
    bool ascends = keys.count <= order.count;
    for (size_t i = 0; ascends && i < keys.count; i++)
        ascends = sol_expr_equal(order.items[i].expr, keys.items[i]) && !order.items[i].descending &&
                  order.items[i].nulls_first;
    return ascends;
}

bool sol_plan_ascends(SolContext *context, const SolPlan *plan, SolExprList keys, bool in_partition) {
    sol_check_stack();
    switch (plan->kind) {
    case SOL_PLAN_SCAN: return scan_ascends(context, &plan->scan, keys, in_partition);
    case SOL_PLAN_SORT: return sort_ascends(plan->sort.keys, keys);
    case SOL_PLAN_EXCHANGE: /* in one process, it moves no row */
    case SOL_PLAN_FILTER:
    case SOL_PLAN_LIMIT: return sol_plan_ascends(context, sol_plan_input(plan), keys, in_partition);
    case SOL_PLAN_PROJECT: {
        SolExprList sources = {0};
        SOL_EACH (key, keys)
            SOL_PUSH(context->arena, &sources, sol_expr_substitute(context, *key, plan->output, plan->project));
        return sol_plan_ascends(context, sol_plan_input(plan), sources, in_partition);
    }
    default: return false;
    }
}
