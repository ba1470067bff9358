/* UTF-8 text: counting, searching and changing case. A byte that starts no character counts as one, as in Spark. */
#pragma once

#include "kernels/dispatch.h"
#include "kernels/functions/function.h"

/* Borrowed bytes. Those of a short string lie in its slot, and die with it. */
typedef struct SolSpan {
    const char *data;
    size_t length;
} SolSpan;

#define SOL_NOT_FOUND SIZE_MAX

typedef struct SolTextKernels {
    /* The offset of the first occurrence of a needle that is not empty, or SOL_NOT_FOUND. */
    size_t (*find)(SolSpan text, SolSpan needle);
    /* mask = the string holds that needle. */
    void (*contains)(const SolString *strings, size_t rows, SolSpan needle, uint8_t *mask);
    /* The number of characters in each string. */
    void (*count_characters)(const SolString *strings, size_t rows, int32_t *counts);
    /* Changes the case of each ASCII string, and puts the bytes of the long ones in `bytes`, which has SOL_PADDING
     * to spare. Sets the mask for the strings that are not ASCII, and returns whether there are any. */
    bool (*change_case)(const SolString *strings, size_t rows, bool to_upper, SolString *results, char *bytes,
                        uint8_t *mask);
    /* Cuts each string at every `separator`, into arrays over `elements`, whose data it allocates. */
    void (*split)(SolArena *arena, const SolString *strings, size_t rows, char separator, SolVector *elements,
                  SolNested *arrays);
} SolTextKernels;

SOL_DECLARE_KERNELS(SolTextKernels, text)

SOL_INLINE SolSpan sol_span(const SolValue *value) {
    return (SolSpan){sol_string_data(&value->string), value->string.length};
}
SOL_INLINE SolSpan sol_span_of(const char *text) { return (SolSpan){text, strlen(text)}; }
SOL_INLINE SolSpan sol_span_from(SolSpan span, size_t offset) {
    return (SolSpan){span.data + offset, span.length - offset};
}
SOL_INLINE SolValue sol_span_value(SolSpan span) { return sol_string_value(span.data, span.length); }
SOL_INLINE bool sol_span_equal(SolSpan a, SolSpan b) {
    return a.length == b.length && !memcmp(a.data, b.data, a.length);
}

/* sol_span_equal without a call, for short names. */
SOL_INLINE bool sol_span_same(SolSpan a, SolSpan b) {
    size_t same = 0;
    while (a.length == b.length && same < a.length && a.data[same] == b.data[same])
        same++;
    return a.length == b.length && same == a.length;
}

/* Unsigned byte order, likewise for short names. */
SOL_INLINE int sol_span_compare(SolSpan a, SolSpan b) {
    for (size_t i = 0; i < SOL_MIN(a.length, b.length); i++)
        if (a.data[i] != b.data[i])
            return (uint8_t)a.data[i] - (uint8_t)b.data[i];
    return SOL_ORDER(a.length, b.length);
}

SOL_INLINE void sol_text_add(SolText *text, SolSpan span) { sol_text_append(text, span.data, span.length); }

/* For the `%.*s` of an error's message. */
#define SOL_SPAN_ARGS(span) (int)SOL_MIN((span).length, (size_t)300), (span).data

/* memcpy, without a call for short lengths. Returns the end of the copy. */
SOL_INLINE char *sol_put_bytes(char *target, SolSpan source) {
    size_t length = source.length;
    if (length > 32) {
        memcpy(target, source.data, length);
    } else if (length >= 16) {
        memcpy(target, source.data, 16);
        memcpy(target + length - 16, source.data + length - 16, 16);
    } else if (length >= 8) {
        memcpy(target, source.data, 8);
        memcpy(target + length - 8, source.data + length - 8, 8);
    } else if (length >= 4) {
        memcpy(target, source.data, 4);
        memcpy(target + length - 4, source.data + length - 4, 4);
    } else if (length) {
        target[0] = source.data[0];
        target[length / 2] = source.data[length / 2];
        target[length - 1] = source.data[length - 1];
    }
    return target + length;
}

SOL_INLINE bool sol_is_ascii(SolSpan span) {
    uint64_t bits = 0;
    if (span.length >= 8) {
        bits = sol_load64(span.data + span.length - 8);
        for (size_t i = 0; i + 8 < span.length; i += 8)
            bits |= sol_load64(span.data + i);
    } else if (span.length >= 4) {
        bits = sol_load32(span.data) | sol_load32(span.data + span.length - 4);
    } else if (span.length) {
        bits = (uint8_t)(span.data[0] | span.data[span.length / 2] | span.data[span.length - 1]);
    }
    return !(bits & UINT64_C(0x8080808080808080));
}

/* The bytes in the first character of text that is not empty. */
SOL_INLINE size_t sol_char_size(SolSpan span) {
    uint8_t first = (uint8_t)*span.data;
    if (first < 0x80)
        return 1;
    size_t size = 1 + (size_t)(first <= 0xF4) * ((first >= 0xC2) + (first >= 0xE0) + (first >= 0xF0));
    return SOL_MIN(size, span.length);
}

/* Takes the first character off text that is not empty. */
SOL_INLINE SolSpan sol_take_char(SolSpan *span) {
    SolSpan character = {span->data, sol_char_size(*span)};
    *span = sol_span_from(*span, character.length);
    return character;
}

/* Takes up to `count` characters off the text, and returns how many there were. */
size_t sol_skip_chars(SolSpan *span, size_t count);

SOL_INLINE size_t sol_char_count(SolSpan span) {
    return sol_is_ascii(span) ? span.length : sol_skip_chars(&span, SIZE_MAX);
}

/* The bytes in the first `count` characters, or in all if there are fewer. */
SOL_INLINE size_t sol_char_offset(SolSpan span, size_t count) {
    if (count >= span.length || sol_is_ascii((SolSpan){span.data, count}))
        return SOL_MIN(count, span.length);
    SolSpan rest = span;
    sol_skip_chars(&rest, count);
    return span.length - rest.length;
}

/* The offset of the first occurrence, or SOL_NOT_FOUND; an empty needle is found at once. */
SOL_INLINE size_t sol_find(SolSpan text, SolSpan needle) {
    return needle.length ? sol_text_kernels()->find(text, needle) : 0;
}

enum { SOL_REPLACEMENT_CHARACTER = 0xFFFD };

/* Takes the first code point off text that is not empty; or, if it is ill-formed, its longest sound part, giving -1. */
int32_t sol_take_code_point(SolSpan *span);
void sol_text_add_code_point(SolText *text, int32_t code_point);

/* The text, with the replacement character for whatever is ill-formed. */
SolValue sol_well_formed_value(SolCall *call, SolSpan rest);

/* An array of strings. */
typedef SOL_LIST(SolString) SolStringList;
SolValue sol_string_array(SolCall *call, SolStringList strings);
/* A type rule that makes the result an array of strings. */
void sol_bind_string_array(SolBinding *binding);

/* Writes two hexadecimal digits for each byte, but at least eight. */
void sol_put_hex(char *text, SolSpan bytes, bool in_capitals);

/* The same as a body's result. */
SOL_INLINE SolValue sol_hex_value(SolCall *call, SolSpan bytes, bool in_capitals) {
    sol_put_hex(sol_string_start(call, 2 * bytes.length), bytes, in_capitals);
    return sol_string_finish(call, 2 * bytes.length);
}
