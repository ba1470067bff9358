/* Literals sections: their headers, Huffman tables, and the ends of their streams. */
#include "kernels/decode/zstd/literals.h"

#include "kernels/decode/zstd/fse.h"

enum { RAW, REPEATED, WITH_TABLE, WITH_LAST_TABLE };
enum { TABLE_SIZE = 1 << SOL_HUFFMAN_BITS, MAX_SYMBOLS = 256 };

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
    huffman->has_codes = true;
    huffman->has_groups = false;
    return true;
}

static void build_groups(SolHuffman *huffman) {
    for (uint32_t index = 0; index < TABLE_SIZE; index++) {
        uint32_t group = 0;
        uint32_t length = 0;
#pragma GCC unroll 3
        for (unsigned member = 1; member <= 3; member++) {
            size_t code = (uint64_t)index << length & (TABLE_SIZE - 1);
            uint32_t entry = (uint32_t)huffman->symbols[code] << 8 * member | 1 << 6 | huffman->lengths[code];
            length += huffman->lengths[code];
            group += length <= SOL_HUFFMAN_BITS ? entry : 0;
        }
        huffman->groups[index] = group;
    }
    huffman->has_groups = true;
}

static bool finish_stream(const SolHuffman *huffman, SolHuffmanStream stream) {
    while (stream.out < stream.out_end && sol_back_bits_left(stream.bits) > 0) {
        uint64_t window = sol_back_bits_peek(stream.bits);
        size_t count = (size_t)SOL_MIN(stream.out_end - stream.out, SOL_PEEKED_BITS / SOL_HUFFMAN_BITS);
        for (; count; count--) {
            size_t code = window >> (64 - SOL_HUFFMAN_BITS);
            *stream.out++ = huffman->symbols[code];
            window <<= huffman->lengths[code];
            stream.bits.next -= huffman->lengths[code];
        }
    }
    return stream.out == stream.out_end && !sol_back_bits_left(stream.bits);
}

static bool decode_one_stream(const SolHuffman *huffman, SolBytes bytes, uint8_t *out, size_t count) {
    SolHuffmanStream stream = {.out = out, .out_end = out + count};
    return sol_back_bits_open(&stream.bits, bytes) && finish_stream(huffman, stream);
}

static bool decode_four_streams(SolHuffman *huffman, SolBytes bytes, uint8_t *out, size_t count) {
    enum { LAST = SOL_HUFFMAN_STREAMS - 1, MIN_COUNT_FOR_GROUPS = 12 << 10, MAX_BITS_FOR_GROUPS = 6 };
    SolBytes sizes;
    size_t quarter = sol_ceil_div(count, SOL_HUFFMAN_STREAMS);
    if (!sol_bytes_take(&bytes, LAST * sizeof(uint16_t), &sizes) || LAST * quarter > count)
        return false;
    if (!huffman->has_groups && count >= MIN_COUNT_FOR_GROUPS &&
        8 * sol_bytes_left(&bytes) < MAX_BITS_FOR_GROUPS * count)
        build_groups(huffman);
    SolHuffmanStream streams[SOL_HUFFMAN_STREAMS];
    for (size_t i = 0; i < SOL_HUFFMAN_STREAMS; i++) {
        size_t size = i == LAST ? sol_bytes_left(&bytes) : (uint16_t)sol_load32(sizes.cursor + i * sizeof(uint16_t));
        SolBytes stored;
        if (!sol_bytes_take(&bytes, size, &stored) || !sol_back_bits_open(&streams[i].bits, stored))
            return false;
        streams[i].out = out + i * quarter;
        streams[i].out_end = out + (i == LAST ? count : (i + 1) * quarter);
    }
    sol_huffman_kernels()->decode_bulk(huffman, streams);
    for (size_t i = 0; i < SOL_HUFFMAN_STREAMS; i++)
        if (!finish_stream(huffman, streams[i]))
            return false;
    return true;
}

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
    Weights weights;
    if (header.kind == WITH_TABLE ? !read_weights(&stored, &weights) || !build_codes(huffman, &weights)
                                  : !huffman->has_codes)
        return false;
    return header.has_one_stream ? decode_one_stream(huffman, stored, literals->buffer, header.count)
                                 : decode_four_streams(huffman, stored, literals->buffer, header.count);
}
