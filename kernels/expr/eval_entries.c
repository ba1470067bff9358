/* Evaluating a function of one coded column once for each entry of its dictionary. A flat column of dates is treated
 * alike, with the days of a range as its entries, since real dates span few of them. */
#include "kernels/expr/node.h"
#include "kernels/functions/date_parts.h"

/* Entries are computed in one go, between two checks for an interrupt. */
enum { MOST_ENTRIES = 1 << 18, MOST_DAYS = 1 << 15, FEWEST_DATE_ROWS = 64 };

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
    int32_t first_day; /* of a range of `day_count` days, which has one more entry for NULL */
    size_t day_count;
    uint64_t moved_in; /* the last root frame that the range was checked for */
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

static SolVector list_days(SolArena *arena, const SolEntryCache *cache) {
    SolVector days = sol_vector_new_nulls(arena, sol_type(SOL_DATE), cache->day_count + 1);
    memset(days.valid, true, cache->day_count);
    for (size_t i = 0; i < cache->day_count; i++)
        SOL_SLOTS(int32_t, &days)[i] = cache->first_day + (int32_t)i;
    return days;
}

/* Over the cache's range of days if `source` is NULL. */
static Progress compute_entries(const SolFrame *frame, SolNode *node, const SolDictionary *source, size_t count) {
    SolArena *arena = frame->evaluator->arena;
    SolArenaMark mark = sol_arena_mark(frame->scratch);
    Attempt attempt = {sol_frame_root(frame->evaluator, frame->scratch, NULL, count), .node = node};
    SolVector entries = source ? source->values : list_days(frame->scratch, node->entries);
    attempt.frame.entries = &entries;
    bool succeeded = sol_succeeds(attempt_entries, &attempt);
    if (succeeded)
        keep_results(arena, node->entries, &attempt.result, count);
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

static SolEntryCache *cache_of(const SolFrame *frame, SolNode *node) {
    if (!node->entries)
        node->entries = SOL_NEW(frame->evaluator->arena, SolEntryCache);
    return node->entries;
}

static void start_over(SolEntryCache *cache, uint64_t source_id, size_t day_count) {
    cache->source_id = source_id;
    cache->day_count = day_count;
    cache->progress = COUNTING_ROWS;
    cache->rows_seen = 0;
}

/* Going by rows until they are a fair share of the entries bounds the loss, whichever way would have won. */
static bool is_ready(const SolFrame *frame, SolNode *node, const SolDictionary *source) {
    SolEntryCache *cache = node->entries;
    size_t count = source ? source->count : cache->day_count + 1;
    cache->rows_seen += frame->rows;
    if (cache->progress == COUNTING_ROWS && (source ? 4 : 1) * cache->rows_seen >= count)
        cache->progress = compute_entries(frame, node, source, count);
    return cache->progress == READY;
}

static bool evaluate_coded(const SolFrame *frame, SolNode *node, const SolDictionary *source, SolVector *result) {
    SolEntryCache *cache = cache_of(frame, node);
    if (cache->source_id != source->id)
        start_over(cache, source->id, 0);
    if (!is_ready(frame, node, source))
        return false;
    *result = (SolVector){node->expr->type, SOL_CODED, .codes = sol_node_evaluate(frame, node->sole_column).codes,
                          .dictionary = &cache->results};
    return true;
}

/* Widens the range to hold those days, with a margin for what follows; or moves it, if it would get too long. */
static void cover_days(SolEntryCache *cache, int64_t least, int64_t most) {
    int64_t last = cache->first_day + (int64_t)cache->day_count - 1;
    if (cache->day_count && SOL_MAX(most, last) - SOL_MIN(least, cache->first_day) < MOST_DAYS) {
        least = SOL_MIN(least, cache->first_day);
        most = SOL_MAX(most, last);
    }
    int64_t margin = (most - least) / 8 + 32;
    bool fits = most - least < MOST_DAYS && least - margin >= INT32_MIN && most + margin <= INT32_MAX;
    cache->first_day = fits ? (int32_t)(least - margin) : 0;
    start_over(cache, 0, fits ? (size_t)(most - least + 2 * margin + 1) : 0);
}

static bool evaluate_days(const SolFrame *frame, SolNode *node, SolVector *result) {
    const SolDateKernels *kernels = sol_date_kernels();
    SolEntryCache *cache = cache_of(frame, node);
    /* Within one batch the range stays, since earlier results still point to its entries. */
    bool may_move = cache->moved_in != frame->root_id;
    cache->moved_in = frame->root_id;
    SolVector days = sol_node_evaluate(frame, node->sole_column);
    SolDayRange range = kernels->range(days.data, days.valid, frame->rows);
    if (range.least < cache->first_day || range.most >= cache->first_day + (int64_t)cache->day_count) {
        if (!may_move)
            return false;
        cover_days(cache, range.least, range.most);
    }
    if (!cache->day_count || !is_ready(frame, node, NULL))
        return false;
    uint32_t *codes = SOL_BUFFER(frame->scratch, uint32_t, frame->rows);
    kernels->number(days.data, days.valid, frame->rows, cache->first_day, (uint32_t)cache->day_count, codes);
    *result = (SolVector){node->expr->type, SOL_CODED, .codes = codes, .dictionary = &cache->results};
    return true;
}

bool sol_node_evaluate_entries(const SolFrame *frame, SolNode *node, SolVector *result) {
    if (frame->entries || frame->evaluator->is_lambda || node->expr->is_volatile ||
        sol_type_is_nested(node->expr->type))
        return false;
    const SolVector *column = &frame->columns[node->sole_column->position];
    if (column->form == SOL_CODED)
        return column->dictionary->count <= MOST_ENTRIES && evaluate_coded(frame, node, column->dictionary, result);
    return column->form == SOL_FLAT && column->type->id == SOL_DATE && node->cost >= SOL_COST_CALL &&
           frame->rows >= FEWEST_DATE_ROWS && evaluate_days(frame, node, result);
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
