/* Walks the pages of one column chunk. A page's body is read only when it is asked for. */
#pragma once

#include "io/parquet/codec.h"
#include "io/parquet/footer.h"
#include "io/reads/stream.h"

/* What one thread's column readers share. `path` and `footer` are of the file that `reader` has open. */
typedef struct SolParquetInput {
    const SolContext *context;
    SolMemory *memory;
    SolReader *reader;
    SolDecompressor *decompressor;
    const char *path;
    const SolFooter *footer;
} SolParquetInput;

typedef struct SolPageHeader {
    SolPageType type;
    SolEncoding encoding;
    SolEncoding definition_encoding;
    SolEncoding repetition_encoding;
    int32_t compressed_size;
    int32_t uncompressed_size;
    int32_t values;          /* NULLs included */
    int32_t definition_size; /* the sizes of a version 2 page's levels, which are never compressed */
    int32_t repetition_size;
    uint32_t checksum;
    bool has_checksum;
    bool is_stored_raw;
    uint64_t body_offset;
} SolPageHeader;

/* Zeroed, it is ready for sol_pages_open. Its buffer serves chunk after chunk. */
typedef struct SolPages {
    const SolParquetInput *input;
    const char *column_name;
    const SolParquetChunk *chunk;
    SolStream *stream;
    uint64_t next_offset;
    uint64_t end;
    SolReadBuffer decompressed;
} SolPages;

/* Returns false if the bytes do not start with a whole, sound header. Leaves `body_offset` relative to them. */
bool sol_page_header_parse(SolBytes bytes, SolPageHeader *header);

void sol_pages_open(SolPages *pages, const SolParquetInput *input, const SolParquetChunk *chunk,
                    const char *column_name);
/* The next data or dictionary page. Raises if the chunk has no more. */
SolPageHeader sol_pages_next(SolPages *pages);
/* Verifies and decompresses a page. The levels of a version 2 page go to `levels`, and the rest is returned.
 * Both live until the next call on `pages`. */
SolBytes sol_pages_load(SolPages *pages, const SolPageHeader *header, SolBytes *levels);
/* The same for a dictionary page, whose bytes go to `buffer` and stay. */
SolBytes sol_pages_load_into(SolPages *pages, const SolPageHeader *header, SolReadBuffer *buffer);

/* Raises an error that names the file and the column. */
_Noreturn void sol_pages_fail(const SolPages *pages, const char *problem);
