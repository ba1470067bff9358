/* Runs SQL test files under a matrix of configurations. */
#include "api/arrow/import.h"
#include "api/include/soliton.h"
#include "kernels/functions/spelling.h"
#include "kernels/functions/variant/variant.h"
#include "tests/sql/script_file.h"
#include "tests/unit/support.h"

#include <ftw.h>
#include <glob.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

enum { MOST_LINES_SHOWN = 12 };

/* A configuration is an instruction set and a combination of these. */
enum { ROW = 1, PARALLEL = 2, TINY_BATCHES = 4, NO_REWRITES = 8, SPILL = 16, COLLIDE = 32, COMBINATIONS = 64 };

typedef struct Session {
    const char *path;
    SolContext *context;
    SolArena *arena;
    soliton_connection *connection;
    SolText settings; /* as the shell's options, for reports */
} Session;

typedef struct Outcome {
    SolNameList lines;
    bool failed;
    soliton_error error;
} Outcome;

static void set(Session *session, const char *name, const char *value) {
    assert_int_equal(soliton_set(session->connection, name, value, NULL), SOLITON_OK);
}

static void vary(Session *session, bool wanted, const char *name, const char *value) {
    if (!wanted)
        return;
    set(session, name, value);
    sol_text_printf(&session->settings, " --set %s=%s", name, value);
}

static void configure(Session *session, SolIsa isa, unsigned combination) {
    set(session, "time_zone", "UTC");
    vary(session, true, "threads", combination & PARALLEL ? "4" : "1");
    vary(session, isa != SOL_ISA_AUTO, "isa", sol_isa_names[isa]);
    vary(session, combination & ROW, "engine", "row");
    vary(session, combination & TINY_BATCHES, "batch_rows", "3");
    vary(session, combination & SPILL, "force_spill", "true");
    vary(session, combination & COLLIDE, "colliding_hash", "true");
    if (!(combination & NO_REWRITES))
        return;
    for (SolRewrite rewrite = 0; rewrite < SOL_REWRITE_COUNT; rewrite++)
        set(session, sol_rewrite_name(rewrite), "false");
    sol_text_puts(&session->settings, " and every rewrite off");
}

static const char *spell_header(SolArena *arena, const SolType *schema) {
    SolText line = {.arena = arena};
    for (size_t i = 0; i < schema->field_count; i++) {
        const SolField *field = &schema->fields[i];
        const char *cell = sol_sprintf(arena, "%s %s", field->name, sol_type_name(arena, field->type));
        sol_text_puts(&line, i ? " | " : "");
        append_escaped(&line, cell, strlen(cell));
    }
    return sol_text_string(&line);
}

static const char *spell_row(Session *session, const SolArrowData *batch, size_t row) {
    SolText line = {.arena = session->arena};
    for (size_t i = 0; i < batch->layout->child_count; i++) {
        SolVector column = sol_arrow_read_field(session->arena, batch, i, row, 1);
        SolValue value = sol_vector_get(&column, 0);
        SolText spelled = {.arena = session->arena};
        sol_value_spell(session->context, &spelled, column.type, &value);
        sol_text_puts(&line, i ? " | " : "");
        if (value.is_null || (column.type->is_variant && sol_variant_is_null(sol_variant_of(&value.nested))))
            sol_text_puts(&line, "NULL");
        else
            append_escaped(&line, spelled.data, spelled.length);
    }
    return sol_text_string(&line);
}

/* Timestamps are spelled in the connection's zone, which a file may set. */
static void follow_time_zone(Session *session) {
    char *zone;
    assert_int_equal(soliton_get(session->connection, "time_zone", &zone, NULL), SOLITON_OK);
    sol_settings_set(&session->context->settings, "time_zone", zone);
    soliton_text_free(zone);
}

static Outcome run_statement(Session *session, const char *sql) {
    Outcome outcome = {0};
    struct ArrowArrayStream stream;
    outcome.failed = soliton_query(session->connection, sql, &stream, &outcome.error) != SOLITON_OK;
    if (outcome.failed)
        return outcome;
    follow_time_zone(session);
    struct ArrowSchema schema;
    assert_int_equal(stream.get_schema(&stream, &schema), 0);
    SolArrowLayout layout = sol_arrow_layout(session->arena, &schema);
    schema.release(&schema);
    if (layout.child_count)
        SOL_PUSH(session->arena, &outcome.lines, spell_header(session->arena, layout.type));
    for (struct ArrowArray array; !stream.get_next(&stream, &array) && array.release; array.release(&array)) {
        SolArrowData batch = sol_arrow_prepare(session->arena, &layout, &array, NULL);
        for (size_t row = 0; row < (size_t)array.length; row++)
            SOL_PUSH(session->arena, &outcome.lines, spell_row(session, &batch, row));
    }
    outcome.failed = soliton_result_status(&stream, &outcome.error) != SOLITON_OK;
    stream.release(&stream);
    return outcome;
}

static bool same_but_for_rounding(const char *a, const char *b) {
    while (*a && *b) {
        char *a_end;
        char *b_end;
        double x = strtod(a, &a_end);
        double y = strtod(b, &b_end);
        if (a_end > a && b_end > b && fabs(x - y) <= 1e-9 * SOL_MAX(fabs(x), 1e-3)) {
            a = a_end;
            b = b_end;
        } else if (*a++ != *b++) {
            return false;
        }
    }
    return *a == *b;
}

/* Whether each expected cell ends in the type of the actual column. */
static bool same_but_for_names(const char *expected, const char *actual) {
    for (;;) {
        size_t expected_length = strcspn(expected, "|");
        size_t actual_length = strcspn(actual, "|");
        const char *type = memrchr(actual, ' ', actual_length - 1);
        size_t length = type ? (size_t)(actual + actual_length - type) : actual_length;
        if (length > expected_length ||
            memcmp(expected + expected_length - length, actual + actual_length - length, length))
            return false;
        if (!expected[expected_length] || !actual[actual_length])
            return expected[expected_length] == actual[actual_length];
        expected += expected_length + 1;
        actual += actual_length + 1;
    }
}

static bool same_line(const Block *block, size_t index, const char *actual) {
    const char *expected = block->expected.items[index];
    if (index == 0 && block->any_names)
        return same_but_for_names(expected, actual);
    return block->approximate ? same_but_for_rounding(expected, actual) : !strcmp(expected, actual);
}

static int compare_lines(const void *a, const void *b) {
    return strcmp(*(const char *const *)a, *(const char *const *)b);
}

static void sort_rows(SolNameList lines) {
    if (lines.count > 2)
        qsort(lines.items + 1, lines.count - 1, sizeof lines.items[0], compare_lines);
}

static bool same_error(const char *expected, const char *actual) {
    size_t length = strcspn(expected, ".");
    if (!strcmp(expected, "*"))
        return strcmp(actual, SOL_INTERNAL_ERROR) != 0;
    return length == strcspn(actual, ".") && !strncmp(expected, actual, length);
}

static void print_differences(const Block *block, SolNameList actual) {
    size_t shown = 0;
    for (size_t i = 0; i < SOL_MAX(actual.count, block->expected.count) && shown < MOST_LINES_SHOWN; i++) {
        if (i < actual.count && i < block->expected.count && same_line(block, i, actual.items[i]))
            continue;
        if (i < block->expected.count)
            fprintf(stderr, "  expected: %s\n", block->expected.items[i]);
        if (i < actual.count)
            fprintf(stderr, "  actual:   %s\n", actual.items[i]);
        shown += 2;
    }
}

static bool check_block(Session *session, const Block *block) {
    Outcome outcome = run_statement(session, block->sql);
    if (!block->ordered) {
        sort_rows(outcome.lines);
        sort_rows(block->expected);
    }
    bool passed = outcome.failed ? block->error_class && same_error(block->error_class, outcome.error.error_class)
                                 : !block->error_class && outcome.lines.count == block->expected.count;
    for (size_t i = 0; passed && !outcome.failed && i < outcome.lines.count; i++)
        passed = same_line(block, i, outcome.lines.items[i]);
    if (passed)
        return true;
    fprintf(stderr, "%s:%zu: with%s\n%s", session->path, block->line, sol_text_string(&session->settings), block->sql);
    if (block->error_class)
        fprintf(stderr, "  expected: [%s]\n", block->error_class);
    if (outcome.failed)
        fprintf(stderr, "  actual:   [%s] %s\n", outcome.error.error_class, outcome.error.message);
    else
        print_differences(block, outcome.lines);
    return false;
}

static int remove_entry(const char *path, SOL_UNUSED const struct stat *status, SOL_UNUSED int kind,
                        SOL_UNUSED struct FTW *walk) {
    return remove(path);
}

/* Reports each statement that fails for the first time, and returns their number. */
static size_t run_configuration(const char *path, SolContext *context, BlockList blocks, bool *reported, SolIsa isa,
                                unsigned combination) {
    SolArena *arena = sol_arena_create(context->memory);
    Session session = {.path = path, .context = context, .arena = arena, .settings = {.arena = context->arena}};
    char *warehouse = sol_sprintf(context->arena, "%s/soliton-XXXXXX", context->settings.temp_dir);
    assert_non_null(mkdtemp(warehouse));
    assert_int_equal(soliton_open(&session.connection, NULL), SOLITON_OK);
    set(&session, "warehouse", warehouse);
    configure(&session, isa, combination);
    size_t failures = 0;
    for (size_t i = 0; i < blocks.count; i++) {
        if (reported[i])
            run_statement(&session, blocks.items[i].sql);
        else if ((reported[i] = !check_block(&session, &blocks.items[i])))
            failures++;
        sol_arena_reset(arena);
    }
    soliton_close(session.connection);
    nftw(warehouse, remove_entry, 8, FTW_DEPTH | FTW_PHYS);
    sol_arena_destroy(arena);
    return failures;
}

/* The sample has each engine plain, and gives each instruction set a random combination and its opposite. */
static bool is_sampled(SolIsa isa, unsigned combination, uint64_t seed) {
    if (isa == SOL_ISA_AUTO)
        return combination == 0 || combination == ROW;
    seed += isa;
    unsigned chosen = test_random(&seed) % COMBINATIONS;
    return combination == chosen || combination == (chosen ^ (COMBINATIONS - 1));
}

static void run_file(void **state) {
    const char *path = *state;
    const char *full = getenv("SOLITON_FULL");
    void *context_state;
    test_setup(&context_state);
    SolContext *context = context_state;
    BlockList blocks = read_script_file(context->arena, path);
    bool *reported = SOL_NEW_ARRAY(context->arena, bool, blocks.count);
    size_t failures = 0;
    for (SolIsa isa = SOL_ISA_AUTO; isa < SOL_ISA_COUNT; isa++)
        for (unsigned combination = 0; combination < COMBINATIONS && sol_isa_supported(isa); combination++)
            if (is_sampled(isa, combination, blocks.count) || (isa != SOL_ISA_AUTO && full && !strcmp(full, "1")))
                failures += run_configuration(path, context, blocks, reported, isa, combination);
    size_t count = blocks.count;
    test_teardown(&context_state);
    if (failures || !count)
        fail_msg("%zu of %zu statements failed", failures, count);
}

int main(int argc, char **argv) {
    glob_t found = {0};
    if (argc == 1 && glob(TESTS_FOLDER "/sql/*.sql", 0, NULL, &found))
        return EXIT_FAILURE;
    char **paths = argc > 1 ? argv + 1 : found.gl_pathv;
    int failures = 0;
    for (; *paths; paths++) {
        if (access(*paths, R_OK)) {
            perror(*paths);
            return EXIT_FAILURE;
        }
        const struct CMUnitTest tests[] = {{.name = *paths, .test_func = run_file, .initial_state = *paths}};
        failures += cmocka_run_group_tests_name(*paths, tests, NULL, NULL);
    }
    globfree(&found);
    return failures ? EXIT_FAILURE : EXIT_SUCCESS;
}
