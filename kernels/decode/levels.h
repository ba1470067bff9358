/* Kernels over repetition and definition levels, held as a byte each. They need SOL_DECODE_SLACK like the others. */
#pragma once

#include "kernels/decode/decode.h"

/* An entry is a value, or a NULL or an empty list at some depth. */
typedef struct SolLevels {
    const uint8_t *repetitions;
    const uint8_t *definitions;
    size_t count;
} SolLevels;

/* Picks the entries with at least this definition level and at most this repetition level. */
typedef struct SolDepth {
    uint8_t definition;
    uint8_t repetition;
} SolDepth;

typedef struct SolLevelKernels {
    void (*narrow)(uint8_t *target, const uint32_t *levels, size_t count);
    size_t (*count)(SolLevels levels, SolDepth depth);
    /* The number of leading entries in which at most `*rows` rows start. Those rows are subtracted. */
    size_t (*span_rows)(SolLevels levels, uint64_t *rows);
    /* For each entry at `slots`, whether its definition level is at least `defined`. */
    void (*validity)(uint8_t *valid, SolLevels levels, SolDepth slots, uint8_t defined);
    /* For each entry at `slots`, the list of the entries at `elements` from it up to the next. */
    void (*lists)(SolNested *lists, const SolVector *fields, SolLevels levels, SolDepth slots, SolDepth elements);
} SolLevelKernels;

SOL_DECLARE_KERNELS(SolLevelKernels, level)
