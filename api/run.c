/* The running of one statement, or of several queries that share work. */
#include "api/run.h"

#include "api/names.h"
#include "api/script.h"
#include "api/units.h"
#include "planner/explain.h"

#include <inttypes.h>
#include <stdio.h>
#include <time.h>

enum { ERROR_TEXT_CAPACITY = sizeof(SolError), LONGEST_RECORDED_TEXT = 1 << 16 };

static void *allocate_record(SolArena *arena, const void *text) {
    SolRecord *record = SOL_NEW(arena, SolRecord);
    record->arena = arena;
    size_t length = strnlen(text, LONGEST_RECORDED_TEXT);
    while (length && (((const unsigned char *)text)[length] & 0xC0) == 0x80)
        length--;
    record->text = sol_strndup(arena, text, length);
    /* Taken now, so that even running out of memory can be recorded. */
    record->error = sol_arena_alloc(arena, ERROR_TEXT_CAPACITY);
    return record;
}

SolRecord *sol_record_create(const soliton_script *script, const char *text) {
    SolRecord *record = sol_free_arena_build(allocate_record, text);
    struct timespec now;
    clock_gettime(CLOCK_REALTIME, &now);
    record->start_micros = now.tv_sec * 1000000 + now.tv_nsec / 1000;
    record->script_id = script->id;
    return record;
}

void sol_record_close(soliton_connection *connection, SolRecord *record, const SolError *error) {
    if (error) {
        snprintf((char *)record->error, ERROR_TEXT_CAPACITY, "[%s] %s", error->error_class, error->message);
        record->status = strcmp(error->error_class, SOL_CANCELLED) ? "FAILED" : "CANCELED";
    } else {
        record->error = NULL;
        record->status = "FINISHED";
    }
    sol_lock(&connection->mutex);
    sol_history_add(&connection->history, record);
    sol_unlock(&connection->mutex);
}

static SolTable *run_early(void *state, const SolPlan *plan) {
    SolRun *run = state;
    SolExecutionOptions options = sol_execution_options(run->context, run->profile);
    SolTable *table = sol_execute_to_table(&options, plan);
    sol_record_plan(run->record, run->profile, plan);
    if (run->early_plans)
        sol_run_explain_costs(run, run->early_plans, plan);
    return table;
}

void sol_run_create(SolRun **result, soliton_script *script, const char *text) {
    soliton_connection *connection = script->connection;
    SolRun *run = sol_alloc_zero(sol_arena_memory(script->arena), sizeof *run);
    run->references = 1;
    run->script = script;
    run->connection = connection;
    run->used_parameters = script->used_parameters;
    run->resumed_nanos = sol_clock_nanos();
    sol_script_retain(script);
    *result = run;

    run->record = sol_record_create(script, text);
    run->context = sol_context_create(connection->memory, &connection->settings);
    run->context->cancelled = &script->cancelled;
    run->profile = sol_profile_create(run->context);
    run->optimizer = (SolOptimizer){.context = run->context, .run_early = run_early, .run_early_state = run};
    run->names = sol_run_namespace(run);
    sol_run_resume(run);
}

void sol_run_retain(SolRun *run) { atomic_fetch_add(&run->references, 1); }

void sol_run_release(SolRun *run) {
    if (!run || atomic_fetch_sub(&run->references, 1) > 1)
        return;
    soliton_script *script = run->script;
    if (run->record)
        sol_free_arena_destroy(run->record->arena);
    if (run->context)
        sol_memory_destroy(run->context->memory);
    sol_free(run);
    sol_script_release(script);
}

void sol_run_resume(SolRun *run) {
    SolContext *context = run->context;
    run->resumed_nanos = sol_clock_nanos();
    if (context->settings.timeout_ms)
        context->deadline_nanos =
            run->resumed_nanos + context->settings.timeout_ms * 1000000 - (int64_t)run->record->duration_nanos;
    sol_isa_use(context->settings.isa);
}

void sol_run_suspend(SolRun *run) {
    if (run->record)
        run->record->duration_nanos += (uint64_t)(sol_clock_nanos() - run->resumed_nanos);
    if (run->context)
        run->context->deadline_nanos = 0;
}

void sol_run_close(SolRun *run, const SolError *error) {
    SolRecord *record = run->record;
    if (!record)
        return;
    if (run->profile) {
        sol_read_totals(&run->context->counters, record->totals);
        record->read_nanos = run->context->counters.read_nanos;
        record->task_nanos = sol_profile_task_nanos(run->profile);
        record->peak_bytes = sol_memory_peak(run->context->memory);
    }
    run->record = NULL;
    sol_record_close(run->connection, record, error);
}

void sol_run_plan(SolRun *run, SolPlanList *queries) {
    sol_optimize(&run->optimizer, queries);
    sol_plan_physical(&run->optimizer, queries);
}

SolPlan *sol_run_plan_one(SolRun *run, SolPlan *query) {
    SolPlanList queries = {0};
    SOL_PUSH(run->context->arena, &queries, query);
    sol_run_plan(run, &queries);
    return queries.items[0];
}

SolExecution *sol_run_start(SolRun *run, SolPlanList plans, const SolSink *sinks) {
    SolExecutionOptions *options = SOL_NEW(run->context->arena, SolExecutionOptions);
    *options = sol_execution_options(run->context, run->profile);
    return sol_execution_create(options, (const SolPlan *const *)plans.items, sinks, plans.count);
}

typedef struct Advance {
    const SolContext *context;
    SolExecution *execution;
    bool ended;
} Advance;

static void advance(void *argument) {
    Advance *step = argument;
    step->ended = sol_execution_advance(step->execution);
}

static void advance_watched(void *argument) {
    Advance *step = argument;
    sol_watch(step->context, advance, step);
}

static void show_progress_of(SolRun *run, SolExecution *execution) {
    sol_lock(&run->connection->mutex);
    run->script->working = execution;
    sol_unlock(&run->connection->mutex);
}

bool sol_run_advance(SolRun *run, SolExecution *execution) {
    Advance step = {.context = run->context, .execution = execution};
    SolError error;
    show_progress_of(run, execution);
    bool succeeded = sol_try(advance_watched, &step, &error);
    show_progress_of(run, NULL);
    if (!succeeded)
        sol_rethrow(&error);
    return step.ended;
}

void sol_run_execute(SolRun *run, SolPlan *plan, SolSink sink) {
    SolExecution *execution = sol_run_start(run, (SolPlanList){&plan, 1, 1}, &sink);
    bool ended = sol_run_advance(run, execution);
    SOL_ASSERT(ended);
    sol_execution_destroy(execution);
    sol_record_plan(run->record, run->profile, plan);
}

static void annotate(void *state, SolText *text, const SolPlan *plan) {
    SolRun *run = state;
    if (plan->kind == SOL_PLAN_EXCHANGE)
        return;
    const SolMetrics *metrics = sol_profile_metrics(run->profile, plan);
    sol_text_printf(text, "  [rows=%" PRIu64 " time=", (uint64_t)metrics->rows);
    sol_text_duration(text, metrics->task_nanos);
    if (metrics->peak_bytes) {
        sol_text_puts(text, " memory=");
        sol_text_bytes(text, metrics->peak_bytes);
    }
    sol_text_totals(text, &metrics->counters);
    const char *path = metrics->path;
    if (path)
        sol_text_printf(text, " path=%s", path);
    sol_text_putc(text, ']');
}

void sol_run_explain_costs(SolRun *run, SolText *text, const SolPlan *plan) { sol_explain(text, plan, annotate, run); }
