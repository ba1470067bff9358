/* A Delta table's log, replayed up to one version. */
#pragma once

#include "io/catalog.h"
#include "io/file_table.h"
#include "io/tables/document.h"

#define SOL_DELTA_LOG "_delta_log"

/* An action on a file. */
typedef struct SolDeltaFile {
    const char *path; /* decoded; relative to the table's root, or absolute */
    const SolDocument *action;
    bool is_add;
    size_t sequence;      /* of the action in the log */
    const char *identity; /* the path and its deletion vector */
} SolDeltaFile;

typedef struct SolDeltaSnapshot {
    const char *root;
    int64_t version;
    const SolDocument *protocol, *metadata;
    SOL_LIST(SolDeltaFile) files; /* the live ones, in the order that they were added */
    /* Whole only after sol_delta_replay_fully. */
    SOL_LIST(const SolDocument *) tombstones, transactions;
} SolDeltaSnapshot;

bool sol_delta_has_commit(SolContext *context, const char *root);
/* Lives in the context's arena. The version is -1 if the log holds no commit. */
SolDeltaSnapshot sol_delta_replay(SolContext *context, const char *root, SolAsOf as_of);
/* Also keeps what only a writer of checkpoints needs. */
SolDeltaSnapshot sol_delta_replay_fully(SolContext *context, const char *root, int64_t version);
/* Of a table that sol_delta_open gave. */
SOL_INLINE const SolDeltaSnapshot *sol_delta_snapshot_of(const SolFileTable *table) { return table->format_state; }
const char *sol_delta_commit_path(SolArena *arena, const char *root, int64_t version);
/* A table property, or "". */
const char *sol_delta_property(const SolDeltaSnapshot *snapshot, const char *name);
