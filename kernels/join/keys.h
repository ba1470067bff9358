/* Join keys: their comparison, and their reduction to one 64-bit word a row. */
#pragma once

#include "kernels/join/builder.h"
#include "kernels/join/loops.h"

/* How keys become words. Integers whose ranges on the build side allow it are packed: the word then identifies the
 * key and sorts as it does. Other keys are hashed. */
typedef struct SolKeyCoding {
    size_t key_count;
    const bool *null_matches; /* for each key, whether a NULL can find a match */
    bool is_packed;
    bool collides; /* the `colliding_hash` setting */
    const SolKeyRange *ranges;
    const uint64_t *strides;
    uint64_t limit; /* packed words are below this */
} SolKeyCoding;

/* From the build side's flat keys, whose `valid` is NULL unless they hold a NULL. */
SolKeyCoding sol_key_coding_choose(const SolJoinBuilder *builder, const SolBatch *keys, const bool *null_safe);
/* Keys in any form. One that is sure to have no match gets SOL_DEAD_WORD. */
void sol_key_words(const SolKeyCoding *coding, SolArena *scratch, const SolVector *keys, size_t rows, uint64_t *words);

/* Ascending order of two rows of `key_count` flat vectors, in which NULL comes first and equals NULL. */
int sol_keys_compare(const SolVector *a, size_t a_row, const SolVector *b, size_t b_row, size_t key_count);
/* Whether no row of the flat vectors sorts before the one above it. At most SOL_BATCH_ROWS rows. */
bool sol_keys_ascend(const SolVector *keys, size_t key_count, size_t rows);
/* Sets `differs[i]` unless row i of two flat vectors is plainly the same: equal values with other bits, such as two
 * NaNs, are flagged too. */
void sol_keys_flag_different(SolArena *scratch, const SolVector *a, const SolVector *b, size_t count, uint8_t *differs);
