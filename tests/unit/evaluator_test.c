/* Random expressions over random columns in every form. Vectors, on each instruction set, must give what the bodies
 * give row by row, raise only if a row does, and stay within the bounds that pruning works out. */
#include "kernels/expr/build.h"
#include "kernels/expr/eval.h"
#include "kernels/expr/ranges.h"
#include "kernels/filter.h"
#include "kernels/functions/function.h"
#include "tests/unit/support.h"

#include <math.h>
#include <stdlib.h>

enum { MOST_ROWS = 150 };

typedef struct Trial {
    SolContext *context;
    uint64_t seed;
    SolColumnList columns;
    const SolFunction *function; /* to call, or NULL for a tree of operators */
    const SolExpr *expr;

    SolEvaluator *evaluator;
    SolBatch input;
    SolBatch output;
    SolValue *row;
    SolValue value;
} Trial;

static size_t below(Trial *trial, size_t limit) { return test_random(&trial->seed) % limit; }

#define PICK(trial, Type, ...) ((Type[]){__VA_ARGS__})[below(trial, SOL_COUNT_OF(((Type[]){__VA_ARGS__})))]

static SolValue some_text(Trial *trial) {
    const char *text = PICK(trial, const char *, "", "a", " a b ", "12", "-7.50", "1e3", "month", "HOUR", "day",
                            "%a_b%", "a%b%a", "(a+)|b", "$1", "2024-02-29", "2001-02-03 04:05:06.7", "yyyy-MM-dd",
                            "Asia/Tokyo", "é😀ß", "\xE2\x82", "hex", "utf-16", "S99.99", "%5s|%d", "HOST",
                            "http://a.b/c?a=1", "thirteen byte", "thirteen bytE", "twelve bytes", ",");
    if (below(trial, 4))
        return sol_string_value(text, strlen(text));
    char random[140];
    size_t length = below(trial, sizeof random);
    for (size_t i = 0; i < length; i++)
        random[i] = "aab Z,"[below(trial, 6)];
    static const char beyond_ascii[][5] = {"éЖ", "éÖ", "Σß", "語a", "😀", "\xF0\x9Fzz"};
    for (size_t i = below(trial, 3) * sizeof random; i + 4 <= length; i += 4 + below(trial, 9))
        memcpy(random + i, beyond_ascii[below(trial, SOL_COUNT_OF(beyond_ascii))], sizeof(uint32_t));
    return (SolValue){.string = sol_string_copy(trial->context->arena, random, length)};
}

static SolVector some_vector(Trial *trial, const SolType *type, size_t rows, bool is_tame);

/* Tame values keep kernels on their fast paths, and the others push them off. */
static SolValue some_value(Trial *trial, const SolType *type, bool is_tame) {
    SolInt128 number = (SolInt128)below(trial, 24) - 6;
    SolInt128 most = (SolInt128)(~(SolUint128)0 >> (129 - 8 * type->width));
    if (type->id == SOL_DECIMAL)
        most = sol_powers_of_ten[type->precision] - 1;
    if (type->id == SOL_DATE)
        number = number * 3 + 19750;
    else if (type->id >= SOL_DECIMAL)
        number = number * (type->width == 8 && type->id != SOL_DECIMAL ? 400000000025 : 1025) % most;
    if (!is_tame && !below(trial, 3))
        number = PICK(trial, SolInt128, most, -most - (type->id != SOL_DECIMAL), most / 2,
                      most > INT64_MAX ? INT64_MAX : most - 1);
    double real = is_tame || below(trial, 3) ? (double)number / 8 + 1
                                             : PICK(trial, double, NAN, INFINITY, -0.0, 1e300, 1e-320, 1.005);
    switch (type->id) {
    case SOL_BOOLEAN: return (SolValue){.boolean = number & 1};
    case SOL_FLOAT: return (SolValue){.f32 = (float)real};
    case SOL_DOUBLE: return (SolValue){.f64 = real};
    case SOL_STRING:
    case SOL_BINARY: return some_text(trial);
    case SOL_TIME: return (SolValue){.i64 = (int64_t)below(trial, 86400) * 1000001000 % (86400 * INT64_C(1000000000))};
    case SOL_ARRAY:
    case SOL_STRUCT: break;
    default: return sol_value_from_integer(type, number);
    }
    SolVector field = some_vector(trial, type->fields[0].type, 3, true);
    uint32_t length = type->id == SOL_STRUCT ? 1 : (uint32_t)below(trial, 4);
    return (SolValue){.nested = {sol_arena_copy(trial->context->arena, &field, sizeof field), 0, length}};
}

static SolVector some_vector(Trial *trial, const SolType *type, size_t rows, bool is_tame) {
    SolVector vector = sol_vector_new_nulls(trial->context->arena, type, rows);
    size_t null_eighths = PICK(trial, size_t, 0, 0, 0, 1, 1, 7);
    for (size_t row = 0; row < rows; row++) {
        SolValue value = some_value(trial, type, is_tame);
        sol_vector_set(&vector, row, &value);
        vector.valid[row] = below(trial, 8) >= null_eighths;
    }
    vector.valid = null_eighths ? vector.valid : NULL;
    return vector;
}

static SolVector some_column(Trial *trial, const SolType *type, size_t rows) {
    SolArena *arena = trial->context->arena;
    SolForm form = PICK(trial, SolForm, SOL_FLAT, SOL_FLAT, SOL_FLAT, SOL_CODED, SOL_NARROW, SOL_NARROW, SOL_CONSTANT);
    if (form == SOL_CODED) {
        size_t count = PICK(trial, size_t, 1, 5, 70, 600);
        SolDictionary dictionary = {some_vector(trial, type, count, below(trial, 2)), count, sol_dictionary_new_id()};
        uint32_t *codes = SOL_BUFFER(arena, uint32_t, rows);
        for (size_t row = 0; row < rows; row++)
            codes[row] = (uint32_t)below(trial, count);
        return (SolVector){type, form, .codes = codes,
                           .dictionary = sol_arena_copy(arena, &dictionary, sizeof dictionary)};
    }
    if (form == SOL_NARROW && type->id == SOL_DECIMAL && type->width == 16) {
        SolVector narrow = some_vector(trial, sol_type_decimal(18, 0), rows, below(trial, 2));
        return (SolVector){type, form, narrow.data, .valid = narrow.valid};
    }
    SolVector vector = some_vector(trial, type, rows, below(trial, 2));
    vector.form = form == SOL_CONSTANT ? form : SOL_FLAT;
    return vector;
}

static const SolType *some_type(Trial *trial) {
    SolArena *arena = trial->context->arena;
    const SolType *simple = sol_type(
        PICK(trial, SolTypeId, SOL_BOOLEAN, SOL_TINYINT, SOL_SMALLINT, SOL_INT, SOL_INT, SOL_INT, SOL_BIGINT,
             SOL_BIGINT, SOL_FLOAT, SOL_DOUBLE, SOL_DOUBLE, SOL_STRING, SOL_STRING, SOL_STRING, SOL_STRING, SOL_BINARY,
             SOL_DATE, SOL_TIMESTAMP, SOL_TIMESTAMP_NTZ, SOL_TIME, SOL_INTERVAL_MONTHS, SOL_INTERVAL_MICROS));
    switch (below(trial, 16)) {
    case 0: return sol_type_decimal(PICK(trial, int, 5, 12, 18), PICK(trial, int, 0, 2, 5));
    case 1: return sol_type_decimal(PICK(trial, int, 20, 38), PICK(trial, int, 0, 4, 20));
    case 2:
        return below(trial, 2) ? sol_type_array(arena, simple) : sol_type_struct(arena, &(SolField){"a", simple}, 1);
    default: return simple;
    }
}

/* A constant, a column in use, or a new column. */
static const SolExpr *some_leaf(Trial *trial, const SolType *type) {
    SolContext *context = trial->context;
    if (!below(trial, 3))
        return sol_expr_constant(context, type,
                                 below(trial, 12) ? some_value(trial, type, below(trial, 4)) : SOL_NULL_VALUE);
    SOL_EACH (column, trial->columns)
        if (sol_type_equal(column->type, type) && below(trial, 2))
            return sol_expr_column(context, *column);
    SOL_PUSH(context->arena, &trial->columns, sol_column_new(context, NULL, type));
    return sol_expr_column(context, trial->columns.items[trial->columns.count - 1]);
}

static const SolExpr *some_tree(Trial *trial, const SolType *type, int depth);

static SolExprList some_trees(Trial *trial, const SolType *type, int depth, size_t count) {
    SolExprList list = {0};
    while (list.count < count)
        SOL_PUSH(trial->context->arena, &list, some_tree(trial, type, depth));
    return list;
}

static const SolExpr *some_condition(Trial *trial, int depth) {
    SolContext *context = trial->context;
    const SolType *boolean = sol_type(SOL_BOOLEAN);
    const SolType *type = some_type(trial);
    SolExprList operands = some_trees(trial, type, depth, 2);
    switch (below(trial, 8)) {
    case 0: return sol_expr_and(context, some_trees(trial, boolean, depth, 2 + below(trial, 3)));
    case 1: return sol_expr_or(context, some_trees(trial, boolean, depth, 2 + below(trial, 2)));
    case 2: return sol_expr_not(context, some_tree(trial, boolean, depth));
    case 3: return sol_expr_is_null(context, operands.items[0]);
    case 4:
        operands.count = 1 + !below(trial, 4);
        for (size_t count = PICK(trial, size_t, 1, 3, 40); count; count--)
            SOL_PUSH(context->arena, &operands,
                     sol_expr_constant(context, type,
                                       below(trial, 50) ? some_value(trial, type, below(trial, 30)) : SOL_NULL_VALUE));
        return sol_expr_in(context, operands);
    default:
        return sol_expr_compare(context, (SolComparison)below(trial, SOL_NULL_SAFE_EQ + 1), operands.items[0],
                                operands.items[1]);
    }
}

static const SolExpr *some_tree(Trial *trial, const SolType *type, int depth) {
    SolContext *context = trial->context;
    if (!depth--)
        return some_leaf(trial, type);
    const SolType *other = some_type(trial);
    size_t choice = below(trial, 10);
    if (choice == 0)
        return sol_expr_call(context, "coalesce", some_trees(trial, type, depth, 3));
    if (choice == 1) {
        SolExprList branches = some_trees(trial, type, depth, 3 + below(trial, 3));
        for (size_t i = 0; i + 1 < branches.count; i += 2)
            branches.items[i] = some_condition(trial, depth);
        return sol_expr_case(context, branches);
    }
    if (choice == 2)
        return sol_expr_field(context, some_leaf(trial, sol_type_struct(context->arena, &(SolField){"a", type}, 1)), 0);
    if (choice <= 4 && sol_can_cast(other, type))
        return (choice == 3 ? sol_expr_cast : sol_expr_try_cast)(context, some_tree(trial, other, depth), type);
    if (type->id == SOL_BOOLEAN)
        return some_condition(trial, depth);
    if (!sol_type_is_numeric(type))
        return some_leaf(trial, type);
    SolExprList operands = SOL_EXPRS(context, some_tree(trial, type, depth),
                                     some_tree(trial, sol_type_is_numeric(other) ? other : type, depth));
    return sol_expr_cast(
        context,
        sol_expr_call(context, PICK(trial, const char *, "+", "-", "*", "/", "%", "pmod", "try_add"), operands), type);
}

static const SolType *type_for_word(Trial *trial, const char *word) {
    static const struct {
        const char *start;
        SolTypeId id;
    } words[] = {{"string", SOL_STRING}, {"int", SOL_INT},
                 {"bigint", SOL_BIGINT}, {"double", SOL_DOUBLE},
                 {"binary", SOL_BINARY}, {"datetime", SOL_TIMESTAMP},
                 {"date", SOL_DATE},     {"timestamp", SOL_TIMESTAMP},
                 {"time", SOL_TIME}};
    for (size_t i = 0; i < SOL_COUNT_OF(words); i++)
        if (!strncmp(word, words[i].start, strlen(words[i].start)) && below(trial, 8))
            return sol_type(words[i].id);
    return some_type(trial);
}

static void build(void *argument) {
    Trial *trial = argument;
    trial->columns = (SolColumnList){0};
    if (!trial->function) {
        trial->expr =
            some_tree(trial, below(trial, 2) ? sol_type(SOL_BOOLEAN) : some_type(trial), 1 + (int)below(trial, 3));
        return;
    }
    SolExprList args = {0};
    for (const char *word = trial->function->signature; *word != '-'; word += strspn(word, ", ")) {
        SOL_PUSH(trial->context->arena, &args, some_leaf(trial, type_for_word(trial, word)));
        const char *comma = strchr(word, ',');
        word = comma && below(trial, 12) ? comma : strstr(word, "->");
    }
    trial->expr = sol_expr_apply(trial->context, trial->function, args);
}

static void evaluate_row(void *argument) {
    Trial *trial = argument;
    sol_evaluate_row(trial->evaluator, trial->context->arena, trial->row, &trial->value);
}

static void evaluate_batch(void *argument) {
    Trial *trial = argument;
    trial->output = sol_evaluate(trial->evaluator, trial->context->arena, &trial->input);
}

static void require(const Trial *trial, bool holds, const char *claim) {
    if (holds)
        return;
    SolText text = {.arena = trial->context->arena};
    sol_expr_print(&text, trial->expr);
    SOL_EACH (column, trial->columns)
        sol_text_printf(&text, ", #%u %s", column->id, sol_type_name(text.arena, column->type));
    fail_msg("%s, on %s: %s", claim, sol_isa_names[sol_isa_current()], sol_text_string(&text));
}

static SolBounds bounds_of(const SolVector *vector, size_t rows) {
    SolBounds bounds = {0};
    for (size_t row = 0; row < rows; row++) {
        SolValue value = sol_vector_get(vector, row);
        SolBounds one = {!value.is_null, !value.is_null, !value.is_null, value.is_null, value, value};
        if (row)
            sol_bounds_merge(vector->type, &bounds, &one);
        else
            bounds = one;
    }
    return bounds;
}

static void check_bounds(Trial *trial, const SolValue *expected, size_t rows) {
    SolBounds *columns = SOL_BUFFER(trial->context->arena, SolBounds, trial->columns.count);
    for (size_t i = 0; i < trial->columns.count; i++)
        columns[i] = bounds_of(&trial->input.columns[i], rows);
    SolBounds bounds =
        sol_expr_bounds(trial->context, trial->context->arena, trial->expr, &(SolKnownBounds){trial->columns, columns});
    for (const SolValue *value = expected; value < expected + rows; value++) {
        require(trial, value->is_null ? !bounds.no_nulls : !bounds.only_nulls, "the bounds are wrong about NULL");
        require(trial,
                value->is_null || !bounds.has_min || sol_value_compare(trial->expr->type, &bounds.min, value) <= 0,
                "below the bounds");
        require(trial,
                value->is_null || !bounds.has_max || sol_value_compare(trial->expr->type, &bounds.max, value) >= 0,
                "above the bounds");
    }
}

static void check_filter(Trial *trial, const SolValue *expected) {
    uint32_t *positions = sol_positions_new(trial->context->arena, trial->input.rows);
    size_t count = sol_evaluate_filter(trial->evaluator, trial->context->arena, &trial->input, positions);
    size_t next = 0;
    for (size_t row = 0; row < trial->input.rows; row++)
        if (!expected[row].is_null && expected[row].boolean)
            require(trial, next < count && positions[next++] == row, "the filter lost a row");
    require(trial, next == count, "the filter kept too many rows");
    SolBatch passing = sol_evaluate_passing(trial->evaluator, trial->context->arena, &trial->input, &trial->input);
    require(trial, passing.rows == count, "the filter's two ways differ");
    for (size_t i = 0; i < count * passing.column_count; i++) {
        SolValue kept = sol_vector_get(&passing.columns[i / count], i % count);
        SolValue original = sol_vector_get(&trial->input.columns[i / count], positions[i % count]);
        require(trial, !sol_value_compare(passing.columns[i / count].type, &kept, &original),
                "compressing changed a value");
    }
}

/* Returns how many rows had a value to compare. */
static size_t check(Trial *trial) {
    SolArena *arena = trial->context->arena;
    SolBatch batch = sol_batch_new(arena, trial->columns.count, 1 + below(trial, below(trial, 2) ? 4 : MOST_ROWS));
    for (size_t i = 0; i < batch.column_count; i++)
        batch.columns[i] = some_column(trial, trial->columns.items[i].type, batch.rows);
    trial->evaluator =
        sol_evaluator_create(trial->context, arena, SOL_EXPRS(trial->context, trial->expr), trial->columns);
    trial->row = SOL_BUFFER(arena, SolValue, batch.column_count);
    SolValue expected[MOST_ROWS];
    uint32_t sound[MOST_ROWS + SOL_POSITIONS_SLACK];
    size_t count = 0;
    SolError error;
    for (uint32_t row = 0; row < batch.rows; row++) {
        for (size_t i = 0; i < batch.column_count; i++)
            trial->row[i] = sol_vector_get(&batch.columns[i], row);
        if (sol_try(evaluate_row, trial, &error)) {
            expected[count] = trial->value;
            sound[count++] = row;
        } else if (!strcmp(error.error_class, SOL_OUT_OF_MEMORY) || !strcmp(error.error_class, SOL_LIMIT_EXCEEDED)) {
            return 0;
        } else {
            require(trial, trial->expr->can_raise && !sol_error_is_fatal(&error), error.message);
        }
    }
    trial->input = batch;
    require(trial, count == batch.rows || !sol_try(evaluate_batch, trial, &error), "an error was lost");
    trial->input = sol_batch_compact(arena, &batch, sound, count);
    FOR_EACH_ISA (isa) {
        require(trial, sol_try(evaluate_batch, trial, &error), error.message);
        require(trial, sol_type_equal(trial->output.columns->type, trial->expr->type), "the type differs");
        for (size_t row = 0; row < count; row++) {
            const SolExpr *value =
                sol_expr_constant(trial->context, trial->expr->type, sol_vector_get(trial->output.columns, row));
            const SolExpr *wanted = sol_expr_constant(trial->context, trial->expr->type, expected[row]);
            bool is_nan = sol_type_is_floating(value->type) && value->constant.i64 && wanted->constant.i64;
            require(trial,
                    sol_expr_equal(value, wanted) ||
                        (is_nan && !sol_value_compare(value->type, &value->constant, &wanted->constant)),
                    "a value differs");
        }
        if (trial->expr->type->id == SOL_BOOLEAN)
            check_filter(trial, expected);
    }
    check_bounds(trial, expected, count);
    return count;
}

/* Returns how many rows were compared. */
static size_t run_trials(SolContext *parent, const SolFunction *function, uint64_t seed, size_t count) {
    const char *full = getenv("SOLITON_FULL");
    size_t compared = 0;
    sol_memory_set_limit(sol_memory_root(parent->memory), 64 * SOL_MIB);
    for (size_t i = 0; i < count * (full && *full == '1' ? 10 : 1); i++) {
        sol_settings_set(&parent->settings, "time_zone", i % 4 ? "UTC" : "America/St_Johns");
        Trial trial = {.context = sol_context_create(parent->memory, &parent->settings),
                       .seed = seed << 32 | i,
                       .function = function};
        SolError error;
        if (sol_try(build, &trial, &error))
            compared += trial.expr->is_volatile ? 1 : check(&trial);
        else if (!strcmp(error.error_class, SOL_INTERNAL_ERROR))
            fail_msg("%s: %s", function ? function->name : "a tree", error.message);
        sol_memory_destroy(trial.context->memory);
    }
    return compared;
}

static void trees_of_operators_agree(void **state) { assert_true(run_trials(*state, NULL, 0, 6000) > 50000); }

static void every_function_agrees(void **state) {
    const SolFamily *family;
    size_t functions = 0;
    size_t reached = 0;
    for (size_t index = 0; (family = sol_family(index)) && family != sol_nested_families[0]; index++) {
        for (const SolFunction *function = family->functions; function < family->functions + family->count;
             function++) {
            bool takes_anything =
                !strncmp(function->signature, "any", 3) || !strncmp(function->signature, "numeric", 7);
            reached += run_trials(*state, function, ++functions, takes_anything ? 150 : 30) > 0;
        }
    }
    assert_true(20 * reached > 19 * functions);
}

int main(void) {
    const struct CMUnitTest tests[] = {TEST(trees_of_operators_agree), TEST(every_function_agrees)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
