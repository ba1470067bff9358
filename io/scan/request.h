/* A scan request, with what the scan works out from it once. */
#pragma once

#include "io/scan/members.h"

typedef struct SolFileRequest {
    SolScanRequest scan;
    SolMemberPath *paths;        /* one for each column */
    SolIndexList filter_columns; /* the places of the columns that filters of any kind read */
} SolFileRequest;

SolFileRequest sol_file_request(SolArena *arena, const SolFileTable *table, const SolScanRequest *request);

/* The places in a request of the columns that its filters of any kind read. */
SolIndexList sol_request_filter_columns(SolArena *arena, const SolScanRequest *request);
/* False only if no row can pass. `bounds` has an entry for each of the request's columns. */
bool sol_request_may_match(const SolContext *context, SolArena *scratch, const SolScanRequest *request,
                           const SolBounds *bounds);
