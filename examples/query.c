/* Runs a query over Parquet files, and reads its result as Arrow. Usage: query SALES_FOLDER */
#include <soliton.h>

#include <inttypes.h>
#include <stdio.h>

static const char sql[] = "SELECT CAST(product_id AS BIGINT), COUNT(*) FROM sales WHERE amount > :least "
                          "GROUP BY 1 ORDER BY 2 DESC, 1 LIMIT 3";

static void print_rows(struct ArrowArrayStream *result) {
    struct ArrowArray batch;
    while (result->get_next(result, &batch) == 0 && batch.release) {
        const int64_t *products = batch.children[0]->buffers[1];
        const int64_t *counts = batch.children[1]->buffers[1];
        for (int64_t row = 0; row < batch.length; row++)
            printf("product %" PRId64 ": %" PRId64 " sales\n", products[row], counts[row]);
        batch.release(&batch);
    }
}

int main(int argc, char **argv) {
    soliton_connection *connection = NULL;
    soliton_script *script = NULL;
    struct ArrowArrayStream result;
    soliton_error error;
    soliton_value least = {.type = SOLITON_TYPE_INT, .integer = 10};

    bool failed = soliton_open(&connection, &error) ||
                  soliton_register_path(connection, "sales", argc > 1 ? argv[1] : "data/sales", &error) ||
                  soliton_script_create(connection, sql, &script, &error) ||
                  soliton_script_bind(script, "least", least, &error) || soliton_script_finish(script, &result, &error);
    soliton_script_free(script);
    soliton_close(connection); /* The result stays readable. */

    if (!failed) {
        print_rows(&result);
        failed = soliton_result_status(&result, &error) != SOLITON_OK;
        result.release(&result);
    }
    if (failed)
        fprintf(stderr, "[%s] %s\n", error.error_class, error.message);
    return failed;
}
