/* Whether two runs of a query gave the same result. */
#include "api/shell/agreement.h"

#include "api/shell/rows.h"
#include "kernels/functions/spelling.h"

#include <math.h>
#include <stdlib.h>

/* Sums of floats depend on the order of their terms, and sketches on the order of their rows. */
#define DOUBLE_TOLERANCE 1e-9
#define FLOAT_TOLERANCE 1e-5
#define SKETCH_TOLERANCE 0.05

/* Finds the columns that are computed from approximate aggregates. */
typedef struct Tracer {
    SolArena *arena;
    SolColumnList inexact;
    SOL_LIST(const SolShared *) traced;
} Tracer;

static void mark_if(Tracer *tracer, bool is_inexact, SolColumn column) {
    if (is_inexact && sol_column_find(&tracer->inexact, column.id) < 0)
        SOL_PUSH(tracer->arena, &tracer->inexact, column);
}

static bool is_inexact(const Tracer *tracer, SolColumn column) {
    return sol_column_find(&tracer->inexact, column.id) >= 0;
}

static bool reads_inexact(const Tracer *tracer, const SolExpr *expr) {
    SOL_EACH (arg, expr->args)
        if (reads_inexact(tracer, *arg))
            return true;
    return expr->kind == SOL_EXPR_COLUMN && is_inexact(tracer, expr->column);
}

static bool call_is_inexact(const Tracer *tracer, const SolAggregateCall *call) {
    SOL_EACH (arg, call->args)
        if (reads_inexact(tracer, *arg))
            return true;
    /* The sketch of distinct values is the same in any order of rows. */
    const char *name = sol_aggregate_name(call);
    return strstr(name, "approx") && strcmp(name, "approx_count_distinct") != 0;
}

static void trace(Tracer *tracer, const SolPlan *plan);

static void trace_shared(Tracer *tracer, const SolShared *shared) {
    SOL_EACH (known, tracer->traced)
        if (*known == shared)
            return;
    SOL_PUSH(tracer->arena, &tracer->traced, shared);
    trace(tracer, shared->plan);
}

static bool makes_inexact(const Tracer *tracer, const SolPlan *plan, size_t column) {
    switch (plan->kind) {
    case SOL_PLAN_PROJECT: return reads_inexact(tracer, plan->project.items[column]);
    case SOL_PLAN_SHARED_READ:
        return is_inexact(tracer, plan->read.shared->plan->output.items[plan->read.positions.items[column]]);
    case SOL_PLAN_AGGREGATE:
        return column >= plan->aggregate.keys.count &&
               call_is_inexact(tracer, &plan->aggregate.calls.items[column - plan->aggregate.keys.count]);
    case SOL_PLAN_UNION:
        SOL_EACH (input, plan->inputs)
            if (is_inexact(tracer, (*input)->output.items[column]))
                return true;
        return false;
    default: return false;
    }
}

static void trace(Tracer *tracer, const SolPlan *plan) {
    SOL_EACH (input, plan->inputs)
        trace(tracer, *input);
    if (plan->kind == SOL_PLAN_SHARED_READ)
        trace_shared(tracer, plan->read.shared);
    for (size_t i = 0; i < plan->output.count; i++)
        mark_if(tracer, makes_inexact(tracer, plan, i), plan->output.items[i]);
    if (plan->kind == SOL_PLAN_WINDOW)
        SOL_EACH (call, plan->window.calls)
            mark_if(tracer, call->function == SOL_WINDOW_AGGREGATE && call_is_inexact(tracer, &call->aggregate),
                    call->column);
}

SolAnswer sol_answer_read(SolArena *arena, SolResult *result) {
    const SolType *schema = sol_type_copy(arena, result->schema);
    SolAnswer answer = {.schema = schema, .tolerances = SOL_NEW_ARRAY(arena, double, schema->field_count)};
    Tracer tracer = {.arena = arena};
    trace(&tracer, result->plan);
    for (size_t i = 0; i < schema->field_count; i++)
        answer.tolerances[i] = is_inexact(&tracer, result->plan->output.items[i]) ? SKETCH_TOLERANCE : 0;

    for (SolPiece piece; sol_result_next(result, &piece); sol_free_arena_destroy(piece.arena))
        SOL_EACH (batch, ((const SolRows *)piece.data)->batches)
            for (size_t row = 0; row < batch->rows; row++) {
                SolValue *values = SOL_BUFFER(arena, SolValue, schema->field_count);
                for (size_t i = 0; i < schema->field_count; i++) {
                    values[i] = sol_vector_get(&batch->columns[i], row);
                    values[i] = sol_value_copy(arena, schema->fields[i].type, &values[i]);
                }
                SOL_PUSH(arena, &answer.rows, values);
            }
    return answer;
}

static bool is_exact(const SolAnswer *answer, size_t column) {
    return answer->tolerances[column] == 0 && !sol_type_is_floating(answer->schema->fields[column].type);
}

/* By the exact columns first, so that small differences in the others do not pair the wrong rows. */
static int compare_rows(const void *left, const void *right, void *state) {
    const SolAnswer *answer = state;
    const SolValue *a = *(const SolValue *const *)left;
    const SolValue *b = *(const SolValue *const *)right;
    for (int exact = 1; exact >= 0; exact--)
        for (size_t i = 0; i < answer->schema->field_count; i++) {
            int order =
                is_exact(answer, i) == exact ? sol_value_compare(answer->schema->fields[i].type, &a[i], &b[i]) : 0;
            if (order)
                return order;
        }
    return 0;
}

static double as_double(const SolType *type, const SolValue *value) {
    return type->id == SOL_DOUBLE  ? value->f64
           : type->id == SOL_FLOAT ? value->f32
                                   : (double)sol_value_to_integer(type, value);
}

static bool values_agree(const SolType *type, const SolValue *a, const SolValue *b, double tolerance) {
    if (!sol_value_compare(type, a, b))
        return true;
    if (a->is_null || b->is_null || type->layout == SOL_LAYOUT_STRING)
        return false;
    if (!sol_type_is_nested(type)) {
        double x = as_double(type, a);
        double y = as_double(type, b);
        double least = type->id == SOL_DOUBLE ? DOUBLE_TOLERANCE : type->id == SOL_FLOAT ? FLOAT_TOLERANCE : 0;
        return isfinite(x - y) && fabs(x - y) < fmax(tolerance, least) * fmax(1, fmax(fabs(x), fabs(y)));
    }
    bool agree = a->nested.length == b->nested.length;
    for (size_t i = 0; agree && i < a->nested.length * type->field_count; i++) {
        SolValue x = sol_nested_get(&a->nested, i % type->field_count, i / type->field_count);
        SolValue y = sol_nested_get(&b->nested, i % type->field_count, i / type->field_count);
        agree = values_agree(type->fields[i % type->field_count].type, &x, &y, tolerance);
    }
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
    for (size_t i = 0; i < schema->field_count; i++)
        a->tolerances[i] = fmax(a->tolerances[i], b->tolerances[i]);
    qsort_r(a->rows.items, a->rows.count, sizeof a->rows.items[0], compare_rows, a);
    qsort_r(b->rows.items, b->rows.count, sizeof b->rows.items[0], compare_rows, a);
    for (size_t row = 0; row < a->rows.count; row++)
        for (size_t i = 0; i < schema->field_count; i++) {
            if (values_agree(schema->fields[i].type, &a->rows.items[row][i], &b->rows.items[row][i], a->tolerances[i]))
                continue;
            SolText text = {.arena = context->arena};
            spell_row(context, &text, schema, a->rows.items[row]);
            sol_text_puts(&text, " against ");
            spell_row(context, &text, schema, b->rows.items[row]);
            return sol_text_string(&text);
        }
    return NULL;
}
