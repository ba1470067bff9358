/* Numbers distinct tuples of values from 0, and sorts rows out by them. It suits partition values and delete keys:
 * few or cold, and of any type. NULL equals NULL. Lookups are thread-safe; additions are not. */
#pragma once

#include "core/vector.h"

#define SOL_NO_TUPLE UINT32_MAX

typedef struct SolTupleMap SolTupleMap;

/* `types` must live as long as the arena. */
SolTupleMap *sol_tuple_map_create(SolArena *arena, SolTypeList types);
size_t sol_tuple_map_count(const SolTupleMap *map);
const SolValue *sol_tuple_map_values(const SolTupleMap *map, uint32_t tuple);

/* Copies the values if they are new. */
uint32_t sol_tuple_map_add(SolTupleMap *map, const SolValue *values);
/* The tuple of each row of `columns`, which are in any form. */
uint32_t *sol_tuple_map_add_rows(SolTupleMap *map, SolArena *scratch, const SolVector *columns, size_t rows);
/* Likewise, with SOL_NO_TUPLE for a row that is not in the map. */
uint32_t *sol_tuple_map_find_rows(const SolTupleMap *map, SolArena *scratch, const SolVector *columns, size_t rows);

/* Calls `visit` once for each target that some row has, with those rows in order. A row's target is below
 * `target_count`, or is SOL_NO_TUPLE to drop it. */
void sol_batch_deal(SolArena *scratch, const SolBatch *batch, const uint32_t *targets, size_t target_count,
                    void (*visit)(void *state, size_t target, const SolBatch *rows), void *state);
