/* The ways that the shell prints results. */
#pragma once

#include "api/result.h"

#include <stdio.h>

typedef struct SolFormat {
    const char *name;
    SolEncoder encoder;
    /* Prints a result whose rows went through `encoder`. `scratch` lasts for the call. */
    void (*print)(SolResult *result, SolArena *scratch);
} SolFormat;

extern const SolFormat sol_table_format, sol_csv_format, sol_json_format;

/* Raises if there is none of that name. */
const SolFormat *sol_shell_find_format(const char *name);
/* Writes to standard output, or raises. */
void sol_shell_write(const char *bytes, size_t size);

/* Appends text with its control characters and stray bytes escaped, and returns its width in terminal cells. */
size_t sol_text_printable(SolText *text, const char *bytes, size_t length);
