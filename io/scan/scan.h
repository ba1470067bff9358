/* The methods of a file table's SolTableClass. */
#pragma once

#include "io/table.h"

double sol_file_table_estimate_rows(SolTable *table, SolContext *context, const SolScanRequest *request);
SolColumnStatistics sol_file_table_statistics(SolTable *table, SolContext *context, const SolScanRequest *request,
                                              size_t column);
SolScan *sol_file_table_open_scan(SolTable *table, const SolScanOptions *options, const SolScanRequest *request);
