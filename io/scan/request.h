/* A scan request in which each struct field that the filters test is a column of its own. Such a field then has
 * bounds and indexes, and is read without the rest of its struct. */
#pragma once

#include "io/file_table.h"

typedef struct SolFileRequest {
    SolScanRequest scan;
    /* For each column, the type to bind its field of the schema as. For a struct field that was made a column, that is
     * structs of one field each, down to the column's own type. */
    SolTypeList bound_types;
    SolIndexList filter_columns; /* the places of the columns that filters of any kind read */
} SolFileRequest;

SolFileRequest sol_file_request(SolArena *arena, const SolFileTable *table, const SolScanRequest *request);

/* The places in a request of the columns that its filters of any kind read. */
SolIndexList sol_request_filter_columns(SolArena *arena, const SolScanRequest *request);
/* False only if no row can pass. `bounds` has an entry for each of the request's columns. */
bool sol_request_may_match(const SolContext *context, SolArena *scratch, const SolScanRequest *request,
                           const SolBounds *bounds);
