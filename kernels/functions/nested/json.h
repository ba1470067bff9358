/* JSON as Spark reads it: the standard, with a few liberties. Text is read in one pass, and no tree is
 * built. After a fault the cursor stays failed and at the end, so callers check once, when they are done. */
#pragma once

#include "kernels/functions/nested/nested.h"
#include "kernels/functions/scanner.h"
#include "kernels/functions/text.h"

typedef enum SolJsonLiberty {
    SOL_JSON_SINGLE_QUOTES = 1 << 0,
    SOL_JSON_CONTROL_CHARACTERS = 1 << 1, /* raw, in strings */
    SOL_JSON_NON_NUMBERS = 1 << 2,        /* NaN and Infinity */
    /* The cursor does not know these: sol_json_standardize removes them first. */
    SOL_JSON_COMMENTS = 1 << 3,
    SOL_JSON_UNQUOTED_NAMES = 1 << 4,
    SOL_JSON_LEADING_ZEROS = 1 << 5,
    SOL_JSON_ANY_ESCAPE = 1 << 6,
} SolJsonLiberty;

typedef struct SolJson {
    const char *at, *end;
    SolArena *arena;
    int depth;
    bool failed;
    bool just_opened;
    unsigned liberties;
} SolJson;

SolSpan sol_json_standardize(SolArena *arena, SolSpan text, unsigned liberties);

SOL_INLINE SolJson sol_json(SolArena *arena, const SolValue *text, unsigned liberties) {
    SolSpan span = sol_span(text);
    if (liberties >= SOL_JSON_COMMENTS)
        span = sol_json_standardize(arena, span, liberties);
    return (SolJson){span.data, span.data + span.length, arena, .liberties = liberties};
}

/* The first character of what is next, or 0 at the end. */
SOL_INLINE char sol_json_peek(SolJson *json) {
    for (; json->at < json->end; json->at++)
        if (SOL_LIKELY(*json->at > ' ') ||
            (*json->at != ' ' && *json->at != '\n' && *json->at != '\r' && *json->at != '\t'))
            return *json->at;
    return 0;
}

SOL_INLINE bool sol_json_at_string(SolJson *json) {
    char first = sol_json_peek(json);
    return first == '"' || (first == '\'' && json->liberties & SOL_JSON_SINGLE_QUOTES);
}

/* Steps into an object or array, if `bracket` is next. */
bool sol_json_open(SolJson *json, char bracket);
/* These move to the next value, or step out and return false. */
bool sol_json_next_member(SolJson *json, SolSpan *name);
bool sol_json_next_element(SolJson *json);
/* The string that is next, with its escapes undone. */
SolSpan sol_json_string(SolJson *json);
/* Skips any value, and returns its text. */
SolSpan sol_json_skip(SolJson *json);
/* Whether that text is a number, and one with no fraction or exponent. */
bool sol_json_is_number(SolSpan text);
bool sol_json_is_integer(SolSpan text);
/* Writes the next value again, without white space, and with numbers and escapes as Spark writes them. */
void sol_json_copy(SolJson *json, SolText *text);
void sol_json_quote(SolText *text, SolSpan string);
/* In Base64. */
void sol_json_write_bytes(SolText *text, SolSpan bytes);
/* As CAST spells it, in quotes unless it is a boolean or a finite number. */
void sol_json_write_scalar(SolText *text, const SolType *type, const SolValue *value);

/* Adds `size` bytes to the text, for the caller to fill. */
SOL_INLINE char *sol_json_extend(SolText *text, size_t size) {
    char *room = text->capacity - text->length > size ? text->data + text->length : sol_text_reserve(text, size);
    text->length += size;
    return room;
}

/* Writes the comma that a value needs, unless it is the first. */
SOL_INLINE void sol_json_separate(SolText *text) {
    if (text->length && text->data[text->length - 1] != '[' && text->data[text->length - 1] != '{')
        *sol_json_extend(text, 1) = ',';
}

/* The call's own text, emptied, so that rows share one buffer; and a copy of it as the body's result. */
SOL_INLINE SolText *sol_json_start(SolCall *call) {
    SolText *text = SOL_STATE(call, SolText);
    text->arena = call->lasting;
    text->length = 0;
    return text;
}

SOL_INLINE SolValue sol_json_finish(SolCall *call, const SolText *text) {
    sol_put_bytes(sol_string_start(call, text->length), (SolSpan){text->data, text->length});
    return sol_string_finish(call, text->length);
}

void sol_bind_from_json(SolBinding *binding);
SolValue sol_from_json(SolCall *call, const SolValue *args);
void sol_bind_to_json(SolBinding *binding);
SolValue sol_to_json(SolCall *call, const SolValue *args);
void sol_bind_schema_of_json(SolBinding *binding);
