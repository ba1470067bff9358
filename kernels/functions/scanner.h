/* A cursor over text that need not end in NUL. Each sol_scan_ function moves past what it matched, and no further. */
#pragma once

#include "core/value.h"

typedef struct SolScanner {
    const char *at;
    const char *end;
} SolScanner;

SOL_INLINE bool sol_is_digit(char character) { return (unsigned)(character - '0') < 10; }
SOL_INLINE bool sol_is_letter(char character) { return (unsigned)((character | 0x20) - 'a') < 26; }
/* Spaces and control characters, which casts ignore around a value. */
SOL_INLINE bool sol_is_blank(char character) { return (uint8_t)character <= ' ' || character == 0x7F; }
SOL_INLINE char sol_ascii_lower(char character) { return (char)(character + ((uint8_t)(character - 'A') < 26) * 32); }
SOL_INLINE char sol_ascii_upper(char character) { return (char)(character - ((uint8_t)(character - 'a') < 26) * 32); }

/* The value of a digit in bases up to 36, or 36 for any other character. */
SOL_INLINE unsigned sol_digit_value(char character) {
    return sol_is_digit(character)    ? (unsigned)(character - '0')
           : sol_is_letter(character) ? (unsigned)((character | 0x20) - 'a' + 10)
                                      : 36;
}

SOL_INLINE SolScanner sol_scanner(const char *text, size_t length) { return (SolScanner){text, text + length}; }
SOL_INLINE SolScanner sol_scanner_of(const SolString *string) {
    return sol_scanner(sol_string_data(string), string->length);
}
SOL_INLINE bool sol_scan_done(const SolScanner *scanner) { return scanner->at == scanner->end; }
SOL_INLINE size_t sol_scan_left(const SolScanner *scanner) { return (size_t)(scanner->end - scanner->at); }

SOL_INLINE bool sol_scan_blanks(SolScanner *scanner) {
    const char *start = scanner->at;
    while (!sol_scan_done(scanner) && sol_is_blank(*scanner->at))
        scanner->at++;
    return scanner->at > start;
}

SOL_INLINE SolScanner sol_scanner_trimmed(const char *text, size_t length) {
    SolScanner scanner = sol_scanner(text, length);
    sol_scan_blanks(&scanner);
    while (!sol_scan_done(&scanner) && sol_is_blank(scanner.end[-1]))
        scanner.end--;
    return scanner;
}

SOL_INLINE bool sol_scan_char(SolScanner *scanner, char character) {
    bool matches = !sol_scan_done(scanner) && *scanner->at == character;
    scanner->at += matches;
    return matches;
}

/* Skips a sign, and says whether it was a minus. */
SOL_INLINE bool sol_scan_sign(SolScanner *scanner) {
    return !sol_scan_char(scanner, '+') && sol_scan_char(scanner, '-');
}

static inline bool sol_scan_text(SolScanner *scanner, const char *text) {
    size_t length = strlen(text);
    bool matches = sol_scan_left(scanner) >= length && !memcmp(scanner->at, text, length);
    scanner->at += matches ? length : 0;
    return matches;
}

/* sol_scan_text, ignoring ASCII case. */
static inline bool sol_scan_word(SolScanner *scanner, const char *word) {
    size_t length = 0;
    for (; word[length]; length++)
        if (length == sol_scan_left(scanner) || sol_ascii_lower(scanner->at[length]) != sol_ascii_lower(word[length]))
            return false;
    scanner->at += length;
    return true;
}

/* Whether all that is left is one of the words, which are separated by spaces; ASCII case is ignored. */
static inline bool sol_scanner_is(SolScanner scanner, const char *words) {
    for (size_t length; (length = strcspn(words, " ")); words += length + (words[length] == ' ')) {
        size_t same = 0;
        while (length == sol_scan_left(&scanner) && same < length && sol_ascii_lower(scanner.at[same]) == words[same])
            same++;
        if (same == length)
            return true;
    }
    return false;
}

/* How many of eight bytes are digits before the first that is not, with their value. */
SOL_INLINE size_t sol_leading_digits(uint64_t bytes, int64_t *value) {
    uint64_t digits = bytes ^ UINT64_C(0x3030303030303030);
    uint64_t others = (digits | (digits + UINT64_C(0x0606060606060606))) & UINT64_C(0xF0F0F0F0F0F0F0F0);
    size_t count = others ? (size_t)__builtin_ctzll(others) / 8 : 8;
    digits = count ? digits << 8 * (8 - count) : 0;
    digits = (digits * 10 + (digits >> 8)) & UINT64_C(0x00FF00FF00FF00FF);
    digits = (digits * 100 + (digits >> 16)) & UINT64_C(0x0000FFFF0000FFFF);
    *value = (uint32_t)(digits * 10000 + (digits >> 32));
    return count;
}

/* Reads up to `most` digits, at most 18, and returns how many there were. */
SOL_INLINE size_t sol_scan_digits(SolScanner *scanner, size_t most, int64_t *value) {
    int64_t number = 0;
    most = SOL_MIN(most, sol_scan_left(scanner));
    size_t count = most >= 8 ? sol_leading_digits(sol_load64(scanner->at), &number) : 0;
    for (; count < most && sol_is_digit(scanner->at[count]); count++)
        number = 10 * number + (scanner->at[count] - '0');
    scanner->at += count;
    *value = number;
    return count;
}

/* Reads the digits after a decimal point as a number of `places` places; further digits are skipped. */
SOL_INLINE size_t sol_scan_fraction(SolScanner *scanner, size_t places, int64_t *value) {
    size_t count = sol_scan_digits(scanner, places, value);
    *value *= (int64_t)sol_powers_of_ten[places - count];
    for (; !sol_scan_done(scanner) && sol_is_digit(*scanner->at); count++)
        scanner->at++;
    return count;
}
