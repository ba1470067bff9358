/* Avro container files. avro-c resolves the schema. Values are decoded here, because avro-c allocates by lengths
 * that it has not checked. */
#include "io/tables/avro.h"

#include "io/tables/filesystem.h"

#include <avro.h>
#include <snappy-c.h>
#include <zstd.h>

enum { SYNC_SIZE = 16, MAGIC_SIZE = 4, SNAPPY_CHECKSUM_SIZE = 4, SNAPPY_MAX_RATIO = 32 };

typedef struct Decoder {
    SolArena *arena;
    const char *path;
    const char *next, *end;
} Decoder;

static const char *take_bytes(Decoder *decoder, int64_t size) {
    if (size < 0 || size > decoder->end - decoder->next)
        sol_raise_damaged(decoder->path, "an Avro value runs past the end of its block");
    decoder->next += size;
    return decoder->next - size;
}

static int64_t take_long(Decoder *decoder) {
    uint64_t bits = 0;
    for (unsigned shift = 0; shift < 64; shift += 7) {
        uint8_t byte = (uint8_t)*take_bytes(decoder, 1);
        bits |= (uint64_t)(byte & 0x7F) << shift;
        if (byte < 0x80)
            return (int64_t)((bits >> 1) ^ -(bits & 1));
    }
    sol_raise_damaged(decoder->path, "an Avro integer is too long");
}

static SolDocument take_text(Decoder *decoder, int64_t size) {
    return sol_document_text(decoder->arena, decoder->path, take_bytes(decoder, size), (size_t)size);
}

/* No item in table metadata is empty, so what is left of the block bounds their number. */
static size_t checked_count(const Decoder *decoder, int64_t count) {
    if (count < 0 || count > decoder->end - decoder->next)
        sol_raise_damaged(decoder->path, "an Avro block claims %lld items", (long long)count);
    return (size_t)count;
}

static SolDocument decode(Decoder *decoder, avro_schema_t schema);

static SolDocument decode_blocks(Decoder *decoder, SolDocumentKind kind, avro_schema_t item_schema) {
    SOL_LIST(SolDocument) items = {0};
    for (int64_t count; (count = take_long(decoder));) {
        if (count < 0 && count != INT64_MIN) {
            count = -count;
            take_long(decoder);
        }
        for (size_t left = checked_count(decoder, count); left; left--) {
            const char *name = kind == SOL_DOCUMENT_OBJECT ? take_text(decoder, take_long(decoder)).text : NULL;
            SOL_PUSH(decoder->arena, &items, decode(decoder, item_schema));
            items.items[items.count - 1].name = name;
        }
    }
    return (SolDocument){kind, decoder->path, .items = items.items, .count = items.count};
}

static SolDocument decode_record(Decoder *decoder, avro_schema_t schema) {
    sol_check_stack();
    size_t count = avro_schema_record_size(schema);
    SolDocument *items = SOL_BUFFER(decoder->arena, SolDocument, count);
    for (int i = 0; i < (int)count; i++) {
        items[i] = decode(decoder, avro_schema_record_field_get_by_index(schema, i));
        items[i].name = avro_schema_record_field_name(schema, i);
    }
    return (SolDocument){SOL_DOCUMENT_OBJECT, decoder->path, .items = items, .count = count};
}

static SolDocument decode_real(Decoder *decoder, size_t size) {
    SolValue value = {0};
    memcpy(&value, take_bytes(decoder, (int64_t)size), size);
    return (SolDocument){SOL_DOCUMENT_REAL, decoder->path, .real = size == sizeof(float) ? value.f32 : value.f64};
}

static SolDocument decode_union(Decoder *decoder, avro_schema_t schema) {
    int64_t branch = take_long(decoder);
    if ((uint64_t)branch >= avro_schema_union_size(schema))
        sol_raise_damaged(decoder->path, "an Avro union has no branch %lld", (long long)branch);
    return decode(decoder, avro_schema_union_branch(schema, (int)branch));
}

static SolDocument decode(Decoder *decoder, avro_schema_t schema) {
    switch (avro_typeof(schema)) {
    case AVRO_BOOLEAN:
        return (SolDocument){SOL_DOCUMENT_INTEGER, decoder->path, .integer = *take_bytes(decoder, 1) != 0};
    case AVRO_INT32:
    case AVRO_INT64:
    case AVRO_ENUM: return (SolDocument){SOL_DOCUMENT_INTEGER, decoder->path, .integer = take_long(decoder)};
    case AVRO_FLOAT: return decode_real(decoder, sizeof(float));
    case AVRO_DOUBLE: return decode_real(decoder, sizeof(double));
    case AVRO_STRING:
    case AVRO_BYTES: return take_text(decoder, take_long(decoder));
    case AVRO_FIXED: return take_text(decoder, avro_schema_fixed_size(schema));
    case AVRO_RECORD: return decode_record(decoder, schema);
    case AVRO_ARRAY: return decode_blocks(decoder, SOL_DOCUMENT_ARRAY, avro_schema_array_items(schema));
    case AVRO_MAP: return decode_blocks(decoder, SOL_DOCUMENT_OBJECT, avro_schema_map_values(schema));
    case AVRO_UNION: return decode_union(decoder, schema);
    case AVRO_LINK: return decode(decoder, avro_schema_link_target(schema));
    default: return (SolDocument){.source = decoder->path};
    }
}

static SolText unpack_snappy(SolArena *arena, const char *path, const char *bytes, size_t size) {
    SolText text = {.arena = arena};
    size -= SOL_MIN(size, (size_t)SNAPPY_CHECKSUM_SIZE);
    size_t length = 0;
    if (snappy_uncompressed_length(bytes, size, &length) != SNAPPY_OK || length > size * SNAPPY_MAX_RATIO ||
        snappy_uncompress(bytes, size, sol_text_reserve(&text, length + 1), &length) != SNAPPY_OK)
        sol_raise_damaged(path, "its compressed data is corrupt");
    text.length = length;
    return text;
}

static void free_zstd(void *stream) { ZSTD_freeDCtx(stream); }

static SolText unpack_zstd(SolArena *arena, const char *path, const char *bytes, size_t size) {
    SolMemory *scope = sol_memory_create(sol_arena_memory(arena));
    ZSTD_DCtx *stream = ZSTD_createDCtx();
    if (!stream)
        sol_raise(SOL_OUT_OF_MEMORY, "There is no memory to decompress '%s'.", path);
    sol_memory_defer(scope, free_zstd, stream);
    SolText text = {.arena = arena};
    ZSTD_inBuffer input = {bytes, size, 0};
    for (size_t pending = 1; pending || input.pos < size;) {
        ZSTD_outBuffer output = {sol_text_reserve(&text, ZSTD_DStreamOutSize()), ZSTD_DStreamOutSize(), 0};
        pending = ZSTD_decompressStream(stream, &output, &input);
        if (ZSTD_isError(pending) || (pending && !output.pos && input.pos == size))
            sol_raise_damaged(path, "its compressed data is corrupt");
        text.length += output.pos;
    }
    sol_memory_destroy(scope);
    return text;
}

static Decoder open_block(Decoder *file, SolArena *arena, const char *codec) {
    int64_t size = take_long(file);
    const char *bytes = take_bytes(file, size);
    if (!strcmp(codec, "null"))
        return (Decoder){arena, file->path, bytes, bytes + size};
    SolText text;
    if (!strcmp(codec, "deflate"))
        text = sol_inflate(arena, file->path, bytes, (size_t)size, false);
    else if (!strcmp(codec, "snappy"))
        text = unpack_snappy(arena, file->path, bytes, (size_t)size);
    else if (!strcmp(codec, "zstandard"))
        text = unpack_zstd(arena, file->path, bytes, (size_t)size);
    else
        sol_raise(SOL_UNSUPPORTED, "The Avro codec '%s' of '%s' is not supported.", codec, file->path);
    return (Decoder){arena, file->path, text.data, text.data + text.length};
}

static void release_schema(void *schema) { avro_schema_decref(schema); }

/* avro-c takes only ASCII names, but Iceberg's writers keep any letter of a partition column's. Those fields are read
 * by position, so any distinct spelling serves. */
static const char *with_ascii_names(SolArena *arena, const char *json) {
    SolText ascii = {.arena = arena};
    for (bool is_escaped = false; *json; json++) {
        if ((uint8_t)*json >= 0x80 || (!is_escaped && *json == '\\' && json[1] == 'u'))
            sol_text_printf(&ascii, "_%02X", (uint8_t)*json);
        else
            sol_text_putc(&ascii, *json);
        is_escaped = !is_escaped && *json == '\\';
    }
    return sol_text_string(&ascii);
}

static avro_schema_t parse_schema(SolMemory *scope, SolArena *arena, const SolDocument *header) {
    const char *json = with_ascii_names(arena, sol_member_text(header, "avro.schema"));
    avro_schema_t schema;
    if (avro_schema_from_json_length(json, strlen(json), &schema))
        sol_raise_damaged(header->source, "its Avro schema is not valid");
    sol_memory_defer(scope, release_schema, schema);
    return schema;
}

void sol_avro_read(const SolContext *context, const char *path, SolAvroVisitor *visit, void *state) {
    SolMemory *scope = sol_memory_create(context->memory);
    SolArena *arena = sol_arena_create(scope);
    SolText bytes = sol_file_read_all(arena, path);
    Decoder file = {arena, path, bytes.data, bytes.data + bytes.length};
    if (memcmp(take_bytes(&file, MAGIC_SIZE), SOL_AVRO_MAGIC, MAGIC_SIZE) != 0)
        sol_raise_damaged(path, "it is not an Avro file");
    SolDocument header = decode_blocks(&file, SOL_DOCUMENT_OBJECT, avro_schema_bytes());
    const char *sync = take_bytes(&file, SYNC_SIZE);
    avro_schema_t schema = parse_schema(scope, arena, &header);
    while (file.next < file.end) {
        SolArenaMark before_block = sol_arena_mark(arena);
        int64_t count = take_long(&file);
        Decoder block = open_block(&file, arena, sol_member_text_or(&header, "avro.codec", "null"));
        if (memcmp(take_bytes(&file, SYNC_SIZE), sync, SYNC_SIZE) != 0)
            sol_raise_damaged(path, "an Avro block does not end with the file's marker");
        for (size_t left = checked_count(&block, count); left; left--) {
            sol_check_interrupt(context);
            SolArenaMark before_record = sol_arena_mark(arena);
            SolDocument record = decode(&block, schema);
            visit(state, &header, &record);
            sol_arena_rewind(arena, before_record);
        }
        if (block.next != block.end)
            sol_raise_damaged(path, "an Avro block holds more than its records");
        sol_arena_rewind(arena, before_block);
    }
    sol_memory_destroy(scope);
}
