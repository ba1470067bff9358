/* Cached bytes are copied on demand, a page at a time, so that they are still in L2 when they are decoded.
 * Once a read has to wait for the device, or always on a ring, every stream keeps its next blocks in flight. */
#include "io/reads/stream.h"

#include "io/reads/ring.h"

enum { RING_DEPTH = 128, BLOCKS_AHEAD = 4, MIN_BLOCK_SIZE = 16 << 10, MAX_BLOCK_SIZE = 512 << 10 };

typedef struct Block {
    SolRingRead read;
    SolReadBuffer buffer;
} Block;

struct SolStream {
    SolReader *reader;
    SolStream *next;
    uint64_t end;
    /* The bytes that the last peek could see. */
    SolReadBuffer window;
    uint64_t window_offset;
    size_t window_size;
    /* Reads ahead: a circular queue of adjacent blocks, which end at `requested_until`. */
    Block blocks[BLOCKS_AHEAD];
    size_t first_block;
    size_t block_count;
    uint64_t requested_until;
};

struct SolReader {
    const SolContext *context;
    SolMemory *memory;
    SolCounters *counters;
    SolInputFile file;
    SolInputFile hinted_file;
    SolRing *ring; /* NULL until it is needed, and for good if it is refused */
    bool may_use_ring;
    bool is_cold;
    bool streams_are_cold; /* a read has waited since the current streams began */
    SolReadBuffer shared;
    SolStream *streams; /* the first `stream_count` are in use */
    SolStream **unused;
    size_t stream_count;
};

uint8_t *sol_read_buffer_reserve(SolReadBuffer *buffer, SolMemory *memory, size_t size) {
    if (!buffer->data || size > buffer->capacity) {
        size_t capacity = buffer->data ? size + size / 4 : size + size / 16;
        sol_free(buffer->data);
        *buffer = (SolReadBuffer){0};
        buffer->data = sol_alloc(memory, capacity + SOL_READ_BUFFER_SLACK);
        buffer->capacity = capacity;
    }
    return buffer->data;
}

SolReader *sol_reader_create(const SolContext *context, SolMemory *memory, SolCounters *counters) {
    SolReader *reader = sol_alloc_zero(memory, sizeof *reader);
    reader->context = context;
    reader->memory = memory;
    reader->counters = counters;
    reader->may_use_ring = context->settings.io == SOL_IO_URING;
    reader->unused = &reader->streams;
    sol_memory_defer(memory, sol_input_close, &reader->file);
    sol_memory_defer(memory, sol_input_close, &reader->hinted_file);
    return reader;
}

const SolInputFile *sol_reader_open(SolReader *reader, const char *path, const SolFileIdentity *identity) {
    sol_reader_close(reader);
    sol_input_open(&reader->file, path);
    const SolFileIdentity *found = &reader->file.identity;
    /* The change time is left out: a new link or owner moves it too. */
    if (found->inode != identity->inode || found->size != identity->size ||
        found->modified_nanos != identity->modified_nanos)
        sol_raise("FAILED_READ_FILE.NO_HINT", "File %s changed while the query was running.", path);
    return &reader->file;
}

static void drop_first_block(SolStream *stream) {
    sol_ring_abandon(stream->reader->ring, &stream->blocks[stream->first_block].read);
    stream->first_block = (stream->first_block + 1) % BLOCKS_AHEAD;
    stream->block_count--;
}

static void end_streams(SolReader *reader) {
    for (SolStream *stream = reader->streams; stream != *reader->unused; stream = stream->next)
        while (stream->block_count)
            drop_first_block(stream);
    reader->unused = &reader->streams;
    reader->stream_count = 0;
    reader->streams_are_cold = false;
}

void sol_reader_close(SolReader *reader) {
    end_streams(reader);
    sol_input_close(&reader->file);
    sol_input_close(&reader->hinted_file);
}

bool sol_reader_is_cold(const SolReader *reader) { return reader->is_cold; }

void sol_reader_hint(SolReader *reader, const char *path, uint64_t offset, uint64_t size) {
    if (!reader->hinted_file.is_open || reader->hinted_file.path != path)
        sol_input_open(&reader->hinted_file, path);
    sol_input_advise(&reader->hinted_file, offset, SOL_MIN(size, BLOCKS_AHEAD * MAX_BLOCK_SIZE));
}

static void count_bytes(const SolReader *reader, size_t size) {
    atomic_fetch_add_explicit(&reader->counters->read_bytes, size, memory_order_relaxed);
}

void sol_reader_count_time(const SolReader *reader, int64_t start_nanos) {
    atomic_fetch_add_explicit(&reader->counters->read_nanos, (uint64_t)(sol_clock_nanos() - start_nanos),
                              memory_order_relaxed);
}

void sol_reader_read(SolReader *reader, uint64_t offset, void *target, size_t size) {
    int64_t start = sol_clock_nanos();
    reader->streams_are_cold |= sol_input_read_probing(&reader->file, offset, target, size);
    reader->is_cold |= reader->streams_are_cold;
    count_bytes(reader, size);
    sol_reader_count_time(reader, start);
}

SolStream *sol_stream_begin(SolReader *reader, uint64_t start, uint64_t end) {
    if (!*reader->unused)
        *reader->unused = sol_alloc_zero(reader->memory, sizeof(SolStream));
    SolStream *stream = *reader->unused;
    reader->unused = &stream->next;
    reader->stream_count++;
    stream->reader = reader;
    stream->end = end;
    stream->window_offset = start;
    stream->window_size = 0;
    stream->requested_until = start;
    return stream;
}

/* All readers together keep at most a sixteenth of the memory limit in flight, unless they have very many streams. */
static size_t block_size(const SolReader *reader) {
    size_t share = sol_memory_limit(reader->memory) / 16 / (size_t)reader->context->settings.threads;
    return SOL_MAX(MIN_BLOCK_SIZE, SOL_MIN(MAX_BLOCK_SIZE, share / reader->stream_count / BLOCKS_AHEAD));
}

/* Drops the blocks that end by `offset`, and requests what follows the rest. */
static void request_ahead(SolStream *stream, uint64_t offset) {
    SolReader *reader = stream->reader;
    size_t size = block_size(reader);
    while (stream->block_count) {
        const SolRingRead *first = &stream->blocks[stream->first_block].read;
        if (first->offset + first->size > offset)
            break;
        drop_first_block(stream);
    }
    stream->requested_until = SOL_MAX(stream->requested_until, offset);
    while (
        stream->requested_until < stream->end &&
        (reader->ring ? stream->block_count < BLOCKS_AHEAD : stream->requested_until < offset + BLOCKS_AHEAD * size)) {
        size_t length = SOL_MIN(size, stream->end - stream->requested_until);
        if (reader->ring) {
            Block *block = &stream->blocks[(stream->first_block + stream->block_count) % BLOCKS_AHEAD];
            uint8_t *target = sol_read_buffer_reserve(&block->buffer, reader->memory, length);
            block->read = (SolRingRead){&reader->file, stream->requested_until, length, target, 0, false};
            sol_ring_start(reader->ring, &block->read);
            stream->block_count++;
        } else {
            sol_input_advise(&reader->file, stream->requested_until, length);
        }
        stream->requested_until += length;
    }
}

static void request_for_all_streams(SolReader *reader) {
    if (reader->may_use_ring && !reader->ring) {
        reader->ring = sol_ring_create(reader->memory, RING_DEPTH);
        reader->may_use_ring = reader->ring != NULL;
    }
    for (SolStream *stream = reader->streams; stream != *reader->unused; stream = stream->next)
        if (stream->requested_until <= stream->window_offset + stream->window_size)
            request_ahead(stream, stream->window_offset + stream->window_size);
}

/* Copies what the first block holds from `offset` on, and returns how much that was. */
static size_t take_from_block(SolStream *stream, uint64_t offset, uint8_t *target, size_t size) {
    SolRing *ring = stream->reader->ring;
    SolRingRead *read = &stream->blocks[stream->first_block].read;
    int64_t start = sol_clock_nanos();
    sol_ring_submit(ring);
    stream->reader->is_cold |= !sol_ring_is_done(ring, read);
    sol_ring_finish(ring, read);
    size_t length = SOL_MIN(size, read->offset + read->size - offset);
    memcpy(target, read->target + (offset - read->offset), length);
    count_bytes(stream->reader, length);
    sol_reader_count_time(stream->reader, start);
    return length;
}

static void fetch(SolStream *stream, uint64_t offset, uint8_t *target, size_t size) {
    SolReader *reader = stream->reader;
    if (reader->streams_are_cold || reader->may_use_ring) {
        if (stream->requested_until <= offset)
            request_for_all_streams(reader);
        while (size) {
            request_ahead(stream, offset);
            if (!stream->block_count || stream->blocks[stream->first_block].read.offset > offset)
                break;
            size_t taken = take_from_block(stream, offset, target, size);
            offset += taken;
            target += taken;
            size -= taken;
        }
    }
    if (size)
        sol_reader_read(reader, offset, target, size);
}

const uint8_t *sol_stream_peek(SolStream *stream, uint64_t offset, size_t size, size_t extra) {
    SOL_ASSERT(offset <= stream->end && size <= stream->end - offset);
    uint64_t window_end = stream->window_offset + stream->window_size;
    bool starts_inside = stream->window.data && offset >= stream->window_offset && offset <= window_end;
    if (starts_inside && offset + size <= window_end)
        return stream->window.data + (offset - stream->window_offset);

    size_t wanted = SOL_MIN(size + extra, stream->end - offset);
    bool grows = wanted > stream->window.capacity;
    size_t kept = starts_inside && !grows ? window_end - offset : 0;
    stream->window_size = 0;
    uint8_t *window = sol_read_buffer_reserve(&stream->window, stream->reader->memory, wanted);
    if (kept)
        memmove(window, window + (offset - stream->window_offset), kept);
    stream->window_offset = offset;
    stream->window_size = kept;
    fetch(stream, offset + kept, window + kept, wanted - kept);
    stream->window_size = wanted;
    return window;
}

const uint8_t *sol_stream_borrow(SolStream *stream, uint64_t offset, size_t size) {
    SOL_ASSERT(offset <= stream->end && size <= stream->end - offset);
    uint8_t *target = sol_read_buffer_reserve(&stream->reader->shared, stream->reader->memory, size);
    fetch(stream, offset, target, size);
    return target;
}
