/* Huffman decoding. Each code's length says where the next starts, so the four streams are what runs in parallel. */
#include "kernels/decode/zstd/literals.h"

enum { STREAMS = SOL_HUFFMAN_STREAMS, LOOKUPS = SOL_PEEKED_BITS / SOL_HUFFMAN_BITS };

#define EACH_STREAM(index) _Pragma("GCC unroll 4") for (size_t index = 0; (index) < STREAMS; (index)++)

/* How many rounds of lookups all streams are sure to have room for. */
SOL_INLINE size_t safe_rounds(const SolHuffmanStream *streams, size_t bytes_per_lookup) {
    size_t rounds = SIZE_MAX;
    EACH_STREAM(i) {
        rounds = SOL_MIN(rounds, (size_t)sol_back_bits_left(streams[i].bits) / (LOOKUPS * SOL_HUFFMAN_BITS));
        rounds = SOL_MIN(rounds, (size_t)(streams[i].out_end - streams[i].out) / (LOOKUPS * bytes_per_lookup));
    }
    return rounds;
}

SOL_INLINE uint64_t decode_one(const SolHuffman *huffman, uint64_t window, uint8_t **out) {
    size_t code = window >> (64 - SOL_HUFFMAN_BITS);
    window <<= huffman->lengths[code] & 63;
    *(*out)++ = huffman->symbols[code];
    return window;
}

SOL_INLINE uint64_t decode_group(const SolHuffman *huffman, uint64_t window, uint8_t **out) {
    uint32_t group = huffman->groups[window >> (64 - SOL_HUFFMAN_BITS)];
    uint32_t symbols = group >> 8;
    memcpy(*out, &symbols, sizeof symbols);
    *out += (uint8_t)group >> 6;
    return window << (group & 63);
}

SOL_INLINE void decode_rounds(const SolHuffman *huffman, SolHuffmanStream *streams, size_t rounds, bool by_groups) {
    /* The lowest bit of a window is a mark, which moves up by as many bits as are used. */
    uint64_t windows[STREAMS] = {1, 1, 1, 1};
    uint8_t *outs[STREAMS];
    EACH_STREAM(i) { outs[i] = streams[i].out; }
    for (; rounds; rounds--) {
        EACH_STREAM(i) {
            streams[i].bits.next -= __builtin_ctzll(windows[i]);
            windows[i] = sol_back_bits_peek(streams[i].bits) | 1;
        }
#pragma GCC unroll 5
        for (size_t lookup = 0; lookup < LOOKUPS; lookup++) {
            EACH_STREAM(i) {
                windows[i] =
                    by_groups ? decode_group(huffman, windows[i], &outs[i]) : decode_one(huffman, windows[i], &outs[i]);
            }
        }
    }
    EACH_STREAM(i) {
        streams[i].bits.next -= __builtin_ctzll(windows[i]);
        streams[i].out = outs[i];
    }
}

static void decode_bulk(const SolHuffman *huffman, SolHuffmanStream *streams) {
    for (size_t rounds; huffman->has_groups && (rounds = safe_rounds(streams, sizeof huffman->groups[0]));)
        decode_rounds(huffman, streams, rounds, true);
    for (size_t rounds; (rounds = safe_rounds(streams, 1));)
        decode_rounds(huffman, streams, rounds, false);
}

const SolHuffmanKernels SOL_KERNELS(huffman) = {decode_bulk};
