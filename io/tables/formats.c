/* What the table formats share. */
#include "io/tables/formats.h"

#include "io/tables/filesystem.h"
#include "kernels/functions/spelling.h"

const char *sol_table_format_at(SolArena *arena, const char *folder) {
    if (sol_path_is_folder(sol_path_join(arena, folder, "_delta_log")))
        return "delta";
    if (sol_path_is_folder(sol_path_join(arena, folder, ".hoodie")))
        return "hudi";
    SolFolderEntryList entries = sol_folder_list(arena, sol_path_join(arena, folder, "metadata"));
    SOL_EACH (entry, entries) {
        if (sol_iceberg_is_metadata_file(entry->name))
            return "iceberg";
    }
    return NULL;
}

/* A table's folder also holds files that were removed or never committed. */
static void refuse_table_root(SolArena *arena, const char *folder) {
    const char *format = sol_table_format_at(arena, folder);
    if (format)
        sol_raise("INCOMPATIBLE_TABLE_FORMAT", "'%s' is a table of format %s, and cannot be used as plain Parquet.",
                  folder, format);
}

void sol_refuse_inside_table(SolArena *arena, const char *folder) {
    refuse_table_root(arena, folder);
    while (strchr(sol_path_name(folder), '=') || !strcmp(sol_path_name(folder), "data") ||
           sol_path_exists(sol_path_join(arena, folder, ".hoodie_partition_metadata"))) {
        const char *parent = sol_path_parent(arena, folder);
        if (!strcmp(parent, folder))
            return;
        folder = parent;
        refuse_table_root(arena, folder);
    }
}

SolValue sol_partition_value_parse(SolContext *context, const SolType *type, const char *text, size_t length,
                                   const char *path) {
    SolValue value = SOL_NULL_VALUE;
    if (length && !sol_value_parse(context, context->arena, type, text, length, &value))
        sol_raise("INVALID_PARTITION_VALUE", "The partition value '%s' of '%s' is not of type %s.", text, path,
                  sol_type_name(context->arena, type));
    return sol_value_copy(context->arena, type, &value);
}

const SolType *sol_decimal_type_parse(const char *name, const char *path) {
    const char *rest = name + strlen("decimal");
    rest += strspn(rest, "( ");
    int64_t precision = sol_take_number(&rest);
    rest += strspn(rest, ", ");
    int64_t scale = sol_take_number(&rest);
    if (precision < 1 || precision > SOL_MAX_PRECISION || scale < 0 || scale > precision)
        sol_raise_damaged(path, "'%s' is not a valid type", name);
    return sol_type_decimal((int)precision, (int)scale);
}
