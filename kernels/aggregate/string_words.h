/* Keys on both sides of the longest inline string are often mixed, and a branch between the two would be mispredicted.
 * So strings up to a little longer are all hashed and compared as three words. */
#pragma once

#include "core/value.h"

enum { SOL_LONGEST_IN_WORDS = SOL_STRING_INLINE + sizeof(uint64_t) };

typedef struct SolStringWords {
    uint64_t head, middle, last; /* the last two may overlap */
} SolStringWords;

SOL_INLINE uintptr_t sol_string_address(const SolString *string) {
    uintptr_t is_long = -(uintptr_t)(string->length > SOL_STRING_INLINE);
    return ((uintptr_t)string->pointer & is_long) | ((uintptr_t)string->prefix & ~is_long);
}

SOL_INLINE SolStringWords sol_string_words(const SolString *string) {
    const char *bytes = (const char *)sol_string_address(string);
    size_t end = SOL_MAX(string->length, SOL_STRING_INLINE);
    return (SolStringWords){sol_load64(string), sol_load64(bytes + SOL_STRING_PREFIX),
                            sol_load64(bytes + end - sizeof(uint64_t))};
}

/* For strings that are most likely equal. */
SOL_INLINE bool sol_confirm_equal(const SolString *a, const SolString *b) {
    if (sol_load64(a) != sol_load64(b))
        return false;
    if (a->length > SOL_LONGEST_IN_WORDS)
        return !memcmp(a->pointer, b->pointer, a->length);
    SolStringWords first = sol_string_words(a);
    SolStringWords second = sol_string_words(b);
    return !((first.middle ^ second.middle) | (first.last ^ second.last));
}
