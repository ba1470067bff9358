/* The columns of a query or a table, found without running anything. */
#include "api/describe.h"

#include "api/names.h"
#include "planner/sql/lexer.h"

typedef struct Description {
    soliton_script *script;
    SolArena *arena;
    SolRun *run;
    const SolType *schema;
} Description;

static void describe(void *argument) {
    Description *description = argument;
    soliton_script *script = description->script;
    description->schema = sol_type_struct(description->arena, NULL, 0);
    size_t offset = 0;
    const SolSyntax *syntax = sol_parse_statement(script->arena, script->text, script->length, &offset);
    if (syntax && sol_parse_statement(script->arena, script->text, script->length, &offset))
        sol_raise(SOL_UNSUPPORTED, "The columns of several statements cannot be known without running them.");
    if (!syntax || !sol_syntax_is_query(syntax))
        return;
    sol_lock(&script->connection->turn);
    sol_run_create(&description->run, script, "");
    SolContext *context = description->run->context;
    SolPlan *query = sol_run_bind(description->run, syntax).query;
    description->schema = sol_type_copy(description->arena, sol_plan_schema(context->arena, query));
    sol_unlock(&script->connection->turn);
}

const SolType *sol_script_schema(soliton_script *script, SolArena *arena) {
    Description description = {.script = script, .arena = arena};
    SolError error;
    bool succeeded = sol_try(describe, &description, &error);
    sol_run_release(description.run);
    if (!succeeded)
        sol_rethrow(&error);
    return description.schema;
}

static void free_script(void *script) { soliton_script_free(script); }

const SolType *sol_table_schema(soliton_connection *connection, SolArena *arena, const char *name) {
    SolText sql = {.arena = arena};
    sol_text_puts(&sql, "SELECT * FROM ");
    sol_put_quoted_name(&sql, name);
    soliton_script *script = sol_script_create(connection, sql.data, sql.length, NULL);
    sol_memory_defer(sol_arena_memory(arena), free_script, script);
    return sol_script_schema(script, arena);
}
