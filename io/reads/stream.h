/* Reading ranges of a file from front to back, several at once, with the next bytes of each in flight. */
#pragma once

#include "core/context.h"
#include "io/reads/file.h"

/* A block that is reused, and only grows. Zeroed, it is empty. */
typedef struct SolReadBuffer {
    uint8_t *data;
    size_t capacity;
} SolReadBuffer;

enum { SOL_READ_BUFFER_SLACK = 192 };

/* Returns room for `size` bytes, and SOL_READ_BUFFER_SLACK more. What the buffer held is lost if it grows. */
uint8_t *sol_read_buffer_reserve(SolReadBuffer *buffer, SolMemory *memory, size_t size);

/* One thread's way to files, by the method of the `io` setting. It reads one at a time. */
typedef struct SolReader SolReader;
typedef struct SolStream SolStream;

SolReader *sol_reader_create(const SolContext *context, SolMemory *memory, SolCounters *counters);
/* Closes the file before. Raises unless the new one is still what `identity` describes. */
const SolInputFile *sol_reader_open(SolReader *reader, const char *path, const SolFileIdentity *identity);
/* Closes the file, and ends its streams, whose memory goes to later ones. */
void sol_reader_close(SolReader *reader);
/* Whether a read has had to wait for the device. */
bool sol_reader_is_cold(const SolReader *reader);
/* Starts to bring the first part of a range of any file into the page cache. */
void sol_reader_hint(SolReader *reader, const char *path, uint64_t offset, uint64_t size);
/* Reads from the open file, outside any stream. */
void sol_reader_read(SolReader *reader, uint64_t offset, void *target, size_t size);
/* Counts the time since `start_nanos` as spent on reading, as that of decompression is. */
void sol_reader_count_time(const SolReader *reader, int64_t start_nanos);

/* A stream over the bytes from `start` to `end` of the open file. */
SolStream *sol_stream_begin(SolReader *reader, uint64_t start, uint64_t end);
/* Returns `size` bytes of the range, which live until the stream's next call and lie in a SolReadBuffer.
 * If a read is needed, it takes up to `extra` more bytes for that call. Offsets should ascend. */
const uint8_t *sol_stream_peek(SolStream *stream, uint64_t offset, size_t size, size_t extra);
/* Like a peek, but the bytes go to a buffer that all the reader's streams share, and live until it is next used.
 * What the last peek returned stays. */
const uint8_t *sol_stream_borrow(SolStream *stream, uint64_t offset, size_t size);
