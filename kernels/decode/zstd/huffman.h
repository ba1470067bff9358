/* Huffman codes: their tables, and the streams under them. */
#pragma once

#include "kernels/decode/decode.h"
#include "kernels/decode/zstd/bits.h"

enum { SOL_ZSTD_MAX_BLOCK = 128 << 10, SOL_HUFFMAN_BITS = 11, SOL_HUFFMAN_LANES = 8 };
enum { SOL_HUFFMAN_CODES_PER_PEEK = SOL_PEEKED_BITS / SOL_HUFFMAN_BITS };
/* The excess keeps the lanes out of one another's cache sets. */
enum { SOL_HUFFMAN_LANE_ROOM = SOL_ZSTD_MAX_BLOCK / SOL_HUFFMAN_LANES + 256 };

typedef struct SolHuffman {
    /* Indexed by sol_huffman_code. */
    uint8_t lengths[1 << SOL_HUFFMAN_BITS];
    uint8_t symbols[1 << SOL_HUFFMAN_BITS];
    /* Work space. */
    SolBackBits lanes[SOL_HUFFMAN_LANES];
    uint8_t decoded[SOL_HUFFMAN_LANES][SOL_HUFFMAN_LANE_ROOM];
} SolHuffman;

SOL_INLINE size_t sol_huffman_code(uint64_t window) { return window >> (64 - SOL_HUFFMAN_BITS); }

typedef struct SolHuffmanKernels {
    /* Decodes all lanes side by side, until one is near its start, and returns how many symbols each gave. */
    size_t (*decode_lanes)(SolHuffman *huffman, size_t most_symbols);
} SolHuffmanKernels;

SOL_DECLARE_KERNELS(SolHuffmanKernels, huffman)

/* Moves past a tree description. */
bool sol_huffman_read_table(SolHuffman *huffman, SolBytes *bytes);
/* Both take at most SOL_ZSTD_MAX_BLOCK symbols, and fail unless those use up the bytes. */
bool sol_huffman_decode_one_stream(const SolHuffman *huffman, SolBytes bytes, uint8_t *out, size_t count);
bool sol_huffman_decode_four_streams(SolHuffman *huffman, SolBytes bytes, uint8_t *out, size_t count);
