/* explode and its kin: one output row for each entry of an array or map. */
#include "runtime/operators/mapping.h"

/* Output rows in the making. Their entries are written straight into `made`. */
typedef struct Output {
    SolBatch made; /* the entry columns, then the position */
    uint32_t *parents;
    size_t capacity;
} Output;

static void generate_open(SolOperator *op, void *local, SolArena *arena) {
    const SolGeneratePlan *generate = &op->plan->generate;
    SolColumnList input = op->plan->inputs.items[0]->output;
    SolExprList collection = {0};
    SOL_PUSH(arena, &collection, generate->collection);
    SolColumnList available = {0};
    SOL_EACH (column, input)
        SOL_PUSH(arena, &available, *column);
    SOL_EACH (column, generate->entries)
        SOL_PUSH(arena, &available, *column);
    SOL_PUSH(arena, &available, generate->position);
    *(SolMapping *)local = (SolMapping){sol_evaluator_create(op->context, arena, collection, input),
                                        sol_column_positions(arena, op->plan->output, available)};
}

static Output new_output(SolArena *arena, const SolGeneratePlan *generate, size_t capacity) {
    size_t entry_count = generate->entries.count;
    Output output = {sol_batch_new(arena, entry_count + 1, 0), SOL_BUFFER(arena, uint32_t, capacity), capacity};
    for (size_t i = 0; i <= entry_count; i++) {
        const SolType *type = i < entry_count ? generate->entries.items[i].type : sol_type(SOL_INT);
        output.made.columns[i] = sol_vector_new(arena, type, capacity);
        output.made.columns[i].valid = sol_arena_alloc(arena, capacity);
    }
    return output;
}

static void add_null_row(Output *output, uint32_t parent) {
    for (size_t i = 0; i < output->made.column_count; i++)
        sol_vector_set(&output->made.columns[i], output->made.rows, &SOL_NULL_VALUE);
    output->parents[output->made.rows++] = parent;
}

/* Entries that lie end to end in their source, as those of neighbouring rows usually do, are copied together. */
static void copy_entries(Output *output, SolNested *pending) {
    for (size_t i = 0; pending->length && i + 1 < output->made.column_count; i++) {
        SolVector source = sol_vector_slice(&pending->fields[i], pending->offset);
        sol_vector_write(&output->made.columns[i], output->made.rows - pending->length, &source, pending->length);
    }
    pending->length = 0;
}

/* Adds the entries from `first` on that there is room for, and returns their number. */
static uint32_t add_entries(Output *output, SolNested *pending, uint32_t parent, SolNested value, uint32_t first) {
    uint32_t count = (uint32_t)SOL_MIN(value.length - first, output->capacity - output->made.rows);
    if (pending->fields != value.fields || pending->offset + pending->length != value.offset + first)
        copy_entries(output, pending);
    if (!pending->length)
        *pending = (SolNested){value.fields, value.offset + first, 0};
    pending->length += count;
    SolVector *position = &output->made.columns[output->made.column_count - 1];
    for (size_t i = 0, row = output->made.rows; i < count; i++, row++) {
        output->parents[row] = parent;
        SOL_SLOTS(uint32_t, position)[row] = first + (uint32_t)i;
        position->valid[row] = 1;
    }
    output->made.rows += count;
    return count;
}

static bool emit_output(SolOperator *op, SolWorker *worker, const SolBatch *input, Output *output) {
    const long *passed = ((SolMapping *)sol_local(op, worker))->passed;
    SolArenaMark mark = sol_arena_mark(worker->scratch);
    SolBatch batch = sol_batch_new(worker->scratch, op->plan->output.count, output->made.rows);
    for (size_t i = 0; i < batch.column_count; i++) {
        size_t source = (size_t)passed[i];
        if (source < input->column_count) {
            batch.columns[i] = sol_vector_take(worker->scratch, &input->columns[source], output->parents, batch.rows);
        } else {
            batch.columns[i] = output->made.columns[source - input->column_count];
            if (!memchr(batch.columns[i].valid, 0, batch.rows))
                batch.columns[i].valid = NULL;
        }
    }
    bool wanted = sol_emit(op, worker, &batch);
    sol_arena_rewind(worker->scratch, mark);
    output->made.rows = 0;
    return wanted;
}

static void generate_push(SolOperator *op, SolWorker *worker, SOL_UNUSED size_t input, const SolBatch *batch) {
    SolBatch evaluated = sol_evaluate(sol_mapping(op, worker)->evaluator, worker->scratch, batch);
    SolVector collections = sol_vector_flatten(worker->scratch, evaluated.columns, batch->rows);
    Output output = new_output(worker->scratch, &op->plan->generate, (size_t)op->context->settings.batch_rows);
    SolNested pending = {0};
    for (uint32_t row = 0, done = 0; row < batch->rows;) {
        SolNested value =
            sol_vector_is_valid(&collections, row) ? SOL_SLOTS(SolNested, &collections)[row] : (SolNested){0};
        if (value.length) {
            done += add_entries(&output, &pending, row, value, done);
        } else if (op->plan->generate.outer) {
            copy_entries(&output, &pending);
            add_null_row(&output, row);
        }
        if (done == value.length) {
            row++;
            done = 0;
        }
        if (output.made.rows == output.capacity || row == batch->rows) {
            copy_entries(&output, &pending);
            if (!emit_output(op, worker, batch, &output))
                return;
        }
    }
}

const SolOperatorClass sol_generate_class = {
    .size = sizeof(SolOperator), .local_size = sizeof(SolMapping), .open_local = generate_open, .push = generate_push};
