/* Finds bounds in a join's conditions, orders the build rows by them, and searches that order. */
#include "runtime/join/band.h"

#include "kernels/hash_kernels.h"
#include "kernels/sort/sort.h"
#include "planner/expr_tools.h"

enum { MIN_ROWS_PER_ENTRY = 16, BYTES_PER_ROW = 96 /* words, the sort's work space, and a second index */ };

/* A build row can match only if its LOW is at most the probe row's, and its HIGH at least the probe row's. */
typedef enum Bound { LOW, HIGH, BOUND_COUNT } Bound;

struct SolBand {
    SolExprList exprs[2]; /* of each side, one for each bound that there is */
    SolColumnList inputs[2];
    bool has[BOUND_COUNT];
    const uint32_t *starts;
    /* For each build row, and ascending within an entry: its LOW, and the greatest HIGH up to it. */
    const int64_t *words[BOUND_COUNT];
};

/* The side's columns, with ids for those that are columns of its input. */
static SolColumnList side_columns(SolArena *arena, const SolJoinSide *side) {
    SolColumnList columns = {0};
    SOL_EACH (expr, side->exprs)
        SOL_PUSH(arena, &columns,
                 (*expr)->kind == SOL_EXPR_COLUMN ? (*expr)->column : (SolColumn){0, (*expr)->type, ""});
    return columns;
}

static bool is_inequality(const SolExpr *expr) {
    return expr->kind == SOL_EXPR_COMPARE && expr->comparison >= SOL_LT && expr->comparison <= SOL_GE &&
           !expr->is_volatile && !sol_type_is_nested(expr->args.items[0]->type);
}

static bool find_bound(SolArena *arena, SolBand *band, SolExprList conditions, Bound bound) {
    SOL_EACH (condition, conditions) {
        if (!is_inequality(*condition))
            continue;
        bool first_is_less = (*condition)->comparison <= SOL_LE;
        const SolExpr *build = (*condition)->args.items[first_is_less != (bound == LOW)];
        const SolExpr *probe = (*condition)->args.items[first_is_less == (bound == LOW)];
        if (sol_expr_belongs_to(build, &band->inputs[SOL_BUILD]) &&
            sol_expr_belongs_to(probe, &band->inputs[SOL_PROBE])) {
            SOL_PUSH(arena, &band->exprs[SOL_BUILD], build);
            SOL_PUSH(arena, &band->exprs[SOL_PROBE], probe);
            return true;
        }
    }
    return false;
}

static int64_t double_word(double value) {
    double canonical = sol_double_canonical(value);
    int64_t bits = (int64_t)sol_load64(&canonical);
    return bits < 0 ? bits ^ INT64_MAX : bits;
}

/* A number that never falls as the value rises. Different values may share one. */
static int64_t order_word(const SolType *type, const SolValue *value) {
    if (type->layout == SOL_LAYOUT_STRING) {
        uint64_t prefix = 0;
        memcpy(&prefix, sol_string_data(&value->string), SOL_MIN(value->string.length, sizeof prefix));
        return (int64_t)(__builtin_bswap64(prefix) ^ (uint64_t)INT64_MIN);
    }
    if (sol_type_is_floating(type))
        return double_word(type->layout == SOL_LAYOUT_F32 ? value->f32 : value->f64);
    SolInt128 number = sol_value_to_integer(type, value);
    return (int64_t)SOL_MAX(SOL_MIN(number, INT64_MAX), INT64_MIN);
}

static void order_words(SolArena *scratch, const SolVector *values, size_t rows, int64_t null_word, int64_t *words) {
    SolVector flat = sol_vector_flatten(scratch, values, rows);
    if (sol_type_is_int64_backed(flat.type)) {
        sol_hash_kernels()->widen((uint64_t *)words, flat.data, flat.type->width, rows);
    } else {
        for (size_t row = 0; row < rows; row++) {
            SolValue value = sol_vector_get(&flat, row);
            words[row] = order_word(flat.type, &value);
        }
    }
    for (size_t row = 0; flat.valid && row < rows; row++)
        words[row] = flat.valid[row] ? words[row] : null_word;
}

typedef struct Evaluation {
    const SolBand *band;
    SolJoinRole role;
    SolEvaluator *evaluator;
    SolArena *scratch;
    SolBatch rows;
    int64_t *words[BOUND_COUNT];
} Evaluation;

static void write_words(void *state) {
    const Evaluation *evaluation = state;
    for (size_t first = 0; first < evaluation->rows.rows; first += SOL_BATCH_ROWS) {
        SolArenaMark mark = sol_arena_mark(evaluation->scratch);
        size_t rows = SOL_MIN(evaluation->rows.rows - first, SOL_BATCH_ROWS);
        SolBatch input = sol_batch_slice(evaluation->scratch, &evaluation->rows, first, rows);
        const SolVector *values = sol_evaluate(evaluation->evaluator, evaluation->scratch, &input).columns;
        for (Bound bound = LOW; bound < BOUND_COUNT; values += evaluation->band->has[bound++]) {
            /* A NULL satisfies no bound. */
            int64_t null_word = (bound == LOW) == (evaluation->role == SOL_BUILD) ? INT64_MAX : INT64_MIN;
            if (evaluation->band->has[bound])
                order_words(evaluation->scratch, values, rows, null_word, evaluation->words[bound] + first);
        }
        sol_arena_rewind(evaluation->scratch, mark);
    }
}

/* Fills `words`, in the scratch arena. Fails if a value raises: the conditions might never have come to its row. */
static bool evaluate_words(Evaluation *evaluation) {
    for (Bound bound = LOW; bound < BOUND_COUNT; bound++)
        evaluation->words[bound] = SOL_NEW_ARRAY(evaluation->scratch, int64_t, evaluation->rows.rows);
    return sol_succeeds(write_words, evaluation);
}

static bool has_long_entries(const SolJoinTable *table) {
    size_t distinct = 0;
    for (size_t entry = 0; table->starts && entry < table->index.entry_count; entry++)
        distinct += table->starts[entry] < table->starts[entry + 1];
    return distinct && table->rows >= distinct * MIN_ROWS_PER_ENTRY;
}

/* A table of the rows in order, with their words as two more columns. It keeps that order within each entry. */
static SolJoinTable *sorted_table(const SolJoinBuilder *builder, SolJoinTableRequest request, const Evaluation *words) {
    size_t width = request.rows.column_count;
    SolBatch rows = sol_batch_new(builder->arena, width + BOUND_COUNT, request.rows.rows);
    bool *is_payload = SOL_NEW_ARRAY(builder->arena, bool, rows.column_count);
    for (size_t i = 0; i < rows.column_count; i++) {
        rows.columns[i] = i < width ? request.rows.columns[i]
                                    : (SolVector){.type = sol_type(SOL_BIGINT), .data = words->words[i - width]};
        is_payload[i] = i >= width || request.is_payload[i];
    }
    SolSortColumn by = {.values = rows.columns[width + (words->band->has[LOW] ? LOW : HIGH)]};
    const uint32_t *order = sol_sort_rows(builder->context, words->scratch, &(SolSortKeys){&by, 1, rows.rows});
    request.rows = sol_batch_take(builder->arena, &rows, order, rows.rows);
    request.index.keys.columns = request.rows.columns;
    request.index.is_sorted = false;
    request.is_payload = is_payload;
    return sol_join_table_build(builder, &request);
}

static void adopt_words(SolBand *band, const SolJoinTable *table, const SolVector *words) {
    int64_t *highs = words[HIGH].data;
    for (size_t entry = 0; entry < table->index.entry_count; entry++)
        for (size_t row = table->starts[entry] + 1; row < table->starts[entry + 1]; row++)
            highs[row] = SOL_MAX(highs[row], highs[row - 1]);
    band->starts = table->starts;
    band->words[LOW] = words[LOW].data;
    band->words[HIGH] = highs;
}

static bool has_inequality(const SolJoinShape *shape) {
    SOL_EACH (condition, shape->conditions)
        if (is_inequality(*condition))
            return true;
    return false;
}

size_t sol_band_bytes(const SolJoinShape *shape, uint64_t rows, size_t row_bytes) {
    return has_inequality(shape) ? 2 * row_bytes + rows * BYTES_PER_ROW : 0;
}

const SolBand *sol_band_build(const SolJoinBuilder *builder, const SolJoinShape *shape, SolJoinTableRequest request,
                              const SolJoinTable **table) {
    if (!has_inequality(shape))
        return NULL;
    SolBand *band = SOL_NEW(builder->arena, SolBand);
    for (SolJoinRole role = SOL_PROBE; role <= SOL_BUILD; role++)
        band->inputs[role] = side_columns(builder->arena, &shape->sides[role]);
    for (Bound bound = LOW; bound < BOUND_COUNT; bound++)
        band->has[bound] = find_bound(builder->arena, band, shape->conditions, bound);
    if (!band->exprs[SOL_BUILD].count || !has_long_entries(*table))
        return NULL;

    SolMemory *memory = sol_memory_create(sol_arena_memory(builder->arena));
    Evaluation words = {.band = band, .role = SOL_BUILD, .scratch = sol_arena_create(memory), .rows = request.rows};
    words.evaluator = sol_evaluator_create(builder->context, sol_arena_create(memory), band->exprs[SOL_BUILD],
                                           band->inputs[SOL_BUILD]);
    bool has_words = evaluate_words(&words);
    if (has_words) {
        *table = sorted_table(builder, request, &words);
        adopt_words(band, *table, (*table)->columns + request.rows.column_count);
    }
    sol_memory_destroy(memory);
    return has_words ? band : NULL;
}

SolEvaluator *sol_band_evaluator(const SolBand *band, const SolContext *context, SolArena *arena) {
    return sol_evaluator_create(context, arena, band->exprs[SOL_PROBE], band->inputs[SOL_PROBE]);
}

const uint32_t *sol_band_narrow(const SolBand *band, SolEvaluator *evaluator, SolArena *scratch, const SolBatch *batch,
                                const uint32_t *rows, uint32_t *entries, size_t count) {
    Evaluation limits = {band, SOL_PROBE, evaluator, scratch, sol_batch_take(scratch, batch, rows, count), {NULL}};
    if (!evaluate_words(&limits))
        return band->starts;
    uint32_t *stretches = SOL_BUFFER(scratch, uint32_t, 2 * count);
    for (size_t i = 0; i < count; i++) {
        memcpy(&stretches[2 * i], &band->starts[entries[i]], 2 * sizeof *stretches);
        entries[i] = 2 * (uint32_t)i;
    }
    for (Bound bound = LOW; bound < BOUND_COUNT; bound++)
        if (band->has[bound])
            sol_join_kernels()->search(band->words[bound], limits.words[bound], bound == LOW, stretches, count);
    return stretches;
}
