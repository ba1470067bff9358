/* Facts about each file of a table, as further columns of its rows. */
#pragma once

#include "io/file_table.h"

/* A copy of the table whose schema ends in the fields of Spark's `_metadata`, all but `row_index`. */
SolTable *sol_table_with_file_columns(SolContext *context, SolFileTable *table);
