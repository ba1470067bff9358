/* Whether two runs of a query gave the same result. */
#include "api/shell/agreement.h"

#include "api/shell/rows.h"
#include "kernels/functions/spelling.h"

#include <math.h>
#include <stdlib.h>

/* Sums of floats depend on the order of their terms. */
#define DOUBLE_TOLERANCE 1e-9
#define FLOAT_TOLERANCE 1e-5

static void keep_rows(SolArena *arena, SolAnswer *answer, const SolBatch *batch) {
    for (size_t row = 0; row < batch->rows; row++) {
        SolValue *values = SOL_BUFFER(arena, SolValue, batch->column_count);
        for (size_t i = 0; i < batch->column_count; i++) {
            SolValue value = sol_vector_get(&batch->columns[i], row);
            values[i] = sol_value_copy(arena, answer->schema->fields[i].type, &value);
        }
        SOL_PUSH(arena, &answer->rows, values);
    }
}

SolAnswer sol_answer_read(SolArena *arena, SolResult *result) {
    SolAnswer answer = {.schema = sol_type_copy(arena, result->schema)};
    for (SolPiece piece; sol_result_next(result, &piece); sol_free_arena_destroy(piece.arena)) {
        SOL_EACH (batch, ((const SolRows *)piece.data)->batches)
            keep_rows(arena, &answer, batch);
    }
    return answer;
}

static bool holds_floats(const SolType *type) {
    for (size_t i = 0; i < type->field_count; i++) {
        if (holds_floats(type->fields[i].type))
            return true;
    }
    return sol_type_is_floating(type);
}

static int compare_columns(const SolType *schema, const SolValue *a, const SolValue *b, bool with_floats) {
    int order = 0;
    for (size_t i = 0; !order && i < schema->field_count; i++) {
        if (holds_floats(schema->fields[i].type) == with_floats)
            order = sol_value_compare(schema->fields[i].type, &a[i], &b[i]);
    }
    return order;
}

/* By the exact columns first, so that small differences in the others do not pair the wrong rows. */
static int compare_rows(const void *left, const void *right, void *schema) {
    const SolValue *a = *(const SolValue *const *)left;
    const SolValue *b = *(const SolValue *const *)right;
    int order = compare_columns(schema, a, b, false);
    return order ? order : compare_columns(schema, a, b, true);
}

static bool are_close(double a, double b, double tolerance) {
    return isfinite(a - b) && fabs(a - b) < tolerance * fmax(1, fmax(fabs(a), fabs(b)));
}

static bool values_agree(const SolType *type, const SolValue *a, const SolValue *b);

static bool entries_agree(const SolType *type, const SolNested *a, const SolNested *b) {
    bool agree = a->length == b->length;
    for (size_t entry = 0; agree && entry < a->length; entry++) {
        for (size_t field = 0; agree && field < type->field_count; field++) {
            SolValue a_value = sol_nested_get(a, field, entry);
            SolValue b_value = sol_nested_get(b, field, entry);
            agree = values_agree(type->fields[field].type, &a_value, &b_value);
        }
    }
    return agree;
}

static bool values_agree(const SolType *type, const SolValue *a, const SolValue *b) {
    if (!sol_value_compare(type, a, b))
        return true;
    if (a->is_null || b->is_null)
        return false;
    if (type->id == SOL_DOUBLE)
        return are_close(a->f64, b->f64, DOUBLE_TOLERANCE);
    if (type->id == SOL_FLOAT)
        return are_close(a->f32, b->f32, FLOAT_TOLERANCE);
    return sol_type_is_nested(type) && entries_agree(type, &a->nested, &b->nested);
}

static bool rows_agree(const SolType *schema, const SolValue *a, const SolValue *b) {
    bool agree = true;
    for (size_t i = 0; agree && i < schema->field_count; i++)
        agree = values_agree(schema->fields[i].type, &a[i], &b[i]);
    return agree;
}

static void spell_row(const SolContext *context, SolText *text, const SolType *schema, const SolValue *row) {
    for (size_t i = 0; i < schema->field_count; i++) {
        sol_text_puts(text, i ? ", " : "(");
        sol_value_spell(context, text, schema->fields[i].type, &row[i]);
    }
    sol_text_putc(text, ')');
}

const char *sol_answers_differ(SolContext *context, SolAnswer *a, SolAnswer *b) {
    const SolType *schema = a->schema;
    if (!sol_type_equal(schema, b->schema))
        return "their columns differ";
    if (a->rows.count != b->rows.count)
        return sol_sprintf(context->arena, "%zu rows against %zu", a->rows.count, b->rows.count);
    if (!a->rows.count)
        return NULL;
    qsort_r(a->rows.items, a->rows.count, sizeof a->rows.items[0], compare_rows, (void *)schema);
    qsort_r(b->rows.items, b->rows.count, sizeof b->rows.items[0], compare_rows, (void *)schema);
    size_t row = 0;
    while (row < a->rows.count && rows_agree(schema, a->rows.items[row], b->rows.items[row]))
        row++;
    if (row == a->rows.count)
        return NULL;
    SolText text = {.arena = context->arena};
    spell_row(context, &text, schema, a->rows.items[row]);
    sol_text_puts(&text, " against ");
    spell_row(context, &text, schema, b->rows.items[row]);
    return sol_text_string(&text);
}
