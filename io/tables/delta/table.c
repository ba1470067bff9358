/* A Delta snapshot as a table of files. */
#include "core/parallel.h"
#include "io/tables/deletion_vector.h"
#include "io/tables/delta/log.h"
#include "io/tables/delta/schema.h"
#include "io/tables/delta/statistics.h"
#include "io/tables/filesystem.h"
#include "io/tables/formats.h"

enum { MAX_READER_VERSION = 3, ENCODED_UUID_SIZE = 20, FILES_PER_TASK = 256 };

static void check_protocol(const SolDocument *protocol, const char *root) {
    static const char *const supported[] = {
        "columnMapping",
        "deletionVectors",
        "timestampNtz",
        "typeWidening",
        "typeWidening-preview",
        "vacuumProtocolCheck",
        "v2Checkpoint",
        "variantType",
        "variantType-preview",
        "variantShredding",
        "variantShredding-preview",
        NULL,
    };
    int64_t version = sol_member_integer(protocol, "minReaderVersion");
    if (version > MAX_READER_VERSION)
        sol_raise(SOL_UNSUPPORTED, "'%s' needs Delta reader version %lld.", root, (long long)version);

    SolDocumentItems features = sol_member_items(protocol, "readerFeatures");
    SOL_EACH (feature, features) {
        if (!sol_is_one_of(sol_document_expect(feature, SOL_DOCUMENT_TEXT)->text, supported))
            sol_raise(SOL_UNSUPPORTED, "'%s' needs the Delta reader feature '%s'.", root, feature->text);
    }
}

static const char *resolve_path(SolArena *arena, const char *root, const char *path) {
    return *path == '/' || sol_path_has_scheme(path) ? sol_path_from_uri(path) : sol_path_join(arena, root, path);
}

static SolText decode_z85(SolArena *arena, const char *source, const char *text) {
    static const char digits[] =
        "0123456789abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ.-:+=^!/*?&<>()[]{}@%$#";
    SolText bytes = {.arena = arena};
    while (*text) {
        uint32_t word = 0;
        for (int i = 0; i < 5; i++, text++) {
            const char *digit = *text ? strchr(digits, *text) : NULL;
            if (!digit)
                sol_raise_damaged(source, "a deletion vector is not valid Z85");
            word = word * 85 + (uint32_t)(digit - digits);
        }
        word = __builtin_bswap32(word);
        sol_text_append(&bytes, &word, sizeof word);
    }
    return bytes;
}

/* The file of a vector that is named by a folder and an encoded UUID. */
static const char *vector_path(SolArena *arena, const char *root, const char *source, const char *encoded) {
    size_t length = strlen(encoded);
    if (length < ENCODED_UUID_SIZE)
        sol_raise_damaged(source, "'%s' does not name a deletion vector", encoded);
    const char *folder = sol_path_join(arena, root, sol_strndup(arena, encoded, length - ENCODED_UUID_SIZE));
    SolText uuid = decode_z85(arena, source, encoded + length - ENCODED_UUID_SIZE);
    return sol_path_join(arena, folder, sol_sprintf(arena, "deletion_vector_%s.bin", sol_uuid_text(arena, uuid.data)));
}

static SolDeletedRows load_deletes(const SolFileTable *table, const SolContext *context SOL_UNUSED, SolArena *arena,
                                   const SolDataFile *file) {
    const SolDocument *vector = file->deletes;
    const char *root = sol_delta_snapshot_of(table)->root;
    const char *storage = sol_member_text(vector, "storageType");
    const char *text = sol_member_text(vector, "pathOrInlineDv");
    int64_t size = (int32_t)sol_member_integer(vector, "sizeInBytes");
    int64_t cardinality = sol_member_integer(vector, "cardinality");
    if (!strcmp(storage, "i")) {
        SolText bytes = decode_z85(arena, vector->source, text);
        return sol_deletion_vector_decode(arena, vector->source, bytes.data, bytes.length, cardinality, file->rows);
    }
    const char *path = !strcmp(storage, "u") ? vector_path(arena, root, vector->source, text)
                                             : resolve_path(arena, root, sol_percent_decode(arena, text));
    return sol_deletion_vector_read(arena, path, sol_member_integer_or(vector, "offset", 1),
                                    size + SOL_DELETION_VECTOR_FRAME, cardinality, file->rows);
}

static const SolPartitionSpec *parse_spec(SolArena *arena, const SolDocument *metadata, const SolType *schema) {
    SolPartitionSpec *spec = SOL_NEW(arena, SolPartitionSpec);
    SolDocumentItems names = sol_member_items(metadata, "partitionColumns");
    SOL_EACH (name, names) {
        long field = sol_type_find_field(schema, sol_document_expect(name, SOL_DOCUMENT_TEXT)->text);
        if (field < 0 || sol_type_is_nested(schema->fields[field].type))
            sol_raise_damaged(name->source, "'%s' cannot be a partition column", name->text);
        SOL_PUSH(arena, spec, (SolPartitionField){.field = (size_t)field, .type = schema->fields[field].type});
    }
    return spec;
}

static SolDataFile describe_file(SolContext *context, const SolFileTable *table, const SolPartitionSpec *spec,
                                 const SolDeltaFile *file) {
    SolValue *values = SOL_NEW_ARRAY(context->arena, SolValue, spec->count);
    for (size_t i = 0; i < spec->count; i++) {
        const char *name = sol_delta_stored_name(table, spec->items[i].field);
        const SolDocument *stored = sol_member(sol_member(file->action, "partitionValues"), name);
        values[i] = SOL_NULL_VALUE;
        if (stored) {
            const char *text = sol_document_expect(stored, SOL_DOCUMENT_TEXT)->text;
            values[i] = sol_partition_value_parse(context, spec->items[i].type, text, stored->count, file->path);
        }
    }
    return (SolDataFile){.path = resolve_path(context->arena, sol_delta_snapshot_of(table)->root, file->path),
                         .rows = -1,
                         .spec = spec,
                         .partition_values = values,
                         .deletes = sol_member(file->action, "deletionVector")};
}

typedef struct StatisticsJob {
    const SolContext *context;
    const SolDeltaSnapshot *snapshot;
    SolFileTable *table;
} StatisticsJob;

static void parse_statistics(void *state, size_t task, size_t thread SOL_UNUSED) {
    const StatisticsJob *job = state;
    SolArena *arena = sol_arena_create(job->context->memory);
    SolArena *scratch = sol_arena_create(job->context->memory);
    for (size_t i = task * FILES_PER_TASK; i < SOL_MIN((task + 1) * FILES_PER_TASK, job->table->files.count); i++) {
        const char *text = sol_member_text_or(job->snapshot->files.items[i].action, "stats", "");
        sol_delta_statistics_parse(job->context, arena, scratch, job->table, text, &job->table->files.items[i]);
        sol_arena_reset(scratch);
    }
    sol_arena_destroy(scratch);
}

static SolFileTable *describe(SolContext *context, const SolDeltaSnapshot *snapshot) {
    const char *root = snapshot->root;
    SolArena *arena = context->arena;
    check_protocol(snapshot->protocol, root);
    const char *text = sol_member_text(snapshot->metadata, "schemaString");
    const SolDocument *document = sol_json_parse(arena, snapshot->metadata->source, text, strlen(text));
    const SolFieldMapping *mappings = NULL;
    const SolType *schema =
        sol_delta_schema_parse(arena, document, sol_delta_property(snapshot, "delta.columnMapping.mode"), &mappings);
    if (schema->id != SOL_STRUCT)
        sol_raise_damaged(document->source, "the table's schema is not a struct");

    SolFileTable *table = sol_file_table_create(context, root, "delta", schema);
    table->mappings = mappings;
    table->load_deletes = load_deletes;
    table->format_state = snapshot;
    const SolPartitionSpec *spec = parse_spec(arena, snapshot->metadata, schema);
    for (size_t i = 0; i < snapshot->files.count; i++) {
        sol_check_interrupt(context);
        SOL_PUSH(arena, &table->files, describe_file(context, table, spec, &snapshot->files.items[i]));
    }
    StatisticsJob job = {context, snapshot, table};
    sol_parallel_for(context, (size_t)context->settings.threads, sol_ceil_div(table->files.count, FILES_PER_TASK),
                     parse_statistics, &job);
    return table;
}

SolFileTable *sol_delta_open(SolContext *context, const char *root, SolAsOf as_of) {
    SolDeltaSnapshot snapshot = sol_delta_replay(context, root, as_of);
    if (snapshot.version < 0)
        sol_raise("DELTA_MISSING_DELTA_TABLE", "'%s' is not a Delta table: it has no commit.", root);
    return describe(context, sol_arena_copy(context->arena, &snapshot, sizeof snapshot));
}
