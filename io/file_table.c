/* The table class for Parquet files. Its scan and its estimates are in io/scan. */
#include "io/file_table.h"

#include "io/parquet/footer_cache.h"
#include "io/parquet/schema.h"
#include "io/scan/scan.h"
#include "io/scan/survey.h"

static const SolTableClass file_table_class = {.estimate_rows = sol_file_table_estimate_rows,
                                               .statistics = sol_file_table_statistics,
                                               .open_scan = sol_file_table_open_scan,
                                               .prunes_nested_fields = true};

SolFileTable *sol_file_table_create(SolContext *context, const char *name, const char *format, const SolType *schema) {
    SolFileTable *table = SOL_NEW(context->arena, SolFileTable);
    table->table = (SolTable){.class = &file_table_class, .name = name, .format = format, .schema = schema};
    table->state = sol_alloc_zero(context->memory, sizeof *table->state);
    table->state->memory = context->memory;
    return table;
}

SolFileTable *sol_as_file_table(SolTable *table) {
    return table->class == &file_table_class ? (SolFileTable *)table : NULL;
}

SolIndexList sol_file_table_prune(SolFileTable *table, SolContext *context, const SolScanRequest *request) {
    return sol_survey_files(table, context, context->arena, request);
}

int64_t sol_file_table_rows(SolFileTable *table, SolContext *context, size_t file) {
    int64_t rows = table->files.items[file].rows;
    return rows >= 0 ? rows : (int64_t)sol_file_table_footer(table, context, file)->rows;
}

static void release_footer(void *footer) { sol_footer_release(footer); }

const SolType *sol_parquet_schema(SolContext *context, const char *path) {
    const SolFooter *footer = sol_footer_acquire(context, path);
    sol_memory_defer(context->memory, release_footer, (void *)footer);
    return sol_parquet_field_type(context->arena, &footer->root);
}
