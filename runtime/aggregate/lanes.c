/* One worker's packed rows, sorted into a lane for each partition. */
#include "runtime/aggregate/lanes.h"

#include "kernels/prefetch.h"

/* Chunks are cut from slabs that start small and double. */
#define FIRST_SLAB_BYTES (16 * (size_t)SOL_CHUNK_BYTES)
#define MAX_SLAB_BYTES (2 * SOL_MIB)

enum { PREFETCH_WORDS = 16 };

/* The free part of a lane's open chunk. */
typedef struct Cursor {
    uint64_t *next;
    char *end;
} Cursor;

typedef struct Lane {
    SolChunk *open;
    SolChunkList full;
} Lane;

struct SolLanes {
    SolArena *arena;
    size_t count;
    Cursor *cursors;
    Lane *lanes;
    const SolRowFormat *format; /* of the open chunks */
    SolIndexList filled;

    SolMemory *slabs; /* NULL while there is none */
    char *slab_next, *slab_end;
    SolChunk *free_chunks;
};

void sol_chunks_append(SolChunkList *list, SolChunkList more) {
    if (!more.first)
        return;
    *(list->last ? &list->last->next : &list->first) = more.first;
    list->last = more.last;
    list->rows += more.rows;
    list->bytes += more.bytes;
}

SolLanes *sol_lanes_create(SolMemory *memory, size_t count) {
    SolArena *arena = sol_arena_create(memory);
    SolLanes *lanes = SOL_NEW(arena, SolLanes);
    lanes->arena = arena;
    lanes->count = count;
    lanes->cursors = SOL_NEW_ARRAY(arena, Cursor, count);
    lanes->lanes = SOL_NEW_ARRAY(arena, Lane, count);
    return lanes;
}

size_t sol_lanes_memory(const SolLanes *lanes) { return lanes->slabs ? sol_memory_used(lanes->slabs) : 0; }

void sol_lanes_release(SolLanes *lanes) {
    sol_memory_destroy(lanes->slabs);
    lanes->slabs = NULL;
    lanes->slab_next = lanes->slab_end = NULL;
    lanes->free_chunks = NULL;
}

static SolChunk *new_chunk(SolLanes *lanes, size_t size) {
    if (!lanes->slabs)
        lanes->slabs = sol_memory_create(sol_arena_memory(lanes->arena));
    if (size > SOL_CHUNK_BYTES)
        return sol_alloc(lanes->slabs, size);
    SolChunk *chunk = lanes->free_chunks;
    if (chunk) {
        lanes->free_chunks = chunk->next;
        return chunk;
    }
    if (lanes->slab_next == lanes->slab_end) {
        size_t bytes = sol_next_power_of_two(sol_lanes_memory(lanes) / 2);
        bytes = SOL_MIN(SOL_MAX(bytes, FIRST_SLAB_BYTES), MAX_SLAB_BYTES);
        lanes->slab_next = sol_alloc(lanes->slabs, bytes);
        lanes->slab_end = lanes->slab_next + bytes;
    }
    lanes->slab_next += SOL_CHUNK_BYTES;
    return (SolChunk *)(lanes->slab_next - SOL_CHUNK_BYTES);
}

void sol_lanes_recycle(SolLanes *lanes, SolChunk *chunks) {
    while (chunks) {
        SolChunk *chunk = chunks;
        chunks = chunk->next;
        if (chunk->size > SOL_CHUNK_BYTES) {
            sol_free(chunk);
        } else {
            chunk->next = lanes->free_chunks;
            lanes->free_chunks = chunk;
        }
    }
}

static void close_chunk(SolLanes *lanes, size_t index) {
    Lane *lane = &lanes->lanes[index];
    SolChunk *chunk = lane->open;
    if (!chunk)
        return;
    chunk->rows = (size_t)(lanes->cursors[index].next - chunk->words) / chunk->format->width;
    sol_chunks_append(&lane->full, (SolChunkList){chunk, chunk, chunk->rows, chunk->size});
    lane->open = NULL;
    lanes->cursors[index] = (Cursor){0};
}

static SOL_NOINLINE void open_chunk(SolLanes *lanes, size_t index, size_t needed) {
    if (lanes->lanes[index].open)
        SOL_PUSH(lanes->arena, &lanes->filled, index);
    close_chunk(lanes, index);
    size_t size = SOL_MAX(SOL_CHUNK_BYTES, sizeof(SolChunk) + needed);
    SolChunk *chunk = new_chunk(lanes, size);
    *chunk = (SolChunk){.format = lanes->format, .size = size};
    lanes->lanes[index].open = chunk;
    lanes->cursors[index] = (Cursor){chunk->words, (char *)chunk + size};
}

SOL_INLINE uint64_t *append_row(SolLanes *lanes, Cursor *cursors, uint32_t lane, const uint64_t *row, size_t width,
                                size_t string_bytes) {
    Cursor *cursor = &cursors[lane];
    size_t needed = width * sizeof(uint64_t) + string_bytes;
    if (SOL_UNLIKELY((uintptr_t)cursor->next + needed > (uintptr_t)cursor->end))
        open_chunk(lanes, lane, needed);
    uint64_t *target = cursor->next;
    cursor->next = target + width;
    __builtin_prefetch((const void *)((uintptr_t)target + PREFETCH_WORDS * sizeof *target), 1);
    for (size_t word = 0; word < width; word++)
        target[word] = row[word];
    return target;
}

SOL_INLINE void append_words(SolLanes *lanes, SolWordRows rows, const uint32_t *targets, size_t width) {
    Cursor *cursors = lanes->cursors;
    for (size_t row = 0; row < rows.count; row++)
        append_row(lanes, cursors, targets[row], rows.words + row * rows.stride, width, 0);
}

/* Fetches where the lane's next string will go, if it is of the same length. */
SOL_INLINE const char *append_string(Cursor *cursor, const SolString *view) {
    size_t length = view->length;
    char *bytes = cursor->end -= length;
    __builtin_prefetch((const void *)((uintptr_t)bytes - length - SOL_STREAM_LINE), 1);
    __builtin_prefetch((const void *)((uintptr_t)bytes - length / 2 - SOL_STREAM_LINE), 1);
    return memcpy(bytes, view->pointer, length);
}

SOL_INLINE void append_with_strings(SolLanes *lanes, SolWordRows rows, const uint32_t *targets, size_t width) {
    const SolRowFormat format = *lanes->format;
    for (size_t row = 0; row < rows.count; row++) {
        const uint64_t *source = rows.words + row * rows.stride;
        size_t string_bytes = 0;
        for (size_t i = 0; i < format.views.count; i++) {
            uint32_t length = ((const SolString *)(source + format.views.items[i]))->length;
            string_bytes += length > SOL_STRING_INLINE ? length : 0;
        }
        uint64_t *copy = append_row(lanes, lanes->cursors, targets[row], source, width, string_bytes);
        Cursor *cursor = &lanes->cursors[targets[row]];
        for (size_t i = 0; string_bytes && i < format.views.count; i++) {
            const SolString *view = (const SolString *)(source + format.views.items[i]);
            if (view->length > SOL_STRING_INLINE)
                ((SolString *)(copy + format.views.items[i]))->pointer = append_string(cursor, view);
        }
    }
}

SolIndexList sol_lanes_append(SolLanes *lanes, const SolRowFormat *format, SolWordRows rows, const uint32_t *targets) {
    lanes->filled.count = 0;
    for (size_t lane = 0; format != lanes->format && lane < lanes->count; lane++)
        close_chunk(lanes, lane);
    lanes->format = format;
    switch (format->views.count ? 0 : format->width) {
    case 0:
        if (format->width == 3)
            append_with_strings(lanes, rows, targets, 3);
        else
            append_with_strings(lanes, rows, targets, format->width);
        break;
    case 1: append_words(lanes, rows, targets, 1); break;
    case 2: append_words(lanes, rows, targets, 2); break;
    case 3: append_words(lanes, rows, targets, 3); break;
    case 4: append_words(lanes, rows, targets, 4); break;
    default: append_words(lanes, rows, targets, format->width);
    }
    return lanes->filled;
}

size_t sol_lanes_pending(const SolLanes *lanes, size_t lane) { return lanes->lanes[lane].full.bytes; }

SolChunkList sol_lanes_take(SolLanes *lanes, size_t lane, bool all) {
    if (all)
        close_chunk(lanes, lane);
    SolChunkList taken = lanes->lanes[lane].full;
    lanes->lanes[lane].full = (SolChunkList){0};
    return taken;
}

SolSpilledChunk sol_chunk_spill(const SolChunk *chunk, SolSpillFile *file) {
    const SolRowFormat *format = chunk->format;
    size_t size = format->views.count ? chunk->size : sizeof *chunk + chunk->rows * format->width * sizeof(uint64_t);
    return (SolSpilledChunk){sol_spill_write(file, chunk, size), size, (uintptr_t)chunk};
}

SolChunk *sol_chunk_load(const SolSpilledChunk *spilled, SolSpillFile *file, SolArena *arena) {
    SolChunk *chunk = sol_arena_alloc(arena, spilled->size);
    sol_spill_read(file, spilled->offset, chunk, spilled->size);
    chunk->next = NULL;
    const SolRowFormat *format = chunk->format;
    for (size_t i = 0; i < format->views.count; i++) {
        for (size_t row = 0; row < chunk->rows; row++) {
            SolString *view = (SolString *)(chunk->words + row * format->width + format->views.items[i]);
            if (view->length > SOL_STRING_INLINE)
                view->pointer = (const char *)chunk + ((uintptr_t)view->pointer - spilled->address);
        }
    }
    return chunk;
}
