/* The sequences of a block. Each copies some literals, and then a match from earlier output. Its three numbers come
 * from three FSE states, each of which gives a code, and from extra bits that follow. */
#pragma once

#include "kernels/decode/decode.h"
#include "kernels/decode/zstd/bits.h"
#include "kernels/decode/zstd/fse.h"

/* In the order of a block's tables and first states. */
typedef enum SolZstdNumber { SOL_ZSTD_LITERALS, SOL_ZSTD_OFFSET, SOL_ZSTD_MATCH, SOL_ZSTD_NUMBERS } SolZstdNumber;

/* Where a state's fields lie in its word. They are arranged so that the sum of three states describes a sequence. */
enum {
    SOL_ZSTD_SPARE_BITS_AT = 0, /* adds up to SOL_ZSTD_SPARE_BITS, less all the bits that the sequence takes */
    /* A number is its prefix, followed by so many extra bits. An offset's prefix is 1. */
    SOL_ZSTD_OFFSET_BITS_AT = 8,
    SOL_ZSTD_MATCH_BITS_AT = 13,
    SOL_ZSTD_MATCH_PREFIX_AT = 18,
    SOL_ZSTD_LITERALS_BITS_AT = 23,
    SOL_ZSTD_LITERALS_PREFIX_AT = 28,
    SOL_ZSTD_STATE_BITS_AT = 32,
    SOL_ZSTD_EXTRA_BITS_AT = 40, /* of all three numbers */
    SOL_ZSTD_BASE_AT = 48,       /* of the next state, in bytes from the first table */
};

enum { SOL_ZSTD_SPARE_BITS = 128, SOL_ZSTD_MIN_MATCH = 3, SOL_ZSTD_RECENT_OFFSETS = 3 };

/* What passes from block to block of a frame. */
typedef struct SolZstdSequences {
    uint64_t states[SOL_ZSTD_NUMBERS][SOL_FSE_MAX_STATES];
    int logs[SOL_ZSTD_NUMBERS]; /* -1 until there is a table */
    uint32_t recent_offsets[SOL_ZSTD_RECENT_OFFSETS];
    const uint8_t *frame; /* its first byte */
} SolZstdSequences;

typedef struct SolZstdOutput {
    uint8_t *start;
    uint32_t done;
    uint32_t size; /* at most SOL_ZSTD_MAX_SIZE */
} SolZstdOutput;

enum { SOL_ZSTD_MAX_SIZE = 1 << 30 };

typedef struct SolSequenceKernels {
    /* Decodes and carries out `count` sequences, at least one, and moves past the literals that they take.
     * NULL on instruction sets that are left to the library. */
    bool (*run)(SolZstdSequences *sequences, SolBackBits bits, size_t count, SolBytes *literals, SolZstdOutput *output);
} SolSequenceKernels;

SOL_DECLARE_KERNELS(SolSequenceKernels, sequence)

void sol_zstd_begin_sequences(SolZstdSequences *sequences, const uint8_t *frame);
/* Runs a block's sequences section, and moves past the literals that it takes. */
bool sol_zstd_run_sequences(SolZstdSequences *sequences, SolBytes section, SolBytes *literals, SolZstdOutput *output);
