/* Writes classic Delta checkpoints: one Parquet file with a row for each action that still counts. */
#include "io/tables/delta/checkpoint.h"

#include "io/parquet/write/trailer.h"
#include "io/tables/delta/log.h"
#include "io/tables/filesystem.h"
#include "io/tables/write/changes.h"

/* Delta's defaults. */
enum { INTERVAL = 10, TOMBSTONE_MILLIS = 7 * 24 * 60 * 60 * 1000 };
enum { PROTOCOL, METADATA, TRANSACTION, ADD, REMOVE };

#define STRUCT_OF(...) sol_type_struct(arena, (SolField[]){__VA_ARGS__}, SOL_COUNT_OF(((SolField[]){__VA_ARGS__})))

typedef struct Checkpoint {
    SolContext *context;
    const char *root;
    int64_t version;
    const SolType *schema;
    SolBatchList batches;
} Checkpoint;

/* Its fields are all that a table which we may write can have. */
static const SolType *checkpoint_schema(SolArena *arena) {
    const SolType *text = sol_type(SOL_STRING);
    const SolType *number = sol_type(SOL_BIGINT);
    const SolType *flag = sol_type(SOL_BOOLEAN);
    const SolType *list = sol_type_array(arena, text);
    const SolType *map = sol_type_map(arena, text, text);
    const SolType *protocol =
        STRUCT_OF({"minReaderVersion", sol_type(SOL_INT)}, {"minWriterVersion", sol_type(SOL_INT)},
                  {"readerFeatures", list}, {"writerFeatures", list});
    const SolType *format = STRUCT_OF({"provider", text}, {"options", map});
    const SolType *metadata =
        STRUCT_OF({"id", text}, {"name", text}, {"description", text}, {"format", format}, {"schemaString", text},
                  {"partitionColumns", list}, {"createdTime", number}, {"configuration", map});
    const SolType *transaction = STRUCT_OF({"appId", text}, {"version", number}, {"lastUpdated", number});
    const SolType *add = STRUCT_OF({"path", text}, {"partitionValues", map}, {"size", number},
                                   {"modificationTime", number}, {"dataChange", flag}, {"stats", text}, {"tags", map});
    const SolType *remove = STRUCT_OF({"path", text}, {"deletionTimestamp", number}, {"dataChange", flag});
    return STRUCT_OF([PROTOCOL] = {"protocol", protocol}, [METADATA] = {"metaData", metadata},
                     [TRANSACTION] = {"txn", transaction}, [ADD] = {"add", add}, [REMOVE] = {"remove", remove});
}

static void add_row(Checkpoint *checkpoint, size_t column, const SolDocument *action) {
    SolArena *arena = checkpoint->context->arena;
    const SolType *schema = checkpoint->schema;
    SolBatchList *batches = &checkpoint->batches;
    if (!batches->count || batches->items[batches->count - 1].rows == SOL_BATCH_ROWS) {
        sol_check_interrupt(checkpoint->context);
        SOL_PUSH(arena, batches,
                 (SolBatch){0, schema->field_count, sol_nested_new_fields(arena, schema, SOL_BATCH_ROWS)});
    }
    SolBatch *batch = &batches->items[batches->count - 1];
    SolValue value = sol_document_to_value(arena, schema->fields[column].type, action);
    sol_vector_set(&batch->columns[column], batch->rows++, &value);
}

static void add_rows(Checkpoint *checkpoint) {
    SolDeltaSnapshot snapshot = sol_delta_replay_fully(checkpoint->context, checkpoint->root, checkpoint->version);
    add_row(checkpoint, PROTOCOL, snapshot.protocol);
    add_row(checkpoint, METADATA, snapshot.metadata);
    SOL_EACH (transaction, snapshot.transactions)
        add_row(checkpoint, TRANSACTION, *transaction);
    SOL_EACH (file, snapshot.files)
        add_row(checkpoint, ADD, file->action);
    bool has_own_retention = *sol_delta_property(&snapshot, "delta.deletedFileRetentionDuration");
    int64_t expiry = has_own_retention ? INT64_MIN : checkpoint->context->now_micros / 1000 - TOMBSTONE_MILLIS;
    SOL_EACH (tombstone, snapshot.tombstones)
        if (sol_member_integer_or(*tombstone, "deletionTimestamp", 0) >= expiry)
            add_row(checkpoint, REMOVE, *tombstone);
}

static void write_checkpoint(void *state) {
    Checkpoint *checkpoint = state;
    SolContext *context = checkpoint->context;
    SolArena *arena = context->arena;
    checkpoint->schema = checkpoint_schema(arena);
    add_rows(checkpoint);
    const SolFileLayout *layout = sol_file_layout_create(arena, checkpoint->schema);
    const char *bytes;
    SolWrittenRowGroup group =
        sol_row_group_encode(sol_row_group_encoder_create(context, arena, layout), checkpoint->batches, &bytes);
    group.offset = SOL_PARQUET_MAGIC_SIZE;
    SolText trailer =
        sol_parquet_trailer(arena, layout, context->settings.parquet_codec, &group, 1, group.offset + group.size);

    /* The changes are never kept, so the staged name goes when the context does. */
    SolChanges *changes = sol_changes_create(context);
    const char *log = sol_path_join(arena, checkpoint->root, SOL_DELTA_LOG);
    const char *staged = sol_sprintf(arena, "%s/.%s.tmp", log, sol_changes_id(changes));
    sol_changes_make_file(changes, staged);
    sol_changes_write(changes, staged, 0, SOL_PARQUET_MAGIC, SOL_PARQUET_MAGIC_SIZE);
    sol_changes_write(changes, staged, group.offset, bytes, group.size);
    sol_changes_write(changes, staged, group.offset + group.size, trailer.data, trailer.length);
    sol_path_sync(context->memory, staged);
    sol_path_link(staged, sol_sprintf(arena, "%s/%020lld.checkpoint.parquet", log, (long long)checkpoint->version));
}

void sol_delta_checkpoint_if_due(SolContext *context, const char *root, int64_t version) {
    SolError ignored;
    if (version && version % INTERVAL == 0)
        sol_try(write_checkpoint, &(Checkpoint){.context = context, .root = root, .version = version}, &ignored);
}
