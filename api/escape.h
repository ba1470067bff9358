/* Users' text inside other languages. Bytes that are not UTF-8 become U+FFFD. */
#pragma once

#include "core/arena.h"

/* Appends a JSON string, with its quotes. */
void sol_text_json(SolText *text, const char *bytes, size_t length);
/* Appends text that is safe between HTML tags and in quoted attributes. */
void sol_text_html(SolText *text, const char *string);
