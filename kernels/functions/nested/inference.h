/* Types inferred from samples, for schema_of_json and its kin. `otherwise` is the type of values that fit no other. */
#pragma once

#include "core/type.h"

/* The narrowest type that holds the values of both. */
const SolType *sol_merge_inferred(SolArena *arena, const SolType *a, const SolType *b, const SolType *otherwise);
/* Sorts the fields in place, and merges those of one name. */
const SolType *sol_inferred_struct(SolArena *arena, SolFieldList fields, const SolType *otherwise);
/* As in a schema's text, with `struct_word` before the fields of a struct. */
void sol_print_inferred(SolText *text, const SolType *type, const char *struct_word);
