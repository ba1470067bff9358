/* Tells a table's format from what is at its path, and opens it. */
#include "io/tables/filesystem.h"
#include "io/tables/formats.h"

SolTable *sol_table_open(SolContext *context, const char *format, const char *path, SolAsOf as_of) {
    path = sol_local_path(context->arena, path);
    const char *digits = as_of.reference;
    int64_t version = digits ? sol_take_number(&digits) : -1;
    if (version >= 0 && !*digits)
        as_of = (SolAsOf){.kind = SOL_AS_OF_VERSION, .value = version};
    if (!format)
        format = sol_iceberg_is_metadata_file(path) ? "iceberg" : sol_table_format_at(context->arena, path);
    if (!format || sol_name_equal(format, "parquet")) {
        if (as_of.kind != SOL_AS_OF_NOW || as_of.reference)
            sol_raise("UNSUPPORTED_FEATURE.TIME_TRAVEL", "'%s' is plain Parquet, which has no versions.", path);
        return &sol_hive_open(context, path)->table;
    }
    if (!sol_path_exists(path))
        sol_raise("PATH_NOT_FOUND", "Path does not exist: %s.", path);
    if (sol_name_equal(format, "iceberg"))
        return &sol_iceberg_open(context, path, as_of)->table;
    if (as_of.reference)
        sol_raise("UNSUPPORTED_FEATURE.TIME_TRAVEL", "'%s' has no branches or tags: only Iceberg tables do.", path);
    if (sol_name_equal(format, "delta"))
        return &sol_delta_open(context, path, as_of)->table;
    if (sol_name_equal(format, "hudi"))
        return &sol_hudi_open(context, path, as_of)->table;
    sol_raise("DATA_SOURCE_NOT_FOUND", "There is no table format '%s'.", format);
}
