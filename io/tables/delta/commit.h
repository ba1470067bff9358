/* Commits to the Delta tables that Soliton manages. */
#pragma once

#include "io/tables/delta/log.h"

/* Whether Soliton created the table. */
bool sol_delta_is_managed(const SolDeltaSnapshot *snapshot);

/* `base` is the snapshot that the write follows, with version -1 if it has none. Commits hold the lock of `warehouse`.
 */
SolTableWriter *sol_delta_begin_write(SolContext *context, const char *warehouse, SolDeltaSnapshot base,
                                      SolWriteMode mode, const SolType *schema, SolNameList partition_by);
