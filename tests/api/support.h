/* What the tests of the public interface share. */
#pragma once

#include "api/arrow/import.h"
#include "api/include/soliton.h"
#include "kernels/functions/spelling.h"
#include "tests/unit/support.h"

typedef struct Fixture {
    soliton_connection *connection;
    SolContext *context; /* for the test's own memory */
    soliton_error error;
} Fixture;

#define assert_ok(call) assert_int_equal(call, SOLITON_OK)

static inline int open_fixture(void **state) {
    test_setup(state);
    SolContext *context = *state;
    Fixture *fixture = *state = SOL_NEW(context->arena, Fixture);
    fixture->context = context;
    return soliton_open(&fixture->connection, NULL) || soliton_set(fixture->connection, "threads", "4", NULL);
}

static inline int close_fixture(void **state) {
    Fixture *fixture = *state;
    soliton_close(fixture->connection);
    return test_teardown((void **)&fixture->context);
}

/* A test whose `*state` is a fresh Fixture. */
#define API_TEST(function) cmocka_unit_test_setup_teardown(function, open_fixture, close_fixture)

static inline void append_batch(Fixture *fixture, SolText *text, const SolArrowLayout *layout,
                                const struct ArrowArray *array) {
    SolArrowData batch = sol_arrow_prepare(text->arena, layout, array, NULL);
    for (size_t row = 0; row < (size_t)array->length; row++)
        for (size_t i = 0; i < layout->child_count; i++) {
            SolVector column = sol_arrow_read_field(text->arena, &batch, i, row, 1);
            SolValue value = sol_vector_get(&column, 0);
            sol_text_puts(text, i ? "," : text->length ? ";" : "");
            sol_value_spell(fixture->context, text, column.type, &value);
        }
}

/* Reads and releases a result. Returns "a,b;c,d", or the class of its error. */
static inline const char *read_result(Fixture *fixture, struct ArrowArrayStream *result) {
    SolText text = {.arena = fixture->context->arena};
    struct ArrowSchema schema;
    assert_int_equal(result->get_schema(result, &schema), 0);
    SolArrowLayout layout = sol_arrow_layout(text.arena, &schema);
    schema.release(&schema);
    for (struct ArrowArray array; !result->get_next(result, &array) && array.release; array.release(&array))
        append_batch(fixture, &text, &layout, &array);
    bool failed = soliton_result_status(result, &fixture->error) != SOLITON_OK;
    result->release(result);
    return failed ? fixture->error.error_class : sol_text_string(&text);
}

static inline const char *answer(Fixture *fixture, const char *sql) {
    struct ArrowArrayStream result;
    return soliton_query(fixture->connection, sql, &result, &fixture->error) ? fixture->error.error_class
                                                                             : read_result(fixture, &result);
}

/* As `answer`, or "DONE". */
static inline const char *next_answer(Fixture *fixture, soliton_script *script) {
    struct ArrowArrayStream result;
    soliton_status status = soliton_script_next(script, &result, &fixture->error);
    return status == SOLITON_DONE ? "DONE" : status ? fixture->error.error_class : read_result(fixture, &result);
}

static inline soliton_script *new_script(Fixture *fixture, const char *sql) {
    soliton_script *script;
    assert_ok(soliton_script_create(fixture->connection, sql, &script, NULL));
    return script;
}
