/* One thread's place in a scan: a file, a row group and a row, with buffers that outlive all three. */
#pragma once

#include "io/scan/gaps.h"
#include "io/scan/survey.h"

typedef struct SolMorsel {
    SolLiveGroup live;
    SolRowRange rows; /* within the row group */
} SolMorsel;

typedef struct SolScanCursor SolScanCursor;

/* `options` and `request` must outlive it. */
SolScanCursor *sol_scan_cursor_create(SolFileTable *table, const SolScanOptions *options,
                                      const SolFileRequest *request);
/* `upcoming`, which may be NULL, is a morsel that some thread will soon take. On a cold file it is read ahead. */
void sol_scan_cursor_begin(SolScanCursor *cursor, const SolMorsel *morsel, size_t morsel_index,
                           const SolMorsel *upcoming);
bool sol_scan_cursor_next(SolScanCursor *cursor, SolArena *scratch, SolBatch *batch);
