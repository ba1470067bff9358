/* Gathers the batches of all workers into one store, in the plan's row order. */
#pragma once

#include "runtime/execution.h"

typedef struct SolCollector SolCollector;

/* The collector and its store live in `memory`. It copies `types`. */
SolCollector *sol_collector_create(const SolContext *context, SolMemory *memory, size_t threads, SolTypeList types);
void sol_collector_add(SolCollector *collector, const SolWorker *worker, const SolBatch *batch);
/* Call once, when no worker adds any more. The store is sealed. */
SolStore *sol_collector_finish(SolCollector *collector);
