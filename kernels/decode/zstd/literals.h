/* The literals of a block, which are stored as they are, as one repeated byte, or under a Huffman code. */
#pragma once

#include "kernels/decode/decode.h"
#include "kernels/decode/zstd/bits.h"

enum { SOL_ZSTD_MAX_BLOCK = 128 << 10, SOL_HUFFMAN_BITS = 11, SOL_HUFFMAN_STREAMS = 4 };

/* The tables are indexed by the next SOL_HUFFMAN_BITS bits. */
typedef struct SolHuffman {
    uint8_t lengths[1 << SOL_HUFFMAN_BITS];
    uint8_t symbols[1 << SOL_HUFFMAN_BITS];
    /* For several short codes at once: their total length in 6 bits, their number in 2, and up to three symbols. */
    uint32_t groups[1 << SOL_HUFFMAN_BITS];
    bool has_codes, has_groups;
} SolHuffman;

typedef struct SolHuffmanStream {
    SolBackBits bits;
    uint8_t *out;
    uint8_t *out_end;
} SolHuffmanStream;

typedef struct SolHuffmanKernels {
    /* Decodes SOL_HUFFMAN_STREAMS streams side by side, until one is near the end of its input or output. */
    void (*decode_bulk)(const SolHuffman *huffman, SolHuffmanStream *streams);
} SolHuffmanKernels;

SOL_DECLARE_KERNELS(SolHuffmanKernels, huffman)

typedef struct SolZstdLiterals {
    SolHuffman huffman; /* later blocks of the frame may use it again */
    uint8_t buffer[SOL_ZSTD_MAX_BLOCK + SOL_DECODE_SLACK];
} SolZstdLiterals;

/* Moves past the literals section that `block` starts with. `decoded` lies in the block or in the buffer. */
bool sol_zstd_read_literals(SolZstdLiterals *literals, SolBytes *block, SolBytes *decoded);
