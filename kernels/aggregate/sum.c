/* sum and avg, and their try_ forms. Integers, decimals and intervals add exactly, and overflow is judged on the
 * result. */
#include "kernels/aggregate/bind.h"
#include "kernels/aggregate/count.h"
#include "kernels/aggregate/total.h"
#include "kernels/expr/build.h"
#include "kernels/functions/decimal.h"

enum { SUM_EXTRA_DIGITS = 10, AVERAGE_EXTRA_DIGITS = 4 };

typedef struct Average {
    union {
        SolTotal exact;
        SolDoubleTotal inexact;
    };
    int64_t count;
} Average;

static bool is_try(const SolAggregateCall *call) { return call->function->name[0] == 't'; }

static SolValue overflow(const SolAggregateCall *call, SolArena *arena) {
    if (is_try(call))
        return SOL_NULL_VALUE;
    bool is_interval = !sol_type_is_numeric(call->type);
    sol_raise(is_interval ? "INTERVAL_ARITHMETIC_OVERFLOW.WITHOUT_SUGGESTION" : "ARITHMETIC_OVERFLOW",
              "The result of `%s` overflows %s. Use `try_%s` to get NULL instead.", call->function->name,
              sol_type_name(arena, call->type), call->function->name);
}

static bool fits(const SolType *type, SolInt128 number) {
    if (type->id == SOL_DECIMAL)
        return sol_decimal_fits(number, type->precision);
    return type->layout == SOL_LAYOUT_I32 ? number == (int32_t)number : number == (int64_t)number;
}

static void sum_update(const SolAggregateCall *call, SolArena *arena, void *state, const SolValue *args) {
    sol_total_add_any(arena, state, sol_value_to_integer(sol_argument_type(call, 0), args));
}

static void sum_merge(SOL_UNUSED const SolAggregateCall *call, SolArena *arena, void *target, const void *source) {
    sol_total_merge(arena, target, source);
}

static void sum_merge_batch(SolArena *arena, SolStates targets, SolStates sources, size_t count) {
    for (size_t row = 0; row < count; row++)
        sol_total_merge(arena, sol_state_at(targets, row), sol_state_at(sources, row));
}

static SolValue sum_result(const SolAggregateCall *call, SolArena *arena, void *state) {
    if (!*(SolTotal *)state)
        return SOL_NULL_VALUE;
    SolInt128 sum;
    if (!sol_total_get(state, &sum) || !fits(call->type, sum))
        return overflow(call, arena);
    return sol_value_from_integer(call->type, sum);
}

static bool sum_update_batch(SOL_UNUSED const SolAggregateCall *call, const SolUpdate *update) {
    sol_total_add_batch(update);
    return true;
}

/* Bytes that are 1 where the word `offset` bytes into a state is not zero. */
static uint8_t *valid_where_set(SolArena *arena, SolStates states, size_t offset, size_t count) {
    uint8_t *valid = SOL_BUFFER(arena, uint8_t, count);
    for (size_t row = 0; row < count; row++)
        valid[row] = sol_load64((char *)sol_state_at(states, row) + offset) != 0;
    return valid;
}

static bool sum_result_batch(const SolAggregateCall *call, SolArena *arena, SolStates states, size_t count,
                             SolVector *result) {
    int64_t *sums = SOL_BUFFER(arena, int64_t, count);
    int64_t any = 0;
    int64_t all = SOL_TOTAL_SEEN;
    for (size_t row = 0; row < count; row++) {
        SolTotal total = *(SolTotal *)sol_state_at(states, row);
        any |= total;
        all &= total;
        sums[row] = total >> SOL_TOTAL_SHIFT;
    }
    if (any & SOL_LINKED)
        return false;
    if (!fits(call->type, INT64_MAX)) {
        SolWordRange range = sol_aggregate_loops_kernels()->range(sums, NULL, count);
        if (!fits(call->type, range.min) || !fits(call->type, range.max))
            return false;
    }
    *result = sol_vector_from_words(arena, call->type, sums, count);
    result->valid = all ? NULL : valid_where_set(arena, states, 0, count);
    return true;
}

static void double_sum_update(SOL_UNUSED const SolAggregateCall *call, SOL_UNUSED SolArena *arena, void *state,
                              const SolValue *args) {
    sol_double_total_add(state, args->f64);
}

static void double_sum_merge(SOL_UNUSED const SolAggregateCall *call, SOL_UNUSED SolArena *arena, void *target,
                             const void *source) {
    if (!sol_double_total_is_empty(source))
        sol_double_total_add(target, sol_double_total_get(source));
}

static SolValue double_sum_result(SOL_UNUSED const SolAggregateCall *call, SOL_UNUSED SolArena *arena, void *state) {
    return sol_double_total_is_empty(state) ? SOL_NULL_VALUE : sol_double_value(sol_double_total_get(state));
}

static bool double_sum_update_batch(SOL_UNUSED const SolAggregateCall *call, const SolUpdate *update) {
    sol_double_total_add_batch(update);
    return true;
}

static bool double_sum_result_batch(const SolAggregateCall *call, SolArena *arena, SolStates states, size_t count,
                                    SolVector *result) {
    double *sums = SOL_BUFFER(arena, double, count);
    bool has_nulls = false;
    for (size_t row = 0; row < count; row++) {
        has_nulls |= sol_double_total_is_empty(sol_state_at(states, row));
        sums[row] = sol_double_total_get(sol_state_at(states, row));
    }
    *result = (SolVector){.type = call->type, .data = sums};
    result->valid = has_nulls ? valid_where_set(arena, states, 0, count) : NULL;
    return true;
}

static bool adds_doubles(const SolAggregateCall *call) { return !call->function->grows; }

static void average_update(const SolAggregateCall *call, SolArena *arena, void *state, const SolValue *args) {
    (adds_doubles(call) ? double_sum_update : sum_update)(call, arena, state, args);
    ((Average *)state)->count++;
}

static void average_merge(const SolAggregateCall *call, SolArena *arena, void *target, const void *source) {
    (adds_doubles(call) ? double_sum_merge : sum_merge)(call, arena, target, source);
    ((Average *)target)->count += ((const Average *)source)->count;
}

static double double_average(const SolAggregateCall *call, const Average *average) {
    if (adds_doubles(call))
        return sol_double_total_get(&average->inexact) / (double)average->count;
    if (!(average->exact & SOL_LINKED))
        return (double)(average->exact >> SOL_TOTAL_SHIFT) / (double)average->count;
    SolInt128 sum;
    sol_total_get(&average->exact, &sum);
    return (double)sum / (double)average->count;
}

static SolValue average_result(const SolAggregateCall *call, SolArena *arena, void *state) {
    const Average *average = state;
    if (!average->count)
        return SOL_NULL_VALUE;
    if (call->type->id == SOL_DOUBLE)
        return sol_double_value(double_average(call, average));
    SolInt128 sum;
    SolInt128 mean;
    if (!sol_total_get(&average->exact, &sum) || !sol_decimal_fits(sum, SOL_MAX_PRECISION))
        return overflow(call, arena);
    int shift = call->type->scale - sol_input_type(call, 0)->scale;
    if (sol_decimal_divide(sum, shift, average->count, SOL_HALF_UP, &mean) && fits(call->type, mean))
        return sol_value_from_integer(call->type, mean);
    if (is_try(call))
        return SOL_NULL_VALUE;
    sol_raise("NUMERIC_VALUE_OUT_OF_RANGE.WITH_SUGGESTION",
              "The result of `avg` does not fit %s. Use `try_avg` to get NULL instead.",
              sol_type_name(arena, call->type));
}

static bool average_update_batch(const SolAggregateCall *call, const SolUpdate *update) {
    (adds_doubles(call) ? sol_double_total_add_batch : sol_total_add_batch)(update);
    sol_count_rows(update, offsetof(Average, count));
    return true;
}

/* The mean, rounded half up, in units of 1 / `factor`. Returns false if that takes more than 62 bits. */
static bool narrow_average(const Average *average, int64_t factor, int64_t *mean) {
    int64_t sum = average->exact >> SOL_TOTAL_SHIFT;
    SolUint128 scaled = sol_magnitude(sum) * (uint64_t)factor;
    if ((average->exact & SOL_LINKED) || scaled >> 62)
        return false;
    int64_t magnitude = ((int64_t)scaled + average->count / 2) / SOL_MAX(average->count, 1);
    *mean = sum < 0 ? -magnitude : magnitude;
    return true;
}

static bool average_result_batch(const SolAggregateCall *call, SolArena *arena, SolStates states, size_t count,
                                 SolVector *result) {
    int64_t *means = SOL_BUFFER(arena, int64_t, count);
    int64_t factor = (int64_t)sol_powers_of_ten[call->type->scale - sol_input_type(call, 0)->scale];
    bool has_nulls = false;
    for (size_t row = 0; row < count; row++) {
        const Average *average = sol_state_at(states, row);
        has_nulls |= !average->count;
        if (call->type->id == SOL_DOUBLE)
            means[row] = sol_double_bits(double_average(call, average));
        else if (!narrow_average(average, factor, &means[row]))
            return false;
    }
    *result = sol_vector_from_words(arena, call->type, means, count);
    result->valid = has_nulls ? valid_where_set(arena, states, offsetof(Average, count), count) : NULL;
    return true;
}

#define TOTALLING(function_name, State, is_exact, verbs, merge_all)                                                    \
    {                                                                                                                  \
        .name = (function_name), .state_size = sizeof(State), .grows = (is_exact), .marks = true,                      \
        .update = verbs##_update, .merge = verbs##_merge, .result = verbs##_result, .merge_batch = (merge_all),        \
        .update_batch = verbs##_update_batch, .result_batch = verbs##_result_batch                                     \
    }

/* Each exact function is followed by the one for doubles. */
static const SolAggregateFunction sums[] = {TOTALLING("sum", SolTotal, true, sum, sum_merge_batch),
                                            TOTALLING("sum", SolDoubleTotal, false, double_sum, NULL)};
static const SolAggregateFunction try_sums[] = {TOTALLING("try_sum", SolTotal, true, sum, sum_merge_batch),
                                                TOTALLING("try_sum", SolDoubleTotal, false, double_sum, NULL)};
static const SolAggregateFunction averages[] = {TOTALLING("avg", Average, true, average, NULL),
                                                TOTALLING("avg", Average, false, average, NULL)};
static const SolAggregateFunction try_averages[] = {TOTALLING("try_avg", Average, true, average, NULL),
                                                    TOTALLING("try_avg", Average, false, average, NULL)};

/* Returns the argument's type. */
static const SolType *bind_total(SolAggregateBinding *binding) {
    if (sol_type_is_instant(sol_argument_type(&binding->call, 0)))
        sol_binding_cast(binding, 0, sol_type(SOL_DOUBLE));
    sol_binding_need_number(binding, 0, true);
    if (sol_type_is_floating(sol_argument_type(&binding->call, 0))) {
        sol_binding_cast(binding, 0, sol_type(SOL_DOUBLE));
        binding->call.function++;
    }
    return sol_argument_type(&binding->call, 0);
}

static void bind_sum(SolAggregateBinding *binding) {
    const SolType *type = bind_total(binding);
    if (type->id == SOL_DECIMAL)
        type = sol_type_decimal(SOL_MIN(type->precision + SUM_EXTRA_DIGITS, SOL_MAX_PRECISION), type->scale);
    binding->call.type = sol_type_is_integer(type) ? sol_type(SOL_BIGINT) : type;
}

static void bind_average(SolAggregateBinding *binding) {
    const SolType *type = bind_total(binding);
    if (type->id == SOL_DECIMAL)
        binding->call.type = sol_type_decimal(SOL_MIN(type->precision + AVERAGE_EXTRA_DIGITS, SOL_MAX_PRECISION),
                                              SOL_MIN(type->scale + AVERAGE_EXTRA_DIGITS, SOL_MAX_PRECISION));
    else
        binding->call.type = sol_type(sol_type_is_numeric(type) ? SOL_DOUBLE : type->id);
}

/* The average of one argument over the rows where neither is NULL. */
static void bind_paired_average(SolAggregateBinding *binding, size_t averaged) {
    SolContext *context = binding->context;
    sol_binding_need_number(binding, 0, false);
    sol_binding_need_number(binding, 1, false);
    const SolExpr **args = binding->call.args.items;
    const SolExpr *is_paired = sol_expr_not(context, sol_expr_is_null(context, args[1 - averaged]));
    binding->call.args = SOL_EXPRS(context, sol_expr_case(context, SOL_EXPRS(context, is_paired, args[averaged])));
    bind_average(binding);
}

static void bind_regr_avgx(SolAggregateBinding *binding) { bind_paired_average(binding, 1); }
static void bind_regr_avgy(SolAggregateBinding *binding) { bind_paired_average(binding, 0); }

const SolAggregateEntry sol_sum_entries[] = {
    {"sum", 1, 1, bind_sum, sums, SOL_PLAIN_CALL},
    {"try_sum", 1, 1, bind_sum, try_sums, SOL_PLAIN_CALL},
    {"avg", 1, 1, bind_average, averages, SOL_PLAIN_CALL},
    {"mean", 1, 1, bind_average, averages, SOL_PLAIN_CALL},
    {"try_avg", 1, 1, bind_average, try_averages, SOL_PLAIN_CALL},
    {"regr_avgx", 2, 2, bind_regr_avgx, averages, SOL_PLAIN_CALL},
    {"regr_avgy", 2, 2, bind_regr_avgy, averages, SOL_PLAIN_CALL},
    {0},
};
