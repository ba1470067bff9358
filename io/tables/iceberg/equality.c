/* Iceberg's equality deletes. Each file becomes a hash set, which a data file's key columns are matched against. */
#include "io/tables/iceberg/equality.h"

#include "io/tables/filesystem.h"
#include "io/tables/side_file.h"
#include "kernels/hash.h"

/* How to read a key: for each of its fields, a top-level column and the way down through structs. */
typedef struct SolEqualityKey {
    size_t count;
    int64_t *ids;
    const SolType *schema;
    SolFieldMapping *mappings;
    SolIndexList *paths; /* innermost first */
    const SolType **types;
} Key;

typedef struct Entry {
    uint64_t hash;
    const SolValue *values;
} Entry;

struct SolEqualityDeletes {
    const char *path;
    const Key *key;
    SolMutex mutex; /* guards the loading of the rest */
    SolArena *arena;
    SOL_LIST(Entry) entries;
    const Entry **slots; /* open addressing; NULL until loaded */
    size_t mask;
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

/* The key's fields in a batch of `key->schema`, and their hashes. */
static SolVector *key_columns(SolArena *scratch, const Key *key, const SolBatch *batch, uint64_t **hashes) {
    SolVector *columns = sol_arena_copy(scratch, batch->columns, key->count * sizeof *columns);
    for (size_t i = 0; i < key->count; i++)
        if (key->paths[i].count)
            columns[i] = descend(scratch, &columns[i], batch->rows, key->paths[i], key->types[i]);
    *hashes = SOL_BUFFER(scratch, uint64_t, batch->rows);
    sol_hash_columns(scratch, columns, key->count, batch->rows, *hashes);
    return columns;
}

static void add_entries(void *state, SolArena *scratch, const SolBatch *batch) {
    SolEqualityDeletes *deletes = state;
    const Key *key = deletes->key;
    uint64_t *hashes;
    const SolVector *columns = key_columns(scratch, key, batch, &hashes);
    for (size_t row = 0; row < batch->rows; row++) {
        SolValue *values = SOL_BUFFER(deletes->arena, SolValue, key->count);
        for (size_t i = 0; i < key->count; i++) {
            SolValue value = sol_vector_get(&columns[i], row);
            values[i] = sol_value_copy(deletes->arena, key->types[i], &value);
        }
        SOL_PUSH(deletes->arena, &deletes->entries, (Entry){hashes[row], values});
    }
}

static void load(const SolContext *context, SolEqualityDeletes *deletes) {
    sol_lock(&deletes->mutex);
    if (!deletes->slots) {
        const Key *key = deletes->key;
        sol_side_file_read(context,
                           &(SolSideFile){deletes->path, key->schema, key->mappings, NULL, add_entries, deletes});
        deletes->mask = sol_next_power_of_two(2 * deletes->entries.count + 1) - 1;
        deletes->slots = SOL_NEW_ARRAY(deletes->arena, const Entry *, deletes->mask + 1);
        SOL_EACH (entry, deletes->entries) {
            size_t slot = entry->hash & deletes->mask;
            while (deletes->slots[slot])
                slot = (slot + 1) & deletes->mask;
            deletes->slots[slot] = entry;
        }
    }
    sol_unlock(&deletes->mutex);
}

static bool entry_matches(const Key *key, const Entry *entry, const SolVector *columns, size_t row) {
    for (size_t i = 0; i < key->count; i++) {
        SolValue value = sol_vector_get(&columns[i], row);
        if (sol_value_compare(key->types[i], &value, &entry->values[i]))
            return false;
    }
    return true;
}

static bool holds(const SolEqualityDeletes *deletes, uint64_t hash, const SolVector *columns, size_t row) {
    for (size_t slot = hash & deletes->mask; deletes->slots[slot]; slot = (slot + 1) & deletes->mask)
        if (deletes->slots[slot]->hash == hash && entry_matches(deletes->key, deletes->slots[slot], columns, row))
            return true;
    return false;
}

typedef struct Search {
    const Key *key;
    SolEqualityDeletesList deletes;
    uint64_t rows_seen;
    SolText *positions;
} Search;

static void search_batch(void *state, SolArena *scratch, const SolBatch *batch) {
    Search *search = state;
    uint64_t *hashes;
    const SolVector *columns = key_columns(scratch, search->key, batch, &hashes);
    SOL_EACH (deletes, search->deletes) {
        for (size_t row = 0; (*deletes)->key == search->key && row < batch->rows; row++)
            if (holds(*deletes, hashes[row], columns, row))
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
        sol_side_file_read(context, &(SolSideFile){file->path, key->schema, mappings, NULL, search_batch, &search});
    }
}
