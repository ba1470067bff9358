/* Literals sections. */
#include "kernels/decode/zstd/literals.h"

enum { RAW, REPEATED, WITH_TABLE, WITH_LAST_TABLE };

typedef struct Header {
    unsigned kind;
    bool has_one_stream;
    size_t size;
    size_t count;
    size_t stored_size;
} Header;

static Header parse_header(uint64_t word) {
    unsigned format = word >> 2 & 3;
    Header header = {.kind = word & 3, .has_one_stream = format == 0};
    if (header.kind == RAW || header.kind == REPEATED) {
        header.size = format == 3 ? 3 : format == 1 ? 2 : 1;
        header.count = (word & ((1U << 8 * header.size) - 1)) >> (header.size == 1 ? 3 : 4);
        header.stored_size = header.kind == RAW ? header.count : 1;
        return header;
    }
    header.size = SOL_MAX(format, 1) + 2;
    size_t width = 4 * header.size - 2;
    header.count = word >> 4 & ((1U << width) - 1);
    header.stored_size = word >> (4 + width) & ((1U << width) - 1);
    return header;
}

bool sol_zstd_read_literals(SolZstdLiterals *literals, SolBytes *block, SolBytes *decoded) {
    Header header = parse_header(sol_load64(block->cursor));
    SolBytes stored;
    if (header.count > SOL_ZSTD_MAX_BLOCK || !sol_bytes_take(block, header.size + header.stored_size, &stored))
        return false;
    stored.cursor += header.size;
    *decoded = header.kind == RAW ? stored : (SolBytes){literals->buffer, literals->buffer + header.count};
    if (header.kind == REPEATED)
        memset(literals->buffer, *stored.cursor, header.count);
    if (header.kind == RAW || header.kind == REPEATED)
        return true;

    SolHuffman *huffman = &literals->huffman;
    if (header.kind == WITH_TABLE)
        literals->has_table = sol_huffman_read_table(huffman, &stored);
    return literals->has_table &&
           (header.has_one_stream ? sol_huffman_decode_one_stream(huffman, stored, literals->buffer, header.count)
                                  : sol_huffman_decode_four_streams(huffman, stored, literals->buffer, header.count));
}
