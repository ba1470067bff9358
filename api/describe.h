/* The columns of a query or a table, as a struct in `arena`, found without running anything. */
#pragma once

#include "api/script.h"

/* Of the script's one statement. One that is no query has none. */
const SolType *sol_script_schema(soliton_script *script, SolArena *arena);
const SolType *sol_table_schema(soliton_connection *connection, SolArena *arena, const char *name);
