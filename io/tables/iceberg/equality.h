/* Iceberg's equality deletes: files of keys whose rows are deleted. */
#pragma once

#include "io/tables/iceberg/metadata.h"

typedef struct SolEqualityDeletes SolEqualityDeletes;
typedef SOL_LIST(SolEqualityDeletes *) SolEqualityDeletesList;
/* Lets files with the same key columns share one reading of a data file. Zeroed, it is empty. */
typedef SOL_LIST(const struct SolEqualityKey *) SolEqualityKeyCache;

/* `ids` lists the key's fields. The file is read when first needed, and then kept. */
SolEqualityDeletes *sol_equality_deletes_create(SolContext *context, const SolIcebergMetadata *metadata,
                                                SolEqualityKeyCache *keys, const char *path, const SolDocument *ids);
/* Appends, as uint64_t, the positions of the rows of `file` that any of `deletes` matches. Thread-safe. */
void sol_equality_deletes_find(const SolContext *context, const SolFileTable *table, const SolDataFile *file,
                               SolEqualityDeletesList deletes, SolText *positions);
