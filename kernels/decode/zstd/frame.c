/* Frames and their blocks. */
#include "kernels/decode/zstd/literals.h"
#include "kernels/decode/zstd/sequences.h"
#include "kernels/decode/zstd/zstd.h"

enum { RAW, REPEATED, COMPRESSED };

struct SolZstd {
    SolZstdSequences sequences;
    SolZstdLiterals literals;
};

SolZstd *sol_zstd_create(SolMemory *memory) { return sol_alloc(memory, sizeof(SolZstd)); }

/* The window's size is passed over, as all output is at hand. */
static bool read_frame_header(SolBytes *source, size_t size) {
    enum { START_SIZE = 5, IS_ONE_SEGMENT = 0x20, CHECKSUM_OR_DICTIONARY = 0x0F };
    if (sol_bytes_left(source) < START_SIZE || sol_load32(source->cursor) != 0xFD2FB528)
        return false;
    unsigned flags = source->cursor[START_SIZE - 1];
    size_t window_bytes = !(flags & IS_ONE_SEGMENT);
    size_t size_bytes = flags >> 6 ? (size_t)1 << (flags >> 6) : !window_bytes;
    SolBytes header;
    if (flags & CHECKSUM_OR_DICTIONARY || !sol_bytes_take(source, START_SIZE + window_bytes + size_bytes, &header))
        return false;
    uint64_t declared_size = 0;
    memcpy(&declared_size, header.end - size_bytes, size_bytes);
    return !size_bytes || declared_size + (size_bytes == 2 ? 256 : 0) == size;
}

/* Returns NULL if there is no room. */
static uint8_t *claim(SolZstdOutput *output, size_t size) {
    if (size > output->size - output->done)
        return NULL;
    output->done += (uint32_t)size;
    return output->start + output->done - size;
}

static bool append(SolZstdOutput *output, SolBytes bytes) {
    uint8_t *target = claim(output, sol_bytes_left(&bytes));
    if (target)
        memcpy(target, bytes.cursor, sol_bytes_left(&bytes));
    return target;
}

static bool decode_block(SolZstd *zstd, unsigned kind, size_t size, SolBytes *source, SolZstdOutput *output) {
    SolBytes stored;
    if (size > SOL_ZSTD_MAX_BLOCK || !sol_bytes_take(source, kind == REPEATED ? 1 : size, &stored))
        return false;
    if (kind == RAW)
        return append(output, stored);
    if (kind == REPEATED) {
        uint8_t *target = claim(output, size);
        if (target)
            memset(target, *stored.cursor, size);
        return target;
    }
    SolBytes literals;
    return kind == COMPRESSED && sol_zstd_read_literals(&zstd->literals, &stored, &literals) &&
           sol_zstd_run_sequences(&zstd->sequences, stored, &literals, output) && append(output, literals);
}

bool sol_zstd_decompress(SolZstd *zstd, SolBytes source, uint8_t *target, size_t size) {
    enum { BLOCK_HEADER_SIZE = 3 };
    sol_zstd_begin_sequences(&zstd->sequences, source.cursor);
    if (!sol_sequence_kernels()->run || size > SOL_ZSTD_MAX_SIZE || !read_frame_header(&source, size))
        return false;
    zstd->literals.has_table = false;
    SolZstdOutput output = {target, 0, (uint32_t)size};
    for (bool is_last = false; !is_last;) {
        SolBytes header;
        if (!sol_bytes_take(&source, BLOCK_HEADER_SIZE, &header))
            return false;
        uint32_t word = sol_load32(header.cursor) & 0xFFFFFF;
        is_last = word & 1;
        if (!decode_block(zstd, word >> 1 & 3, word >> 3, &source, &output))
            return false;
    }
    return output.done == size && !sol_bytes_left(&source);
}
