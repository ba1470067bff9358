/* Runs one input, and tells a clean error from a fault. */
#include "tests/fuzz/harness.h"

#include "kernels/functions/spelling.h"
#include "planner/explain.h"
#include "planner/optimizer.h"
#include "runtime/execution.h"

#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>

typedef struct Run {
    SolContext *context;
    const char *text;
    size_t length, offset;
    const char *path;
    SolTable *table;
    SolExecutionOptions options;
    bool parsed;
} Run;

static SolTable *open_path(void *state, SolContext *context, SOL_UNUSED const char *format, SOL_UNUSED const char *path,
                           SolAsOf as_of) {
    Run *run = state;
    if (!run->table)
        run->table = sol_table_open(context, NULL, run->path, as_of);
    return run->table;
}

static SolRelation find(void *state, SolContext *context, const char *name, SolAsOf as_of) {
    return (SolRelation){.table = open_path(state, context, NULL, name, as_of)};
}

static SolNameList list(SOL_UNUSED void *state, SOL_UNUSED SolContext *context) { return (SolNameList){0}; }

static SolTable *run_early(void *state, const SolPlan *plan) {
    return sol_execute_to_table(&((Run *)state)->options, plan);
}

/* Follows every slot of the batch, and spells the first row. */
static void touch_rows(void *state, SolWorker *worker, const SolBatch *batch) {
    SolText text = {.arena = worker->scratch};
    for (size_t i = 0; i < batch->column_count; i++) {
        SolVector copy = sol_vector_copy(worker->scratch, &batch->columns[i], batch->rows);
        SolValue value = sol_vector_get(&copy, 0);
        sol_value_spell(((Run *)state)->context, &text, copy.type, &value);
    }
}

static void run_next_statement(void *argument) {
    Run *run = argument;
    SolContext *context = run->context;
    const SolSyntax *syntax = sol_parse_statement(context->arena, run->text, run->length, &run->offset);
    if (!syntax)
        return;
    run->parsed = true;
    SolNamespace names = {.state = run, .find = find, .open_path = open_path, .list = list};
    SolStatement statement = sol_bind_statement(context, &names, syntax);
    if (!statement.query)
        return;
    SolOptimizer optimizer = {.context = context, .run_early = run_early, .run_early_state = run};
    SolPlanList queries = {&statement.query, 1, 1};
    sol_optimize(&optimizer, &queries);
    sol_plan_physical(&optimizer, &queries);
    sol_explain(&(SolText){.arena = context->arena}, queries.items[0], NULL, NULL);
    sol_execute(&run->options, queries.items[0], (SolSink){touch_rows, run});
}

void fuzz_run(const char *text, size_t length, const char *path) {
    static SolSettings settings;
    if (!settings.threads) {
        sol_settings_init(&settings);
        settings.threads = 1;
        settings.timeout_ms = 100;
    }
    SolMemory *root = sol_memory_create_root(256 * SOL_MIB);
    Run run = {.context = sol_context_create(root, &settings), .text = text, .length = length, .path = path};
    run.options = sol_execution_options(run.context, sol_profile_create(run.context));
    do {
        run.parsed = false;
        SolError error;
        if (!sol_try(run_next_statement, &run, &error) && !strcmp(error.error_class, SOL_INTERNAL_ERROR)) {
            fprintf(stderr, "INTERNAL_ERROR: %s\n", error.message);
            abort();
        }
    } while (run.parsed);
    sol_memory_destroy(root);
}

const char *fuzz_path(const char *relative) {
    static char path[PATH_MAX];
    const char *folder = getenv("SOLITON_FUZZ_FOLDER");
    SOL_ASSERT(folder);
    snprintf(path, sizeof path, "%s/%s", folder, relative);
    return path;
}

void fuzz_write(const char *path, const void *bytes, size_t size) {
    static time_t writes;
    remove(path);
    FILE *file = fopen(path, "wb");
    SOL_ASSERT(file && fwrite(bytes, 1, size, file) == size && !fflush(file));
    writes++;
    futimens(fileno(file), (struct timespec[]){{.tv_sec = writes}, {.tv_sec = writes}});
    fclose(file);
}
