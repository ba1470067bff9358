/* The small pieces of text that table formats spell files, folders and features with. */
#pragma once

#include "core/arena.h"
#include "kernels/functions/uuid.h"

bool sol_starts_with(const char *text, const char *prefix);
bool sol_ends_with(const char *text, const char *suffix);
/* Reads decimal digits and moves past them. Returns -1 if there are none, or too many. */
int64_t sol_take_number(const char **text);
/* Replaces each %XX by its byte. */
char *sol_percent_decode(SolArena *arena, const char *text);
/* Writes as %XX each byte that is not an ASCII letter or digit, nor in `kept`. */
char *sol_percent_encode(SolArena *arena, const char *text, const char *kept);
/* The byte that two hexadecimal digits spell, or -1. */
int sol_hex_byte(const char *digits);
char *sol_uuid_text(SolArena *arena, const void *bytes);

/* `names` ends with NULL. */
bool sol_is_one_of(const char *name, const char *const *names);
/* An empty text has no parts. */
SolNameList sol_split_names(SolArena *arena, const char *text, char separator);
