/* Where a query's rows wait for the host. */
#include "api/output.h"

#include "api/call.h"

#include <stdlib.h>

enum { PIECE_ROWS = 1 << 16, SCRAP_ROWS = 512, SCRAP_OVERHEAD_ROWS = 48 };
#define PIECE_BYTES (4 * SOL_MIB)
#define WAITING_BYTES_PER_THREAD (8 * SOL_MIB)
#define LEAST_BUDGET (8 * SOL_MIB)

/* Rows that one worker made in a row: encoded in `piece`, or past the budget kept in `store`. A few rows are instead
 * kept as a `scrap`, and encoded later with their neighbours, since each piece costs the host microseconds. */
typedef struct Segment {
    uint64_t first_order, last_order;
    size_t arrival;
    SolPiece piece;
    size_t bytes;
    SolStore *store;
    size_t next_chunk;
    SolBatch scrap;
} Segment;

typedef struct Lane {
    _Alignas(64) Segment *open;
    size_t expected_rows;
    size_t scrap_rows; /* what the scraps of the morsel of `open` have cost, in rows */
    uint64_t rows;
} Lane;

struct SolOutput {
    const SolContext *context;
    const SolEncoder *encoder;
    const SolType *schema;
    SolTypeList types;
    SolSpillFile *spill;
    SolExecution *execution;
    size_t budget;
    atomic_size_t waiting_bytes;
    Lane *lanes;
    size_t lane_count;
    uint64_t rows;

    SolMutex mutex;
    SolArena *arena; /* under the mutex; emptied whenever all segments have been taken */
    SOL_LIST(Segment *) segments;
    size_t taken;
    SolPiece unpacking; /* the piece being made from a store, or from scraps */
};

static void discard_pieces(void *resource) {
    SolOutput *output = resource;
    for (size_t i = output->taken; i < output->segments.count; i++)
        sol_free_arena_destroy(output->segments.items[i]->piece.arena);
    sol_free_arena_destroy(output->unpacking.arena);
    sol_free_arena_destroy(output->arena);
}

SolOutput *sol_output_create(SolContext *context, const SolEncoder *encoder, const SolType *schema) {
    SolOutput *output = sol_alloc_zero(context->memory, sizeof *output);
    sol_memory_defer(context->memory, discard_pieces, output);
    output->context = context;
    output->encoder = encoder;
    output->schema = schema;
    for (size_t i = 0; i < schema->field_count; i++)
        SOL_PUSH(context->arena, &output->types, schema->fields[i].type);
    output->spill = sol_spill_create(context, context->memory);
    output->budget = context->settings.force_spill == SOL_ON
                         ? 0
                         : SOL_MAX(LEAST_BUDGET, (size_t)context->settings.memory_limit / 16);
    output->lane_count = (size_t)context->settings.threads;
    output->lanes = sol_alloc_zero(context->memory, output->lane_count * sizeof(Lane));
    output->arena = sol_free_arena_create();
    return output;
}

static void begin_piece(const SolOutput *output, SolPiece *piece, size_t expected_rows) {
    piece->arena = sol_free_arena_create();
    piece->data = output->encoder->begin(output->context, piece->arena, output->schema, expected_rows);
}

static size_t piece_bytes(const SolPiece *piece) {
    return sol_memory_used(sol_memory_root(sol_arena_memory(piece->arena)));
}

static bool has_room(const SolPiece *piece, size_t rows) {
    return piece->rows + rows <= PIECE_ROWS && piece_bytes(piece) < PIECE_BYTES;
}

/* The caller holds the mutex. */
static Segment *add_segment(SolOutput *output, uint64_t order) {
    Segment *segment = SOL_NEW(output->arena, Segment);
    segment->first_order = segment->last_order = order;
    segment->arrival = output->segments.count;
    SOL_PUSH(output->arena, &output->segments, segment);
    return segment;
}

static Segment *open_segment(SolOutput *output, Lane *lane, uint64_t order, size_t rows) {
    /* A piece is likely to be as long as the last, and growing one costs a copy. */
    if (lane->open)
        lane->expected_rows = SOL_MIN(lane->open->piece.rows / 8 * 9, PIECE_ROWS);
    sol_lock(&output->mutex);
    Segment *segment = add_segment(output, order);
    sol_unlock(&output->mutex);

    if (output->waiting_bytes > output->budget)
        segment->store = sol_store_create(output->context, output->context->memory, output->spill, output->types);
    else
        begin_piece(output, &segment->piece, SOL_MAX(rows, lane->expected_rows));
    return segment;
}

/* Rows may join a segment only if no other worker's rows can belong between. */
static bool continues(const Segment *segment, uint64_t order, size_t rows) {
    return segment && !segment->scrap.rows && order - segment->last_order <= 1 &&
           (segment->store || has_room(&segment->piece, rows));
}

/* Keeps the batch as a scrap, if its morsel has given few rows. A lane's first rows are not: most results end there. */
static bool keep_scrap(SolOutput *output, Lane *lane, const SolWorker *worker, const SolBatch *batch) {
    if (!lane->open || output->waiting_bytes > output->budget)
        return false;
    lane->scrap_rows =
        (lane->open->last_order == worker->order ? lane->scrap_rows : 0) + batch->rows + SCRAP_OVERHEAD_ROWS;
    if (lane->scrap_rows > SCRAP_ROWS)
        return false;
    sol_lock(&output->mutex);
    size_t allocated = sol_arena_allocated(output->arena);
    SolBatch scrap = sol_batch_new(output->arena, batch->column_count, batch->rows);
    for (size_t i = 0; i < batch->column_count; i++) {
        SolVector column = sol_vector_flatten(worker->scratch, &batch->columns[i], batch->rows);
        column.type = output->types.items[i]; /* the batch's own may die with its operator */
        scrap.columns[i] = sol_vector_copy(output->arena, &column, batch->rows);
    }
    lane->open = add_segment(output, worker->order);
    lane->open->scrap = scrap;
    lane->open->bytes = sol_arena_allocated(output->arena) - allocated;
    sol_unlock(&output->mutex);
    output->waiting_bytes += lane->open->bytes;
    return true;
}

static void append_rows(SolOutput *output, Segment *segment, SolWorker *worker, const SolBatch *batch) {
    segment->last_order = worker->order;
    if (segment->store) {
        sol_store_append(segment->store, batch, 0);
        return;
    }
    output->encoder->append(segment->piece.data, worker->scratch, batch);
    segment->piece.rows += batch->rows;
    size_t bytes = piece_bytes(&segment->piece);
    if (bytes != segment->bytes)
        output->waiting_bytes += bytes - segment->bytes;
    segment->bytes = bytes;
}

static void consume(void *state, SolWorker *worker, const SolBatch *batch) {
    SolOutput *output = state;
    Lane *lane = &output->lanes[worker->index];
    lane->rows += batch->rows;
    if (!output->encoder)
        return;
    if (continues(lane->open, worker->order, batch->rows)) {
        append_rows(output, lane->open, worker, batch);
    } else if (!keep_scrap(output, lane, worker, batch)) {
        lane->open = open_segment(output, lane, worker->order, batch->rows);
        append_rows(output, lane->open, worker, batch);
    }
    bool is_full = lane->open->store || output->waiting_bytes > output->lane_count * WAITING_BYTES_PER_THREAD;
    if (output->execution && is_full)
        sol_execution_pause(output->execution);
}

SolSink sol_output_sink(SolOutput *output) { return (SolSink){consume, output}; }

void sol_output_throttle(SolOutput *output, SolExecution *execution) { output->execution = execution; }

static int compare_segments(const void *left, const void *right) {
    const Segment *a = *(Segment *const *)left;
    const Segment *b = *(Segment *const *)right;
    return a->first_order != b->first_order ? SOL_ORDER(a->first_order, b->first_order)
                                            : SOL_ORDER(a->arrival, b->arrival);
}

void sol_output_settle(SolOutput *output) {
    for (Lane *lane = output->lanes; lane < output->lanes + output->lane_count; lane++) {
        output->rows += lane->rows;
        lane->rows = 0;
        lane->open = NULL;
    }
    SOL_EACH (segment, output->segments)
        if ((*segment)->store)
            sol_store_seal((*segment)->store);
    if (output->segments.count > 1)
        qsort(output->segments.items, output->segments.count, sizeof(Segment *), compare_segments);
}

bool sol_output_is_empty(const SolOutput *output) { return output->taken == output->segments.count; }

uint64_t sol_output_rows(const SolOutput *output) { return output->rows; }

static void pass_segment(SolOutput *output) { output->waiting_bytes -= output->segments.items[output->taken++]->bytes; }

static void unpack_batch(SolOutput *output, const SolBatch *batch) {
    SolArenaMark mark = sol_arena_mark(output->arena);
    output->encoder->append(output->unpacking.data, output->arena, batch);
    output->unpacking.rows += batch->rows;
    sol_arena_rewind(output->arena, mark);
}

/* Encodes the next rows of a stored segment, and drops the store after its last. */
static void unpack_store(SolOutput *output, Segment *segment) {
    size_t chunk_count = sol_store_chunk_count(segment->store);
    begin_piece(output, &output->unpacking, SOL_MIN(sol_store_rows(segment->store), PIECE_ROWS));
    do {
        SolArenaMark mark = sol_arena_mark(output->arena);
        SolBatch batch = sol_store_read(segment->store, segment->next_chunk++, output->arena);
        unpack_batch(output, &batch);
        sol_arena_rewind(output->arena, mark);
    } while (segment->next_chunk < chunk_count && has_room(&output->unpacking, SOL_BATCH_ROWS));
    if (segment->next_chunk == chunk_count) {
        sol_store_destroy(segment->store);
        segment->store = NULL;
        pass_segment(output);
    }
}

static void unpack_scraps(SolOutput *output) {
    Segment *const *segments = output->segments.items;
    size_t end = output->taken;
    size_t rows = 0;
    while (end < output->segments.count && segments[end]->scrap.rows && rows + SCRAP_ROWS <= PIECE_ROWS)
        rows += segments[end++]->scrap.rows;
    begin_piece(output, &output->unpacking, rows);
    do {
        unpack_batch(output, &segments[output->taken]->scrap);
        pass_segment(output);
    } while (output->taken < end && has_room(&output->unpacking, 0));
}

SolPiece sol_output_take(SolOutput *output) {
    Segment *segment = output->segments.items[output->taken];
    if (segment->store) {
        unpack_store(output, segment);
    } else if (segment->scrap.rows) {
        unpack_scraps(output);
    } else {
        output->unpacking = segment->piece;
        pass_segment(output);
    }
    if (sol_output_is_empty(output)) {
        sol_arena_reset(output->arena);
        memset(&output->segments, 0, sizeof output->segments);
        output->taken = 0;
    }
    SolPiece piece = output->unpacking;
    output->unpacking = (SolPiece){0};
    return piece;
}
