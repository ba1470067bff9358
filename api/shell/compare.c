/* --ab: times a script with one setting at two values, and checks that the results agree. */
#include "api/shell/agreement.h"
#include "api/shell/rows.h"
#include "api/shell/shell.h"
#include "api/units.h"

#include <inttypes.h>
#include <stdlib.h>

/* After a round that checks results and warms caches, rounds go on until either limit. */
enum { FEWEST_ROUNDS = 3, MOST_ROUNDS = 9, SIDE_COUNT = 2, NANOS_PER_MILLI = 1000000 };
#define ENOUGH_NANOS INT64_C(5000000000)

static const SolEncoder rows_encoder = {sol_rows_begin, sol_rows_append};

typedef struct Side {
    const char *label;
    SolSettings settings;
    SolArena *arena;
    SOL_LIST(SolAnswer) answers;
    uint64_t nanos[MOST_ROUNDS];
    uint64_t read_rows;
} Side;

/* Plans and lists of settings are expected to differ, so only queries are kept. */
static void keep_answer(void *state, SolResult *result, SOL_UNUSED SolArena *scratch) {
    Side *side = state;
    if (result->plan && !result->run->reads_history)
        SOL_PUSH(side->arena, &side->answers, sol_answer_read(side->arena, result));
}

static void drop_rows(SOL_UNUSED void *state, SolResult *result, SOL_UNUSED SolArena *scratch) {
    sol_result_drain(result);
}

/* Every run starts with the same settings, and without the temporary objects of the last. */
static void reset_connection(soliton_connection *connection, const Side *side) {
    sol_connection_configure(connection, &side->settings);
    for (SolObject *object = connection->objects.first, *next; object; object = next) {
        next = object->next;
        if (object->kind != SOL_OBJECT_PATH)
            sol_objects_remove(&connection->objects, object);
    }
}

static bool run_side(const SolShell *shell, Side *side, SolResultUser *use, uint64_t *nanos) {
    soliton_connection *connection = shell->connection;
    reset_connection(connection, side);
    side->read_rows = 0;
    *nanos = 0;
    SOL_EACH (source, shell->sources) {
        int64_t start = sol_clock_nanos();
        if (!sol_shell_execute(connection, source, &rows_encoder, use, side))
            return false;
        *nanos += (uint64_t)(sol_clock_nanos() - start);
        side->read_rows += sol_history_sum(&connection->history, connection->last_script_id).totals[SOL_READ_ROWS];
    }
    return true;
}

static void prepare_sides(const SolShell *shell, Side *sides) {
    char *rest = sol_strdup(shell->arena, shell->comparison);
    const char *key = strsep(&rest, "=");
    for (size_t i = 0; i < SIDE_COUNT; i++) {
        const char *value = strsep(&rest, ",");
        if (!value || (i == 0) != (rest != NULL))
            sol_raise(SOL_USAGE_ERROR, "Expected KEY=A,B, not '%s'.", shell->comparison);
        sides[i] = (Side){.label = sol_sprintf(shell->arena, "%s=%s", key, value),
                          .settings = shell->connection->settings,
                          .arena = shell->arena};
        sol_settings_set(&sides[i].settings, key, value);
    }
}

/* Describes the first difference between the sides' answers, or returns NULL. */
static const char *find_difference(const SolShell *shell, Side *sides) {
    SolContext *context = sol_context_create(sol_arena_memory(shell->arena), &sides[0].settings);
    SOL_ASSERT(sides[0].answers.count == sides[1].answers.count);
    for (size_t i = 0; i < sides[0].answers.count; i++) {
        const char *difference = sol_answers_differ(context, &sides[0].answers.items[i], &sides[1].answers.items[i]);
        if (difference)
            return sol_sprintf(shell->arena, "Query %zu gives other results with %s than with %s: %s.", i + 1,
                               sides[0].label, sides[1].label, difference);
    }
    return NULL;
}

static bool collect_answers(const SolShell *shell, Side *sides) {
    for (Side *side = sides; side < sides + SIDE_COUNT; side++) {
        side->answers.count = 0;
        if (!run_side(shell, side, keep_answer, &side->nanos[0]))
            return false;
    }
    return true;
}

static bool names_approximate_percentile(const SolShell *shell) {
    SOL_EACH (source, shell->sources) {
        if (strcasestr(source->text, "approx_percentile") || strcasestr(source->text, "percentile_approx"))
            return true;
    }
    return false;
}

/* Raises if the sides disagree, and returns false if the script fails. An approximate percentile depends on the order
 * of rows, and its bound is on ranks, which allows any distance between values. So it is judged by the exact one. */
static bool check_agreement(const SolShell *shell, Side *sides) {
    if (!collect_answers(shell, sides))
        return false;
    const char *difference = find_difference(shell, sides);
    if (difference && names_approximate_percentile(shell)) {
        Side *exact = sol_arena_copy(shell->arena, sides, SIDE_COUNT * sizeof *sides);
        exact[0].settings.exact_percentiles = exact[1].settings.exact_percentiles = SOL_ON;
        if (!collect_answers(shell, exact))
            return false;
        difference = find_difference(shell, exact);
    }
    if (difference)
        sol_raise("RESULTS_DIFFER", "%s", difference);
    return true;
}

static int compare_nanos(const void *a, const void *b) { return SOL_ORDER(*(const uint64_t *)a, *(const uint64_t *)b); }

static uint64_t median(const Side *side, size_t rounds) {
    return (side->nanos[(rounds - 1) / 2] + side->nanos[rounds / 2]) / 2;
}

/* The report is itself a query, so that it comes in any format. */
static bool report(SolShell *shell, Side *sides, size_t rounds) {
    SolText sql = {.arena = shell->arena};
    sol_text_puts(&sql, "SELECT * FROM VALUES ");
    for (Side *side = sides; side < sides + SIDE_COUNT; side++) {
        qsort(side->nanos, rounds, sizeof side->nanos[0], compare_nanos);
        sol_text_puts(&sql, side == sides ? "('" : ", ('");
        for (const char *character = side->label; *character; character++)
            sol_text_printf(&sql, strchr("'\\", *character) ? "\\%c" : "%c", *character);
        sol_text_printf(&sql, "', %zu, ", rounds);
        uint64_t times[] = {median(side, rounds), side->nanos[0], side->nanos[rounds - 1]};
        for (size_t i = 0; i < SOL_COUNT_OF(times); i++) {
            sol_text_ratio(&sql, times[i], NANOS_PER_MILLI, 2);
            sol_text_puts(&sql, ", ");
        }
        sol_text_ratio(&sql, times[0], median(sides, rounds), 2);
        sol_text_printf(&sql, ", %" PRIu64 "L, 'agree')", side->read_rows);
    }
    sol_text_puts(&sql, " AS t(setting, runs, median_ms, min_ms, max_ms, ratio, read_rows, results)");
    return sol_shell_run(shell, &(SolSource){NULL, sol_text_string(&sql), sql.length});
}

bool sol_shell_compare(SolShell *shell) {
    Side *sides = SOL_NEW_ARRAY(shell->arena, Side, SIDE_COUNT);
    prepare_sides(shell, sides);
    if (!check_agreement(shell, sides))
        return false;

    int64_t start = sol_clock_nanos();
    size_t rounds = 0;
    for (; rounds < FEWEST_ROUNDS || (rounds < MOST_ROUNDS && sol_clock_nanos() - start < ENOUGH_NANOS); rounds++)
        for (size_t i = 0; i < SIDE_COUNT; i++)
            if (!run_side(shell, &sides[i], drop_rows, &sides[i].nanos[rounds]))
                return false;
    return report(shell, sides, rounds);
}
