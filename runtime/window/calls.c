/* Finds each call's arguments among the kept columns, and evaluates the calls over sorted rows. */
#include "runtime/window/calls.h"

/* Where a call's expressions are kept; -1 for one that it lacks. */
typedef struct SolCallColumns {
    SolIndexList args;
    long filter, start, end;
} CallColumns;

static long keep_if_present(SolSortLayout *layout, const SolExpr *expr) {
    return expr ? (long)sol_layout_keep(layout, expr) : -1;
}

static CallColumns keep_arguments(SolSortLayout *layout, const SolWindowCall *call) {
    CallColumns columns = {.filter = keep_if_present(layout, call->aggregate.filter),
                           .start = keep_if_present(layout, call->start.value),
                           .end = keep_if_present(layout, call->end.value)};
    SolExprList args = call->function == SOL_WINDOW_AGGREGATE ? call->aggregate.args : call->args;
    SOL_EACH (arg, args)
        SOL_PUSH(layout->op->arena, &columns.args, sol_layout_keep(layout, *arg));
    return columns;
}

void sol_window_lay_out(SolWindow *window) {
    SolOperator *op = &window->ranges.base;
    const SolWindowPlan *plan = &op->plan->window;
    SolSortLayout *layout = &window->ranges.layout;
    layout->op = op;
    SOL_EACH (key, plan->partition_keys)
        sol_layout_add_key(layout, (SolSortKey){.expr = *key, .nulls_first = true});
    SOL_EACH (key, plan->order_keys)
        sol_layout_add_key(layout, *key);
    sol_layout_keep_passed(layout);
    window->calls = SOL_BUFFER(op->arena, CallColumns, plan->calls.count);
    for (size_t i = 0; i < plan->calls.count; i++)
        window->calls[i] = keep_arguments(layout, &plan->calls.items[i]);
}

SolWindowRows sol_window_find_runs(const SolWindow *window, SolArena *arena, const SolBatch *sorted) {
    const SolOperator *op = &window->ranges.base;
    const SolSortLayout *layout = &window->ranges.layout;
    size_t partition_keys = op->plan->window.partition_keys.count;
    SolSortKeys keys = sol_layout_keys(layout, arena, sorted, layout->keys.count);
    uint8_t *starts_partition = SOL_NEW_ARRAY(arena, uint8_t, sorted->rows + 1);
    starts_partition[0] = starts_partition[sorted->rows] = 1;
    for (size_t i = 0; i < partition_keys; i++)
        sol_mark_changes(&keys.columns[i].values, sorted->rows, starts_partition);
    uint8_t *starts_peers = sol_arena_copy(arena, starts_partition, sorted->rows + 1);
    for (size_t i = partition_keys; i < keys.column_count; i++)
        sol_mark_changes(&keys.columns[i].values, sorted->rows, starts_peers);
    return (SolWindowRows){.context = op->context,
                           .arena = arena,
                           .count = sorted->rows,
                           .starts_partition = starts_partition,
                           .starts_peers = starts_peers,
                           .order_key = keys.columns + partition_keys};
}

static SolVector column_if_present(const SolBatch *batch, long column) {
    return column < 0 ? (SolVector){0} : batch->columns[column];
}

SolWindowArguments sol_window_arguments(const SolWindow *window, SolArena *arena, const SolBatch *sorted, size_t call) {
    const CallColumns *columns = &window->calls[call];
    SolVector *args = SOL_BUFFER(arena, SolVector, columns->args.count);
    for (size_t i = 0; i < columns->args.count; i++)
        args[i] = sorted->columns[columns->args.items[i]];
    return (SolWindowArguments){call, args, column_if_present(sorted, columns->filter),
                                column_if_present(sorted, columns->start), column_if_present(sorted, columns->end)};
}

static SolVector run_call(const SolWindow *window, const SolWindowRows *rows, const SolBatch *sorted,
                          SolColumnId column) {
    const SolWindowCall *calls = window->ranges.base.plan->window.calls.items;
    size_t index = 0;
    while (calls[index].column.id != column)
        index++;
    SolWindowArguments arguments = sol_window_arguments(window, rows->arena, sorted, index);
    sol_check_interrupt(rows->context);
    return sol_window_evaluate(rows, &calls[index], &arguments);
}

void sol_window_emit(SolWindow *window, SolWorker *worker, const SolWindowRows *rows, const SolBatch *sorted,
                     SolLimit kept) {
    SolOperator *op = &window->ranges.base;
    SolBatch output = sol_batch_new(worker->scratch, op->plan->output.count, sorted->rows);
    for (size_t i = 0; i < output.column_count; i++) {
        long passed = window->ranges.layout.passed[i];
        output.columns[i] =
            passed >= 0 ? sorted->columns[passed] : run_call(window, rows, sorted, op->plan->output.items[i].id);
    }
    output = sol_batch_slice(worker->scratch, &output, kept.offset, kept.count);
    sol_emit(op, worker, &output);
}
