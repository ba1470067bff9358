/* How rows pass from an operator to its consumer on a worker, and the adapters between batches and single rows. */
#include "runtime/node.h"

static _Thread_local struct {
    uint64_t *account;
    int64_t since;
} timer;

uint64_t *sol_charge_time_to(uint64_t *account) {
    uint64_t *previous = timer.account;
    if (previous || account) {
        int64_t now = sol_clock_nanos();
        if (previous)
            *previous += (uint64_t)(now - timer.since);
        timer.account = account;
        timer.since = now;
    }
    return previous;
}

static SolArena *lane_arena(SolOperator *op, SolLane *lane) {
    if (!lane->arena)
        lane->arena = sol_arena_create(op->memory);
    return lane->arena;
}

void *sol_local(SolOperator *op, const SolWorker *worker) {
    SolLane *lane = &op->node->lanes[worker->index];
    if (SOL_UNLIKELY(!lane->local)) {
        lane->local = sol_arena_calloc(lane_arena(op, lane), 1, op->class->local_size);
        if (op->class->open_local)
            op->class->open_local(op, lane->local, lane->arena);
    }
    return lane->local;
}

void *sol_local_if_open(SolOperator *op, size_t index) { return op->node->lanes[index].local; }

static bool is_wanted(const SolNode *node, const SolWorker *worker) {
    return worker->order < atomic_load_explicit(&node->unwanted_from, memory_order_relaxed);
}

static void mark_unwanted(SolNode *node, uint64_t order) {
    uint64_t known = node->unwanted_from;
    while (order < known && !atomic_compare_exchange_weak(&node->unwanted_from, &known, order)) {
    }
}

void sol_enough(SolOperator *op, const SolWorker *worker) {
    SOL_EACH (input, op->node->inputs)
        mark_unwanted(*input, worker->order);
    op->node->execution->satisfied = true;
    op->node->execution->interrupted = true;
}

/* Passes the news down, so that the source leaves its morsel. */
static bool is_still_wanted(SolNode *node, const SolWorker *worker) {
    if (SOL_UNLIKELY(!is_wanted(node->consumer, worker)))
        mark_unwanted(node, worker->order);
    return is_wanted(node, worker);
}

static void push_as_rows(SolNode *node, SolWorker *worker, const SolBatch *batch) {
    SolOperator *consumer = node->consumer->op;
    SolValue *row = SOL_BUFFER(worker->scratch, SolValue, batch->column_count);
    SolArenaMark mark = sol_arena_mark(worker->scratch);
    for (size_t index = 0; index < batch->rows && is_still_wanted(node, worker); index++) {
        for (size_t column = 0; column < batch->column_count; column++)
            row[column] = sol_vector_get(&batch->columns[column], index);
        consumer->class->push_row(consumer, worker, node->input_index, row);
        sol_arena_rewind(worker->scratch, mark);
    }
}

static void push_batch(SolNode *node, SolWorker *worker, const SolBatch *batch) {
    SolOperator *consumer = node->consumer->op;
    sol_check_interrupt(consumer->context);
    SolArenaMark mark = sol_arena_mark(worker->scratch);
    uint64_t *account = sol_charge_time_to(&node->consumer->lanes[worker->index].nanos);
    if (consumer->class->push)
        consumer->class->push(consumer, worker, node->input_index, batch);
    else
        push_as_rows(node, worker, batch);
    sol_charge_time_to(account);
    sol_arena_rewind(worker->scratch, mark);
}

bool sol_emit(SolOperator *op, SolWorker *worker, const SolBatch *batch) {
    SolNode *node = op->node;
    size_t most_rows = (size_t)op->context->settings.batch_rows;
    SOL_ASSERT(batch->column_count == op->plan->output.count);
    for (size_t first = 0; first < batch->rows && is_still_wanted(node, worker); first += most_rows) {
        SolArenaMark mark = sol_arena_mark(worker->scratch);
        SolBatch part = batch->rows <= most_rows
                            ? *batch
                            : sol_batch_slice(worker->scratch, batch, first, SOL_MIN(most_rows, batch->rows - first));
        node->lanes[worker->index].rows += part.rows;
        push_batch(node, worker, &part);
        sol_arena_rewind(worker->scratch, mark);
    }
    return is_still_wanted(node, worker);
}

/* Gathers rows for a consumer that takes batches. */
typedef struct SolRowBuffer {
    SolNode *node;
    SolBatch batch;
    SolArena *values;
    bool listed;
    struct SolRowBuffer *next_unflushed;
} SolRowBuffer;

static SolRowBuffer *new_row_buffer(SolOperator *op, SolLane *lane) {
    SolArena *arena = lane_arena(op, lane);
    SolRowBuffer *buffer = SOL_NEW(arena, SolRowBuffer);
    buffer->node = op->node;
    buffer->values = sol_arena_create(op->memory);
    buffer->batch = sol_batch_new(arena, op->plan->output.count, 0);
    for (size_t i = 0; i < op->plan->output.count; i++)
        buffer->batch.columns[i] =
            sol_vector_new_nulls(arena, op->plan->output.items[i].type, (size_t)op->context->settings.batch_rows);
    return buffer;
}

static void flush_buffer(SolRowBuffer *buffer, SolWorker *worker) {
    if (buffer->batch.rows && is_still_wanted(buffer->node, worker))
        push_batch(buffer->node, worker, &buffer->batch);
    buffer->batch.rows = 0;
    sol_arena_reset(buffer->values);
}

void sol_flush_rows(SolWorkerState *state) {
    while (state->unflushed) {
        SolRowBuffer *buffer = state->unflushed;
        state->unflushed = buffer->next_unflushed;
        buffer->listed = false;
        flush_buffer(buffer, &state->worker);
    }
}

static void buffer_row(SolOperator *op, SolWorker *worker, const SolValue *row) {
    SolLane *lane = &op->node->lanes[worker->index];
    if (!lane->row_buffer)
        lane->row_buffer = new_row_buffer(op, lane);
    SolRowBuffer *buffer = lane->row_buffer;
    if (!buffer->listed) {
        SolWorkerState *state = &op->node->execution->workers[worker->index];
        buffer->next_unflushed = state->unflushed;
        state->unflushed = buffer;
        buffer->listed = true;
    }
    for (size_t i = 0; i < buffer->batch.column_count; i++) {
        SolVector *column = &buffer->batch.columns[i];
        SolValue value = sol_value_copy(buffer->values, column->type, &row[i]);
        sol_vector_set(column, buffer->batch.rows, &value);
    }
    if (++buffer->batch.rows == (size_t)op->context->settings.batch_rows)
        flush_buffer(buffer, worker);
}

bool sol_emit_row(SolOperator *op, SolWorker *worker, const SolValue *row) {
    SolNode *node = op->node;
    SolOperator *consumer = node->consumer->op;
    if (++node->lanes[worker->index].rows % SOL_BATCH_ROWS == 0)
        sol_check_interrupt(op->context);
    if (consumer->class->push_row) {
        SolArenaMark mark = sol_arena_mark(worker->scratch);
        consumer->class->push_row(consumer, worker, node->input_index, row);
        sol_arena_rewind(worker->scratch, mark);
    } else {
        buffer_row(op, worker, row);
    }
    return is_still_wanted(node, worker);
}

long *sol_column_positions(SolArena *arena, SolColumnList wanted, SolColumnList available) {
    long *positions = SOL_BUFFER(arena, long, wanted.count);
    for (size_t i = 0; i < wanted.count; i++) {
        bool in_place = i < available.count && available.items[i].id == wanted.items[i].id;
        positions[i] = in_place ? (long)i : sol_column_find(&available, wanted.items[i].id);
    }
    return positions;
}

SolBatch sol_batch_pick(SolArena *arena, const SolBatch *batch, const long *positions, size_t count) {
    SolBatch picked = sol_batch_new(arena, count, batch->rows);
    for (size_t i = 0; i < count; i++) {
        SOL_ASSERT(positions[i] >= 0);
        picked.columns[i] = batch->columns[positions[i]];
    }
    return picked;
}
