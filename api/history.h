/* The record of each statement, which serves both system.query.history and the profile. */
#pragma once

#include "runtime/profile.h"

#define SOL_HISTORY_TABLE "system.query.history"

/* SolCounters at one moment, in the same order. */
typedef enum SolTotal {
    SOL_READ_FILES,
    SOL_PRUNED_FILES,
    SOL_READ_ROW_GROUPS,
    SOL_PRUNED_ROW_GROUPS,
    SOL_READ_ROWS,
    SOL_PRUNED_ROWS,
    SOL_READ_BYTES,
    SOL_WRITTEN_BYTES,
    SOL_SPILLED_BYTES,
    SOL_TOTAL_COUNT
} SolTotal;

extern const char *const sol_total_names[SOL_TOTAL_COUNT];
void sol_read_totals(const SolCounters *counters, uint64_t totals[SOL_TOTAL_COUNT]);
/* Appends ` name=value` for each counter that is not 0. */
void sol_text_totals(SolText *text, const SolCounters *counters);

typedef struct SolOperatorRecord {
    const char *title;
    const char *detail;
    const char *path; /* may be NULL */
    uint64_t task_nanos, read_nanos, rows, peak_bytes;
    double estimated_rows;
    uint64_t totals[SOL_TOTAL_COUNT];
    SolIndexList inputs; /* in the record's operators; a shared subplan is the input of each of its readers */
} SolOperatorRecord;

typedef struct SolRecord {
    struct SolRecord *next;
    SolArena *arena; /* its own */
    uint64_t id, script_id;
    const char *text;
    const char *status; /* FINISHED, FAILED or CANCELED */
    const char *error;  /* may be NULL */
    int64_t start_micros;
    uint64_t duration_nanos; /* spent working, not waiting for the host to read */
    uint64_t task_nanos, read_nanos, produced_rows, peak_bytes;
    uint64_t totals[SOL_TOTAL_COUNT];
    SOL_LIST(SolOperatorRecord) operators; /* inputs come before their readers */
    SolIndexList roots;                    /* of the plans that ran early, and last of the query */
} SolRecord;

/* Adds the plan's operators, with what they have cost so far. */
void sol_record_plan(SolRecord *record, SolProfile *profile, const SolPlan *plan);

/* The last statements, oldest first. Zeroed, it is empty. */
typedef struct SolHistory {
    SolRecord *first, *last;
    size_t count;
} SolHistory;

/* Takes the record, and forgets the oldest if there are too many. Never raises. */
void sol_history_add(SolHistory *history, SolRecord *record);
/* The sum of `produced_rows` and of each total over a script's statements, in a record with nothing else set. */
SolRecord sol_history_sum(const SolHistory *history, uint64_t script_id);
void sol_history_clear(SolHistory *history);
/* A copy, as a table in the context's scope. */
SolTable *sol_history_table(const SolHistory *history, SolContext *context);
