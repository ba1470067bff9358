/* Batches kept for later, in memory while there is room and in a spill file otherwise.
 * One thread appends; once sealed, any number read. */
#pragma once

#include "core/vector.h"
#include "io/spill.h"

typedef struct SolStore SolStore;

/* The store and its file die with `memory`; many stores may share one file. `types` must outlive it.
 * `context` is used only while appending. */
SolStore *sol_store_create(const SolContext *context, SolMemory *memory, SolSpillFile *file, SolTypeList types);
void sol_store_destroy(SolStore *store);

/* Copies the rows, in any form. Small batches of equal `order` are joined into chunks of up to `batch_rows` rows.
 * Spills by itself when sol_should_spill says so. */
void sol_store_append(SolStore *store, const SolBatch *batch, uint64_t order);
/* Adds up to `batch_rows` rows as a chunk of their own, serialized, which takes less memory and is read as a spilled
 * one is. `buffer` is work space, in another arena than `scratch`. */
void sol_store_append_packed(SolStore *store, const SolBatch *batch, SolText *buffer, SolArena *scratch);
/* Moves all rows to the file, and sends later ones there too. */
void sol_store_spill(SolStore *store);
/* Moves the chunks of `other`, which must have been created in the same scope, to `store`, and destroys it. */
void sol_store_absorb(SolStore *store, SolStore *other);
/* Ends appending, and sorts the chunks by `order`, keeping the sequence of equals. */
void sol_store_seal(SolStore *store);

uint64_t sol_store_rows(const SolStore *store);
/* The size of the rows when in memory, wherever they are now. */
size_t sol_store_bytes(const SolStore *store);
bool sol_store_has_spilled(const SolStore *store);
/* Whether every chunk that is read borrows from the store. */
bool sol_store_lends(const SolStore *store);

size_t sol_store_chunk_count(const SolStore *store);
size_t sol_store_chunk_rows(const SolStore *store, size_t chunk);
/* Flat vectors, which borrow from the store, or live in `arena` if the chunk was spilled or packed. */
SolBatch sol_store_read(const SolStore *store, size_t chunk, SolArena *arena);
/* Says that the chunk will not be read again, which frees its memory once the same is said of its neighbours.
 * Thread-safe. */
void sol_store_release(SolStore *store, size_t chunk);
