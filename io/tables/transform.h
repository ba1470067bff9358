/* Iceberg's partition transforms. `source` is the type of the column that a field transforms. */
#pragma once

#include "io/file_table.h"

/* The type of the field's values, or NULL if it says nothing about such a column. */
const SolType *sol_transform_type(const SolPartitionField *field, const SolType *source);
/* The result may borrow from `value`. */
SolValue sol_transform_apply(const SolPartitionField *field, const SolType *source, const SolValue *value);

/* Finds the finest transform that is a function of both, such as days for hours and days. False if there is none. */
bool sol_transform_common(const SolPartitionField *a, const SolPartitionField *b, SolPartitionField *common);
/* Turns a value of `field` into the value of `coarser`, which came from sol_transform_common. */
SolValue sol_transform_coarsen(const SolPartitionField *field, const SolPartitionField *coarser, const SolValue *value);

/* Fills in what `bounds` lacks, and a file's partition value tells about the source column. */
void sol_transform_bound(const SolPartitionField *field, const SolType *source, const SolValue *value,
                         SolBounds *bounds);
/* For SolFileTable.may_match: rules out buckets by filters of the forms `column = constant` and `column IN (...)`. */
bool sol_buckets_may_match(const SolFileTable *table, const SolContext *context, SolArena *scratch,
                           const SolDataFile *file, const SolScanRequest *request);
