/* The top of a task's plan: sorts rows out by the task that will read them, and gives them as blocks. */
#include "io/blocks.h"
#include "kernels/tuple_map.h"
#include "runtime/operators/mapping.h"
#include "runtime/operators/routes.h"

#define LARGEST_BLOCK SOL_MIB
#define SMALLEST_BLOCK (16 * SOL_KIB)

enum { ROWS, SAMPLE }; /* the inputs */

typedef struct Exchange {
    SolOperator base;
    SolTypeList types;
    SolSpillFile *file;
    size_t block_bytes;
    _Atomic uint64_t blocks;
    SolRoutes routes;
} Exchange;

typedef struct Outbox {
    SolMapping mapping;
    SolOperator *op;
    SolWorker *worker;
    SolStore *sample;
    SolStore **pending; /* for each reader; NULL where empty */
} Outbox;

static void exchange_start(SolOperator *op) {
    Exchange *exchange = (Exchange *)op;
    exchange->types = sol_plan_types(op->arena, op->plan->inputs.items[0]);
    exchange->file = sol_spill_create(op->context, op->memory);
    size_t share = sol_memory_limit(op->memory) / 8 / op->threads / op->plan->exchange.readers;
    exchange->block_bytes = SOL_MAX(SOL_MIN(share, LARGEST_BLOCK), SMALLEST_BLOCK);
    exchange->routes = sol_routes_create(op);
    sol_start_input(op, op->plan->inputs.count > SAMPLE ? SAMPLE : ROWS);
}

static void exchange_open(SolOperator *op, void *local, SolArena *arena) {
    const SolPlan *plan = op->plan;
    *(Outbox *)local = (Outbox){.mapping.evaluator = sol_evaluator_create(op->context, arena, plan->exchange.keys,
                                                                          plan->inputs.items[0]->output),
                                .op = op,
                                .pending = SOL_NEW_ARRAY(arena, SolStore *, plan->exchange.readers)};
}

static void send(Outbox *outbox, SolWorker *worker, size_t reader) {
    SolOperator *op = outbox->op;
    SolArenaMark mark = sol_arena_mark(worker->scratch);
    sol_store_seal(outbox->pending[reader]);
    SolValue values[SOL_BLOCK_COLUMN_COUNT] = {
        [SOL_BLOCK_EXCHANGE] = {.i32 = (int32_t)op->plan->exchange.id},
        [SOL_BLOCK_READER] = {.i32 = (int32_t)reader},
        [SOL_BLOCK_ORDER] = {.i64 = (int64_t)((uint64_t)op->plan->exchange.writer << 40 | ((Exchange *)op)->blocks++)},
        [SOL_BLOCK_BYTES] = {.string = sol_block_encode(worker->scratch, outbox->pending[reader])}};
    sol_store_destroy(outbox->pending[reader]);
    outbox->pending[reader] = NULL;
    SolBatch row = sol_batch_new(worker->scratch, SOL_BLOCK_COLUMN_COUNT, 1);
    for (size_t i = 0; i < row.column_count; i++)
        row.columns[i] = (SolVector){.type = op->plan->output.items[i].type, .data = &values[i]};
    sol_emit(op, worker, &row);
    sol_arena_rewind(worker->scratch, mark);
}

static void post(Outbox *outbox, size_t reader, const SolBatch *rows) {
    Exchange *exchange = (Exchange *)outbox->op;
    SolStore **pending = &outbox->pending[reader];
    if (!*pending)
        *pending = sol_store_create(exchange->base.context, exchange->base.memory, exchange->file, exchange->types);
    sol_store_append(*pending, rows, 0);
    if (sol_store_bytes(*pending) >= exchange->block_bytes)
        send(outbox, outbox->worker, reader);
}

static void post_to_target(void *state, size_t target, const SolBatch *rows) {
    Outbox *outbox = state;
    size_t readers = outbox->op->plan->exchange.readers;
    if (target < readers)
        post(outbox, target, rows);
    for (size_t reader = 0; target == readers && reader < readers; reader++)
        post(outbox, reader, rows);
}

static void keep_sample(Exchange *exchange, Outbox *outbox, const SolBatch *keys) {
    const SolOperator *op = &exchange->base;
    if (!outbox->sample)
        outbox->sample = sol_store_create(op->context, op->memory, exchange->file, exchange->routes.layout.types);
    sol_store_append(outbox->sample, keys, 0);
}

static void learn_routes(Exchange *exchange) {
    SolOperator *op = &exchange->base;
    SolStore *sample = sol_store_create(op->context, op->memory, exchange->file, exchange->routes.layout.types);
    for (size_t i = 0; i < op->threads; i++) {
        const Outbox *outbox = sol_local_if_open(op, i);
        if (outbox && outbox->sample)
            sol_store_absorb(sample, outbox->sample);
    }
    sol_store_seal(sample);
    sol_routes_learn(&exchange->routes, sample);
}

static void exchange_push(SolOperator *op, SolWorker *worker, size_t input, const SolBatch *batch) {
    Exchange *exchange = (Exchange *)op;
    Outbox *outbox = (Outbox *)sol_mapping(op, worker);
    if (input == SAMPLE) {
        keep_sample(exchange, outbox, batch);
        return;
    }
    size_t readers = op->plan->exchange.readers;
    outbox->worker = worker;
    if (readers == 1) {
        post(outbox, 0, batch);
        return;
    }
    SolBatch keys = sol_evaluate(outbox->mapping.evaluator, worker->scratch, batch);
    uint32_t *targets = sol_routes_choose(&exchange->routes, worker->scratch, &keys);
    sol_batch_deal(worker->scratch, batch, targets, readers + 1, post_to_target, outbox);
}

static void exchange_input_ended(SolOperator *op, size_t input) {
    if (input == SAMPLE) {
        learn_routes((Exchange *)op);
        sol_start_input(op, ROWS);
    } else {
        sol_schedule(op, op->threads);
    }
}

static void exchange_produce(SolOperator *op, SolWorker *worker, size_t index) {
    Outbox *outbox = sol_local_if_open(op, index);
    for (size_t reader = 0; outbox && reader < op->plan->exchange.readers; reader++)
        if (outbox->pending[reader])
            send(outbox, worker, reader);
}

const SolOperatorClass sol_exchange_class = {.size = sizeof(Exchange),
                                             .local_size = sizeof(Outbox),
                                             .start = exchange_start,
                                             .open_local = exchange_open,
                                             .push = exchange_push,
                                             .input_ended = exchange_input_ended,
                                             .produce = exchange_produce};
