/* The bulk of Huffman decoding. Each code's length says where the next starts, so only separate lanes can overlap. */
#include "kernels/decode/zstd/huffman.h"

#define EACH_LANE(lane) _Pragma("GCC unroll 8") for (size_t lane = 0; (lane) < SOL_HUFFMAN_LANES; (lane)++)

SOL_INLINE void decode_round(SolHuffman *huffman, uint8_t *out) {
    /* The lowest bit of a window is a mark, which moves up by as many bits as are used. */
    uint64_t windows[SOL_HUFFMAN_LANES];
    EACH_LANE(lane) { windows[lane] = sol_back_bits_peek(huffman->lanes[lane]) | 1; }
#pragma GCC unroll 5
    for (size_t i = 0; i < SOL_HUFFMAN_CODES_PER_PEEK; i++) {
        EACH_LANE(lane) {
            size_t code = sol_huffman_code(windows[lane]);
            windows[lane] <<= huffman->lengths[code] & 63;
            out[lane * SOL_HUFFMAN_LANE_ROOM + i] = huffman->symbols[code];
        }
    }
    EACH_LANE(lane) { huffman->lanes[lane].next -= __builtin_ctzll(windows[lane]); }
}

static size_t decode_lanes(SolHuffman *huffman, size_t most_symbols) {
    for (size_t done = 0;;) {
        size_t rounds = (most_symbols - done) / SOL_HUFFMAN_CODES_PER_PEEK;
        EACH_LANE(lane) {
            rounds = SOL_MIN(rounds, (size_t)sol_back_bits_left(huffman->lanes[lane]) / SOL_PEEKED_BITS);
        }
        if (!rounds)
            return done;
        for (size_t end = done + rounds * SOL_HUFFMAN_CODES_PER_PEEK; done < end; done += SOL_HUFFMAN_CODES_PER_PEEK)
            decode_round(huffman, (uint8_t *)huffman->decoded + done);
    }
}

const SolHuffmanKernels SOL_KERNELS(huffman) = {decode_lanes};
