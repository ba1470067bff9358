/* Functions that read an array: its size, its elements, and searches in it. */
#include "kernels/expr/mask.h"
#include "kernels/functions/nested/nested.h"
#include "kernels/functions/nested/search.h"
#include "kernels/sort/sort.h"

enum { FEW_ELEMENTS = 48 };

SOL_INLINE SolValue size(SolCall *call SOL_UNUSED, const SolValue *args) {
    return SOL_VALUE(i32, (int32_t)args[0].nested.length);
}
SOL_LOOP(size, int32_t, SolNested)

static void bind_any_array(SolBinding *binding) { sol_bind_array(binding, 0); }

static void bind_element(SolBinding *binding) { binding->type = sol_element_type(sol_bind_array(binding, 0)); }

static void bind_subscript(SolBinding *binding) {
    bind_element(binding);
    binding->args.items[1] = sol_expr_coerce(binding->context, binding->args.items[1], sol_type(SOL_INT));
}

/* A kernel for a body that takes an array and an INT, and gives an element of any width. */
SOL_INLINE bool element_loop(SolCall *call, const SolVector *args, size_t rows, SolVector *result, SolBody *body) {
    return sol_loop(call, args, rows, result, body, result->type->width, sizeof(SolNested), sizeof(int32_t), 0);
}

/* Gathers an element of each array, if they share their fields, which is usual. `first_index` is 0 or 1; with 1, a
 * negative index counts from the end. Declines if an index is out of bounds, unless that `gives_nulls`. */
SOL_INLINE bool gather_elements(SolCall *call, const SolVector *args, size_t rows, SolVector *result,
                                int32_t first_index, bool gives_nulls) {
    const SolNested *arrays = args[0].data;
    const int32_t *indexes = args[1].data;
    size_t array_mask = sol_row_mask(&args[0]);
    size_t index_mask = sol_row_mask(&args[1]);
    const SolNested *sample = arrays;
    while (!sample->length && sample < arrays + ((rows - 1) & array_mask))
        sample++;
    const SolNested filler = *sample;
    const uint8_t *wanted = result->valid;
    uint32_t *restrict positions = SOL_BUFFER(call->arena, uint32_t, rows);
    uint8_t *restrict found = SOL_BUFFER(call->arena, uint8_t, rows);
    bool declines = !filler.length;
    for (size_t row = 0; row < rows; row++) {
        const SolNested *array = &arrays[row & array_mask];
        int32_t given = indexes[row & index_mask];
        uint32_t index = (uint32_t)given + (first_index && given < 0 ? array->length : (uint32_t)-first_index);
        bool is_wanted = !wanted || wanted[row];
        bool is_found = is_wanted & (index < array->length);
        declines |= is_found ? array->fields != filler.fields : is_wanted & (!gives_nulls | (first_index && !given));
        positions[row] = is_found ? array->offset + index : filler.offset;
        found[row] = is_found;
    }
    if (declines)
        return false;
    *result = sol_vector_take(call->arena, filler.fields, positions, rows);
    result->type = call->expr->type;
    result->valid = sol_valid_both(call->arena, result->valid, memchr(found, 0, rows) ? found : NULL, rows);
    return true;
}

SOL_INLINE SolValue subscript(SolCall *call, const SolValue *args) {
    if (SOL_LIKELY((uint32_t)args[1].i32 < args[0].nested.length))
        return sol_entry(&args[0].nested, 0, (uint32_t)args[1].i32);
    if (call->is_try)
        return SOL_NULL_VALUE;
    return sol_fail(call, "INVALID_ARRAY_INDEX",
                    "The index %d is out of bounds: the array has %u elements. get() gives NULL instead.", args[1].i32,
                    args[0].nested.length);
}

static bool subscript_loop(SolCall *call, const SolVector *args, size_t rows, SolVector *result) {
    return gather_elements(call, args, rows, result, 0, call->is_try) ||
           element_loop(call, args, rows, result, subscript);
}

static _Noreturn void raise_index_of_zero(void) {
    sol_raise("INVALID_INDEX_OF_ZERO", "The index 0 is invalid: the first element is 1, and the last is -1.");
}

/* As the call's data, makes an index out of bounds give NULL. */
static const char gives_null;

SOL_INLINE SolValue element_at(SolCall *call, const SolValue *args) {
    int64_t length = args[0].nested.length;
    int64_t index = args[1].i32 < 0 ? length + args[1].i32 : args[1].i32 - 1;
    if (SOL_LIKELY(index >= 0 && index < length))
        return sol_entry(&args[0].nested, 0, (size_t)index);
    if (!args[1].i32)
        raise_index_of_zero();
    if (call->data == &gives_null)
        return SOL_NULL_VALUE;
    return sol_fail(call, "INVALID_ARRAY_INDEX_IN_ELEMENT_AT",
                    "The index %d is out of bounds: the array has %u elements. try_element_at() gives NULL instead.",
                    args[1].i32, args[0].nested.length);
}

static bool element_at_loop(SolCall *call, const SolVector *args, size_t rows, SolVector *result) {
    return gather_elements(call, args, rows, result, 1, call->data == &gives_null) ||
           element_loop(call, args, rows, result, element_at);
}

/* The index 0 is an error even here, so this cannot be an ordinary try_ function, which never raises. */
static void bind_try_element(SolBinding *binding) {
    bind_subscript(binding);
    const SolValue *index = sol_bind_known(binding, 1);
    binding->can_raise = !index || !index->i32;
}

static void bind_search(SolBinding *binding) {
    sol_bind_with_member(binding, 1);
    sol_bind_orderable(binding, sol_bind_type(binding, 1));
}

static void bind_contains(SolBinding *binding) {
    if (sol_bind_type(binding, 0)->id == SOL_VOID || sol_bind_type(binding, 1)->id == SOL_VOID)
        sol_raise("DATATYPE_MISMATCH.NULL_TYPE", "`array_contains` cannot take an untyped NULL.");
    bind_search(binding);
}

SOL_INLINE bool has_null(const SolNested *array) {
    return array->length && array->fields->valid && memchr(array->fields->valid + array->offset, 0, array->length);
}

SOL_INLINE SolValue array_contains(SolCall *call SOL_UNUSED, const SolValue *args) {
    bool found = sol_find_entry(&args[0].nested, &args[1]) >= 0;
    return !found && has_null(&args[0].nested) ? SOL_NULL_VALUE : SOL_VALUE(boolean, found);
}

static bool has_search_kernel(const SolType *type) {
    return type->layout == SOL_LAYOUT_I32 || type->layout == SOL_LAYOUT_I64 || type->layout == SOL_LAYOUT_STRING;
}

static bool array_contains_loop(SolCall *call, const SolVector *args, size_t rows, SolVector *result) {
    if (!has_search_kernel(args[1].type))
        return sol_loop(call, args, rows, result, array_contains, sizeof(bool), sizeof(SolNested), args[1].type->width,
                        0);
    int64_t *places = SOL_BUFFER(call->arena, int64_t, rows);
    sol_search_kernels()->find(&args[0], &args[1], rows, places);
    const SolNested *arrays = args[0].data;
    uint8_t *found = result->data;
    for (size_t row = 0, array_mask = sol_row_mask(&args[0]); row < rows; row++) {
        found[row] = places[row] != 0;
        if (has_null(&arrays[row & array_mask]))
            sol_result_valid(call, result, rows)[row] &= found[row];
    }
    return true;
}

SOL_INLINE SolValue array_position(SolCall *call SOL_UNUSED, const SolValue *args) {
    return SOL_VALUE(i64, sol_find_entry(&args[0].nested, &args[1]) + 1);
}

static bool array_position_loop(SolCall *call, const SolVector *args, size_t rows, SolVector *result) {
    if (!has_search_kernel(args[1].type))
        return sol_loop(call, args, rows, result, array_position, sizeof(int64_t), sizeof(SolNested),
                        args[1].type->width, 0);
    sol_search_kernels()->find(&args[0], &args[1], rows, result->data);
    return true;
}

static void bind_extreme(SolBinding *binding) {
    bind_element(binding);
    sol_bind_orderable(binding, binding->type);
}

/* sol_value_compare for values that are not NULL, with the common types inlined. */
SOL_INLINE int compare(const SolType *type, const SolValue *a, const SolValue *b) {
    switch (type->layout) {
    case SOL_LAYOUT_I32: return SOL_ORDER(a->i32, b->i32);
    case SOL_LAYOUT_I64: return SOL_ORDER(a->i64, b->i64);
    case SOL_LAYOUT_F64: return sol_double_compare(a->f64, b->f64);
    case SOL_LAYOUT_STRING: return sol_string_compare(&a->string, &b->string);
    default: return sol_value_compare(type, a, b);
    }
}

SOL_INLINE int64_t integer_at(const SolVector *vector, size_t index) {
    return vector->type->layout == SOL_LAYOUT_I32 ? SOL_SLOTS(int32_t, vector)[index]
                                                  : SOL_SLOTS(int64_t, vector)[index];
}

/* Whether the array is not empty, and its elements are all integers of 32 or 64 bits. */
SOL_INLINE bool holds_integers(const SolNested *array) {
    return array->length &&
           (array->fields->type->layout == SOL_LAYOUT_I32 || array->fields->type->layout == SOL_LAYOUT_I64) &&
           !has_null(array);
}

SOL_INLINE SolValue integer_value(const SolType *type, int64_t number) {
    return SOL_VALUE(i128, type->layout == SOL_LAYOUT_I32 ? (uint32_t)number : (uint64_t)number);
}

SOL_INLINE SolValue extreme(const SolType *type, const SolNested *array, int sign) {
    if (holds_integers(array)) {
        int64_t best = integer_at(array->fields, array->offset);
        for (size_t i = 1; i < array->length; i++) {
            int64_t next = integer_at(array->fields, array->offset + i);
            best = sign > 0 ? SOL_MAX(best, next) : SOL_MIN(best, next);
        }
        return integer_value(type, best);
    }
    SolValue best = SOL_NULL_VALUE;
    for (size_t i = 0; i < array->length; i++) {
        SolValue element = sol_entry(array, 0, i);
        if (!element.is_null && (best.is_null || compare(type, &element, &best) == sign))
            best = element;
    }
    return best;
}

static SolValue array_min(SolCall *call, const SolValue *args) {
    return extreme(call->expr->type, &args[0].nested, -1);
}
static SolValue array_max(SolCall *call, const SolValue *args) { return extreme(call->expr->type, &args[0].nested, 1); }

static void bind_join(SolBinding *binding) {
    const SolType *strings = sol_type_array(binding->context->arena, sol_type(SOL_STRING));
    if (sol_type_is_nested(sol_element_type(sol_bind_array(binding, 0))))
        sol_bind_mismatch(binding, 0, "ARRAY<STRING>");
    binding->args.items[0] = sol_expr_coerce(binding->context, binding->args.items[0], strings);
}

/* The string that stands for element `index`, or NULL if it is left out. */
SOL_INLINE const SolString *joined_part(const SolCall *call, const SolValue *args, size_t index) {
    const SolNested *array = &args[0].nested;
    sol_watch_step(index);
    if (sol_vector_is_valid(array->fields, array->offset + index))
        return &SOL_SLOTS(SolString, array->fields)[array->offset + index];
    return call->arg_count > 2 ? &args[2].string : NULL;
}

static SolValue array_join(SolCall *call, const SolValue *args) {
    const SolString *separator = &args[1].string;
    size_t length = 0;
    for (size_t i = 0; i < args[0].nested.length; i++) {
        const SolString *part = joined_part(call, args, i);
        length += part ? (size_t)part->length + separator->length : 0;
    }
    char *buffer = sol_string_buffer(call, length);
    char *end = buffer;
    for (size_t i = 0; i < args[0].nested.length; i++) {
        const SolString *part = joined_part(call, args, i);
        if (part)
            end = mempcpy(mempcpy(end, sol_string_data(part), part->length), sol_string_data(separator),
                          separator->length);
    }
    return sol_string_value(buffer, length - SOL_MIN(length, separator->length));
}

static SolValue slice(SolCall *call, const SolValue *args) {
    SolNested array = args[0].nested;
    if (!args[1].i32)
        return sol_fail(call, "INVALID_PARAMETER_VALUE.START", "`slice` counts from 1, so it cannot start at 0.");
    if (args[2].i32 < 0)
        return sol_fail(call, "INVALID_PARAMETER_VALUE.LENGTH", "`slice` cannot take %d elements.", args[2].i32);
    int64_t first = args[1].i32 < 0 ? (int64_t)array.length + args[1].i32 : args[1].i32 - 1;
    if (first < 0 || first > array.length)
        first = array.length;
    array.offset += (uint32_t)first;
    array.length = SOL_MIN(array.length - (uint32_t)first, (uint32_t)args[2].i32);
    return SOL_VALUE(nested, array);
}

static void bind_sort(SolBinding *binding) {
    sol_bind_same_array(binding);
    sol_bind_orderable(binding, binding->type);
}

typedef struct Order {
    const SolNested *array;
    int sign;
    bool nulls_first;
} Order;

static bool goes_after(void *state, uint32_t first, uint32_t second) {
    const Order *order = state;
    SolValue a = sol_entry(order->array, 0, first);
    SolValue b = sol_entry(order->array, 0, second);
    if (a.is_null || b.is_null)
        return a.is_null != b.is_null && b.is_null == order->nulls_first;
    return compare(order->array->fields->type, &a, &b) == order->sign;
}

/* A number that orders elements as they are ordered, except that longer strings may tie. */
SOL_INLINE int64_t sort_key(const SolVector *vector, size_t slot) {
    if (vector->type->layout == SOL_LAYOUT_STRING) {
        uint64_t first_bytes = sol_load64(sol_string_data(&SOL_SLOTS(SolString, vector)[slot]));
        return (int64_t)(__builtin_bswap64(first_bytes) ^ (UINT64_C(1) << 63));
    }
    if (vector->type->layout != SOL_LAYOUT_F64)
        return integer_at(vector, slot);
    double number = sol_double_canonical(SOL_SLOTS(double, vector)[slot]);
    int64_t bits = (int64_t)sol_load64(&number);
    return bits < 0 ? bits ^ INT64_MAX : bits;
}

static bool has_sort_keys(const SolNested *array) {
    return array->length && (holds_integers(array) || ((array->fields->type->layout == SOL_LAYOUT_STRING ||
                                                        array->fields->type->layout == SOL_LAYOUT_F64) &&
                                                       !has_null(array)));
}

/* Each element's place is the number of keys that go before its own, which takes no branch to count. */
static void place_by_keys(Order *order, uint32_t *positions) {
    const SolNested *array = order->array;
    int64_t keys[FEW_ELEMENTS];
    for (size_t i = 0; i < array->length; i++)
        keys[i] = sort_key(array->fields, array->offset + i) ^ (order->sign < 0 ? -1 : 0);
    for (uint32_t i = 0; i < array->length; i++) {
        size_t place = 0;
        for (uint32_t j = 0; j < array->length; j++)
            place += (keys[j] < keys[i]) | ((keys[j] == keys[i]) & (j < i));
        positions[place] = i;
    }
    for (size_t i = 1; array->fields->type->layout == SOL_LAYOUT_STRING && i < array->length; i++)
        for (size_t j = i;
             j && keys[positions[j - 1]] == keys[positions[j]] && goes_after(order, positions[j - 1], positions[j]);
             j--)
            SOL_SWAP(positions[j - 1], positions[j]);
}

static SolValue sort(SolCall *call, Order order) {
    uint32_t positions[FEW_ELEMENTS];
    size_t count = order.array->length;
    if (count > FEW_ELEMENTS) {
        SolSortColumn elements = {sol_vector_slice(order.array->fields, order.array->offset), order.sign < 0,
                                  order.nulls_first};
        const uint32_t *sorted = sol_sort_rows(call->context, call->arena, &(SolSortKeys){&elements, 1, count});
        return sol_entries_at(call, order.array, sorted, count);
    }
    if (!has_sort_keys(order.array))
        return sol_entries_at(call, order.array, sol_sorted_positions(call, count, goes_after, &order), count);
    place_by_keys(&order, positions);
    return sol_entries_at(call, order.array, positions, count);
}

static SolValue sort_array(SolCall *call, const SolValue *args) {
    return sort(call, (Order){&args[0].nested, args[1].boolean ? 1 : -1, args[1].boolean});
}

static SolValue array_sort(SolCall *call, const SolValue *args) {
    return sort(call, (Order){&args[0].nested, 1, false});
}

static const SolFunction functions[] = {
    {"size", "array -> int", SOL_LOOPED(size), .bind = bind_any_array, .flags = SOL_CHEAP,
     .aliases = "cardinality array_size"},
    {"size", "map -> int", SOL_LOOPED(size), .flags = SOL_CHEAP, .aliases = "cardinality"},
    {"[]", "array, integral -> any", SOL_LOOPED(subscript), .bind = bind_subscript, .flags = SOL_RAISES},
    {"get", "array, int -> any", SOL_LOOPED(subscript), .bind = bind_element, .flags = SOL_TRY},
    {"element_at", "array, integral -> any", SOL_LOOPED(element_at), .bind = bind_subscript, .flags = SOL_RAISES},
    {"try_element_at", "array, integral -> any", SOL_LOOPED(element_at), .bind = bind_try_element, .data = &gives_null},
    {"array_contains", "array, any -> boolean", SOL_LOOPED(array_contains), .bind = bind_contains},
    {"array_position", "array, any -> bigint", SOL_LOOPED(array_position), .bind = bind_search},
    {"array_min", "array -> any", .body = array_min, .bind = bind_extreme},
    {"array_max", "array -> any", .body = array_max, .bind = bind_extreme},
    {"array_join", "array, string, string? -> string", .body = array_join, .bind = bind_join},
    {"slice", "array, int, int -> array", .body = slice, .bind = sol_bind_same_array, .flags = SOL_RAISES},
    {"sort_array", "array, boolean=true -> array", .body = sort_array, .bind = bind_sort},
    {"array_sort", "array -> array", .body = array_sort, .bind = bind_sort},
};

const SolFamily sol_array_family = SOL_FAMILY("Reading and sorting arrays", functions);
