/* Values as text and back, by the rules of Spark's CAST. Thread-safe. */
#pragma once

#include "core/context.h"
#include "core/vector.h"

/* Appends CAST(value AS STRING); a NULL is spelled `null`, as inside an array. */
void sol_value_spell(const SolContext *context, SolText *text, const SolType *type, const SolValue *value);

/* CAST(text AS type) for a type that is not nested. Returns false if the text is no such value. */
bool sol_value_parse(const SolContext *context, SolArena *arena, const SolType *type, const char *text, size_t length,
                     SolValue *value);
