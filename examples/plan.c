/* Builds a plan without SQL: the three categories with the most sales. Usage: plan SALES_FOLDER PRODUCTS_FOLDER */
#include <soliton.h>

#include <inttypes.h>
#include <stdio.h>

static const soliton_relation *top_categories(soliton_plan *plan) {
    const soliton_expr *keys[] = {soliton_expr_column(plan, "sales", "product_id"),
                                  soliton_expr_column(plan, "products", "product_id")};
    const soliton_relation *joined =
        soliton_plan_join(plan, SOLITON_JOIN_INNER, soliton_plan_scan(plan, "sales"),
                          soliton_plan_scan(plan, "products"), soliton_expr_call(plan, "=", keys, 2));

    const soliton_expr *category = soliton_expr_column(plan, NULL, "category");
    const soliton_expr *count = soliton_expr_alias(plan, soliton_expr_call(plan, "count", keys, 1), "sold");
    const soliton_relation *counted = soliton_plan_aggregate(plan, joined, &category, 1, &count, 1);

    soliton_sort_key order[] = {{soliton_expr_column(plan, NULL, "sold"), .descending = true}, {.expr = category}};
    return soliton_plan_limit(plan, soliton_plan_sort(plan, counted, order, 2), 3, 0);
}

static void print_rows(struct ArrowArrayStream *result) {
    struct ArrowArray batch;
    while (result->get_next(result, &batch) == 0 && batch.release) {
        const int32_t *offsets = batch.children[0]->buffers[1];
        const char *names = batch.children[0]->buffers[2];
        const int64_t *counts = batch.children[1]->buffers[1];
        for (int64_t row = 0; row < batch.length; row++)
            printf("%.*s: %" PRId64 "\n", offsets[row + 1] - offsets[row], names + offsets[row], counts[row]);
        batch.release(&batch);
    }
}

int main(int argc, char **argv) {
    soliton_plan *plan = soliton_plan_create();
    soliton_connection *connection = NULL;
    soliton_script *script = NULL;
    struct ArrowArrayStream result;
    soliton_error error;
    bool failed = soliton_open(&connection, &error) ||
                  soliton_register_path(connection, "sales", argc > 2 ? argv[1] : "data/sales", &error) ||
                  soliton_register_path(connection, "products", argc > 2 ? argv[2] : "data/products", &error) ||
                  soliton_script_from_plan(connection, plan, top_categories(plan), &script, &error) ||
                  soliton_script_finish(script, &result, &error);
    if (!failed) {
        print_rows(&result);
        failed = soliton_result_status(&result, &error) != SOLITON_OK;
        result.release(&result);
    }
    if (failed)
        fprintf(stderr, "[%s] %s\n", error.error_class, error.message);
    soliton_script_free(script);
    soliton_plan_free(plan);
    soliton_close(connection);
    return failed;
}
