/* UUIDs as text. */
#pragma once

#include "core/base.h"

enum { SOL_UUID_SIZE = 16, SOL_UUID_LENGTH = 36 };

/* Writes SOL_UUID_LENGTH characters, and returns `text`. */
SOL_INLINE char *sol_spell_uuid(char *text, const void *uuid) {
    const uint8_t *bytes = uuid;
    char *at = text;
#pragma GCC unroll 16
    for (size_t i = 0; i < SOL_UUID_SIZE; i++) {
        if (i == 4 || i == 6 || i == 8 || i == 10)
            *at++ = '-';
        *at++ = "0123456789abcdef"[bytes[i] >> 4];
        *at++ = "0123456789abcdef"[bytes[i] & 15];
    }
    return text;
}
