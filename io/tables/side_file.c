/* Reads the Parquet files that describe a table, through an ordinary scan in a context of its own. */
#include "io/tables/side_file.h"

static SolScanRequest make_request(SolContext *context, const SolSideFile *file) {
    SolScanRequest request = {.output_count = file->schema->field_count};
    for (size_t i = 0; i < file->schema->field_count; i++) {
        const SolField *field = &file->schema->fields[i];
        SOL_PUSH(context->arena, &request.columns, sol_column_new(context, field->name, field->type));
        SOL_PUSH(context->arena, &request.fields, i);
    }
    return request;
}

void sol_side_file_read(const SolContext *context, const SolSideFile *file) {
    SolContext *own = sol_context_create(context->memory, &context->settings);
    own->cancelled = context->cancelled;
    own->deadline_nanos = context->deadline_nanos;
    SolFileTable *table = sol_file_table_create(own, file->path, "parquet", file->schema);
    table->mappings = file->mappings;
    SOL_PUSH(own->arena, &table->files, (SolDataFile){.path = file->path, .rows = -1});

    SolScanRequest request = make_request(own, file);
    SolScanOptions options = {.context = own, .memory = own->memory, .threads = 1, .counters = &own->counters};
    SolScan *scan = table->table.class->open_scan(&table->table, &options, &request);
    SolArena *scratch = sol_arena_create(own->memory);
    for (size_t morsel = 0; morsel < scan->morsel_count; morsel++) {
        scan->begin_morsel(scan, 0, morsel);
        for (SolBatch batch; scan->next_batch(scan, 0, scratch, &batch); sol_arena_reset(scratch)) {
            sol_check_interrupt(own);
            file->visit(file->state, scratch, &batch);
        }
    }
    sol_memory_destroy(own->memory);
}
