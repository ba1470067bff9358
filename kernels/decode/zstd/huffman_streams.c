/* Four streams are too few to keep a processor busy, so each is also decoded from its middle. That is a guess at where
 * a code starts, but a wrong one soon falls into step, and from there on its symbols are right. */
#include "kernels/decode/zstd/huffman.h"

enum { STREAMS = SOL_HUFFMAN_LANES / 2 };

typedef struct Stream {
    SolBackBits bits;
    uint8_t *out;
    uint8_t *out_end;
} Stream;

/* Returns false if the output is full, or the stream is overdrawn, before bit `last` is passed. */
static bool decode_past(const SolHuffman *huffman, Stream *stream, int64_t last) {
    Stream at = *stream;
    while (at.bits.next >= last && at.out < at.out_end) {
        uint64_t window = sol_back_bits_peek(at.bits);
        const uint8_t *end = at.out + SOL_MIN(at.out_end - at.out, SOL_HUFFMAN_CODES_PER_PEEK);
        do {
            size_t code = sol_huffman_code(window);
            unsigned length = huffman->lengths[code];
            *at.out++ = huffman->symbols[code];
            window <<= length;
            at.bits.next -= length;
        } while (at.bits.next >= last && at.out < end);
    }
    *stream = at;
    return at.bits.next < last && sol_back_bits_left(at.bits) >= 0;
}

static bool finish(const SolHuffman *huffman, Stream stream) {
    return decode_past(huffman, &stream, 0) && stream.out == stream.out_end;
}

bool sol_huffman_decode_one_stream(const SolHuffman *huffman, SolBytes bytes, uint8_t *out, size_t count) {
    Stream stream = {.out = out, .out_end = out + count};
    return sol_back_bits_open(&stream.bits, bytes) && finish(huffman, stream);
}

/* A whole number of codes in, if all have one length. Such codes would never fall into step. */
static SolBackBits guess_middle(const SolHuffman *huffman, SolBackBits bits) {
    bits.next -= sol_back_bits_left(bits) / 2 / huffman->lengths[0] * huffman->lengths[0];
    return bits;
}

/* Goes on from where the lane ended, with what it decoded from `first` up to `end`. */
static bool adopt(const SolHuffman *huffman, size_t lane, size_t first, size_t end, Stream *stream) {
    if (end - first > (size_t)(stream->out_end - stream->out))
        return false;
    memcpy(stream->out, huffman->decoded[lane] + first, end - first);
    stream->out += end - first;
    stream->bits = huffman->lanes[lane];
    return true;
}

static void skip_codes(const SolHuffman *huffman, SolBackBits *bits, size_t count) {
    for (; count; count--)
        bits->next -= huffman->lengths[sol_huffman_code(sol_back_bits_peek(*bits))];
}

/* Adopts the lane that started at `guess`, from a code on which it agrees with the stream, if it finds one. */
static bool join(const SolHuffman *huffman, size_t lane, SolBackBits guess, size_t count, Stream *stream) {
    enum { CODES_PER_TRY = 12 };
    for (size_t skipped = CODES_PER_TRY; skipped <= count; skipped += CODES_PER_TRY) {
        skip_codes(huffman, &guess, CODES_PER_TRY);
        if (!decode_past(huffman, stream, guess.next + 1))
            return false;
        if (stream->bits.next == guess.next)
            return adopt(huffman, lane, skipped, count, stream);
    }
    return true;
}

bool sol_huffman_decode_four_streams(SolHuffman *huffman, SolBytes bytes, uint8_t *out, size_t count) {
    enum { LAST = STREAMS - 1 };
    SolBytes sizes;
    size_t quarter = sol_ceil_div(count, STREAMS);
    if (!sol_bytes_take(&bytes, LAST * sizeof(uint16_t), &sizes) || LAST * quarter > count)
        return false;
    SolBackBits guesses[STREAMS];
    for (size_t i = 0; i < STREAMS; i++) {
        size_t size = i == LAST ? sol_bytes_left(&bytes) : (uint16_t)sol_load32(sizes.cursor + i * sizeof(uint16_t));
        SolBytes stored;
        if (!sol_bytes_take(&bytes, size, &stored) || !sol_back_bits_open(&huffman->lanes[i], stored))
            return false;
        huffman->lanes[STREAMS + i] = guesses[i] = guess_middle(huffman, huffman->lanes[i]);
    }
    size_t each = sol_huffman_kernels()->decode_lanes(huffman, quarter / 2);
    for (size_t i = 0; i < STREAMS; i++) {
        Stream stream = {.out = out + i * quarter, .out_end = out + (i == LAST ? count : (i + 1) * quarter)};
        if (!adopt(huffman, i, 0, each, &stream) || !join(huffman, STREAMS + i, guesses[i], each, &stream) ||
            !finish(huffman, stream))
            return false;
    }
    return true;
}
