/* From a Huffman tree's description to its table. */
#include "kernels/decode/zstd/fse.h"
#include "kernels/decode/zstd/huffman.h"

enum { MAX_SYMBOLS = 256 };

/* A symbol of weight w takes 2^(w - 1) shares of the code space, and none if w is 0. */
typedef struct Weights {
    size_t count;
    uint8_t of[MAX_SYMBOLS];
} Weights;

/* Two states take turns, and each gives a last symbol when the bits run out. */
static bool read_coded_weights(SolBytes bytes, Weights *weights) {
    enum { MAX_LOG = 6 };
    SolFseDistribution distribution;
    SolBackBits bits;
    if (!sol_fse_read(&bytes, MAX_LOG, SOL_HUFFMAN_BITS + 1, &distribution) || !sol_back_bits_open(&bits, bytes))
        return false;
    SolFseState states[1 << MAX_LOG];
    sol_fse_build(&distribution, states);
    SolFseState current = states[sol_back_bits_read(&bits, distribution.log)];
    SolFseState other = states[sol_back_bits_read(&bits, distribution.log)];
    for (size_t count = 0; sol_back_bits_left(bits) >= 0 && count + 2 < MAX_SYMBOLS; count++) {
        weights->of[count] = current.symbol;
        weights->of[count + 1] = other.symbol;
        weights->count = count + 2;
        current = states[current.base + sol_back_bits_read(&bits, current.bit_count)];
        SOL_SWAP(current, other);
    }
    return sol_back_bits_left(bits) < 0;
}

static bool read_weights(SolBytes *bytes, Weights *weights) {
    enum { FIRST_PLAIN_HEADER = 128 };
    size_t header = *bytes->cursor;
    weights->count = header < FIRST_PLAIN_HEADER ? 0 : header - FIRST_PLAIN_HEADER + 1;
    SolBytes stored;
    if (!sol_bytes_take(bytes, 1 + (weights->count ? sol_ceil_div(weights->count, 2) : header), &stored))
        return false;
    stored.cursor++;
    if (!weights->count)
        return read_coded_weights(stored, weights);
    for (size_t i = 0; i < weights->count; i++)
        weights->of[i] = stored.cursor[i / 2] >> (i % 2 ? 0 : 4) & 15;
    return true;
}

/* The last symbol's weight is what fills the code space. Codes go to symbols in the order of their weights. */
static bool build_codes(SolHuffman *huffman, Weights *weights) {
    unsigned shares[16] = {0};
    unsigned total = 0;
    for (size_t i = 0; i < weights->count; i++) {
        shares[weights->of[i]] += 1U << weights->of[i] >> 1;
        total += 1U << weights->of[i] >> 1;
    }
    unsigned depth = sol_bit_width(total);
    unsigned rest = (1U << depth) - total;
    if (!total || depth > SOL_HUFFMAN_BITS || rest & (rest - 1))
        return false;
    weights->of[weights->count++] = (uint8_t)sol_bit_width(rest);
    shares[sol_bit_width(rest)] += rest;

    const unsigned scale = SOL_HUFFMAN_BITS - depth;
    size_t next[SOL_HUFFMAN_BITS + 2] = {0};
    for (unsigned weight = 1; weight <= depth; weight++) {
        next[weight + 1] = next[weight] + (shares[weight] << scale);
        memset(huffman->lengths + next[weight], (int)(depth + 1 - weight), shares[weight] << scale);
    }
    for (size_t symbol = 0; symbol < weights->count; symbol++) {
        unsigned weight = weights->of[symbol];
        if (!weight)
            continue;
        size_t count = (size_t)1 << (weight - 1 + scale);
        memset(huffman->symbols + next[weight], (int)symbol, count);
        next[weight] += count;
    }
    return true;
}

bool sol_huffman_read_table(SolHuffman *huffman, SolBytes *bytes) {
    Weights weights;
    return read_weights(bytes, &weights) && build_codes(huffman, &weights);
}
