/* Deletion vectors: the 64-bit Roaring bitmaps of deleted rows that Delta and Iceberg share. */
#pragma once

#include "io/file_table.h"

/* What a vector in a file has beside its bytes: a length before them and a checksum after. */
enum { SOL_DELETION_VECTOR_FRAME = 8 };

/* `cardinality` is what the table's metadata promises, and `rows` the data file's size or -1. */
SolDeletedRows sol_deletion_vector_decode(SolArena *arena, const char *source, const char *bytes, size_t size,
                                          int64_t cardinality, int64_t rows);
/* `size` includes the frame. */
SolDeletedRows sol_deletion_vector_read(SolArena *arena, const char *path, int64_t offset, int64_t size,
                                        int64_t cardinality, int64_t rows);
