/* The time of whole queries on 1,000 Arrow rows, through the C API: from the text to the last batch released. */
#include <soliton.h>

#include <stdio.h>
#include <stdlib.h>
#include <time.h>

enum { RUNS = 3000 };

static const char *const queries[] = {
    "SELECT count(*), sum(price) FROM t WHERE quantity < 50",
    "SELECT id, price * 2, city FROM t WHERE city = 'city 3'",
    "SELECT city, count(*), avg(price) FROM t GROUP BY city",
    "SELECT city, sum(price) AS total FROM t WHERE id > 10 GROUP BY city ORDER BY total DESC LIMIT 5",
    "SELECT a.city, sum(b.price) FROM t a JOIN t b ON a.quantity = b.id GROUP BY a.city",
};

static soliton_error error;

static void check(soliton_status status) {
    if (status == SOLITON_OK)
        return;
    fprintf(stderr, "[%s] %s\n", error.error_class, error.message);
    exit(EXIT_FAILURE);
}

static double now_micros(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec * 1e6 + (double)now.tv_nsec / 1e3;
}

static double time_query(soliton_connection *connection, const char *sql) {
    double start = now_micros();
    struct ArrowArrayStream result;
    struct ArrowSchema schema;
    check(soliton_query(connection, sql, &result, &error));
    if (!result.get_schema(&result, &schema))
        schema.release(&schema);
    for (struct ArrowArray batch; !result.get_next(&result, &batch) && batch.release;)
        batch.release(&batch);
    check(soliton_result_status(&result, &error));
    result.release(&result);
    return now_micros() - start;
}

static int compare_doubles(const void *a, const void *b) {
    return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

int main(void) {
    soliton_connection *connection;
    struct ArrowArrayStream rows;
    check(soliton_open(&connection, &error));
    check(soliton_query(
        connection,
        "SELECT id, int(id * 7 % 100) AS quantity, id / 8 AS price, 'city ' || id % 20 AS city FROM range(1000)", &rows,
        &error));
    check(soliton_register_arrow(connection, "t", &rows, &error));

    printf("| Query | Median | 99th percentile |\n|---|---|---|\n");
    static double micros[RUNS];
    for (size_t query = 0; query < sizeof queries / sizeof queries[0]; query++) {
        for (size_t run = 0; run < RUNS; run++)
            micros[run] = time_query(connection, queries[query]);
        qsort(micros, RUNS, sizeof micros[0], compare_doubles);
        printf("| `%s` | %.0f us | %.0f us |\n", queries[query], micros[RUNS / 2], micros[RUNS * 99 / 100]);
    }
    soliton_close(connection);
    return EXIT_SUCCESS;
}
