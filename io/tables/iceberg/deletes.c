/* Iceberg's row-level deletes. Every kind becomes a list of positions when its data file is first read. */
#include "io/tables/iceberg/deletes.h"

#include "io/tables/deletion_vector.h"
#include "io/tables/filesystem.h"
#include "io/tables/iceberg/equality.h"
#include "io/tables/side_file.h"
#include "kernels/tuple_map.h"

#include <stdlib.h>

enum { CONTENT_EQUALITY_DELETES = 2, FILE_PATH_ID = 2147483546, POSITION_ID = 2147483545 };

/* A file of positions, which is read when first needed and then kept, since it may cover many data files. */
typedef struct PositionFile {
    const char *path;
    SolMutex mutex;  /* guards the rest */
    SolArena *arena; /* NULL until loaded */
    SolTupleMap *names;
    SOL_LIST(SolText) positions; /* for each name, as uint64_t */
} PositionFile;

typedef struct DeleteFile {
    const char *target; /* the one data file that it covers, or else its partition */
    int64_t sequence;
    const char *path;
    /* With neither, it is a vector. */
    SolEqualityDeletes *equality;
    PositionFile *positions;
    int64_t offset, size, rows; /* of a vector */
} DeleteFile;

struct SolIcebergDeletes {
    SolContext *context;
    const SolIcebergMetadata *metadata;
    SolEqualityKeyCache keys;
    SOL_LIST(DeleteFile) files;
};

typedef struct FileDeletes {
    const char *name;
    const DeleteFile *vector; /* if there is one, it holds all that position files hold */
    SOL_LIST(PositionFile *) position_files;
    SolEqualityDeletesList equality_files;
} FileDeletes;

SolIcebergDeletes *sol_iceberg_deletes_create(SolContext *context, const SolIcebergMetadata *metadata) {
    SolIcebergDeletes *deletes = SOL_NEW(context->arena, SolIcebergDeletes);
    deletes->context = context;
    deletes->metadata = metadata;
    return deletes;
}

static const char *path_bound(const SolDocument *file, const char *side) {
    return sol_member_text_or(sol_document_find(sol_member_items(file, side), "key", FILE_PATH_ID), "value", NULL);
}

static const char *only_data_file(const SolDocument *file) {
    const char *lower = path_bound(file, "lower_bounds");
    const char *upper = path_bound(file, "upper_bounds");
    return sol_member_text_or(file, "referenced_data_file", lower && upper && !strcmp(lower, upper) ? lower : NULL);
}

void sol_iceberg_deletes_add(SolIcebergDeletes *deletes, const SolDocument *file, SolIcebergScope scope) {
    SolArena *arena = deletes->context->arena;
    DeleteFile added = {.target = scope.partition, .sequence = scope.sequence};
    added.path = sol_iceberg_resolve(arena, deletes->metadata, sol_member_text(file, "file_path"));
    if (sol_member_integer(file, "content") == CONTENT_EQUALITY_DELETES) {
        added.equality = sol_equality_deletes_create(deletes->context, deletes->metadata, &deletes->keys, added.path,
                                                     sol_member_required(file, "equality_ids"));
    } else if (sol_name_equal(sol_member_text(file, "file_format"), "puffin")) {
        added.target = sol_strdup(arena, sol_iceberg_without_host(sol_member_text(file, "referenced_data_file")));
        added.offset = sol_member_integer(file, "content_offset");
        added.size = sol_member_integer(file, "content_size_in_bytes");
        added.rows = sol_member_integer(file, "record_count");
    } else {
        added.positions = SOL_NEW(arena, PositionFile);
        added.positions->path = added.path;
        if (only_data_file(file))
            added.target = sol_strdup(arena, sol_iceberg_without_host(only_data_file(file)));
    }
    SOL_PUSH(arena, &deletes->files, added);
}

static int compare_targets(const void *a, const void *b) {
    return strcmp(((const DeleteFile *)a)->target, ((const DeleteFile *)b)->target);
}

static size_t first_with_target(const SolIcebergDeletes *deletes, const char *target) {
    size_t low = 0;
    for (size_t high = deletes->files.count; low < high;) {
        size_t middle = low + (high - low) / 2;
        if (strcmp(deletes->files.items[middle].target, target) < 0)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

/* Positions apply to files of their own commit too; equality deletes only to older ones. */
static void collect(const SolIcebergDeletes *deletes, const char *target, int64_t sequence, FileDeletes *found) {
    SolArena *arena = deletes->context->arena;
    for (size_t i = first_with_target(deletes, target); i < deletes->files.count; i++) {
        const DeleteFile *file = &deletes->files.items[i];
        if (strcmp(file->target, target) != 0)
            break;
        if (file->sequence < sequence || (file->equality && file->sequence == sequence))
            continue;
        if (file->equality)
            SOL_PUSH(arena, &found->equality_files, file->equality);
        else if (file->positions)
            SOL_PUSH(arena, &found->position_files, file->positions);
        else
            found->vector = file;
    }
}

static void add_positions(void *state, SolArena *scratch, const SolBatch *batch) {
    PositionFile *file = state;
    const uint32_t *names = sol_tuple_map_add_rows(file->names, scratch, batch->columns, batch->rows);
    while (file->positions.count < sol_tuple_map_count(file->names))
        SOL_PUSH(file->arena, &file->positions, (SolText){.arena = file->arena});
    for (size_t row = 0; row < batch->rows; row++) {
        SolValue position = sol_vector_get(&batch->columns[1], row);
        if (position.is_null || position.i64 < 0 || sol_tuple_map_values(file->names, names[row])->is_null)
            sol_raise_damaged(file->path, "a delete has no valid path or position");
        sol_text_append(&file->positions.items[names[row]], &position.i64, sizeof position.i64);
    }
}

static void load_position_file(const SolContext *context, PositionFile *file) {
    static const SolFieldMapping mappings[] = {{.field_id = FILE_PATH_ID}, {.field_id = POSITION_ID}};
    sol_lock(&file->mutex);
    if (!file->arena) {
        PositionFile loaded = {.path = file->path, .arena = sol_arena_create(context->memory)};
        SolField fields[] = {{"file_path", sol_type(SOL_STRING)}, {"pos", sol_type(SOL_BIGINT)}};
        SolTypeList name_type = {0};
        SOL_PUSH(loaded.arena, &name_type, fields[0].type);
        loaded.names = sol_tuple_map_create(loaded.arena, name_type);
        const SolType *schema = sol_type_struct(loaded.arena, fields, SOL_COUNT_OF(fields));
        sol_side_file_read(context, &(SolSideFile){file->path, schema, mappings, add_positions, &loaded});
        file->names = loaded.names;
        file->positions = loaded.positions;
        file->arena = loaded.arena;
    }
    sol_unlock(&file->mutex);
}

static void find_positions(const PositionFile *file, const char *name, SolText *positions) {
    for (uint32_t i = 0; i < file->positions.count; i++) {
        const SolString *uri = &sol_tuple_map_values(file->names, i)->string;
        const char *bytes = sol_string_data(uri);
        size_t length = strlen(name);
        if (uri->length >= length && !memcmp(bytes + uri->length - length, name, length) &&
            !strcmp(sol_iceberg_without_host(sol_strndup(positions->arena, bytes, uri->length)), name))
            sol_text_append(positions, file->positions.items[i].data, file->positions.items[i].length);
    }
}

static int compare_positions(const void *a, const void *b) { return SOL_ORDER(sol_load64(a), sol_load64(b)); }

static SolDeletedRows sorted_and_distinct(uint64_t *positions, size_t count) {
    size_t ascending = 1;
    while (ascending < count && positions[ascending - 1] < positions[ascending])
        ascending++;
    if (ascending >= count)
        return (SolDeletedRows){positions, count};
    qsort(positions, count, sizeof *positions, compare_positions);
    size_t kept = 1;
    for (size_t i = 1; i < count; i++)
        if (positions[i] != positions[kept - 1])
            positions[kept++] = positions[i];
    return (SolDeletedRows){positions, kept};
}

static SolDeletedRows load_deletes(const SolFileTable *table, const SolContext *context, SolArena *arena,
                                   const SolDataFile *file) {
    FileDeletes deletes = *(const FileDeletes *)file->deletes;
    SolText positions = {.arena = arena};
    if (deletes.vector) {
        const DeleteFile *vector = deletes.vector;
        SolDeletedRows rows =
            sol_deletion_vector_read(arena, vector->path, vector->offset, vector->size, vector->rows, file->rows);
        if (!deletes.equality_files.count)
            return rows;
        sol_text_append(&positions, rows.positions, rows.count * sizeof *rows.positions);
    } else {
        SOL_EACH (position_file, deletes.position_files) {
            load_position_file(context, *position_file);
            find_positions(*position_file, deletes.name, &positions);
        }
    }
    sol_equality_deletes_find(context, table, file, deletes.equality_files, &positions);
    return sorted_and_distinct((uint64_t *)(void *)positions.data, positions.length / sizeof(uint64_t));
}

void sol_iceberg_deletes_attach(SolIcebergDeletes *deletes, SolFileTable *table, const SolIcebergScope *scopes) {
    if (!deletes->files.count)
        return;
    table->load_deletes = load_deletes;
    qsort(deletes->files.items, deletes->files.count, sizeof(DeleteFile), compare_targets);
    for (size_t i = 0; i < table->files.count; i++) {
        sol_check_interrupt(deletes->context);
        FileDeletes found = {.name = scopes[i].file};
        collect(deletes, scopes[i].file, scopes[i].sequence, &found);
        collect(deletes, scopes[i].partition, scopes[i].sequence, &found);
        if (*scopes[i].partition)
            collect(deletes, "", scopes[i].sequence, &found);
        if (found.vector || found.position_files.count || found.equality_files.count)
            table->files.items[i].deletes = sol_arena_copy(deletes->context->arena, &found, sizeof found);
    }
}
