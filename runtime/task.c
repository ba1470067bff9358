/* Reads a task's description, and makes a table of the blocks of each exchange that it reads. */
#include "runtime/task.h"

#include "io/blocks.h"
#include "planner/cluster/wire.h"
#include "planner/plan_map.h"

struct SolJobTask {
    SolContext *context;
    SolPlan *plan;
    SolPlanMap tables; /* by exchange */
    SOL_LIST(SolTable *) all_tables;
};

static SolTable *exchange_table(void *state, const SolPlan *exchange) {
    SolJobTask *task = state;
    SolTable *table = sol_plan_map_get(&task->tables, exchange->exchange.id);
    if (!table) {
        table = sol_block_table_create(task->context, sol_plan_schema(task->context->arena, exchange));
        sol_plan_map_put(&task->tables, exchange->exchange.id, table);
        SOL_PUSH(task->context->arena, &task->all_tables, table);
    }
    return table;
}

SolJobTask *sol_task_open(SolContext *context, const void *description, size_t size) {
    SolJobTask *task = SOL_NEW(context->arena, SolJobTask);
    *task = (SolJobTask){.context = context, .tables.arena = context->arena};
    task->plan = sol_wire_read_task(context, description, size, exchange_table, task);
    return task;
}

void sol_task_add_blocks(SolJobTask *task, const SolBatch *blocks) {
    bool fits = blocks->column_count == SOL_BLOCK_COLUMN_COUNT;
    for (size_t i = 0; fits && i < SOL_BLOCK_COLUMN_COUNT; i++)
        fits = blocks->columns[i].type->id == sol_block_columns[i].type;
    if (!fits)
        sol_raise(SOL_INVALID_TASK, "Blocks must have the columns that tasks give them.");
    for (size_t row = 0; row < blocks->rows; row++) {
        SolValue exchange = sol_vector_get(&blocks->columns[SOL_BLOCK_EXCHANGE], row);
        SolValue bytes = sol_vector_get(&blocks->columns[SOL_BLOCK_BYTES], row);
        SolTable *table = sol_plan_map_get(&task->tables, (uint32_t)exchange.i32);
        if (table && !bytes.is_null && bytes.string.length)
            sol_block_table_add(table, (uint64_t)sol_vector_get(&blocks->columns[SOL_BLOCK_ORDER], row).i64, &bytes);
    }
}

SolPlan *sol_task_plan(SolJobTask *task) {
    SOL_EACH (table, task->all_tables)
        sol_block_table_seal(*table);
    return task->plan;
}
