/* Gives Soliton a vectorized function, and calls it from SQL. */
#include <soliton.h>

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

/* One allocation holds all that a result array points to. */
typedef struct Counts {
    const void *buffers[2];
    int32_t values[];
} Counts;

static void release_counts(struct ArrowArray *array) {
    free(array->private_data);
    array->release = NULL;
}

/* The number of decimal digits in each BIGINT, or 0 for NULL. */
static bool count_digits(void *state, struct ArrowSchema *schema, struct ArrowArray *arguments,
                         struct ArrowSchema *result_schema, struct ArrowArray *result, soliton_error *error) {
    (void)state, (void)schema, (void)result_schema;
    Counts *counts = calloc(1, sizeof *counts + (size_t)arguments->length * sizeof counts->values[0]);
    if (!counts) {
        snprintf(error->message, sizeof error->message, "out of memory");
        return false;
    }
    const uint8_t *validity = arguments->children[0]->buffers[0];
    const int64_t *numbers = arguments->children[0]->buffers[1];
    for (int64_t row = 0; row < arguments->length; row++)
        if (!validity || validity[row / 8] >> (row % 8) & 1)
            counts->values[row] = snprintf(NULL, 0, "%" PRId64, numbers[row]) - (numbers[row] < 0);
    counts->buffers[1] = counts->values;
    *result = (struct ArrowArray){.length = arguments->length,
                                  .n_buffers = 2,
                                  .buffers = counts->buffers,
                                  .release = release_counts,
                                  .private_data = counts};
    return true;
}

int main(void) {
    soliton_function digits = {.name = "digits",
                               .argument_types = (const char *[]){"bigint"},
                               .argument_count = 1,
                               .result_type = "int",
                               .call = count_digits};
    soliton_connection *connection = NULL;
    struct ArrowArrayStream result;
    soliton_error error;
    bool failed = soliton_open(&connection, &error) || soliton_register_function(connection, &digits, &error) ||
                  soliton_query(connection, "SELECT SUM(digits(id)) FROM range(1000)", &result, &error);
    soliton_close(connection);
    if (failed) {
        fprintf(stderr, "[%s] %s\n", error.error_class, error.message);
        return 1;
    }
    struct ArrowArray batch;
    failed = result.get_next(&result, &batch) != 0;
    if (!failed) {
        printf("%" PRId64 " digits\n", *(const int64_t *)batch.children[0]->buffers[1]);
        batch.release(&batch);
    }
    result.release(&result);
    return failed;
}
