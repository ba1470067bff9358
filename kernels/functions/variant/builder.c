/* Writes the variant encoding. */
#include "kernels/functions/variant/builder.h"

#include "kernels/functions/decimal.h"
#include "kernels/functions/murmur.h"

#include <stdlib.h>

enum { MOST_BYTES = 128 << 20, FIRST_TABLE_SIZE = 64, LONGEST_SHORT_STRING = 63, LONGEST_INSERTION_SORT = 24 };

static void reset_key_table(SolVariantBuilder *builder, size_t size) {
    if (size > builder->key_table_capacity) {
        builder->key_table = SOL_BUFFER(builder->value.arena, uint32_t, size);
        builder->key_table_capacity = size;
    }
    builder->key_table_size = size;
    memset(builder->key_table, 0, size * sizeof *builder->key_table);
}

/* A value tends to have about as many keys as the one before. */
void sol_variant_start(SolVariantBuilder *builder, SolArena *arena) {
    builder->value.arena = arena;
    if (builder->keys.count || !builder->key_table)
        reset_key_table(builder, sol_next_power_of_two(SOL_MAX(2 * builder->keys.count + 1, (size_t)FIRST_TABLE_SIZE)));
    builder->value.length = builder->keys.count = builder->members.count = 0;
}

/* How many bytes numbers up to `largest` take. */
static size_t size_for(size_t largest) {
    if (largest > MOST_BYTES)
        sol_raise("VARIANT_SIZE_LIMIT", "A VARIANT cannot take over %d MiB.", MOST_BYTES >> 20);
    return 1U + (largest > 0xFF) + (largest > 0xFFFF) + (largest > 0xFFFFFF);
}

SOL_INLINE char *put_number(char *at, size_t number, size_t size) {
    *at = (char)number;
    for (size_t i = 1; i < size; i++)
        at[i] = (char)(number >> 8 * i);
    return at + size;
}

SolValue sol_variant_finish(const SolVariantBuilder *builder, SolArena *arena) {
    size_t key_bytes = 0;
    SOL_EACH (key, builder->keys)
        key_bytes += key->length;
    size_t size = size_for(SOL_MAX(key_bytes, builder->keys.count));
    size_t index_bytes = 1 + (builder->keys.count + 2) * size;
    char *metadata = sol_arena_alloc(arena, index_bytes + key_bytes + builder->value.length);
    *metadata = (char)(SOL_VARIANT_VERSION | (size - 1) << 6);
    char *offsets = put_number(put_number(metadata + 1, builder->keys.count, size), 0, size);
    char *end = metadata + index_bytes;
    SOL_EACH (key, builder->keys) {
        end = sol_put_bytes(end, *key);
        offsets = put_number(offsets, (size_t)(end - metadata) - index_bytes, size);
    }
    memcpy(end, builder->value.data, builder->value.length);
    return sol_variant_value(arena, (SolVariant){{metadata, index_bytes + key_bytes}, {end, builder->value.length}});
}

SOL_INLINE void put_primitive(SolVariantBuilder *builder, SolVariantTag tag, const void *bytes, size_t size) {
    char *at = sol_json_extend(&builder->value, 1 + size);
    *at = (char)(tag << 2);
    sol_put_bytes(at + 1, (SolSpan){bytes, size});
}

void sol_variant_put_integer(SolVariantBuilder *builder, int64_t number) {
    unsigned doublings =
        (unsigned)((number != (int8_t)number) + (number != (int16_t)number) + (number != (int32_t)number));
    put_primitive(builder, SOL_VARIANT_INT8 + doublings, &number, 1U << doublings);
}

void sol_variant_put_decimal(SolVariantBuilder *builder, SolInt128 digits, int scale) {
    int precision = SOL_MAX(sol_decimal_digits(digits), scale);
    unsigned doublings = (unsigned)((precision > 9) + (precision > SOL_MAX_NARROW_PRECISION));
    put_primitive(builder, SOL_VARIANT_DECIMAL4 + doublings, &(uint8_t){(uint8_t)scale}, 1);
    sol_text_append(&builder->value, &digits, 4U << doublings);
}

static void put_sized(SolVariantBuilder *builder, SolVariantTag tag, SolSpan bytes) {
    put_primitive(builder, tag, &(uint32_t){(uint32_t)bytes.length}, sizeof(uint32_t));
    sol_text_add(&builder->value, bytes);
}

void sol_variant_put_string(SolVariantBuilder *builder, SolSpan string) {
    if (string.length > LONGEST_SHORT_STRING) {
        put_sized(builder, SOL_VARIANT_STRING, string);
        return;
    }
    char *at = sol_json_extend(&builder->value, 1 + string.length);
    *at = (char)(string.length << 2 | SOL_VARIANT_SHORT_STRING);
    sol_put_bytes(at + 1, string);
}

void sol_variant_put(SolVariantBuilder *builder, const SolType *type, const SolValue *value) {
    static const SolVariantTag copied[] = {[SOL_FLOAT] = SOL_VARIANT_FLOAT,
                                           [SOL_DOUBLE] = SOL_VARIANT_DOUBLE,
                                           [SOL_DATE] = SOL_VARIANT_DATE,
                                           [SOL_TIMESTAMP] = SOL_VARIANT_TIMESTAMP,
                                           [SOL_TIMESTAMP_NTZ] = SOL_VARIANT_TIMESTAMP_NTZ};
    if (value->is_null)
        put_primitive(builder, SOL_VARIANT_NULL, value, 0);
    else if (type->id == SOL_BOOLEAN)
        put_primitive(builder, value->boolean ? SOL_VARIANT_TRUE : SOL_VARIANT_FALSE, value, 0);
    else if (sol_type_is_integer(type))
        sol_variant_put_integer(builder, (int64_t)sol_value_to_integer(type, value));
    else if (type->id == SOL_DECIMAL)
        sol_variant_put_decimal(builder, sol_decimal_get(type, value), type->scale);
    else if (type->id == SOL_STRING)
        sol_variant_put_string(builder, sol_span(value));
    else if (type->id == SOL_BINARY)
        put_sized(builder, SOL_VARIANT_BINARY, sol_span(value));
    else
        put_primitive(builder, copied[type->id], value, type->width);
}

/* The place in the table that holds the key, or else the empty one where it belongs. */
SOL_INLINE uint32_t *find_key(const SolVariantBuilder *builder, SolSpan key) {
    size_t mask = builder->key_table_size - 1;
    size_t place = sol_murmur(key.data, key.length, 0) & mask;
    while (builder->key_table[place] && !sol_span_same(builder->keys.items[builder->key_table[place] - 1], key))
        place = (place + 1) & mask;
    return &builder->key_table[place];
}

static size_t key_id(SolVariantBuilder *builder, SolSpan key) {
    if (2 * builder->keys.count >= builder->key_table_size) {
        reset_key_table(builder, 2 * builder->key_table_size);
        for (size_t i = 0; i < builder->keys.count; i++)
            *find_key(builder, builder->keys.items[i]) = (uint32_t)i + 1;
    }
    uint32_t *place = find_key(builder, key);
    if (!*place) {
        SOL_PUSH(builder->value.arena, &builder->keys, key);
        *place = (uint32_t)builder->keys.count;
    }
    return *place - 1;
}

void sol_variant_next_element(SolVariantBuilder *builder) {
    SOL_PUSH(builder->value.arena, &builder->members, (SolVariantMember){.start = builder->value.length});
}

void sol_variant_next_member(SolVariantBuilder *builder, SolSpan key) {
    SOL_PUSH(builder->value.arena, &builder->members,
             (SolVariantMember){key, key_id(builder, key), builder->value.length});
}

static int compare_members(const void *a, const void *b) {
    return sol_span_compare(((const SolVariantMember *)a)->key, ((const SolVariantMember *)b)->key);
}

static void sort_members(SolVariantMember *members, size_t count) {
    if (count > LONGEST_INSERTION_SORT) {
        qsort(members, count, sizeof *members, compare_members);
        return;
    }
    for (size_t i = 1; i < count; i++) {
        SolVariantMember member = members[i];
        size_t place = i;
        for (; place && compare_members(&members[place - 1], &member) > 0; place--)
            members[place] = members[place - 1];
        members[place] = member;
    }
}

/* Moves the bytes from `start` on, and returns the room before them. */
static char *make_room(SolText *text, size_t start, size_t size) {
    size_t moved = text->length - start;
    sol_json_extend(text, size);
    memmove(text->data + start + size, text->data + start, moved);
    return text->data + start;
}

const SolSpan *sol_variant_close(SolVariantBuilder *builder, SolVariantMark mark, SolVariantShape shape) {
    size_t count = builder->members.count - mark.first_member;
    SolVariantMember *members = count ? builder->members.items + mark.first_member : NULL;
    bool is_object = shape == SOL_VARIANT_OBJECT;
    size_t value_bytes = builder->value.length - mark.start;
    size_t is_large = count > UINT8_MAX;
    size_t count_size = is_large ? 4 : 1;
    size_t id_size = is_object ? size_for(builder->keys.count) : 0;
    size_t offset_size = size_for(value_bytes);
    size_t header = (offset_size - 1) | (is_object ? (id_size - 1) << 2 | is_large << 4 : is_large << 2);
    char *at = make_room(&builder->value, mark.start, 1 + count_size + count * id_size + (count + 1) * offset_size);
    *at = (char)(header << 2 | shape);
    at = put_number(at + 1, count, count_size);
    if (is_object)
        sort_members(members, count);
    const SolSpan *repeated = NULL;
    for (size_t i = 0; is_object && i < count; i++) {
        at = put_number(at, members[i].id, id_size);
        repeated = i && members[i].id == members[i - 1].id ? &members[i].key : repeated;
    }
    for (size_t i = 0; i < count; i++)
        at = put_number(at, members[i].start - mark.start, offset_size);
    put_number(at, value_bytes, offset_size);
    builder->members.count = mark.first_member;
    return repeated;
}

void sol_variant_put_entries(SolVariantBuilder *builder, SolArena *scratch, SolVariant variant) {
    sol_check_stack();
    SolVariantEntries entries = sol_variant_entries(variant);
    for (size_t i = 0; i < entries.count; i++) {
        if (entries.id_size)
            sol_variant_next_member(builder, sol_variant_key(&entries, i));
        else
            sol_variant_next_element(builder);
        sol_variant_put_variant(builder, scratch, sol_variant_entry(&entries, i));
    }
}

void sol_variant_put_variant(SolVariantBuilder *builder, SolArena *scratch, SolVariant variant) {
    if (sol_variant_has_entries(variant)) {
        SolVariantMark mark = sol_variant_open(builder);
        sol_variant_put_entries(builder, scratch, variant);
        sol_variant_close(builder, mark, sol_variant_shape(variant));
    } else {
        SolVariantScalar scalar = sol_variant_scalar(scratch, variant);
        sol_variant_put(builder, scalar.type, &scalar.value);
    }
}
