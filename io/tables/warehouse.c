/* Managed tables: one Delta table for each name, in a folder of that name under the `warehouse` setting. */
#include "io/tables/delta/commit.h"
#include "io/tables/filesystem.h"
#include "io/tables/formats.h"
#include "io/tables/write/changes.h"

#define DROPPED_LOG "_dropped_log"
enum { MAX_NAME_LENGTH = 255, MAX_FOLDER_DEPTH = 64 };

static const char *warehouse_path(SolContext *context) {
    return *context->settings.warehouse ? sol_local_path(context->arena, context->settings.warehouse) : ".";
}

/* NULL for a name that no table can have. Spark's rule for names also keeps every table inside the warehouse. */
static const char *table_root(SolContext *context, const char *name) {
    char *folder = sol_strdup(context->arena, name);
    for (char *letter = folder; *letter; letter++)
        if (*letter >= 'A' && *letter <= 'Z')
            *letter += 'a' - 'A';
    size_t length = strspn(folder, "abcdefghijklmnopqrstuvwxyz0123456789_");
    if (!length || length > MAX_NAME_LENGTH || folder[length])
        return NULL;
    return sol_path_join(context->arena, warehouse_path(context), folder);
}

SolTable *sol_warehouse_open(SolContext *context, const char *name, SolAsOf as_of) {
    const char *root = table_root(context, name);
    return root && sol_delta_has_commit(context, root) ? sol_table_open(context, "delta", root, as_of) : NULL;
}

SolNameList sol_warehouse_list(SolContext *context) {
    SolNameList names = {0};
    SolFolderEntryList entries = sol_folder_list(context->arena, warehouse_path(context));
    SOL_EACH (entry, entries) {
        const char *root = table_root(context, entry->name);
        if (root && !strcmp(sol_path_name(root), entry->name) && sol_delta_has_commit(context, root))
            SOL_PUSH(context->arena, &names, entry->name);
    }
    return names;
}

/* For a table that is about to be changed. */
static SolDeltaSnapshot check_own(SolContext *context, SolDeltaSnapshot snapshot) {
    const char *root = snapshot.root;
    if (sol_path_is_link(root) || sol_path_is_link(sol_path_join(context->arena, root, SOL_DELTA_LOG)) ||
        (snapshot.version >= 0 && !sol_delta_is_managed(&snapshot)))
        sol_raise("NOT_A_MANAGED_TABLE", "Soliton did not create '%s', and so does not change it.", root);
    return snapshot;
}

/* Removes our data files, or with `everything` all files, and the folders that this empties. Follows no link. */
static void remove_tree(SolContext *context, const char *folder, bool everything, size_t depth) {
    SolFolderEntryList entries = sol_folder_list(context->arena, folder);
    SOL_EACH (entry, entries) {
        const char *path = sol_path_join(context->arena, folder, entry->name);
        if (!entry->is_folder || sol_path_is_link(path)) {
            if (everything || sol_ends_with(entry->name, SOL_OWN_SUFFIX))
                sol_path_remove(path);
        } else if (depth < MAX_FOLDER_DEPTH && (everything || strchr(entry->name, '='))) {
            remove_tree(context, path, everything, depth + 1);
        }
    }
    sol_path_remove(folder);
}

typedef struct Drop {
    SolContext *context;
    const char *root;
    bool existed;
} Drop;

/* Renaming the log is the commit: a table is never seen with some of its files gone. */
static void drop_table(void *state) {
    Drop *drop = state;
    SolContext *context = drop->context;
    drop->existed = check_own(context, sol_delta_replay(context, drop->root, (SolAsOf){0})).version >= 0;
    if (!drop->existed)
        return;
    const char *dropped = sol_path_join(context->arena, drop->root, DROPPED_LOG);
    if (sol_path_is_link(dropped))
        sol_path_remove(dropped);
    remove_tree(context, dropped, true, 0);
    sol_path_rename(sol_path_join(context->arena, drop->root, SOL_DELTA_LOG), dropped);
    sol_path_sync(context->memory, drop->root);
    remove_tree(context, dropped, true, 0);
    remove_tree(context, drop->root, false, 0);
}

bool sol_warehouse_drop(SolContext *context, const char *name) {
    Drop drop = {.context = context, .root = table_root(context, name)};
    if (drop.root && sol_path_is_folder(drop.root))
        sol_with_folder_lock(context, warehouse_path(context), drop_table, &drop);
    return drop.existed;
}

/* A log would hide whatever data is in the folder. */
static void refuse_foreign_data(SolContext *context, const char *folder, size_t depth) {
    SolFolderEntryList entries = sol_folder_list(context->arena, folder);
    SOL_EACH (entry, entries) {
        const char *path = sol_path_join(context->arena, folder, entry->name);
        if (!strcmp(entry->name, DROPPED_LOG))
            continue;
        if (sol_path_is_link(path) || (sol_ends_with(path, ".parquet") && !sol_ends_with(path, SOL_OWN_SUFFIX)))
            sol_raise("LOCATION_ALREADY_EXISTS", "Cannot create the table: Soliton did not write '%s'.", path);
        if (entry->is_folder && depth < MAX_FOLDER_DEPTH)
            refuse_foreign_data(context, path, depth + 1);
    }
}

static void check_reads(const SolDeltaSnapshot *base, SolTablesRead read) {
    SOL_EACH (table, read) {
        const SolDeltaSnapshot *seen =
            strcmp((*table)->format, "delta") != 0 ? NULL : sol_delta_snapshot_of(sol_as_file_table(*table));
        if (seen && sol_paths_are_same(seen->root, base->root))
            sol_delta_check_unchanged(seen, base);
    }
}

SolTableWriter *sol_warehouse_begin_insert(SolContext *context, SolTable *table, bool overwrite, SolTablesRead read) {
    SolDeltaSnapshot base = check_own(context, *sol_delta_snapshot_of(sol_as_file_table(table)));
    if (overwrite)
        check_reads(&base, read);
    SolNameList partition_by = {0};
    SolDocumentItems names = sol_member_items(base.metadata, "partitionColumns");
    SOL_EACH (name, names)
        SOL_PUSH(context->arena, &partition_by, name->text);
    return sol_delta_begin_write(context, warehouse_path(context), base,
                                 overwrite ? SOL_WRITE_OVERWRITE : SOL_WRITE_APPEND, table->schema, partition_by);
}

SolTableWriter *sol_warehouse_begin_write(SolContext *context, const char *name, SolWriteMode mode,
                                          const SolType *schema, SolNameList partition_by, SolTablesRead read) {
    SOL_ASSERT(mode == SOL_WRITE_CREATE || mode == SOL_WRITE_REPLACE);
    const char *root = table_root(context, name);
    if (!root)
        sol_raise("INVALID_SCHEMA_OR_RELATION_NAME", "`%s` cannot name a table: use only letters, digits and _.", name);
    if (mode == SOL_WRITE_CREATE && sol_delta_has_commit(context, root))
        sol_raise("TABLE_OR_VIEW_ALREADY_EXISTS", "The table `%s` already exists.", name);
    SolDeltaSnapshot base = check_own(context, sol_delta_replay(context, root, (SolAsOf){0}));
    check_reads(&base, read);
    if (base.version < 0)
        refuse_foreign_data(context, root, 0);
    return sol_delta_begin_write(context, warehouse_path(context), base, mode, schema, partition_by);
}
