/* Zstandard's bit streams, which are read from their end to their start. */
#pragma once

#include "kernels/decode/bytes.h"

/* How many bits a peek is sure to hold. */
enum { SOL_PEEKED_BITS = 57 };

/* Kept in the form that a peek needs, since decoding waits for every step of that. */
typedef struct SolBackBits {
    const uint8_t *anchor; /* 7 bytes before the stream; the 8 before it must be readable, as within any frame */
    int64_t next;          /* the index of the next bit */
} SolBackBits;

/* The highest set bit of the last byte marks the end. */
SOL_INLINE bool sol_back_bits_open(SolBackBits *bits, SolBytes bytes) {
    if (!sol_bytes_left(&bytes) || !bytes.end[-1])
        return false;
    *bits = (SolBackBits){bytes.cursor - 7, 8 * (bytes.end - 1 - bytes.cursor) + sol_bit_width(bytes.end[-1]) - 2};
    return true;
}

/* Negative once too much has been read. */
SOL_INLINE int64_t sol_back_bits_left(SolBackBits bits) { return bits.next + 1; }

/* The next bits, from the top of the word down. Those past the start are the bytes before the stream. */
SOL_INLINE uint64_t sol_back_bits_peek(SolBackBits bits) {
    return sol_load64(bits.anchor + (bits.next >> 3)) << (~bits.next & 7);
}

/* Gives zero once the stream is overdrawn. */
SOL_INLINE uint32_t sol_back_bits_read(SolBackBits *bits, unsigned count) {
    uint64_t window = sol_back_bits_left(*bits) < 0 ? 0 : sol_back_bits_peek(*bits);
    bits->next -= count;
    return (uint32_t)(window >> 1 >> (63 - count));
}
