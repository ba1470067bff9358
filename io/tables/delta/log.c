/* Replays a Delta log: the newest whole checkpoint, then the commits after it. */
#include "io/tables/delta/log.h"

#include "io/tables/filesystem.h"
#include "io/tables/side_file.h"

#include <stdlib.h>

typedef struct Commit {
    int64_t version, modified_millis;
} Commit;

typedef struct Checkpoint {
    int64_t version;
    SolNameList parts;
} Checkpoint;

typedef struct Replay {
    SolContext *context;
    const char *folder;
    SOL_LIST(Commit) commits;
    SOL_LIST(Checkpoint) checkpoints; /* whole ones, oldest first */
    SolDeltaSnapshot snapshot;        /* until reconciled, `files` has removals too */
    SolNameList sidecars;
    bool is_full;
} Replay;

const char *sol_delta_commit_path(SolArena *arena, const char *root, int64_t version) {
    return sol_sprintf(arena, "%s/" SOL_DELTA_LOG "/%020lld.json", root, (long long)version);
}

const char *sol_delta_property(const SolDeltaSnapshot *snapshot, const char *name) {
    return sol_member_text_or(sol_member(snapshot->metadata, "configuration"), name, "");
}

/* `rest` follows `<version>.checkpoint.`: `parquet`, `<uuid>.<format>` or `<part>.<parts>.parquet`. */
static void note_checkpoint(Replay *replay, int64_t version, const char *name, const char *rest) {
    SolArena *arena = replay->context->arena;
    Checkpoint checkpoint = {.version = version};
    int64_t part = sol_take_number(&rest);
    if (part >= 0 && *rest++ == '.') {
        int64_t parts = sol_take_number(&rest);
        for (int64_t i = 1; part == 1 && i <= parts; i++) {
            const char *path = sol_sprintf(arena, "%s/%020lld.checkpoint.%010lld.%010lld.parquet", replay->folder,
                                           (long long)version, (long long)i, (long long)parts);
            if (!sol_path_exists(path))
                return;
            SOL_PUSH(arena, &checkpoint.parts, path);
        }
    } else if (sol_ends_with(name, ".parquet") || sol_ends_with(name, ".json")) {
        SOL_PUSH(arena, &checkpoint.parts, sol_path_join(arena, replay->folder, name));
    }
    if (checkpoint.parts.count)
        SOL_PUSH(arena, &replay->checkpoints, checkpoint);
}

static void list_log(Replay *replay) {
    SolFolderEntryList entries = sol_folder_list(replay->context->arena, replay->folder);
    SOL_EACH (entry, entries) {
        const char *rest = entry->name;
        int64_t version = sol_take_number(&rest);
        if (version < 0 || rest - entry->name != 20)
            continue;
        if (!strcmp(rest, ".json"))
            SOL_PUSH(replay->context->arena, &replay->commits, (Commit){version, entry->modified_micros / 1000});
        else if (sol_starts_with(rest, ".checkpoint.") && entry->size)
            note_checkpoint(replay, version, entry->name, rest + strlen(".checkpoint."));
    }
    if (replay->commits.count)
        replay->snapshot.version = replay->commits.items[replay->commits.count - 1].version;
    SOL_EACH (checkpoint, replay->checkpoints) {
        replay->snapshot.version = SOL_MAX(replay->snapshot.version, checkpoint->version);
    }
}

static void note_file(Replay *replay, const SolDocument *action, bool is_add) {
    SolArena *arena = replay->context->arena;
    const char *path = sol_percent_decode(arena, sol_member_text(action, "path"));
    SolDeltaFile file = {path, action, is_add, replay->snapshot.files.count, path};
    const SolDocument *vector = sol_member(action, "deletionVector");
    if (vector)
        file.identity = sol_sprintf(arena, "%s\n%s%s@%lld", path, sol_member_text(vector, "storageType"),
                                    sol_member_text(vector, "pathOrInlineDv"),
                                    (long long)sol_member_integer_or(vector, "offset", 0));
    SOL_PUSH(arena, &replay->snapshot.files, file);
}

/* An application's newest transaction replaces its others. */
static void note_transaction(Replay *replay, const SolDocument *action) {
    SOL_EACH (known, replay->snapshot.transactions) {
        if (!strcmp(sol_member_text(*known, "appId"), sol_member_text(action, "appId"))) {
            *known = action;
            return;
        }
    }
    SOL_PUSH(replay->context->arena, &replay->snapshot.transactions, action);
}

static void apply_action(Replay *replay, const char *name, const SolDocument *action) {
    SolArena *arena = replay->context->arena;
    if (action->kind == SOL_DOCUMENT_NULL)
        return;
    if (!strcmp(name, "add") || !strcmp(name, "remove")) {
        note_file(replay, action, *name == 'a');
    } else if (!strcmp(name, "metaData")) {
        replay->snapshot.metadata = action;
    } else if (!strcmp(name, "protocol")) {
        replay->snapshot.protocol = action;
    } else if (!strcmp(name, "txn") && replay->is_full) {
        note_transaction(replay, action);
    } else if (!strcmp(name, "sidecar")) {
        const char *file = sol_path_name(sol_percent_decode(arena, sol_member_text(action, "path")));
        SOL_PUSH(arena, &replay->sidecars, sol_sprintf(arena, "%s/_sidecars/%s", replay->folder, file));
    }
}

static void read_json_actions(Replay *replay, const char *path) {
    SolArena *scratch = sol_arena_create(replay->context->memory);
    SolText bytes = sol_file_read_all(scratch, path);
    if (!bytes.length)
        sol_raise_damaged(path, "it is empty");
    for (const char *line = bytes.data, *end; line < bytes.data + bytes.length; line = end + 1) {
        sol_check_interrupt(replay->context);
        end = strchrnul(line, '\n');
        if (line + strspn(line, " \t\r") == end && (*end || end == bytes.data + bytes.length))
            continue;
        const SolDocument *object = sol_json_parse(replay->context->arena, path, line, (size_t)(end - line));
        sol_document_expect(object, SOL_DOCUMENT_OBJECT);
        for (size_t i = 0; i < object->count; i++)
            apply_action(replay, object->items[i].name, &object->items[i]);
    }
    sol_arena_destroy(scratch);
}

/* The actions that a reader needs, and of `add` only the fields that it needs. */
static const SolType *wanted_part(SolArena *arena, const SolType *type, bool is_add) {
    static const char *const actions[] = {"add", "metaData", "protocol", "sidecar", NULL};
    static const char *const add_fields[] = {"path", "partitionValues", "size", "stats", "deletionVector", NULL};
    SolFieldList fields = {0};
    for (size_t i = 0; i < type->field_count; i++) {
        SolField field = type->fields[i];
        if (!strcmp(field.name, "add") && field.type->id == SOL_STRUCT)
            field.type = wanted_part(arena, field.type, true);
        if (sol_is_one_of(field.name, is_add ? add_fields : actions))
            SOL_PUSH(arena, &fields, field);
    }
    return sol_type_struct(arena, fields.items, fields.count);
}

typedef struct CheckpointReader {
    Replay *replay;
    SolSideFile file;
} CheckpointReader;

static void apply_checkpoint_rows(void *state, SolArena *scratch SOL_UNUSED, const SolBatch *batch) {
    CheckpointReader *reader = state;
    SolArena *arena = reader->replay->context->arena;
    for (size_t column = 0; column < batch->column_count; column++) {
        const SolField *field = &reader->file.schema->fields[column];
        for (size_t row = 0; row < batch->rows; row++) {
            SolValue value = sol_vector_get(&batch->columns[column], row);
            if (value.is_null)
                continue;
            SolDocument action = sol_document_from_value(arena, reader->file.path, field->type, &value);
            apply_action(reader->replay, field->name, sol_arena_copy(arena, &action, sizeof action));
        }
    }
}

static void read_checkpoint_part(Replay *replay, const char *path) {
    if (sol_ends_with(path, ".json")) {
        read_json_actions(replay, path);
        return;
    }
    const SolType *schema = sol_parquet_schema(replay->context, path);
    if (!replay->is_full)
        schema = wanted_part(replay->context->arena, schema, false);
    CheckpointReader reader = {replay, {.path = path, .schema = schema, .visit = apply_checkpoint_rows}};
    reader.file.state = &reader;
    sol_side_file_read(replay->context, &reader.file);
}

/* Returns the checkpoint's version, or -1 if there is none. */
static int64_t read_checkpoint(Replay *replay) {
    const Checkpoint *newest = NULL;
    SOL_EACH (checkpoint, replay->checkpoints) {
        if (checkpoint->version <= replay->snapshot.version)
            newest = checkpoint;
    }
    if (!newest)
        return -1;
    SolNameList parts = newest->parts;
    SOL_EACH (part, parts)
        read_checkpoint_part(replay, *part);
    SolNameList sidecars = replay->sidecars;
    SOL_EACH (sidecar, sidecars)
        read_checkpoint_part(replay, *sidecar);
    return newest->version;
}

static int compare_sequences(const void *a, const void *b) {
    return SOL_ORDER(((const SolDeltaFile *)a)->sequence, ((const SolDeltaFile *)b)->sequence);
}

static int compare_identities(const void *a, const void *b) {
    int order = strcmp(((const SolDeltaFile *)a)->identity, ((const SolDeltaFile *)b)->identity);
    return order ? order : compare_sequences(a, b);
}

/* Keeps the files whose last action is an add. */
static void reconcile(SolArena *arena, SolDeltaSnapshot *snapshot) {
    SolDeltaFile *files = snapshot->files.items;
    size_t count = snapshot->files.count;
    if (!count)
        return;
    qsort(files, count, sizeof *files, compare_identities);
    snapshot->files.count = 0;
    for (size_t i = 0; i < count; i++) {
        if (i + 1 < count && !strcmp(files[i].identity, files[i + 1].identity))
            continue;
        if (files[i].is_add)
            files[snapshot->files.count++] = files[i];
        else
            SOL_PUSH(arena, &snapshot->tombstones, files[i].action);
    }
    qsort(files, snapshot->files.count, sizeof *files, compare_sequences);
}

/* A commit's time is its file's, unless the table records it in the commit's first action. */
static int64_t commit_millis(const Replay *replay, const Commit *commit) {
    SolArena *scratch = sol_arena_create(replay->context->memory);
    const char *path = sol_delta_commit_path(scratch, replay->snapshot.root, commit->version);
    SolText bytes = sol_file_read_all(scratch, path);
    const SolDocument *first = sol_json_try_parse(scratch, path, bytes.data, strcspn(bytes.data, "\n"));
    int64_t millis =
        sol_member_integer_or(sol_member(first, "commitInfo"), "inCommitTimestamp", commit->modified_millis);
    sol_arena_destroy(scratch);
    return millis;
}

static int64_t version_at(Replay *replay, int64_t micros) {
    int64_t version = -1;
    SolInt128 millis = INT64_MIN;
    SOL_EACH (commit, replay->commits) {
        sol_check_interrupt(replay->context);
        int64_t recorded = commit_millis(replay, commit);
        millis = SOL_MAX(millis + 1, recorded);
        if (millis * 1000 > micros)
            break;
        version = commit->version;
    }
    if (version < 0)
        sol_raise("DELTA_TIMESTAMP_EARLIER_THAN_COMMIT_RETENTION", "'%s' has no version as old as that time.",
                  replay->snapshot.root);
    if (millis < micros / 1000)
        sol_raise("DELTA_TIMESTAMP_GREATER_THAN_COMMIT",
                  "That time is after the newest version of '%s', which is %lld.", replay->snapshot.root,
                  (long long)version);
    return version;
}

static Replay start_replay(SolContext *context, const char *root) {
    Replay replay = {context, sol_path_join(context->arena, root, SOL_DELTA_LOG), .snapshot = {root, .version = -1}};
    list_log(&replay);
    return replay;
}

bool sol_delta_has_commit(SolContext *context, const char *root) {
    return start_replay(context, root).snapshot.version >= 0;
}

static SolDeltaSnapshot replay_to(SolContext *context, const char *root, SolAsOf as_of, bool is_full) {
    Replay replay = start_replay(context, root);
    replay.is_full = is_full;
    int64_t newest = replay.snapshot.version;
    if (newest < 0)
        return replay.snapshot;
    if (as_of.kind != SOL_AS_OF_NOW)
        replay.snapshot.version = as_of.kind == SOL_AS_OF_VERSION ? as_of.value : version_at(&replay, as_of.value);
    if (replay.snapshot.version < 0 || replay.snapshot.version > newest)
        sol_raise("DELTA_VERSION_NOT_FOUND", "'%s' has no version %lld: its newest is %lld.", root,
                  (long long)replay.snapshot.version, (long long)newest);
    for (int64_t version = read_checkpoint(&replay) + 1; version <= replay.snapshot.version; version++) {
        const char *path = sol_delta_commit_path(context->arena, root, version);
        if (!sol_path_exists(path))
            sol_raise("DELTA_VERSION_NOT_FOUND", "Version %lld of '%s' cannot be rebuilt: commit %lld is missing.",
                      (long long)replay.snapshot.version, root, (long long)version);
        read_json_actions(&replay, path);
    }
    if (!replay.snapshot.protocol || !replay.snapshot.metadata)
        sol_raise_damaged(replay.folder, "the log has no protocol or no metadata");
    reconcile(context->arena, &replay.snapshot);
    return replay.snapshot;
}

SolDeltaSnapshot sol_delta_replay(SolContext *context, const char *root, SolAsOf as_of) {
    return replay_to(context, root, as_of, false);
}

SolDeltaSnapshot sol_delta_replay_fully(SolContext *context, const char *root, int64_t version) {
    return replay_to(context, root, (SolAsOf){.kind = SOL_AS_OF_VERSION, .value = version}, true);
}
