/* XXH64 of columns, as loops that the compiler vectorizes. */
#include "kernels/functions/xxhash_columns.h"
#include "kernels/prefetch.h"

#define PRIME_1 UINT64_C(0x9E3779B185EBCA87)
#define PRIME_2 UINT64_C(0xC2B2AE3D27D4EB4F)
#define PRIME_3 UINT64_C(0x165667B19E3779F9)
#define PRIME_4 UINT64_C(0x85EBCA77C2B2AE63)
#define PRIME_5 UINT64_C(0x27D4EB2F165667C5)

enum { WORD = sizeof(uint64_t), STRIPE_WORDS = 4, STRIPE = STRIPE_WORDS * WORD, BLOCK_ROWS = 128 };

SOL_INLINE uint64_t rotate(uint64_t bits, unsigned count) { return bits << count | bits >> (64 - count); }
SOL_INLINE uint64_t absorb(uint64_t lane, uint64_t word) { return rotate(lane + word * PRIME_2, 31) * PRIME_1; }

SOL_INLINE uint64_t add_word(uint64_t hash, uint64_t word) {
    return rotate(hash ^ absorb(0, word), 27) * PRIME_1 + PRIME_4;
}

SOL_INLINE uint64_t add_half(uint64_t hash, uint32_t half) {
    return rotate(hash ^ half * PRIME_1, 23) * PRIME_2 + PRIME_3;
}

SOL_INLINE uint64_t add_byte(uint64_t hash, uint64_t byte) { return rotate(hash ^ byte * PRIME_5, 11) * PRIME_1; }

SOL_INLINE uint64_t avalanche(uint64_t hash) {
    hash = (hash ^ hash >> 33) * PRIME_2;
    hash = (hash ^ hash >> 29) * PRIME_3;
    return hash ^ hash >> 32;
}

static void hash_numbers(const void *slots, size_t width, size_t rows, const uint64_t *restrict seeds,
                         uint64_t *restrict hashes) {
    const uint32_t *halves = slots;
    const uint64_t *words = slots;
    if (width == WORD)
        SOL_STREAM_ROWS(row, words, words, rows,
                        hashes[row] = avalanche(add_word(seeds[row] + PRIME_5 + WORD, words[row])));
    else
        for (size_t row = 0; row < rows; row++)
            hashes[row] = avalanche(add_half(seeds[row] + PRIME_5 + sizeof *halves, halves[row]));
}

/* For each string that has whole stripes: the last of them, and the state before it. */
typedef struct Stripes {
    uint64_t lanes[STRIPE_WORDS][BLOCK_ROWS];
    uint64_t words[STRIPE_WORDS][BLOCK_ROWS];
    uint64_t states[BLOCK_ROWS];
} Stripes;

SOL_INLINE void read_stripes(const SolString *string, uint64_t seed, size_t index, Stripes *stripes) {
    uint64_t lanes[STRIPE_WORDS] = {seed + PRIME_1 + PRIME_2, seed + PRIME_2, seed, seed - PRIME_1};
    const char *bytes = string->pointer;
    for (size_t left = string->length; left >= 2 * (size_t)STRIPE; left -= STRIPE, bytes += STRIPE) {
#pragma GCC unroll 4
        for (size_t i = 0; i < STRIPE_WORDS; i++) {
            lanes[i] = absorb(lanes[i], sol_load64(bytes + i * WORD));
            __asm__("" : "+r"(lanes[i])); /* one string's lanes go faster apart than in a vector */
        }
    }
#pragma GCC unroll 4
    for (size_t i = 0; i < STRIPE_WORDS; i++) {
        stripes->lanes[i][index] = lanes[i];
        stripes->words[i][index] = sol_load64(bytes + i * WORD);
    }
}

static void finish_stripes(Stripes *stripes, size_t count) {
    static const unsigned rotations[STRIPE_WORDS] = {1, 7, 12, 18};
    for (size_t index = 0; index < count; index++) {
        uint64_t lanes[STRIPE_WORDS];
        uint64_t hash = 0;
#pragma GCC unroll 4
        for (size_t i = 0; i < STRIPE_WORDS; i++) {
            lanes[i] = absorb(stripes->lanes[i][index], stripes->words[i][index]);
            hash += rotate(lanes[i], rotations[i]);
        }
#pragma GCC unroll 4
        for (size_t i = 0; i < STRIPE_WORDS; i++)
            hash = (hash ^ absorb(0, lanes[i])) * PRIME_1 + PRIME_4;
        stripes->states[index] = hash;
    }
}

/* What follows the stripes of each string. Words and bytes past its end are arbitrary. */
typedef struct Tails {
    uint64_t states[BLOCK_ROWS];
    uint64_t lengths[BLOCK_ROWS];
    uint64_t words[STRIPE_WORDS - 1][BLOCK_ROWS];
    uint64_t last_bytes[BLOCK_ROWS];
} Tails;

SOL_INLINE void read_tail(const SolString *string, size_t row, Tails *tails) {
    size_t length = string->length;
    uintptr_t is_long = -(uintptr_t)(length > SOL_STRING_INLINE);
    const char *bytes = (const char *)(((uintptr_t)string->pointer & is_long) | ((uintptr_t)string->prefix & ~is_long));
    size_t last_word = SOL_MAX(length, (size_t)SOL_STRING_INLINE) - WORD;
#pragma GCC unroll 3
    for (size_t i = 0; i < STRIPE_WORDS - 1; i++)
        tails->words[i][row] = sol_load64(bytes + SOL_MIN(length - length % STRIPE + i * WORD, last_word));
    size_t whole = length - length % WORD;
    size_t start = SOL_MIN(whole, last_word);
    tails->last_bytes[row] = sol_load64(bytes + start) >> (8 * (whole - start) % 64);
    tails->lengths[row] = length;
}

SOL_INLINE uint64_t choose(uint64_t flag, uint64_t chosen, uint64_t other) {
    return other ^ ((chosen ^ other) & -flag);
}

static void finish_tails(const Tails *restrict tails, size_t rows, uint64_t *restrict hashes) {
    for (size_t row = 0; row < rows; row++) {
        uint64_t length = tails->lengths[row];
        uint64_t hash = tails->states[row] + length;
#pragma GCC unroll 3
        for (size_t i = 0; i < STRIPE_WORDS - 1; i++)
            hash = choose(length % STRIPE / WORD > i, add_word(hash, tails->words[i][row]), hash);
        uint64_t rest = tails->last_bytes[row];
        uint64_t has_half = length / sizeof(uint32_t) % 2;
        hash = choose(has_half, add_half(hash, (uint32_t)rest), hash);
        rest = choose(has_half, rest >> 32, rest);
#pragma GCC unroll 3
        for (size_t i = 0; i < sizeof(uint32_t) - 1; i++)
            hash = choose(length % sizeof(uint32_t) > i, add_byte(hash, rest >> 8 * i & UINT8_MAX), hash);
        hashes[row] = avalanche(hash);
    }
}

static void hash_block(const SolString *strings, size_t rows, const uint64_t *seeds, uint64_t *hashes) {
    Tails tails;
    uint8_t striped[BLOCK_ROWS];
    size_t striped_count = 0;
    for (size_t row = 0; row < rows; row++) {
        read_tail(&strings[row], row, &tails);
        tails.states[row] = seeds[row] + PRIME_5;
        striped[striped_count] = (uint8_t)row;
        striped_count += strings[row].length >= STRIPE;
    }
    Stripes stripes;
    for (size_t i = 0; i < striped_count; i++)
        read_stripes(&strings[striped[i]], seeds[striped[i]], i, &stripes);
    finish_stripes(&stripes, striped_count);
    for (size_t i = 0; i < striped_count; i++)
        tails.states[striped[i]] = stripes.states[i];
    finish_tails(&tails, rows, hashes);
}

static void hash_strings(const SolString *strings, size_t rows, const uint64_t *seeds, uint64_t *hashes) {
    for (size_t first = 0; first < rows; first += BLOCK_ROWS)
        hash_block(strings + first, SOL_MIN(rows - first, (size_t)BLOCK_ROWS), seeds + first, hashes + first);
}

const SolXxhashKernels SOL_KERNELS(xxhash) = {hash_numbers, hash_strings};
