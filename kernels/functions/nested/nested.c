/* Building, searching and sorting the entries of nested values. */
#include "kernels/functions/nested/nested.h"

#include "kernels/functions/cast.h"
#include "kernels/functions/variant/variant.h"
#include "kernels/hash.h"

enum { LONGEST_SCAN = 24, LONGEST_INSERTION_SORT = 8 };

const SolFamily *const sol_nested_families[] = {&sol_array_family, &sol_array_building_family, &sol_array_set_family,
                                                &sol_map_family,   &sol_lambda_family,         &sol_json_family,
                                                &sol_csv_family,   &sol_variant_family,        NULL};

bool sol_variant_can_hold(const SolType *type) {
    if (type->id == SOL_MAP && type->fields[0].type->id != SOL_STRING)
        return false;
    for (size_t i = 0; i < type->field_count; i++)
        if (!sol_variant_can_hold(type->fields[i].type))
            return false;
    return sol_type_is_nested(type) || type->id < SOL_TIME;
}

bool sol_type_holds_variant(const SolType *type) {
    bool holds = type->is_variant;
    for (size_t i = 0; !holds && i < type->field_count; i++)
        holds = sol_type_holds_variant(type->fields[i].type);
    return holds;
}

bool sol_type_holds_map(const SolType *type) {
    bool holds = type->id == SOL_MAP;
    for (size_t i = 0; !holds && i < type->field_count; i++)
        holds = sol_type_holds_map(type->fields[i].type);
    return holds;
}

SOL_INLINE long find_slot(const SolNested *nested, const SolValue *value, size_t width) {
    const SolVector *vector = nested->fields;
    for (size_t i = nested->offset; i < nested->offset + nested->length; i++)
        if (!memcmp((const char *)vector->data + i * width, value, width) && sol_vector_is_valid(vector, i))
            return (long)(i - nested->offset);
    return -1;
}

long sol_find_entry(const SolNested *nested, const SolValue *value) {
    if (!nested->length)
        return -1;
    const SolType *type = nested->fields->type;
    if (type->layout == SOL_LAYOUT_I32)
        return find_slot(nested, value, sizeof(int32_t));
    if (type->layout == SOL_LAYOUT_I64)
        return find_slot(nested, value, sizeof(int64_t));
    if (type->layout == SOL_LAYOUT_STRING && value->string.length <= SOL_STRING_INLINE)
        return find_slot(nested, value, sizeof(SolString));
    for (size_t i = 0; i < nested->length; i++) {
        SolValue entry = sol_entry(nested, 0, i);
        if (sol_same_value(type, &entry, value))
            return (long)i;
    }
    return -1;
}

/* Most values are small, so all their parts come from one allocation. */
SolEntries sol_entries_new(SolArena *arena, const SolType *type, size_t capacity) {
    if (capacity > SOL_MOST_ENTRIES)
        sol_raise("COLLECTION_SIZE_LIMIT_EXCEEDED", "An array or map cannot have %zu entries; the most is %d.",
                  capacity, SOL_MOST_ENTRIES);
    size_t padded = sol_round_up(capacity, sizeof(int64_t));
    size_t size = type->field_count * sizeof(SolVector);
    for (size_t i = 0; i < type->field_count; i++)
        size += padded * (type->fields[i].type->width + 1U);
    SolVector *fields = sol_arena_alloc(arena, size);
    uint8_t *next = (uint8_t *)(fields + type->field_count);
    for (size_t i = 0; i < type->field_count; i++) {
        const SolType *field = type->fields[i].type;
        fields[i] = (SolVector){.type = field, .data = next, .valid = next + padded * field->width};
        next = fields[i].valid + padded;
    }
    return (SolEntries){fields, type->field_count, 0};
}

void sol_entries_append(SolEntries *entries, const SolNested *source, size_t first, size_t count) {
    if ((entries->count + count) / SOL_STRETCH_ITEMS > entries->count / SOL_STRETCH_ITEMS)
        sol_check_watched();
    for (size_t i = 0; count && i < entries->field_count; i++) {
        const SolVector *from = &source->fields[i];
        SolVector *to = &entries->fields[i];
        size_t width = to->type->width;
        sol_copy_bytes((char *)to->data + entries->count * width,
                       (const char *)from->data + (source->offset + first) * width, count * width);
        if (from->valid)
            sol_copy_bytes(to->valid + entries->count, from->valid + source->offset + first, count);
        else
            sol_fill_bytes(to->valid + entries->count, 1, count);
    }
    entries->count += count;
}

void sol_entries_grow(SolArena *arena, const SolType *type, SolEntries *entries) {
    if (entries->count < SOL_FIRST_CAPACITY || entries->count & (entries->count - 1))
        return;
    SolNested full = sol_entries_value(entries).nested;
    *entries = sol_entries_new(arena, type, 2 * entries->count);
    sol_entries_append(entries, &full, 0, full.length);
}

SolEntries sol_null_struct(SolArena *arena, const SolType *type) {
    SolEntries row = sol_entries_new(arena, type, 1);
    for (size_t i = 0; i < row.field_count; i++)
        sol_entries_set(&row, i, 0, &SOL_NULL_VALUE);
    row.count = 1;
    return row;
}

SolValue sol_concat_entries(SolCall *call, const SolValue *args) {
    size_t length = 0;
    for (size_t i = 0; i < call->arg_count; i++)
        length += args[i].nested.length;
    SolEntries result = sol_entries_new(call->arena, call->expr->type, length);
    for (size_t i = 0; i < call->arg_count; i++)
        sol_entries_append(&result, &args[i].nested, 0, args[i].nested.length);
    return sol_entries_value(&result);
}

SolValue sol_entries_at(SolCall *call, const SolNested *source, const uint32_t *positions, size_t count) {
    SolEntries picked = sol_entries_new(call->arena, call->expr->type, count);
    for (size_t field = 0; count && field < picked.field_count; field++) {
        const SolVector *from = &source->fields[field];
        SolVector *to = &picked.fields[field];
        sol_gather(to->data, (const char *)from->data + (size_t)source->offset * to->type->width, positions, count,
                   to->type->width);
        if (from->valid)
            sol_gather(to->valid, from->valid + source->offset, positions, count, 1);
        else
            to->valid = NULL;
    }
    picked.count = count;
    return sol_entries_value(&picked);
}

SolValue sol_struct_array(SolCall *call, const SolVector *fields, size_t offset, size_t count) {
    SolEntries structs = sol_entries_new(call->arena, call->expr->type, count);
    for (size_t i = 0; i < count; i++)
        sol_entries_push(&structs, &SOL_VALUE(nested, (SolNested){fields, (uint32_t)(offset + i), 1}));
    return sol_entries_value(&structs);
}

SolDistinct sol_distinct_new(SolArena *arena, const SolType *array_type, size_t capacity) {
    SolDistinct set = {.type = sol_element_type(array_type), .values = sol_entries_new(arena, array_type, capacity)};
    if (capacity > LONGEST_SCAN) {
        set.mask = sol_next_power_of_two(2 * capacity) - 1;
        set.table = SOL_NEW_ARRAY(arena, uint32_t, set.mask + 1);
    }
    return set;
}

/* The slot of the table that holds the value, or where it belongs. */
static uint32_t *probe(const SolDistinct *set, const SolValue *value) {
    SolNested values = sol_entries_value(&set->values).nested;
    for (size_t slot = sol_hash_row(&set->type, value, 1);; slot++) {
        uint32_t *entry = &set->table[slot & set->mask];
        if (!*entry)
            return entry;
        SolValue known = sol_entry(&values, 0, *entry - 1);
        if (sol_same_value(set->type, &known, value))
            return entry;
    }
}

long sol_distinct_find(const SolDistinct *set, const SolValue *value) {
    if (set->table)
        return (long)*probe(set, value) - 1;
    const uint8_t *valid = set->values.fields->valid;
    if (!value->is_null)
        return sol_find_entry(&(SolNested){set->values.fields, 0, (uint32_t)set->values.count}, value);
    const uint8_t *null = memchr(valid, 0, set->values.count);
    return null ? null - valid : -1;
}

size_t sol_distinct_add(SolDistinct *set, const SolValue *value) {
    uint32_t *entry = set->table ? probe(set, value) : NULL;
    long index = entry ? (long)*entry - 1 : sol_distinct_find(set, value);
    if (index >= 0)
        return (size_t)index;
    bool is_zero = !value->is_null && sol_type_is_floating(set->type) &&
                   (set->type->id == SOL_FLOAT ? value->f32 : value->f64) == 0;
    sol_entries_push(&set->values, is_zero ? &SOL_VALUE(i128, 0) : value);
    if (entry)
        *entry = (uint32_t)set->values.count;
    return set->values.count - 1;
}

SolValue sol_checked_map(SolCall *call, SolValue map) {
    SolArenaMark mark = sol_arena_mark(call->arena);
    SolDistinct keys = sol_distinct_new(call->arena, call->expr->type, map.nested.length);
    for (size_t i = 0; i < map.nested.length; i++) {
        sol_entry_step(call->context, i);
        SolValue key = sol_entry(&map.nested, 0, i);
        if (key.is_null)
            sol_raise("NULL_MAP_KEY", "A map's key cannot be NULL.");
        if (sol_distinct_add(&keys, &key) != i)
            sol_raise("DUPLICATED_MAP_KEY", "The map key %s is repeated.", sol_quoted(call, keys.type, &key));
    }
    if (map.nested.length && sol_type_is_floating(keys.type)) {
        keys.values.fields[1] = sol_vector_slice(&map.nested.fields[1], map.nested.offset);
        return sol_entries_value(&keys.values);
    }
    sol_arena_rewind(call->arena, mark);
    return map;
}

typedef struct Sorter {
    const SolContext *context;
    SolGoesAfter *goes_after;
    void *state;
    uint32_t *spare;
} Sorter;

static void merge_sort(const Sorter *sorter, uint32_t *positions, size_t count) {
    if (count <= LONGEST_INSERTION_SORT) {
        for (size_t i = 1; i < count; i++)
            for (size_t j = i; j && sorter->goes_after(sorter->state, positions[j - 1], positions[j]); j--)
                SOL_SWAP(positions[j - 1], positions[j]);
        return;
    }
    size_t half = count / 2;
    merge_sort(sorter, positions, half);
    merge_sort(sorter, positions + half, count - half);
    const uint32_t *left = memcpy(sorter->spare, positions, half * sizeof *positions);
    for (size_t taken = 0, right = half; taken < half;) {
        sol_entry_step(sorter->context, taken + right - half);
        uint32_t *target = &positions[taken + right - half];
        bool right_first = right < count && sorter->goes_after(sorter->state, left[taken], positions[right]);
        *target = right_first ? positions[right++] : left[taken++];
    }
}

uint32_t *sol_sorted_positions(SolCall *call, size_t count, SolGoesAfter *goes_after, void *state) {
    uint32_t *positions = SOL_BUFFER(call->arena, uint32_t, count + count / 2);
    for (size_t i = 0; i < count; i++)
        positions[i] = (uint32_t)i;
    merge_sort(&(Sorter){call->context, goes_after, state, positions + count}, positions, count);
    return positions;
}

static const SolType *type_null(SolBinding *binding, size_t index, const SolType *type) {
    if (sol_bind_type(binding, index)->id == SOL_VOID)
        binding->args.items[index] = sol_expr_null(binding->context, type);
    return sol_bind_type(binding, index);
}

const SolType *sol_bind_array(SolBinding *binding, size_t index) {
    return type_null(binding, index, sol_type_array(binding->context->arena, sol_type(SOL_VOID)));
}

void sol_bind_same_array(SolBinding *binding) { binding->type = sol_bind_array(binding, 0); }

const SolType *sol_bind_map(SolBinding *binding, size_t index) {
    return type_null(binding, index, sol_type_map(binding->context->arena, sol_type(SOL_VOID), sol_type(SOL_VOID)));
}

void sol_bind_orderable(const SolBinding *binding, const SolType *type) {
    if (!sol_type_is_orderable(type))
        sol_raise("DATATYPE_MISMATCH.INVALID_ORDERING_TYPE", "`%s` cannot compare values of type %s.",
                  binding->function->name, sol_type_label(binding->context->arena, type));
}

const SolType *sol_member_type(SolContext *context, const SolType *a, const SolType *b) {
    if ((a->id == SOL_FLOAT && sol_type_is_integer(b)) || (b->id == SOL_FLOAT && sol_type_is_integer(a)))
        return sol_type(SOL_FLOAT);
    return sol_mixes_text(a, b) ? NULL : sol_comparison_type(context, a, b);
}

void sol_bind_with_member(SolBinding *binding, size_t index) {
    SolContext *context = binding->context;
    const SolType *container = sol_bind_array(binding, 0);
    const SolType *own = sol_element_type(container);
    const SolType *other = sol_bind_type(binding, index);
    const SolType *common = sol_member_type(context, own, other);
    if (!common)
        sol_raise(container->id == SOL_MAP ? "DATATYPE_MISMATCH.MAP_FUNCTION_DIFF_TYPES"
                                           : "DATATYPE_MISMATCH.ARRAY_FUNCTION_DIFF_TYPES",
                  "`%s` cannot use %s with %s.", binding->function->name, sol_type_label(context->arena, other),
                  sol_type_label(context->arena, container));
    container = container->id == SOL_MAP ? sol_type_map(context->arena, common, container->fields[1].type)
                                         : sol_type_array(context->arena, common);
    binding->args.items[0] = sol_expr_coerce(context, binding->args.items[0], container);
    binding->args.items[index] = sol_expr_coerce(context, binding->args.items[index], common);
}

const SolType *sol_bind_map_type(const SolBinding *binding, const SolType *key, const SolType *value) {
    if (!sol_type_is_orderable(key))
        sol_raise("DATATYPE_MISMATCH.INVALID_MAP_KEY_TYPE", "A map's key cannot hold a map or a VARIANT.");
    return sol_type_map(binding->context->arena, key, value);
}

const SolType *sol_bind_named_fields(SolBinding *binding) {
    SolArena *arena = binding->context->arena;
    SolFieldList fields = {0};
    if (binding->args.count % 2)
        sol_raise("WRONG_NUM_ARGS.WITHOUT_SUGGESTION", "`%s` takes names and values in pairs.",
                  binding->function->name);
    for (size_t i = 0; i < binding->args.count; i += 2) {
        if (!binding->args.items[i]->is_foldable || sol_bind_type(binding, i)->id != SOL_STRING)
            sol_raise("DATATYPE_MISMATCH.CREATE_NAMED_STRUCT_WITHOUT_FOLDABLE_STRING",
                      "A field's name must be a constant string.");
        SolValue name = sol_bind_constant(binding, i);
        if (name.is_null)
            sol_raise("DATATYPE_MISMATCH.UNEXPECTED_NULL", "A field's name cannot be NULL.");
        SOL_PUSH(arena, &fields,
                 (SolField){sol_strndup(arena, sol_string_data(&name.string), name.string.length),
                            sol_bind_type(binding, i + 1)});
    }
    return sol_type_struct(arena, fields.items, fields.count);
}
