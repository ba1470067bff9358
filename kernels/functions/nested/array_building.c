/* Functions that make an array or a struct. */
#include "kernels/functions/nested/nested.h"
#include "kernels/hash.h"

static SolEntries new_result(SolCall *call, size_t capacity) {
    return sol_entries_new(call->arena, call->expr->type, capacity);
}

static void bind_array(SolBinding *binding) {
    const SolType *element = binding->args.count ? sol_bind_unify(binding, 0, 1) : sol_type(SOL_VOID);
    binding->type = sol_type_array(binding->context->arena, element);
}

static SolValue array(SolCall *call, const SolValue *args) {
    SolEntries result = new_result(call, call->arg_count);
    for (size_t i = 0; i < call->arg_count; i++)
        sol_entries_push(&result, &args[i]);
    return sol_entries_value(&result);
}

/* Makes each row of `result` the next `length` entries of `fields`. */
static void point_rows(SolVector *result, size_t rows, const SolVector *fields, size_t length) {
    for (size_t row = 0; row < rows; row++)
        SOL_SLOTS(SolNested, result)[row] = (SolNested){fields, (uint32_t)(row * length), (uint32_t)length};
}

SOL_INLINE void interleave(SolVector *target, size_t stride, const SolVector *source, size_t rows, size_t width) {
    size_t mask = sol_row_mask(source);
    for (size_t row = 0; row < rows; row++)
        memcpy((char *)target->data + row * stride * width, (const char *)source->data + (row & mask) * width, width);
    for (size_t row = 0; target->valid && row < rows; row++)
        target->valid[row * stride] = sol_vector_is_valid(source, row & mask);
}

static bool array_kernel(SolCall *call, const SolVector *args, size_t rows, SolVector *result) {
    size_t length = call->arg_count;
    SolEntries elements = new_result(call, rows * length);
    bool has_nulls = false;
    for (size_t i = 0; i < length; i++)
        has_nulls |= args[i].valid != NULL;
    if (!has_nulls)
        elements.fields->valid = NULL;
    for (size_t i = 0; i < length; i++) {
        SolVector target = sol_vector_slice(elements.fields, i);
        switch (target.type->width) {
        case 4: interleave(&target, length, &args[i], rows, 4); break;
        case 8: interleave(&target, length, &args[i], rows, 8); break;
        case 16: interleave(&target, length, &args[i], rows, 16); break;
        default: interleave(&target, length, &args[i], rows, target.type->width);
        }
    }
    point_rows(result, rows, elements.fields, length);
    return true;
}

static void bind_named_struct(SolBinding *binding) { binding->type = sol_bind_named_fields(binding); }

static SolValue named_struct(SolCall *call, const SolValue *args) {
    SolEntries result = new_result(call, 1);
    for (size_t i = 0; i < result.field_count; i++)
        sol_entries_set(&result, i, 0, &args[2 * i + 1]);
    result.count = 1;
    return sol_entries_value(&result);
}

/* The arguments become the fields as they are. */
static bool named_struct_kernel(SolCall *call, const SolVector *args, size_t rows, SolVector *result) {
    SolVector *fields = SOL_BUFFER(call->arena, SolVector, result->type->field_count);
    for (size_t i = 0; i < result->type->field_count; i++)
        fields[i] = sol_vector_flatten(call->arena, &args[2 * i + 1], rows);
    point_rows(result, rows, fields, 1);
    return true;
}

static void bind_concat(SolBinding *binding) {
    for (size_t i = 0; i < binding->args.count; i++)
        sol_bind_array(binding, i);
    binding->type = sol_bind_unify(binding, 0, 1);
}

static void bind_flatten(SolBinding *binding) {
    binding->type = sol_element_type(sol_bind_array(binding, 0));
    if (binding->type->id != SOL_ARRAY)
        sol_bind_mismatch(binding, 0, "ARRAY of ARRAY");
}

static SolValue flatten(SolCall *call, const SolValue *args) {
    const SolNested *arrays = &args[0].nested;
    size_t length = 0;
    for (size_t i = 0; i < arrays->length; i++) {
        SolValue inner = sol_entry(arrays, 0, i);
        if (inner.is_null)
            return inner;
        length += inner.nested.length;
    }
    SolEntries result = new_result(call, length);
    for (size_t i = 0; i < arrays->length; i++) {
        SolNested inner = sol_entry(arrays, 0, i).nested;
        sol_entries_append(&result, &inner, 0, inner.length);
    }
    return sol_entries_value(&result);
}

static SolValue reverse(SolCall *call, const SolValue *args) {
    SolEntries result = new_result(call, args[0].nested.length);
    for (size_t i = args[0].nested.length; i-- > 0;) {
        SolValue element = sol_entry(&args[0].nested, 0, i);
        sol_entries_push(&result, &element);
    }
    return sol_entries_value(&result);
}

static SolValue shuffle(SolCall *call, const SolValue *args) {
    size_t count = args[0].nested.length;
    uint32_t *positions = SOL_BUFFER(call->arena, uint32_t, count);
    uint64_t seed = call->arg_count > 1 ? (uint64_t)args[1].i64 : call->context->random_seed;
    seed = sol_hash_combine(sol_hash_combine(seed, call->morsel), call->sequence);
    for (size_t i = 0; i < count; i++) {
        sol_watch_step(i);
        size_t other = sol_hash_combine(seed, i) % (i + 1);
        positions[i] = (uint32_t)i;
        SOL_SWAP(positions[i], positions[other]);
    }
    return sol_entries_at(call, &args[0].nested, positions, count);
}

/* The array with `element` at `index`. An index outside it, on either side, is reached through NULLs. */
static SolValue insert_at(SolCall *call, const SolNested *array, int64_t index, const SolValue *element) {
    int64_t length = array->length;
    size_t before = (size_t)SOL_MIN(SOL_MAX(index, 0), length);
    size_t gap = (size_t)(index < 0 ? -index : SOL_MAX(index - length, 0));
    SolEntries result = new_result(call, array->length + gap + 1);
    sol_entries_append(&result, array, 0, before);
    for (size_t i = 0; i <= gap; i++)
        sol_entries_push(&result, i == (index < 0 ? 0 : gap) ? element : &SOL_NULL_VALUE);
    sol_entries_append(&result, array, before, array->length - before);
    return sol_entries_value(&result);
}

static void bind_with_last(SolBinding *binding) {
    sol_bind_with_member(binding, binding->args.count - 1);
    binding->type = sol_bind_type(binding, 0);
}

static SolValue array_append(SolCall *call, const SolValue *args) {
    return args[0].is_null ? args[0] : insert_at(call, &args[0].nested, args[0].nested.length, &args[1]);
}

static SolValue array_prepend(SolCall *call, const SolValue *args) {
    return args[0].is_null ? args[0] : insert_at(call, &args[0].nested, 0, &args[1]);
}

static SolValue array_insert(SolCall *call, const SolValue *args) {
    if (args[0].is_null || args[1].is_null)
        return SOL_NULL_VALUE;
    if (!args[1].i32)
        return sol_fail(call, "INVALID_INDEX_OF_ZERO", "`array_insert` counts from 1, so it cannot insert at 0.");
    int64_t index = args[1].i32 > 0 ? args[1].i32 - 1 : (int64_t)args[0].nested.length + args[1].i32 + 1;
    return insert_at(call, &args[0].nested, index, &args[2]);
}

static SolValue without(SolCall *call, const SolNested *array, const SolValue *unwanted) {
    SolEntries result = new_result(call, array->length);
    for (size_t i = 0; i < array->length; i++) {
        SolValue element = sol_entry(array, 0, i);
        if (!sol_same_value(result.fields->type, &element, unwanted))
            sol_entries_push(&result, &element);
    }
    return sol_entries_value(&result);
}

static void bind_remove(SolBinding *binding) {
    bind_with_last(binding);
    sol_bind_orderable(binding, binding->type);
}

static SolValue array_remove(SolCall *call, const SolValue *args) { return without(call, &args[0].nested, &args[1]); }

static SolValue array_compact(SolCall *call, const SolValue *args) {
    return without(call, &args[0].nested, &SOL_NULL_VALUE);
}

static void bind_repeat(SolBinding *binding) {
    binding->type = sol_type_array(binding->context->arena, sol_bind_type(binding, 0));
}

static SolValue array_repeat(SolCall *call, const SolValue *args) {
    if (args[1].is_null)
        return SOL_NULL_VALUE;
    size_t count = (size_t)SOL_MAX(args[1].i32, 0);
    SolEntries result = new_result(call, count);
    while (result.count < count)
        sol_entries_push(&result, &args[0]);
    return sol_entries_value(&result);
}

/* Each array comes after the name of its field. */
static void bind_zip(SolBinding *binding) {
    SolArena *arena = binding->context->arena;
    const SolType *named = sol_bind_named_fields(binding);
    SolFieldList fields = {0};
    for (size_t i = 0; i < named->field_count; i++) {
        const SolType *type = sol_bind_array(binding, 2 * i + 1);
        if (type->id != SOL_ARRAY)
            sol_bind_mismatch(binding, 2 * i + 1, "ARRAY");
        SOL_PUSH(arena, &fields, (SolField){named->fields[i].name, sol_element_type(type)});
    }
    binding->type = sol_type_array(arena, sol_type_struct(arena, fields.items, fields.count));
}

static SolValue arrays_zip(SolCall *call, const SolValue *args) {
    size_t length = 0;
    for (size_t i = 1; i < call->arg_count; i += 2)
        length = SOL_MAX(length, args[i].nested.length);
    SolEntries rows = sol_entries_new(call->arena, sol_element_type(call->expr->type), length);
    for (size_t field = 0; field < rows.field_count; field++) {
        const SolNested *source = &args[2 * field + 1].nested;
        for (size_t i = 0; i < length; i++) {
            SolValue element = i < source->length ? sol_entry(source, 0, i) : SOL_NULL_VALUE;
            sol_entries_set(&rows, field, i, &element);
        }
    }
    return sol_struct_array(call, rows.fields, 0, length);
}

static const SolFunction functions[] = {
    {"array", "any?... -> array", .body = array, .kernel = array_kernel, .bind = bind_array, .flags = SOL_SEES_NULLS},
    {"named_struct", "any?... -> struct", .body = named_struct, .kernel = named_struct_kernel,
     .bind = bind_named_struct, .flags = SOL_SEES_NULLS | SOL_CHEAP},
    {"concat", "array... -> array", .body = sol_concat_entries, .bind = bind_concat},
    {"flatten", "array -> array", .body = flatten, .bind = bind_flatten},
    {"reverse", "array -> array", .body = reverse, .bind = sol_bind_same_array},
    {"shuffle", "array, bigint? -> array", .body = shuffle, .bind = sol_bind_same_array, .flags = SOL_VOLATILE},
    {"array_append", "array, any -> array", .body = array_append, .bind = bind_with_last, .flags = SOL_SEES_NULLS},
    {"array_prepend", "array, any -> array", .body = array_prepend, .bind = bind_with_last, .flags = SOL_SEES_NULLS},
    {"array_insert", "array, int, any -> array", .body = array_insert, .bind = bind_with_last,
     .flags = SOL_SEES_NULLS | SOL_RAISES},
    {"array_remove", "array, any -> array", .body = array_remove, .bind = bind_remove},
    {"array_compact", "array -> array", .body = array_compact, .bind = sol_bind_same_array},
    {"array_repeat", "any, int -> array", .body = array_repeat, .bind = bind_repeat,
     .flags = SOL_SEES_NULLS | SOL_RAISES},
    {"arrays_zip", "any?... -> array", .body = arrays_zip, .bind = bind_zip},
    {"window_time", "struct -> datetime", .bind = sol_bind_window_time},
    {"window", "datetime, any, any?, any? -> array", .body = sol_time_windows, .bind = sol_bind_time_windows},
    {"sequence", "any, any, any? -> array", .body = sol_integer_sequence, .bind = sol_bind_sequence,
     .flags = SOL_RAISES},
};

const SolFamily sol_array_building_family = SOL_FAMILY("Making arrays and structs", functions);
