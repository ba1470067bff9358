/* The methods of a file table's SolTableClass, and what else the planner asks of its row groups. */
#pragma once

#include "io/file_table.h"

double sol_file_table_estimate_rows(SolTable *table, SolContext *context, const SolScanRequest *request);
SolColumnStatistics sol_file_table_statistics(SolTable *table, SolContext *context, const SolScanRequest *request,
                                              size_t column);
SolScan *sol_file_table_open_scan(SolTable *table, const SolScanOptions *options, const SolScanRequest *request);

/* What a column of the request takes, decompressed, in the first row group that it reads. For the planning thread. */
double sol_file_table_sample_bytes(SolFileTable *table, SolContext *context, const SolScanRequest *request,
                                   size_t column);
/* A table of just the row groups that hold rows `*first` to `end - 1`, with `*first` then counting from its start.
 * NULL if that would skip no row, or if footers do not say where the rows lie. For the planning thread. */
SolTable *sol_file_table_slice(SolFileTable *table, SolContext *context, uint64_t *first, uint64_t end);
