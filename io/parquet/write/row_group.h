/* Encodes row groups in memory, so that threads do it side by side and share only the file. */
#pragma once

#include "core/context.h"
#include "io/parquet/write/shred.h"

typedef struct SolWrittenPage {
    size_t offset, size; /* from the start of the row group, with the header */
    size_t first_row, nulls;
    SolBounds bounds;
} SolWrittenPage;

typedef struct SolWrittenChunk {
    size_t offset, size, uncompressed_size;
    size_t levels, nulls;
    SolEncoding encoding;
    SolBounds bounds;
    SolWrittenPage *pages;
    size_t page_count;
} SolWrittenChunk;

typedef struct SolWrittenRowGroup {
    size_t offset, size; /* in the file; the offset is for the caller to set */
    size_t rows;
    SolWrittenChunk *chunks; /* one for each leaf */
} SolWrittenRowGroup;

/* For one thread. The descriptions that it gives live in `arena`. */
typedef struct SolRowGroupEncoder SolRowGroupEncoder;
SolRowGroupEncoder *sol_row_group_encoder_create(const SolContext *context, SolArena *arena,
                                                 const SolFileLayout *layout);

/* The batches are flat, and hold at least one row. `*bytes` lasts until the encoder's next call. */
SolWrittenRowGroup sol_row_group_encode(SolRowGroupEncoder *encoder, SolBatchList batches, const char **bytes);
