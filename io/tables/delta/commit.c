/* Commits to a Delta table. The data files and the commit's text are made durable under unique names; then one
 * hard link, which fails if the version is taken, makes them the table's next version. */
#include "io/tables/delta/commit.h"

#include "io/tables/delta/checkpoint.h"
#include "io/tables/delta/schema.h"
#include "io/tables/delta/statistics.h"
#include "io/tables/filesystem.h"
#include "io/tables/write/table_writer.h"
#include "kernels/functions/nested/nested.h"

#define MANAGED_PROPERTY "soliton.managed"
/* What a path in the log, which is a URI, holds unescaped. */
#define URI_CHARACTERS "/=_-."

enum { FILE_BYTES = 1 << 29 };

typedef struct Commit {
    const char *warehouse;
    SolDeltaSnapshot base;
    SolWriteMode mode;
    const char *schema_text;
    const char *staged; /* the commit under its temporary name */
} Commit;

bool sol_delta_is_managed(const SolDeltaSnapshot *snapshot) {
    return !strcmp(sol_delta_property(snapshot, MANAGED_PROPERTY), "true");
}

/* Another writer may have added a rule to the table that we would not enforce. */
static void check_writable(const SolDeltaSnapshot *snapshot, SolWriteMode mode) {
    const char *root = snapshot->root;
    static const char *const supported[] = {"appendOnly", "invariants", "timestampNtz", "variantType", NULL};
    int64_t version = sol_member_integer(snapshot->protocol, "minWriterVersion");
    if (version > 2 && version != 7)
        sol_raise(SOL_UNSUPPORTED, "'%s' needs Delta writer version %lld.", root, (long long)version);
    SolDocumentItems features = sol_member_items(snapshot->protocol, "writerFeatures");
    SOL_EACH (feature, features) {
        if (!sol_is_one_of(sol_document_expect(feature, SOL_DOCUMENT_TEXT)->text, supported))
            sol_raise(SOL_UNSUPPORTED, "'%s' needs the Delta writer feature '%s'.", root, feature->text);
    }
    const char *schema = sol_member_text(snapshot->metadata, "schemaString");
    if (mode != SOL_WRITE_REPLACE && (strstr(schema, "\"delta.invariants\":") || strstr(schema, "\"nullable\":false")))
        sol_raise(SOL_UNSUPPORTED, "'%s' has column invariants, which Soliton does not enforce.", root);
    if (mode != SOL_WRITE_APPEND && sol_name_equal(sol_delta_property(snapshot, "delta.appendOnly"), "true"))
        sol_raise("DELTA_CANNOT_MODIFY_APPEND_ONLY", "'%s' allows only appends.", root);
}

static long long now_millis(const SolWrite *write) { return write->target.context->now_micros / 1000; }

/* Delta lets no commit take a feature away, so each of these protocols includes those below it. */
static void put_protocol(SolText *json, const SolWrite *write, const Commit *commit) {
    bool had_variant = false;
    SolDocumentItems declared = sol_member_items(commit->base.protocol, "writerFeatures");
    SOL_EACH (feature, declared)
        had_variant |= !strcmp(feature->text, "variantType");
    bool needs_variant = had_variant || sol_type_holds_variant(write->schema);
    const char *features = needs_variant ? "\"timestampNtz\",\"variantType\"" : "\"timestampNtz\"";
    if (needs_variant || strstr(commit->schema_text, "\"timestamp_ntz\""))
        sol_text_printf(json,
                        "{\"protocol\":{\"minReaderVersion\":3,\"minWriterVersion\":7,\"readerFeatures\":[%s],"
                        "\"writerFeatures\":[%s,\"appendOnly\",\"invariants\"]}}\n",
                        features, features);
    else if (commit->base.version < 0)
        sol_text_puts(json, "{\"protocol\":{\"minReaderVersion\":1,\"minWriterVersion\":2}}\n");
}

static void put_definition(SolText *json, const SolWrite *write, const Commit *commit) {
    const SolDeltaSnapshot *base = &commit->base;
    put_protocol(json, write, commit);
    sol_text_puts(json, "{\"metaData\":{\"id\":");
    sol_json_put_text(json, base->version < 0 ? sol_changes_id(write->target.changes)
                                              : sol_member_text(base->metadata, "id"));
    sol_text_puts(json, ",\"format\":{\"provider\":\"parquet\",\"options\":{}},\"schemaString\":");
    sol_json_put_text(json, commit->schema_text);
    sol_text_puts(json, ",\"partitionColumns\":[");
    for (size_t i = 0; i < write->partition_by.count; i++) {
        sol_text_puts(json, i ? "," : "");
        sol_json_put_text(json, write->schema->fields[write->partition_by.items[i]].name);
    }
    sol_text_printf(json, "],\"configuration\":{\"" MANAGED_PROPERTY "\":\"true\"},\"createdTime\":%lld}}\n",
                    now_millis(write));
}

static void put_add(SolText *json, const SolWrite *write, const SolWrittenPartition *partition,
                    const SolWrittenFile *file) {
    SolContext *context = write->target.context;
    sol_text_printf(json, "{\"add\":{\"path\":\"%s\",\"partitionValues\":{",
                    sol_percent_encode(context->arena, file->path + strlen(write->root) + 1, URI_CHARACTERS));
    for (size_t i = 0; i < write->partition_by.count; i++) {
        sol_text_puts(json, i ? "," : "");
        sol_json_put_text(json, write->schema->fields[write->partition_by.items[i]].name);
        sol_text_puts(json, partition->values[i] ? ":" : ":null");
        if (partition->values[i])
            sol_json_put_text(json, partition->values[i]);
    }
    sol_text_printf(json, "},\"size\":%zu,\"modificationTime\":%lld,\"dataChange\":true,\"stats\":", file->size,
                    now_millis(write));
    sol_json_put_text(json, sol_delta_statistics_text(context, context->arena, write->target.layout->schema, file->rows,
                                                      file->bounds, file->nulls));
    sol_text_puts(json, "}}\n");
}

static SolText commit_text(const SolWrite *write, const Commit *commit) {
    static const char *const operations[] = {
        [SOL_WRITE_CREATE] = "\"CREATE TABLE AS SELECT\",\"operationParameters\":{}",
        [SOL_WRITE_REPLACE] = "\"CREATE OR REPLACE TABLE AS SELECT\",\"operationParameters\":{}",
        [SOL_WRITE_APPEND] = "\"WRITE\",\"operationParameters\":{\"mode\":\"Append\"}",
        [SOL_WRITE_OVERWRITE] = "\"WRITE\",\"operationParameters\":{\"mode\":\"Overwrite\"}",
    };
    SolText json = {.arena = write->target.context->arena};
    sol_text_printf(&json, "{\"commitInfo\":{\"timestamp\":%lld,\"operation\":%s,\"engineInfo\":\"Soliton\"}}\n",
                    now_millis(write), operations[commit->mode]);
    if (commit->mode == SOL_WRITE_CREATE || commit->mode == SOL_WRITE_REPLACE)
        put_definition(&json, write, commit);
    for (size_t i = 0; commit->mode != SOL_WRITE_APPEND && i < commit->base.files.count; i++) {
        sol_text_puts(&json, "{\"remove\":{\"path\":");
        sol_json_put_text(&json, sol_member_text(commit->base.files.items[i].action, "path"));
        sol_text_printf(&json, ",\"deletionTimestamp\":%lld,\"dataChange\":true}}\n", now_millis(write));
    }
    SOL_EACH (partition, write->partitions)
        for (size_t i = 0; i < partition->file_count; i++)
            put_add(&json, write, partition, &partition->files[i]);
    return json;
}

static bool same_definition(const SolDocument *a, const SolDocument *b) {
    SolDocumentItems a_columns = sol_member_items(a, "partitionColumns");
    SolDocumentItems b_columns = sol_member_items(b, "partitionColumns");
    bool same = a_columns.count == b_columns.count && !strcmp(sol_member_text(a, "id"), sol_member_text(b, "id")) &&
                !strcmp(sol_member_text(a, "schemaString"), sol_member_text(b, "schemaString"));
    for (size_t i = 0; same && i < a_columns.count; i++)
        same = !strcmp(sol_document_expect(&a_columns.items[i], SOL_DOCUMENT_TEXT)->text,
                       sol_document_expect(&b_columns.items[i], SOL_DOCUMENT_TEXT)->text);
    return same;
}

static _Noreturn void raise_conflict(const char *root) {
    sol_raise("DELTA_CONCURRENT_WRITE", "Another writer changed `%s` meanwhile, so nothing was written.",
              sol_path_name(root));
}

void sol_delta_check_unchanged(const SolDeltaSnapshot *read, const SolDeltaSnapshot *base) {
    if (read->version != base->version || !same_definition(read->metadata, base->metadata))
        raise_conflict(base->root);
}

/* A DROP of the table's previous life may have swept the folder while they were being written. */
static void check_files_remain(const SolWrite *write) {
    SOL_EACH (partition, write->partitions) {
        for (size_t i = 0; i < partition->file_count; i++)
            if (!sol_path_exists(partition->files[i].path))
                raise_conflict(write->root);
    }
}

/* Appends commute with other changes of rows. Anything else must follow the version that it started from. */
static int64_t next_version(const SolWrite *write, const Commit *commit) {
    const SolDeltaSnapshot *base = &commit->base;
    SolDeltaSnapshot newest = sol_delta_replay(write->target.context, write->root, (SolAsOf){0});
    if (base->version < 0 && newest.version < 0)
        return 0;
    if (commit->mode == SOL_WRITE_CREATE)
        sol_raise("TABLE_OR_VIEW_ALREADY_EXISTS", "Another writer created `%s` first.", sol_path_name(write->root));
    if (base->version < 0 || newest.version < 0 || !same_definition(base->metadata, newest.metadata) ||
        (commit->mode != SOL_WRITE_APPEND && newest.version != base->version))
        raise_conflict(write->root);
    check_writable(&newest, commit->mode);
    return newest.version + 1;
}

static void link_commit(void *state) {
    const SolWrite *write = state;
    const Commit *commit = write->state;
    SolContext *context = write->target.context;
    const char *log = sol_path_parent(context->arena, commit->staged);
    int64_t version = next_version(write, commit);
    check_files_remain(write);
    while (!sol_path_link(commit->staged, sol_delta_commit_path(context->arena, write->root, version))) {
        sol_check_interrupt(context);
        version = next_version(write, commit);
    }
    sol_changes_keep(write->target.changes);
    sol_path_remove(commit->staged);
    sol_path_sync(context->memory, log);
    sol_delta_checkpoint_if_due(context, write->root, version);
}

static void publish(SolWrite *write) {
    Commit *commit = write->state;
    SolContext *context = write->target.context;
    SolChanges *changes = write->target.changes;
    commit->staged = sol_sprintf(context->arena, "%s/" SOL_DELTA_LOG "/.%s.tmp", write->root, sol_changes_id(changes));
    SolText json = commit_text(write, commit);
    sol_changes_make_file(changes, commit->staged);
    sol_changes_write(changes, commit->staged, 0, json.data, json.length);
    sol_changes_sync(changes);
    /* The lock keeps commits and DROP apart. Other programs meet only the link. */
    sol_with_folder_lock(context, commit->warehouse, link_commit, write);
}

static SolIndexList partition_columns(SolArena *arena, const SolType *schema, SolNameList names) {
    SolIndexList columns = {0};
    SOL_EACH (name, names) {
        long column = sol_type_find_field(schema, *name);
        if (column < 0)
            sol_raise("PARTITION_COLUMN_NOT_FOUND_IN_SCHEMA", "The table has no column `%s` to partition by.", *name);
        const SolType *type = schema->fields[column].type;
        if (sol_type_is_nested(type) || type->id == SOL_BINARY)
            sol_raise("INVALID_PARTITION_COLUMN_DATA_TYPE", "Cannot partition by `%s`, of type %s.", *name,
                      sol_type_name(arena, type));
        SOL_EACH (earlier, columns) {
            if (*earlier == (size_t)column)
                sol_raise("COLUMN_ALREADY_EXISTS", "The partition column `%s` appears twice.", *name);
        }
        SOL_PUSH(arena, &columns, (size_t)column);
    }
    if (columns.count && columns.count == schema->field_count)
        sol_raise("ALL_PARTITION_COLUMNS_NOT_ALLOWED", "A table cannot be partitioned by all of its columns.");
    return columns;
}

SolTableWriter *sol_delta_begin_write(SolContext *context, const char *warehouse, SolDeltaSnapshot base,
                                      SolWriteMode mode, const SolType *schema, SolNameList partition_by) {
    SolArena *arena = context->arena;
    const char *root = base.root;
    if (base.version >= 0)
        check_writable(&base, mode);
    SolText schema_text = {.arena = arena};
    sol_delta_schema_put(&schema_text, schema);
    if (!sol_json_try_parse(arena, root, schema_text.data, schema_text.length))
        sol_raise("DELTA_INVALID_CHARACTERS_IN_COLUMN_NAME", "A column's name is not UTF-8.");
    sol_check_storable(arena, schema, "The row");
    Commit commit = {warehouse, base, mode, .schema_text = sol_text_string(&schema_text)};
    return sol_table_writer_create((SolWrite){.target = {.context = context, .file_bytes = FILE_BYTES},
                                              .root = root,
                                              .schema = schema,
                                              .partition_by = partition_columns(arena, schema, partition_by),
                                              .publish = publish,
                                              .state = sol_arena_copy(arena, &commit, sizeof commit)});
}
