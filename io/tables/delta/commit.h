/* Commits to the Delta tables that Soliton manages. */
#pragma once

#include "io/tables/delta/log.h"

/* Whether Soliton created the table. */
bool sol_delta_is_managed(const SolDeltaSnapshot *snapshot);
/* Raises DELTA_CONCURRENT_WRITE unless both are the same version of the same table. */
void sol_delta_check_unchanged(const SolDeltaSnapshot *read, const SolDeltaSnapshot *base);

/* `base` is the snapshot that the write follows, with version -1 if it has none. Commits lock `warehouse`. */
SolTableWriter *sol_delta_begin_write(SolContext *context, const char *warehouse, SolDeltaSnapshot base,
                                      SolWriteMode mode, const SolType *schema, SolNameList partition_by);
