/* A store is a list of chunks, each held as vectors, as serialized bytes, or in the spill file. */
#include "io/store.h"

#include "core/serial.h"

#include <stdlib.h>

/* A chunk closes early once its strings and arrays take this much. */
#define CHUNK_BYTES (4 * SOL_MIB)

/* Holds the vectors of neighbouring chunks, and takes no more once it has this much. */
#define SHELF_BYTES (16 * SOL_MIB)

typedef struct Shelf {
    SolArena *arena; /* NULL once all its chunks are released */
    _Atomic size_t chunk_count;
    struct Shelf *next;
} Shelf;

typedef struct Chunk {
    uint64_t order;
    size_t sequence;
    size_t rows;
    SolVector *columns; /* NULL if spilled or packed */
    Shelf *shelf;       /* of the columns */
    void *packed;       /* a block of `file_size` bytes, or NULL */
    SolSpillFile *file;
    uint64_t file_offset;
    size_t file_size;
} Chunk;

struct SolStore {
    const SolContext *context;
    SolMemory *memory;
    SolSpillFile *file;
    SolTypeList types;
    bool spilling;
    uint64_t rows;
    size_t bytes;

    Chunk *chunks;
    size_t chunk_count, chunk_capacity;
    Shelf *shelves; /* the first takes new chunks */

    /* The last chunk takes more rows while `open_capacity` is not 0. */
    size_t open_capacity;
    size_t open_bytes;
};

SolStore *sol_store_create(const SolContext *context, SolMemory *memory, SolSpillFile *file, SolTypeList types) {
    SolStore *store = sol_alloc(memory, sizeof *store);
    *store = (SolStore){.context = context, .memory = memory, .file = file, .types = types};
    return store;
}

static void free_shelves(SolStore *store) {
    while (store->shelves) {
        Shelf *shelf = store->shelves;
        store->shelves = shelf->next;
        sol_arena_destroy(shelf->arena);
        sol_free(shelf);
    }
}

void sol_store_destroy(SolStore *store) {
    free_shelves(store);
    for (size_t i = 0; i < store->chunk_count; i++)
        sol_free(store->chunks[i].packed);
    sol_free(store->chunks);
    sol_free(store);
}

static Shelf *shelf_with_room(SolStore *store) {
    if (!store->shelves || sol_arena_allocated(store->shelves->arena) >= SHELF_BYTES) {
        Shelf *shelf = sol_alloc(store->memory, sizeof *shelf);
        *shelf = (Shelf){.arena = sol_arena_create(store->memory), .next = store->shelves};
        store->shelves = shelf;
    }
    return store->shelves;
}

static void reserve_chunks(SolStore *store, size_t more) {
    if (store->chunk_count + more > store->chunk_capacity) {
        size_t capacity = 2 * (store->chunk_count + more);
        store->chunks = sol_realloc(store->memory, store->chunks, capacity * sizeof(Chunk));
        store->chunk_capacity = capacity;
    }
}

static SolBatch chunk_batch(const SolStore *store, const Chunk *chunk) {
    return (SolBatch){chunk->rows, store->types.count, chunk->columns};
}

static void write_chunk(const SolStore *store, Chunk *chunk, const void *bytes, size_t size) {
    chunk->file_offset = sol_spill_write(store->file, bytes, size);
    chunk->file = store->file;
    chunk->file_size = size;
}

/* Writes out and frees the chunks that are held as vectors, none of which lies before `first`. */
static void write_chunks(SolStore *store, size_t first) {
    store->open_capacity = 0;
    if (!store->shelves)
        return;
    SolText bytes = {.arena = sol_arena_create(store->memory)};
    SolArena *scratch = store->shelves->arena;
    for (Chunk *chunk = store->chunks + first; chunk < store->chunks + store->chunk_count; chunk++) {
        if (!chunk->columns)
            continue;
        sol_check_interrupt(store->context);
        SolBatch batch = chunk_batch(store, chunk);
        bytes.length = 0;
        sol_batch_serialize(&bytes, scratch, &batch);
        write_chunk(store, chunk, bytes.data, bytes.length);
        chunk->columns = NULL;
    }
    sol_arena_destroy(bytes.arena);
    free_shelves(store);
}

void sol_store_spill(SolStore *store) {
    write_chunks(store, 0);
    for (size_t i = 0; i < store->chunk_count; i++) {
        Chunk *chunk = &store->chunks[i];
        if (!chunk->packed)
            continue;
        sol_check_interrupt(store->context);
        write_chunk(store, chunk, chunk->packed, chunk->file_size);
        sol_free(chunk->packed);
        chunk->packed = NULL;
    }
    store->spilling = true;
}

static void close_chunk(SolStore *store) {
    if (store->spilling && store->open_capacity)
        write_chunks(store, store->chunk_count - 1);
    store->open_capacity = 0;
}

static void open_chunk(SolStore *store, uint64_t order) {
    reserve_chunks(store, 1);
    Shelf *shelf = shelf_with_room(store);
    SolVector *columns = SOL_NEW_ARRAY(shelf->arena, SolVector, store->types.count);
    shelf->chunk_count++;
    store->chunks[store->chunk_count++] = (Chunk){.order = order, .columns = columns, .shelf = shelf};
    store->open_bytes = 0;
}

/* A chunk starts as large as its first rows, or as the chunk before it, and at least quadruples when it grows. */
static void grow_chunk(SolStore *store, Chunk *chunk, size_t rows) {
    size_t capacity = SOL_MAX(rows, 4 * store->open_capacity);
    if (chunk > store->chunks && chunk[-1].order == chunk->order)
        capacity = SOL_MAX(capacity, chunk[-1].rows);
    capacity = SOL_MIN(capacity, (size_t)store->context->settings.batch_rows);
    SolArena *arena = chunk->shelf->arena;
    for (size_t i = 0; i < store->types.count; i++) {
        SolVector grown = sol_vector_new(arena, store->types.items[i], capacity);
        grown.valid = chunk->columns[i].valid ? sol_arena_alloc(arena, capacity) : NULL;
        sol_vector_write(&grown, 0, &chunk->columns[i], chunk->rows);
        chunk->columns[i] = grown;
    }
    store->open_capacity = capacity;
}

static void add_rows(SolStore *store, Chunk *chunk, const SolBatch *batch, size_t first, size_t count) {
    SolArena *arena = chunk->shelf->arena;
    size_t indirect_before = sol_arena_allocated(arena);
    for (size_t i = 0; i < batch->column_count; i++) {
        SolVector *column = &chunk->columns[i];
        SolVector source = sol_vector_slice(&batch->columns[i], first);
        if (!column->valid && sol_vector_may_have_nulls(&source))
            column->valid = memset(sol_arena_alloc(arena, store->open_capacity), 1, chunk->rows);
        sol_vector_write(column, chunk->rows, &source, count);
        SolVector added = sol_vector_slice(column, chunk->rows);
        sol_vector_own(arena, &added, count);
        store->bytes += count * column->type->width;
    }
    size_t indirect = sol_arena_allocated(arena) - indirect_before;
    store->bytes += indirect;
    store->open_bytes += indirect;
    store->rows += count;
    chunk->rows += count;
}

void sol_store_append(SolStore *store, const SolBatch *batch, uint64_t order) {
    size_t most_rows = (size_t)store->context->settings.batch_rows;
    if (store->open_capacity && store->chunks[store->chunk_count - 1].order != order)
        close_chunk(store);
    for (size_t first = 0; first < batch->rows;) {
        if (!store->open_capacity) {
            if (!store->spilling && sol_should_spill(store->context, 0))
                sol_store_spill(store);
            open_chunk(store, order);
        }
        Chunk *chunk = &store->chunks[store->chunk_count - 1];
        size_t count = SOL_MIN(batch->rows - first, most_rows - chunk->rows);
        if (chunk->rows + count > store->open_capacity)
            grow_chunk(store, chunk, chunk->rows + count);
        add_rows(store, chunk, batch, first, count);
        first += count;
        if (chunk->rows == most_rows || store->open_bytes >= CHUNK_BYTES)
            close_chunk(store);
    }
}

void sol_store_append_packed(SolStore *store, const SolBatch *batch, SolText *buffer, SolArena *scratch) {
    close_chunk(store);
    reserve_chunks(store, 1);
    buffer->length = 0;
    sol_batch_serialize(buffer, scratch, batch);
    if (!store->spilling && sol_should_spill(store->context, buffer->length))
        sol_store_spill(store);
    Chunk chunk = {.rows = batch->rows, .file_size = buffer->length};
    if (store->spilling)
        write_chunk(store, &chunk, buffer->data, buffer->length);
    else
        chunk.packed = memcpy(sol_alloc(store->memory, buffer->length), buffer->data, buffer->length);
    store->chunks[store->chunk_count++] = chunk;
    size_t slot_bytes = 0;
    SOL_EACH (type, store->types)
        slot_bytes += batch->rows * (*type)->width;
    store->rows += batch->rows;
    store->bytes += SOL_MAX(slot_bytes, buffer->length);
}

void sol_store_absorb(SolStore *store, SolStore *other) {
    close_chunk(store);
    close_chunk(other);
    reserve_chunks(store, other->chunk_count);
    for (size_t i = 0; i < other->chunk_count; i++)
        store->chunks[store->chunk_count++] = other->chunks[i];
    Shelf **end = &store->shelves;
    while (*end)
        end = &(*end)->next;
    *end = other->shelves;
    store->rows += other->rows;
    store->bytes += other->bytes;
    /* Chunks in memory may now lie anywhere, so the next spill must look at all of them. */
    store->spilling &= !other->shelves;
    other->shelves = NULL;
    other->chunk_count = 0;
    sol_store_destroy(other);
}

static int compare_chunks(const void *left, const void *right) {
    const Chunk *a = left;
    const Chunk *b = right;
    return a->order != b->order ? SOL_ORDER(a->order, b->order) : SOL_ORDER(a->sequence, b->sequence);
}

void sol_store_seal(SolStore *store) {
    close_chunk(store);
    for (size_t i = 0; i < store->chunk_count; i++)
        store->chunks[i].sequence = i;
    if (store->chunk_count > 1)
        qsort(store->chunks, store->chunk_count, sizeof(Chunk), compare_chunks);
}

uint64_t sol_store_rows(const SolStore *store) { return store->rows; }
size_t sol_store_bytes(const SolStore *store) { return store->bytes; }
size_t sol_store_chunk_count(const SolStore *store) { return store->chunk_count; }
size_t sol_store_chunk_rows(const SolStore *store, size_t chunk) { return store->chunks[chunk].rows; }

bool sol_store_has_spilled(const SolStore *store) {
    for (size_t i = 0; i < store->chunk_count; i++)
        if (store->chunks[i].file)
            return true;
    return store->spilling;
}

bool sol_store_lends(const SolStore *store) {
    for (size_t i = 0; i < store->chunk_count; i++)
        if (!store->chunks[i].columns)
            return false;
    return true;
}

SolBatch sol_store_read(const SolStore *store, size_t chunk, SolArena *arena) {
    const Chunk *stored = &store->chunks[chunk];
    if (stored->columns)
        return chunk_batch(store, stored);
    void *bytes = sol_arena_alloc(arena, stored->file_size);
    if (stored->packed)
        memcpy(bytes, stored->packed, stored->file_size);
    else
        sol_spill_read(stored->file, stored->file_offset, bytes, stored->file_size);
    return sol_batch_deserialize(arena, store->types, bytes, stored->file_size);
}

void sol_store_release(SolStore *store, size_t chunk) {
    Shelf *shelf = store->chunks[chunk].shelf;
    if (store->chunks[chunk].columns && !--shelf->chunk_count) {
        sol_arena_destroy(shelf->arena);
        shelf->arena = NULL;
    }
}
