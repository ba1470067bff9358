/* Finds the scans that could take their rows from a scan shared with others of the same table. */
#pragma once

#include "planner/rules/rewriter.h"

typedef struct SolScanReader {
    SolPlan **scan;
    /* An aggregate above the scan that must start early, as its join waits for another reader. May be NULL. */
    SolPlan **early_aggregate;
} SolScanReader;

typedef SOL_LIST(SolScanReader) SolScanReaderList;

typedef struct SolTableReaders {
    SolTable *table;
    size_t scan_count;
    SolScanReaderList readers;
    const char *obstacle; /* why one of the scans is not among the readers, or NULL */
} SolTableReaders;

typedef SOL_LIST(SolTableReaders *) SolTableReadersList;

/* One entry for each table, other than those in memory, that is scanned more than once. */
SolTableReadersList sol_find_scan_readers(SolRewriter *rewriter);
