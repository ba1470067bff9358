/* Split-block Bloom filters. A probe reads just the 32-byte block that its hash picks. */
#include "io/parquet/indexes.h"

#include <xxhash.h>

enum { BLOCK_WORDS = 8, BLOCK_SIZE = 4 * BLOCK_WORDS, MAX_HEADER_SIZE = 64 };

/* Where the filter's blocks are; the size is 0 unless it is the split-block, XXH64, uncompressed kind. */
static SolFileRange find_blocks(const SolParquetInput *input, int64_t offset) {
    uint8_t header[MAX_HEADER_SIZE];
    size_t size = SOL_MIN(sizeof header, input->footer->identity.size - (uint64_t)offset);
    sol_reader_read(input->reader, (uint64_t)offset, header, size);
    SolThrift thrift = {.bytes = {header, header + size}};
    SolFileRange blocks = {0};
    SOL_THRIFT_FIELDS (&thrift, field) {
        if (field.id == 1)
            blocks.size = sol_thrift_int32(&thrift, field);
        else if (sol_thrift_union_tag(&thrift, field) != 1)
            sol_thrift_fail(&thrift);
    }
    blocks.offset = offset + (thrift.bytes.cursor - header);
    bool is_sound = !thrift.failed && blocks.size % BLOCK_SIZE == 0 && sol_footer_covers(input->footer, blocks);
    return is_sound ? blocks : (SolFileRange){0};
}

static bool hash_number(const SolConversion *conversion, const SolValue *value, uint64_t *hash) {
    const SolParquetLeaf *leaf = conversion->leaf;
    SolInt128 number = sol_value_to_integer(conversion->type, value);
    size_t width = (size_t)leaf->width;
    if (conversion->is_legacy_calendar || conversion->divisor != 1 || !width || width > sizeof number ||
        leaf->physical == SOL_PHYSICAL_INT96 || leaf->physical == SOL_PHYSICAL_BOOLEAN ||
        leaf->logical == SOL_LOGICAL_INTERVAL || (leaf->is_unsigned && leaf->integer_bits < 32))
        return false;
    /* A value that the stored type cannot hold hashes as some other, which is harmless: no row equals it. */
    SolUint128 bits = (SolUint128)(number / conversion->multiplier);
    uint8_t bytes[sizeof bits];
    for (size_t i = 0; i < width; i++)
        bytes[leaf->physical == SOL_PHYSICAL_FIXED_LEN_BYTE_ARRAY ? width - 1 - i : i] = (uint8_t)(bits >> 8 * i);
    *hash = XXH64(bytes, width, 0);
    return true;
}

/* Hashes the value as it would be stored. Returns false if there is more than one way to store it. */
static bool hash_stored(const SolConversion *conversion, const SolValue *value, uint64_t *hash) {
    const SolType *type = conversion->type;
    if (type->layout == SOL_LAYOUT_STRING) {
        *hash = XXH64(sol_string_data(&value->string), value->string.length, 0);
        return conversion->leaf->logical != SOL_LOGICAL_UUID;
    }
    if (!sol_type_is_floating(type))
        return hash_number(conversion, value, hash);
    double number = type->id == SOL_FLOAT ? value->f32 : value->f64;
    *hash = XXH64(value, type->width, 0);
    return conversion->leaf->width == type->width && (number < 0 || number > 0);
}

static bool block_has(const SolParquetInput *input, SolFileRange blocks, uint64_t hash) {
    static const uint32_t salts[BLOCK_WORDS] = {0x47B6137BU, 0x44974D91U, 0x8824AD5BU, 0xA2B7289DU,
                                                0x705495C7U, 0x2DF1424BU, 0x9EFC4947U, 0x5C6BFB31U};
    uint32_t block[BLOCK_WORDS];
    uint64_t index = (hash >> 32) * ((uint64_t)blocks.size / BLOCK_SIZE) >> 32;
    sol_reader_read(input->reader, (uint64_t)blocks.offset + index * BLOCK_SIZE, block, sizeof block);
    uint32_t found = 1;
    for (size_t i = 0; i < BLOCK_WORDS; i++)
        found &= block[i] >> ((uint32_t)hash * salts[i] >> 27);
    return found;
}

bool sol_bloom_may_contain(const SolParquetInput *input, const SolRowGroup *group, const SolBinding *binding,
                           const SolValue *values, size_t count) {
    const SolParquetChunk *chunk = &group->chunks[binding->field->column];
    if (chunk->is_encrypted || !sol_footer_covers(input->footer, (SolFileRange){chunk->bloom_offset, 1}))
        return true;
    SolFileRange blocks = find_blocks(input, chunk->bloom_offset);
    for (size_t i = 0; i < count; i++) {
        uint64_t hash;
        if (!blocks.size || !hash_stored(&binding->conversion, &values[i], &hash) || block_has(input, blocks, hash))
            return true;
    }
    return false;
}
