/* Infers the types of partition columns from folders' names, and of columns that a file gives no type. */
#pragma once

#include "core/context.h"
#include "core/type.h"

/* The first of INT, BIGINT, DECIMAL, DOUBLE, DATE, TIMESTAMP and STRING that the text spells. */
const SolType *sol_hive_value_type(SolContext *context, const char *text);
/* The narrowest type that loses nothing of either. */
const SolType *sol_hive_wider_type(const SolType *a, const SolType *b);

bool sol_type_holds_void(const SolType *type);
/* `type`, with each VOID in it replaced by what `other` has in that place. */
const SolType *sol_type_fill_voids(SolArena *arena, const SolType *type, const SolType *other);
