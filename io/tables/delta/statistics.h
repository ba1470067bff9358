/* The statistics that a Delta log keeps for each file, as JSON text. */
#pragma once

#include "io/file_table.h"

/* Sets the file's rows and bounds, as far as the text can be trusted. What is not understood is left unknown. */
void sol_delta_statistics_parse(const SolContext *context, SolArena *arena, SolArena *scratch,
                                const SolFileTable *table, const char *text, SolDataFile *file);

/* The name under which the log and the files know a column. */
SOL_INLINE const char *sol_delta_stored_name(const SolFileTable *table, size_t field) {
    const char *name = table->mappings[field].stored_name;
    return name ? name : table->table.schema->fields[field].name;
}
