/* A statement's rows, handed out piece by piece. */
#include "api/result.h"

#include "api/script.h"

SolResult *sol_result_create(SolRun *run, const SolType *schema) {
    SolResult *result = SOL_NEW(run->context->arena, SolResult);
    result->run = run;
    result->schema = schema;
    result->output = sol_output_create(run->context, run->script->encoder, schema);
    return result;
}

void sol_result_fill(SolResult *result) {
    SolRun *run = result->run;
    while (result->execution && sol_output_is_empty(result->output)) {
        bool ended = sol_run_advance(run, result->execution);
        sol_output_settle(result->output);
        run->record->produced_rows = sol_output_rows(result->output);
        if (ended) {
            sol_execution_destroy(result->execution);
            result->execution = NULL;
            sol_record_plan(run->record, run->profile, result->plan);
        }
    }
}

SolResult *sol_result_start(SolRun *run, const SolType *schema, SolPlan *plan) {
    SolResult *result = sol_result_create(run, schema);
    result->plan = plan;
    SolSink sink = sol_output_sink(result->output);
    result->execution = sol_run_start(run, (SolPlanList){&result->plan, 1, 1}, &sink);
    sol_output_throttle(result->output, result->execution);
    return result;
}

SolResult *sol_result_of_values(SolRun *run, const SolField *fields, size_t field_count, const SolValue *values,
                                size_t value_count) {
    SolArena *arena = run->context->arena;
    SolResult *result = sol_result_create(run, sol_type_struct(arena, fields, field_count));
    SolSink sink = sol_output_sink(result->output);
    SolWorker worker = {.scratch = arena};
    SolBatch row = sol_batch_new(arena, field_count, 1);
    for (size_t first = 0; first < value_count; first += field_count) {
        for (size_t i = 0; i < field_count; i++)
            row.columns[i] = sol_vector_constant(arena, fields[i].type, &values[first + i]);
        sink.consume(sink.state, &worker, &row);
    }
    sol_output_settle(result->output);
    run->record->produced_rows = sol_output_rows(result->output);
    return result;
}

typedef struct Step {
    SolResult *result;
    SolPiece piece;
} Step;

static void take_step(void *argument) {
    Step *step = argument;
    sol_check_interrupt(step->result->run->context);
    sol_result_fill(step->result);
    if (!sol_output_is_empty(step->result->output))
        step->piece = sol_output_take(step->result->output);
}

bool sol_result_next(SolResult *result, SolPiece *piece) {
    if (result->failed)
        sol_rethrow(&result->error);
    SolRun *run = result->run;
    bool working = result->execution != NULL;
    if (!working && sol_output_is_empty(result->output))
        return false;

    Step step = {.result = result};
    if (working)
        sol_run_resume(run);
    result->failed = !sol_try(take_step, &step, &result->error);
    if (working) {
        sol_run_suspend(run);
        if (result->failed || !result->execution)
            sol_run_close(run, result->failed ? &result->error : NULL);
    }
    if (result->failed) {
        if (result->execution)
            sol_execution_destroy(result->execution);
        result->execution = NULL;
        sol_script_fail(run->script, &result->error);
        sol_rethrow(&result->error);
    }
    *piece = step.piece;
    return piece->arena != NULL;
}

void sol_result_drain(SolResult *result) {
    SolPiece piece;
    while (result->execution && sol_result_next(result, &piece))
        sol_free_arena_destroy(piece.arena);
}

void sol_result_release(SolResult *result) {
    static const SolError abandoned = {SOL_CANCELLED, "The result was released before its end.", SOL_NO_POSITION};
    if (!result)
        return;
    if (result->execution) {
        sol_execution_destroy(result->execution);
        sol_run_close(result->run, &abandoned);
    }
    sol_run_release(result->run);
}
