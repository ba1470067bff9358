/* Tells a table's format from what is at its path, and opens it. */
#include "io/tables/filesystem.h"
#include "io/tables/formats.h"

static bool is_iceberg_metadata(const char *name) {
    return sol_ends_with(name, ".metadata.json") || sol_ends_with(name, ".metadata.json.gz");
}

const char *sol_table_format_at(SolArena *arena, const char *folder) {
    if (sol_path_is_folder(sol_path_join(arena, folder, "_delta_log")))
        return "delta";
    if (sol_path_is_folder(sol_path_join(arena, folder, ".hoodie")))
        return "hudi";
    SolFolderEntryList entries = sol_folder_list(arena, sol_path_join(arena, folder, "metadata"));
    SOL_EACH (entry, entries) {
        if (is_iceberg_metadata(entry->name))
            return "iceberg";
    }
    return NULL;
}

static const char *local_path(SolArena *arena, const char *uri) {
    char *path = sol_strdup(arena, sol_path_from_uri(uri));
    for (size_t length = strlen(path); length > 1 && path[length - 1] == '/'; length--)
        path[length - 1] = '\0';
    return path;
}

SolTable *sol_table_open(SolContext *context, const char *format, const char *path, SolAsOf as_of) {
    path = local_path(context->arena, path);
    if (!format)
        format = is_iceberg_metadata(path) ? "iceberg" : sol_table_format_at(context->arena, path);
    if (!format || sol_name_equal(format, "parquet")) {
        if (as_of.kind != SOL_AS_OF_NOW || as_of.reference)
            sol_raise("UNSUPPORTED_FEATURE.TIME_TRAVEL", "'%s' is plain Parquet, which has no versions.", path);
        return &sol_hive_open(context, path)->table;
    }
    sol_raise("DATA_SOURCE_NOT_FOUND", "There is no table format '%s'.", format);
}
