/* Spark's datetime patterns, such as `yyyy-MM-dd HH:mm:ss`, which are Java's without the week-based letters. */
#pragma once

#include "kernels/functions/text.h"
#include "kernels/functions/zone.h"

/* A run of one letter; or, as the letter `'`, one literal byte; or a bracket around an optional section. */
typedef struct SolPatternItem {
    char letter;
    char literal;
    uint8_t count;
    uint8_t reserved; /* digits that a number of varying width leaves to the fixed ones right after it */
} SolPatternItem;

typedef struct SolDatetimePattern {
    SOL_LIST(SolPatternItem) items;
    bool has_era;
    const char *error_class; /* NULL if the pattern is sound */
    const char *problem;
} SolDatetimePattern;

SolDatetimePattern sol_pattern_compile(SolArena *arena, SolSpan source, bool for_parsing);

/* Writes a time into `buffer`, which has SOL_PATTERN_ITEM_BYTES for each item, and returns the length. */
enum { SOL_PATTERN_ITEM_BYTES = 72 };
size_t sol_pattern_format(const SolDatetimePattern *pattern, const SolZone *zone, int64_t micros, char *buffer);

/* Reads a wall-clock time. `*zone` is set only if the text names one. */
bool sol_pattern_parse(const SolContext *context, const SolDatetimePattern *pattern, SolSpan text, int64_t *local,
                       const SolZone **zone);
