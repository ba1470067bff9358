/* The statistics that a Delta log keeps for each file, as JSON text. */
#pragma once

#include "io/file_table.h"

/* Sets the file's rows and bounds, as far as the text can be trusted. What is not understood is left unknown. */
void sol_delta_statistics_parse(const SolContext *context, SolArena *arena, SolArena *scratch,
                                const SolFileTable *table, const char *text, SolDataFile *file);

/* `bounds` and `nulls` have an entry for each field of `schema`. */
const char *sol_delta_statistics_text(const SolContext *context, SolArena *arena, const SolType *schema, size_t rows,
                                      const SolBounds *bounds, const size_t *nulls);
/* An instant as `1970-01-01T00:00:00.000000Z`, with `digits` of a second; without the Z if the type has no zone.
 * NULL outside the years 1 to 9999. */
const char *sol_delta_timestamp_text(SolArena *arena, const SolType *type, int64_t micros, int digits);

/* The name under which the log and the files know a column. */
SOL_INLINE const char *sol_delta_stored_name(const SolFileTable *table, size_t field) {
    const char *name = table->mappings[field].stored_name;
    return name ? name : table->table.schema->fields[field].name;
}
