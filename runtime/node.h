/* The scheduler's view of an operator. Only the scheduler's own files include this. */
#pragma once

#include "runtime/operator.h"

typedef struct SolNode SolNode;
typedef SOL_LIST(SolNode *) SolNodeList;

/* What one worker has of one node. */
typedef struct SolLane {
    _Alignas(SOL_PADDING) void *local;
    SolArena *arena;
    uint64_t nanos;
    uint64_t rows;
    struct SolRowBuffer *row_buffer;
} SolLane;

struct SolNode {
    SolOperator *op;
    SolExecution *execution;
    SolNode *consumer; /* NULL for a sink and for a shared subplan's tee */
    size_t input_index;
    SolNodeList inputs; /* NULL where the input runs as nested executions */
    size_t ended_inputs;
    SolNode *tee; /* that a SHARED_READ reads */
    enum { SOL_NODE_WAITING, SOL_NODE_STARTING, SOL_NODE_RUNNING, SOL_NODE_ENDED } state;
    SolLane *lanes;
    SolScanKeyFilterList key_filters;
    const SolCutoff *cutoff; /* of a scan */

    /* Of the nodes with morsels to run, the one of the lowest tier goes first, and then of the lowest rank. */
    size_t tier, rank;
    size_t morsel_count, next_morsel;
    uint64_t order_base;
    uint64_t seed_base, verb_count; /* from which its morsels and verbs get their seeds */
    /* The consumer wants no rows from morsels of this order on. */
    _Atomic uint64_t unwanted_from;
};

typedef struct SolWorkerState {
    _Alignas(SOL_PADDING) SolWorker worker;
    struct SolRowBuffer *unflushed;
} SolWorkerState;

typedef struct SolEvent {
    enum { SOL_EVENT_START, SOL_EVENT_END } kind;
    SolNode *node;
} SolEvent;

struct SolExecution {
    SolExecutionOptions options;
    SolMemory *memory;
    SolArena *arena;
    SolNodeList nodes, sinks, tees;
    SolNodeList ready; /* have morsels scheduled */
    SOL_LIST(SolEvent) events;
    SolWorkerState *workers;
    uint64_t next_order;
    atomic_bool interrupted; /* no further morsel may start before the driving thread has looked */
    atomic_bool paused;
    atomic_bool satisfied; /* some operator has called sol_enough */
    _Atomic uint64_t morsels_scheduled, morsels_done;
};

/* graph.c: makes the nodes of the plans, under a sink node each. */
void sol_graph_build(SolExecution *execution, const SolPlan *const *plans, const SolSink *sinks, size_t count);

/* flow.c */
/* From now on this thread's time is added to `*account`, or to nothing. Returns the account that it replaces. */
uint64_t *sol_charge_time_to(uint64_t *account);
/* Pushes on the rows that the worker's row adapters still hold. */
void sol_flush_rows(SolWorkerState *state);

/* shared.c: a tee runs a shared subplan once, for its readers. */
extern const SolOperatorClass sol_tee_class, sol_shared_read_class;
void sol_tee_add_reader(SolNode *tee, SolNode *reader);
void sol_tee_reader_ended(SolNode *reader);

/* execution.c */
void sol_node_request_start(SolNode *node);
