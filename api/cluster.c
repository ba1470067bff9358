/* The two ends of a query that runs on a cluster: cutting it into tasks, and running one of them. */
#include "api/arrow/held.h"
#include "api/commands.h"
#include "api/names.h"
#include "api/script.h"
#include "planner/cluster/job.h"
#include "planner/sql/syntax.h"
#include "runtime/task.h"

static SolValue exchange_array(SolArena *arena, SolIndexList exchanges) {
    SolVector *elements = SOL_NEW(arena, SolVector);
    *elements = sol_vector_new(arena, sol_type(SOL_INT), exchanges.count);
    for (size_t i = 0; i < exchanges.count; i++)
        SOL_SLOTS(int32_t, elements)[i] = (int32_t)exchanges.items[i];
    return (SolValue){.nested = {elements, 0, (uint32_t)exchanges.count}};
}

static SolResult *list_tasks(SolRun *run, SolPlan *query) {
    SolArena *arena = run->context->arena;
    const SolType *exchanges = sol_type_array(arena, sol_type(SOL_INT));
    SolField fields[] = {
        {"stage", sol_type(SOL_INT)}, {"description", sol_type(SOL_BINARY)},
        {"writes", exchanges},        {"shuffled", exchanges},
        {"broadcast", exchanges},     {"result", sol_plan_schema(arena, query)},
    };
    SolJob job = sol_job_plan(&run->optimizer, query, *(const size_t *)run->script->runner_state);
    SOL_LIST(SolValue) values = {0};
    SOL_EACH (stage, job)
        SOL_EACH (task, stage->tasks) {
            SOL_PUSH(arena, &values, (SolValue){.i32 = (int32_t)(stage - job.items)});
            SOL_PUSH(arena, &values, (SolValue){.string = *task});
            SOL_PUSH(arena, &values, exchange_array(arena, stage->writes));
            SOL_PUSH(arena, &values, exchange_array(arena, stage->shuffled));
            SOL_PUSH(arena, &values, exchange_array(arena, stage->broadcast));
            SOL_PUSH(arena, &values, SOL_NULL_VALUE);
        }
    return sol_result_of_values(run, fields, SOL_COUNT_OF(fields), values.items, values.count);
}

/* Whether all that the statement leaves behind becomes a part of later queries' plans. */
static bool only_defines(const SolSyntax *syntax) {
    if (syntax->kind != SOL_SYNTAX_STATEMENT)
        return false;
    switch (syntax->variant) {
    case SOL_STATEMENT_SET: return syntax->args.count;
    case SOL_STATEMENT_RESET:
    case SOL_STATEMENT_NOTHING:
    case SOL_STATEMENT_CREATE_VIEW:
    case SOL_STATEMENT_CREATE_FUNCTION:
    case SOL_STATEMENT_DROP_FUNCTION:
    case SOL_STATEMENT_DECLARE:
    case SOL_STATEMENT_DROP_VARIABLE: return true;
    default: return false;
    }
}

static SolResult *distribute_statement(SolRun *run, const SolSyntax *syntax) {
    if (sol_syntax_is_query(syntax))
        return list_tasks(run, sol_run_bind(run, syntax).query);
    if (!only_defines(syntax))
        sol_raise_at(syntax->position, SOL_UNSUPPORTED,
                     "Only queries, settings, and temporary views, functions and variables can be used on a cluster.");
    return sol_run_statement(run, syntax);
}

typedef struct Distribution {
    soliton_script *script;
    size_t partitions;
} Distribution;

static void distribute(void *argument) {
    const Distribution *distribution = argument;
    soliton_script *script = distribution->script;
    sol_require(script, "script");
    if (distribution->partitions < 1 || distribution->partitions > SOL_MOST_PARTITIONS)
        sol_raise(SOL_INVALID_ARGUMENT, "The number of partitions must be from 1 to %d.", SOL_MOST_PARTITIONS);
    script->runner_state = sol_arena_copy(script->arena, &distribution->partitions, sizeof distribution->partitions);
    script->runner = distribute_statement;
}

soliton_status soliton_script_distribute(soliton_script *script, size_t partitions, soliton_error *error) {
    return sol_call(distribute, &(Distribution){script, partitions}, error);
}

typedef struct Task {
    soliton_script *script;
    const void *description;
    size_t size;
    struct ArrowArrayStream *blocks;
} Task;

static void add_blocks(void *task, const SolBatch *blocks) { sol_task_add_blocks(task, blocks); }

static SolResult *run_task(SolRun *run, SOL_UNUSED const SolSyntax *syntax) {
    SolContext *context = run->context;
    const Task *given = run->script->runner_state;
    SolJobTask *task = sol_task_open(context, given->description, given->size);
    sol_isa_use(context->settings.isa);
    SolArrowLayout layout =
        sol_arrow_batch_layout(context->arena, sol_arrow_stream_schema(context->memory, given->blocks));
    sol_arrow_stream_each(context, &layout, given->blocks, add_blocks, task);
    SolPlan *plan = sol_task_plan(task);
    return sol_result_start(run, sol_plan_schema(context->arena, plan), plan);
}

static void prepare_task(void *argument) {
    const Task *given = argument;
    sol_require(given->description, "description");
    sol_require(given->blocks, "blocks");
    soliton_script *script = given->script;
    Task *task = sol_arena_copy(script->arena, given, sizeof *task);
    task->description = sol_arena_copy(script->arena, given->description, given->size);
    task->blocks = sol_arrow_hold_stream(sol_arena_memory(script->arena));
    SOL_SWAP(*task->blocks, *given->blocks);

    SolSyntax *statement = sol_syntax_new(script->arena, SOL_SYNTAX_STATEMENT, SOL_NO_POSITION, NULL, NULL);
    statement->text = "(a task of a job)";
    script->ahead[script->ahead_count++] = statement;
    script->runner = run_task;
    script->runner_state = task;
}

soliton_status soliton_task_create(soliton_connection *connection, const void *description, size_t size,
                                   struct ArrowArrayStream *blocks, soliton_script **script, soliton_error *error) {
    soliton_status status = soliton_script_create(connection, "", script, error);
    if (status == SOLITON_OK)
        status = sol_script_prepare(script, prepare_task, &(Task){*script, description, size, blocks}, error);
    sol_arrow_release_stream(blocks);
    return status;
}
