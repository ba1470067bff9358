/* Plain Parquet files and Hive-partitioned folders, found by Spark's rules. */
#include "io/tables/filesystem.h"
#include "io/tables/formats.h"
#include "io/tables/hive_types.h"

#include <glob.h>
#include <sys/stat.h>

enum { MAX_FOLDER_DEPTH = 32 };

/* A folder that holds data files, with the `name=value` folders that lead to it. */
typedef struct Leaf {
    const char *path;
    size_t depth;
    SolNameList names, values, files;
} Leaf;

typedef struct Listing {
    SolContext *context;
    SOL_LIST(Leaf) leaves;
} Listing;

bool sol_hive_is_hidden(const char *name) {
    return name[0] == '.' || (name[0] == '_' && !strchr(name, '=')) || sol_ends_with(name, "._COPYING_");
}

static SolNameList with_name(SolArena *arena, SolNameList list, const char *name) {
    list.capacity = list.count;
    SOL_PUSH(arena, &list, name);
    return list;
}

static Leaf enter_folder(SolArena *arena, const Leaf *parent, const char *name) {
    Leaf child = {.path = sol_path_join(arena, parent->path, name), .depth = parent->depth + 1};
    if (child.depth > MAX_FOLDER_DEPTH)
        sol_raise(SOL_LIMIT_EXCEEDED, "'%s' lies more than %d folders deep.", child.path, MAX_FOLDER_DEPTH);
    const char *equals = strchr(name, '=');
    if (equals && equals > name) {
        const char *column = sol_percent_decode(arena, sol_strndup(arena, name, (size_t)(equals - name)));
        child.names = with_name(arena, parent->names, column);
        child.values = with_name(arena, parent->values, sol_percent_decode(arena, equals + 1));
    } else {
        sol_refuse_inside_table(arena, child.path);
    }
    return child;
}

/* As in Spark, other folders are ignored beside files or partitions. Partitions hide stray files likewise, unless
 * those are named as Parquet. */
static void list_folder(Listing *listing, Leaf leaf) {
    SolArena *arena = listing->context->arena;
    sol_check_interrupt(listing->context);
    SolFolderEntryList entries = sol_folder_list(arena, leaf.path);
    bool has_partitions = false;
    SOL_EACH (entry, entries)
        has_partitions |= entry->is_folder && !sol_hive_is_hidden(entry->name) && strchr(entry->name, '=');
    SOL_EACH (entry, entries) {
        bool is_data = !entry->is_folder && entry->size && !sol_hive_is_hidden(entry->name);
        if (is_data && (!has_partitions || sol_ends_with(entry->name, ".parquet")))
            SOL_PUSH(arena, &leaf.files, sol_path_join(arena, leaf.path, entry->name));
    }
    if (leaf.files.count)
        SOL_PUSH(arena, &listing->leaves, leaf);
    SOL_EACH (entry, entries) {
        bool wanted = has_partitions ? strchr(entry->name, '=') != NULL : !leaf.files.count;
        if (entry->is_folder && !sol_hive_is_hidden(entry->name) && wanted)
            list_folder(listing, enter_folder(arena, &leaf, entry->name));
    }
}

static void list_path(Listing *listing, const char *path) {
    SolArena *arena = listing->context->arena;
    Leaf leaf = {.path = path};
    if (sol_path_is_folder(path)) {
        sol_refuse_inside_table(arena, path);
        list_folder(listing, leaf);
    } else {
        SOL_PUSH(arena, &leaf.files, path);
        SOL_PUSH(arena, &listing->leaves, leaf);
    }
}

static void free_matches(void *matches) { globfree(matches); }

static bool is_empty_file(const char *path) {
    struct stat status;
    return !stat(path, &status) && S_ISREG(status.st_mode) && !status.st_size;
}

static void list_glob(Listing *listing, const char *pattern) {
    SolArena *arena = listing->context->arena;
    SolMemory *scope = sol_memory_create(listing->context->memory);
    glob_t *matches = sol_alloc_zero(scope, sizeof *matches);
    int status = glob(pattern, GLOB_BRACE, NULL, matches);
    sol_memory_defer(scope, free_matches, matches);
    if (status == GLOB_NOMATCH)
        sol_raise("PATH_NOT_FOUND", "Path does not exist: %s.", pattern);
    if (status)
        sol_raise(SOL_IO_ERROR, "Cannot list the files that match '%s'.", pattern);
    const char *checked = "";
    for (size_t i = 0; i < matches->gl_pathc; i++) {
        const char *path = sol_strdup(arena, matches->gl_pathv[i]);
        const char *parent = sol_path_parent(arena, path);
        if (sol_hive_is_hidden(sol_path_name(path)) || is_empty_file(path))
            continue;
        if (strcmp(parent, checked) != 0)
            sol_refuse_inside_table(arena, parent);
        checked = parent;
        list_path(listing, path);
    }
    sol_memory_destroy(scope);
}

static void check_same_columns(Listing *listing) {
    const Leaf *first = listing->leaves.items;
    SOL_EACH (leaf, listing->leaves) {
        bool same = leaf->names.count == first->names.count;
        for (size_t i = 0; same && i < first->names.count; i++)
            same = sol_name_equal(leaf->names.items[i], first->names.items[i]);
        if (!same)
            sol_raise("CONFLICTING_PARTITION_COLUMN_NAMES", "'%s' and '%s' have different partition columns.",
                      first->path, leaf->path);
    }
}

static bool is_null_text(const char *text) { return !*text || !strcmp(text, SOL_HIVE_NULL); }

static const SolType *infer_column_type(Listing *listing, size_t column) {
    const SolType *type = sol_type(SOL_VOID);
    SOL_EACH (leaf, listing->leaves) {
        if (!is_null_text(leaf->values.items[column]))
            type = sol_hive_wider_type(type, sol_hive_value_type(listing->context, leaf->values.items[column]));
    }
    return type->id == SOL_VOID ? sol_type(SOL_STRING) : type;
}

/* The first file's. Writers that infer types give none to a column of NULLs, so later files may have to tell it. */
static const SolType *stored_schema(Listing *listing) {
    const SolType *schema = sol_type(SOL_VOID);
    SOL_EACH (leaf, listing->leaves) {
        SOL_EACH (file, leaf->files) {
            sol_check_interrupt(listing->context);
            schema = sol_type_fill_voids(listing->context->arena, schema, sol_parquet_schema(listing->context, *file));
            if (!sol_type_holds_void(schema))
                return schema;
        }
    }
    return schema;
}

/* The stored columns, then the partition columns that they lack. */
static const SolType *choose_schema(Listing *listing, SolPartitionSpec *spec) {
    SolArena *arena = listing->context->arena;
    const Leaf *first = listing->leaves.items;
    const SolType *stored = stored_schema(listing);
    SolFieldList fields = {0};
    for (size_t i = 0; i < stored->field_count; i++)
        SOL_PUSH(arena, &fields, stored->fields[i]);
    for (size_t i = 0; i < first->names.count; i++) {
        SolField field = {first->names.items[i], infer_column_type(listing, i)};
        size_t position = 0;
        while (position < fields.count && !sol_name_equal(fields.items[position].name, field.name))
            position++;
        SOL_EACH (earlier, *spec) {
            if (earlier->field == position)
                sol_raise("COLUMN_ALREADY_EXISTS", "'%s' names the column `%s` twice.", first->path, field.name);
        }
        if (position == fields.count)
            SOL_PUSH(arena, &fields, field);
        fields.items[position] = field;
        SOL_PUSH(arena, spec, (SolPartitionField){.field = position, .type = field.type});
    }
    return spec->count ? sol_type_struct(arena, fields.items, fields.count) : stored;
}

SolFileTable *sol_hive_open(SolContext *context, const char *path) {
    SolArena *arena = context->arena;
    Listing listing = {.context = context};
    if (sol_path_exists(path))
        list_path(&listing, path);
    else
        list_glob(&listing, path);
    if (!listing.leaves.count)
        sol_raise("UNABLE_TO_INFER_SCHEMA", "There is no Parquet file at '%s' to take a schema from.", path);
    check_same_columns(&listing);

    SolPartitionSpec *spec = SOL_NEW(arena, SolPartitionSpec);
    SolFileTable *table = sol_file_table_create(context, path, "parquet", choose_schema(&listing, spec));
    SOL_EACH (leaf, listing.leaves) {
        SolValue *values = SOL_NEW_ARRAY(arena, SolValue, spec->count);
        for (size_t i = 0; i < spec->count; i++) {
            const char *text = is_null_text(leaf->values.items[i]) ? "" : leaf->values.items[i];
            values[i] = sol_partition_value_parse(context, spec->items[i].type, text, strlen(text), leaf->path);
        }
        SOL_EACH (file, leaf->files) {
            SOL_PUSH(arena, &table->files,
                     (SolDataFile){.path = *file, .rows = -1, .spec = spec, .partition_values = values});
        }
    }
    return table;
}
