/* Reads the variant encoding. */
#include "kernels/functions/variant/variant.h"

#include "kernels/functions/decimal.h"
#include "kernels/functions/uuid.h"

enum { LONGEST_SCAN = 32 };

static _Noreturn __attribute__((cold)) void raise_malformed(void) {
    sol_raise("MALFORMED_VARIANT", "The bytes of a VARIANT value are damaged.");
}

/* The `size` bytes from `offset` on, which must be there. */
SOL_INLINE SolSpan bytes_at(SolSpan bytes, size_t offset, size_t size) {
    if (SOL_UNLIKELY(offset > bytes.length || size > bytes.length - offset))
        raise_malformed();
    return (SolSpan){bytes.data + offset, size};
}

/* Item `index` of an array of little-endian numbers of one to four bytes. */
SOL_INLINE size_t number_at(const char *numbers, size_t index, size_t size) {
    const uint8_t *bytes = (const uint8_t *)numbers + index * size;
    size_t number = bytes[0];
    for (size_t i = 1; i < size; i++)
        number |= (size_t)bytes[i] << 8 * i;
    return number;
}

SolSpan sol_variant_bytes(const SolNested *slot, size_t field) {
    const SolVector *vector = &slot->fields[field];
    const SolString *string = &SOL_SLOTS(SolString, vector)[slot->offset];
    if (!sol_vector_is_valid(vector, slot->offset) || !string->length)
        raise_malformed();
    return (SolSpan){sol_string_data(string), string->length};
}

SolVariant sol_variant_of(const SolNested *slot) {
    return (SolVariant){sol_variant_bytes(slot, 0), sol_variant_bytes(slot, 1)};
}

SOL_INLINE unsigned tag_of(SolVariant variant) { return (uint8_t)*variant.value.data >> 2; }

/* The bytes of a scalar, after its header and any length. */
SOL_INLINE SolSpan payload_of(SolVariant variant) {
    static const uint8_t sizes[] = {0, 0, 0, 1, 2, 4, 8, 8, 5, 9, 17, 4, 8, 8, 4, 0, 0, 8, 8, 8, SOL_UUID_SIZE};
    unsigned tag = tag_of(variant);
    if (sol_variant_shape(variant) == SOL_VARIANT_SHORT_STRING)
        return bytes_at(variant.value, 1, tag);
    if (tag == SOL_VARIANT_BINARY || tag == SOL_VARIANT_STRING)
        return bytes_at(variant.value, 5, sol_load32(bytes_at(variant.value, 1, 4).data));
    if (tag >= SOL_COUNT_OF(sizes))
        sol_raise("UNKNOWN_PRIMITIVE_TYPE_IN_VARIANT", "A VARIANT holds a value of the unknown type %u.", tag);
    return bytes_at(variant.value, 1, sizes[tag]);
}

SolValue sol_variant_value(SolArena *arena, SolVariant variant) {
    struct {
        SolVector fields[2];
        SolString bytes[2];
    } *row = sol_arena_alloc(arena, sizeof *row);
    SolSpan last = sol_variant_has_entries(variant) ? sol_variant_entries(variant).values : payload_of(variant);
    row->bytes[0] = sol_string(variant.metadata.data, variant.metadata.length);
    row->bytes[1] = sol_string(variant.value.data, (size_t)(last.data + last.length - variant.value.data));
    const SolType *binary = sol_type(SOL_BINARY);
    for (size_t i = 0; i < 2; i++)
        row->fields[i] = (SolVector){.type = binary, .data = &row->bytes[i]};
    return SOL_VALUE(nested, (SolNested){row->fields, 0, 1});
}

static SolInt128 signed_number(SolSpan bytes) {
    SolInt128 number = (int8_t)bytes.data[bytes.length - 1] < 0 ? -1 : 0;
    memcpy(&number, bytes.data, SOL_MIN(bytes.length, sizeof number));
    return number;
}

static SolVariantScalar decimal_of(SolSpan payload) {
    int scale = (uint8_t)*payload.data;
    SolInt128 digits = signed_number(sol_span_from(payload, 1));
    if (scale > SOL_MAX_PRECISION || !sol_decimal_fits(digits, SOL_MAX_PRECISION))
        raise_malformed();
    for (; scale && digits % 10 == 0; scale--)
        digits /= 10;
    const SolType *type = sol_type_decimal(SOL_MAX(sol_decimal_digits(digits), scale), scale);
    return (SolVariantScalar){type, sol_decimal_value(type, digits)};
}

static SolVariantScalar uuid_of(SolArena *arena, SolSpan payload) {
    const char *text = sol_spell_uuid(sol_arena_alloc(arena, SOL_UUID_LENGTH), payload.data);
    return (SolVariantScalar){sol_type(SOL_STRING), sol_string_value(text, SOL_UUID_LENGTH)};
}

static SolVariantScalar copy_of(SolTypeId id, SolSpan payload) {
    SolVariantScalar scalar = {.type = sol_type(id)};
    memcpy(&scalar.value, payload.data, SOL_MIN(payload.length, sizeof scalar.value.i64));
    return scalar;
}

SolVariantScalar sol_variant_scalar(SolArena *arena, SolVariant variant) {
    SolSpan payload = payload_of(variant);
    unsigned tag = sol_variant_shape(variant) == SOL_VARIANT_SHORT_STRING ? SOL_VARIANT_STRING : tag_of(variant);
    switch (tag) {
    case SOL_VARIANT_NULL: return (SolVariantScalar){sol_type(SOL_VOID), SOL_NULL_VALUE};
    case SOL_VARIANT_TRUE:
    case SOL_VARIANT_FALSE:
        return (SolVariantScalar){sol_type(SOL_BOOLEAN), SOL_VALUE(boolean, tag == SOL_VARIANT_TRUE)};
    case SOL_VARIANT_INT8:
    case SOL_VARIANT_INT16:
    case SOL_VARIANT_INT32:
    case SOL_VARIANT_INT64:
        return (SolVariantScalar){sol_type(SOL_BIGINT), SOL_VALUE(i128, (uint64_t)signed_number(payload))};
    case SOL_VARIANT_DECIMAL4:
    case SOL_VARIANT_DECIMAL8:
    case SOL_VARIANT_DECIMAL16: return decimal_of(payload);
    case SOL_VARIANT_FLOAT: return copy_of(SOL_FLOAT, payload);
    case SOL_VARIANT_DOUBLE: return copy_of(SOL_DOUBLE, payload);
    case SOL_VARIANT_DATE: return copy_of(SOL_DATE, payload);
    case SOL_VARIANT_TIMESTAMP: return copy_of(SOL_TIMESTAMP, payload);
    case SOL_VARIANT_TIMESTAMP_NTZ: return copy_of(SOL_TIMESTAMP_NTZ, payload);
    case SOL_VARIANT_BINARY: return (SolVariantScalar){sol_type(SOL_BINARY), sol_span_value(payload)};
    case SOL_VARIANT_STRING: return (SolVariantScalar){sol_type(SOL_STRING), sol_span_value(payload)};
    case SOL_VARIANT_UUID: return uuid_of(arena, payload);
    default: sol_raise(SOL_UNSUPPORTED, "A TIME, or a timestamp in nanoseconds, inside a VARIANT is not supported.");
    }
}

SolVariantEntries sol_variant_entries(SolVariant variant) {
    bool is_object = sol_variant_shape(variant) == SOL_VARIANT_OBJECT;
    unsigned header = tag_of(variant);
    size_t count_size = header >> (is_object ? 4 : 2) & 1 ? 4 : 1;
    SolVariantEntries entries = {.metadata = variant.metadata,
                                 .count = number_at(bytes_at(variant.value, 1, count_size).data, 0, count_size),
                                 .id_size = is_object ? (header >> 2 & 3) + 1 : 0,
                                 .offset_size = (header & 3) + 1};
    size_t index_size = entries.count * entries.id_size + (entries.count + 1) * entries.offset_size;
    entries.ids = bytes_at(variant.value, 1 + count_size, index_size).data;
    entries.offsets = entries.ids + entries.count * entries.id_size;
    entries.values = bytes_at(variant.value, 1 + count_size + index_size,
                              number_at(entries.offsets, entries.count, entries.offset_size));
    return entries;
}

SolVariant sol_variant_entry(const SolVariantEntries *entries, size_t index) {
    size_t offset = number_at(entries->offsets, index, entries->offset_size);
    if (offset >= entries->values.length)
        raise_malformed();
    return (SolVariant){entries->metadata, sol_span_from(entries->values, offset)};
}

typedef struct Dictionary {
    const char *offsets;
    size_t count, offset_size;
    SolSpan keys;
} Dictionary;

SOL_INLINE Dictionary dictionary_of(SolSpan metadata) {
    if ((*metadata.data & 15) != SOL_VARIANT_VERSION)
        raise_malformed();
    size_t size = ((uint8_t)*metadata.data >> 6) + 1U;
    size_t count = number_at(bytes_at(metadata, 1, size).data, 0, size);
    SolSpan offsets = bytes_at(metadata, 1 + size, (count + 1) * size);
    return (Dictionary){offsets.data, count, size, sol_span_from(metadata, 1 + size + offsets.length)};
}

SOL_INLINE SolSpan key_at(const Dictionary *dictionary, const SolVariantEntries *object, size_t index) {
    size_t id = number_at(object->ids, index, object->id_size);
    if (id >= dictionary->count)
        raise_malformed();
    size_t start = number_at(dictionary->offsets, id, dictionary->offset_size);
    return bytes_at(dictionary->keys, start, number_at(dictionary->offsets, id + 1, dictionary->offset_size) - start);
}

SolSpan sol_variant_key(const SolVariantEntries *object, size_t index) {
    Dictionary dictionary = dictionary_of(object->metadata);
    return key_at(&dictionary, object, index);
}

/* Spark sorts keys by their UTF-16 units, and other writers by their bytes. The two orders agree on where a key lies
 * unless it has a character from U+E000 up. */
static bool has_sure_place(SolSpan key) {
    for (size_t i = 0; i < key.length; i++)
        if ((uint8_t)key.data[i] >= 0xEE)
            return false;
    return true;
}

long sol_variant_find(const SolVariantEntries *object, SolSpan key) {
    Dictionary dictionary = dictionary_of(object->metadata);
    size_t first = 0;
    size_t end = object->count;
    while (end - first > LONGEST_SCAN && has_sure_place(key)) {
        size_t middle = first + (end - first) / 2;
        if (sol_span_compare(key_at(&dictionary, object, middle), key) > 0)
            end = middle;
        else
            first = middle;
    }
    for (; first < end; first++)
        if (sol_span_same(key_at(&dictionary, object, first), key))
            return (long)first;
    return -1;
}
