/* Iceberg's equality deletes. Each file becomes a hash set, which a data file's key columns are matched against. */
#include "io/tables/iceberg/equality.h"

#include "io/tables/filesystem.h"
#include "io/tables/side_file.h"
#include "kernels/tuple_map.h"

/* How to read a key: for each of its fields, a top-level column and the way down through structs. */
typedef struct SolEqualityKey {
    size_t count;
    int64_t *ids;
    const SolType *schema;
    SolFieldMapping *mappings;
    SolIndexList *paths; /* innermost first */
    const SolType **types;
} Key;

struct SolEqualityDeletes {
    const char *path;
    const Key *key;
    SolMutex mutex; /* guards the loading */
    SolArena *arena;
    SolTupleMap *tuples; /* NULL until loaded */
};

/* Returns the field's index in the struct that holds it or an ancestor of it, or -1. */
static long find_path(SolArena *arena, const SolType *type, const SolFieldMapping *mappings, int64_t id,
                      SolIndexList *path, const SolType **found) {
    for (size_t i = 0; type->id == SOL_STRUCT && i < type->field_count; i++) {
        if (mappings[i].field_id == id) {
            *found = type->fields[i].type;
            return (long)i;
        }
        long child = find_path(arena, type->fields[i].type, mappings[i].children, id, path, found);
        if (child >= 0) {
            SOL_PUSH(arena, path, (size_t)child);
            return (long)i;
        }
    }
    return -1;
}

/* A key's field may have been dropped since, so older schemas are searched too. */
static SolField resolve_field(SolContext *context, const SolIcebergMetadata *metadata, Key *key, size_t i) {
    SolDocumentItems older = sol_member_items(metadata->document, "schemas");
    for (SolIcebergSchema schema = metadata->schema;;) {
        long top = find_path(context->arena, schema.type, schema.mappings, key->ids[i], &key->paths[i], &key->types[i]);
        if (top >= 0) {
            key->mappings[i] = schema.mappings[top];
            return schema.type->fields[top];
        }
        if (!older.count)
            sol_raise_damaged(metadata->document->source, "no schema has the field %lld that a delete file names",
                              (long long)key->ids[i]);
        schema = sol_iceberg_schema_parse(context, &older.items[--older.count], metadata->name_mapping);
    }
}

static const Key *find_key(SolContext *context, const SolIcebergMetadata *metadata, SolEqualityKeyCache *keys,
                           const SolDocument *ids) {
    SolArena *arena = context->arena;
    size_t count = sol_document_expect(ids, SOL_DOCUMENT_ARRAY)->count;
    if (!count)
        sol_raise_damaged(ids->source, "an equality delete file has no key");
    Key key = {.count = count, .ids = SOL_NEW_ARRAY(arena, int64_t, count)};
    for (size_t i = 0; i < count; i++)
        key.ids[i] = sol_document_expect(&ids->items[i], SOL_DOCUMENT_INTEGER)->integer;
    SOL_EACH (known, *keys) {
        if ((*known)->count == count && !memcmp((*known)->ids, key.ids, count * sizeof *key.ids))
            return *known;
    }
    key.mappings = SOL_NEW_ARRAY(arena, SolFieldMapping, count);
    key.paths = SOL_NEW_ARRAY(arena, SolIndexList, count);
    key.types = SOL_NEW_ARRAY(arena, const SolType *, count);
    SolField *fields = SOL_NEW_ARRAY(arena, SolField, count);
    for (size_t i = 0; i < count; i++)
        fields[i] = resolve_field(context, metadata, &key, i);
    key.schema = sol_type_struct(arena, fields, count);
    SOL_PUSH(arena, keys, sol_arena_copy(arena, &key, sizeof key));
    return keys->items[keys->count - 1];
}

SolEqualityDeletes *sol_equality_deletes_create(SolContext *context, const SolIcebergMetadata *metadata,
                                                SolEqualityKeyCache *keys, const char *path, const SolDocument *ids) {
    SolEqualityDeletes *deletes = SOL_NEW(context->arena, SolEqualityDeletes);
    deletes->path = path;
    deletes->key = find_key(context, metadata, keys, ids);
    deletes->arena = sol_arena_create(context->memory);
    return deletes;
}

static SolVector descend(SolArena *scratch, const SolVector *column, size_t rows, SolIndexList path,
                         const SolType *type) {
    SolVector leaves = sol_vector_new_nulls(scratch, type, rows);
    for (size_t row = 0; row < rows; row++) {
        SolValue value = sol_vector_get(column, row);
        for (size_t depth = path.count; depth && !value.is_null; depth--)
            value = sol_nested_get(&value.nested, path.items[depth - 1], 0);
        sol_vector_set(&leaves, row, &value);
    }
    return leaves;
}

/* The key's fields in a batch of `key->schema`. */
static SolVector *key_columns(SolArena *scratch, const Key *key, const SolBatch *batch) {
    SolVector *columns = sol_arena_copy(scratch, batch->columns, key->count * sizeof *columns);
    for (size_t i = 0; i < key->count; i++)
        if (key->paths[i].count)
            columns[i] = descend(scratch, &columns[i], batch->rows, key->paths[i], key->types[i]);
    return columns;
}

static void add_tuples(void *state, SolArena *scratch, const SolBatch *batch) {
    SolEqualityDeletes *deletes = state;
    sol_tuple_map_add_rows(deletes->tuples, scratch, key_columns(scratch, deletes->key, batch), batch->rows);
}

static void load(const SolContext *context, SolEqualityDeletes *deletes) {
    sol_lock(&deletes->mutex);
    if (!deletes->tuples) {
        const Key *key = deletes->key;
        SolEqualityDeletes loaded = {.key = key};
        loaded.tuples = sol_tuple_map_create(deletes->arena, (SolTypeList){key->types, key->count, key->count});
        sol_side_file_read(context, &(SolSideFile){deletes->path, key->schema, key->mappings, add_tuples, &loaded});
        deletes->tuples = loaded.tuples;
    }
    sol_unlock(&deletes->mutex);
}

typedef struct Search {
    const Key *key;
    SolEqualityDeletesList deletes;
    uint64_t rows_seen;
    SolText *positions;
} Search;

static void search_batch(void *state, SolArena *scratch, const SolBatch *batch) {
    Search *search = state;
    const SolVector *columns = key_columns(scratch, search->key, batch);
    SOL_EACH (deletes, search->deletes) {
        if ((*deletes)->key != search->key)
            continue;
        const uint32_t *found = sol_tuple_map_find_rows((*deletes)->tuples, scratch, columns, batch->rows);
        for (size_t row = 0; row < batch->rows; row++)
            if (found[row] != SOL_NO_TUPLE)
                sol_text_append(search->positions, &(uint64_t){search->rows_seen + row}, sizeof(uint64_t));
    }
    search->rows_seen += batch->rows;
}

/* An imported file lacks the columns that it is partitioned by. */
static const SolFieldMapping *with_partition_values(SolArena *arena, const Key *key, const SolFileTable *table,
                                                    const SolDataFile *file) {
    SolFieldMapping *mappings = sol_arena_copy(arena, key->mappings, key->count * sizeof *mappings);
    for (size_t part = 0; part < file->spec->count; part++) {
        const SolPartitionField *field = &file->spec->items[part];
        for (size_t i = 0; field->transform == SOL_TRANSFORM_IDENTITY && i < key->count; i++)
            if (table->mappings[field->field].field_id == key->ids[i])
                mappings[i].missing_value = &file->partition_values[part];
    }
    return mappings;
}

void sol_equality_deletes_find(const SolContext *context, const SolFileTable *table, const SolDataFile *file,
                               SolEqualityDeletesList deletes, SolText *positions) {
    SOL_EACH (each, deletes)
        load(context, *each);
    for (size_t i = 0; i < deletes.count; i++) {
        const Key *key = deletes.items[i]->key;
        size_t first = 0;
        while (deletes.items[first]->key != key)
            first++;
        if (first < i)
            continue;
        Search search = {.key = key, .deletes = deletes, .positions = positions};
        const SolFieldMapping *mappings = with_partition_values(positions->arena, key, table, file);
        sol_side_file_read(context, &(SolSideFile){file->path, key->schema, mappings, search_batch, &search});
    }
}
