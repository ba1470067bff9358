/* The literals of a block, which are stored as they are, as one repeated byte, or under a Huffman code. */
#pragma once

#include "kernels/decode/zstd/huffman.h"

typedef struct SolZstdLiterals {
    SolHuffman huffman;
    bool has_table; /* which later blocks of the frame may use again */
    uint8_t buffer[SOL_ZSTD_MAX_BLOCK + SOL_DECODE_SLACK];
} SolZstdLiterals;

/* Moves past the literals section that `block` starts with. `decoded` lies in the block or in the buffer. */
bool sol_zstd_read_literals(SolZstdLiterals *literals, SolBytes *block, SolBytes *decoded);
