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

const SolValue *sol_data_file_constant(const SolDataFile *file, size_t field) {
    for (size_t i = 0; file->spec && i < file->spec->count; i++)
        if (file->spec->items[i].field == field && file->spec->items[i].transform == SOL_TRANSFORM_IDENTITY)
            return &file->partition_values[i];
    return NULL;
}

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

bool sol_file_table_declares_order(SolFileTable *table, SolContext *context, size_t file, SolIndexList fields) {
    SolIndexList ascending = table->files.items[file].ascending;
    if (fields.count && fields.count <= ascending.count &&
        !memcmp(fields.items, ascending.items, fields.count * sizeof *fields.items))
        return true;
    const SolFooter *footer = sol_file_table_footer(table, context, file);
    SolBindingFile source = {context, table->files.items[file].path, footer};
    for (size_t key = 0; key < fields.count; key++) {
        size_t index = fields.items[key];
        if (index >= table->table.schema->field_count)
            return false;
        const SolField *field = &table->table.schema->fields[index];
        const SolFieldMapping *mapping = table->mappings ? &table->mappings[index] : NULL;
        SolBinding binding = sol_bind_column(&source, context->arena, field, index, mapping, field->type);
        for (size_t i = 0; i < footer->row_group_count; i++) {
            SolIndexList declared = footer->row_groups[i].ascending_columns;
            if (!sol_binding_is_leaf(&binding) || key >= declared.count || declared.items[key] != binding.field->column)
                return false;
        }
    }
    return true;
}

static void release_footer(void *footer) { sol_footer_release(footer); }

const SolType *sol_parquet_schema(SolContext *context, const char *path) {
    SolMemory *scope = sol_memory_create(context->memory);
    const SolFooter *footer = sol_footer_acquire(context, path);
    sol_memory_defer(scope, release_footer, (void *)footer);
    const SolType *schema = sol_footer_schema(context->arena, footer, path);
    sol_memory_destroy(scope);
    return schema;
}
