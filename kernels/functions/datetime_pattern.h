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

enum { SOL_FIXED_PATTERN_BYTES = 32, SOL_FIXED_FIELDS = 6 };

/* A pattern of only literals and yyyy, MM, dd, HH, mm and ss, which puts each field at a fixed place. */
typedef struct SolFixedPattern {
    size_t length;                           /* 0 if the pattern is of another kind */
    char sample[SOL_FIXED_PATTERN_BYTES];    /* the literals, with `0` for each digit */
    uint8_t leeway[SOL_FIXED_PATTERN_BYTES]; /* by how much a byte may exceed the sample's */
    int offsets[SOL_FIXED_FIELDS];           /* in the order above; -1 for a field that is absent */
} SolFixedPattern;

typedef struct SolDatetimePattern {
    SolFixedPattern fixed;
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
