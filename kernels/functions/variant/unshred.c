/* Puts shredded variants together again. */
#include "kernels/functions/variant/unshred.h"

#include "kernels/functions/variant/builder.h"

/* A group of `value` and `typed_value`, either of which the file may leave out. */
typedef struct Shred {
    long value, typed_value;
    const SolType *type;       /* of `typed_value` */
    const struct Shred *parts; /* one for each field of that */
} Shred;

typedef struct Assembly {
    SolArena *arena;
    SolVariantBuilder builder;
    SolSpan metadata;
} Assembly;

static _Noreturn void raise_invalid(SolArena *arena, const SolType *type) {
    sol_raise("INVALID_VARIANT_SHREDDING_SCHEMA", "A VARIANT cannot be read from a group of the type %s.",
              sol_type_name(arena, type));
}

static long find_bytes(SolArena *arena, const SolType *group, const char *name) {
    long field = sol_type_find_field(group, name);
    if (field >= 0 && group->fields[field].type->layout != SOL_LAYOUT_STRING)
        raise_invalid(arena, group);
    return field;
}

static Shred shred_of(SolArena *arena, const SolType *group) {
    sol_check_stack();
    if (!sol_type_is_struct(group))
        raise_invalid(arena, group);
    Shred shred = {find_bytes(arena, group, "value"), .typed_value = sol_type_find_field(group, "typed_value")};
    if (shred.typed_value < 0)
        return shred;
    shred.type = group->fields[shred.typed_value].type;
    if (shred.type->id == SOL_MAP || (shred.type->id >= SOL_TIMESTAMP_NANOS && !sol_type_is_nested(shred.type)))
        raise_invalid(arena, group);
    Shred *parts = SOL_NEW_ARRAY(arena, Shred, shred.type->field_count);
    for (size_t i = 0; i < shred.type->field_count; i++)
        parts[i] = shred_of(arena, shred.type->fields[i].type);
    shred.parts = parts;
    return shred;
}

static bool has(const SolValue *group, long field) {
    return !group->is_null && field >= 0 && sol_vector_is_valid(&group->nested.fields[field], group->nested.offset);
}

static SolVariant bytes_of(const Assembly *assembly, const Shred *shred, const SolValue *group) {
    return (SolVariant){assembly->metadata, sol_variant_bytes(&group->nested, (size_t)shred->value)};
}

static void put_group(Assembly *assembly, const Shred *shred, const SolValue *group);

/* The members that have no column of their own are an object in `value`. */
static void put_object(Assembly *assembly, const Shred *shred, const SolValue *group, const SolNested *members) {
    SolVariantBuilder *builder = &assembly->builder;
    SolVariantMark mark = sol_variant_open(builder);
    for (size_t i = 0; i < shred->type->field_count; i++) {
        SolValue member = sol_entry(members, i, 0);
        if (!has(&member, shred->parts[i].value) && !has(&member, shred->parts[i].typed_value))
            continue;
        sol_variant_next_member(builder, sol_span_of(shred->type->fields[i].name));
        put_group(assembly, &shred->parts[i], &member);
    }
    bool has_more = has(group, shred->value);
    bool is_sound = !has_more || sol_variant_shape(bytes_of(assembly, shred, group)) == SOL_VARIANT_OBJECT;
    if (has_more && is_sound)
        sol_variant_put_entries(builder, assembly->arena, bytes_of(assembly, shred, group));
    if (!is_sound || sol_variant_close(builder, mark, SOL_VARIANT_OBJECT))
        sol_raise("MALFORMED_VARIANT", "The parts of a shredded VARIANT disagree.");
}

static void put_array(Assembly *assembly, const Shred *element, const SolNested *elements) {
    SolVariantMark mark = sol_variant_open(&assembly->builder);
    for (size_t i = 0; i < elements->length; i++) {
        SolValue group = sol_entry(elements, 0, i);
        sol_variant_next_element(&assembly->builder);
        put_group(assembly, element, &group);
    }
    sol_variant_close(&assembly->builder, mark, SOL_VARIANT_ARRAY);
}

static void put_group(Assembly *assembly, const Shred *shred, const SolValue *group) {
    bool is_typed = has(group, shred->typed_value);
    SolValue typed = is_typed ? sol_entry(&group->nested, (size_t)shred->typed_value, 0) : SOL_NULL_VALUE;
    if (!is_typed && has(group, shred->value))
        sol_variant_put_variant(&assembly->builder, assembly->arena, bytes_of(assembly, shred, group));
    else if (!is_typed || !sol_type_is_nested(shred->type))
        sol_variant_put(&assembly->builder, shred->type, &typed);
    else if (shred->type->id == SOL_ARRAY)
        put_array(assembly, shred->parts, &typed.nested);
    else
        put_object(assembly, shred, group, &typed.nested);
}

SolVector sol_variant_unshred(SolArena *arena, const SolVector *stored, size_t rows) {
    Shred shred = shred_of(arena, stored->type);
    long metadata = find_bytes(arena, stored->type, "metadata");
    if (metadata < 0)
        raise_invalid(arena, stored->type);
    SolNested *slots = SOL_NEW_ARRAY(arena, SolNested, rows);
    Assembly assembly = {.arena = arena};
    for (size_t row = 0; row < rows; row++) {
        SolValue group = sol_vector_get(stored, row);
        if (group.is_null)
            continue;
        assembly.metadata = sol_variant_bytes(&group.nested, (size_t)metadata);
        sol_variant_start(&assembly.builder, arena);
        put_group(&assembly, &shred, &group);
        slots[row] = sol_variant_finish(&assembly.builder, arena).nested;
    }
    return (SolVector){.type = sol_type_variant(), .data = slots, .valid = stored->valid};
}
