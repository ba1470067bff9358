/* Shared subplans. A tee streams its input to every reader that has started by the time the first row comes.
 * If any reader has not, because it waits for what another builds, the rows are also spooled for it. */
#include "runtime/collector.h"
#include "runtime/node.h"

typedef struct Tee {
    SolOperator base;
    SolNodeList readers;
    size_t open_readers; /* not ended */
    size_t live_readers; /* open, and taking the stream */
    atomic_bool flowing;
    SolCollector *spool;
    SolStore *spooled; /* once the input has ended */
} Tee;

typedef struct Reader {
    SolOperator base;
    bool live;
} Reader;

static Tee *tee_of(const SolOperator *reader) { return (Tee *)reader->node->tee->op; }

void sol_tee_add_reader(SolNode *tee, SolNode *reader) {
    reader->tee = tee;
    SOL_PUSH(tee->execution->arena, &tee_of(reader->op)->readers, reader);
    tee_of(reader->op)->open_readers++;
}

void sol_tee_reader_ended(SolNode *reader) {
    Tee *tee = tee_of(reader->op);
    tee->live_readers -= ((Reader *)reader->op)->live;
    ((Reader *)reader->op)->live = false;
    if (--tee->open_readers == 0)
        sol_end(&tee->base);
}

static void tee_start(SolOperator *op) {
    ((Tee *)op)->spool =
        sol_collector_create(op->context, op->memory, op->threads, sol_plan_types(op->arena, op->plan));
    sol_start_input(op, 0);
    /* Shared subplans that read this one start now too, so that what is spooled is their output and not their input. */
    SOL_EACH (reader, ((Tee *)op)->readers) {
        SolNode *top = *reader;
        while (top->consumer)
            top = top->consumer;
        sol_node_request_start(top);
    }
}

static bool emit_to_reader(SolOperator *reader, SolWorker *worker, const SolBatch *batch) {
    const SolIndexList *positions = &reader->plan->read.positions;
    SolBatch picked = sol_batch_new(worker->scratch, positions->count, batch->rows);
    for (size_t i = 0; i < positions->count; i++)
        picked.columns[i] = batch->columns[positions->items[i]];
    return sol_emit(reader, worker, &picked);
}

static void tee_push(SolOperator *op, SolWorker *worker, SOL_UNUSED size_t input, const SolBatch *batch) {
    Tee *tee = (Tee *)op;
    if (!tee->flowing)
        tee->flowing = true;
    bool wanted = tee->live_readers < tee->open_readers;
    if (wanted)
        sol_collector_add(tee->spool, worker, batch);
    SOL_EACH (reader, tee->readers)
        if (((Reader *)(*reader)->op)->live)
            wanted |= emit_to_reader((*reader)->op, worker, batch);
    if (!wanted)
        sol_enough(op, worker);
}

static void replay(SolOperator *reader) {
    reader->metrics->path = "spooled";
    sol_schedule(reader, sol_store_chunk_count(tee_of(reader)->spooled));
}

static void tee_input_ended(SolOperator *op, SOL_UNUSED size_t input) {
    Tee *tee = (Tee *)op;
    tee->spooled = sol_collector_finish(tee->spool);
    SOL_EACH (reader, tee->readers) {
        if (((Reader *)(*reader)->op)->live)
            sol_end((*reader)->op);
        else if ((*reader)->state == SOL_NODE_RUNNING)
            replay((*reader)->op);
    }
}

const SolOperatorClass sol_tee_class = {
    .size = sizeof(Tee), .start = tee_start, .push = tee_push, .input_ended = tee_input_ended};

static void reader_start(SolOperator *op) {
    Tee *tee = tee_of(op);
    if (tee->spooled) {
        replay(op);
    } else if (!tee->flowing) {
        op->metrics->path = "streamed";
        ((Reader *)op)->live = true;
        tee->live_readers++;
        sol_node_request_start(op->node->tee);
    }
}

static void reader_produce(SolOperator *op, SolWorker *worker, size_t morsel) {
    SolBatch batch = sol_store_read(tee_of(op)->spooled, morsel, worker->scratch);
    emit_to_reader(op, worker, &batch);
}

const SolOperatorClass sol_shared_read_class = {
    .size = sizeof(Reader), .start = reader_start, .produce = reader_produce};
