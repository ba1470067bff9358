/* A cursor over untrusted bytes. */
#pragma once

#include "core/base.h"

typedef struct SolBytes {
    const uint8_t *cursor;
    const uint8_t *end;
} SolBytes;

SOL_INLINE size_t sol_bytes_left(const SolBytes *bytes) { return (size_t)(bytes->end - bytes->cursor); }

/* Moves past the next `size` bytes, which become `taken`. Returns false if there are fewer. */
SOL_INLINE bool sol_bytes_take(SolBytes *bytes, size_t size, SolBytes *taken) {
    if (size > sol_bytes_left(bytes))
        return false;
    *taken = (SolBytes){bytes->cursor, bytes->cursor + size};
    bytes->cursor += size;
    return true;
}

/* Reads a ULEB128 number. Returns false if it is cut short or too long. */
SOL_INLINE bool sol_bytes_varint(SolBytes *bytes, uint64_t *number) {
    *number = 0;
    for (unsigned shift = 0; shift < 64 && bytes->cursor < bytes->end; shift += 7) {
        uint8_t byte = *bytes->cursor++;
        *number |= (uint64_t)(byte & 0x7F) << shift;
        if (byte < 0x80)
            return true;
    }
    return false;
}

SOL_INLINE int64_t sol_unzigzag(uint64_t number) { return (int64_t)(number >> 1 ^ (0 - (number & 1))); }
