/* INSERT OVERWRITE DIRECTORY. Files are written under hidden names, and then renamed over those of the last write. */
#include "io/tables/filesystem.h"
#include "io/tables/formats.h"
#include "io/tables/write/table_writer.h"

/* Spark empties the folder. We remove only our own files, so those of others would mix with the new rows. */
static void refuse_foreign_data(SolArena *arena, const char *folder) {
    sol_refuse_inside_table(arena, folder);
    SolFolderEntryList entries = sol_folder_list(arena, folder);
    SOL_EACH (entry, entries) {
        bool is_data = entry->is_folder ? strchr(entry->name, '=') != NULL : sol_ends_with(entry->name, ".parquet");
        if (is_data && !sol_hive_is_hidden(entry->name) && !sol_ends_with(entry->name, SOL_OWN_SUFFIX))
            sol_raise("LOCATION_ALREADY_EXISTS", "Cannot overwrite '%s': Soliton did not write its '%s'.", folder,
                      entry->name);
    }
}

static void replace_files(void *state) {
    const SolWrite *write = state;
    SolContext *context = write->target.context;
    const SolWrittenPartition *written = write->partitions.items;
    SolFolderEntryList entries = sol_folder_list(context->arena, write->root);
    SolNameList old_names = {0};
    SOL_EACH (entry, entries) {
        if (!sol_hive_is_hidden(entry->name) && sol_ends_with(entry->name, SOL_OWN_SUFFIX))
            SOL_PUSH(context->arena, &old_names, sol_path_join(context->arena, write->root, entry->name));
    }
    const char **names = SOL_NEW_ARRAY(context->arena, const char *, written->file_count + 1);
    for (size_t i = 0; i < written->file_count; i++)
        names[i] = sol_sprintf(context->arena, "%s/part-%05zu" SOL_OWN_SUFFIX, write->root, i);
    /* The old rows are given up only once the new ones would survive a power cut. */
    if (old_names.count)
        sol_changes_sync(write->target.changes);
    for (size_t i = 0; i < written->file_count; i++)
        sol_path_rename(written->files[i].path, names[i]);
    sol_changes_keep(write->target.changes);
    SOL_EACH (name, old_names) {
        if (!sol_is_one_of(*name, names))
            sol_path_remove(*name);
    }
}

static void publish(SolWrite *write) { sol_with_folder_lock(write->target.context, write->root, replace_files, write); }

SolTableWriter *sol_directory_begin_write(SolContext *context, const char *path, const SolType *schema) {
    if (!*path)
        sol_raise("INVALID_EMPTY_LOCATION", "The path of the directory is empty.");
    path = sol_local_path(context->arena, path);
    refuse_foreign_data(context->arena, path);
    return sol_table_writer_create(
        (SolWrite){.target.context = context, .hides_files = true, .root = path, .schema = schema, .publish = publish});
}
