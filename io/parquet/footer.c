/* Finds and parses FileMetaData. The case labels are the field ids of parquet.thrift. */
#include "io/parquet/footer.h"

#include "io/parquet/schema.h"

enum {
    TRAILER_SIZE = 4 + SOL_PARQUET_MAGIC_SIZE,
    FIRST_READ_SIZE = 8 << 10,
    /* The fewest bytes in which these structs can be spelled, which bounds what a list's length makes us allocate. */
    MIN_CHUNK_BYTES = 3,
    MIN_ROW_GROUP_BYTES = 5,
};

static const uint64_t max_rows = (uint64_t)1 << 48;

typedef struct Parser {
    SolThrift thrift;
    SolArena *arena;
    const char *path;
    SolFooter *footer;
    SolParquetLeaves leaves;
    const char *spark_version;
} Parser;

static _Noreturn void refuse(const char *path, const char *problem) {
    sol_raise(SOL_BAD_FOOTER, "Cannot read the footer of %s: %s.", path, problem);
}

static void parse_statistics(SolThrift *thrift, SolParquetChunk *chunk) {
    SolParquetStatistics *statistics = &chunk->statistics;
    SolBytes signed_min = {0};
    SolBytes signed_max = {0};
    bool is_min_exact = false;
    bool is_max_exact = false;
    SOL_THRIFT_FIELDS (thrift, field) {
        switch (field.id) {
        case 1: signed_max = sol_thrift_binary(thrift, field); break;
        case 2: signed_min = sol_thrift_binary(thrift, field); break;
        case 3: statistics->nulls = sol_thrift_integer(thrift, field); break;
        case 4: chunk->distinct = sol_thrift_integer(thrift, field); break;
        case 5: statistics->max = sol_thrift_binary(thrift, field); break;
        case 6: statistics->min = sol_thrift_binary(thrift, field); break;
        case 9: statistics->nans = sol_thrift_integer(thrift, field); break;
        default:
            is_max_exact |= field.id == 7 && field.type == SOL_THRIFT_TRUE;
            is_min_exact |= field.id == 8 && field.type == SOL_THRIFT_TRUE;
            sol_thrift_skip(thrift, field);
        }
    }
    statistics->are_exact = is_max_exact && is_min_exact;
    if (!statistics->min.cursor && !statistics->max.cursor) {
        statistics->min = signed_min;
        statistics->max = signed_max;
        statistics->is_signed_order = true;
    }
}

static void parse_column_metadata(SolThrift *thrift, SolParquetChunk *chunk) {
    int64_t dictionary_offset = 0;
    SOL_THRIFT_FIELDS (thrift, field) {
        switch (field.id) {
        case 4: chunk->compression = sol_thrift_int32(thrift, field); break;
        case 5: chunk->values = sol_thrift_integer(thrift, field); break;
        case 6: chunk->uncompressed_size = sol_thrift_integer(thrift, field); break;
        case 7: chunk->pages.size = sol_thrift_integer(thrift, field); break;
        case 9: chunk->pages.offset = sol_thrift_integer(thrift, field); break;
        case 11: dictionary_offset = sol_thrift_integer(thrift, field); break;
        case 12: parse_statistics(sol_thrift_struct(thrift, field), chunk); break;
        case 14: chunk->bloom_offset = sol_thrift_integer(thrift, field); break;
        default: sol_thrift_skip(thrift, field);
        }
    }
    /* Some writers store 0 for a page that is not there. */
    if (dictionary_offset > 0 && (dictionary_offset < chunk->pages.offset || !chunk->pages.offset))
        chunk->pages.offset = dictionary_offset;
}

static void parse_chunk(SolThrift *thrift, SolParquetChunk *chunk) {
    *chunk = (SolParquetChunk){.statistics = {.nulls = -1, .nans = -1}};
    SOL_THRIFT_FIELDS (thrift, field) {
        switch (field.id) {
        case 1: {
            SolBytes path = sol_thrift_binary(thrift, field);
            chunk->is_external = sol_bytes_left(&path) > 0;
            break;
        }
        case 3: parse_column_metadata(sol_thrift_struct(thrift, field), chunk); break;
        case 4: chunk->offset_index.offset = sol_thrift_integer(thrift, field); break;
        case 5: chunk->offset_index.size = sol_thrift_integer(thrift, field); break;
        case 6: chunk->column_index.offset = sol_thrift_integer(thrift, field); break;
        case 7: chunk->column_index.size = sol_thrift_integer(thrift, field); break;
        default: chunk->is_encrypted |= field.id == 8; sol_thrift_skip(thrift, field);
        }
    }
}

static const SolParquetChunk *parse_chunks(Parser *parser, SolThriftField list) {
    SolThrift *thrift = &parser->thrift;
    SolThriftField element;
    size_t count = sol_thrift_list(thrift, list, &element);
    if (count != parser->footer->column_count || count > sol_bytes_left(&thrift->bytes) / MIN_CHUNK_BYTES)
        refuse(parser->path, "a row group's columns do not match the schema");
    SolParquetChunk *chunks = SOL_BUFFER(parser->arena, SolParquetChunk, count);
    for (size_t i = 0; i < count; i++)
        parse_chunk(sol_thrift_struct(thrift, element), &chunks[i]);
    return chunks;
}

static SolIndexList parse_sorting_columns(Parser *parser, SolThriftField list) {
    SolThrift *thrift = &parser->thrift;
    SolIndexList columns = {0};
    SolThriftField element;
    bool ascends = true;
    for (size_t left = sol_thrift_list(thrift, list, &element); left; left--) {
        int32_t column = -1;
        SOL_THRIFT_FIELDS (sol_thrift_struct(thrift, element), field) {
            ascends &= field.id != 2 || field.type == SOL_THRIFT_FALSE;
            if (field.id == 1)
                column = sol_thrift_int32(thrift, field);
            else
                sol_thrift_skip(thrift, field);
        }
        ascends &= column >= 0;
        if (ascends)
            SOL_PUSH(parser->arena, &columns, (size_t)column);
    }
    return columns;
}

static void parse_row_groups(Parser *parser, SolThriftField list) {
    SolThrift *thrift = &parser->thrift;
    SolFooter *footer = parser->footer;
    SolThriftField element;
    size_t count = sol_thrift_list(thrift, list, &element);
    if (footer->row_groups || count > sol_bytes_left(&thrift->bytes) / MIN_ROW_GROUP_BYTES)
        refuse(parser->path, "its list of row groups is damaged");
    SolRowGroup *groups = SOL_NEW_ARRAY(parser->arena, SolRowGroup, count);
    for (SolRowGroup *group = groups; group < groups + count; group++) {
        SOL_THRIFT_FIELDS (sol_thrift_struct(thrift, element), field) {
            if (field.id == 1)
                group->chunks = parse_chunks(parser, field);
            else if (field.id == 3)
                group->rows = (uint64_t)sol_thrift_integer(thrift, field);
            else if (field.id == 4)
                group->ascending_columns = parse_sorting_columns(parser, field);
            else
                sol_thrift_skip(thrift, field);
        }
        if (!group->chunks || group->rows > max_rows - footer->rows)
            refuse(parser->path, "a row group is damaged");
        if (footer->column_count && group->chunks->values < (int64_t)group->rows && !group->chunks->is_encrypted)
            refuse(parser->path, "a row group has more rows than values");
        group->first_row = footer->rows;
        footer->rows += group->rows;
    }
    footer->row_groups = groups;
    footer->row_group_count = count;
}

static bool is_key(SolBytes key, const char *name) {
    return sol_bytes_left(&key) == strlen(name) && !memcmp(key.cursor, name, strlen(name));
}

static const char *copy_text(SolArena *arena, SolBytes text) {
    return text.cursor ? sol_strndup(arena, (const char *)text.cursor, sol_bytes_left(&text)) : NULL;
}

static void parse_key_value(Parser *parser) {
    SolThrift *thrift = &parser->thrift;
    SolBytes key = {0};
    SolBytes value = {0};
    SOL_THRIFT_FIELDS (thrift, field) {
        if (field.id == 1 || field.id == 2)
            *(field.id == 1 ? &key : &value) = sol_thrift_binary(thrift, field);
        else
            sol_thrift_skip(thrift, field);
    }
    if (is_key(key, "org.apache.spark.version"))
        parser->spark_version = copy_text(parser->arena, value);
    else if (is_key(key, "org.apache.spark.sql.parquet.row.metadata"))
        parser->footer->spark_schema = value;
    else if (is_key(key, "org.apache.spark.timeZone"))
        parser->footer->writer_time_zone = copy_text(parser->arena, value);
    else if (is_key(key, "org.apache.spark.legacyDateTime"))
        parser->footer->has_legacy_dates = true;
    else if (is_key(key, "org.apache.spark.legacyINT96"))
        parser->footer->has_legacy_int96 = true;
}

static void parse_key_values(Parser *parser, SolThriftField list) {
    SolThriftField element;
    for (size_t left = sol_thrift_list(&parser->thrift, list, &element); left; left--) {
        sol_thrift_struct(&parser->thrift, element);
        parse_key_value(parser);
    }
    /* Spark left the hybrid calendar in 3.0, and for INT96 in 3.1. It compares versions as text too. */
    if (parser->spark_version) {
        parser->footer->has_legacy_dates |= strcmp(parser->spark_version, "3.0.0") < 0;
        parser->footer->has_legacy_int96 |= strcmp(parser->spark_version, "3.1.0") < 0;
    }
}

static void parse_column_orders(Parser *parser, SolThriftField list) {
    enum { TYPE_ORDER = 1, IEEE_754_TOTAL_ORDER = 2 };
    SolThriftField element;
    size_t count = sol_thrift_list(&parser->thrift, list, &element);
    for (size_t i = 0; i < count; i++) {
        int order = sol_thrift_union_tag(&parser->thrift, element);
        if (i < parser->leaves.count)
            parser->leaves.items[i]->has_unknown_order = order != TYPE_ORDER && order != IEEE_754_TOTAL_ORDER;
    }
}

static void parse_file_metadata(Parser *parser) {
    SolThrift *thrift = &parser->thrift;
    SolFooter *footer = parser->footer;
    bool has_schema = false;
    SOL_THRIFT_FIELDS (thrift, field) {
        if (field.id == 2 && !has_schema) {
            parser->leaves = sol_schema_parse(parser->arena, thrift, field, parser->path, footer);
            footer->column_count = parser->leaves.count;
            has_schema = true;
        } else if (field.id == 4 && has_schema) {
            parse_row_groups(parser, field);
        } else if (field.id == 5) {
            parse_key_values(parser, field);
        } else if (field.id == 7) {
            parse_column_orders(parser, field);
        } else {
            sol_thrift_skip(thrift, field);
        }
    }
    if (thrift->failed || !footer->row_groups)
        refuse(parser->path, "its metadata is damaged");
}

/* Most footers lie within the first read of the file's tail. */
static SolBytes read_metadata_bytes(SolArena *arena, const SolInputFile *file) {
    uint64_t file_size = file->identity.size;
    if (file_size < SOL_PARQUET_MAGIC_SIZE + TRAILER_SIZE)
        refuse(file->path, "it is too short to be a Parquet file");
    uint8_t tail[FIRST_READ_SIZE];
    size_t tail_size = SOL_MIN(sizeof tail, file_size);
    sol_input_read(file, file_size - tail_size, tail, tail_size);

    const uint8_t *trailer = tail + tail_size - TRAILER_SIZE;
    if (!memcmp(trailer + 4, SOL_PARQUET_ENCRYPTED_MAGIC, SOL_PARQUET_MAGIC_SIZE))
        sol_raise(SOL_UNSUPPORTED, "%s is encrypted, and Parquet encryption is not supported.", file->path);
    if (memcmp(trailer + 4, SOL_PARQUET_MAGIC, SOL_PARQUET_MAGIC_SIZE) != 0)
        refuse(file->path, "it is not a Parquet file, or it is truncated");
    size_t size = sol_load32(trailer);
    if (size > file_size - SOL_PARQUET_MAGIC_SIZE - TRAILER_SIZE)
        refuse(file->path, "the footer's length is more than the file's");
    if (size > SOL_PARQUET_MAX_FOOTER_SIZE)
        sol_raise(SOL_LIMIT_EXCEEDED, "The footer of %s has %zu bytes; the limit is %d.", file->path, size,
                  SOL_PARQUET_MAX_FOOTER_SIZE);

    uint8_t *bytes = sol_arena_alloc(arena, size);
    if (size <= tail_size - TRAILER_SIZE)
        memcpy(bytes, trailer - size, size);
    else
        sol_input_read(file, file_size - TRAILER_SIZE - size, bytes, size);
    return (SolBytes){bytes, bytes + size};
}

SolFooter *sol_footer_read(SolArena *arena, const SolInputFile *file) {
    Parser parser = {.arena = arena, .path = file->path, .footer = SOL_NEW(arena, SolFooter)};
    parser.footer->identity = file->identity;
    parser.thrift.bytes = read_metadata_bytes(arena, file);
    parse_file_metadata(&parser);
    return parser.footer;
}

bool sol_footer_covers(const SolFooter *footer, SolFileRange range) {
    int64_t file_size = (int64_t)footer->identity.size;
    return range.offset > 0 && range.size > 0 && range.offset < file_size && range.size <= file_size - range.offset;
}
