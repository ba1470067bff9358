/* The records of statements. */
#include "api/history.h"

#include "api/call.h"
#include "io/memory_table.h"
#include "planner/explain.h"

#include <inttypes.h>

enum { HISTORY_CAPACITY = 1000, NANOS_PER_MILLI = 1000000 };

const char *const sol_total_names[SOL_TOTAL_COUNT] = {
    "read_files",  "pruned_files", "read_row_groups", "pruned_row_groups",   "read_rows",
    "pruned_rows", "read_bytes",   "written_bytes",   "spilled_local_bytes",
};

void sol_read_totals(const SolCounters *counters, uint64_t totals[SOL_TOTAL_COUNT]) {
    totals[SOL_READ_FILES] = counters->read_files;
    totals[SOL_PRUNED_FILES] = counters->pruned_files;
    totals[SOL_READ_ROW_GROUPS] = counters->read_row_groups;
    totals[SOL_PRUNED_ROW_GROUPS] = counters->pruned_row_groups;
    totals[SOL_READ_ROWS] = counters->read_rows;
    totals[SOL_PRUNED_ROWS] = counters->pruned_rows;
    totals[SOL_READ_BYTES] = counters->read_bytes;
    totals[SOL_WRITTEN_BYTES] = counters->written_bytes;
    totals[SOL_SPILLED_BYTES] = counters->spilled_bytes;
}

void sol_text_totals(SolText *text, const SolCounters *counters) {
    uint64_t totals[SOL_TOTAL_COUNT];
    sol_read_totals(counters, totals);
    for (size_t i = 0; i < SOL_TOTAL_COUNT; i++)
        if (totals[i])
            sol_text_printf(text, " %s=%" PRIu64, sol_total_names[i], totals[i]);
}

typedef struct RecordedShared {
    const SolShared *shared;
    size_t root;
} RecordedShared;

typedef struct Recorder {
    SolRecord *record;
    SolProfile *profile;
    SOL_LIST(RecordedShared) shared;
} Recorder;

static size_t record_operator(Recorder *recorder, const SolPlan *plan);

static size_t record_shared(Recorder *recorder, const SolShared *shared) {
    SOL_EACH (known, recorder->shared)
        if (known->shared == shared)
            return known->root;
    size_t root = record_operator(recorder, shared->plan);
    SOL_PUSH(recorder->record->arena, &recorder->shared, (RecordedShared){shared, root});
    return root;
}

static size_t record_operator(Recorder *recorder, const SolPlan *plan) {
    sol_check_stack();
    /* In one process, no operator stands for an Exchange. */
    if (plan->kind == SOL_PLAN_EXCHANGE)
        return record_operator(recorder, plan->inputs.items[0]);
    SolArena *arena = recorder->record->arena;
    const SolMetrics *metrics = sol_profile_metrics(recorder->profile, plan);
    SolText detail = {.arena = arena};
    sol_plan_describe(&detail, plan);
    const char *description = sol_text_string(&detail);
    SolOperatorRecord recorded = {
        .title = sol_strdup(arena, sol_plan_title(plan)),
        .detail = description + strspn(description, " "),
        .path = metrics->path,
        .task_nanos = metrics->task_nanos,
        .read_nanos = metrics->counters.read_nanos,
        .rows = metrics->rows,
        .peak_bytes = metrics->peak_bytes,
        .estimated_rows = plan->estimated_rows,
    };
    sol_read_totals(&metrics->counters, recorded.totals);
    SOL_EACH (input, plan->inputs)
        SOL_PUSH(arena, &recorded.inputs, record_operator(recorder, *input));
    if (plan->kind == SOL_PLAN_SHARED_READ)
        SOL_PUSH(arena, &recorded.inputs, record_shared(recorder, plan->read.shared));
    SOL_PUSH(arena, &recorder->record->operators, recorded);
    return recorder->record->operators.count - 1;
}

void sol_record_plan(SolRecord *record, SolProfile *profile, const SolPlan *plan) {
    Recorder recorder = {.record = record, .profile = profile};
    SOL_PUSH(record->arena, &record->roots, record_operator(&recorder, plan));
}

static void forget_oldest(SolHistory *history) {
    SolRecord *oldest = history->first;
    history->first = oldest->next;
    history->count--;
    sol_free_arena_destroy(oldest->arena);
}

void sol_history_add(SolHistory *history, SolRecord *record) {
    record->id = history->last ? history->last->id + 1 : 1;
    *(history->last ? &history->last->next : &history->first) = record;
    history->last = record;
    if (++history->count > HISTORY_CAPACITY)
        forget_oldest(history);
}

SolRecord sol_history_sum(const SolHistory *history, uint64_t script_id) {
    SolRecord sum = {0};
    for (const SolRecord *record = history->first; record; record = record->next) {
        if (record->script_id != script_id)
            continue;
        sum.produced_rows += record->produced_rows;
        for (size_t i = 0; i < SOL_TOTAL_COUNT; i++)
            sum.totals[i] += record->totals[i];
    }
    return sum;
}

void sol_history_clear(SolHistory *history) {
    while (history->first)
        forget_oldest(history);
    history->last = NULL;
}

static const struct {
    const char *name;
    SolTypeId type;
} leading_columns[] = {
    {"statement_id", SOL_BIGINT},           {"statement_text", SOL_STRING}, {"execution_status", SOL_STRING},
    {"error_message", SOL_STRING},          {"start_time", SOL_TIMESTAMP},  {"total_duration_ms", SOL_BIGINT},
    {"total_task_duration_ms", SOL_BIGINT}, {"produced_rows", SOL_BIGINT},  {"peak_memory_bytes", SOL_BIGINT},
};

enum { LEADING_COUNT = SOL_COUNT_OF(leading_columns), COLUMN_COUNT = LEADING_COUNT + SOL_TOTAL_COUNT };

static SolValue number(uint64_t value) { return (SolValue){.i64 = (int64_t)value}; }

static SolValue text_or_null(const char *text) {
    return text ? (SolValue){.string = sol_string(text, strlen(text))} : SOL_NULL_VALUE;
}

static void fill_row(SolBatch *batch, size_t row, const SolRecord *record) {
    SolValue values[COLUMN_COUNT] = {
        number(record->id),
        text_or_null(record->text),
        text_or_null(record->status),
        text_or_null(record->error),
        number((uint64_t)record->start_micros),
        number((record->duration_nanos + NANOS_PER_MILLI / 2) / NANOS_PER_MILLI),
        number((record->task_nanos + NANOS_PER_MILLI / 2) / NANOS_PER_MILLI),
        number(record->produced_rows),
        number(record->peak_bytes),
    };
    for (size_t total = 0; total < SOL_TOTAL_COUNT; total++)
        values[LEADING_COUNT + total] = number(record->totals[total]);
    for (size_t column = 0; column < COLUMN_COUNT; column++)
        sol_vector_set(&batch->columns[column], row, &values[column]);
}

SolTable *sol_history_table(const SolHistory *history, SolContext *context) {
    SolArena *arena = context->arena;
    SolField fields[COLUMN_COUNT];
    SolTypeList types = {0};
    SolBatch batch = sol_batch_new(arena, COLUMN_COUNT, history->count);
    for (size_t i = 0; i < COLUMN_COUNT; i++) {
        fields[i] = i < LEADING_COUNT ? (SolField){leading_columns[i].name, sol_type(leading_columns[i].type)}
                                      : (SolField){sol_total_names[i - LEADING_COUNT], sol_type(SOL_BIGINT)};
        SOL_PUSH(arena, &types, fields[i].type);
        batch.columns[i] = sol_vector_new_nulls(arena, fields[i].type, history->count);
    }
    size_t row = 0;
    for (const SolRecord *record = history->first; record; record = record->next)
        fill_row(&batch, row++, record);

    SolStore *store = sol_store_create(context, context->memory, sol_spill_create(context, context->memory), types);
    if (batch.rows)
        sol_store_append(store, &batch, 0);
    sol_store_seal(store);
    const SolType *schema = sol_type_struct(arena, fields, COLUMN_COUNT);
    SolTable *table = sol_memory_table_create(context->memory, SOL_HISTORY_TABLE, schema);
    sol_memory_table_add(table, store);
    return table;
}
