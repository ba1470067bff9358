/* Finds the scans that could take their rows from a scan shared with others of the same table. */
#pragma once

#include "planner/rules/rewriter.h"

typedef struct SolScanReader {
    SolPlan **scan;
    /* An aggregate above the scan that must start early, as its join waits for another reader. May be NULL. */
    SolPlan **early_aggregate;
} SolScanReader;

typedef SOL_LIST(SolScanReader) SolScanReaderList;

/* A field of a table in memory. */
typedef struct SolKeySource {
    SolTable *table;
    size_t field;
} SolKeySource;

typedef struct SolTableReaders {
    SolTable *table;
    size_t scan_count;
    SolScanReaderList readers;
    const char *obstacle; /* why one of the scans is not among the readers, or NULL */
    /* If `keys.table` is set, no reader has any use for a row whose `key_field` is not among those keys. */
    SolKeySource keys;
    size_t key_field;
} SolTableReaders;

typedef SOL_LIST(SolTableReaders *) SolTableReadersList;

bool sol_has_repeated_table(SolRewriter *rewriter);
/* One entry for each table, other than those in memory, that is scanned more than once. */
SolTableReadersList sol_find_scan_readers(SolRewriter *rewriter);
/* One entry for each set of scans that joins confine to the same few keys. Such readers may wait for each other, as
 * the rows with those keys are few enough to hold. */
SolTableReadersList sol_find_keyed_readers(SolRewriter *rewriter);
