/* percentile, median, percentile_cont and percentile_disc, which keep every value; and approx_percentile. */
#include "kernels/aggregate/bind.h"
#include "kernels/aggregate/loops.h"
#include "kernels/aggregate/ordinal.h"
#include "kernels/aggregate/sketch.h"
#include "kernels/sort/sort.h"

#include <math.h>

enum { DEFAULT_ACCURACY = 10000 };

static const SolAggregateFunction discrete, discrete_of_counts;

/* One fraction's result. */
typedef SolValue Percentile(const SolRanked *ranked, const SolType *type, double fraction);

static SolValue for_each_fraction(SolArena *arena, const SolRanked *ranked, Percentile *percentile) {
    const SolAggregateCall *call = ranked->call;
    const SolAggregateParameters *parameters = sol_parameters(call);
    if (!ranked->count || !parameters->fraction_count)
        return SOL_NULL_VALUE;
    if (call->type->id != SOL_ARRAY)
        return percentile(ranked, call->type, parameters->fractions[0]);
    SolVector *elements = sol_nested_new_fields(arena, call->type, parameters->fraction_count);
    for (size_t i = 0; i < parameters->fraction_count; i++) {
        SolValue value = percentile(ranked, elements->type, parameters->fractions[i]);
        sol_vector_set(elements, i, &value);
    }
    return (SolValue){.nested = {.fields = elements, .length = (uint32_t)parameters->fraction_count}};
}

/* An exact state is a buffer of ordinals, or of these if the call has frequencies. */
typedef struct Repeated {
    int64_t ordinal;
    int64_t frequency;
} Repeated;

static bool has_frequencies(const SolAggregateCall *call) {
    return call->input_types.count > 1 || call->function->takes_counts;
}

static void exact_update(const SolAggregateCall *call, SolArena *arena, void *state, const SolValue *args) {
    Repeated item = {sol_ordinal(sol_input_type(call, 0), args), has_frequencies(call) ? args[1].i64 : 1};
    if (item.frequency < 0)
        sol_raise("NEGATIVE_VALUES_IN_FREQUENCY_EXPRESSION", "A frequency of `percentile` is %lld, which is negative.",
                  (long long)item.frequency);
    size_t size = has_frequencies(call) ? sizeof item : sizeof item.ordinal;
    if (item.frequency)
        memcpy(sol_buffer_extend(arena, state, size), &item, size);
}

static bool exact_update_batch(const SolAggregateCall *call, const SolUpdate *update) {
    if (has_frequencies(call))
        return false;
    const int64_t *ordinals = sol_ordinals(update->scratch, update->args[0], update->rows);
    const SolContext *context = sol_parameters(call)->context;
    SolStates states = update->states;
    if (update->few->count == 1) {
        size_t size = update->rows * sizeof *ordinals;
        memcpy(sol_buffer_extend_lasting(context, update->arena, sol_state_at(states, 0), size), ordinals, size);
        return true;
    }
    for (size_t row = 0, rows = update->rows; row < rows; row++)
        *(int64_t *)sol_buffer_extend_lasting(context, update->arena, sol_state_at(states, row), sizeof *ordinals) =
            ordinals[row];
    return true;
}

static uint64_t exact_count(const SolAggregateCall *call, const SolStateBuffer *buffer) {
    if (!has_frequencies(call))
        return buffer->length / sizeof(int64_t);
    int64_t count = 0;
    for (size_t i = 0; i < buffer->length / sizeof(Repeated); i++)
        if (__builtin_add_overflow(count, ((const Repeated *)buffer->bytes)[i].frequency, &count))
            sol_raise("ARITHMETIC_OVERFLOW", "The frequencies of `percentile` add up to more than a BIGINT holds.");
    return (uint64_t)count;
}

static int64_t find_repeated(const SolRanked *ranked, uint64_t rank, SOL_UNUSED bool is_next) {
    const Repeated *item = (const Repeated *)sol_buffer_of(ranked->state)->bytes;
    while (rank >= (uint64_t)item->frequency)
        rank -= (uint64_t)item++->frequency;
    return item->ordinal;
}

/* Selecting leaves the greater values after the one that it finds. */
static int64_t find_by_selecting(const SolRanked *ranked, uint64_t rank, bool is_next) {
    int64_t *items = (int64_t *)sol_buffer_of(ranked->state)->bytes;
    return is_next ? sol_aggregate_loops_kernels()->range(items + rank, NULL, ranked->count - rank).min
                   : sol_ordinals_select(sol_parameters(ranked->call)->context, items, ranked->count, rank);
}

static double value_at(const SolRanked *ranked, uint64_t rank, bool is_next) {
    return sol_ordinal_to_double(sol_input_type(ranked->call, 0), ranked->find(ranked, rank, is_next));
}

static SolValue exact_percentile(const SolRanked *ranked, const SolType *type, double fraction) {
    const SolAggregateCall *call = ranked->call;
    bool is_discrete = call->function == &discrete || call->function == &discrete_of_counts;
    uint64_t last = ranked->count - 1;
    double position = is_discrete ? fmax(ceil(fraction * (double)(last + 1)) - 1, 0) : fraction * (double)last;
    uint64_t lower = SOL_MIN((uint64_t)position, last);
    size_t count = position > (double)lower && lower < last ? 2 : 1;
    bool descends = sol_parameters(call)->order.count && sol_parameters(call)->order.items[0].descending;
    uint64_t rank = descends ? last - lower - (count - 1) : lower;
    double values[2] = {value_at(ranked, rank, false)};
    values[1] = count == 1 ? values[0] : value_at(ranked, rank + 1, true);
    if (count == 1 || values[0] == values[1])
        return sol_value_from_double(type, values[0]);
    double above = position - (double)lower;
    return sol_value_from_double(type, ((double)(lower + 1) - position) * values[descends] + above * values[!descends]);
}

static void sort_repeated(const SolAggregateCall *call, SolArena *arena, SolStateBuffer *buffer) {
    SolArenaMark mark = sol_arena_mark(arena);
    size_t count = buffer->length / sizeof(Repeated);
    Repeated *items = (Repeated *)buffer->bytes;
    Repeated *unsorted = SOL_BUFFER(arena, Repeated, count);
    SolSortColumn ordinals = {.values = sol_vector_new(arena, sol_type(SOL_BIGINT), count)};
    for (size_t i = 0; i < count; i++) {
        sol_aggregate_step(call, i);
        unsorted[i] = items[i];
        SOL_SLOTS(int64_t, &ordinals.values)[i] = items[i].ordinal;
    }
    const uint32_t *order = sol_sort_rows(sol_parameters(call)->context, arena, &(SolSortKeys){&ordinals, 1, count});
    for (size_t i = 0; i < count; i++) {
        sol_aggregate_step(call, i);
        items[i] = unsorted[order[i]];
    }
    sol_arena_rewind(arena, mark);
}

static SolValue exact_by_rank(SolArena *arena, const SolRanked *ranked) {
    return for_each_fraction(arena, ranked, exact_percentile);
}

static SolValue exact_result(const SolAggregateCall *call, SolArena *arena, void *state) {
    SolStateBuffer *buffer = sol_buffer_of(state);
    if (!buffer)
        return SOL_NULL_VALUE;
    if (has_frequencies(call))
        sort_repeated(call, arena, buffer);
    SolRanked ranked = {exact_count(call, buffer), has_frequencies(call) ? find_repeated : find_by_selecting, call,
                        state};
    return exact_by_rank(arena, &ranked);
}

static void approximate_update(const SolAggregateCall *call, SolArena *arena, void *state, const SolValue *args) {
    sol_sketch_add(arena, state, sol_parameters(call)->number, sol_ordinal(sol_input_type(call, 0), args));
}

static bool approximate_update_batch(const SolAggregateCall *call, const SolUpdate *update) {
    const int64_t *ordinals = sol_ordinals(update->scratch, update->args[0], update->rows);
    int64_t accuracy = sol_parameters(call)->number;
    SolStates states = update->states;
    for (size_t row = 0, rows = update->rows; row < rows; row++)
        sol_sketch_add(update->arena, sol_state_at(states, row), accuracy, ordinals[row]);
    return true;
}

static void approximate_merge(const SolAggregateCall *call, SolArena *arena, void *target, const void *source) {
    sol_sketch_merge(arena, target, source, sol_parameters(call)->number);
}

static SolValue approximate_percentile(const SolRanked *ranked, const SolType *type, double fraction) {
    uint64_t rank = (uint64_t)fmax(ceil(fraction * (double)ranked->count), 1);
    return sol_value_from_double(type, value_at(ranked, SOL_MIN(rank, ranked->count) - 1, false));
}

static SolValue approximate_by_rank(SolArena *arena, const SolRanked *ranked) {
    return for_each_fraction(arena, ranked, approximate_percentile);
}

static int64_t find_in_sketch(const SolRanked *ranked, uint64_t rank, SOL_UNUSED bool is_next) {
    return sol_sketch_find(sol_parameters(ranked->call)->context, ranked->state, rank + 1);
}

static SolValue approximate_result(const SolAggregateCall *call, SolArena *arena, void *state) {
    uint64_t count = sol_buffer_length(state) ? sol_sketch_count(state) : 0;
    return approximate_by_rank(arena, &(SolRanked){count, find_in_sketch, call, state});
}

#define EXACT(function_name, ...)                                                                                      \
    {                                                                                                                  \
        .name = (function_name), .state_size = sizeof(SolBufferLink), .grows = true, .keeps_rows = true,               \
        .is_holistic = true, .update = exact_update, .merge = sol_merge_by_appending, .result = exact_result,          \
        .result_by_rank = exact_by_rank, .update_batch = exact_update_batch, __VA_ARGS__                               \
    }

static const SolAggregateFunction continuous_of_counts = EXACT("percentile", .takes_counts = true);
static const SolAggregateFunction discrete_of_counts = EXACT("percentile_disc", .takes_counts = true);
static const SolAggregateFunction continuous = EXACT("percentile", .over_distinct = &continuous_of_counts);
static const SolAggregateFunction discrete = EXACT("percentile_disc", .over_distinct = &discrete_of_counts);

static const SolAggregateFunction approximate = {
    .name = "approx_percentile",
    .state_size = sizeof(SolSketch),
    .grows = true,
    .marks = true,
    .is_holistic = true,
    .update = approximate_update,
    .merge = approximate_merge,
    .result = approximate_result,
    .result_by_rank = approximate_by_rank,
    .update_batch = approximate_update_batch,
};

static double checked_fraction(const SolAggregateBinding *binding, SolValue value) {
    if (value.is_null)
        sol_raise("DATATYPE_MISMATCH.UNEXPECTED_NULL", "The percentage of `%s` must not be NULL.",
                  binding->entry->name);
    if (!(value.f64 >= 0 && value.f64 <= 1))
        sol_raise("DATATYPE_MISMATCH.VALUE_OUT_OF_RANGE", "The percentage of `%s` must be from 0.0 to 1.0.",
                  binding->entry->name);
    return value.f64;
}

/* Takes the fractions from `argument`, and gives the call the type `type` or an array of it. */
static SolAggregateParameters *bind_fractions(SolAggregateBinding *binding, size_t argument, const SolType *type) {
    SolArena *arena = binding->context->arena;
    const SolType *given = binding->request->args.items[argument]->type;
    bool is_array = given->id == SOL_ARRAY;
    if (!is_array && !sol_type_is_numeric(given) && given->id != SOL_STRING && given->id != SOL_VOID)
        sol_binding_reject(binding, argument, "a DOUBLE or an array of them");
    const SolType *wanted = is_array ? sol_type_array(arena, sol_type(SOL_DOUBLE)) : sol_type(SOL_DOUBLE);
    SolValue value = sol_binding_constant(binding, argument, wanted);
    bool has_elements = is_array && !value.is_null;
    size_t count = has_elements ? value.nested.length : 1;
    double *fractions = SOL_BUFFER(arena, double, count);
    for (size_t i = 0; i < count; i++)
        fractions[i] = checked_fraction(binding, has_elements ? sol_nested_get(&value.nested, 0, i) : value);

    SolAggregateParameters *parameters = sol_binding_parameters(binding);
    parameters->fractions = fractions;
    parameters->fraction_count = count;
    binding->call.type = is_array ? sol_type_array(arena, type) : type;
    return parameters;
}

/* Returns the type of one result. */
static const SolType *bind_exact_input(SolAggregateBinding *binding) {
    sol_binding_need_number(binding, 0, true);
    const SolType *type = sol_argument_type(&binding->call, 0);
    return sol_type(sol_type_is_numeric(type) ? SOL_DOUBLE : type->id);
}

static void bind_percentile(SolAggregateBinding *binding) {
    SolExprList *args = &binding->call.args;
    bind_fractions(binding, 1, bind_exact_input(binding));
    if (args->count == 3) {
        if (!sol_type_is_integer(sol_argument_type(&binding->call, 2)))
            sol_binding_reject(binding, 2, "an integer");
        sol_binding_cast(binding, 2, sol_type(SOL_BIGINT));
        args->items[1] = args->items[2];
    }
    args->count--;
}

static void bind_median(SolAggregateBinding *binding) {
    static const double half = 0.5;
    SolAggregateParameters *parameters = sol_binding_parameters(binding);
    parameters->text = ", 0.5";
    parameters->fractions = &half;
    parameters->fraction_count = 1;
    binding->call.type = bind_exact_input(binding);
}

static void bind_within_group(SolAggregateBinding *binding) {
    sol_binding_take_ordering(binding);
    bind_fractions(binding, 0, bind_exact_input(binding));
}

static void bind_approximate(SolAggregateBinding *binding) {
    sol_binding_need_measure(binding, 0);
    int64_t accuracy = sol_binding_integer(binding, 2, DEFAULT_ACCURACY, 1, INT32_MAX);
    if (binding->context->settings.exact_percentiles == SOL_ON)
        accuracy = INT32_MAX;
    bind_fractions(binding, 1, sol_argument_type(&binding->call, 0))->number = accuracy;
    binding->call.args.count = 1;
}

const SolAggregateEntry sol_percentile_entries[] = {
    {"percentile", 2, 3, bind_percentile, &continuous, SOL_PLAIN_CALL},
    {"median", 1, 1, bind_median, &continuous, SOL_PLAIN_CALL},
    {"percentile_cont", 1, 1, bind_within_group, &continuous, SOL_MUST_ORDER},
    {"percentile_disc", 1, 1, bind_within_group, &discrete, SOL_MUST_ORDER},
    {"approx_percentile", 2, 3, bind_approximate, &approximate, SOL_PLAIN_CALL},
    {"percentile_approx", 2, 3, bind_approximate, &approximate, SOL_PLAIN_CALL},
    {0},
};
