/* Consecutive queries that are planned together. */
#include "api/group.h"

#include "api/names.h"
#include "planner/shared_uses.h"

typedef struct Attempt {
    soliton_script *script;
    size_t count; /* of the queries to try */
    size_t next;  /* the one being bound */
    SolPlanList plans;
    bool shares_work;
} Attempt;

typedef struct SharedUse {
    const SolShared *shared;
    size_t query;
} SharedUse;

typedef SOL_LIST(SharedUse) SharedUseList;

/* Notes the shared subplans that a query reads. Returns true on finding one that an earlier query reads. */
static bool reads_earlier_work(SolArena *arena, SharedUseList *uses, const SolPlan *plan, size_t query) {
    sol_check_stack();
    SOL_EACH (input, plan->inputs)
        if (reads_earlier_work(arena, uses, *input, query))
            return true;
    if (plan->kind != SOL_PLAN_SHARED_READ)
        return false;
    SOL_EACH (use, *uses)
        if (use->shared == plan->read.shared)
            return use->query != query;
    SOL_PUSH(arena, uses, (SharedUse){plan->read.shared, query});
    return reads_earlier_work(arena, uses, plan->read.shared->plan, query);
}

static bool share_work(SolArena *arena, SolPlanList plans) {
    SharedUseList uses = {0};
    for (size_t i = 0; i < plans.count; i++)
        if (reads_earlier_work(arena, &uses, plans.items[i], i))
            return true;
    return false;
}

static bool is_volatile(SolArena *arena, SolPlan *query) {
    SolPlanSlotList roots = sol_query_roots(arena, &query);
    SOL_EACH (root, roots) {
        if (sol_plan_is_volatile(**root))
            return true;
    }
    return false;
}

static void bind_next(void *argument) {
    Attempt *attempt = argument;
    SolRun *run = attempt->script->group.run;
    run->reads_history = false;
    SolPlan *query = sol_run_bind(run, attempt->script->ahead[attempt->next]).query;
    /* Random numbers follow the morsels of the execution, which must not depend on other statements. */
    if (is_volatile(run->context->arena, query))
        return;
    /* The history must show the statements before its reader. */
    if (!run->reads_history || attempt->next == 0)
        SOL_PUSH(run->context->arena, &attempt->plans, query);
}

/* Binds queries up to the first that cannot join. */
static void bind_queries(Attempt *attempt) {
    SolError raised_again_later;
    for (; attempt->next < attempt->count && attempt->plans.count == attempt->next; attempt->next++)
        sol_try(bind_next, attempt, &raised_again_later);
}

static void execute(SolGroup *group, SolPlanList plans, const SolSyntax *const *statements) {
    SolRun *run = group->run;
    SolSink *sinks = SOL_NEW_ARRAY(run->context->arena, SolSink, plans.count);
    for (size_t i = 0; i < plans.count; i++)
        sinks[i] = sol_output_sink(group->results[i]->output);
    SolExecution *execution = sol_run_start(run, plans, sinks);
    bool ended = sol_run_advance(run, execution);
    SOL_ASSERT(ended);
    sol_execution_destroy(execution);

    for (size_t i = 0; i < plans.count; i++) {
        if (i > 0)
            group->records[i] = sol_record_create(run->script, sol_syntax_text(statements[i]));
        SolRecord *record = i > 0 ? group->records[i] : run->record;
        group->results[i]->plan = plans.items[i];
        sol_output_settle(group->results[i]->output);
        record->produced_rows = sol_output_rows(group->results[i]->output);
        sol_record_plan(record, run->profile, plans.items[i]);
    }
}

static void plan_and_execute(void *argument) {
    Attempt *attempt = argument;
    soliton_script *script = attempt->script;
    SolGroup *group = &script->group;
    SolArena *arena = group->run->context->arena;
    bind_queries(attempt);
    if (attempt->plans.count < 2)
        return;
    for (size_t i = 0; i < attempt->plans.count; i++)
        group->results[i] = sol_result_create(group->run, sol_plan_schema(arena, attempt->plans.items[i]));
    sol_run_plan(group->run, &attempt->plans);
    attempt->shares_work = share_work(arena, attempt->plans);
    if (attempt->shares_work)
        execute(group, attempt->plans, script->ahead);
}

static void attempt_group(void *argument) {
    soliton_script *script = ((Attempt *)argument)->script;
    sol_run_create(&script->group.run, script, sol_syntax_text(script->ahead[0]));
    sol_watch(script->group.run->context, plan_and_execute, argument);
}

size_t sol_group_run(soliton_script *script, size_t count) {
    const SolSettings *settings = &script->connection->settings;
    if (!sol_rewrite_enabled(settings, SOL_REWRITE_SHARE_SUBPLANS) &&
        !sol_rewrite_enabled(settings, SOL_REWRITE_SHARE_SCANS))
        return count;
    Attempt attempt = {.script = script, .count = count};
    SolError raised_again_later;
    if (!sol_try(attempt_group, &attempt, &raised_again_later) || !attempt.shares_work) {
        sol_group_clear(&script->group);
        return SOL_MAX(attempt.plans.count, 1);
    }
    sol_run_suspend(script->group.run);
    script->group.count = attempt.plans.count;
    return 0;
}

SolResult *sol_group_take(SolGroup *group) {
    SolRun *run = group->run;
    sol_check_interrupt(run->context);
    size_t index = group->given++;
    SolResult *result = group->results[index];
    if (index == 0)
        sol_run_close(run, NULL);
    else
        sol_record_close(run->connection, group->records[index], NULL);
    group->records[index] = NULL;
    sol_run_retain(run);
    if (group->given == group->count)
        sol_group_clear(group);
    return result;
}

void sol_group_clear(SolGroup *group) {
    for (size_t i = 0; i < SOL_GROUP_CAPACITY; i++)
        if (group->records[i])
            sol_free_arena_destroy(group->records[i]->arena);
    sol_run_release(group->run);
    *group = (SolGroup){0};
}
