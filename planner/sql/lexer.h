/* Cuts one statement into tokens. */
#pragma once

#include "kernels/functions/scanner.h"

typedef enum SolTokenKind {
    SOL_TOKEN_END,
    SOL_TOKEN_WORD,
    SOL_TOKEN_QUOTED, /* an identifier in backticks */
    SOL_TOKEN_STRING,
    SOL_TOKEN_NUMBER, /* with its suffix */
    SOL_TOKEN_SYMBOL,
} SolTokenKind;

typedef struct SolToken {
    SolTokenKind kind;
    size_t start, end;
    const char *text; /* NUL-terminated, with quotes and escapes undone */
    size_t length;
    const char *keyword; /* a word in upper case, or a symbol; otherwise empty */
    size_t closer;       /* for an opening parenthesis, the index of its partner, or of the END token */
} SolToken;

typedef SOL_LIST(SolToken) SolTokenList;

/* The tokens from `*offset` to the next semicolon, then an END token. Moves the offset past the semicolon. */
SolTokenList sol_tokenize(SolArena *arena, const char *text, size_t length, size_t *offset);

/* Appends the name in backticks. */
void sol_put_quoted_name(SolText *text, const char *name);
/* Copies with the case of ASCII letters changed. */
char *sol_upper_name(SolArena *arena, const char *text);
char *sol_lower_name(SolArena *arena, const char *text);
