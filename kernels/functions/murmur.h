/* MurmurHash3 as Spark has it, which mixes each of the last bytes in as a word of its own, unlike the libraries. */
#pragma once

#include "core/base.h"

SOL_INLINE uint32_t sol_murmur_mix(uint32_t hash, uint32_t word) {
    word *= 0xCC9E2D51;
    hash ^= (word << 15 | word >> 17) * 0x1B873593;
    return (hash << 13 | hash >> 19) * 5 + 0xE6546B64;
}

SOL_INLINE uint32_t sol_murmur_finish(uint32_t hash, size_t length) {
    hash ^= (uint32_t)length;
    hash = (hash ^ hash >> 16) * 0x85EBCA6B;
    hash = (hash ^ hash >> 13) * 0xC2B2AE35;
    return hash ^ hash >> 16;
}

SOL_INLINE uint32_t sol_murmur(const void *source, size_t length, uint32_t hash) {
    const int8_t *bytes = source;
    size_t done = 0;
    for (; done + 4 <= length; done += 4)
        hash = sol_murmur_mix(hash, sol_load32(bytes + done));
    for (; done < length; done++)
        hash = sol_murmur_mix(hash, (uint32_t)bytes[done]);
    return sol_murmur_finish(hash, length);
}
