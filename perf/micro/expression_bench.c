/* Filters and functions, through the evaluator. */
#include "kernels/expr/eval.h"
#include "perf/micro/micro.h"

typedef struct Input {
    MicroRun *run;
    SolColumnList columns;
    SOL_LIST(SolVector) vectors;
} Input;

static const SolExpr *add_column(Input *input, SolVector vector) {
    SolContext *context = input->run->context;
    SolColumn column = sol_column_new(context, NULL, vector.type);
    SOL_PUSH(context->arena, &input->columns, column);
    SOL_PUSH(context->arena, &input->vectors, vector);
    return sol_expr_column(context, column);
}

static const SolExpr *numbers(Input *input, const SolType *type, uint64_t limit) {
    SolVector vector = sol_vector_new(input->run->context->arena, type, input->run->rows);
    for (size_t row = 0; row < input->run->rows; row++) {
        SolValue value = sol_value_from_integer(type, micro_random() % limit);
        sol_vector_set(&vector, row, &value);
    }
    return add_column(input, vector);
}

static const SolExpr *phrases(Input *input) {
    SolArena *arena = input->run->context->arena;
    SolVector vector = sol_vector_new(arena, sol_type(SOL_STRING), input->run->rows);
    for (size_t row = 0; row < input->run->rows; row++) {
        char text[48];
        for (size_t i = 0; i < sizeof text; i++)
            text[i] = " etaoinshrdlucmf"[micro_random() % 16];
        SOL_SLOTS(SolString, &vector)[row] = sol_string_copy(arena, text, 16 + micro_random() % 32);
    }
    return add_column(input, vector);
}

/* A condition is run as a filter that keeps all the columns. */
static void measure(Input *input, const SolExpr *expr) {
    SolContext *context = input->run->context;
    SolEvaluator *evaluator = sol_evaluator_create(context, context->arena, SOL_EXPRS(context, expr), input->columns);
    SolArena *scratch = sol_arena_create(context->memory);
    SolBatch all = {input->run->rows, input->vectors.count, input->vectors.items};
    while (micro_keep_running(input->run)) {
        for (size_t start = 0; start < all.rows; start += SOL_BATCH_ROWS) {
            sol_arena_reset(scratch);
            SolBatch batch = sol_batch_slice(scratch, &all, start, SOL_MIN(all.rows - start, (size_t)SOL_BATCH_ROWS));
            if (expr->type->id == SOL_BOOLEAN)
                sol_evaluate_passing(evaluator, scratch, &batch, &batch);
            else
                sol_evaluate(evaluator, scratch, &batch);
        }
    }
}

#define CALL(name, ...) sol_expr_call(run->context, name, SOL_EXPRS(run->context, __VA_ARGS__))

MICRO_BENCHMARK(filter_half_of_ints) {
    Input input = {.run = run};
    const SolType *type = sol_type(SOL_INT);
    measure(&input, sol_expr_compare(run->context, SOL_LT, numbers(&input, type, 100),
                                     sol_expr_integer(run->context, type, 50)));
}

MICRO_BENCHMARK(multiply_decimals) {
    Input input = {.run = run};
    const SolExpr *price = numbers(&input, sol_type_decimal(15, 2), 10000000);
    const SolExpr *rate = numbers(&input, sol_type_decimal(15, 2), 10);
    measure(&input, CALL("*", price, CALL("-", sol_expr_integer(run->context, sol_type(SOL_INT), 1), rate)));
}

MICRO_BENCHMARK(year_of_date) {
    Input input = {.run = run};
    measure(&input, CALL("year", numbers(&input, sol_type(SOL_DATE), 20000)));
}

MICRO_BENCHMARK(like_substring) {
    Input input = {.run = run};
    measure(&input, CALL("like", phrases(&input), sol_expr_string(run->context, "%data%")));
}

MICRO_BENCHMARK(upper_case) {
    Input input = {.run = run};
    measure(&input, CALL("upper", phrases(&input)));
}
