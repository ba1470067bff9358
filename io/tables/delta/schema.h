/* Delta's schemas, which are Spark's JSON form of a struct type. */
#pragma once

#include "io/file_table.h"
#include "io/tables/document.h"

/* `column_mapping` is the table's mode: "name", "id" or anything else for none. */
const SolType *sol_delta_schema_parse(SolArena *arena, const SolDocument *schema, const char *column_mapping,
                                      const SolFieldMapping **mappings);
/* Raises for a type that Delta cannot store. */
void sol_delta_schema_put(SolText *json, const SolType *type);
