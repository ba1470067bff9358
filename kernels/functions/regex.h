/* Java's regular expressions, run by PCRE2 and compiled to machine code. */
#pragma once

#include "kernels/functions/text.h"

/* Immutable, so threads may share it. */
typedef struct SolRegex SolRegex;

/* Lives as long as the arena's scope. NULL if the pattern is invalid. */
const SolRegex *sol_regex_compile(SolArena *arena, SolSpan pattern);
size_t sol_regex_group_count(const SolRegex *regex);
/* The number of the group with that name, or -1. */
long sol_regex_group_named(const SolRegex *regex, SolSpan name);
/* The text that the pattern stands for, if it has no operators; else empty. */
SolSpan sol_regex_literal(const SolRegex *regex);

/* A walk over the matches in one text. */
typedef struct SolMatches {
    const SolRegex *regex;
    struct SolMatcher *matcher;
    SolSpan text;
    bool is_ascii;
    size_t next;
    const size_t *bounds; /* the start and end of each group; SOL_NOT_FOUND for one that took no part */
} SolMatches;

/* With `regex` if it is not NULL, else by compiling `pattern`, or raising. It takes the call's state. */
SolMatches sol_matches_start(SolCall *call, const SolRegex *regex, SolSpan pattern, SolSpan text);
bool sol_matches_next(SolMatches *matches);

SOL_INLINE SolSpan sol_matches_group(const SolMatches *matches, size_t group) {
    const size_t *bounds = matches->bounds + 2 * group;
    return bounds[0] >= bounds[1] ? (SolSpan){"", 0} : (SolSpan){matches->text.data + bounds[0], bounds[1] - bounds[0]};
}

/* Rewrites what Java spells differently from PCRE2; more simply if the text to match will be ASCII. */
SolSpan sol_regex_translate(SolArena *arena, SolSpan pattern, bool for_ascii);
