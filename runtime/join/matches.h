/* The vector engine's state while it probes, and the steps from a batch's entries to result rows. */
#pragma once

#include "runtime/join/band.h"
#include "runtime/join/code_cache.h"
#include "runtime/join/engine.h"

typedef struct SolWildcards SolWildcards;

typedef struct SolVectorTables {
    SolBuildSide side;
    const SolJoinTable *exact;
    const SolBand *band;     /* over `exact`; may be NULL */
    SolWildcards *wildcards; /* for null-aware keys; else NULL */
} SolVectorTables;

typedef struct SolProber {
    SolOperator *op;
    const SolJoinShape *shape;
    const SolVectorTables *tables;
    SolEvaluator *conditions, *band_limits;
    SolCodeCache cache;
} SolProber;

/* One batch against one table. */
typedef struct SolProbe {
    SolProber *prober;
    const SolJoinShape *shape;
    SolWorker *worker;
    SolArena *scratch;
    const SolBatch *batch;
    const SolJoinTable *table;
    uint8_t *states;
    uint8_t outcome; /* the state that a match gives */
} SolProbe;

/* Rows of the two sides that go together. A side that is missing is all NULL. */
typedef struct SolMatches {
    size_t count;
    uint32_t *probe_rows, *build_rows;
    enum {
        SOL_MATCHES_IN_ANY_ORDER,
        SOL_MATCHES_ASCENDING, /* no probe row repeats */
        SOL_MATCHES_RUN,       /* one probe row, and consecutive build rows */
    } order;
    bool may_miss; /* SOL_NO_MATCH is among the build rows */
} SolMatches;

/* The probe rows that have an entry, with that entry in place of a build row. */
SolMatches sol_matches_of(const SolProbe *probe, const uint32_t *entries);
/* Sets the probe rows' states and the build rows' flags, where the join keeps them. */
void sol_matches_record(const SolProbe *probe, const SolMatches *pairs);
/* Pairs each probe row with its entry's rows, and records and emits the pairs that pass the conditions. */
bool sol_probe_join_entries(const SolProbe *probe, const uint32_t *entries);

SolBatch sol_matches_columns(const SolProbe *probe, const SolJoinColumns *wanted, const SolMatches *pairs);
bool sol_matches_emit(const SolProbe *probe, const SolMatches *pairs);

/* The positions of the flags that are set, or of those that are clear. */
size_t sol_select_flags(SolArena *scratch, const uint8_t *flags, size_t count, bool set, uint32_t *positions);

/* vector_engine.c: for a table of `rows` that is indexed by the first `key_count` keys. */
SolJoinTableRequest sol_join_table_request(const SolBuildSide *side, SolBatch rows, size_t key_count);

/* wildcards.c. Probing sets the state of each row that has no match, but might have one through a NULL. */
SolWildcards *sol_wildcards_create(const SolJoinBuilder *builder, const SolBuildSide *side);
void sol_wildcards_probe(SolWildcards *wildcards, SolProbe probe);
