/* A join's build side: an index, and the rows arranged so that those of an entry lie together. Threads share it. */
#pragma once

#include "kernels/join/index.h"

#define SOL_MAX_JOIN_TABLE_ROWS ((size_t)1 << 30)

typedef struct SolJoinTable {
    SolJoinIndex index;
    size_t rows;
    /* Entry e has the rows from `starts[e]` up to `starts[e + 1]`. If this is NULL, it has row e alone. */
    const uint32_t *starts;
    SolVector *columns;          /* flat; only those of the payload are set */
    SolDictionary *dictionaries; /* for each column; `count` is 0 if it is not given out coded */
} SolJoinTable;

typedef struct SolJoinTableRequest {
    SolIndexRequest index;
    SolBatch rows;          /* flat; borrowed for the life of the table */
    const bool *is_payload; /* for each column of `rows` */
    bool only_existence;    /* nobody will ask which rows an entry has */
    bool pads;              /* SOL_NO_MATCH will be among the rows asked for */
} SolJoinTableRequest;

SolJoinTable *sol_join_table_build(const SolJoinBuilder *builder, const SolJoinTableRequest *request);

/* A payload column at `rows`, in whichever form is cheapest. With `may_miss`, SOL_NO_MATCH gives NULL. */
SolVector sol_join_table_take(const SolJoinTable *table, SolArena *arena, size_t column, const uint32_t *rows,
                              size_t count, bool may_miss);
/* Likewise, but always flat. */
SolVector sol_join_table_gather(const SolJoinTable *table, SolArena *arena, size_t column, const uint32_t *rows,
                                size_t count, bool may_miss);
