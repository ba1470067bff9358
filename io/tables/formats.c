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

SolValue sol_partition_value_parse(SolContext *context, const SolType *type, const char *text, const char *path) {
    SolValue value = SOL_NULL_VALUE;
    if (*text && !sol_value_parse(context, context->arena, type, text, strlen(text), &value))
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
