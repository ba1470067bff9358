/* The host's values, as parameters and literals. */
#pragma once

#include "api/include/soliton.h"
#include "planner/statement.h"

/* A checked copy in `arena`, with no name. */
SolParameter sol_import_value(SolArena *arena, const soliton_value *value);
