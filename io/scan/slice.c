/* The row groups of a file table that hold a range of its rows. */
#include "io/parquet/footer_cache.h"
#include "io/scan/scan.h"
#include "io/scan/survey.h"

/* Each row group is listed as a file, whose footer is surveyed and counted against the memory limit anew. */
enum { MAX_ROW_GROUPS = 64 };

static bool has_room(const SolFileTable *slice, const SolContext *context, const SolFooter *footer) {
    return slice->files.count < MAX_ROW_GROUPS &&
           sol_footer_size(footer) < sol_memory_limit(context->memory) / MAX_ROW_GROUPS;
}

SolTable *sol_file_table_slice(SolFileTable *table, SolContext *context, uint64_t *first, uint64_t end) {
    const SolTable *whole = &table->table;
    SolFileTable *slice = sol_file_table_create(context, whole->name, whole->format, whole->schema);
    slice->mappings = table->mappings;
    uint64_t row = 0;
    uint64_t skipped = 0;
    for (size_t index = 0; index < table->files.count && row < end; index++) {
        SolDataFile part = table->files.items[index];
        if (part.deletes || part.share_count)
            return NULL;
        sol_check_interrupt(context);
        const SolFooter *footer = sol_file_table_footer(table, context, index);
        part.share_count = (uint32_t)footer->row_group_count;
        for (; part.share < part.share_count && row < end; part.share++) {
            part.rows = (int64_t)footer->row_groups[part.share].rows;
            if (__builtin_add_overflow(row, part.rows, &row) || !has_room(slice, context, footer))
                return NULL;
            if (row <= *first)
                skipped = row;
            else
                SOL_PUSH(context->arena, &slice->files, part);
        }
    }
    *first -= skipped;
    return skipped ? &slice->table : NULL;
}
