/* INSERT OVERWRITE DIRECTORY. The result is one file however large, so that one rename replaces the last write. */
#include "io/parquet/write/trailer.h"
#include "io/tables/filesystem.h"
#include "io/tables/formats.h"
#include "io/tables/write/table_writer.h"

#define RESULT_NAME "part-00000" SOL_OWN_SUFFIX

/* Hive and Impala give their files no suffix. */
static bool holds_data(SolArena *arena, const char *folder, const SolFolderEntry *entry) {
    if (entry->is_folder)
        return strchr(entry->name, '=');
    if (sol_ends_with(entry->name, ".parquet"))
        return true;
    return entry->size > SOL_PARQUET_MAGIC_SIZE &&
           !strcmp(
               sol_file_read_range(arena, sol_path_join(arena, folder, entry->name), 0, SOL_PARQUET_MAGIC_SIZE).data,
               SOL_PARQUET_MAGIC);
}

/* Spark empties the folder. We replace only our own file, so those of others would mix with the new rows. */
static void refuse_foreign_data(SolArena *arena, const char *folder) {
    sol_refuse_inside_table(arena, folder);
    SolFolderEntryList entries = sol_folder_list(arena, folder);
    SOL_EACH (entry, entries) {
        if (!sol_hive_is_hidden(entry->name) && strcmp(entry->name, RESULT_NAME) != 0 &&
            holds_data(arena, folder, entry))
            sol_raise("LOCATION_ALREADY_EXISTS", "Cannot overwrite '%s': Soliton did not write its '%s'.", folder,
                      entry->name);
    }
}

static void publish(SolWrite *write) {
    const char *path = sol_path_join(write->target.context->arena, write->root, RESULT_NAME);
    /* The old rows are given up only once the new ones would survive a power cut. */
    if (sol_path_exists(path))
        sol_changes_sync(write->target.changes);
    sol_path_rename(write->partitions.items->files->path, path);
    sol_changes_keep(write->target.changes);
}

SolTableWriter *sol_directory_begin_write(SolContext *context, const char *path, const SolType *schema) {
    if (!*path)
        sol_raise("INVALID_EMPTY_LOCATION", "The path of the directory is empty.");
    path = sol_local_path(context->arena, path);
    refuse_foreign_data(context->arena, path);
    return sol_table_writer_create((SolWrite){.target = {.context = context, .file_bytes = SIZE_MAX},
                                              .hides_files = true,
                                              .root = path,
                                              .schema = schema,
                                              .publish = publish});
}
