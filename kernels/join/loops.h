/* The inner loops of joins, for each instruction set. */
#pragma once

#include "core/vector.h"
#include "kernels/dispatch.h"

/* The word of a key that equals no key. */
#define SOL_DEAD_WORD UINT64_MAX
/* The entry, or build row, of a key that has no match. */
#define SOL_NO_MATCH UINT32_MAX

enum { SOL_BUCKET_SLOTS = 16, SOL_RANK_BLOCK_BITS = 32 };

/* Runs `STEP(Slot)` with the integer type of `width` bytes. */
#define SOL_FOR_INTEGER_SLOT(width, STEP)                                                                              \
    switch (width) {                                                                                                   \
    case 1: STEP(int8_t); break;                                                                                       \
    case 2: STEP(int16_t); break;                                                                                      \
    case 4: STEP(int32_t); break;                                                                                      \
    default: STEP(int64_t);                                                                                            \
    }

/* The integers from `min` to `max`; none if `min` is the greater. */
typedef struct SolKeyRange {
    int64_t min, max;
} SolKeyRange;

#define SOL_EMPTY_KEY_RANGE ((SolKeyRange){INT64_MAX, INT64_MIN})

SOL_INLINE uint64_t sol_key_range_span(SolKeyRange range) { return (uint64_t)range.max - (uint64_t)range.min; }

SOL_INLINE SolKeyRange sol_key_range_union(SolKeyRange a, SolKeyRange b) {
    return (SolKeyRange){SOL_MIN(a.min, b.min), SOL_MAX(a.max, b.max)};
}

/* Part of a bitmap, with the number of bits set before it. */
typedef struct SolRankBlock {
    uint32_t bits;
    uint32_t rank;
} SolRankBlock;

/* A hash table of rows, a cache line a bucket. A slot holds a row number plus one in the bits of `row_mask`, and
 * hash bits in the rest; 0 is empty. Slots fill in order, and a full bucket overflows into the next. */
typedef struct SolBuckets {
    uint32_t *slots;
    size_t count;
    uint32_t row_mask;
    const uint64_t *words; /* of the rows */
} SolBuckets;

/* Settles whether the key at hand, number `index`, equals that of `row`, given that their words are equal. */
typedef struct SolKeyJudge {
    bool (*equal)(const void *state, size_t index, uint32_t row); /* NULL if equal words are proof */
    const void *state;
} SolKeyJudge;

/* One thread's share of the buckets. */
typedef struct SolBucketShard {
    size_t first, end;
    uint32_t *heads; /* if not NULL, gets for each duplicate the row that holds its key */
    SolKeyJudge judge;
    bool has_duplicates;
} SolBucketShard;

typedef struct SolJoinLoops {
    /* Of the non-NULL values of a flat vector of integers. */
    SolKeyRange (*range)(const SolVector *keys, size_t rows);
    /* Whether an integer is below the one before it in a row that is `tied`; unties those that differ. */
    bool (*descends)(const SolVector *keys, size_t rows, uint8_t *tied);
    /* Sets the flags of the slots that differ, and leaves the others. */
    void (*flag_different)(const void *a, const void *b, size_t width, size_t rows, uint8_t *flags);
    /* Adds `stride` times each integer's offset in `range` to its word, or kills the word if it lies outside. */
    void (*pack)(uint64_t *words, bool is_first, const SolVector *keys, size_t rows, SolKeyRange range,
                 uint64_t stride);
    void (*kill_nulls)(uint64_t *words, const uint8_t *valid, size_t rows);
    void (*combine_codes)(uint32_t *combined, const uint32_t *major, const uint32_t *minor, uint32_t minor_count,
                          size_t rows);

    /* Sets each block's rank, and returns the number of bits set in all. */
    size_t (*rank_blocks)(SolRankBlock *blocks, size_t count);
    /* Numbers the rows from `first` on; a dead word gets SOL_NO_MATCH. */
    void (*number_live_words)(uint32_t *entries, const uint64_t *words, size_t rows, uint32_t first);

    /* A word below `limit` is its own entry. */
    void (*find_direct)(uint32_t *entries, const uint64_t *words, size_t rows, uint64_t limit);
    /* A word's entry is the rank of its bit. Bit `limit` exists and is clear. At most SOL_BATCH_ROWS words. */
    void (*find_ranked)(uint32_t *entries, const uint64_t *words, size_t rows, const SolRankBlock *blocks,
                        uint64_t limit);
    /* Ascending words, dead ones aside, among `count` distinct ascending ones that a vector of dead words follows. */
    void (*find_sorted)(uint32_t *entries, const uint64_t *words, size_t rows, const uint64_t *sorted, size_t count);
    /* The first row whose slot has the word's hash bits: its key may yet differ. At most SOL_BATCH_ROWS words. */
    void (*find_candidates)(uint32_t *entries, const uint64_t *words, size_t rows, const SolBuckets *buckets);
    /* The row that has the key. */
    uint32_t (*find_one)(const SolBuckets *buckets, uint64_t word, SolKeyJudge judge, size_t index);
    /* Inserts those of up to SOL_BATCH_ROWS rows from `first` that belong to the shard. Lists in `overflow` the
     * rows that would leave it, which cannot happen if it has all the buckets, and returns their number. */
    size_t (*insert)(const SolBuckets *buckets, SolBucketShard *shard, size_t first, size_t rows, uint32_t *overflow);

    /* Shrinks each of up to SOL_BATCH_ROWS stretches of ascending words, a start and an end, to the words that are at
     * most its limit, or else to those that are at least it. */
    void (*search)(const int64_t *words, const int64_t *limits, bool at_most, uint32_t *stretches, size_t count);

    /* Writes the positions of the entries that are matches, and those entries. Both need SOL_POSITIONS_SLACK. */
    size_t (*select_matches)(const uint32_t *entries, size_t rows, uint32_t *positions, uint32_t *matches);
    /* For each entry, whether it is a match. */
    void (*flag_matches)(const uint32_t *entries, size_t rows, uint8_t *flags);
    /* Each entry, or `substitute` for one that is no match. */
    void (*replace_misses)(const uint32_t *entries, size_t rows, uint32_t substitute, uint32_t *replaced);
    /* Writes the pairs of each of `positions` with all the rows of its entry, stopping before one whose pairs would
     * take `*pair_count` past `capacity`. Returns how many positions it did. Both outputs need slack. */
    size_t (*expand)(const uint32_t *positions, const uint32_t *entries, size_t count, const uint32_t *starts,
                     uint32_t *probe_rows, uint32_t *build_rows, size_t *pair_count, size_t capacity);
} SolJoinLoops;

SOL_DECLARE_KERNELS(SolJoinLoops, join)
