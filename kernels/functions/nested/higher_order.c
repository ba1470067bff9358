/* Functions that take a lambda. The entries of all the rows are laid end to end, so that the lambda runs once over
 * whole vectors. The row engine runs the same code on one row, with the lambda applied to one entry at a time. */
#include "kernels/functions/nested/nested.h"

typedef struct Rows {
    SolCall *call;
    const SolVector *args;
    const SolValue *row_args; /* set in the row engine */
    size_t count;
    SolVector *result;
} Rows;

/* The entries of all the rows, end to end. */
typedef struct Spread {
    SolVector fields[3];
    uint32_t *starts; /* of each row, and last the total */
    size_t count;
} Spread;

static SolNested nested_at(const Rows *rows, size_t arg, size_t row) {
    const SolVector *vector = &rows->args[arg];
    size_t slot = row & sol_row_mask(vector);
    bool is_present = sol_vector_is_valid(rows->result, row) && sol_vector_is_valid(vector, slot);
    return is_present ? SOL_SLOTS(SolNested, vector)[slot] : (SolNested){0};
}

enum { MOST_ENTRIES_AT_ONCE = 1 << 18 };

static void check_count(size_t count) {
    if (count > SOL_MOST_ENTRIES)
        sol_raise(SOL_LIMIT_EXCEEDED, "A lambda cannot run over %zu entries at once.", count);
}

/* Entries that already lie end to end, as a file's do, are not copied. */
static Spread spread(const Rows *rows, size_t arg) {
    SolArena *arena = rows->call->arena;
    const SolType *type = rows->args[arg].type;
    Spread all = {.starts = SOL_BUFFER(arena, uint32_t, rows->count + 1)};
    SolNested first = {0};
    bool is_contiguous = true;
    for (size_t row = 0; row < rows->count; row++) {
        SolNested nested = nested_at(rows, arg, row);
        first = all.count ? first : nested;
        is_contiguous &= !nested.length || (nested.fields == first.fields && nested.offset == first.offset + all.count);
        all.starts[row] = (uint32_t)all.count;
        all.count += nested.length;
    }
    check_count(all.count);
    all.starts[rows->count] = (uint32_t)all.count;
    if (!is_contiguous || !all.count) {
        SolEntries copy = sol_entries_new(arena, type, all.count);
        for (size_t row = 0; row < rows->count; row++) {
            SolNested nested = nested_at(rows, arg, row);
            sol_entries_append(&copy, &nested, 0, nested.length);
        }
        first = sol_entries_value(&copy).nested;
    }
    for (size_t i = 0; i < type->field_count; i++)
        all.fields[i] = sol_vector_slice(&first.fields[i], first.offset);
    return all;
}

/* So that it can be interrupted. */
static SolVector apply_in_stretches(const Rows *rows, size_t index, const SolVector *parameters, const uint32_t *owners,
                                    size_t count) {
    SolCall *call = rows->call;
    const SolExpr *lambda = call->expr->args.items[index];
    SolBatch all = {count, lambda->parameters.count, (SolVector *)parameters};
    SolVector results = sol_vector_new_nulls(call->arena, lambda->args.items[0]->type, count);
    for (size_t first = 0; first < count; first += MOST_ENTRIES_AT_ONCE) {
        sol_check_interrupt(call->context);
        SolBatch some = sol_batch_slice(call->arena, &all, first, SOL_MIN(count - first, MOST_ENTRIES_AT_ONCE));
        SolVector part =
            sol_lambda_map(call, rows->args, index, some.columns, owners ? owners + first : NULL, some.rows);
        sol_vector_write(&results, first, &part, some.rows);
    }
    return results;
}

/* The lambda that is argument `index`, over `count` entries that belong to the rows `owners`. The result is flat. */
static SolVector apply(const Rows *rows, size_t index, const SolVector *parameters, const uint32_t *owners,
                       size_t count) {
    SolCall *call = rows->call;
    const SolExpr *lambda = call->expr->args.items[index];
    if (count > MOST_ENTRIES_AT_ONCE && !rows->row_args)
        return apply_in_stretches(rows, index, parameters, owners, count);
    if (count && !rows->row_args) {
        SolVector results = sol_lambda_map(call, rows->args, index, parameters, owners, count);
        return sol_vector_flatten(call->arena, &results, count);
    }
    SolVector results = sol_vector_new_nulls(call->arena, lambda->args.items[0]->type, count);
    for (size_t i = 0; i < count; i++) {
        SolValue values[3];
        for (size_t j = 0; j < lambda->parameters.count; j++)
            values[j] = sol_vector_get(&parameters[j], i);
        SolValue result = sol_lambda_apply(call, rows->row_args, index, values);
        sol_vector_set(&results, i, &result);
    }
    return results;
}

/* The last argument, over all the entries. An array's lambda may take the element's index too. */
static SolVector apply_to_all(const Rows *rows, Spread *all) {
    SolCall *call = rows->call;
    size_t index = call->arg_count - 1;
    bool takes_index =
        index == 1 && rows->args->type->id == SOL_ARRAY && call->expr->args.items[1]->parameters.count > 1;
    uint32_t *owners = call->captured_count ? SOL_BUFFER(call->arena, uint32_t, all->count) : NULL;
    if (takes_index)
        all->fields[1] = sol_vector_new(call->arena, sol_type(SOL_INT), all->count);
    for (size_t row = 0; (owners || takes_index) && row < rows->count; row++)
        for (uint32_t i = all->starts[row]; i < all->starts[row + 1]; i++) {
            if (owners)
                owners[i] = (uint32_t)row;
            if (takes_index)
                SOL_SLOTS(uint32_t, &all->fields[1])[i] = i - all->starts[row];
        }
    return apply(rows, index, all->fields, owners, all->count);
}

static void give_entries(const Rows *rows, const Spread *all) {
    const SolVector *fields = sol_arena_copy(rows->call->arena, all->fields, sizeof all->fields);
    SolNested *results = rows->result->data;
    for (size_t row = 0; row < rows->count; row++)
        results[row] = (SolNested){fields, all->starts[row], all->starts[row + 1] - all->starts[row]};
}

static void map_field(const Rows *rows, size_t field) {
    Spread all = spread(rows, 0);
    all.fields[field] = apply_to_all(rows, &all);
    give_entries(rows, &all);
}

static void transform(const Rows *rows) { map_field(rows, 0); }
static void transform_values(const Rows *rows) { map_field(rows, 1); }

static void transform_keys(const Rows *rows) {
    map_field(rows, 0);
    for (size_t row = 0; row < rows->count; row++)
        sol_checked_map(rows->call, SOL_VALUE(nested, SOL_SLOTS(SolNested, rows->result)[row]));
}

static void filter(const Rows *rows) {
    Spread all = spread(rows, 0);
    SolVector passes = apply_to_all(rows, &all);
    uint32_t *kept = SOL_BUFFER(rows->call->arena, uint32_t, all.count + 1);
    uint32_t count = 0;
    for (size_t row = 0, i = 0; row < rows->count; row++) {
        all.starts[row] = count;
        for (; i < all.starts[row + 1]; i++) {
            kept[count] = (uint32_t)i;
            count += sol_vector_is_valid(&passes, i) & (SOL_SLOTS(uint8_t, &passes)[i] != 0);
        }
    }
    all.starts[rows->count] = count;
    for (size_t i = 0; i < rows->result->type->field_count; i++)
        all.fields[i] = sol_vector_take(rows->call->arena, &all.fields[i], kept, count);
    give_entries(rows, &all);
}

static void zip_with(const Rows *rows) {
    SolArena *arena = rows->call->arena;
    Spread all = {.starts = SOL_NEW_ARRAY(arena, uint32_t, rows->count + 1)};
    for (size_t row = 0; row < rows->count; row++) {
        all.count += SOL_MAX(nested_at(rows, 0, row).length, nested_at(rows, 1, row).length);
        all.starts[row + 1] = (uint32_t)all.count;
    }
    for (size_t side = 0; side < 2; side++) {
        SolEntries padded = sol_entries_new(arena, rows->args[side].type, all.count);
        for (size_t row = 0; row < rows->count; row++) {
            SolNested array = nested_at(rows, side, row);
            sol_entries_append(&padded, &array, 0, array.length);
            while (padded.count < all.starts[row + 1])
                sol_entries_push(&padded, &SOL_NULL_VALUE);
        }
        all.fields[side] = padded.fields[0];
    }
    all.fields[0] = apply_to_all(rows, &all);
    give_entries(rows, &all);
}

/* Appends each key of a row's two maps, with the value that it has in each. */
static void align_maps(const Rows *rows, size_t row, Spread *all) {
    SolNested maps[] = {nested_at(rows, 0, row), nested_at(rows, 1, row)};
    SolDistinct keys = sol_distinct_new(rows->call->arena, rows->args->type, (size_t)maps[0].length + maps[1].length);
    for (size_t side = 0; side < 2; side++)
        for (size_t i = 0; i < maps[side].length; i++) {
            SolValue key = sol_entry(&maps[side], 0, i);
            SolValue value = sol_entry(&maps[side], 1, i);
            size_t place = all->count + sol_distinct_add(&keys, &key);
            sol_vector_set(&all->fields[0], place, &key);
            sol_vector_set(&all->fields[1 + side], place, &value);
        }
    all->count += keys.values.count;
    all->starts[row + 1] = (uint32_t)all->count;
}

static void map_zip_with(const Rows *rows) {
    SolArena *arena = rows->call->arena;
    Spread all = {.starts = SOL_NEW_ARRAY(arena, uint32_t, rows->count + 1)};
    size_t most = 0;
    for (size_t row = 0; row < rows->count; row++)
        most += (size_t)nested_at(rows, 0, row).length + nested_at(rows, 1, row).length;
    check_count(most);
    for (size_t i = 0; i < 3; i++)
        all.fields[i] = sol_vector_new_nulls(arena, rows->args[i == 2].type->fields[i > 0].type, most);
    for (size_t row = 0; row < rows->count; row++)
        align_maps(rows, row, &all);
    all.fields[1] = apply_to_all(rows, &all);
    give_entries(rows, &all);
}

static void scatter(SolVector *target, const SolVector *source, const uint32_t *positions, size_t count) {
    sol_scatter(target->data, source->data, positions, count, target->type->width);
    for (size_t i = 0; i < count; i++)
        target->valid[positions[i]] = sol_vector_is_valid(source, i);
}

static size_t present_rows(const Rows *rows, uint32_t *positions) {
    size_t count = 0;
    for (size_t row = 0; row < rows->count; row++) {
        positions[count] = (uint32_t)row;
        count += sol_vector_is_valid(rows->args, row & sol_row_mask(rows->args));
    }
    return count;
}

/* Round i folds element i into the accumulator of every row that is still that long. */
static void aggregate(const Rows *rows) {
    SolArena *arena = rows->call->arena;
    Spread all = spread(rows, 0);
    SolVector accumulators = sol_vector_new_nulls(arena, rows->args[1].type, rows->count);
    sol_vector_write(&accumulators, 0, &rows->args[1], rows->count);
    uint32_t *active = SOL_BUFFER(arena, uint32_t, 2 * rows->count);
    uint32_t *positions = active + rows->count;
    size_t count = present_rows(rows, active);
    for (uint32_t round = 0; count; round++) {
        size_t left = 0;
        for (size_t i = 0; i < count; i++) {
            uint32_t row = active[i];
            active[left] = row;
            positions[left] = all.starts[row] + round;
            left += positions[left] < all.starts[row + 1];
        }
        count = left;
        SolVector parameters[] = {sol_vector_take(arena, &accumulators, active, count),
                                  sol_vector_take(arena, all.fields, positions, count)};
        SolVector folded = apply(rows, 2, parameters, active, count);
        scatter(&accumulators, &folded, active, count);
        sol_check_interrupt(rows->call->context);
    }
    count = present_rows(rows, active);
    SolVector results = sol_vector_take(arena, &accumulators, active, count);
    if (rows->call->arg_count > 3)
        results = apply(rows, 3, &results, active, count);
    *rows->result = sol_vector_new_nulls(arena, rows->result->type, rows->count);
    scatter(rows->result, &results, active, count);
}

static SolValue run_on_row(SolCall *call, const SolValue *args, void (*function)(const Rows *rows)) {
    SolVector vectors[2];
    for (size_t i = 0; i < 2 && call->expr->args.items[i]->kind != SOL_EXPR_LAMBDA; i++)
        vectors[i] = sol_vector_constant(call->arena, sol_arg_type(call, i), &args[i]);
    SolVector result = sol_vector_new(call->arena, call->expr->type, 1);
    function(&(Rows){call, vectors, args, 1, &result});
    return sol_vector_get(&result, 0);
}

#define BODY_AND_KERNEL(function)                                                                                      \
    static SolValue function##_body(SolCall *call, const SolValue *args) { return run_on_row(call, args, function); }  \
    static bool function##_kernel(SolCall *call, const SolVector *args, size_t rows, SolVector *result) {              \
        function(&(Rows){call, args, NULL, rows, result});                                                             \
        return true;                                                                                                   \
    }
#define BOTH(function) .body = function##_body, .kernel = function##_kernel

BODY_AND_KERNEL(transform)
BODY_AND_KERNEL(transform_keys)
BODY_AND_KERNEL(transform_values)
BODY_AND_KERNEL(filter)
BODY_AND_KERNEL(zip_with)
BODY_AND_KERNEL(map_zip_with)
BODY_AND_KERNEL(aggregate)

/* For exists and forall, `data` points to the answer that one element can decide. */
static const bool decided_by_true = true;
static const bool decided_by_false = false;

static SolValue quantify(SolCall *call, const SolValue *args) {
    bool deciding = *(const bool *)call->data;
    SolValue answer = SOL_VALUE(boolean, !deciding);
    for (size_t i = 0; i < args[0].nested.length; i++) {
        SolValue element = sol_entry(&args[0].nested, 0, i);
        SolValue test = sol_lambda_apply(call, args, 1, &element);
        if (test.is_null)
            answer = test;
        else if (test.boolean == deciding)
            return test;
    }
    return answer;
}

/* Declines a lambda that can raise, since it must not see the elements after the deciding one. */
static bool quantify_kernel(SolCall *call, const SolVector *args, size_t count, SolVector *result) {
    if (call->expr->args.items[1]->args.items[0]->can_raise)
        return false;
    bool deciding = *(const bool *)call->data;
    Rows rows = {call, args, NULL, count, result};
    Spread all = spread(&rows, 0);
    SolVector tests = apply_to_all(&rows, &all);
    for (size_t row = 0; row < count; row++) {
        bool is_decided = false;
        bool has_null = false;
        for (size_t i = all.starts[row]; i < all.starts[row + 1]; i++) {
            has_null |= !sol_vector_is_valid(&tests, i);
            is_decided |= sol_vector_is_valid(&tests, i) & (SOL_SLOTS(uint8_t, &tests)[i] == deciding);
        }
        SOL_SLOTS(bool, result)[row] = is_decided == deciding;
        if (has_null && !is_decided)
            sol_result_valid(call, result, count)[row] = 0;
    }
    return true;
}

typedef struct Comparator {
    SolCall *call;
    const SolValue *args;
} Comparator;

/* Asks as Java's sort does, with the later element first, so that one-sided comparators agree. */
static bool goes_after(void *state, uint32_t first, uint32_t second) {
    const Comparator *comparator = state;
    const SolNested *array = &comparator->args[0].nested;
    SolValue pair[] = {sol_entry(array, 0, second), sol_entry(array, 0, first)};
    SolValue order = sol_lambda_apply(comparator->call, comparator->args, 1, pair);
    if (order.is_null)
        sol_raise("COMPARATOR_RETURNS_NULL", "The comparator of `array_sort` gave NULL.");
    return order.i32 < 0;
}

static SolValue array_sort(SolCall *call, const SolValue *args) {
    size_t count = args[0].nested.length;
    return sol_entries_at(call, &args[0].nested,
                          sol_sorted_positions(call, count, goes_after, &(Comparator){call, args}), count);
}

static const SolType *last_lambda_type(const SolBinding *binding) {
    return binding->args.items[binding->args.count - 1]->args.items[0]->type;
}

/* Makes the lambda give `type`, to which its body must widen. */
static void require_result(SolBinding *binding, size_t index, const SolType *type) {
    const SolExpr *lambda = binding->args.items[index];
    const SolExpr *body = lambda->args.items[0];
    const SolType *common = sol_member_type(binding->context, type, body->type);
    if (!common || !sol_type_equal(common, type))
        sol_raise("DATATYPE_MISMATCH.UNEXPECTED_INPUT_TYPE", "The lambda of `%s` must give %s, not %s.",
                  binding->function->name, sol_type_label(binding->context->arena, type),
                  sol_type_label(binding->context->arena, body->type));
    binding->args.items[index] =
        sol_expr_lambda(binding->context, lambda->parameters, sol_expr_cast(binding->context, body, type));
}

static void bind_to_array(SolBinding *binding) {
    for (size_t i = 0; i + 1 < binding->args.count; i++)
        sol_bind_array(binding, i);
    binding->type = sol_type_array(binding->context->arena, last_lambda_type(binding));
}

static void bind_test(SolBinding *binding) {
    const SolType *type = sol_bind_array(binding, 0);
    require_result(binding, 1, sol_type(SOL_BOOLEAN));
    binding->type = binding->type ? binding->type : type;
}

static void bind_map_test(SolBinding *binding) {
    sol_bind_map(binding, 0);
    bind_test(binding);
}

static void bind_sort(SolBinding *binding) {
    sol_bind_same_array(binding);
    require_result(binding, 1, sol_type(SOL_INT));
}

static void bind_aggregate(SolBinding *binding) {
    sol_bind_array(binding, 0);
    require_result(binding, 2, sol_bind_type(binding, 1));
    binding->type = last_lambda_type(binding);
}

static void bind_keys(SolBinding *binding) {
    binding->type = sol_bind_map_type(binding, last_lambda_type(binding), sol_bind_map(binding, 0)->fields[1].type);
}

/* The maps take the key type that their lambda was given. */
static void bind_values(SolBinding *binding) {
    const SolType *key = binding->args.items[binding->args.count - 1]->parameters.items[0].type;
    for (size_t i = 0; i + 1 < binding->args.count; i++) {
        const SolType *type = sol_bind_map_type(binding, key, sol_bind_map(binding, i)->fields[1].type);
        binding->args.items[i] = sol_expr_coerce(binding->context, binding->args.items[i], type);
    }
    binding->type = sol_bind_map_type(binding, key, last_lambda_type(binding));
}

static const SolFunction functions[] = {
    {"transform", "array, lambda -> array", BOTH(transform), .bind = bind_to_array},
    {"filter", "array, lambda -> array", BOTH(filter), .bind = bind_test},
    {"exists", "array, lambda -> boolean", .body = quantify, .kernel = quantify_kernel, .bind = bind_test,
     .data = &decided_by_true},
    {"forall", "array, lambda -> boolean", .body = quantify, .kernel = quantify_kernel, .bind = bind_test,
     .data = &decided_by_false},
    {"aggregate", "array, any, lambda, lambda? -> any", BOTH(aggregate), .bind = bind_aggregate,
     .flags = SOL_SEES_NULLS, .aliases = "reduce"},
    {"zip_with", "array, array, lambda -> array", BOTH(zip_with), .bind = bind_to_array},
    {"array_sort", "array, lambda -> array", .body = array_sort, .bind = bind_sort, .flags = SOL_RAISES},
    {"transform_keys", "map, lambda -> map", BOTH(transform_keys), .bind = bind_keys, .flags = SOL_RAISES},
    {"transform_values", "map, lambda -> map", BOTH(transform_values), .bind = bind_values},
    {"map_filter", "map, lambda -> map", BOTH(filter), .bind = bind_map_test},
    {"map_zip_with", "map, map, lambda -> map", BOTH(map_zip_with), .bind = bind_values},
};

const SolFamily sol_lambda_family = SOL_FAMILY("Functions that take a lambda", functions);
