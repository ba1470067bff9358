/* Each worker fills a store of its own, and they are joined and ordered at the end. */
#include "runtime/collector.h"

#include "io/memory_table.h"

struct SolCollector {
    size_t threads;
    SolStore **stores;
};

SolCollector *sol_collector_create(const SolContext *context, SolMemory *memory, size_t threads, SolTypeList types) {
    SolArena *arena = sol_arena_create(memory);
    SolTypeList own_types = {0};
    SOL_EACH (type, types)
        SOL_PUSH(arena, &own_types, sol_type_copy(arena, *type));
    SolCollector *collector = SOL_NEW(arena, SolCollector);
    *collector = (SolCollector){threads, SOL_BUFFER(arena, SolStore *, threads)};
    /* A file each, since writers of one file wait for one another. */
    for (size_t i = 0; i < threads; i++)
        collector->stores[i] = sol_store_create(context, memory, sol_spill_create(context, memory), own_types);
    return collector;
}

void sol_collector_add(SolCollector *collector, const SolWorker *worker, const SolBatch *batch) {
    sol_store_append(collector->stores[worker->index], batch, worker->order);
}

SolStore *sol_collector_finish(SolCollector *collector) {
    SolStore *all = collector->stores[0];
    for (size_t i = 1; i < collector->threads; i++)
        sol_store_absorb(all, collector->stores[i]);
    sol_store_seal(all);
    return all;
}

static void collect(void *collector, SolWorker *worker, const SolBatch *batch) {
    sol_collector_add(collector, worker, batch);
}

SolStore *sol_execute_to_store(const SolExecutionOptions *options, const SolPlan *plan, SolMemory *memory) {
    SolArena *arena = sol_arena_create(memory);
    SolCollector *collector =
        sol_collector_create(options->context, memory, options->threads, sol_plan_types(arena, plan));
    sol_arena_destroy(arena);
    sol_execute(options, plan, (SolSink){collect, collector});
    return sol_collector_finish(collector);
}

SolTable *sol_execute_to_table(const SolExecutionOptions *options, const SolPlan *plan) {
    const SolContext *context = options->context;
    SolTable *table = sol_memory_table_create(context->memory, "early", sol_plan_schema(context->arena, plan));
    sol_memory_table_add(table, sol_execute_to_store(options, plan, context->memory));
    return table;
}
