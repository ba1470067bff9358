/* Evaluating a function of one coded column once for each entry of its dictionary. */
#include "kernels/expr/node.h"

/* Entries are computed in one go, between two checks for an interrupt. */
enum { MOST_ENTRIES = 1 << 18 };

typedef enum Progress { COUNTING_ROWS, READY, RAISED } Progress;

/* Memory that is reused from one dictionary to the next. */
typedef struct Buffer {
    void *data;
    size_t capacity;
} Buffer;

typedef struct SolEntryCache {
    uint64_t source_id;
    Progress progress;
    size_t rows_seen;
    SolDictionary results;
    Buffer slots;
    Buffer valid;
    Buffer bytes;
} SolEntryCache;

typedef struct Attempt {
    SolFrame frame;
    SolNode *node;
    SolVector result;
} Attempt;

static void *reserve(SolArena *arena, Buffer *buffer, size_t size) {
    if (!buffer->data || size > buffer->capacity) {
        size_t capacity = SOL_MAX(size, 2 * buffer->capacity);
        *buffer = (Buffer){sol_arena_alloc(arena, capacity), capacity};
    }
    return buffer->data;
}

/* Another dictionary with the same id may lie elsewhere in memory, so the results borrow nothing from this one. */
static void keep_strings(SolArena *arena, Buffer *buffer, SolString *strings, size_t count) {
    size_t size = 0;
    for (size_t i = 0; i < count; i++)
        size += strings[i].length > SOL_STRING_INLINE ? strings[i].length : 0;
    char *bytes = reserve(arena, buffer, size);
    for (size_t i = 0; i < count; i++) {
        if (strings[i].length > SOL_STRING_INLINE) {
            strings[i].pointer = memcpy(bytes, strings[i].pointer, strings[i].length);
            bytes += strings[i].length;
        }
    }
}

static void keep_results(SolArena *arena, SolEntryCache *cache, const SolVector *results, size_t count) {
    SolVector values = {.type = results->type, .data = reserve(arena, &cache->slots, count * results->type->width)};
    if (sol_vector_may_have_nulls(results))
        values.valid = reserve(arena, &cache->valid, count);
    sol_vector_write(&values, 0, results, count);
    if (values.type->layout == SOL_LAYOUT_STRING)
        keep_strings(arena, &cache->bytes, values.data, count);
    cache->results = (SolDictionary){values, count, sol_dictionary_new_id()};
}

static void attempt_entries(void *argument) {
    Attempt *attempt = argument;
    attempt->result = sol_node_evaluate(&attempt->frame, attempt->node);
}

static Progress compute_entries(const SolFrame *frame, SolNode *node, const SolDictionary *source) {
    SolArena *arena = frame->evaluator->arena;
    SolArenaMark mark = sol_arena_mark(frame->scratch);
    Attempt attempt = {sol_frame_root(frame->evaluator, frame->scratch, NULL, source->count), .node = node};
    attempt.frame.entries = &source->values;
    SolError error;
    bool succeeded = sol_try(attempt_entries, &attempt, &error);
    if (succeeded)
        keep_results(arena, node->entries, &attempt.result, source->count);
    else if (sol_error_is_fatal(&error))
        sol_rethrow(&error);
    if (frame->scratch != arena)
        sol_arena_rewind(frame->scratch, mark);
    return succeeded ? READY : RAISED;
}

static const SolDictionary *source_of(const SolFrame *frame, const SolNode *node) {
    if (frame->entries || !node->sole_column)
        return NULL;
    const SolVector *column = &frame->columns[node->sole_column->position];
    return column->form == SOL_CODED ? column->dictionary : NULL;
}

bool sol_node_evaluate_entries(const SolFrame *frame, SolNode *node, SolVector *result) {
    const SolDictionary *source = source_of(frame, node);
    if (!source || source->count > MOST_ENTRIES || node->expr->is_volatile || sol_type_is_nested(node->expr->type))
        return false;
    if (!node->entries)
        node->entries = SOL_NEW(frame->evaluator->arena, SolEntryCache);
    SolEntryCache *cache = node->entries;
    if (cache->source_id != source->id) {
        cache->source_id = source->id;
        cache->progress = COUNTING_ROWS;
        cache->rows_seen = 0;
    }
    /* Going by rows until they are a fair share of the entries bounds the loss, whichever way would have won. */
    cache->rows_seen += frame->rows;
    if (cache->progress == COUNTING_ROWS && 4 * cache->rows_seen >= source->count)
        cache->progress = compute_entries(frame, node, source);
    if (cache->progress != READY)
        return false;
    *result = sol_node_evaluate(frame, node->sole_column);
    result->type = node->expr->type;
    result->dictionary = &cache->results;
    return true;
}

static bool has_entries(const SolFrame *frame, const SolNode *node) {
    const SolDictionary *source = node->entries ? source_of(frame, node) : NULL;
    return source && node->entries->source_id == source->id && node->entries->progress == READY;
}

size_t sol_node_cost(const SolFrame *frame, const SolNode *node) {
    return has_entries(frame, node) ? SOL_COST_CODED : node->cost;
}

bool sol_node_runs_dense(const SolFrame *frame, const SolNode *node, size_t wanted) {
    if (wanted == frame->rows || !node->arg_count)
        return wanted == frame->rows || !node->expr->is_volatile;
    if (node->expr->is_volatile || (node->expr->can_raise && !has_entries(frame, node)))
        return false;
    /* Selecting a row and gathering its operands costs about as much as SOL_COST_DENSE_LIMIT comparisons. */
    size_t cost = sol_node_cost(frame, node);
    return frame->rows * cost <= wanted * (cost + SOL_COST_DENSE_LIMIT) + frame->rows / 2;
}
