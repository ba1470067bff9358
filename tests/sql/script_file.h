/* The format of SQL test files, which README.md describes. */
#pragma once

#include "core/arena.h"

typedef struct Block {
    size_t line;
    const char *sql;
    bool ordered, approximate, any_names;
    const char *error_class; /* NULL if the statement should succeed */
    SolNameList expected;    /* the header, then the rows; empty if it should have no result */
} Block;

typedef SOL_LIST(Block) BlockList;

BlockList read_script_file(SolArena *arena, const char *path);
/* Appends a value that is not NULL, as an expected line spells it. */
void append_escaped(SolText *text, const char *bytes, size_t length);
