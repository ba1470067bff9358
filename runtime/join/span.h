/* Consecutive rows of a sealed store. */
#pragma once

#include "io/store.h"
#include "kernels/join/builder.h"

typedef struct SolSpan {
    const SolStore *store;
    const uint64_t *chunk_starts; /* the first row of each chunk, and then the store's end */
    uint64_t first, rows;
} SolSpan;

/* Seals the store, and covers all of it. */
SolSpan sol_span_of(SolArena *arena, SolStore *store);

SOL_INLINE SolSpan sol_span_part(SolSpan span, uint64_t offset, uint64_t rows) {
    return (SolSpan){span.store, span.chunk_starts, span.first + offset, rows};
}

/* Removes the rows of the first chunk from a span that is not empty, and returns them as sol_store_read does. */
SolBatch sol_span_next(SolSpan *span, SolArena *arena);
/* An estimate, from the store's average row. */
size_t sol_span_bytes(SolSpan span);
/* All the rows as flat vectors, which have `valid` only if they hold a NULL. They may borrow from the store. */
SolBatch sol_span_load(const SolJoinBuilder *builder, SolSpan span, SolTypeList types);
